//! The pages behind a [`Pool`](super::Pool), for slots of one layout.

use crate::pool::allocate_unpooled;
use crate::pool::page::{Page, Run, Shape, GROUP, MIN_SLOT, PAGE_SLACK};
use crate::pool::shelf::Shelf;
use crate::valgrind;
use alloc::alloc::{dealloc, Layout};
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::ptr::NonNull;

/// Blocks double up to this many bytes.
const LARGEST_BLOCK: usize = 1 << 26;

/// Its pages hold its address, so it must not move once it has any.
#[derive(Default)]
pub(super) struct Arena {
    /// The slot that was freed last, and is handed out next.
    hot: Cell<Option<NonNull<u8>>>,
    live: Cell<usize>,
    shelf: Shelf,
    blocks: RefCell<Vec<Block>>,
}

struct Block {
    start: NonNull<u8>,
    layout: Layout,
    /// Pages are formatted, and so made resident, only as they are needed.
    formatted: usize,
}

/// Slots are at least 8-aligned, which leaves three bits of an address for a tag.
#[inline]
fn shape_for(layout: Layout) -> Shape {
    let align = layout.align().max(8);
    Shape::of((layout.size().max(MIN_SLOT) + align - 1) & !(align - 1))
}

impl Arena {
    pub(super) fn live(&self) -> usize {
        self.live.get()
    }

    /// # Safety
    /// Every call on one arena passes the same layout.
    #[inline]
    pub(super) unsafe fn allocate(&self, layout: Layout) -> NonNull<u8> {
        let shape = shape_for(layout);
        let slot = loop {
            if let Some(slot) = self.hot.take().or_else(|| self.shelf.draw(|page| take_lowest(page, shape))) {
                break slot;
            }
            self.add_page(shape.slot_size);
        };
        self.live.set(self.live.get() + 1);
        valgrind::mark_allocated(slot, layout.size());
        slot
    }

    #[cold]
    fn add_page(&self, slot_size: usize) {
        let shape = Shape::of(slot_size);
        let mut blocks = self.blocks.borrow_mut();
        let size = blocks.last().map_or(0, |block| block.layout.size() + PAGE_SLACK);
        if blocks.last().map_or(true, |block| block.formatted == size) {
            let size = size.saturating_mul(2).min(LARGEST_BLOCK).max(shape.page_size);
            let layout =
                Layout::from_size_align(size - PAGE_SLACK, shape.page_size).expect("value too large for a pool");
            blocks.push(Block { start: allocate_unpooled(layout), layout, formatted: 0 });
        }
        let block = blocks.last_mut().expect("there is a block by now");
        // SAFETY: the block is aligned to pages, and unused from `formatted` on.
        self.shelf.add(unsafe {
            let start = NonNull::new_unchecked(block.start.as_ptr().add(block.formatted));
            Page::format(start, shape, (self as *const Arena).cast(), 0)
        });
        block.formatted += shape.page_size;
    }

    /// The arena that a slot came from.
    ///
    /// # Safety
    /// An arena allocated `slot` for that layout, and has not been dropped.
    #[inline]
    pub(super) unsafe fn of<'arena>(slot: NonNull<u8>, layout: Layout) -> &'arena Arena {
        // SAFETY: by the caller's promise. Arenas do not move.
        unsafe { &*Page::of(slot, shape_for(layout)).owner.cast() }
    }

    /// # Safety
    /// This arena allocated `slot` for that layout.
    #[inline]
    pub(super) unsafe fn is_free(&self, slot: NonNull<u8>, layout: Layout) -> bool {
        // SAFETY: by the caller's promise.
        let run = unsafe { Run::of(slot, shape_for(layout)) };
        self.hot.get() == Some(slot) || run.page.words[run.word].get() & run.bits != 0
    }

    /// # Safety
    /// This arena allocated `slot` for that layout, and it is not free.
    #[inline]
    pub(super) unsafe fn free(&self, slot: NonNull<u8>, layout: Layout) {
        valgrind::mark_freed(slot, layout.size());
        self.live.set(self.live.get() - 1);
        let Some(cooled) = self.hot.replace(Some(slot)) else { return };
        // SAFETY: the hot slot was one of ours too.
        if let Some(empty) = self.shelf.put(&unsafe { Run::of(cooled, shape_for(layout)) }) {
            self.shelf.add(empty);
        }
    }
}

/// Takes one slot of a page that has some.
#[inline]
fn take_lowest(page: Page, shape: Shape) -> NonNull<u8> {
    let mut stocked = page.stocked.get();
    let word = stocked.trailing_zeros() as usize % GROUP;
    let bits = page.words[word].get();
    page.words[word].set(bits & (bits - 1));
    if page.words[word].get() == 0 {
        stocked &= stocked - 1;
    }
    page.note_taken(1, stocked);
    let offset = (word * GROUP + bits.trailing_zeros() as usize) * shape.slot_size;
    // SAFETY: a set bit stands for a slot inside the page.
    unsafe { NonNull::new_unchecked(page.start(shape).as_ptr().add(offset)) }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: `add_page` allocated it with this layout.
        unsafe { dealloc(self.start.as_ptr(), self.layout) }
    }
}
