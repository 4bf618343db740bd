//! From the messages that came together to the rules that they show.
//!
//! When a value fails each of several alternatives, a provider reports them all, just as when it fails several demands.
//! So a refusal shows only that a value must meet at least one of its messages. Such a set of messages is a clause.

use std::collections::BTreeSet;

use super::interview::{Complaint, Interview};
use super::study::Conclusion;
use crate::knowledge::Check;

/// The positions of meanings in an interview, of which a value must meet at least one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Clause {
    pub meanings: BTreeSet<usize>,
    /// It has a further alternative, which a message in the provider's own words describes.
    pub has_prose: bool,
}

impl Clause {
    fn of(complaints: &[Complaint]) -> Clause {
        let mut clause = Clause { meanings: BTreeSet::new(), has_prose: false };
        for complaint in complaints {
            match complaint {
                Complaint::Understood(position) => _ = clause.meanings.insert(*position),
                Complaint::Prose(_) => clause.has_prose = true,
            }
        }
        clause
    }

    fn implies(&self, other: &Clause) -> bool {
        self.meanings.is_subset(&other.meanings) && (!self.has_prose || other.has_prose)
    }
}

/// The clauses that the refusals show, without those that follow from others.
pub fn clauses(interview: &Interview) -> Vec<Clause> {
    let mut seen = BTreeSet::new();
    for (text, complaints) in interview.refusals() {
        // Many validators stop early at an empty value, with only one alternative's message.
        if !text.is_empty() || complaints.len() == 1 && interview.meanings.len() == 1 {
            seen.insert(Clause::of(complaints));
        }
    }
    // A message that has come alone is a demand of its own, and so is no alternative to those that it came with.
    let mut demands = BTreeSet::new();
    for clause in seen.iter().filter(|clause| clause.meanings.len() == 1 && !clause.has_prose) {
        demands.extend(clause.meanings.iter().copied());
    }
    for clause in seen.clone() {
        let rest = Clause { meanings: &clause.meanings - &demands, has_prose: clause.has_prose };
        if !rest.meanings.is_empty() || rest.has_prose {
            seen.insert(rest);
        }
    }
    let is_implied = |clause: &Clause| seen.iter().any(|other| other != clause && other.implies(clause));
    seen.iter().filter(|clause| !is_implied(clause)).cloned().collect()
}

impl Conclusion {
    /// Adds a clause in the strictest reading that the probes bear out, unless even the most lenient is wrong.
    /// `other_alternative` stands for its prose.
    pub fn add_clause(&mut self, clause: &Clause, other_alternative: Option<&Check>, interview: &Interview) {
        let mut alternatives = Vec::new();
        for &position in &clause.meanings {
            alternatives.extend(interview.meanings[position].readings.last().cloned());
        }
        alternatives.extend(other_alternative.cloned());

        for (place, &position) in clause.meanings.iter().enumerate() {
            for stricter in interview.meanings[position].readings.iter().rev().skip(1) {
                let mut tightened = alternatives.clone();
                tightened[place] = stricter.clone();
                let (before, after) = (any_of(alternatives.clone()), any_of(tightened.clone()));
                if let Some(accepted) = counterexample(&after, interview) {
                    self.witness(accepted);
                    break;
                }
                let mut is_shown = false;
                for (text, complaints) in interview.refusals() {
                    // A parser may have another message for a value that comes close.
                    let seen = Clause::of(complaints);
                    let is_about_meaning = seen.meanings.contains(&position) || seen.meanings.is_empty();
                    if is_about_meaning && before.accepts(text) && !after.accepts(text) {
                        self.witness(text);
                        is_shown = true;
                        break;
                    }
                }
                if is_shown {
                    alternatives = tightened;
                }
            }
        }
        self.add_if_never_contradicted(any_of(alternatives), interview);
    }

    fn add_if_never_contradicted(&mut self, check: Check, interview: &Interview) {
        if let Some(accepted) = counterexample(&check, interview) {
            self.witness(accepted);
            return;
        }
        // A check is kept only if it explains a refusal that the others do not.
        let mut refused = interview.refusals().map(|(text, _)| text).filter(|text| !check.accepts(text));
        let meets_the_others = |text: &&str| self.checks.iter().all(|other| other.accepts(text));
        if let Some(text) = refused.find(meets_the_others) {
            self.witness(text);
            self.checks.push(check);
        }
    }
}

/// An accepted value that fails a check. A wildcard is none: it becomes an exception to the whole rule.
fn counterexample<'i>(check: &Check, interview: &'i Interview) -> Option<&'i str> {
    interview.accepted().find(|text| *text != "*" && !check.accepts(text))
}

fn any_of(mut alternatives: Vec<Check>) -> Check {
    if alternatives.len() == 1 { alternatives.remove(0) } else { Check::Any(alternatives) }
}
