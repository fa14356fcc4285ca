//! The allocator behind every pooled pointer.
//!
//! A slot is popped from, and pushed onto, the thread's `Magazine` for its size. Only when that runs empty or full does
//! a batch move from or to the bitmaps of 64 KiB `Page`s. Each page belongs to one `Heap`, which one thread holds at a
//! time; other threads hand slots back through its `Inbox`.

#![cfg_attr(not(feature = "std"), allow(dead_code))]

pub(crate) mod page;
pub(crate) mod shelf;
#[cfg(feature = "std")]
mod threaded;

use alloc::alloc::{alloc, dealloc, handle_alloc_error, Layout};
use core::ptr::NonNull;

/// Whether `layout` is empty or served by the pool. Any other memory is the global allocator's, as in std's `Box`.
#[inline]
pub(crate) fn serves(layout: Layout) -> bool {
    #[cfg(feature = "std")]
    if threaded::Class::of(layout).is_some() {
        return true;
    }
    layout.size() == 0
}

/// Returns memory for `layout`, which may be empty.
#[inline]
pub(crate) fn allocate(layout: Layout) -> NonNull<u8> {
    #[cfg(feature = "std")]
    if let Some(class) = threaded::Class::of(layout) {
        return threaded::allocate(class);
    }
    allocate_unpooled(layout)
}

/// Frees memory, on any thread.
///
/// # Safety
/// `memory` came from [`allocate`] with the same layout, and is not used again.
#[inline]
pub(crate) unsafe fn free(memory: NonNull<u8>, layout: Layout) {
    #[cfg(feature = "std")]
    if let Some(class) = threaded::Class::of(layout) {
        // SAFETY: the same layout gave the same class when the slot was allocated.
        return unsafe { threaded::free(memory, class) };
    }
    if layout.size() != 0 {
        // SAFETY: `allocate` took this layout from the global allocator.
        unsafe { dealloc(memory.as_ptr(), layout) }
    }
}

#[inline]
pub(crate) fn allocate_unpooled(layout: Layout) -> NonNull<u8> {
    // SAFETY: the global allocator is never asked for zero bytes.
    let memory = if layout.size() == 0 { layout.align() as *mut u8 } else { unsafe { alloc(layout) } };
    NonNull::new(memory).unwrap_or_else(|| handle_alloc_error(layout))
}
