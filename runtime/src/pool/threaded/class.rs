//! The slot sizes: steps of 8 bytes up to 128, of 16 up to 256 and of 32 up to 512.

use crate::pool::page::{Shape, MIN_SLOT};
use core::alloc::Layout;

/// A slot size, as an index below [`Class::COUNT`].
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Class(usize);

const SHAPES: [Shape; Class::COUNT] = {
    let mut shapes = [Shape::of(MIN_SLOT); Class::COUNT];
    let (mut index, mut size) = (0, MIN_SLOT);
    while index < Class::COUNT {
        shapes[index] = Shape::of(size);
        size += 8 << ((size >= 128) as u32 + (size >= 256) as u32);
        index += 1;
    }
    shapes
};

impl Class {
    pub(super) const COUNT: usize = 31;

    /// Slots lie at multiples of their size. Steps are powers of two, so rounding a padded size up keeps it a
    /// multiple of the alignment.
    #[inline]
    pub(crate) fn of(layout: Layout) -> Option<Class> {
        // Memcheck guards the global allocator's blocks one by one, and delays their reuse.
        if cfg!(feature = "valgrind") {
            return None;
        }
        let last_byte = layout.pad_to_align().size().wrapping_sub(1);
        match last_byte {
            0..=127 => Some(Class((last_byte / 8).saturating_sub(1))),
            128..=255 => Some(Class(last_byte / 16 + 7)),
            256..=511 => Some(Class(last_byte / 32 + 15)),
            _ => None,
        }
    }

    pub(super) fn all() -> impl Iterator<Item = Class> {
        (0..Class::COUNT).map(Class)
    }

    pub(super) fn from_index(index: usize) -> Class {
        Class(index)
    }

    #[inline]
    pub(super) fn index(self) -> usize {
        self.0
    }

    #[inline]
    pub(super) fn shape(self) -> Shape {
        // The page size is restated so that it folds into a constant.
        Shape { page_size: crate::pool::page::PAGE_SIZE, ..SHAPES[self.0] }
    }
}
