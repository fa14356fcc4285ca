//! The thread-safe pool never hands out a slot that is in use.

use alloctune::{AtomicSc, Box, Sc};
use fastrand::Rng;
use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::Mutex;
use std::thread;

/// Bytes that are all the same, so that an overlap shows.
struct Painted(u8, Box<[u8]>);

impl Painted {
    fn new(rng: &mut Rng, size: usize) -> Painted {
        let paint = rng.u8(..);
        Painted(paint, vec![paint; size].into())
    }
}

impl Drop for Painted {
    fn drop(&mut self) {
        assert!(*self.1 == vec![self.0; self.1.len()]);
    }
}

#[test]
fn slots_of_every_size_stay_apart_through_random_frees() {
    let mut rng = Rng::with_seed(1);
    let mut live = Vec::new();
    for size in (8..=560).step_by(8) {
        live.extend((0..150_000 / size).map(|_| Painted::new(&mut rng, size)));
        rng.shuffle(&mut live);
        live.truncate(rng.usize(..live.len()));
    }
}

#[test]
fn slots_stay_apart_as_threads_trade_them_and_exit() {
    let market = &Mutex::new(Vec::new());
    for round in 0..6 {
        thread::scope(|scope| {
            for trader in 0..4 {
                scope.spawn(move || {
                    let mut rng = Rng::with_seed(round * 4 + trader);
                    for _ in 0..12 {
                        let size = [16, 24, 200][rng.usize(..3)];
                        let mut goods: Vec<_> = (0..rng.usize(..900)).map(|_| Painted::new(&mut rng, size)).collect();
                        std::mem::swap(&mut goods, &mut market.lock().unwrap());
                        if rng.bool() {
                            rng.shuffle(&mut goods);
                        }
                    }
                });
            }
        });
    }
}

#[test]
#[cfg(all(feature = "std", not(feature = "valgrind")))]
fn the_slot_freed_last_is_used_next() {
    let address = |boxed: Box<u64>| &*boxed as *const u64;
    assert_eq!(address(Box::new(1)), address(Box::new(2)));
}

#[test]
fn a_whole_graph_of_sc_may_move_to_another_thread() {
    struct Graph(Vec<Sc<u64>>);
    // SAFETY: every pointer to each value moves at once.
    unsafe impl Send for Graph {}

    let graph = thread::spawn(|| Graph((0..9000).map(Sc::new).flat_map(|one| [one.clone(), one]).collect()));
    let graph = graph.join().unwrap();
    let total = thread::spawn(move || { graph }.0.into_iter().filter_map(Sc::into_inner).sum::<u64>());
    assert_eq!(total.join().unwrap(), (0..9000).sum::<u64>());
}

#[test]
fn of_racing_owners_exactly_one_gets_the_value() {
    let first: Vec<_> = (0..20_000).map(AtomicSc::new).collect();
    let racers = [first.clone(), first]
        .map(|owners| thread::spawn(|| owners.into_iter().filter_map(AtomicSc::into_inner).count()));
    assert_eq!(racers.into_iter().map(|racer| racer.join().unwrap()).sum::<usize>(), 20_000);
}

#[test]
fn thread_local_destructors_allocate_and_free_before_and_after_the_pools_own() {
    static TOTAL: AtomicUsize = AtomicUsize::new(0);
    struct Journal(Vec<Box<usize>>);
    impl Drop for Journal {
        fn drop(&mut self) {
            self.0.extend((0..300).map(|_| Box::new(1)));
            TOTAL.fetch_add(self.0.drain(..).map(Box::into_inner).sum(), Relaxed);
        }
    }
    thread_local! {
        static EARLY: RefCell<Journal> = const { RefCell::new(Journal(Vec::new())) };
        static LATE: RefCell<Journal> = const { RefCell::new(Journal(Vec::new())) };
    }

    let fill = |journal: &RefCell<Journal>| journal.borrow_mut().0.extend((0..200).map(|_| Box::new(1)));
    thread::spawn(move || [&EARLY, &LATE].map(|journal| journal.with(fill))).join().unwrap();
    thread::spawn(|| EARLY.with(|_| ())).join().unwrap();
    assert_eq!(TOTAL.load(Relaxed), 500 + 500 + 300);
}
