//! The allocator that counts.

use std::alloc::{GlobalAlloc, Layout};
use std::sync::atomic::Ordering::Relaxed;

use super::layout::{Recording, Site, SHORT_LIFE};
use super::shadow::{Slot, Tag};
use super::stack::{self, Calls};
use super::thread::{self, Thread};

/// Counts what passes through to an allocator whose blocks start at least `SPACING` bytes apart.
///
/// Closer blocks are counted all the same, but may swap their lifetimes and their shares of the peak.
pub struct Probe<A: 'static, const SPACING: usize>(pub &'static A);

// SAFETY: every request goes to the inner allocator as it came, and its answer is returned. Counting never unwinds.
unsafe impl<A: GlobalAlloc, const SPACING: usize> GlobalAlloc for Probe<A, SPACING> {
    // A frame of its own gives the walk a return address in the caller.
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the inner allocator's needs.
        allocated::<SPACING>(unsafe { self.0.alloc(layout) }, layout.size())
    }

    #[inline(never)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the inner allocator's needs.
        allocated::<SPACING>(unsafe { self.0.alloc_zeroed(layout) }, layout.size())
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        thread::if_recorded(|thread, process| {
            let tag = tag_of::<SPACING>(block);
            let (index, site) = own_site(thread, process.recording, tag);
            let age = thread.clock.get().wrapping_sub(tag.birth);
            site.short_lived.add(u64::from((index == tag.site) & (age <= SHORT_LIFE)));
            change_live(thread, process.recording, site, (layout.size() as u64).wrapping_neg());
        });
        // SAFETY: the caller's promises are the inner allocator's needs.
        unsafe { self.0.dealloc(block, layout) }
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // Once the block has moved, another thread may get its address.
        let tag = tag_of::<SPACING>(block);
        // SAFETY: the caller's promises are the inner allocator's needs.
        let moved = unsafe { self.0.realloc(block, layout, size) };
        if !moved.is_null() {
            thread::if_recorded(|thread, process| {
                let (_, site) = own_site(thread, process.recording, tag);
                site.reallocations.add(1);
                grow::<SPACING>(thread, process.recording, site, (moved, tag), layout.size(), size);
            });
        }
        moved
    }
}

#[inline(always)]
fn allocated<const SPACING: usize>(block: *mut u8, size: usize) -> *mut u8 {
    if !block.is_null() {
        thread::if_recorded(
            #[inline(always)]
            |thread, process| {
                let (recording, calls) = (process.recording, Calls::here(thread, process));
                let index = recording.sites.index_of(thread.id.get(), calls.clone().site(process));
                let site = &recording.sites.entry(index).value;
                let birth = thread.clock.get().wrapping_add(1);
                thread.clock.set(birth);
                grow::<SPACING>(thread, recording, site, (block, Tag { site: index, birth }), 0, size);
                if index == 0 {
                    recording.overflowed.set(1);
                } else if site.blocks.add(1) >= site.next_sample.get() {
                    stack::sample(process, index, site, size, calls);
                }
            },
        );
    }
    block
}

#[inline(always)]
fn tag_of<const SPACING: usize>(block: *mut u8) -> Tag {
    Slot::of::<SPACING>(block).map_or(Tag { site: 0, birth: 0 }, |slot| slot.get())
}

/// This thread's counters for the call that allocated a block, which another thread may have made.
#[inline(always)]
fn own_site<'a>(thread: &Thread, recording: &'a Recording, tag: Tag) -> (u32, &'a Site) {
    let (owner, address) = recording.sites.entry(tag.site).key();
    let id = thread.id.get();
    let index = if owner == id { tag.site } else { recording.sites.index_of(id, address) };
    (index, &recording.sites.entry(index).value)
}

#[inline(always)]
fn grow<const SPACING: usize>(
    thread: &Thread,
    recording: &Recording,
    site: &Site,
    (block, tag): (*mut u8, Tag),
    from: usize,
    to: usize,
) {
    match Slot::of::<SPACING>(block) {
        Some(slot) => slot.set(tag),
        None => recording.overflowed.set(1),
    }
    site.bytes.add(to as u64);
    let live = change_live(thread, recording, site, (to as u64).wrapping_sub(from as u64));
    // A free by one thread may be seen before the allocation by another, which can take the sum below zero.
    if live as i64 > recording.peak.load(Relaxed) as i64 {
        recording.peak.fetch_max(live, Relaxed);
    }
}

/// Returns the live bytes of the whole process.
#[inline(always)]
fn change_live(thread: &Thread, recording: &Recording, site: &Site, change: u64) -> u64 {
    let peak = recording.peak.load(Relaxed);
    if site.peak_seen.get() != peak {
        site.live_at_peak_seen.set(site.live.get());
        site.peak_seen.set(peak);
    }
    site.live.add(change);
    thread.live.change(recording, thread.is_first(), change)
}
