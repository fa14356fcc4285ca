//! Gets blocks from the thread's spares or else from the global allocator, and returns them.
//!
//! Nothing here is inlined into the user's code, so a caller holds no more code than it does with std, and results
//! come back in registers.

use alloc::alloc::{alloc, dealloc, handle_alloc_error, Layout};
use core::mem::{align_of, size_of};
use core::ptr::NonNull;

#[cfg(feature = "std")]
use super::spares;

#[cfg(not(feature = "std"))]
mod spares {
    use super::{Layout, NonNull, Reach};

    pub(super) fn take(_: Layout, _: Reach) -> Option<NonNull<u8>> {
        None
    }

    pub(super) fn note_miss(_: Layout) {}

    pub(super) unsafe fn give(_: *mut u8, _: Layout, _: Reach) -> bool {
        false
    }
}

/// Larger blocks are left to the allocator, which can often grow them in place.
pub(super) const MAX_KEPT_BYTES: usize = 8192;
/// Blocks of small elements come in multiples of so many bytes.
pub(super) const STEP: usize = 8;
/// The least room for bytes. Most text fits, and so shares one shelf.
const SHORT_BYTES: usize = 2 * STEP;

/// Which shelves to look at. The shared ones are left to other functions, so that the usual path saves no registers.
#[derive(Clone, Copy)]
pub(super) enum Reach {
    Own,
    Shared,
}

/// The room for so many bytes, which are at least one and fit in an allocation.
#[inline]
pub(super) fn room_for_bytes(count: usize) -> usize {
    if count > MAX_KEPT_BYTES {
        return count;
    }
    ((count + STEP - 1) / STEP * STEP).max(SHORT_BYTES)
}

/// # Safety
/// So many elements fit in an allocation.
#[inline(always)]
unsafe fn layout_of<T>(capacity: usize) -> Layout {
    // SAFETY: by the caller's promise.
    unsafe { Layout::from_size_align_unchecked(capacity * size_of::<T>(), align_of::<T>()) }
}

/// A block for so many elements, if the thread has one.
#[inline(always)]
pub(super) fn spare<T>(capacity: usize) -> Option<NonNull<u8>> {
    spares::take(Layout::array::<T>(capacity).ok()?, Reach::Own)
}

/// A block for so many elements, which the global allocator can grow or free.
///
/// # Safety
/// They fit in an allocation, and take some room.
#[inline(never)]
pub(super) unsafe fn allocate<T>(capacity: usize) -> NonNull<u8> {
    // SAFETY: by the caller's promise.
    unsafe {
        let layout = layout_of::<T>(capacity);
        spares::take(layout, Reach::Own).unwrap_or_else(|| allocate_elsewhere(layout))
    }
}

/// # Safety
/// The layout is not empty.
#[cold]
#[inline(never)]
unsafe fn allocate_elsewhere(layout: Layout) -> NonNull<u8> {
    if let Some(block) = spares::take(layout, Reach::Shared) {
        return block;
    }
    spares::note_miss(layout);
    // SAFETY: by the caller's promise.
    NonNull::new(unsafe { alloc(layout) }).unwrap_or_else(|| handle_alloc_error(layout))
}

/// The ABI says that it cannot unwind, which spares every drop a landing pad.
///
/// # Safety
/// The block came from the global allocator for so many elements, and is not used again.
#[inline(never)]
pub(super) unsafe extern "C" fn free<T>(block: *mut u8, capacity: usize) {
    // SAFETY: by the caller's promise.
    unsafe {
        let layout = layout_of::<T>(capacity);
        if !spares::give(block, layout, Reach::Own) {
            free_elsewhere(block, layout.size(), layout.align());
        }
    }
}

/// # Safety
/// The block came from the global allocator with this size and alignment, and is not used again.
#[cold]
#[inline(never)]
unsafe extern "C" fn free_elsewhere(block: *mut u8, size: usize, alignment: usize) {
    // SAFETY: by the caller's promise.
    unsafe {
        let layout = Layout::from_size_align_unchecked(size, alignment);
        if !spares::give(block, layout, Reach::Shared) {
            dealloc(block, layout);
        }
    }
}

/// A block that starts with a copy of the bytes, and its size. No bytes get no block, and a size of zero.
#[inline(never)]
pub(super) fn duplicate(bytes: &[u8]) -> (NonNull<u8>, usize) {
    if !(1..=SHORT_BYTES).contains(&bytes.len()) {
        return duplicate_long(bytes);
    }
    let layout = Layout::new::<[u8; SHORT_BYTES]>();
    match spares::take(layout, Reach::Own) {
        Some(block) => {
            // SAFETY: the block is ours, and has room for the bytes.
            unsafe { copy_short(bytes, block.as_ptr()) };
            (block, SHORT_BYTES)
        }
        None => duplicate_long(bytes),
    }
}

#[inline(never)]
fn duplicate_long(bytes: &[u8]) -> (NonNull<u8>, usize) {
    if bytes.is_empty() {
        return (NonNull::dangling(), 0);
    }
    let size = room_for_bytes(bytes.len());
    // SAFETY: the size is that of a slice or a small one, is not zero, and leaves room for the bytes.
    unsafe {
        let block = allocate::<u8>(size);
        block.as_ptr().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        (block, size)
    }
}

/// Copies in pieces that overlap. It has one branch, where `memcpy` has several that short lengths make hard to predict.
///
/// # Safety
/// There are 1 to 16 bytes, and `to` has room for them.
#[inline(always)]
unsafe fn copy_short(bytes: &[u8], to: *mut u8) {
    let length = bytes.len();
    // SAFETY: each piece lies within the first `length` bytes.
    let copy = |at: usize, width: usize| unsafe { to.add(at).copy_from_nonoverlapping(bytes.as_ptr().add(at), width) };
    if length >= 4 {
        let inset = length / 8 * 4;
        for at in [0, inset, length - 4 - inset, length - 4] {
            copy(at, 4);
        }
    } else {
        for at in [0, length / 2, length - 1] {
            copy(at, 1);
        }
    }
}
