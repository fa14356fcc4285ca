//! Chooses the capacity of a std `Vec`, and gives it a block that may be a spare one.
//!
//! A capacity is the one that std would choose, except that small elements fill a whole number of words, and bytes two.

use alloc::vec::Vec;
use core::mem::{self, size_of, ManuallyDrop};
use core::ptr;

use super::blocks::{self, MAX_KEPT_BYTES};

/// Whether so many elements make a block that may be kept.
#[inline]
pub(super) fn is_small<T>(count: usize) -> bool {
    size_of::<T>() != 0 && count <= MAX_KEPT_BYTES / size_of::<T>()
}

/// The capacity for a small count that is not zero.
#[inline]
fn rounded<T>(count: usize) -> usize {
    let per_word = (size_of::<usize>() / size_of::<T>()).max(1);
    match size_of::<T>() {
        1 => blocks::room_for_bytes(count),
        size if size.is_power_of_two() => (count + per_word - 1) / per_word * per_word,
        _ => count,
    }
}

/// An empty vector with room for `count` elements.
#[inline]
pub(super) fn with_capacity<T>(count: usize) -> Vec<T> {
    if count == 0 || !is_small::<T>(count) {
        return Vec::with_capacity(count);
    }
    let capacity = rounded::<T>(count);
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
    let (length, capacity) = (buffer.len(), buffer.capacity());
    if capacity - length < more {
        // SAFETY: the parts are the vector's. Unless `grow` panics and leaves them alone, it takes them over, so the
        // vector is overwritten without a drop.
        unsafe {
            let (block, capacity) = grow(buffer.as_mut_ptr(), length, capacity, more);
            ptr::write(buffer, Vec::from_raw_parts(block, length, capacity));
        }
    }
}

const fn first_capacity<T>() -> usize {
    if size_of::<T>() <= 1024 {
        4
    } else {
        1
    }
}

/// A larger block with the same elements, and its capacity. The vector's parts come and go by value, so that it can
/// stay in registers.
///
/// # Safety
/// The parts are those of a vector, which is not used again if this returns.
#[inline(never)]
unsafe fn grow<T>(block: *mut T, length: usize, capacity: usize, more: usize) -> (*mut T, usize) {
    if capacity == 0 && more <= first_capacity::<T>() && is_small::<T>(first_capacity::<T>()) {
        let capacity = rounded::<T>(first_capacity::<T>());
        if let Some(block) = blocks::spare::<T>(capacity) {
            return (block.as_ptr().cast(), capacity);
        }
    }
    // SAFETY: by the caller's promise.
    unsafe { grow_further(block, length, capacity, more) }
}

/// # Safety
/// As for [`grow`].
#[inline(never)]
unsafe fn grow_further<T>(block: *mut T, length: usize, capacity: usize, more: usize) -> (*mut T, usize) {
    // SAFETY: by the caller's promise. The vector is never dropped, so a panic leaves it to the caller.
    let mut old = ManuallyDrop::new(unsafe { Vec::from_raw_parts(block, length, capacity) });
    let wanted = length.saturating_add(more).max(capacity.saturating_mul(2)).max(first_capacity::<T>());
    if !is_small::<T>(wanted) {
        old.reserve(more);
        return (old.as_mut_ptr(), old.capacity());
    }
    let mut new = ManuallyDrop::new(with_capacity::<T>(wanted));
    if length != 0 {
        // SAFETY: the new block has room for the elements, which the old one gives up.
        unsafe { new.as_mut_ptr().copy_from_nonoverlapping(old.as_ptr(), length) };
    }
    retire(&mut old);
    (new.as_mut_ptr(), new.capacity())
}

/// Frees the block of a vector that is about to be dropped, and whose elements have moved, are gone or need no drop.
#[inline]
pub(super) fn retire<T>(buffer: &mut Vec<T>) {
    let mut old = ManuallyDrop::new(mem::take(buffer));
    if size_of::<T>() != 0 && old.capacity() != 0 {
        // SAFETY: a vector's block is from the global allocator and has the layout of its capacity. It is forgotten.
        unsafe { blocks::free::<T>(old.as_mut_ptr().cast(), old.capacity()) }
    }
}
