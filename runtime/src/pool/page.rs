//! An aligned run of equal slots, with one bit for each free slot.
//!
//! Unlike a free list, a bitmap hands slots out in address order however they were freed, and never touches them.

use core::cell::Cell;
use core::mem::{size_of, MaybeUninit};
use core::ops::Deref;
use core::ptr::NonNull;

pub(crate) const PAGE_SIZE: usize = 1 << 16;
/// Room for the message that carries a slot back to its heap.
pub(crate) const MIN_SLOT: usize = 16;
/// The end of a page is left to the global allocator's bookkeeping, so that it can lay pages side by side.
pub(crate) const PAGE_SLACK: usize = 128;
/// The slots that one word of the bitmap stands for.
pub(crate) const GROUP: usize = u64::BITS as usize;

/// How a page is cut into slots.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub(crate) slot_size: usize,
    pub(crate) page_size: usize,
    pub(crate) reciprocal: u64,
}

impl Shape {
    /// A page grows past [`PAGE_SIZE`] only to hold a few very large slots.
    #[inline]
    pub(crate) const fn of(slot_size: usize) -> Shape {
        let page_size =
            if slot_size <= PAGE_SIZE / 8 { PAGE_SIZE } else { slot_size.saturating_mul(8).next_power_of_two() };
        Shape { slot_size, page_size, reciprocal: (1 << 48) / slot_size as u64 + 1 }
    }

    /// Divides by the slot size. Exact for its multiples within a page.
    #[inline]
    fn slots_in(self, bytes: usize) -> usize {
        ((bytes as u64 * self.reciprocal) >> 48) as usize
    }
}

/// What is known of a page. `owner` and `kind` are fixed while any slot is out, and may be read by any thread that
/// has one; the cells are for the owner alone.
#[repr(C)]
pub(crate) struct Header {
    pub(crate) owner: *const (),
    pub(crate) kind: usize,
    pub(crate) capacity: u32,
    pub(crate) free: Cell<u32>,
    /// The count of free slots at which the page's shelf must act.
    pub(crate) alarm: Cell<u32>,
    pub(crate) previous: Cell<Option<Page>>,
    pub(crate) next: Cell<Option<Page>>,
    /// One bit for each word that is not zero.
    pub(crate) stocked: Cell<u64>,
    pub(crate) words: [Cell<u64>; GROUP],
}

/// A formatted page. It may be used for as long as it is on a shelf or one of its slots is out.
#[derive(Clone, Copy)]
pub(crate) struct Page(NonNull<Header>);

impl Deref for Page {
    type Target = Header;

    #[inline]
    fn deref(&self) -> &Header {
        // SAFETY: `format` wrote the header, and a page's memory is only reused once no slot or shelf leads to it.
        unsafe { self.0.as_ref() }
    }
}

/// Headers stand at offsets that vary by page, or they would all compete for the same few cache sets.
#[inline]
fn header_offset(start: *mut u8) -> usize {
    start as usize / PAGE_SIZE % 64 * 64
}

#[inline]
fn start_of(inside: *mut u8, shape: Shape) -> *mut u8 {
    inside.wrapping_sub(inside as usize & (shape.page_size - 1))
}

impl Page {
    /// Makes a page with every slot free.
    ///
    /// # Safety
    /// `start` is aligned to the page size, and leads to that many unused bytes, less [`PAGE_SLACK`].
    pub(crate) unsafe fn format(start: NonNull<u8>, shape: Shape, owner: *const (), kind: usize) -> Page {
        let slots = (shape.page_size - PAGE_SLACK) / shape.slot_size;
        let offset = header_offset(start.as_ptr());
        let under_header = offset / shape.slot_size..(offset + size_of::<Header>() - 1) / shape.slot_size + 1;
        let capacity = (slots - under_header.len()) as u32;

        let mut words = [0; GROUP];
        words[..slots / GROUP].fill(u64::MAX);
        words[slots / GROUP] = (1 << (slots % GROUP)) - 1;
        under_header.for_each(|index| words[index / GROUP] &= !(1 << (index % GROUP)));
        // The header covers less than a whole word's slots, so it leaves no gap.
        let stocked = u64::MAX >> (GROUP - 1 - (slots - 1) / GROUP);

        // SAFETY: the offset is a multiple of 64 well inside the caller's memory.
        unsafe {
            let header = start.as_ptr().add(offset).cast::<Header>();
            header.write(Header {
                owner,
                kind,
                capacity,
                free: Cell::new(capacity),
                alarm: Cell::new(capacity),
                previous: Cell::new(None),
                next: Cell::new(None),
                stocked: Cell::new(stocked),
                words: words.map(Cell::new),
            });
            Page(NonNull::new_unchecked(header))
        }
    }

    /// # Safety
    /// `slot` lies in a formatted page of that page size.
    #[inline]
    pub(crate) unsafe fn of(slot: NonNull<u8>, shape: Shape) -> Page {
        let start = start_of(slot.as_ptr(), shape);
        // SAFETY: `format` put the header there.
        Page(unsafe { NonNull::new_unchecked(start.add(header_offset(start)).cast()) })
    }

    pub(crate) fn start(self, shape: Shape) -> NonNull<u8> {
        // SAFETY: a page starts inside an allocation, so not at zero.
        unsafe { NonNull::new_unchecked(start_of(self.0.as_ptr().cast(), shape)) }
    }

    /// Takes the lowest free slots, a word at a time while `room` could hold a full one, and returns how many.
    /// They are written highest first, so that a stack pops them in address order.
    #[inline]
    pub(crate) fn take(self, shape: Shape, room: &mut [MaybeUninit<*mut u8>]) -> usize {
        let start = self.start(shape).as_ptr();
        let mut stocked = self.stocked.get();
        let mut taken = 0;
        while stocked != 0 && taken + GROUP <= room.len() {
            let word = stocked.trailing_zeros() as usize;
            stocked &= stocked - 1;
            let mut bits = self.words[word].replace(0);
            let group = start.wrapping_add(word * GROUP * shape.slot_size);
            if bits == u64::MAX && taken == 0 {
                let mut slot = group.wrapping_add(GROUP * shape.slot_size);
                for place in &mut room[..GROUP] {
                    slot = slot.wrapping_sub(shape.slot_size);
                    place.write(slot);
                }
                return self.note_taken(GROUP, stocked);
            }
            while bits != 0 {
                room[taken].write(group.wrapping_add(bits.trailing_zeros() as usize * shape.slot_size));
                bits &= bits - 1;
                taken += 1;
            }
        }
        room[..taken].reverse();
        self.note_taken(taken, stocked)
    }

    #[inline]
    pub(crate) fn note_taken(self, taken: usize, stocked: u64) -> usize {
        self.stocked.set(stocked);
        self.free.set(self.free.get() - taken as u32);
        taken
    }
}

/// Freed slots that share a word of one page's bitmap.
pub(crate) struct Run {
    pub(crate) page: Page,
    /// Any one of the slots.
    pub(crate) member: NonNull<u8>,
    pub(crate) word: usize,
    pub(crate) bits: u64,
    pub(crate) len: u32,
}

impl Run {
    /// # Safety
    /// `slot` is a slot of a page of that shape.
    #[inline]
    pub(crate) unsafe fn of(slot: NonNull<u8>, shape: Shape) -> Run {
        let index = shape.slots_in(slot.as_ptr() as usize & (shape.page_size - 1));
        // SAFETY: by the caller's promise.
        let page = unsafe { Page::of(slot, shape) };
        Run { page, member: slot, word: index / GROUP % GROUP, bits: 1 << (index % GROUP), len: 1 }
    }

    /// Calls `each` with the runs that neighbours in `slots` form.
    ///
    /// # Safety
    /// As for [`Run::of`], for each slot.
    #[inline]
    pub(crate) unsafe fn split(slots: &[NonNull<u8>], shape: Shape, mut each: impl FnMut(Run)) {
        // Scattered slots form no runs, and are quicker to return without looking for any.
        let [first, middle, last] = [0, slots.len() / 2, slots.len().wrapping_sub(1)]
            .map(|index| slots.get(index).map_or(0, |slot| slot.as_ptr() as usize));
        if first.abs_diff(middle).min(middle.abs_diff(last)) > 2 * GROUP * shape.slot_size {
            // SAFETY: by the caller's promise.
            return slots.iter().for_each(|&slot| each(unsafe { Run::of(slot, shape) }));
        }
        let mut next = 0;
        while let Some(&first) = slots.get(next) {
            // SAFETY: by the caller's promise.
            let mut run = unsafe { Run::of(first, shape) };
            let before = run.word * GROUP * shape.slot_size;
            let group = start_of(first.as_ptr(), shape) as usize + before;
            let span = (GROUP * shape.slot_size).min(shape.page_size - before);
            let from = next;
            next += 1;
            while let Some(slot) = slots.get(next) {
                let distance = (slot.as_ptr() as usize).wrapping_sub(group);
                if distance >= span {
                    break;
                }
                run.bits |= 1 << (shape.slots_in(distance) % GROUP);
                next += 1;
            }
            run.len = (next - from) as u32;
            each(run);
        }
    }

    /// Marks the slots free, and says whether the page has reached its alarm.
    #[inline]
    pub(crate) fn mark_free(&self) -> bool {
        let page = self.page;
        let word = &page.words[self.word];
        word.set(word.get() | self.bits);
        page.stocked.set(page.stocked.get() | 1 << self.word);
        let free = page.free.get() + self.len;
        page.free.set(free);
        free >= page.alarm.get()
    }
}
