//! The `talc` allocator, fitted to V8. Memory grows in large steps, since V8 may collect garbage at every step, and
//! small blocks are reused at once, since a short run is over before `talc` has been optimised.

#![expect(unsafe_code, reason = "handing raw memory to an allocator")]

use std::alloc::{GlobalAlloc, Layout};
use std::arch::wasm32::{memory_grow, memory_size};
use std::cell::Cell;
use std::ptr::{self, NonNull};

use talc::base::Talc;
use talc::base::binning::Binning;
use talc::cell::TalcSyncCell;
use talc::source::Source;
use talc::wasm::WasmBinning;
use tfgate::CountingAllocator;

const PAGE_BYTES: usize = 64 << 10;

/// Small blocks come in multiples of this size, and with this alignment.
const GRAIN: usize = 8;
const SMALL_SIZES: usize = 32;
const SPARES_OF_A_SIZE: usize = 256;

static HEAP: TalcSyncCell<LargeSteps, WasmBinning> = TalcSyncCell::new_wasm(LargeSteps { heap_end: None });

#[global_allocator]
static ALLOCATOR: CountingAllocator<Spares> =
    CountingAllocator(Spares([const { Cell::new((ptr::null_mut(), 0)) }; SMALL_SIZES]));

/// For each small size, the first freed block, which points to the next, and how many there are.
struct Spares([Cell<(*mut u8, usize)>; SMALL_SIZES]);

// SAFETY: this WebAssembly has one thread.
unsafe impl Sync for Spares {}

impl Spares {
    /// If a layout is small: its spares, and the layout under which `HEAP` knows them.
    #[inline(always)]
    fn of(&self, layout: Layout) -> Option<(&Cell<(*mut u8, usize)>, Layout)> {
        let index = layout.size().wrapping_sub(1) / GRAIN;
        let spares = self.0.get(index).filter(|_| layout.align() <= GRAIN)?;
        // SAFETY: the size is small, and the alignment a power of two.
        Some((spares, unsafe { Layout::from_size_align_unchecked((index + 1) * GRAIN, GRAIN) }))
    }
}

// SAFETY: a spare is a block of `HEAP` that nothing else uses, large and aligned enough to hold a pointer.
unsafe impl GlobalAlloc for Spares {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some((spares, small)) = self.of(layout) else { return unsafe { HEAP.alloc(layout) } };
        let (block, count @ 1..) = spares.get() else { return unsafe { HEAP.alloc(small) } };
        spares.set((unsafe { block.cast::<*mut u8>().read() }, count - 1));
        block
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let Some((spares, small)) = self.of(layout) else { return unsafe { HEAP.dealloc(block, layout) } };
        let (next, count @ ..SPARES_OF_A_SIZE) = spares.get() else { return unsafe { HEAP.dealloc(block, small) } };
        unsafe { block.cast::<*mut u8>().write(next) };
        spares.set((block, count + 1));
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        unsafe {
            let new = Layout::from_size_align_unchecked(size, old.align());
            if self.of(old).is_none() && self.of(new).is_none() {
                return HEAP.realloc(block, old, size);
            }
            let moved = self.alloc(new);
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(old.size()));
                self.dealloc(block, old);
            }
            moved
        }
    }
}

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
