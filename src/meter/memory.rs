//! An allocator that counts, so that one limit covers everything that takes memory.

#![expect(unsafe_code, reason = "an allocator is unsafe to call")]

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;

thread_local! {
    /// Negative on a thread that frees what others have allocated.
    static IN_USE: Cell<i64> = const { Cell::new(0) };
}

pub fn in_use() -> usize {
    IN_USE.get().try_into().unwrap_or(0)
}

/// Wraps an allocator, and counts the memory that each thread has in use.
///
/// A program that makes it the `#[global_allocator]` gets the limit on memory. Every other limit holds without it.
pub struct CountingAllocator<A>(pub A);

fn counted(block: *mut u8, old_size: usize, new_size: usize) -> *mut u8 {
    if !block.is_null() {
        IN_USE.set(IN_USE.get() + new_size as i64 - old_size as i64);
    }
    block
}

// SAFETY: every call is passed on as it is, and counting does not allocate.
unsafe impl<A: GlobalAlloc> GlobalAlloc for CountingAllocator<A> {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        counted(unsafe { self.0.alloc(layout) }, 0, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        counted(unsafe { self.0.realloc(block, layout, size) }, layout.size(), size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { self.0.dealloc(counted(block, layout.size(), 0), layout) }
    }
}
