//! Uniquing that needs no table of the caller's, and keeps a bounded number of strings alive.

use crate::Sc;

/// A shared copy of `text`. It is the same allocation as an equal one that this thread made lately, if there is one.
///
/// A thread remembers up to 512 strings of up to 64 bytes. Without the `std` feature it remembers none.
///
/// ```
/// let (first, second) = (alloctune::uniqued("while"), alloctune::uniqued("while"));
/// assert!(alloctune::Sc::ptr_eq(&first, &second));
/// ```
#[inline]
pub fn uniqued(text: &str) -> Sc<str> {
    #[cfg(feature = "std")]
    if let Some(shared) = remembered(text) {
        return shared;
    }
    Sc::from(text)
}

#[cfg(feature = "std")]
fn remembered(text: &str) -> Option<Sc<str>> {
    use core::cell::Cell;

    const INDEX_BITS: u32 = 9;
    const MAX_BYTES: usize = 64;
    #[allow(clippy::declare_interior_mutable_const)]
    const VACANT: Cell<Option<Sc<str>>> = Cell::new(None);
    std::thread_local! {
        static RECENT: [Cell<Option<Sc<str>>>; 1 << INDEX_BITS] = const { [VACANT; 1 << INDEX_BITS] };
    }

    if text.len() > MAX_BYTES {
        return None;
    }
    // Strings that collide only take each other's place, so a weak hash can do no harm.
    let folded = text.bytes().fold(0u64, |hash, byte| hash.rotate_left(7) ^ u64::from(byte));
    let index = folded.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - INDEX_BITS);
    let found = RECENT.try_with(|recent| {
        let entry = &recent[index as usize];
        let shared = entry.take().filter(|known| **known == *text).unwrap_or_else(|| Sc::from(text));
        entry.set(Some(shared.clone()));
        shared
    });
    found.ok()
}
