//! The file that a process counts into. It is mapped shared, so a crash, a kill or `exit` loses nothing.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

/// The variable that names the folder of a run. It holds `INODE.map` for each executable whose sites are wanted, with
/// one bit for each byte of the user's code, and gets `INODE.PID.N.heap` from each process.
pub const FOLDER_VARIABLE: &str = "ALLOCTUNE_RECORDINGS";
/// The address of the site that stands for stacks with none of the user's code on them.
pub const OUTSIDE: u32 = 0;
/// Set in the parent of a frame that hangs from a site rather than from another frame.
pub const FROM_SITE: u32 = 1 << 31;
/// A block is short-lived if its thread frees it before making more than this many other allocations.
pub const SHORT_LIFE: u32 = 16;

const CAPACITY: usize = 1 << 20;
const BUCKET_BITS: u32 = 15;

/// All that one process counts. Zeroed memory is an empty recording.
#[repr(C)]
pub struct Recording {
    /// Keyed by thread and by the innermost address in the user's code. Addresses count from the executable's start.
    pub sites: Table<Site>,
    /// Sampled stacks, innermost frame first, as a tree keyed by parent and address. The last frame has the weight.
    pub frames: Table<Counter>,
    /// Sampled sizes, keyed by site and size.
    pub sizes: Table<Counter>,
    /// The first thread's part of the live bytes, kept apart so that a lone thread needs no locked instruction.
    pub live_of_first: CacheLine<Counter>,
    /// The other threads' part.
    pub live_of_others: CacheLine<AtomicU64>,
    /// The most bytes that were live at once.
    pub peak: AtomicU64,
    /// The most bytes that were resident at once, if the system tells and the process got as far as its exit.
    pub resident_peak: Counter,
    /// Not zero if a site found no room, so that the counts are wrong.
    pub overflowed: Counter,
}

/// Keeps a value from sharing a cache line.
#[repr(C, align(128))]
pub struct CacheLine<T>(pub T);

/// A wrapping number that only one thread writes at a time.
#[repr(transparent)]
pub struct Counter(AtomicU64);

impl Counter {
    /// Its value.
    #[inline]
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    #[inline]
    pub(super) fn set(&self, value: u64) {
        self.0.store(value, Relaxed);
    }

    #[inline]
    pub(super) fn add(&self, amount: u64) -> u64 {
        let sum = self.get().wrapping_add(amount);
        self.set(sum);
        sum
    }
}

/// What one thread did with the blocks that one call allocates.
#[repr(C)]
pub struct Site {
    /// New blocks.
    pub blocks: Counter,
    /// The bytes asked for, by allocations and reallocations.
    pub bytes: Counter,
    /// Blocks that were freed within [`SHORT_LIFE`].
    pub short_lived: Counter,
    pub(super) live: Counter,
    pub(super) peak_seen: Counter,
    pub(super) next_sample: Counter,
    pub(super) last_sample: Counter,
    pub(super) live_at_peak_seen: Counter,
    /// Reallocations of its blocks, wherever they happen.
    pub reallocations: Counter,
    /// Fills the entry to 128 bytes, so that no two threads write to one cache line.
    padding: [Counter; 5],
}

impl Site {
    /// Its live bytes when the heap reached `peak`, the latest one. They are negative, as a wrapped number, in a
    /// thread that frees what others allocate.
    #[inline]
    pub fn live_at(&self, peak: u64) -> u64 {
        // The first change after each new peak saves the value that it replaces, so no peak has to visit all sites.
        if self.peak_seen.get() == peak {
            self.live_at_peak_seen.get()
        } else {
            self.live.get()
        }
    }
}

/// A hash table that only grows. Each key is inserted by one thread, so no key is entered twice.
#[repr(C)]
pub struct Table<T> {
    entries: CacheLine<[Entry<T>; CAPACITY]>,
    buckets: [AtomicU32; 1 << BUCKET_BITS],
    used: AtomicU32,
}

/// A key and its value.
#[repr(C)]
pub struct Entry<T> {
    key: AtomicU64,
    next: AtomicU32,
    /// The value.
    pub value: T,
}

impl<T> Entry<T> {
    /// The two halves of its key.
    #[inline]
    pub fn key(&self) -> (u32, u32) {
        let key = self.key.load(Relaxed);
        ((key >> 32) as u32, key as u32)
    }
}

impl<T> Table<T> {
    /// The entry with this index. Index 0 belongs to no key.
    #[inline]
    pub fn entry(&self, index: u32) -> &Entry<T> {
        &self.entries.0[index as usize % CAPACITY]
    }

    /// The entries in use, oldest first, with their indices.
    pub fn entries(&self) -> impl Iterator<Item = (u32, &Entry<T>)> {
        (1..=self.used.load(Relaxed).min(CAPACITY as u32 - 1)).map(|index| (index, self.entry(index)))
    }

    /// The index of a key, which is entered if it is new. It is 0 if the table is full.
    #[inline]
    pub(super) fn index_of(&self, owner: u32, value: u32) -> u32 {
        let key = u64::from(owner) << 32 | u64::from(value);
        let bucket = &self.buckets[(scramble(key) >> (64 - BUCKET_BITS)) as usize];
        // Acquire pairs with the Release that publishes an entry, so its key and link are seen.
        let mut index = bucket.load(Acquire);
        while index != 0 {
            let entry = self.entry(index);
            if entry.key.load(Relaxed) == key {
                return index;
            }
            index = entry.next.load(Relaxed);
        }
        self.insert(bucket, key)
    }

    #[cold]
    fn insert(&self, bucket: &AtomicU32, key: u64) -> u32 {
        let room = |used: u32| Some(used + 1).filter(|&index| (index as usize) < CAPACITY);
        let Ok(last) = self.used.fetch_update(Relaxed, Relaxed, room) else { return 0 };
        let entry = self.entry(last + 1);
        entry.key.store(key, Relaxed);
        let _ = bucket.fetch_update(Release, Relaxed, |head| {
            entry.next.store(head, Relaxed);
            Some(last + 1)
        });
        last + 1
    }
}

/// Spreads a number over the high bits.
#[inline]
pub(super) fn scramble(number: u64) -> u64 {
    number.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
