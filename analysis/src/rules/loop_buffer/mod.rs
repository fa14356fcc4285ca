//! Finds a buffer that is made anew in each turn of a loop.
//!
//! One buffer is made before the loop, and cleared and filled where the old one was made, whether that started out
//! empty or came from `format!`, `vec!`, `collect` or a copy. A private function that the loop calls is lent its
//! buffer. A field's buffer that is taken only to be read is given back, so that the next use finds its room. One form
//! is speculative, since it pays only if one value serves many calls: a method's buffer waits in a new private field.
//!
//! # Before
//! ```rust,ignore
//! pub fn widths(lines: &[&str], widths: &mut Vec<usize>) {
//!     for line in lines {
//!         let mut letters = String::new();
//!         letters.extend(line.chars().filter(|c| c.is_alphabetic()));
//!         widths.push(letters.len());
//!     }
//! }
//! ```
//!
//! # After
//! ```rust,ignore
//! pub fn widths(lines: &[&str], widths: &mut Vec<usize>) {
//!     let mut letters = String::new();
//!     for line in lines {
//!         letters.clear();
//!         letters.extend(line.chars().filter(|c| c.is_alphabetic()));
//!         widths.push(letters.len());
//!     }
//! }
//! ```
//!
//! # What blocks it
//! The buffer is moved away, its elements have destructors or borrow from something that lasts one turn, its capacity
//! is read, or the loop awaits. A hash table is kept only if it is never iterated.

mod buffer;
mod hoisted;
mod kept;
mod refill;
mod taken;

use super::Finder;

pub(super) const FINDERS: &[Finder] = &[
    Finder::Code(hoisted::buffer_in_loop),
    Finder::Code(hoisted::buffer_in_helper),
    Finder::Code(taken::taken_buffer),
    Finder::Speculative(kept::buffer_in_method),
];
