//! A second look at an answer that is undecided, or that rests on an attribute that the source leaves out.
//!
//! The expression is evaluated again with every omitted attribute unknown, and with each unknown condition in it
//! guessed both ways. An answer that comes out the same every time holds whatever those values turn out to be.

use std::cell::{Cell, OnceCell};

use super::answer::{Answer, Role, Undecided, values_of_each};
use crate::eval::{Guessed, SourceReading};
use crate::policy::definition::Condition;
use crate::policy::scope::PolicyOnEntity;
use crate::source::Str;
use crate::syntax::Expr;
use crate::value::{Marks, Type, Value};

/// The most guesses that are made at once. Each doubles the work.
const MOST_GUESSES: usize = 4;

/// An evaluator's bindings: `each` within a `for_each`, and otherwise none.
type Bindings<'b> = &'b [(Str, Value)];

/// Rechecks the answers of one filter or one condition. Its scopes evaluate the policy's locals once for all the
/// elements of a `for_each`.
pub struct Recheck<'a> {
    expr: &'a Expr,
    role: Role,
    for_each: Option<&'a Expr>,
    /// For `SourceReading::OmittedIsUnknown`, with no guesses.
    omitted_is_unknown: PolicyOnEntity<'a>,
    /// For `SourceReading::SourceIsComplete`.
    source_is_complete: PolicyOnEntity<'a>,
    /// The values that `each` takes when omitted attributes are unknown.
    certain_elements: OnceCell<Vec<Value>>,
    /// The index among those of the last element that was found. The next is usually just after it.
    last_element_found: Cell<usize>,
    /// Some evaluation has asked for a guess. That may have been in a local, which is not evaluated again.
    has_needed_guess: Cell<bool>,
}

impl<'a> Recheck<'a> {
    pub fn of_filter(scope: &PolicyOnEntity<'a>, filter: &'a Expr) -> Recheck<'a> {
        Recheck::new(scope, filter, Role::Filter, None)
    }

    pub fn of_condition(scope: &PolicyOnEntity<'a>, condition: Condition<'a>) -> Recheck<'a> {
        Recheck::new(scope, condition.expr, Role::Condition, condition.for_each)
    }

    fn new(scope: &PolicyOnEntity<'a>, expr: &'a Expr, role: Role, for_each: Option<&'a Expr>) -> Recheck<'a> {
        Recheck {
            expr,
            role,
            for_each,
            omitted_is_unknown: scope.fresh_copy(),
            source_is_complete: scope.fresh_copy(),
            certain_elements: OnceCell::new(),
            last_element_found: Cell::new(0),
            has_needed_guess: Cell::new(false),
        }
    }

    /// The answer to go by. It differs from the given one only by making a finding more certain.
    pub fn improve(&self, answer: Answer, bindings: Bindings) -> Answer {
        if !self.may_improve(&answer, bindings) {
            return answer;
        }
        let truth = self.role.truth_that_leads_to_finding();
        if let Some(certain_bindings) = self.certain_bindings(bindings)
            && let Some(result) = self.result_under_every_guess(&certain_bindings)
        {
            return Answer::Known { truth, result: result.without(Marks::ASSUMED) };
        }
        // A resource that a lookup does not find in the source is probably missing, which is worth a warning.
        if matches!(answer, Answer::Undecided(Undecided::Unknown(_)))
            && let Some(result) = self.result_if_source_is_complete(bindings)
        {
            return Answer::Known { truth, result: result.marked(Marks::ASSUMED) };
        }
        answer
    }

    fn may_improve(&self, answer: &Answer, bindings: Bindings) -> bool {
        match answer {
            Answer::Known { truth, result } => {
                *truth == self.role.truth_that_leads_to_finding() && result.marks.contains(Marks::ASSUMED)
            }
            Answer::Undecided(_) => {
                let is_about_collection = self.for_each.is_some() && bindings.is_empty();
                !is_about_collection
            }
            Answer::Faulty(_) => false,
        }
    }

    /// The result with omitted attributes unknown, if it leads to a finding whatever is guessed.
    fn result_under_every_guess(&self, bindings: Bindings) -> Option<Value> {
        let mut last_result = None;
        let mut pending_guesses: Vec<Vec<bool>> = vec![Vec::new()];
        while let Some(guesses) = pending_guesses.pop() {
            let guessed = self.evaluate_with_guesses(&guesses, bindings);
            let result = guessed.result?;
            match truth_of(&result) {
                Some(truth) if truth == self.role.truth_that_leads_to_finding() => last_result = Some(result),
                None if guessed.needs_more_guesses && guesses.len() < MOST_GUESSES => {
                    for next_guess in [true, false] {
                        pending_guesses.push([&guesses[..], &[next_guess]].concat());
                    }
                }
                _ => return None,
            }
        }
        last_result
    }

    fn evaluate_with_guesses(&self, guesses: &[bool], bindings: Bindings) -> Guessed<Option<Value>> {
        let reading = SourceReading::OmittedIsUnknown;
        if !guesses.is_empty() {
            // The locals' values may depend on the guesses.
            return self.omitted_is_unknown.fresh_copy().evaluate_with(reading, guesses, self.expr, bindings);
        }
        let guessed = self.omitted_is_unknown.evaluate_with(reading, &[], self.expr, bindings);
        if guessed.needs_more_guesses {
            self.has_needed_guess.set(true);
        }
        Guessed { needs_more_guesses: self.has_needed_guess.get(), ..guessed }
    }

    /// The result when lookups find only what the source shows, if it leads to a finding. A plan has no such result.
    fn result_if_source_is_complete(&self, bindings: Bindings) -> Option<Value> {
        let scope = &self.source_is_complete;
        if scope.inventory().is_plan() {
            return None;
        }
        let result = scope.evaluate_with(SourceReading::SourceIsComplete, &[], self.expr, bindings).result?;
        if truth_of(&result) == Some(self.role.truth_that_leads_to_finding()) { Some(result) } else { None }
    }

    /// The bindings as they are when omitted attributes are unknown. `None` if the element may then not be there.
    fn certain_bindings(&self, bindings: Bindings) -> Option<Vec<(Str, Value)>> {
        let Some(for_each) = self.for_each else { return Some(Vec::new()) };
        let [(name, each)] = bindings else { return Some(Vec::new()) };
        if !each.deep_marks().contains(Marks::ASSUMED) {
            return Some(bindings.to_vec());
        }
        let certain_each = self.find_certain_element(for_each, each)?;
        Some(vec![(name.clone(), certain_each.clone())])
    }

    fn find_certain_element(&self, for_each: &Expr, each: &Value) -> Option<&Value> {
        let elements = self.certain_elements.get_or_init(|| {
            let Some(collection) = self.omitted_is_unknown.value_with_omitted_unknown(for_each) else {
                return Vec::new();
            };
            values_of_each(&collection).collect()
        });
        let start = self.last_element_found.get();
        for index in (start..elements.len()).chain(0..start) {
            if is_same_element(&elements[index], each) {
                self.last_element_found.set(index);
                return Some(&elements[index]);
            }
        }
        None
    }
}

impl PolicyOnEntity<'_> {
    /// The value of an expression when every omitted attribute is unknown. `None` if it has a fault.
    pub(super) fn value_with_omitted_unknown(&self, expr: &Expr) -> Option<Value> {
        self.fresh_copy().evaluate_with(SourceReading::OmittedIsUnknown, &[], expr, &[]).result
    }

    /// The result is `None` if the expression has a fault.
    fn evaluate_with(
        &self,
        reading: SourceReading,
        guesses: &[bool],
        expr: &Expr,
        bindings: Bindings,
    ) -> Guessed<Option<Value>> {
        let mut evaluator = self.evaluator();
        evaluator.bindings = bindings.to_vec();
        self.shared.runtime.policy_mode.evaluate_with(reading, guesses, || evaluator.result(expr).ok())
    }
}

fn truth_of(result: &Value) -> Option<bool> {
    result.convert(&Type::Bool).ok()?.as_bool()
}

/// Compares two values of `each`: by their keys, or if those cannot tell, by their values, or else by their origins.
fn is_same_element(first: &Value, second: &Value) -> bool {
    for name in ["key", "value"] {
        if let Some(first_part) = first.get(name)
            && let Some(second_part) = second.get(name)
            && let Some(is_same) = first_part.resembles(second_part)
        {
            return is_same;
        }
    }
    first.origin == second.origin
}
