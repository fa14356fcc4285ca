use alloctune::{as_dyn, unsize, Box, Fused, InlineBox, Pool, Sc, StackSlot};
use std::cell::Cell;
use std::fmt::Debug;

fn cell_is_invariant<'a>(shared: Sc<Cell<&'static str>>) -> Sc<Cell<&'a str>> {
    shared
}

fn unsizing_keeps_lifetimes(text: &str) -> Box<dyn Debug> {
    unsize!(Box::new(text) => dyn Debug)
}

fn placing_keeps_lifetimes(text: &str) -> InlineBox<dyn Debug> {
    InlineBox::new(as_dyn!(text => dyn Debug))
}

fn drop_check() {
    let (_boxed, _fused);
    let (first, second) = (1, 2);
    _boxed = Box::new(&first);
    _fused = Fused::<(), [&u8]>::new((), [&second]);
}

fn one_object_in_a_slot(slot: &mut StackSlot<u64>) {
    let _first = slot.put::<u8>(1);
    slot.put::<u8>(2);
}

fn freed_once(pool: &Pool<u8>) {
    let slot = pool.alloc(1);
    pool.free(slot);
    pool.free(slot);
}

fn main() {}
