//! From a policy's answers to findings that say what to do.

use super::disguise::path_to_stamp;
use super::functions::json_of;
use super::judge::{Answer, Judgement, Verdict};
use super::scope::Case;
use crate::eval::{Evaluator, Reference, references};
use crate::finding::{Certainty, Finding, Severity};
use crate::rules::lint;
use crate::secrets::HIDDEN;
use crate::source::{Fault, Span};
use crate::syntax::{Block, Expr};
use crate::value::{Marks, Path, Value};

/// How many values or unknowns one message names.
pub const MOST_NAMED: usize = 4;
/// The longest value that a message shows whole.
const LONGEST_VALUE: usize = 100;

/// An `enforce` block, and the evaluator that has answered its condition.
pub struct Asked<'a, 'e> {
    pub enforce: &'a Block,
    pub condition: &'a Expr,
    pub evaluator: &'a mut Evaluator<'e>,
    pub warnings: Vec<Finding>,
}

impl Asked<'_, '_> {
    /// A broken message warns, and never changes the verdict.
    fn text(&mut self, expr: Option<&Expr>) -> Option<String> {
        let (text, faults) = self.evaluator.aside(|evaluator| evaluator.message(expr?));
        if let Some(Fault { span, message, .. }) = faults.into_iter().find(|fault| !fault.is_absence) {
            self.warnings.push(Finding::new(
                lint::POLICY,
                span,
                format!("this message cannot be evaluated: {message}"),
            ));
        }
        text
    }
}

fn aside(finding: Finding) -> Judgement {
    Judgement { verdict: Verdict::Pass, finding }
}

impl Case<'_> {
    pub fn explain(&self, mut asked: Asked, answer: Answer, level: Severity, is_assumed: bool) -> Vec<Judgement> {
        let info = asked.text(asked.enforce.body.expr("info_message"));
        let judgement = match answer {
            Answer::Faulty(fault) => Some(self.evaluation_error(fault)),
            Answer::Open(unknown, absence) => Some(self.undecided(asked.condition.span, &unknown, absence, level)),
            Answer::Known(true, _) => {
                info.map(|info| aside(self.finding(&Path::default(), info).level(Severity::Note)))
            }
            Answer::Known(false, result) => {
                let is_assumed = is_assumed || result.marks.contains(Marks::ASSUMED);
                let caveat = is_assumed.then_some(ASSUMPTION).or(self.entity.caveat);
                let certainty = if caveat.is_some() { Certainty::Likely } else { Certainty::Certain };
                let (own, policy) = (&asked.enforce.body, &self.policy.block.body);
                let help = asked.text(own.expr("help").or(policy.expr("help")).or(policy.expr("description")));
                let advice = [info, help, caveat.map(String::from)].into_iter().flatten().reduce(|a, b| a + "\n" + &b);
                Some(Judgement {
                    verdict: Verdict::Fail,
                    finding: self.failure(&mut asked, &result).level(level).certainty(certainty).help(advice),
                })
            }
        };
        asked.warnings.into_iter().map(aside).chain(judgement).collect()
    }

    fn failure(&self, asked: &mut Asked, result: &Value) -> Finding {
        let message = asked.text(asked.enforce.body.expr("error_message"));
        let message = message.unwrap_or_else(|| self.values_behind(asked));
        let mut finding = self.finding(&self.culprit(asked, result), message);
        let related = asked.enforce.body.expr("related").and_then(|expr| asked.evaluator.result(expr).ok());
        let related = related.filter(|related| !related.marks.intersects(Marks::HIDDEN));
        for (label, part) in related.iter().flat_map(|related| related.as_entries().unwrap_or_default()) {
            if let Some(path) = path_to_stamp(&self.attrs, part.origin) {
                finding = finding.related(self.finding(&path, String::new()).span, label.as_str());
            }
        }
        finding.related(asked.condition.span, "fails this condition")
    }

    pub fn finding(&self, path: &Path, message: String) -> Finding {
        let finding = Finding::new(self.policy.rule.clone(), Span::NONE, message);
        // The keys of a sensitive map are part of the secret.
        let is_open = |depth: &usize| {
            self.attrs.along(path).nth(*depth).is_some_and(|part| !part.marks.intersects(Marks::HIDDEN))
        };
        let shown = (0..path.0.len()).take_while(is_open).count();
        self.session.lookup.inventory.place(finding, self.entity, &Path(path.0[..shown].to_vec()))
    }

    /// The part of `attrs` to blame: the one that the policy names, or else the one that decided the condition.
    fn culprit(&self, Asked { enforce, evaluator, .. }: &mut Asked, result: &Value) -> Path {
        let named = enforce
            .body
            .expr("attribute")
            .map(|expr| evaluator.first_result(expr).map_or_else(|fault| fault.origin, |part| part.origin));
        let element = evaluator.bindings.first().and_then(|(_, each)| path_to_stamp(&self.attrs, each.origin));
        let within_element = |path: &Path| element.as_ref().is_none_or(|element| path.0.starts_with(&element.0));
        let deciding = path_to_stamp(&self.attrs, result.origin).filter(within_element);
        named.and_then(|origin| path_to_stamp(&self.attrs, origin)).or(deciding).or(element).unwrap_or_default()
    }

    pub fn written(&self, span: Span) -> String {
        let source = self.session.runtime.files.sources.find(span);
        source.map(|source| source.slice(span).split_whitespace().collect::<Vec<_>>().join(" ")).unwrap_or_default()
    }

    /// The message of a condition that has none.
    fn values_behind(&self, Asked { condition, evaluator, .. }: &mut Asked) -> String {
        let free: Vec<Span> = references(condition).iter().map(|reference| reference.span).collect();
        let mut values: Vec<String> = Vec::new();
        for expr in condition.walk().filter(|expr| Reference::of(expr).is_some() && free.contains(&expr.span)) {
            let value = evaluator.result(expr).map_or("not set".into(), |value| brief(&value));
            values
                .extend(Some(format!("{} is {value}", self.written(expr.span))).filter(|line| !values.contains(line)));
        }
        values.truncate(MOST_NAMED);
        format!(
            "{} is false{}{}",
            self.written(condition.span),
            if values.is_empty() { "" } else { ": " },
            values.join(", ")
        )
    }

    pub fn evaluation_error(&self, fault: Fault) -> Judgement {
        let path = path_to_stamp(&self.attrs, fault.origin).unwrap_or_default();
        let help = match self.attrs.along(&path).last() {
            Some(part) if part.is_null() => format!(
                "attrs{path} is null, as unset attributes are in a plan, and try() does not replace a null; test for it in the policy"
            ),
            _ => fault.help.unwrap_or(
                "in the policy, put try() around what may be absent, or add a filter that leaves this out".into(),
            ),
        };
        let finding = self.finding(&path, format!("the policy cannot be evaluated: {}", fault.message));
        let finding = finding.certainty(Certainty::Broken);
        Judgement { verdict: Verdict::Error, finding: finding.related(fault.span, "fails here").help(help) }
    }
}

const ASSUMPTION: &str =
    "this rests on what the source leaves out, which a provider or a module may supply; the plan will tell";

fn brief(value: &Value) -> String {
    match value.summary() {
        summary if summary.marks.intersects(Marks::HIDDEN) => HIDDEN.into(),
        summary if summary.size.bytes as usize > LONGEST_VALUE => value.describe(),
        _ => json_of(value, None),
    }
}
