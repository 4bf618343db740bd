//! How a policy's evaluation treats what the source does not show.
//!
//! A policy is evaluated in the usual mode first. `policy/judge/recheck.rs` then changes the mode, to learn whether
//! an answer would hold whatever the omitted and unknown values turn out to be.

use std::cell::{Cell, RefCell};

/// What to make of an attribute that the source leaves out, and of a module that is not on disk.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum SourceReading {
    /// The attribute is absent, so `try` gives its default. A lookup allows that a provider may set it.
    #[default]
    Usual,
    /// As usual, but a lookup finds only what the source shows: no absent attribute matches, and no module is missing.
    SourceIsComplete,
    /// The attribute is unknown, even if its default is assumed. What is decided then holds whatever a provider supplies.
    OmittedIsUnknown,
}

impl SourceReading {
    pub const COUNT: usize = 3;
}

/// The reading and the guesses that are in force.
///
/// A guess is an answer to an open question: whether an unknown condition holds, or whether an unknown key is a certain
/// key of a map. Guesses are used only with `SourceReading::OmittedIsUnknown`.
#[derive(Default)]
pub struct PolicyMode {
    reading: Cell<SourceReading>,
    /// One for each of the first open questions, in the order in which evaluation meets them.
    guesses: RefCell<Vec<bool>>,
    open_questions_met: Cell<usize>,
    guessing_is_paused: Cell<bool>,
    assumed_value_count: Cell<usize>,
}

/// The result of some work that was done with guesses.
pub struct Guessed<T> {
    pub result: T,
    /// The work met more open questions than there were guesses.
    pub needs_more_guesses: bool,
}

impl PolicyMode {
    pub fn reading(&self) -> SourceReading {
        self.reading.get()
    }

    pub fn omitted_is_unknown(&self) -> bool {
        self.reading() == SourceReading::OmittedIsUnknown
    }

    /// Does some work with this reading and these guesses, and then returns to the usual mode.
    pub fn evaluate_with<T>(&self, reading: SourceReading, guesses: &[bool], work: impl FnOnce() -> T) -> Guessed<T> {
        self.reading.set(reading);
        self.guesses.replace(guesses.to_vec());
        self.open_questions_met.set(0);
        let result = work();
        self.reading.set(SourceReading::Usual);
        self.guesses.take();
        Guessed { result, needs_more_guesses: self.open_questions_met.get() > guesses.len() }
    }

    /// The guess for the open question that evaluation has just met, if there is one.
    pub(super) fn next_guess(&self) -> Option<bool> {
        if !self.omitted_is_unknown() || self.guessing_is_paused.get() {
            return None;
        }
        let question = self.open_questions_met.get();
        self.open_questions_met.set(question + 1);
        self.guesses.borrow().get(question).copied()
    }

    /// True if a value may be known only because of a guess.
    pub fn has_guesses(&self) -> bool {
        !self.guesses.borrow().is_empty()
    }

    /// Does some work with no guesses. That is needed if its result is kept for use under other guesses, or if its
    /// condition may turn out to be a fault that is caught.
    pub fn without_guesses<T>(&self, work: impl FnOnce() -> T) -> T {
        let was_paused = self.guessing_is_paused.replace(true);
        let result = work();
        self.guessing_is_paused.set(was_paused);
        result
    }

    /// How many values marked `ASSUMED` have been computed. If it rises while `try` evaluates an argument, a fault in
    /// that argument may rest on an absent attribute.
    pub(super) fn assumed_value_count(&self) -> usize {
        self.assumed_value_count.get()
    }

    pub(super) fn count_assumed_value(&self) {
        self.assumed_value_count.update(|count| count.wrapping_add(1));
    }
}
