//! Walks frame pointers: a few for every allocation, and the whole stack for a sample.

use std::mem::size_of;

use super::layout::{scramble, Site, FROM_SITE, OUTSIDE};
use super::process::Process;
use super::thread::Thread;

const MOST_FRAMES: usize = 4096;
const MOST_KEPT_FRAMES: usize = 192;
const LONGEST_GAP: u64 = 2048;
const SIZE_BITS: u32 = 11;

/// The calls on a stack, innermost first, as distances from the executable's start.
#[derive(Clone)]
pub(super) struct Calls {
    frame: usize,
    top: usize,
    image_base: usize,
}

impl Calls {
    /// Starts at the call of the function that this is inlined into. A stack other than the thread's own has no calls.
    #[inline(always)]
    pub(super) fn here(thread: &Thread, process: &Process) -> Calls {
        let (frame, (bottom, top)) = (frame_pointer(), thread.stack.get());
        let top = if frame < bottom { 0 } else { top.saturating_sub(2 * size_of::<usize>()) };
        Calls { frame, top, image_base: process.image_base }
    }

    /// The innermost call that stands for a line of the user's.
    #[inline(always)]
    pub(super) fn site(self, process: &Process) -> u32 {
        self.take(MOST_FRAMES).find(|&call| process.is_user_code(call)).map_or(OUTSIDE, |call| call as u32)
    }
}

impl Iterator for Calls {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        // Foreign code may keep anything in the register.
        if self.frame >= self.top || self.frame & (size_of::<usize>() - 1) != 0 {
            return None;
        }
        // SAFETY: both words are aligned and lie between a live frame and the top of this thread's stack.
        let [outer, return_address] = unsafe { (self.frame as *const [usize; 2]).read_volatile() };
        if outer <= self.frame {
            self.top = 0;
        }
        self.frame = outer;
        // The byte before a return address belongs to the call.
        Some(return_address.wrapping_sub(self.image_base + 1))
    }
}

#[inline(always)]
fn frame_pointer() -> usize {
    #[allow(unused_mut, unused_assignments)]
    let mut frame = usize::MAX;
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it copies a register.
    unsafe {
        std::arch::asm!("mov {}, rbp", out(reg) frame, options(nomem, preserves_flags));
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: it copies a register.
    unsafe {
        std::arch::asm!("mov {}, x29", out(reg) frame, options(nomem, preserves_flags));
    }
    frame
}

/// Records this block's size and stack for all of the site's blocks since its last sample.
///
/// The gaps grow with the count, so rare sites are recorded in full. They vary, so that no loop keeps step with them.
#[cold]
#[inline(never)]
pub(super) fn sample(process: &Process, index: u32, site: &Site, size: usize, calls: Calls) {
    let blocks = site.blocks.get();
    let weight = blocks - site.last_sample.get();
    site.last_sample.set(blocks);
    site.next_sample.set(blocks + 1 + (scramble(scramble(blocks) >> 16) >> 32) % (blocks / 32 + 1).min(LONGEST_GAP));

    let (sizes, frames) = (&process.recording.sizes, &process.recording.frames);
    sizes.entry(sizes.index_of(index, rounded(size))).value.add(weight);

    let (mut kept, mut depth) = ([0; MOST_KEPT_FRAMES], 0);
    for call in calls.take(MOST_FRAMES).filter_map(|call| u32::try_from(call).ok()) {
        // Recursion is folded. Otherwise walking a tree would make as many stacks as the tree has nodes.
        match kept[..depth].iter().position(|&earlier| earlier == call) {
            Some(earlier) => depth = earlier + 1,
            None if depth == MOST_KEPT_FRAMES => break,
            None => (kept[depth], depth) = (call, depth + 1),
        }
    }
    let step = |parent, &call| Some(frames.index_of(parent, call)).filter(|&frame| frame != 0);
    if let Some(last) = kept[..depth].iter().try_fold(FROM_SITE | index, step).filter(|_| depth > 0) {
        frames.entry(last).value.add(weight);
    }
}

/// Large sizes keep only their leading bits, which bounds how many there can be.
fn rounded(size: usize) -> u32 {
    let spare_bits = (usize::BITS - size.leading_zeros()).saturating_sub(SIZE_BITS);
    u32::try_from(size >> spare_bits << spare_bits).unwrap_or(u32::MAX)
}
