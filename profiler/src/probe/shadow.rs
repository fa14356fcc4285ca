//! Remembers where each live block came from, beside the heap, so that the program's allocator sees no change.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicPtr, AtomicU64};
use std::{mem, ptr};

use super::system;

const REGION_BITS: usize = 28;
const REGIONS: usize = 1 << (48 - REGION_BITS);

#[allow(clippy::declare_interior_mutable_const)]
const UNMAPPED: AtomicPtr<AtomicU64> = AtomicPtr::new(ptr::null_mut());
static TAGS: [AtomicPtr<AtomicU64>; REGIONS] = [UNMAPPED; REGIONS];

/// Where and when a block was allocated.
#[derive(Clone, Copy)]
pub(super) struct Tag {
    /// An index into the sites.
    pub(super) site: u32,
    /// The allocating thread's clock.
    pub(super) birth: u32,
}

/// The place for one block's tag. The allocator orders the uses of an address, and so those of its slot.
pub(super) struct Slot(&'static AtomicU64);

impl Slot {
    /// Blocks are taken to start at least `SPACING` bytes apart. A process uses one spacing throughout.
    #[inline]
    pub(super) fn of<const SPACING: usize>(block: *mut u8) -> Option<Slot> {
        let region = &TAGS[(block as usize >> REGION_BITS) % REGIONS];
        let mut tags = region.load(Acquire);
        if tags.is_null() {
            tags = map(region, (1 << REGION_BITS) / SPACING * mem::size_of::<AtomicU64>())?;
        }
        // SAFETY: the region's mapping has a zeroed slot for every `SPACING` of its bytes, and is never unmapped.
        Some(Slot(unsafe { &*tags.add(block as usize % (1 << REGION_BITS) / SPACING) }))
    }

    #[inline]
    pub(super) fn get(&self) -> Tag {
        let bits = self.0.load(Relaxed);
        Tag { site: bits as u32, birth: (bits >> 32) as u32 }
    }

    #[inline]
    pub(super) fn set(&self, tag: Tag) {
        self.0.store(u64::from(tag.birth) << 32 | u64::from(tag.site), Relaxed);
    }
}

#[cold]
fn map(region: &AtomicPtr<AtomicU64>, length: usize) -> Option<*mut AtomicU64> {
    let fresh = system::map(length, None)?;
    match region.compare_exchange(ptr::null_mut(), fresh.cast(), AcqRel, Acquire) {
        Ok(_) => Some(fresh.cast()),
        Err(winner) => {
            // SAFETY: this mapping was never published.
            unsafe { system::unmap(fresh, length) };
            Some(winner)
        }
    }
}
