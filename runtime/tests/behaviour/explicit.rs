//! `Pool<T>` and its handles.

use crate::log::{events_of, Noisy, PANICS_IN_DROP};
use alloctune::state::Taggable;
use alloctune::{Pool, PoolRc, PoolSc, PoolWeak, Slot};
use fastrand::Rng;
use std::cell::RefCell;
use std::mem::size_of;

#[test]
fn slots_keep_their_values_through_random_use() {
    let mut rng = Rng::with_seed(2);
    let pool = Pool::new();
    let mut live = Vec::new();
    for _ in 0..12 {
        live.extend((0..rng.usize(..9000)).map(|_| rng.u64(..)).map(|n| (pool.alloc([n; 5]), n)));
        rng.shuffle(&mut live);
        let kept = rng.usize(..=live.len());
        live.drain(kept..).for_each(|(slot, n)| assert_eq!(pool.take(slot), [n; 5]));
        assert_eq!(pool.len(), kept);
    }
    live.into_iter().for_each(|(slot, _)| pool.free(slot));
}

#[test]
fn the_slot_freed_last_is_used_next() {
    let pool = Pool::new();
    let mut boxes: Vec<_> = (0..500).map(|n| pool.boxed(n)).collect();
    drop(boxes.remove(7));
    let address: *const i32 = &*boxes[300];
    drop(boxes.remove(300));
    assert_eq!(&*pool.boxed(0) as *const i32, address);
}

#[test]
fn free_drops_only_a_written_value_and_survives_its_panic() {
    let pool = Pool::new();
    let events = events_of(|| {
        pool.free(pool.alloc_uninit());
        pool.free(pool.alloc(Noisy(1)).into_pinned());
        pool.free(pool.alloc(Noisy(PANICS_IN_DROP)));
    });
    assert_eq!(events, ["drop 1", "drop 666", "panic"]);
    assert!(pool.is_empty());
}

#[test]
fn freeing_twice_is_caught_however_long_ago_the_first_time_was() {
    for frees_since in [0, 1, 5000] {
        let pool = Pool::new();
        let word = pool.alloc(Noisy(1)).into_taggable().into_nan_tagged(0);
        let others: Vec<_> = (0..frees_since).map(|_| pool.boxed(Noisy(0))).collect();
        // SAFETY: the second handle is only passed to `free`, with no allocation in between.
        let free = || pool.free(unsafe { Slot::from_nan_tagged(word) }.unwrap().0);
        assert_eq!(events_of(free), ["drop 1"]);
        drop(others);
        assert_eq!(events_of(free), ["panic"]);
    }
}

#[test]
fn freeing_into_another_pool_is_caught() {
    let (home, other) = (Pool::new(), Pool::new());
    let word = home.alloc(Noisy(1)).into_taggable().into_nan_tagged(0);
    // SAFETY: the slot is in use until it is freed into its own pool.
    let slot = || unsafe { Slot::from_nan_tagged(word) }.unwrap().0;
    assert_eq!(events_of(|| other.free(slot())), ["panic"]);
    assert_eq!(events_of(|| home.free(slot())), ["drop 1"]);
}

#[test]
fn leaks_a_pool_that_is_dropped_with_slots_in_use_and_panics_in_debug() {
    let pool = Pool::new();
    let (slot, boxed) = (pool.alloc(5), pool.boxed(6));
    assert_eq!(events_of(|| drop(pool)).len(), usize::from(cfg!(debug_assertions)));
    assert_eq!(*slot + *boxed, 11);
}

#[test]
fn leaks_on_request_without_a_panic() {
    let pool = Pool::new();
    let slot = pool.alloc(5);
    pool.leak();
    assert_eq!(*slot, 5);
}

#[test]
fn tags_survive_and_numbers_are_not_slots() {
    let pool = Pool::new();
    // SAFETY: each word is a number, or a slot in use.
    let unpack = |word| unsafe { Slot::<u8, Taggable>::from_nan_tagged(word) };
    for tag in 0..8 {
        let (slot, found) = unpack(pool.alloc(tag).into_taggable().into_nan_tagged(tag)).unwrap();
        assert_eq!((pool.take(slot), found), (tag, tag));
    }
    for number in [0.0, -0.1, f64::MAX, f64::INFINITY, f64::NAN, -f64::NAN, (-1f64).sqrt()] {
        assert!(unpack(number.to_bits()).is_none());
    }
}

#[test]
fn counted_handles_nest_and_free_themselves() {
    struct Node {
        parent: RefCell<PoolWeak<Node>>,
        _children: Vec<PoolRc<Node>>,
    }
    let pool = Pool::new();
    let child = pool.rc(Node { parent: RefCell::default(), _children: Vec::new() });
    let root = pool.rc(Node { parent: RefCell::default(), _children: vec![child.clone()] });
    child.parent.replace(PoolRc::downgrade(&root));
    assert!(PoolRc::ptr_eq(&child.parent.borrow().upgrade().unwrap(), &root));
    drop(root);
    assert!(child.parent.borrow().upgrade().is_none());
    drop(child);
    assert!(pool.is_empty());
    assert_eq!(size_of::<(Option<PoolSc<Node>>, Option<Slot<Node>>)>(), 2 * size_of::<usize>());
}
