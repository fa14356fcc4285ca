//! The command's allocator. Parsing and inference make many small allocations, on every core at once.

use std::alloc::{GlobalAlloc, Layout};

use libmimalloc_sys::{mi_free, mi_malloc, mi_malloc_aligned, mi_realloc, mi_realloc_aligned};

/// mimalloc, which is told an alignment only where it matters. Told one, it pads each block whose size is not a power
/// of two, and takes a slow path for it.
pub struct Allocator;

fn needs_aligning(layout: Layout) -> bool {
    layout.align() > size_of::<usize>()
}

// SAFETY: mimalloc's blocks are whole words, so each one is aligned to a word, and a larger alignment is passed on.
// It returns null when it fails, and any thread may free or resize a block from either kind of call.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (size, align) = (layout.size(), layout.align());
        // SAFETY: a layout's alignment is a power of two.
        unsafe { if needs_aligning(layout) { mi_malloc_aligned(size, align) } else { mi_malloc(size) } }.cast()
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        // SAFETY: the caller got the block from this allocator, and gives it up.
        unsafe { mi_free(block.cast()) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let (block, align) = (block.cast(), layout.align());
        // SAFETY: the caller got the block from this allocator with this alignment, and gives it up on success.
        unsafe { if needs_aligning(layout) { mi_realloc_aligned(block, size, align) } else { mi_realloc(block, size) } }
            .cast()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_aligned_before_and_after_they_grow() {
        for (size, align) in (1..200).flat_map(|size| (0..9).map(move |power| (size, 1 << power))) {
            let layout = |size| Layout::from_size_align(size, align).unwrap();
            // SAFETY: no size is zero, and each block is given back once, with the layout that it has.
            unsafe {
                let small = Allocator.alloc(layout(size));
                let large = Allocator.realloc(small, layout(size), size * 3);
                assert!([small, large].iter().all(|it| !it.is_null() && it.addr() % align == 0), "{size} {align}");
                Allocator.dealloc(large, layout(size * 3));
            }
        }
    }
}
