//! The pages that one thread at a time allocates from.

use super::class::Class;
use super::inbox::{Inbox, Message};
use super::spares::Spares;
use crate::pool::page::{Page, Run};
use crate::pool::shelf::Shelf;
use alloc::boxed::Box;
use core::cell::Cell;
use core::mem::MaybeUninit;
use core::ptr::{self, NonNull};
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// Heaps are never freed, only adopted, so there are about as many as threads have ever run at once.
static NEWEST: AtomicPtr<Heap> = AtomicPtr::new(ptr::null_mut());

/// Any thread may use `inbox` and read `older`. The rest is reached only through a [`Lease`].
#[repr(C, align(64))]
struct Heap {
    inbox: Inbox,
    older: Cell<*mut Heap>,
    spares: Spares,
    shelves: [Shelf; Class::COUNT],
}

/// The right to a heap's pages, which its inbox grants to one thread at a time.
pub(super) struct Lease(&'static Heap);

impl Lease {
    /// Adopts a vacant heap, with whatever pages are still in use there, or else makes one.
    pub(super) fn acquire() -> Lease {
        // Acquire pairs with the Release that listed each heap.
        let mut listed = NEWEST.load(Acquire);
        // SAFETY: listed heaps live forever.
        while let Some(heap) = unsafe { listed.as_ref() } {
            if heap.inbox.claim() {
                return Lease(heap);
            }
            listed = heap.older.get();
        }
        let heap: &Heap = Box::leak(Box::new(Heap {
            inbox: Inbox::held(),
            older: Cell::new(NEWEST.load(Relaxed)),
            spares: Spares::default(),
            shelves: Default::default(),
        }));
        while let Err(newer) = NEWEST.compare_exchange(heap.older.get(), heap as *const _ as *mut _, Release, Relaxed) {
            heap.older.set(newer);
        }
        Lease(heap)
    }

    /// Leaves the heap for another thread, with no empty page in it.
    pub(super) fn release(self) {
        loop {
            self.collect();
            self.0.spares.clear();
            if self.0.inbox.vacate() {
                return;
            }
        }
    }

    #[inline]
    fn id(&self) -> *const () {
        (self.0 as *const Heap).cast()
    }

    /// Whether the next [`Lease::take`] may have to ask the global allocator for a page.
    #[inline]
    pub(super) fn is_out_of(&self, class: Class) -> bool {
        self.0.shelves[class.index()].is_empty() && self.0.spares.is_empty()
    }

    /// Writes at least one slot to `room`, which must hold a whole group, and returns how many.
    #[inline]
    pub(super) fn take(&self, class: Class, room: &mut [MaybeUninit<*mut u8>]) -> usize {
        self.collect();
        let shelf = &self.0.shelves[class.index()];
        if shelf.is_empty() {
            // SAFETY: a spare page is aligned, large enough and unused.
            shelf.add(unsafe { Page::format(self.0.spares.take(), class.shape(), self.id(), class.index()) });
        }
        shelf.draw(|page| page.take(class.shape(), room)).unwrap_or(0)
    }

    /// Returns slots to their pages, in whichever heap.
    ///
    /// # Safety
    /// The caller owns the slots, which are of that class, and gives them up.
    #[inline(never)]
    pub(super) unsafe fn give_back(&self, class: Class, slots: &[NonNull<u8>]) {
        let shelf = &self.0.shelves[class.index()];
        let mut parcel = Parcel::default();
        let sort = |run: Run| {
            if run.page.owner == self.id() {
                self.restock(shelf, class, &run);
            } else {
                parcel.add(run.page, run.member, run.bits);
            }
        };
        // SAFETY: by the caller's promise.
        unsafe { Run::split(slots, class.shape(), sort) };
        parcel.send();
    }

    #[inline]
    fn restock(&self, shelf: &Shelf, class: Class, run: &Run) {
        if let Some(empty) = shelf.put(run) {
            // SAFETY: the page has left its shelf, and none of its slots is out.
            unsafe { self.0.spares.put(empty.start(class.shape())) };
        }
    }

    #[inline]
    fn collect(&self) {
        let mut chain = self.0.inbox.collect();
        while let Some(message) = NonNull::new(chain) {
            // SAFETY: `Parcel::add` wrote the message into a slot of one of our pages, and every class has the same
            // page size.
            unsafe {
                let Message { next, bits } = message.as_ptr().read();
                let class = Class::from_index(Page::of(message.cast(), Class::from_index(0).shape()).kind);
                let run = Run { bits, len: bits.count_ones(), ..Run::of(message.cast(), class.shape()) };
                self.restock(&self.0.shelves[class.index()], class, &run);
                chain = next;
            }
        }
    }
}

/// Returns a slot to its page from a thread that holds no heap.
///
/// # Safety
/// As for [`Lease::give_back`].
pub(super) unsafe fn send_back(slot: NonNull<u8>, class: Class) {
    // SAFETY: by the caller's promise.
    let run = unsafe { Run::of(slot, class.shape()) };
    let mut parcel = Parcel::default();
    parcel.add(run.page, run.member, run.bits);
    parcel.send();
}

/// Messages for one heap, chained so that one atomic operation posts them all.
#[derive(Default)]
struct Parcel(Option<Chain>);

struct Chain {
    to: &'static Heap,
    first: NonNull<Message>,
    last: NonNull<Message>,
}

impl Parcel {
    /// Adds the parts of a [`Run`] whose slots the caller has given up.
    #[inline(never)]
    fn add(&mut self, page: Page, member: NonNull<u8>, bits: u64) {
        // SAFETY: the owner of a pooled page is a heap, and heaps live forever.
        let to = unsafe { &*page.owner.cast::<Heap>() };
        let message = member.cast::<Message>();
        let next = match &mut self.0 {
            Some(chain) if ptr::eq(chain.to, to) => core::mem::replace(&mut chain.first, message).as_ptr(),
            _ => {
                self.send();
                self.0 = Some(Chain { to, first: message, last: message });
                ptr::null_mut()
            }
        };
        // SAFETY: the slot is unused, and every slot is large and aligned enough for a message.
        unsafe { message.as_ptr().write(Message { next, bits }) };
    }

    #[inline]
    fn send(&mut self) {
        let Some(Chain { to, first, last }) = self.0.take() else { return };
        // SAFETY: `add` chained the messages, and the parcel has let go of them.
        if unsafe { to.inbox.post(first, last) } {
            // The heap's thread has exited, so nobody else would free its pages.
            Lease(to).release();
        }
    }
}
