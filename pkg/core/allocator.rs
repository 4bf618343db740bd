//! The `talc` allocator. Its memory grows in large steps, since V8 may collect garbage at every step.

#![expect(unsafe_code, reason = "handing raw memory to an allocator")]

use std::alloc::Layout;
use std::arch::wasm32::{memory_grow, memory_size};
use std::ptr::{self, NonNull};

use talc::base::Talc;
use talc::base::binning::Binning;
use talc::cell::TalcSyncCell;
use talc::source::Source;
use talc::wasm::WasmBinning;
use tfgate::CountingAllocator;

const PAGE_BYTES: usize = 64 << 10;

#[global_allocator]
static ALLOCATOR: CountingAllocator<TalcSyncCell<LargeSteps, WasmBinning>> =
    CountingAllocator(TalcSyncCell::new_wasm(LargeSteps { heap_end: None }));

#[derive(Debug)]
struct LargeSteps {
    heap_end: Option<NonNull<u8>>,
}

// SAFETY: `acquire` does not allocate.
unsafe impl Source for LargeSteps {
    fn acquire<B: Binning>(talc: &mut Talc<Self, B>, layout: Layout) -> Result<(), ()> {
        // The extra pages cover rounding and the allocator's own records.
        let needed = (layout.size() + layout.align()) / PAGE_BYTES + 2;
        // Pages cost nothing until touched, so double the memory, or come as near to that as the limit allows.
        let mut pages = needed.max(memory_size::<0>());
        let first_page = loop {
            match memory_grow::<0>(pages) {
                usize::MAX if pages == needed => return Err(()),
                usize::MAX => pages = needed.max(pages / 2),
                first_page => break first_page,
            }
        };
        let start = first_page * PAGE_BYTES;
        let end = start.saturating_add(pages * PAGE_BYTES);
        let [start, end] = [start, end].map(ptr::with_exposed_provenance_mut::<u8>);
        // SAFETY: the pages are new, so nothing else uses them, and `heap_end` is what the allocator last returned.
        talc.source.heap_end = unsafe {
            match talc.source.heap_end {
                Some(heap_end) if heap_end.as_ptr() == start => Some(talc.extend(heap_end, end)),
                _ => talc.claim(start, end.addr() - start.addr()),
            }
        };
        talc.source.heap_end.map(drop).ok_or(())
    }
}
