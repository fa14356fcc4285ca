//! The ways in which programs allocate and free. An operation is one allocation and its free, of a value of `WORDS`
//! words that is written in full.

use super::Pass;
use super::families::Family;
use fastrand::Rng;
use std::hint::black_box;
use std::sync::{Barrier, mpsc};
use std::thread;

const OPERATIONS: usize = 100_000;
const BATCH: usize = 1000;
const TREE_DEPTH: u32 = 14;

type Value<const WORDS: usize> = [usize; WORDS];

/// Keeps the optimizer from removing the allocation.
#[inline(always)]
fn make<F: Family, const WORDS: usize>(pool: &F::Pool<Value<WORDS>>, seed: usize) -> F::Pointer<Value<WORDS>> {
    let pointer = F::make(pool, [seed; WORDS]);
    black_box(&*pointer);
    pointer
}

fn shuffled(len: usize) -> Vec<u32> {
    let mut order: Vec<u32> = (0..len as u32).collect();
    Rng::with_seed(1).shuffle(&mut order);
    order
}

pub(super) fn allocate_and_free<F: Family, const WORDS: usize>() -> Pass {
    let pool = Default::default();
    Box::new(move || {
        (0..OPERATIONS).for_each(|seed| drop(make::<F, WORDS>(&pool, seed)));
        OPERATIONS
    })
}

pub(super) fn batches<F: Family, const WORDS: usize>() -> Pass {
    let (pool, mut batch) = (Default::default(), Vec::with_capacity(BATCH));
    Box::new(move || {
        for _ in 0..OPERATIONS / BATCH {
            batch.extend((0..BATCH).map(|seed| make::<F, WORDS>(&pool, seed)));
            batch.clear();
        }
        OPERATIONS
    })
}

/// Replaces random members of 10,000 live values.
pub(super) fn steady_replacement<F: Family, const WORDS: usize>() -> Pass {
    const LIVE: usize = 10_000;
    let pool = Default::default();
    let live: Vec<_> = (0..LIVE).map(|seed| make::<F, WORDS>(&pool, seed)).collect();
    let victims: Vec<u32> = shuffled(OPERATIONS).into_iter().map(|index| index % LIVE as u32).collect();
    // A tuple drops in order, so the values go before their pool.
    let mut held = (live, pool);
    Box::new(move || {
        let (live, pool) = &mut held;
        victims.iter().for_each(|&victim| live[victim as usize] = make::<F, WORDS>(pool, victim as usize));
        OPERATIONS
    })
}

pub(super) fn random_frees<F: Family, const WORDS: usize>() -> Pass {
    let (pool, order, mut live) = (Default::default(), shuffled(OPERATIONS), Vec::with_capacity(OPERATIONS));
    Box::new(move || {
        live.clear();
        live.extend((0..OPERATIONS).map(|seed| Some(make::<F, WORDS>(&pool, seed))));
        order.iter().for_each(|&index| live[index as usize] = None);
        OPERATIONS
    })
}

/// With one-word pointers it is two words larger than its payload.
struct Node<F: Family, const PAYLOAD: usize> {
    children: [Option<F::Pointer<Self>>; 2],
    _payload: Value<PAYLOAD>,
}

fn grow<F: Family, const PAYLOAD: usize>(pool: &F::Pool<Node<F, PAYLOAD>>, depth: u32) -> F::Pointer<Node<F, PAYLOAD>> {
    let child = || (depth > 1).then(|| grow::<F, PAYLOAD>(pool, depth - 1));
    F::make(pool, Node { children: [child(), child()], _payload: [depth as usize; PAYLOAD] })
}

fn fell<F: Family, const PAYLOAD: usize>(mut tree: F::Pointer<Node<F, PAYLOAD>>) {
    if let Some(node) = F::unnest(&mut tree) {
        node.children.iter_mut().filter_map(Option::take).for_each(fell::<F, PAYLOAD>);
    }
}

/// Builds and drops trees, after `litter` nodes were allocated and nine in ten of them freed at random.
fn trees_after<F: Family, const PAYLOAD: usize>(litter: usize) -> Pass {
    let pool = Default::default();
    let mut kept: Vec<_> = (0..litter).map(|_| grow::<F, PAYLOAD>(&pool, 1)).collect();
    Rng::with_seed(2).shuffle(&mut kept);
    kept.truncate(litter / 10);
    let held = (kept, pool);
    Box::new(move || {
        let (_kept, pool) = black_box(&held);
        fell::<F, PAYLOAD>(black_box(grow::<F, PAYLOAD>(pool, black_box(TREE_DEPTH))));
        (1 << TREE_DEPTH) - 1
    })
}

pub(super) fn trees<F: Family, const PAYLOAD: usize>() -> Pass {
    trees_after::<F, PAYLOAD>(0)
}

pub(super) fn fragmented_trees<F: Family, const PAYLOAD: usize>() -> Pass {
    trees_after::<F, PAYLOAD>(OPERATIONS)
}

/// One thread allocates batches, and another frees them.
pub(super) fn producer_and_consumer<F: Family, const WORDS: usize>() -> Pass
where
    F::Pointer<Value<WORDS>>: Send,
{
    const PARCEL: usize = 4000;
    let (pool, (send, receive)) = (Default::default(), mpsc::sync_channel::<Vec<_>>(4));
    thread::spawn(move || receive.into_iter().for_each(drop));
    Box::new(move || {
        for _ in 0..OPERATIONS / PARCEL {
            send.send((0..PARCEL).map(|seed| make::<F, WORDS>(&pool, seed)).collect()).expect("the consumer lives");
        }
        OPERATIONS
    })
}

/// An operation is a clone and its drop, with up to `OWNERS` clones alive.
pub(super) fn clone_and_drop<F: Family, const OWNERS: usize>() -> Pass
where
    F::Pointer<Value<8>>: Clone,
{
    let (first, mut clones) = (make::<F, 8>(&Default::default(), 0), Vec::with_capacity(OWNERS));
    Box::new(move || {
        for _ in 0..OPERATIONS / OWNERS {
            clones.extend((0..OWNERS).map(|_| black_box(&first).clone()));
            black_box(&mut clones).clear();
        }
        OPERATIONS / OWNERS * OWNERS
    })
}

pub(super) fn contended_clones<F: Family>() -> Pass
where
    F::Pointer<Value<8>>: Clone + Sync,
{
    const CLONES: usize = 3 * OPERATIONS;
    let first = make::<F, 8>(&Default::default(), 0);
    Box::new(move || {
        let start = Barrier::new(2);
        let contend = || {
            start.wait();
            (0..CLONES).for_each(|_| drop(black_box(first.clone())));
        };
        thread::scope(|scope| {
            scope.spawn(contend);
            contend();
        });
        CLONES
    })
}
