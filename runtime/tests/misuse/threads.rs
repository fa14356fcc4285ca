use alloctune::{AtomicSc, FusedAtomicSc, FusedSc, InlineBox, Pool, PoolBox, Sc, Slot, Weak};
use std::cell::Cell;

fn send<T: Send>() {}
fn sync<T: Sync>() {}

fn main() {
    send::<Sc<u8>>();
    send::<Weak<u8>>();
    send::<AtomicSc<Cell<u8>>>();
    send::<FusedSc<u8, str>>();
    send::<FusedAtomicSc<u8, [Cell<u8>]>>();
    sync::<InlineBox<Cell<u8>>>();
    send::<Pool<u8>>();
    send::<PoolBox<u8>>();
    send::<Slot<u8>>();
}
