//! Applying one policy to one thing.

use std::cell::RefCell;

use super::disguise::{conceal, stamp};
use super::explain::Asked;
use super::scope::{Case, Lazy};
use crate::eval::Evaluator;
use crate::finding::{Finding, Severity};
use crate::source::Fault;
use crate::syntax::{Block, Expr};
use crate::value::{Marks, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Pass,
    /// Undecided, for a reason that the report gives already.
    Excused,
    Undecided,
    Fail,
    /// The policy could not be evaluated.
    Error,
}

/// What a policy has to say. A pass has one only if there is an `info_message`.
pub struct Judgement {
    pub verdict: Verdict,
    pub finding: Finding,
}

/// The answer of a filter or a condition.
pub enum Answer {
    Known(bool, Value),
    /// The marks of the unknown, or the attribute that the source does not set.
    Open(Marks, Option<Fault>),
    Faulty(Fault),
}

impl Answer {
    fn from_fault(fault: Fault) -> Answer {
        if fault.is_absence { Answer::Open(Marks::empty(), Some(fault)) } else { Answer::Faulty(fault) }
    }

    fn of(evaluator: &mut Evaluator, expr: &Expr, role: &str) -> Answer {
        let (result, faults) = evaluator.aside(|evaluator| {
            let value = evaluator.eval(expr);
            evaluator.require(&value, &Type::Bool, role, expr.span).unwrap_or_else(|unknown| unknown)
        });
        match (faults.into_iter().min_by_key(|fault| fault.is_absence), result.as_bool()) {
            (Some(fault), _) => Answer::from_fault(fault),
            (None, Some(truth)) => Answer::Known(truth, result),
            (None, None) => Answer::Open(result.marks, None),
        }
    }
}

impl Case<'_> {
    /// Most things pass, so a first run only asks whether this one does. A second run explains it if not.
    pub fn judge(&self, judgements: &mut Vec<Judgement>) {
        if self.policy.needs_paths || !self.passes_quietly() {
            let first = judgements.len();
            self.explained(judgements);
            for judgement in judgements[first..].iter_mut().filter(|judgement| judgement.verdict != Verdict::Pass) {
                judgement.finding.mandate = self.mandate();
            }
        }
    }

    fn passes_quietly(&self) -> bool {
        let mut is_quiet = true;
        match self.filter() {
            Answer::Known(false, _) => return true,
            Answer::Known(true, _) if self.level().is_ok() => {}
            _ => return false,
        }
        for enforce in self.policy.enforcements() {
            is_quiet &= enforce.body.attribute("info_message").is_none();
            self.each_answer(enforce, |_, answer| is_quiet &= matches!(answer, Answer::Known(true, _)));
        }
        is_quiet
    }

    fn explained(&self, judgements: &mut Vec<Judgement>) {
        let holds_secret = self.session.lookup.holds_secret;
        let attrs = stamp(&conceal("", &self.attrs, holds_secret), &mut 0);
        let prior_attrs = conceal("", &self.prior_attrs, holds_secret);
        // Each condition gets fresh locals, so that it meets the unknowns in them for itself.
        let afresh = || Case {
            attrs: attrs.clone(),
            prior_attrs: prior_attrs.clone(),
            locals: self.policy.locals.iter().map(|_| Lazy::default()).collect(),
            unknowns: Some(RefCell::default()),
            ..*self
        };
        let filtering = afresh();
        let (filter, place) = (filtering.filter(), self.policy.block.body.expr("filter"));
        let level = match (&filter, filtering.level()) {
            (Answer::Known(false, _), _) => return,
            (Answer::Faulty(fault), _) => return judgements.push(filtering.evaluation_error(fault.clone())),
            (_, Err(fault)) => return judgements.push(filtering.evaluation_error(fault)),
            (_, Ok(level)) => level,
        };
        let is_assumed = matches!(&filter, Answer::Known(_, result) if result.marks.contains(Marks::ASSUMED));
        let mut own = Vec::new();
        for enforce in self.policy.enforcements() {
            let case = afresh();
            case.each_answer(enforce, |asked, answer| own.extend(case.explain(asked, answer, level, is_assumed)));
        }
        match (filter, place) {
            // If every condition holds, it does not matter whether the policy applies.
            (Answer::Open(..), _) if own.iter().all(|judgement| judgement.verdict == Verdict::Pass) => {}
            (Answer::Open(marks, absence), Some(filter)) => {
                judgements.push(filtering.undecided(filter.span, marks, absence, level))
            }
            _ => judgements.append(&mut own),
        }
    }

    fn filter(&self) -> Answer {
        match self.policy.block.body.expr("filter") {
            Some(filter) => Answer::of(&mut self.evaluator(), filter, "the filter"),
            None => Answer::Known(true, true.into()),
        }
    }

    fn level(&self) -> Result<Severity, Fault> {
        let Some(expr) = self.policy.block.body.expr("enforcement_level") else { return Ok(Severity::Error) };
        self.evaluator().first_result(expr)?.as_str().and_then(|word| level_named(word)).ok_or_else(|| {
            let levels = "\"mandatory\", \"mandatory_overridable\", \"advisory\" or \"informational\"";
            Fault::new(expr.span, format!("the level must be {levels}"))
        })
    }

    /// Answers the condition: once, or for each element with `each` bound.
    fn each_answer(&self, enforce: &Block, mut take: impl FnMut(Asked, Answer)) {
        let Some(condition) = enforce.body.expr("condition") else { return };
        let mut evaluator = self.evaluator();
        let mut take = |evaluator: &mut Evaluator, answer| {
            take(Asked { enforce, condition, evaluator, warnings: Vec::new() }, answer)
        };
        let Some(expr) = enforce.body.expr("for_each") else {
            let answer = Answer::of(&mut evaluator, condition, "the condition");
            return take(&mut evaluator, answer);
        };
        let collection = match evaluator.first_result(expr) {
            Ok(value) if !value.is_known() => return take(&mut evaluator, Answer::Open(value.marks, None)),
            Ok(value) if value.ty().is_primitive() && !value.is_null() => {
                let fault = Fault::new(expr.span, format!("for_each must be a collection, not {}", value.describe()));
                return take(&mut evaluator, Answer::Faulty(fault.origin(value.origin)));
            }
            Ok(value) => value,
            Err(fault) => return take(&mut evaluator, Answer::from_fault(fault)),
        };
        for (key, element) in collection.pairs().take_while(|_| self.session.runtime.limit_reached().is_none()) {
            let each = Value::object([("key".into(), key.at(element.origin)), ("value".into(), element.clone())]);
            evaluator.bindings = vec![("each".into(), each.marked(collection.marks).at(element.origin))];
            let answer = Answer::of(&mut evaluator, condition, "the condition");
            take(&mut evaluator, answer);
            self.unknowns.iter().for_each(|unknowns| unknowns.borrow_mut().clear());
        }
    }
}

pub fn level_named(word: &str) -> Option<Severity> {
    match word {
        "mandatory" | "mandatory_overridable" => Some(Severity::Error),
        "advisory" => Some(Severity::Warning),
        "informational" => Some(Severity::Note),
        _ => None,
    }
}
