//! Counts what one pass allocates.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicUsize};

static ON: AtomicBool = AtomicBool::new(false);
static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);
static BYTES: AtomicUsize = AtomicUsize::new(0);
static LIVE: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);

/// The system's allocator. It counts only in a pass that is not timed.
pub struct Counting;

pub(crate) struct Usage {
    pub(crate) allocations: usize,
    pub(crate) bytes: usize,
    /// The most that the heap grew.
    pub(crate) peak: isize,
}

/// Call this once in a process. Returns `None` if [`Counting`] is not the global allocator.
pub(crate) fn count(pass: impl FnOnce()) -> Option<Usage> {
    ON.store(true, Relaxed);
    crate::keep(Box::new(0u8));
    let is_installed = ALLOCATIONS.swap(0, Relaxed) > 0;
    BYTES.store(0, Relaxed);
    PEAK.store(0, Relaxed);
    pass();
    ON.store(false, Relaxed);
    is_installed.then(|| Usage {
        allocations: ALLOCATIONS.load(Relaxed),
        bytes: BYTES.load(Relaxed),
        peak: PEAK.load(Relaxed),
    })
}

#[inline]
fn record(freed: usize, allocated: usize) {
    if ON.load(Relaxed) {
        let growth = allocated as isize - freed as isize;
        ALLOCATIONS.fetch_add(usize::from(allocated > 0), Relaxed);
        BYTES.fetch_add(allocated, Relaxed);
        PEAK.fetch_max(LIVE.fetch_add(growth, Relaxed) + growth, Relaxed);
    }
}

// SAFETY: every call is passed on unchanged to `System`, and `record` neither allocates nor panics.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(0, layout.size());
        // SAFETY: the caller upholds the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        record(0, layout.size());
        // SAFETY: the caller upholds the same contract.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        record(layout.size(), size);
        // SAFETY: the caller upholds the same contract.
        unsafe { System.realloc(memory, layout, size) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        record(layout.size(), 0);
        // SAFETY: the caller upholds the same contract.
        unsafe { System.dealloc(memory, layout) }
    }
}
