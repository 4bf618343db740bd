//! How much work and memory a run has used.
//!
//! A step is about the work of copying one element. Whoever starts a piece of work opens a [`Budget`] for it. Whatever
//! takes time in proportion to its input calls `spend`, and the evaluator asks `check` after each expression. A long loop
//! may ask too, and give up with any answer at all: the limit stays reached until the budget ends, so that answer is
//! never used.
//!
//! The counts belong to the thread, so that values need not carry them. Runs on different threads share nothing, and one
//! thread must finish a run before it starts another.

mod memory;

use std::cell::Cell;
use std::marker::PhantomData;

pub use memory::CountingAllocator;

use crate::limits::{self, Limit};

/// The steps of one expression, apart from those that depend on its values.
pub const EXPRESSION: usize = 12;

/// What is left of a budget.
#[derive(Clone, Copy)]
enum Balance {
    /// No budget is open, so steps are not counted.
    Unmetered,
    Steps(usize),
    OutOfMemory,
}

thread_local! {
    /// The balance of the innermost open budget.
    static BALANCE: Cell<Balance> = const { Cell::new(Balance::Unmetered) };
    static PLAN_BYTES: Cell<usize> = const { Cell::new(0) };
}

/// Keeps a guard on the thread whose counts it has set aside.
type OnThisThread = PhantomData<*const ()>;

/// The `limits::STEPS` steps that one piece of work may take.
///
/// Until it is dropped, it pays for all the work on this thread. Budgets nest: an outer one pays nothing while an inner
/// one is open, and then goes on with the balance that it had.
#[must_use = "a budget ends when it is dropped"]
pub struct Budget {
    outer: Balance,
    thread: OnThisThread,
}

impl Budget {
    pub fn open() -> Budget {
        let outer = BALANCE.replace(Balance::Steps(limits::STEPS));
        Budget { outer, thread: PhantomData }
    }

    pub fn is_open() -> bool {
        !matches!(BALANCE.get(), Balance::Unmetered)
    }
}

impl Drop for Budget {
    fn drop(&mut self) {
        BALANCE.set(self.outer);
    }
}

pub fn spend(steps: usize) {
    if let Balance::Steps(left) = BALANCE.get() {
        BALANCE.set(Balance::Steps(left.saturating_sub(steps)));
    }
}

/// For copying or comparing this many bytes.
pub fn spend_on_bytes(bytes: usize) {
    spend(bytes / 16);
}

/// For work that is about to be done, if it may be.
pub fn afford(steps: usize) -> Result<(), Limit> {
    spend(steps);
    check()
}

/// Gives back steps, though not once they have run out, and never more than were spent.
pub fn refund(steps: usize) {
    if let Balance::Steps(left @ 1..) = BALANCE.get() {
        BALANCE.set(Balance::Steps(limits::STEPS.min(left + steps)));
    }
}

/// The limit that the open budget has reached, if any.
pub fn check() -> Result<(), Limit> {
    match BALANCE.get() {
        Balance::Unmetered => Ok(()),
        Balance::OutOfMemory => Err(Limit::Memory),
        Balance::Steps(_) if is_memory_full() => {
            BALANCE.set(Balance::OutOfMemory);
            Err(Limit::Memory)
        }
        Balance::Steps(0) => Err(Limit::Steps),
        Balance::Steps(_) => Ok(()),
    }
}

/// Always false in a program that does not use [`CountingAllocator`].
pub fn is_memory_full() -> bool {
    // WebAssembly has 4 GiB in all, and the expression at hand must fit too.
    const MOST_FOR_PLAN: usize = 2 << 30;
    memory::in_use() > limits::MEMORY_BYTES + plan_bytes().saturating_mul(2).min(MOST_FOR_PLAN)
}

/// The size of the plan that is being checked, or zero.
pub fn plan_bytes() -> usize {
    PLAN_BYTES.get()
}

/// Until it is dropped, the limits on memory and on one value are greater by what a plan needs.
#[must_use = "the room ends when it is dropped"]
pub struct RoomForPlan {
    outer_bytes: usize,
    thread: OnThisThread,
}

impl RoomForPlan {
    pub fn new(plan: &[u8]) -> RoomForPlan {
        RoomForPlan { outer_bytes: PLAN_BYTES.replace(plan.len()), thread: PhantomData }
    }
}

impl Drop for RoomForPlan {
    fn drop(&mut self) {
        PLAN_BYTES.set(self.outer_bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inner_budget_neither_drains_nor_refills_the_outer_one() {
        let _outer = Budget::open();
        spend(limits::STEPS - 2);
        {
            let _inner = Budget::open();
            assert_eq!(afford(limits::STEPS - 1), Ok(()));
            assert_eq!(afford(1), Err(Limit::Steps));
        }
        assert_eq!(afford(1), Ok(()));
        assert_eq!(afford(1), Err(Limit::Steps));
    }

    #[test]
    fn a_spent_budget_stays_spent_until_it_ends() {
        let budget = Budget::open();
        spend(usize::MAX);
        refund(100);
        assert_eq!(check(), Err(Limit::Steps));
        drop(budget);
        assert_eq!(afford(usize::MAX), Ok(()));
    }

    #[test]
    fn each_thread_has_its_own_budget() {
        let _budget = Budget::open();
        let other_thread = std::thread::spawn(|| {
            assert!(!Budget::is_open());
            let _budget = Budget::open();
            afford(limits::STEPS)
        });
        assert_eq!(other_thread.join().unwrap(), Err(Limit::Steps));
        assert_eq!(check(), Ok(()));
    }
}
