//! From a policy's answers to findings that say what to do.

use super::LINT;
use super::functions::json_of;
use super::judge::{Answer, Judgement, Verdict};
use super::scope::{Case, Doubt};
use crate::eval::{Evaluator, Reference, references};
use crate::finding::{Finding, Severity};
use crate::secrets::HIDDEN;
use crate::source::{Fault, Span};
use crate::syntax::{Block, Expr};
use crate::value::{Marks, Path, Value};

/// How many values or unknowns one message names.
const MOST_NAMED: usize = 4;
/// The longest value that a message shows whole.
const LONGEST_VALUE: usize = 100;

impl Case<'_> {
    pub fn explain(
        &self,
        enforce: &Block,
        evaluator: &mut Evaluator,
        answer: Answer,
        level: Severity,
        is_assumed: bool,
        into: &mut Vec<Judgement>,
    ) {
        let Some(condition) = enforce.body.expr("condition") else { return };
        // A broken message warns, and never changes the verdict.
        let mut text = |evaluator: &mut Evaluator, expr: Option<&Expr>| {
            let (text, faults) = evaluator.aside(|evaluator| expr.and_then(|expr| evaluator.message(expr)));
            let warning = |fault: Fault| {
                Finding::warning(LINT, fault.span, format!("this message cannot be evaluated: {}", fault.message))
            };
            into.extend(
                faults
                    .into_iter()
                    .find(|fault| !fault.is_absence)
                    .map(|fault| Judgement { verdict: Verdict::Pass, finding: warning(fault) }),
            );
            text
        };
        let info = text(evaluator, enforce.body.expr("info_message"));
        let judgement = match answer {
            Answer::Faulty(fault) => self.evaluation_error(fault),
            Answer::Open(marks, absence) => self.undecided(condition.span, marks, absence, level),
            Answer::Known(true, _) => match info {
                Some(info) => {
                    Judgement { verdict: Verdict::Pass, finding: self.finding(Severity::Note, &Path::default(), info) }
                }
                None => return,
            },
            Answer::Known(false, result) => {
                let message = text(evaluator, enforce.body.expr("error_message"))
                    .unwrap_or_else(|| self.values_behind(condition, evaluator));
                let policy = &self.policy.block.body;
                let help =
                    text(evaluator, enforce.body.expr("help").or(policy.expr("help")).or(policy.expr("description")));
                let assumption =
                    (is_assumed || result.marks.contains(Marks::ASSUMED)).then_some(ASSUMPTION).or(self.entity.caveat);
                let level = if assumption.is_some() { level.max(Severity::Warning) } else { level };
                let advice: Vec<String> = [info, help, assumption.map(String::from)].into_iter().flatten().collect();
                let finding = self.finding(level, &self.culprit(enforce, evaluator, &result), message);
                let finding =
                    self.with_related(finding, enforce, evaluator).related(condition.span, "fails this condition");
                Judgement {
                    verdict: Verdict::Fail,
                    finding: finding.help(Some(advice.join("\n")).filter(|advice| !advice.is_empty())),
                }
            }
        };
        into.push(judgement);
    }

    fn finding(&self, severity: Severity, path: &Path, message: String) -> Finding {
        let finding = Finding::new(severity, format!("policy/{}", self.policy.name), Span::NONE, message);
        // The keys of a sensitive map are part of the secret.
        let is_open = |depth: &usize| {
            self.attrs.along(path).nth(*depth).is_some_and(|part| !part.marks.intersects(Marks::SECRET))
        };
        let shown = (0..path.0.len()).take_while(is_open).count();
        self.session.lookup.inventory.place(finding, self.entity, &Path(path.0[..shown].to_vec()))
    }

    /// The part of `attrs` to blame: the one that the policy names, or else the one that decided the condition.
    fn culprit(&self, enforce: &Block, evaluator: &mut Evaluator, result: &Value) -> Path {
        let named = enforce
            .body
            .expr("attribute")
            .map(|expr| evaluator.first_result(expr).map_or_else(|fault| fault.origin, |part| part.origin));
        let element = evaluator.bindings.first().and_then(|(_, each)| self.attrs.path_to(each.origin));
        let within_element = |path: &Path| element.as_ref().is_none_or(|element| path.0.starts_with(&element.0));
        let deciding = self.attrs.path_to(result.origin).filter(within_element);
        named.and_then(|origin| self.attrs.path_to(origin)).or(deciding).or(element).unwrap_or_default()
    }

    fn with_related(&self, finding: Finding, enforce: &Block, evaluator: &mut Evaluator) -> Finding {
        let related = enforce
            .body
            .expr("related")
            .and_then(|expr| evaluator.result(expr).ok())
            .filter(|related| !related.marks.intersects(Marks::SECRET));
        related.iter().flat_map(|related| related.as_entries().unwrap_or_default()).fold(
            finding,
            |finding, (label, part)| {
                let span = self
                    .attrs
                    .path_to(part.origin)
                    .map_or(Span::NONE, |path| self.finding(Severity::Note, &path, String::new()).span);
                finding.related(span, label.as_str())
            },
        )
    }

    fn written(&self, span: Span) -> String {
        let source = self.session.runtime.files.sources.find(span);
        source.map(|source| source.slice(span).split_whitespace().collect::<Vec<_>>().join(" ")).unwrap_or_default()
    }

    /// The message of a condition that has none.
    fn values_behind(&self, condition: &Expr, evaluator: &mut Evaluator) -> String {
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

    pub fn undecided(&self, condition: Span, marks: Marks, absence: Option<Fault>, level: Severity) -> Judgement {
        let inventory = self.session.lookup.inventory;
        let (causes, origin) = match &absence {
            Some(fault) => (vec![format!("{}, which the source does not set", self.written(fault.span))], fault.origin),
            None => self.unknowns_met(),
        };
        let causes = if causes.is_empty() { "a value that is not known yet".into() } else { causes.join(" and on ") };
        let blocks = inventory.is_plan() && level == Severity::Error;
        let help = match (inventory.is_plan(), inventory.has_source()) {
            (false, _) => "set it in the source, or check the plan".to_string(),
            (true, true) => {
                format!("make it known when planning: set it, or apply what it depends on first; {}", WAIVE)
            }
            (true, false) => {
                format!("pass --module, so that the source can tell more, or make it known when planning; {}", WAIVE)
            }
        };
        let path = self.attrs.path_to(origin).unwrap_or_default();
        let finding = self.finding(
            if blocks { Severity::Error } else { Severity::Note },
            &path,
            format!("this depends on {causes}"),
        );
        let verdict = if marks.contains(Marks::EXCUSED) && !blocks { Verdict::Excused } else { Verdict::Undecided };
        Judgement { verdict, finding: finding.undecided().related(condition, "cannot be decided").help(help) }
    }

    /// A name for each unknown, and the origin of the first. Values that are unknown as a whole are the likelier cause.
    fn unknowns_met(&self) -> (Vec<String>, Span) {
        let doubts = self.unknowns.as_ref().map(std::cell::RefCell::take).unwrap_or_default();
        let rank = |doubt: &Doubt| match doubt {
            Doubt::Lookup(_) => 0,
            Doubt::Read(_, value) if !value.is_known() && self.name_of(value).is_some() => 1,
            Doubt::Read(_, value) => {
                if value.is_known() {
                    2
                } else {
                    3
                }
            }
        };
        let best = doubts.iter().map(rank).min();
        let (mut names, mut origin) = (Vec::new(), Span::NONE);
        for doubt in doubts.iter().filter(|doubt| Some(rank(doubt)) == best) {
            let name = match doubt {
                Doubt::Lookup(what) => what.clone(),
                Doubt::Read(span, value) => {
                    let trail =
                        std::iter::successors(Some(value), |value| value.parts().find(|part| !part.is_wholly_known()));
                    let unknown = trail.last().unwrap_or(value);
                    origin = origin.or(unknown.origin);
                    format!("{}, which is not known yet", self.name_of(unknown).unwrap_or_else(|| self.written(*span)))
                }
            };
            names.extend(Some(name).filter(|name| !names.contains(name) && names.len() < MOST_NAMED));
        }
        (names, origin)
    }

    /// Such as `attrs.vpc_id (aws_vpc.main.id)`.
    fn name_of(&self, unknown: &Value) -> Option<String> {
        let symbol = unknown.as_unknown()?.symbol.as_ref();
        let path = self
            .attrs
            .path_to(unknown.origin)
            .filter(|path| self.attrs.along(path).last().is_some_and(|part| !part.is_known()));
        match (path, symbol) {
            (Some(path), Some(symbol)) if symbol.instance != *self.entity.address => {
                Some(format!("attrs{path} ({symbol})"))
            }
            (Some(path), _) => Some(format!("attrs{path}")),
            (None, symbol) => symbol.map(ToString::to_string),
        }
    }

    pub fn evaluation_error(&self, fault: Fault) -> Judgement {
        let path = self.attrs.path_to(fault.origin).unwrap_or_default();
        let help = match self.attrs.along(&path).last() {
            Some(part) if part.is_null() => format!(
                "attrs{path} is null, as unset attributes are in a plan, and try() does not replace a null; test for it in the policy"
            ),
            _ => fault.help.unwrap_or("mend the policy, or give it a filter that leaves this out".into()),
        };
        let finding =
            self.finding(Severity::Error, &path, format!("the policy cannot be evaluated: {}", fault.message));
        let finding = Finding { is_breakdown: true, ..finding };
        Judgement { verdict: Verdict::Error, finding: finding.related(fault.span, "fails here").help(help) }
    }
}

const ASSUMPTION: &str =
    "this rests on what the source leaves out, which a provider or a module may supply; the plan will tell";
const WAIVE: &str = "to accept it, let the policy test isknown(), or make it advisory";

fn brief(value: &Value) -> String {
    match value.summary() {
        summary if summary.marks.intersects(Marks::SECRET) => HIDDEN.into(),
        summary if summary.weight as usize > LONGEST_VALUE => value.describe(),
        _ => json_of(value, None),
    }
}
