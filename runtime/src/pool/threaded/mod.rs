//! Each thread's magazines, and the slow paths that connect them to its heap.

mod class;
mod heap;
mod inbox;
mod magazine;
mod spares;

use crate::pool::page::GROUP;
pub(super) use class::Class;
use core::cell::Cell;
use core::mem::MaybeUninit;
use core::ptr::NonNull;
use core::sync::atomic::AtomicPtr;
use heap::Lease;
use magazine::Magazine;

/// A slot in a magazine keeps its whole page from other sizes, so all magazines are emptied each time that the heap has
/// grown by this many pages.
const PAGES_BETWEEN_SWEEPS: usize = 16;

struct Thread {
    magazines: [Magazine; Class::COUNT],
    started: Cell<bool>,
    /// Absent before the first slow path, during each one, and after [`Exit`] has run.
    lease: Cell<Option<Lease>>,
    growth: Cell<usize>,
}

/// Carries the destructor, so that [`Thread`] has none and stays usable from other thread-locals' destructors.
struct Exit;

#[allow(clippy::declare_interior_mutable_const)] // Only repeated, to fill an array.
const CLOSED: Magazine = Magazine::new();

std::thread_local! {
    static THREAD: Thread = const {
        Thread {
            magazines: [CLOSED; Class::COUNT],
            started: Cell::new(false),
            lease: Cell::new(None),
            growth: Cell::new(0),
        }
    };
    static EXIT: Exit = const { Exit };
}

#[inline]
pub(super) fn allocate(class: Class) -> NonNull<u8> {
    match THREAD.try_with(|thread| thread.magazines[class.index()].pop()) {
        Ok(Some(slot)) => slot,
        _ => allocate_slowly(class),
    }
}

/// # Safety
/// The caller owns `slot`, which is of that class, and gives it up.
#[inline]
pub(super) unsafe fn free(slot: NonNull<u8>, class: Class) {
    if !matches!(THREAD.try_with(|thread| thread.magazines[class.index()].push(slot)), Ok(true)) {
        // SAFETY: by the caller's promise.
        unsafe { free_slowly(slot, class) }
    }
}

// The slow paths are `extern "C"` because that cannot unwind, which spares every caller a landing pad.

#[cold]
#[inline(never)]
extern "C" fn allocate_slowly(class: Class) -> NonNull<u8> {
    let refilled = with_lease(|thread, lease| {
        if lease.is_out_of(class) {
            thread.growth.set(thread.growth.get() + 1);
            if thread.growth.get() % PAGES_BETWEEN_SWEEPS == 0 {
                thread.close_magazines(lease);
            }
        }
        thread.magazines[class.index()].detached(|magazine| {
            // SAFETY: `take` writes as many slots as it returns.
            magazine.pop().or_else(|| unsafe {
                magazine.load(|room| lease.take(class, room));
                magazine.pop()
            })
        })
    });
    refilled.flatten().unwrap_or_else(|| allocate_without_a_heap(class))
}

#[cold]
fn allocate_without_a_heap(class: Class) -> NonNull<u8> {
    let lease = Lease::acquire();
    let mut room = [MaybeUninit::uninit(); GROUP];
    let taken = lease.take(class, &mut room);
    // SAFETY: `take` wrote that many slots, at least one, and they are ours.
    unsafe {
        let slots = core::slice::from_raw_parts(room.as_ptr().cast::<NonNull<u8>>(), taken);
        lease.give_back(class, &slots[1..]);
        lease.release();
        slots[0]
    }
}

/// # Safety
/// As for [`free`].
#[cold]
#[inline(never)]
unsafe extern "C" fn free_slowly(slot: NonNull<u8>, class: Class) {
    let kept = with_lease(|thread, lease| {
        thread.magazines[class.index()].detached(|magazine| {
            // SAFETY: a magazine owns its slots, which are of its class.
            magazine.spill(|slots| unsafe { lease.give_back(class, slots) });
            magazine.push(slot)
        })
    });
    if kept != Some(true) {
        // SAFETY: by the caller's promise.
        unsafe { heap::send_back(slot, class) }
    }
}

/// Runs `work` with the thread's heap, unless the thread is exiting or the global allocator has called back into us.
#[inline]
fn with_lease<R>(work: impl FnOnce(&Thread, &Lease) -> R) -> Option<R> {
    let attempt = THREAD.try_with(|thread| {
        let lease = thread.lease.take().or_else(|| thread.start())?;
        let result = work(thread, &lease);
        thread.lease.set(Some(lease));
        Some(result)
    });
    attempt.ok().flatten()
}

impl Thread {
    #[cold]
    fn start(&self) -> Option<Lease> {
        (!self.started.replace(true) && EXIT.try_with(|_| ()).is_ok()).then(Lease::acquire)
    }

    #[cold]
    fn close_magazines(&self, lease: &Lease) {
        for class in Class::all() {
            // SAFETY: a magazine owns its slots, which are of its class.
            let sink = |slots: &[NonNull<u8>]| unsafe { lease.give_back(class, slots) };
            self.magazines[class.index()].detached(|magazine| magazine.close(sink));
        }
    }
}

impl Drop for Exit {
    fn drop(&mut self) {
        // Where the platform has already torn `THREAD` down, there is nothing left to hand over.
        let _ = THREAD.try_with(|thread| {
            if let Some(lease) = thread.lease.take() {
                thread.close_magazines(&lease);
                lease.release();
            }
        });
    }
}
