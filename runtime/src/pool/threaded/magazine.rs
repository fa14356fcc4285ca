//! A short stack of free slots: all that most allocations and frees ever touch.

use crate::pool::page::GROUP;
use alloc::alloc::{dealloc, Layout};
use core::cell::Cell;
use core::mem::MaybeUninit;
use core::ptr::{self, NonNull};
use core::slice;

const CAPACITY: usize = 2 * GROUP;
/// A refill leaves room, so that the frees that follow do not spill at once.
const MOST_LOADED: usize = GROUP + GROUP / 2;
const BUFFER: Layout = Layout::new::<[NonNull<u8>; CAPACITY]>();

/// `bottom..top` holds the slots. Without a buffer all three are null, so the magazine is both empty and full.
/// It has no destructor, which keeps a thread-local one free of checks.
pub(super) struct Magazine {
    top: Cell<*mut NonNull<u8>>,
    bottom: Cell<*mut NonNull<u8>>,
    limit: Cell<*mut NonNull<u8>>,
}

impl Magazine {
    pub(super) const fn new() -> Magazine {
        let null = ptr::null_mut();
        Magazine { top: Cell::new(null), bottom: Cell::new(null), limit: Cell::new(null) }
    }

    #[inline]
    pub(super) fn pop(&self) -> Option<NonNull<u8>> {
        let top = self.top.get();
        if top == self.bottom.get() {
            return None;
        }
        // SAFETY: the stack is not empty, so there is a slot below the top.
        unsafe {
            self.top.set(top.sub(1));
            Some(top.sub(1).read())
        }
    }

    /// Returns false if there is no room.
    #[inline]
    pub(super) fn push(&self, slot: NonNull<u8>) -> bool {
        let top = self.top.get();
        if top == self.limit.get() {
            return false;
        }
        // SAFETY: the top is below the end of the buffer.
        unsafe {
            top.write(slot);
            self.top.set(top.add(1));
        }
        true
    }

    /// Runs `work` on the contents while this magazine seems to have no buffer. The work may call the global
    /// allocator, which may use pooled pointers of its own.
    #[inline]
    pub(super) fn detached<R>(&self, work: impl FnOnce(&mut Magazine) -> R) -> R {
        let mut contents = Magazine::new();
        self.swap(&contents);
        let result = work(&mut contents);
        self.swap(&contents);
        result
    }

    #[inline]
    fn swap(&self, other: &Magazine) {
        self.top.set(other.top.replace(self.top.get()));
        self.bottom.set(other.bottom.replace(self.bottom.get()));
        self.limit.set(other.limit.replace(self.limit.get()));
    }

    /// Gives the magazine a buffer if it has none, and says whether it did.
    #[inline]
    fn open(&mut self) -> bool {
        let closed = self.bottom.get().is_null();
        if closed {
            let buffer = crate::pool::allocate_unpooled(BUFFER).as_ptr().cast::<NonNull<u8>>();
            self.top.set(buffer);
            self.bottom.set(buffer);
            self.limit.set(buffer.wrapping_add(CAPACITY));
        }
        closed
    }

    /// Fills an empty magazine.
    ///
    /// # Safety
    /// `source` writes a slot to as many leading places as it returns.
    #[inline]
    pub(super) unsafe fn load(&mut self, source: impl FnOnce(&mut [MaybeUninit<*mut u8>]) -> usize) {
        self.open();
        let bottom = self.bottom.get();
        // SAFETY: the buffer is this long, and nothing else points into it.
        let loaded = source(unsafe { slice::from_raw_parts_mut(bottom.cast(), MOST_LOADED) });
        self.top.set(bottom.wrapping_add(loaded));
    }

    /// Makes room in a full magazine by passing its older half to `sink`.
    #[inline]
    pub(super) fn spill(&mut self, sink: impl FnOnce(&[NonNull<u8>])) {
        if self.open() || self.top.get() != self.limit.get() {
            return;
        }
        // SAFETY: the magazine is full, so the whole buffer is initialized.
        let slots = unsafe { slice::from_raw_parts_mut(self.bottom.get(), CAPACITY) };
        let (older, newer) = slots.split_at_mut(CAPACITY / 2);
        sink(older);
        older.copy_from_slice(newer);
        self.top.set(self.bottom.get().wrapping_add(CAPACITY / 2));
    }

    /// Passes every slot to `sink`, and frees the buffer.
    pub(super) fn close(&mut self, sink: impl FnOnce(&[NonNull<u8>])) {
        let Magazine { top, bottom, .. } = core::mem::replace(self, Magazine::new());
        if !bottom.get().is_null() {
            // SAFETY: `bottom..top` is the initialized part of a buffer that `open` allocated.
            unsafe {
                sink(slice::from_raw_parts(bottom.get(), top.get().offset_from(bottom.get()) as usize));
                dealloc(bottom.get().cast(), BUFFER);
            }
        }
    }
}
