//! The runtime's own source for its two lock-free protocols, compiled against loom's atomics and tried in every order.

#[allow(dead_code)]
#[path = "../src/pointers/count.rs"]
mod count;
#[path = "../src/pool/threaded/inbox.rs"]
mod inbox;

mod raw {
    pub use std::process::abort;
}

mod pool {
    pub unsafe fn free(_: std::ptr::NonNull<u8>, _: std::alloc::Layout) {
        unreachable!("the models own their counts");
    }
}

use count::{Atomic, Protocol};
use inbox::{Inbox, Message};
use loom::cell::UnsafeCell;
use loom::sync::atomic::{fence, AtomicPtr, AtomicUsize};
use loom::thread;
use std::ptr::{self, NonNull};
use std::rc::Rc;

/// Memory that loom checks for races. Its threads take turns on one real thread, so a plain `Rc` shares it, and adds
/// no ordering of its own.
struct Plain(UnsafeCell<u64>);

impl Plain {
    fn new() -> Plain {
        Plain(UnsafeCell::new(0))
    }

    fn read(&self) -> u64 {
        // SAFETY: loom panics on a race before running this.
        self.0.with(|value| unsafe { *value })
    }

    fn add(&self, amount: u64) {
        // SAFETY: loom panics on a race before running this.
        self.0.with_mut(|value| unsafe { *value += amount });
    }
}

#[test]
fn the_last_owner_alone_drops_the_value_after_every_use() {
    fn use_and_drop((count, value): &(Atomic, Plain), first: bool) {
        assert_eq!(value.read(), 0);
        // SAFETY: the `Rc` keeps the count alive.
        if unsafe { Atomic::decrement(count, first) } {
            value.add(1);
        }
    }
    loom::model(|| {
        let slot = Rc::new((Atomic::one(), Plain::new()));
        let owners = [(); 2].map(|()| {
            // SAFETY: this thread is an owner.
            unsafe { slot.0.increment() };
            let slot = slot.clone();
            thread::spawn(move || use_and_drop(&slot, false))
        });
        use_and_drop(&slot, true);
        owners.into_iter().for_each(|owner| owner.join().unwrap());
        assert_eq!(slot.1.read(), 1);
    });
}

struct Heap {
    inbox: Inbox,
    collected: Plain,
    /// What each sender did with its slot before freeing it.
    slots: [Plain; 2],
}

impl Heap {
    fn collect(&self) {
        let mut chain = self.inbox.collect();
        while !chain.is_null() {
            // SAFETY: `send` boxed the message.
            let message = unsafe { Box::from_raw(chain) };
            self.slots[message.bits as usize].add(1);
            self.collected.add(1);
            chain = message.next;
        }
    }

    fn release(&self) {
        loop {
            self.collect();
            self.collected.add(0);
            if self.inbox.vacate() {
                return;
            }
            thread::yield_now();
        }
    }

    fn send(&self, slot: usize) {
        self.slots[slot].add(1);
        let message = NonNull::from(Box::leak(Box::new(Message { next: ptr::null_mut(), bits: slot as u64 })));
        // SAFETY: the message is ours to give.
        if unsafe { self.inbox.post(message, message) } {
            self.release();
        }
    }
}

/// Runs two threads beside a holder that exits, and checks that every message was collected and the heap left vacant.
fn race_with_an_exit(others: [fn(&Heap); 2], messages: u64) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(3);
    model.check(move || {
        let heap = Rc::new(Heap { inbox: Inbox::held(), collected: Plain::new(), slots: [Plain::new(), Plain::new()] });
        let threads = others.map(|other| {
            let heap = heap.clone();
            thread::spawn(move || other(&heap))
        });
        heap.release();
        threads.into_iter().for_each(|thread| thread.join().unwrap());
        assert!(heap.inbox.claim());
        assert_eq!(heap.collected.read(), messages);
    });
}

#[test]
fn no_message_is_lost_as_its_heap_is_left() {
    race_with_an_exit([|heap| heap.send(0), |heap| heap.send(1)], 2);
}

#[test]
fn a_heap_has_one_holder_as_it_is_adopted() {
    let adopt = |heap: &Heap| {
        if heap.inbox.claim() {
            heap.release();
        }
    };
    race_with_an_exit([|heap| heap.send(0), adopt], 1);
}
