//! Applying one policy to one thing.

use super::disguise::stamp;
use super::explain::Asked;
use super::review::Review;
use super::scope::Case;
use crate::eval::Evaluator;
use crate::finding::{Finding, Severity};
use crate::secrets::conceal_from_policy;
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
    /// The unknown, and the attribute that the source does not set if that is the cause.
    Open(Value, Option<Fault>),
    Faulty(Fault),
}

impl Answer {
    fn from_fault(fault: Fault) -> Answer {
        if fault.is_absence { Answer::Open(Value::unknown(Type::Bool), Some(fault)) } else { Answer::Faulty(fault) }
    }

    fn of(evaluator: &mut Evaluator, expr: &Expr, role: &str) -> Answer {
        let (result, faults) = evaluator.aside(|evaluator| {
            let value = evaluator.eval(expr);
            evaluator.require(&value, &Type::Bool, role, expr.span).unwrap_or_else(|unknown| unknown)
        });
        match (faults.into_iter().min_by_key(|fault| fault.is_absence), result.as_bool()) {
            (Some(fault), _) => Answer::from_fault(fault),
            (None, Some(truth)) => Answer::Known(truth, result),
            (None, None) => Answer::Open(result, None),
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
        let attrs = stamp(&conceal_from_policy(&self.attrs, holds_secret), &mut 0);
        let prior_attrs = conceal_from_policy(&self.prior_attrs, holds_secret);
        let disguised = Case { attrs, prior_attrs, ..self.afresh() };
        let filtering = disguised.afresh();
        let (mut filter, place) = (filtering.filter(), self.policy.block.body.expr("filter"));
        if let Some(expr) = place {
            filter = Review::new(&disguised, None).of(filter, expr, true, &[]);
        }
        let level = match (&filter, filtering.level()) {
            (Answer::Known(false, _), _) => return,
            (Answer::Faulty(fault), _) => return judgements.push(filtering.evaluation_error(fault.clone())),
            (_, Err(fault)) => return judgements.push(filtering.evaluation_error(fault)),
            (_, Ok(level)) => level,
        };
        let is_assumed = matches!(&filter, Answer::Known(_, result) if result.marks.contains(Marks::ASSUMED));
        let mut own = Vec::new();
        for enforce in self.policy.enforcements() {
            // Each condition gets fresh locals, so that it meets the unknowns in them for itself.
            let case = disguised.afresh();
            let review = Review::new(&disguised, enforce.body.expr("for_each"));
            case.each_answer(enforce, |asked, answer| {
                let answer = review.of(answer, asked.condition, false, &asked.evaluator.bindings);
                own.extend(case.explain(asked, answer, level, is_assumed));
            });
        }
        // If every condition holds, it does not matter whether the policy applies.
        let all_hold = own.iter().all(|judgement| judgement.verdict == Verdict::Pass);
        match (filter, place) {
            _ if self.policy.may_match(self.entity) && !all_hold => judgements.push(self.undecided_source()),
            (Answer::Open(..), _) if all_hold => {}
            (Answer::Open(unknown, absence), Some(filter)) => {
                judgements.push(filtering.undecided(filter.span, &unknown, absence, level))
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
            Ok(value) if !value.is_known() => {
                take(&mut evaluator, Answer::Open(value.clone(), None));
                if value.members().is_some() { value } else { self.cautious_value(expr).unwrap_or(value) }
            }
            Ok(value) if value.ty().is_primitive() && !value.is_null() => {
                let fault = Fault::new(expr.span, format!("for_each must be a collection, not {}", value.describe()));
                return take(&mut evaluator, Answer::Faulty(fault.origin(value.origin)));
            }
            Ok(value) => value,
            // The elements that are there whatever the absent attribute holds can still be judged.
            Err(fault) if fault.is_absence => {
                take(&mut evaluator, Answer::from_fault(fault));
                let Some(value) = self.cautious_value(expr) else { return };
                value
            }
            Err(fault) => return take(&mut evaluator, Answer::Faulty(fault)),
        };
        for (key, element) in elements_of(&collection).take_while(|_| self.session.runtime.limit_reached().is_none()) {
            evaluator.bindings = vec![("each".into(), each_binding(key, element, &collection))];
            let answer = match Answer::of(&mut evaluator, condition, "the condition") {
                // A condition that does not read the element still depends on its being there.
                Answer::Known(truth, result) => Answer::Known(truth, result.marked(collection.marks & Marks::ASSUMED)),
                other => other,
            };
            take(&mut evaluator, answer);
            self.unknowns.iter().for_each(|unknowns| unknowns.borrow_mut().clear());
        }
    }
}

/// The keys and elements that a collection is certain to have.
pub fn elements_of(collection: &Value) -> impl Iterator<Item = (Value, Value)> {
    collection.pairs().map(|(key, element)| (key, element.clone())).chain(collection.member_pairs())
}

/// The value of `each` for one element.
pub fn each_binding(key: Value, element: Value, collection: &Value) -> Value {
    let origin = element.origin;
    let marks = if collection.is_known() { collection.marks } else { collection.marks & Marks::ASSUMED };
    Value::object([("key".into(), key.at(origin)), ("value".into(), element)]).marked(marks).at(origin)
}

pub fn level_named(word: &str) -> Option<Severity> {
    match word {
        "mandatory" | "mandatory_overridable" => Some(Severity::Error),
        "advisory" => Some(Severity::Warning),
        "informational" => Some(Severity::Note),
        _ => None,
    }
}
