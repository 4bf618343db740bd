//! From one answer of a condition to its findings.

use super::answer::Answer;
use super::{Judgement, MOST_NAMED_IN_MESSAGE, Verdict};
use crate::eval::{Evaluator, Reference, references};
use crate::finding::{Certainty, Finding, Severity};
use crate::policy::definition::Condition;
use crate::policy::functions::one_line_json;
use crate::policy::scope::PolicyOnEntity;
use crate::rules::lint;
use crate::secrets::HIDDEN;
use crate::source::Span;
use crate::syntax::Expr;
use crate::value::{Marks, Path, Value};

/// The size in bytes of the largest value that a message shows whole.
const LARGEST_VALUE_SHOWN: usize = 100;

const CAVEAT_FOR_ASSUMED: &str =
    "this rests on what the source leaves out, which a provider or a module may supply; the plan will tell";

/// What the rest of the policy means for a condition that does not hold.
#[derive(Clone, Copy)]
pub struct FailureTerms {
    /// From the policy's `enforcement_level`.
    pub severity: Severity,
    /// The filter holds only because the source leaves an attribute out.
    pub filter_is_assumed: bool,
}

/// Writes the judgements for one answer of a condition.
pub struct Explainer<'a, 'e> {
    pub scope: &'a PolicyOnEntity<'a>,
    pub condition: Condition<'a>,
    /// The one that gave the answer, so `each` is still bound.
    pub evaluator: &'a mut Evaluator<'e>,
    pub judgements: &'a mut Vec<Judgement>,
}

impl<'a> Explainer<'a, '_> {
    pub fn explain(mut self, answer: Answer, terms: FailureTerms) {
        let info = self.message(self.condition.enforce.expr("info_message"));
        let judgement = match answer {
            Answer::Known { truth: true, .. } => {
                let Some(info) = info else { return };
                Judgement { verdict: Verdict::Pass, finding: self.scope.finding_at_entity(info).level(Severity::Note) }
            }
            Answer::Known { truth: false, result } => self.failure(&result, info, terms),
            Answer::Undecided(undecided) => self.scope.undecided(undecided, self.condition.expr.span, terms.severity),
            Answer::Faulty(fault) => self.scope.evaluation_error(fault),
        };
        self.judgements.push(judgement);
    }

    /// The text of a message, if the policy has it. One that cannot be evaluated gives a warning, and never changes
    /// the verdict.
    fn message(&mut self, expr: Option<&Expr>) -> Option<String> {
        let expr = expr?;
        let (text, faults) = self.evaluator.aside(|evaluator| evaluator.message(expr));
        if let Some(fault) = faults.iter().find(|fault| !fault.is_absence) {
            let message = format!("this message cannot be evaluated: {}", fault.message);
            let finding = Finding::new(lint::POLICY, fault.span, message);
            self.judgements.push(Judgement { verdict: Verdict::Pass, finding });
        }
        text
    }

    fn failure(&mut self, result: &Value, info: Option<String>, terms: FailureTerms) -> Judgement {
        let is_assumed = terms.filter_is_assumed || result.marks.contains(Marks::ASSUMED);
        let caveat = if is_assumed { Some(CAVEAT_FOR_ASSUMED) } else { self.scope.entity.caveat };
        let certainty = if caveat.is_some() { Certainty::Likely } else { Certainty::Certain };
        let help = self.help(info, caveat);
        let message = match self.message(self.condition.enforce.expr("error_message")) {
            Some(message) => message,
            None => self.default_error_message(),
        };
        let finding = self.scope.finding_at(&self.path_to_blame(result), message);
        let finding = self.with_related_places(finding).related(self.condition.expr.span, "fails this condition");
        Judgement { verdict: Verdict::Fail, finding: finding.level(terms.severity).certainty(certainty).help(help) }
    }

    /// A line each for the `info_message`, the policy's own help and the caveat, for those that there are.
    fn help(&mut self, info: Option<String>, caveat: Option<&str>) -> Option<String> {
        let mut lines = Vec::new();
        lines.extend(info);
        lines.extend(self.message(self.help_expr()));
        lines.extend(caveat.map(String::from));
        if lines.is_empty() { None } else { Some(lines.join("\n")) }
    }

    fn help_expr(&self) -> Option<&'a Expr> {
        let policy = &self.scope.policy.block.body;
        self.condition.enforce.expr("help").or(policy.expr("help")).or(policy.expr("description"))
    }

    /// The condition, and the values that it reads.
    fn default_error_message(&mut self) -> String {
        let condition = self.condition.expr;
        // These leave out the variables of the condition's own loops.
        let reference_spans: Vec<Span> = references(condition).iter().map(|reference| reference.span).collect();
        let mut statements = Vec::new();
        for expr in condition.walk() {
            if Reference::of(expr).is_none() || !reference_spans.contains(&expr.span) {
                continue;
            }
            let value = match self.evaluator.result(expr) {
                Ok(value) => short_text(&value),
                Err(_) => "not set".into(),
            };
            let statement = format!("{} is {value}", self.scope.policy_text(expr.span));
            if !statements.contains(&statement) {
                statements.push(statement);
            }
        }
        statements.truncate(MOST_NAMED_IN_MESSAGE);

        let condition_text = self.scope.policy_text(condition.span);
        if statements.is_empty() {
            format!("{condition_text} is false")
        } else {
            format!("{condition_text} is false: {}", statements.join(", "))
        }
    }

    /// The part of `attrs` to point at: the one that the `attribute` argument names, or else the one that decided the
    /// condition. Within a `for_each`, that is kept to the element at hand.
    fn path_to_blame(&mut self, result: &Value) -> Path {
        if let Some(named) = self.path_named_by_policy() {
            return named;
        }
        let deciding = self.scope.path_in_attrs(result.origin);
        let element = self.evaluator.bindings.first().and_then(|(_, each)| self.scope.path_in_attrs(each.origin));
        match (deciding, element) {
            (Some(deciding), Some(element)) if deciding.0.starts_with(&element.0) => deciding,
            (_, Some(element)) => element,
            (Some(deciding), None) => deciding,
            (None, None) => Path::default(),
        }
    }

    fn path_named_by_policy(&mut self) -> Option<Path> {
        let origin = match self.evaluator.first_result(self.condition.enforce.expr("attribute")?) {
            Ok(part) => part.origin,
            // The fault for an attribute that is not set leads to the block that lacks it.
            Err(fault) => fault.origin,
        };
        self.scope.path_in_attrs(origin)
    }

    /// Adds the places in the `related` argument, which is an object from labels to parts of `attrs`.
    fn with_related_places(&mut self, mut finding: Finding) -> Finding {
        let Some(expr) = self.condition.enforce.expr("related") else { return finding };
        let Ok(related) = self.evaluator.result(expr) else { return finding };
        if related.marks.intersects(Marks::HIDDEN) {
            return finding;
        }
        for (label, part) in related.as_entries().unwrap_or_default() {
            if let Some(path) = self.scope.path_in_attrs(part.origin) {
                let place = self.scope.finding_at(&path, String::new()).span;
                finding = finding.related(place, label.as_str());
            }
        }
        finding
    }
}

fn short_text(value: &Value) -> String {
    let summary = value.summary();
    if summary.marks.intersects(Marks::HIDDEN) {
        HIDDEN.into()
    } else if summary.size.bytes as usize > LARGEST_VALUE_SHOWN {
        value.describe()
    } else {
        one_line_json(value)
    }
}
