//! One thread's part in counting the live bytes of the process.
//!
//! The count is exact while threads take turns. Threads that race would spend their time passing its cache line around,
//! and their peak differs from run to run anyway, so they report in batches.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;

use super::layout::Recording;

/// A thread starts to batch once it has found the count changed by others this many times.
const MOST_RACES: u32 = 10_000;
/// The bytes that a batching thread may keep to itself, and so the error that it adds to the peak.
const BATCH: u64 = 16 << 10;

pub(super) struct LiveBytes {
    /// The process's count after this thread last changed it.
    seen: Cell<u64>,
    unreported: Cell<u64>,
    races: Cell<u32>,
}

impl LiveBytes {
    pub(super) const fn new() -> LiveBytes {
        LiveBytes { seen: Cell::new(0), unreported: Cell::new(0), races: Cell::new(0) }
    }

    /// Adds a wrapped difference, and returns the live bytes of the process as far as this thread knows them.
    #[inline(always)]
    pub(super) fn change(&self, recording: &Recording, is_first: bool, change: u64) -> u64 {
        if self.races.get() < MOST_RACES {
            let expected = self.seen.get().wrapping_add(change);
            self.report(recording, is_first, change);
            self.races.set(self.races.get() + u32::from(self.seen.get() != expected));
            return self.seen.get();
        }
        self.unreported.set(self.unreported.get().wrapping_add(change));
        if (self.unreported.get() as i64).unsigned_abs() > BATCH {
            self.flush(recording, is_first);
        }
        self.seen.get().wrapping_add(self.unreported.get())
    }

    pub(super) fn flush(&self, recording: &Recording, is_first: bool) {
        self.report(recording, is_first, self.unreported.take());
    }

    #[inline(always)]
    fn report(&self, recording: &Recording, is_first: bool, change: u64) {
        let (first, others) = (&recording.live_of_first.0, &recording.live_of_others.0);
        self.seen.set(if is_first {
            first.add(change).wrapping_add(others.load(Relaxed))
        } else {
            others.fetch_add(change, Relaxed).wrapping_add(change).wrapping_add(first.get())
        });
    }
}
