//! Evaluating a policy's filter and conditions.

use crate::eval::Evaluator;
use crate::policy::definition::Condition;
use crate::policy::scope::PolicyOnEntity;
use crate::source::Fault;
use crate::syntax::Expr;
use crate::value::{Marks, Type, Value};

/// What a filter or a condition comes to.
pub enum Answer {
    /// `result` is the same bool as a value, with its marks and its origin.
    Known {
        truth: bool,
        result: Value,
    },
    Undecided(Undecided),
    Faulty(Fault),
}

/// Why there is no answer yet.
pub enum Undecided {
    /// The expression gave this unknown.
    Unknown(Value),
    /// The expression reads an attribute that the source does not set, which gave this fault.
    OmittedAttribute(Fault),
}

/// The part that an expression plays in a policy.
#[derive(Clone, Copy)]
pub enum Role {
    Filter,
    Condition,
}

impl Role {
    fn name(self) -> &'static str {
        match self {
            Role::Filter => "the filter",
            Role::Condition => "the condition",
        }
    }

    /// A finding needs a filter that is true and a condition that is false.
    pub fn truth_that_leads_to_finding(self) -> bool {
        match self {
            Role::Filter => true,
            Role::Condition => false,
        }
    }
}

impl Answer {
    fn evaluate(expr: &Expr, role: Role, evaluator: &mut Evaluator) -> Answer {
        let (result, faults) = evaluator.aside(|evaluator| {
            let value = evaluator.eval(expr);
            evaluator.require(&value, &Type::Bool, role.name(), expr.span).unwrap_or_else(|unknown| unknown)
        });
        // A real fault comes before one that only says that an attribute is not set.
        if let Some(fault) = faults.into_iter().min_by_key(|fault| fault.is_absence) {
            return Answer::from_fault(fault);
        }
        match result.as_bool() {
            Some(truth) => Answer::Known { truth, result },
            None => Answer::Undecided(Undecided::Unknown(result)),
        }
    }

    fn from_fault(fault: Fault) -> Answer {
        if fault.is_absence { Answer::Undecided(Undecided::OmittedAttribute(fault)) } else { Answer::Faulty(fault) }
    }

    pub fn truth(&self) -> Option<bool> {
        match self {
            Answer::Known { truth, .. } => Some(*truth),
            Answer::Undecided(_) | Answer::Faulty(_) => None,
        }
    }
}

impl PolicyOnEntity<'_> {
    pub(super) fn filter_answer(&self) -> Answer {
        match self.policy.filter() {
            Some(filter) => Answer::evaluate(filter, Role::Filter, &mut self.evaluator()),
            None => Answer::Known { truth: true, result: true.into() },
        }
    }

    /// A fault in a default that is only assumed, such as a null, leaves the answer undecided.
    pub(super) fn excuse_assumed_default(&self, answer: Answer) -> Answer {
        match answer {
            Answer::Faulty(fault)
                if let Some(path) = self.path_in_attrs(fault.origin)
                    && self.part_of_attrs(&path).is_some_and(|part| part.marks.contains(Marks::ASSUMED)) =>
            {
                Answer::Undecided(Undecided::OmittedAttribute(fault))
            }
            other => other,
        }
    }

    /// Answers a condition: once, or once for each element of its `for_each`. Each answer comes with its evaluator, in
    /// which `each` is bound.
    pub(super) fn for_each_answer(&self, condition: Condition, mut receive: impl FnMut(Answer, &mut Evaluator)) {
        let mut evaluator = self.evaluator();
        let Some(for_each) = condition.for_each else {
            let answer = Answer::evaluate(condition.expr, Role::Condition, &mut evaluator);
            receive(answer, &mut evaluator);
            return;
        };
        let Some(collection) = self.collection(for_each, &mut evaluator, &mut receive) else { return };
        for each in values_of_each(&collection) {
            if self.shared.runtime.limit_reached().is_some() {
                break;
            }
            evaluator.bindings = vec![("each".into(), each)];
            let mut answer = Answer::evaluate(condition.expr, Role::Condition, &mut evaluator);
            // A condition that does not read the element still depends on its being there.
            if let Answer::Known { truth, result } = answer {
                answer = Answer::Known { truth, result: result.marked(collection.marks & Marks::ASSUMED) };
            }
            receive(answer, &mut evaluator);
            // The next element is explained by the unknowns that it meets itself.
            self.forget_unknowns_met();
        }
    }

    /// The value of `for_each`. If it is faulty or not wholly there, `receive` gets an answer that says so. The
    /// elements that are certain to be in it can still be judged.
    fn collection(
        &self,
        for_each: &Expr,
        evaluator: &mut Evaluator,
        receive: &mut dyn FnMut(Answer, &mut Evaluator),
    ) -> Option<Value> {
        let value = match evaluator.first_result(for_each) {
            Ok(value) => value,
            Err(fault) => {
                let reads_omitted_attribute = fault.is_absence;
                receive(Answer::from_fault(fault), evaluator);
                return if reads_omitted_attribute { self.value_with_omitted_unknown(for_each) } else { None };
            }
        };
        if !value.is_known() {
            receive(Answer::Undecided(Undecided::Unknown(value.clone())), evaluator);
            return if value.members().is_some() { Some(value) } else { self.value_with_omitted_unknown(for_each) };
        }
        if value.ty().is_primitive() && !value.is_null() {
            let fault = Fault::new(for_each.span, format!("for_each must be a collection, not {}", value.describe()));
            receive(Answer::Faulty(fault.origin(value.origin)), evaluator);
            return None;
        }
        Some(value)
    }
}

/// The value of `each` for every element that a collection is certain to have.
pub fn values_of_each(collection: &Value) -> impl Iterator<Item = Value> {
    let marks = if collection.is_known() { collection.marks } else { collection.marks & Marks::ASSUMED };
    let known_pairs = collection.pairs().map(|(key, element)| (key, element.clone()));
    known_pairs.chain(collection.member_pairs()).map(move |(key, element)| {
        let origin = element.origin;
        Value::object([("key".into(), key.at(origin)), ("value".into(), element)]).marked(marks).at(origin)
    })
}
