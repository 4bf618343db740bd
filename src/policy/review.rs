//! A second look at an answer that rests on what the source does not show, or that an unknown has left open.
//!
//! The expression is evaluated again with every absent attribute unknown, and with each conditional that this leaves
//! open taken both ways. An answer that comes out even then holds whatever those values turn out to be.

use std::cell::{Cell, OnceCell};

use super::judge::{Answer, each_binding, elements_of};
use super::scope::Case;
use crate::eval::SourceReading;
use crate::source::Str;
use crate::syntax::Expr;
use crate::value::{Marks, Type, Value};

/// The most open questions that are answered both ways at once. Each doubles the work.
const MOST_TURNS: usize = 4;

type Bindings<'b> = &'b [(Str, Value)];

/// It serves one filter or one `enforce` block, for all of whose elements it evaluates the policy's locals once.
pub struct Review<'a> {
    cautious: Case<'a>,
    hopeful: Case<'a>,
    for_each: Option<&'a Expr>,
    /// Each value that `each` is certain to take.
    certain_elements: OnceCell<Vec<Value>>,
    /// Where the last element was found among those. The next is usually just after it.
    last_found: Cell<usize>,
    /// An unknown condition has been met, perhaps in a local that is not evaluated again.
    may_fork: Cell<bool>,
}

impl<'a> Review<'a> {
    pub fn new(case: &Case<'a>, for_each: Option<&'a Expr>) -> Review<'a> {
        let (certain_elements, last_found, may_fork) = Default::default();
        Review { cautious: case.afresh(), hopeful: case.afresh(), for_each, certain_elements, last_found, may_fork }
    }

    /// The answer to go by. `harmful` is the one that makes a finding: false for a condition, and true for a filter.
    pub fn of(&self, answer: Answer, expr: &Expr, harmful: bool, bindings: Bindings) -> Answer {
        let is_in_doubt = match &answer {
            Answer::Known(truth, result) => *truth == harmful && result.marks.contains(Marks::ASSUMED),
            // With no element at hand, it is the collection that is not known.
            Answer::Open(..) => self.for_each.is_none() || !bindings.is_empty(),
            Answer::Faulty(_) => false,
        };
        if !is_in_doubt {
            return answer;
        }
        if let Some(bindings) = self.certain_bindings(bindings)
            && let Some(result) = self.whatever_is_absent(expr, harmful, &bindings)
        {
            return Answer::Known(harmful, result.without(Marks::ASSUMED));
        }
        // A companion that the source does not show is probably missing, which is worth a warning.
        if matches!(answer, Answer::Open(_, None))
            && !self.hopeful.session.lookup.inventory.is_plan()
            && let (Some(result), _) = self.hopeful.value_with(SourceReading::SourceIsComplete, &[], expr, bindings)
            && truth_of(&result) == Some(harmful)
        {
            return Answer::Known(harmful, result.marked(Marks::ASSUMED));
        }
        answer
    }

    /// The result, if it is the expected one in every case.
    fn whatever_is_absent(&self, expr: &Expr, expected: bool, bindings: Bindings) -> Option<Value> {
        let (mut pending, mut last) = (vec![Vec::new()], None);
        while let Some(turns) = pending.pop() {
            let (result, has_fork) = if turns.is_empty() {
                let (result, has_fork) =
                    self.cautious.value_with(SourceReading::OmittedIsUnknown, &turns, expr, bindings);
                self.may_fork.set(self.may_fork.get() || has_fork);
                (result, self.may_fork.get())
            } else {
                self.cautious.afresh().value_with(SourceReading::OmittedIsUnknown, &turns, expr, bindings)
            };
            match truth_of(result.as_ref()?) {
                Some(truth) if truth == expected => last = result,
                None if has_fork && turns.len() < MOST_TURNS => {
                    pending.extend([true, false].map(|turn| [&turns[..], &[turn]].concat()));
                }
                _ => return None,
            }
        }
        last
    }

    /// `each` as it is with absent values unknown. `None` if the element may then not be there at all.
    fn certain_bindings(&self, bindings: Bindings) -> Option<Vec<(Str, Value)>> {
        let (Some(for_each), [(name, each)]) = (self.for_each, bindings) else { return Some(Vec::new()) };
        if !each.deep_marks().contains(Marks::ASSUMED) {
            return Some(bindings.to_vec());
        }
        let elements = self.certain_elements.get_or_init(|| {
            let Some(collection) = self.cautious.cautious_value(for_each) else { return Vec::new() };
            elements_of(&collection).map(|(key, element)| each_binding(key, element, &collection)).collect()
        });
        let start = self.last_found.get();
        let at = (start..elements.len()).chain(0..start).find(|at| is_same_element(&elements[*at], each))?;
        self.last_found.set(at);
        Some(vec![(name.clone(), elements[at].clone())])
    }
}

impl Case<'_> {
    /// The value with every absent attribute unknown, unless it has a fault.
    pub fn cautious_value(&self, expr: &Expr) -> Option<Value> {
        self.afresh().value_with(SourceReading::OmittedIsUnknown, &[], expr, &[]).0
    }

    /// Also tells whether an unknown condition was met after the turns ran out.
    fn value_with(
        &self,
        stance: SourceReading,
        turns: &[bool],
        expr: &Expr,
        bindings: Bindings,
    ) -> (Option<Value>, bool) {
        let mut evaluator = self.evaluator();
        evaluator.bindings = bindings.to_vec();
        let guessed = self.session.runtime.policy_mode.evaluate_with(stance, turns, || evaluator.result(expr).ok());
        (guessed.result, guessed.needs_more_guesses)
    }
}

fn truth_of(result: &Value) -> Option<bool> {
    result.convert(&Type::Bool).ok()?.as_bool()
}

/// By key, or where that is not known, by value.
fn is_same_element(certain: &Value, usual: &Value) -> bool {
    let compare = |name: &str| certain.get(name)?.resembles(usual.get(name)?);
    match compare("key").or_else(|| compare("value")) {
        Some(is_same) => is_same,
        None => certain.origin == usual.origin,
    }
}
