//! The slot sizes: steps of 8 bytes up to 128, of 16 up to 256 and of 32 up to 544.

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

/// The smallest class that holds a value whose last byte is in that word.
const BY_LAST_WORD: [u8; SHAPES[Class::COUNT - 1].slot_size / 8] = {
    let mut classes = [0; SHAPES[Class::COUNT - 1].slot_size / 8];
    let mut word = 1;
    while word < classes.len() {
        let previous = classes[word - 1];
        classes[word] = previous + (SHAPES[previous as usize].slot_size == word * 8) as u8;
        word += 1;
    }
    classes
};

impl Class {
    pub(super) const COUNT: usize = 32;

    /// Slots lie at multiples of their size. Steps are powers of two, so rounding a padded size up keeps it a
    /// multiple of the alignment.
    #[inline]
    pub(crate) fn of(layout: Layout) -> Option<Class> {
        // Memcheck guards the global allocator's blocks one by one, and delays their reuse.
        if cfg!(feature = "valgrind") {
            return None;
        }
        let last_byte = layout.pad_to_align().size().wrapping_sub(1);
        // The remainder changes nothing, but spares a bounds check on the index.
        BY_LAST_WORD.get(last_byte / 8).map(|&index| Class(usize::from(index) % Class::COUNT))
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
