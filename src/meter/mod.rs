//! How much work and memory a run has used.
//!
//! A step is about the work of copying one element. Whatever takes time in proportion to its input calls `spend`, and
//! the evaluator asks `check` after each expression. A long loop may ask too, and give up with any answer at all: the
//! limit stays reached until `restart`, so that answer is never used.
//!
//! The core runs on one thread, and the counts belong to that thread, so that values need not carry them.

mod memory;

use std::cell::Cell;

#[cfg(target_arch = "wasm32")]
pub use memory::Counted;

use crate::limits::{self, Limit};

/// The steps of one expression, apart from those that depend on its values.
pub const EXPRESSION: usize = 12;

thread_local! {
    static STEPS_LEFT: Cell<usize> = const { Cell::new(limits::STEPS) };
    static WAS_FULL: Cell<bool> = const { Cell::new(false) };
    static PLAN_BYTES: Cell<usize> = const { Cell::new(0) };
}

pub fn restart() {
    STEPS_LEFT.set(limits::STEPS);
    WAS_FULL.set(false);
}

pub fn spend(steps: usize) {
    STEPS_LEFT.set(STEPS_LEFT.get().saturating_sub(steps));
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
    if STEPS_LEFT.get() > 0 {
        STEPS_LEFT.set(limits::STEPS.min(STEPS_LEFT.get() + steps));
    }
}

pub fn check() -> Result<(), Limit> {
    if WAS_FULL.get() || is_memory_full() {
        WAS_FULL.set(true);
        return Err(Limit::Memory);
    }
    if STEPS_LEFT.get() == 0 { Err(Limit::Steps) } else { Ok(()) }
}

pub fn is_memory_full() -> bool {
    // WebAssembly has 4 GiB in all, and the expression at hand must fit too.
    const MOST_FOR_PLAN: usize = 2 << 30;
    memory::in_use() > limits::MEMORY_BYTES + plan_bytes().saturating_mul(2).min(MOST_FOR_PLAN)
}

/// The size of the plan that is being checked, or zero.
pub fn plan_bytes() -> usize {
    PLAN_BYTES.get()
}

/// While it lasts, the limits on memory and on one value are greater by what a plan needs.
pub struct RoomForPlan(());

impl RoomForPlan {
    pub fn new(plan: &[u8]) -> RoomForPlan {
        restart();
        PLAN_BYTES.set(plan.len());
        RoomForPlan(())
    }
}

impl Drop for RoomForPlan {
    fn drop(&mut self) {
        PLAN_BYTES.set(0);
    }
}
