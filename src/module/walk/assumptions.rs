//! Telling which errors rest on doubtful knowledge of a provider.
//!
//! What a schema says of a resource, such as its types, spreads to every expression that reads it. So the walks assume
//! that it is right. If they then find errors, they are run again without the assumptions. An error that is gone only
//! warns, and the second evaluation is the one that is kept, since no such error has made a value unknown in it.

use std::cell::RefCell;

use super::{Evaluation, Setup};
use crate::source::Str;

/// Each assumption goes by the reason why it may be wrong, which becomes the help of the findings that rest on it.
#[derive(Default)]
pub struct Assumptions {
    withheld: Vec<Str>,
    made: RefCell<Vec<Str>>,
}

impl Assumptions {
    fn withholding(withheld: &[Str]) -> Assumptions {
        Assumptions { withheld: withheld.to_vec(), ..Assumptions::default() }
    }

    /// For another evaluation that is to differ from this one in nothing but its release.
    pub fn same_again(&self) -> Assumptions {
        Assumptions::withholding(&self.withheld)
    }

    /// True if the walks may assume it. It is then noted that they have.
    pub fn allow(&self, reason: &str) -> bool {
        if self.withheld.iter().any(|withheld| withheld == reason) {
            return false;
        }
        let mut made = self.made.borrow_mut();
        if !made.iter().any(|other| other == reason) {
            made.push(reason.into());
        }
        true
    }
}

impl<'a> Evaluation<'a> {
    pub(super) fn run_with_sound_assumptions(setup: Setup<'a>) -> Evaluation<'a> {
        let assuming = Evaluation::run_walks(setup, Assumptions::default());
        let reasons = assuming.assumptions.made.take();
        let is_cut_short = || setup.runtime.files.is_waiting() || setup.runtime.limit_reached().is_some();
        if reasons.is_empty() || !assuming.log.borrow().has_faults_of_walks() || is_cut_short() {
            return assuming;
        }
        let wary = Evaluation::run_walks(setup, Assumptions::withholding(&reasons));
        if !assuming.log.borrow().has_faults_beyond(&wary.log.borrow()) {
            return assuming;
        }
        // A fault rests on the first assumption without which it is gone.
        for (position, reason) in reasons.iter().enumerate() {
            let faults = if position + 1 == reasons.len() {
                assuming.log.borrow().faults_not_in(&wary.log.borrow())
            } else {
                let without = Evaluation::run_walks(setup, Assumptions::withholding(&reasons[..=position]));
                assuming.log.borrow().faults_not_in(&without.log.borrow())
            };
            wary.log.borrow_mut().add_doubted(faults, reason);
        }
        wary
    }
}
