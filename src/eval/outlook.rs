//! How a policy's evaluation treats what the source does not show.

use std::cell::{Cell, RefCell};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Stance {
    /// An attribute that the source leaves out is absent, so `try` gives its default.
    #[default]
    Usual,
    /// As usual, but a lookup finds only what the source shows: no absent attribute matches, and no module is missing.
    Hopeful,
    /// An attribute that the source leaves out is unknown. What is decided then holds whatever a provider supplies.
    Cautious,
}

impl Stance {
    pub const COUNT: usize = 3;
}

#[derive(Default)]
pub struct Outlook {
    stance: Cell<Stance>,
    /// The answers to the first open questions, in the order in which they are met: whether an unknown condition holds,
    /// or whether an unknown key is some key of a map.
    turns: RefCell<Vec<bool>>,
    /// How many such questions have been met.
    forks: Cell<usize>,
    is_paused: Cell<bool>,
    /// Rises with each value that rests on something absent, so that `try` can tell whether a fault may rest on one.
    pub(super) assumptions: Cell<usize>,
}

impl Outlook {
    pub fn stance(&self) -> Stance {
        self.stance.get()
    }

    pub fn is_cautious(&self) -> bool {
        self.stance() == Stance::Cautious
    }

    /// Does some work, and tells whether it met more unknown conditions than there were turns for.
    pub fn adopt<T>(&self, stance: Stance, turns: &[bool], work: impl FnOnce() -> T) -> (T, bool) {
        self.stance.set(stance);
        self.turns.replace(turns.to_vec());
        self.forks.set(0);
        let result = work();
        self.stance.set(Stance::Usual);
        self.turns.take();
        (result, self.forks.get() > turns.len())
    }

    /// What to take an unknown condition for, if anything.
    pub(super) fn next_turn(&self) -> Option<bool> {
        if !self.is_cautious() || self.is_paused.get() {
            return None;
        }
        let fork = self.forks.replace(self.forks.get() + 1);
        self.turns.borrow().get(fork).copied()
    }

    /// True if a value may be known only because some condition is taken for granted.
    pub fn has_turns(&self) -> bool {
        !self.turns.borrow().is_empty()
    }

    /// For work whose result is kept for other turns, or whose condition may turn out to be a fault that is caught.
    pub fn without_turns<T>(&self, work: impl FnOnce() -> T) -> T {
        let was_paused = self.is_paused.replace(true);
        let result = work();
        self.is_paused.set(was_paused);
        result
    }
}
