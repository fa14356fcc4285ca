//! Finds room for a std `Vec` among the thread's spare blocks, and returns it there.
//!
//! A capacity is the one that std would choose, rounded up to a whole number of words.

use alloc::alloc::Layout;
use alloc::vec::Vec;
use core::mem::{self, align_of, size_of};

#[cfg(feature = "std")]
use super::spares;

#[cfg(not(feature = "std"))]
mod spares {
    use super::Layout;

    pub fn take(_: Layout) -> Option<core::ptr::NonNull<u8>> {
        None
    }

    pub unsafe fn give(_: *mut u8, _: Layout) -> bool {
        false
    }
}

/// Larger blocks are left to the allocator, which can often grow them in place.
pub(super) const MAX_KEPT_BYTES: usize = 8192;

/// Whether so many elements make a block that may be kept.
#[inline]
pub(super) fn is_small<T>(count: usize) -> bool {
    size_of::<T>() != 0 && count <= MAX_KEPT_BYTES / size_of::<T>()
}

/// # Safety
/// So many elements fit in an allocation.
#[inline]
unsafe fn layout<T>(capacity: usize) -> Layout {
    // SAFETY: by the caller's promise.
    unsafe { Layout::from_size_align_unchecked(capacity * size_of::<T>(), align_of::<T>()) }
}

/// An empty vector with room for `count` elements.
#[inline]
pub(super) fn with_capacity<T>(count: usize) -> Vec<T> {
    if !is_small::<T>(count) {
        return Vec::with_capacity(count);
    }
    let per_word = (size_of::<usize>() / size_of::<T>()).max(1);
    let capacity = if size_of::<T>().is_power_of_two() { (count + per_word - 1) / per_word * per_word } else { count };
    // SAFETY: the count is small.
    match spares::take(unsafe { layout::<T>(capacity) }) {
        // SAFETY: the block is from the global allocator, has the layout of exactly that many elements, and is ours.
        Some(block) => unsafe { Vec::from_raw_parts(block.as_ptr().cast(), 0, capacity) },
        None => Vec::with_capacity(capacity),
    }
}

/// Makes room for `more` elements.
#[inline]
pub(super) fn reserve<T>(buffer: &mut Vec<T>, more: usize) {
    if buffer.capacity() - buffer.len() < more {
        grow(buffer, more);
    }
}

#[inline(never)]
fn grow<T>(buffer: &mut Vec<T>, more: usize) {
    let least = match size_of::<T>() {
        1 => 8,
        0..=1024 => 4,
        _ => 1,
    };
    let length = buffer.len();
    let wanted = length.saturating_add(more).max(buffer.capacity().saturating_mul(2)).max(least);
    if !is_small::<T>(wanted) {
        return buffer.reserve(more);
    }
    let mut old = mem::replace(buffer, with_capacity(wanted));
    if length != 0 {
        // SAFETY: the new block has room for the elements, which the old one gives up.
        unsafe {
            old.set_len(0);
            buffer.as_mut_ptr().copy_from_nonoverlapping(old.as_ptr(), length);
            buffer.set_len(length);
        }
    }
    retire(&mut old);
}

/// Offers the block of a vector that is empty, and about to be dropped, to the thread.
#[inline]
pub(super) fn retire<T>(buffer: &mut Vec<T>) {
    debug_assert!(buffer.is_empty());
    // SAFETY: a vector's block is from the global allocator and has the layout of its capacity. If the block is kept,
    // the vector is forgotten.
    unsafe {
        if spares::give(buffer.as_mut_ptr().cast(), layout::<T>(buffer.capacity())) {
            mem::forget(mem::take(buffer));
        }
    }
}
