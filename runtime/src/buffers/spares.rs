//! The blocks that a thread keeps, on one shelf for each layout.
//!
//! A shelf takes back only as many blocks as were asked of it, so a thread that only frees keeps nothing.

use alloc::alloc::{dealloc, Layout};
use alloc::boxed::Box;
use core::cell::Cell;
use core::mem::size_of;
use core::ptr::{null_mut, NonNull};

use super::blocks::{Reach, MAX_KEPT_BYTES, STEP};

/// The most that a thread keeps.
const BUDGET_BYTES: usize = 2 << 20;
/// What an allocator adds to each block, which counts against the budget.
const BLOCK_OVERHEAD: usize = 16;
/// A layout of a whole number of steps, below so many, has a shelf of its own if it is aligned to a step at most.
const OWN_SIZES: usize = 128;
const OWN_ALIGNMENTS: usize = STEP.trailing_zeros() as usize + 1;
const OWN_SHELVES: usize = OWN_SIZES * OWN_ALIGNMENTS;
const SHARED_SHELVES: usize = 256;
const SHELVES: usize = OWN_SHELVES + SHARED_SHELVES;

/// Blocks from the global allocator that nothing else points to. Each starts with the address of the next.
struct Shelf {
    first: Cell<*mut u8>,
    /// The layout of its blocks, by [`label`].
    label: Cell<u32>,
    /// How many blocks were asked for and have not come back.
    vacancies: Cell<u32>,
}

struct Spares {
    held_bytes: Cell<usize>,
    /// On the heap, because a thread-local's own bytes come out of its thread's stack.
    shelves: Box<[Shelf; SHELVES]>,
}

std::thread_local! {
    static SPARES: Spares = Spares::new();
}

/// Tells apart all layouts that are kept.
#[inline]
fn label(layout: Layout) -> u32 {
    (layout.size() as u32) << 8 | layout.align().trailing_zeros()
}

#[inline]
fn is_kept(layout: Layout) -> bool {
    (size_of::<*mut u8>()..=MAX_KEPT_BYTES).contains(&layout.size())
}

impl Shelf {
    #[inline(always)]
    fn pop(&self) -> Option<NonNull<u8>> {
        let block = NonNull::new(self.first.get())?;
        // SAFETY: the shelf owns the block, and `give` wrote an address at its start.
        self.first.set(unsafe { block.as_ptr().cast::<*mut u8>().read_unaligned() });
        Some(block)
    }
}

impl Drop for Spares {
    fn drop(&mut self) {
        self.clear();
    }
}

impl Spares {
    #[cold]
    fn new() -> Spares {
        let bare = |_| Shelf { first: Cell::new(null_mut()), label: Cell::new(0), vacancies: Cell::new(0) };
        let shelves: Box<[Shelf]> = (0..SHELVES).map(bare).collect();
        Spares { held_bytes: Cell::new(0), shelves: shelves.try_into().unwrap_or_else(|_| unreachable!()) }
    }

    /// The shelf that serves no other layout. That of an empty layout never gets a vacancy.
    #[inline(always)]
    fn own_shelf(&self, layout: Layout) -> Option<&Shelf> {
        // A remainder turns into high bits, so one comparison checks both.
        let steps = layout.size().rotate_right(STEP.trailing_zeros());
        let alignment = layout.align().trailing_zeros() as usize;
        (steps < OWN_SIZES && alignment < OWN_ALIGNMENTS).then(|| &self.shelves[alignment * OWN_SIZES + steps])
    }

    #[inline]
    fn shared_shelf(&self, layout: Layout) -> &Shelf {
        let hash = label(layout).wrapping_mul(0x9e37_79b1) >> 24;
        &self.shelves[OWN_SHELVES + hash as usize % SHARED_SHELVES]
    }

    /// The shelf that has this layout's blocks now.
    #[inline(always)]
    fn shelf(&self, layout: Layout, reach: Reach) -> Option<&Shelf> {
        match reach {
            Reach::Own => self.own_shelf(layout),
            Reach::Shared if !is_kept(layout) => None,
            Reach::Shared => Some(self.shared_shelf(layout)).filter(|it| it.label.get() == label(layout)),
        }
    }

    fn note_miss(&self, layout: Layout) {
        // The budget went to layouts that are not in demand now.
        if self.held_bytes.get() > BUDGET_BYTES - BUDGET_BYTES / 8 {
            self.clear();
        }
        // A shelf that is shared goes to another layout only while it is empty.
        let shelf = self.own_shelf(layout).unwrap_or_else(|| self.shared_shelf(layout));
        if shelf.first.get().is_null() {
            let is_new = shelf.label.replace(label(layout)) != label(layout);
            shelf.vacancies.set(if is_new { 1 } else { shelf.vacancies.get().saturating_add(1) });
        }
    }

    fn clear(&self) {
        for shelf in self.shelves.iter() {
            shelf.vacancies.set(0);
            let label = shelf.label.get() as usize;
            while let Some(block) = shelf.pop() {
                // SAFETY: the block left the shelf, whose label spells the layout that it was allocated with.
                unsafe { dealloc(block.as_ptr(), Layout::from_size_align_unchecked(label >> 8, 1 << (label & 0xff))) }
            }
        }
        self.held_bytes.set(0);
    }
}

/// A block of exactly this layout, if the thread has one. A thread that is exiting has none.
#[inline(always)]
pub(super) fn take(layout: Layout, reach: Reach) -> Option<NonNull<u8>> {
    let taken = SPARES.try_with(|spares| {
        let shelf = spares.shelf(layout, reach)?;
        let block = shelf.pop()?;
        shelf.vacancies.set(shelf.vacancies.get().wrapping_add(1));
        spares.held_bytes.set(spares.held_bytes.get() - (layout.size() + BLOCK_OVERHEAD));
        Some(block)
    });
    taken.unwrap_or(None)
}

/// Makes a place for a block that the thread did not have.
pub(super) fn note_miss(layout: Layout) {
    if is_kept(layout) {
        let _ = SPARES.try_with(|spares| spares.note_miss(layout));
    }
}

/// Keeps a block if it is wanted, and says whether it did.
///
/// # Safety
/// The block came from the global allocator with this layout. If it is kept, the caller no longer uses it.
#[inline(always)]
pub(super) unsafe fn give(block: *mut u8, layout: Layout, reach: Reach) -> bool {
    let kept = SPARES.try_with(|spares| {
        let held = spares.held_bytes.get() + layout.size() + BLOCK_OVERHEAD;
        let shelf = spares.shelf(layout, reach).filter(|shelf| shelf.vacancies.get() != 0 && held <= BUDGET_BYTES)?;
        shelf.vacancies.set(shelf.vacancies.get() - 1);
        spares.held_bytes.set(held);
        // SAFETY: the block is ours, and only layouts that hold an address get a vacancy.
        unsafe { block.cast::<*mut u8>().write_unaligned(shelf.first.replace(block)) };
        Some(())
    });
    matches!(kept, Ok(Some(())))
}
