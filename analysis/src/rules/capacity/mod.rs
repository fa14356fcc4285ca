//! Finds a buffer that grows step by step to a size that is known beforehand, or reserves room that it may never use.
//!
//! Appends and loops whose sizes follow from lengths and constants get one reservation, and `a.clone() + b + c`
//! becomes one `concat`. A size is never guessed. The other form is speculative, since only a run can tell that a
//! buffer mostly stays empty: `with_capacity` of a constant becomes `new`.
//!
//! # Before
//! ```rust,ignore
//! pub fn frame(words: &[u32]) -> Vec<u8> {
//!     let mut frame = Vec::new();
//!     frame.push(0x7e);
//!     for word in words {
//!         frame.extend_from_slice(&word.to_be_bytes());
//!     }
//!     frame
//! }
//! ```
//!
//! # After
//! ```rust,ignore
//! pub fn frame(words: &[u32]) -> Vec<u8> {
//!     let mut frame = Vec::with_capacity(words.len() * 4 + 1);
//!     frame.push(0x7e);
//!     for word in words {
//!         frame.extend_from_slice(&word.to_be_bytes());
//!     }
//!     frame
//! }
//! ```
//!
//! # What blocks it
//! The capacity is read, or unsafe code relies on it. A loop that may break, a conditional push and an iterator's
//! `size_hint` give no size. A count that may come from bad input reserves at most 1024 turns if the loop can fail.

mod lazy;
mod reserved;
mod size;

use super::Finder;

pub(super) const FINDERS: &[Finder] =
    &[Finder::Code(reserved::growth), Finder::Code(reserved::concatenation), Finder::Speculative(lazy::eager_buffer)];
