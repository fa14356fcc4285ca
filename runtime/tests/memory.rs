//! What the runtime asks of the global allocator. The tests take turns, as they share its counters.

#![cfg(all(feature = "std", not(feature = "valgrind")))]

use alloctune::{AtomicSc, Box, Fused, Pool, Sc, Uniquer};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::panic::{catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};
use std::sync::{mpsc, Mutex};
use std::thread;

const KIB: isize = 1 << 10;
const MIB: isize = 1 << 20;

static LIVE: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);

thread_local! {
    static CALLS: Cell<usize> = const { Cell::new(0) };
    /// Makes the allocator use pooled pointers itself, as a tracing allocator behind a guard might.
    static CALLS_BACK: Cell<bool> = const { Cell::new(false) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count(change: isize) {
    PEAK.fetch_max(LIVE.fetch_add(change, Relaxed) + change, Relaxed);
    CALLS.with(|calls| calls.set(calls.get() + 1));
    if CALLS_BACK.with(Cell::take) {
        drop([7u64; 150].map(|n| Box::new([n; 8])));
        CALLS_BACK.with(|flag| flag.set(true));
    }
}

// SAFETY: the system allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: by the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: by the caller's promise.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[derive(Debug)]
struct Growth {
    peak: isize,
    left: isize,
}

/// Runs `work` alone, on a thread that has exited by the time that `left` is read.
fn growth_of(work: impl FnOnce() + Send + 'static) -> Growth {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    let before = LIVE.load(Relaxed);
    PEAK.store(before, Relaxed);
    thread::spawn(work).join().unwrap();
    Growth { peak: PEAK.load(Relaxed) - before, left: LIVE.load(Relaxed) - before }
}

fn calls_in(work: impl FnOnce()) -> usize {
    let before = CALLS.with(Cell::get);
    work();
    CALLS.with(Cell::get) - before
}

fn burst<const SIZE: usize>(bytes: isize) -> Vec<Box<[u8; SIZE]>> {
    (0..bytes as usize / SIZE).map(|_| Box::new([1; SIZE])).collect()
}

#[test]
fn a_producer_and_a_consumer_stay_bounded() {
    let growth = growth_of(|| {
        let (send, receive) = mpsc::sync_channel(4);
        let consumer = thread::spawn(move || receive.into_iter().for_each(drop));
        (0..1000).for_each(|_| send.send(burst::<64>(32 * KIB)).unwrap());
        drop(send);
        consumer.join().unwrap();
    });
    assert!(growth.peak < MIB && growth.left < 64 * KIB, "{growth:?}");
}

#[test]
fn ten_thousand_short_threads_share_their_pages() {
    let growth = growth_of(|| {
        let kept: Vec<_> = (0..10_000).map(|n| thread::spawn(move || Box::new([n; 8])).join().unwrap()).collect();
        assert!(kept.iter().zip(0..).all(|(boxed, n)| **boxed == [n; 8]));
    });
    assert!(growth.peak < MIB && growth.left < 64 * KIB, "{growth:?}");
}

#[test]
fn a_burst_of_one_size_makes_way_for_another_even_after_random_frees() {
    let growth = growth_of(|| {
        fastrand::Rng::with_seed(6).shuffle(&mut burst::<128>(8 * MIB));
        drop(burst::<200>(8 * MIB));
        drop(burst::<512>(8 * MIB));
    });
    assert!(growth.peak < 10 * MIB && growth.left < 64 * KIB, "{growth:?}");
}

#[test]
fn one_burst_is_given_back_and_a_repeated_one_is_kept() {
    growth_of(|| {
        let before = LIVE.load(Relaxed);
        drop(burst::<64>(4 * MIB));
        assert!(LIVE.load(Relaxed) - before < 400 * KIB);
        (0..2).for_each(|_| drop(burst::<64>(4 * MIB)));
        assert!(calls_in(|| drop(burst::<64>(4 * MIB))) < 10);
    });
}

#[test]
fn the_pages_of_an_exited_thread_go_back_when_their_slots_are_freed() {
    growth_of(|| {
        let before = LIVE.load(Relaxed);
        let mine = Box::new(0);
        drop(thread::spawn(|| burst::<64>(4 * MIB)).join().unwrap());
        assert!(LIVE.load(Relaxed) - before < 400 * KIB);
        drop(mine);
    });
}

#[test]
fn a_slot_is_freed_when_its_values_drop_panics() {
    struct Bomb(#[allow(dead_code)] [u8; 400]);
    impl Drop for Bomb {
        fn drop(&mut self) {
            resume_unwind(std::boxed::Box::new(()));
        }
    }
    let drops: [fn(Bomb); 4] = [
        |bomb| drop(Box::new(bomb)),
        |bomb| drop(Sc::new(bomb)),
        |bomb| drop(AtomicSc::new(bomb)),
        |bomb| drop(Fused::<Bomb, str>::new(bomb, "tail")),
    ];
    let growth = growth_of(move || assert!(drops.iter().all(|drop| catch_unwind(|| drop(Bomb([0; 400]))).is_err())));
    assert!(growth.left < 32 * KIB, "{growth:?}");
}

#[test]
fn the_global_allocator_may_use_pooled_pointers() {
    growth_of(|| {
        CALLS_BACK.with(|flag| flag.set(true));
        for _ in 0..3 {
            let boxes: Vec<_> = (0..9000u64).map(|n| Box::new([n; 8])).collect();
            assert!(boxes.iter().zip(0..).all(|(boxed, n)| **boxed == [n; 8]));
        }
    });
}

#[test]
fn the_blocks_of_an_explicit_pool_double_and_are_freed_with_it() {
    let growth = growth_of(|| {
        let pool = Pool::new();
        let mut boxes = Vec::with_capacity(100_000);
        assert!(calls_in(|| boxes.extend((0..100_000).map(|_| pool.boxed([0u8; 64])))) < 12);
    });
    assert!(growth.left < 32 * KIB, "{growth:?}");
}

#[test]
fn a_fused_object_is_one_allocation_and_a_uniquing_hit_is_none() {
    growth_of(|| {
        // Too large for the pool, so that each allocation shows.
        let text = "x".repeat(600);
        let mut set: Uniquer<str> = Uniquer::new();
        set.intern(&text);
        assert_eq!(calls_in(|| assert_eq!(set.intern(&text).len(), 600)), 0);
        assert_eq!(calls_in(|| drop(Fused::<_, str>::new([0u8; 600], &*text))), 2);
    });
}

fn words(count: usize, length: usize) -> Vec<alloctune::String> {
    (0..count).map(|_| alloctune::String::with_capacity(length)).collect()
}

#[test]
fn buffers_stop_calling_the_allocator_and_go_with_their_thread() {
    let growth = growth_of(|| {
        let work = || {
            let rows = (0..80).map(|row| (0..row).map(|cell| alloctune::format!("{row}:{cell}")).collect());
            drop(rows.collect::<alloctune::Vec<alloctune::Vec<_>>>().clone().into_iter());
        };
        assert!(calls_in(work) > 5000);
        assert_eq!(calls_in(work), 0);
    });
    assert!(growth.left < 64 * KIB, "{growth:?}");
}

#[test]
fn a_thread_keeps_two_mebibytes_of_buffers_and_follows_the_demand() {
    growth_of(|| {
        let before = LIVE.load(Relaxed);
        drop(words(50_000, 200));
        assert!(LIVE.load(Relaxed) - before <= 2 * MIB + 64 * KIB);
        drop(words(1000, 504));
        assert!(calls_in(|| drop(words(1000, 504))) < 10);
    });
}

#[test]
fn a_thread_that_only_frees_buffers_keeps_none() {
    growth_of(|| {
        let before = LIVE.load(Relaxed);
        drop(thread::spawn(|| words(5000, 200)).join().unwrap());
        assert!(LIVE.load(Relaxed) - before < 64 * KIB);
    });
}
