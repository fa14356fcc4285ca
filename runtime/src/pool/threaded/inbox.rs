//! The one word through which threads share a heap: it says whether the heap is held, and carries slots back to it.

use super::AtomicPtr;
use core::ptr::{self, NonNull};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// Written into one of the slots that it hands back.
#[repr(C)]
pub(super) struct Message {
    pub(super) next: *mut Message,
    pub(super) bits: u64,
}

/// No message lies at an odd address.
const VACANT: *mut Message = ptr::null_mut::<u8>().wrapping_add(1).cast();

/// `VACANT`, or else held, with a stack of messages. So no message can wait in a heap that nobody holds.
pub(super) struct Inbox(AtomicPtr<Message>);

impl Inbox {
    /// An inbox that the caller holds.
    pub(super) fn held() -> Inbox {
        Inbox(AtomicPtr::new(ptr::null_mut()))
    }

    /// Tries to become the holder.
    pub(super) fn claim(&self) -> bool {
        // Acquire pairs with the Release in `vacate`: the last holder's work on the heap precedes ours.
        self.0.load(Relaxed) == VACANT && self.0.compare_exchange(VACANT, ptr::null_mut(), Acquire, Relaxed).is_ok()
    }

    /// Stops being the holder, unless there are messages to collect first.
    pub(super) fn vacate(&self) -> bool {
        self.0.compare_exchange(ptr::null_mut(), VACANT, Release, Relaxed).is_ok()
    }

    /// Posts the chain from `first` to `last`. Returns true if the inbox was vacant, which makes the caller its holder.
    ///
    /// # Safety
    /// The caller owns the messages, and gives them up.
    #[must_use]
    pub(super) unsafe fn post(&self, first: NonNull<Message>, last: NonNull<Message>) -> bool {
        let mut seen = self.0.load(Relaxed);
        loop {
            // Release publishes the messages, and the last use of their slots, to `collect`. A claim needs Acquire
            // instead, as the caller collects them itself or holds the heap until someone does.
            let (next, order) = if seen == VACANT { (ptr::null_mut(), Acquire) } else { (seen, Release) };
            // SAFETY: the chain is still the caller's.
            unsafe { (*last.as_ptr()).next = next };
            match self.0.compare_exchange_weak(seen, first.as_ptr(), order, Relaxed) {
                Ok(_) => return seen == VACANT,
                Err(now) => seen = now,
            }
        }
    }

    /// Takes every message. For the holder only.
    #[inline]
    pub(super) fn collect(&self) -> *mut Message {
        if self.0.load(Relaxed).is_null() {
            return ptr::null_mut();
        }
        self.0.swap(ptr::null_mut(), Acquire)
    }
}
