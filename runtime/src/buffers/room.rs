//! Chooses the capacity of a std `Vec`, and gives it a block that may be a spare one.
//!
//! A capacity is the one that std would choose, except that small elements fill a whole number of words, and bytes two.

use alloc::vec::Vec;
use core::mem::{self, size_of};

use super::blocks::{self, MAX_KEPT_BYTES};

/// Whether so many elements make a block that may be kept.
#[inline]
pub(super) fn is_small<T>(count: usize) -> bool {
    size_of::<T>() != 0 && count <= MAX_KEPT_BYTES / size_of::<T>()
}

/// An empty vector with room for `count` elements.
#[inline]
pub(super) fn with_capacity<T>(count: usize) -> Vec<T> {
    if count == 0 || !is_small::<T>(count) {
        return Vec::with_capacity(count);
    }
    let per_word = (size_of::<usize>() / size_of::<T>()).max(1);
    let capacity = match size_of::<T>() {
        1 => blocks::room_for_bytes(count),
        size if size.is_power_of_two() => (count + per_word - 1) / per_word * per_word,
        _ => count,
    };
    // SAFETY: the size is small and not zero. The block is ours, and has the layout of exactly that many elements.
    unsafe { Vec::from_raw_parts(blocks::allocate::<T>(capacity).as_ptr().cast(), 0, capacity) }
}

/// A vector of these bytes.
#[inline]
pub(super) fn with_bytes(bytes: &[u8]) -> Vec<u8> {
    let (block, capacity) = blocks::duplicate(bytes);
    // SAFETY: the block is ours, has that size and starts with the bytes.
    unsafe { Vec::from_raw_parts(block.as_ptr(), bytes.len(), capacity) }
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
    let least = if size_of::<T>() <= 1024 { 4 } else { 1 };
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

/// Frees the block of a vector that is about to be dropped, and whose elements are gone or need no drop.
#[inline]
pub(super) fn retire<T>(buffer: &mut Vec<T>) {
    let mut old = mem::ManuallyDrop::new(mem::take(buffer));
    if size_of::<T>() != 0 && old.capacity() != 0 {
        // SAFETY: a vector's block is from the global allocator and has the layout of its capacity. It is forgotten.
        unsafe { blocks::free::<T>(old.as_mut_ptr().cast(), old.capacity()) }
    }
}
