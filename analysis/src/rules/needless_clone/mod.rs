//! Finds a clone that is only read, or whose original is never used again.
//!
//! The first becomes a borrow and the second a move, also through a loop or a pattern over the original, and across a
//! call: a getter whose result is only inspected lends it, one whose result is dropped makes none, a function that only
//! reads a cloned argument borrows it, and one that copies an argument about to die takes it. A private function
//! changes its signature. An exported one stays as it is, and gets a private twin such as `peek_ref`,
//! `advance_and_discard` or `insert_owned`.
//!
//! # Before
//! ```rust,ignore
//! pub struct Queue {
//!     names: Vec<String>,
//! }
//!
//! impl Queue {
//!     pub fn first(&self) -> String {
//!         self.names[0].clone()
//!     }
//!
//!     pub fn add(&mut self, name: String) {
//!         if self.first() != name {
//!             self.names.push(name.clone());
//!         }
//!     }
//! }
//! ```
//!
//! # After
//! ```rust,ignore
//! pub struct Queue {
//!     names: Vec<String>,
//! }
//!
//! impl Queue {
//!     pub fn first(&self) -> String {
//!         self.names[0].clone()
//!     }
//!
//!     /// Like `first`, but lends the result.
//!     pub(crate) fn first_ref(&self) -> &String {
//!         &self.names[0]
//!     }
//!
//!     pub fn add(&mut self, name: String) {
//!         if *self.first_ref() != name {
//!             self.names.push(name);
//!         }
//!     }
//! }
//! ```
//!
//! # What blocks it
//! The program can tell the clone from its original: `Clone` or `Drop` is written by hand, a part is in a cell, or the
//! program looks at an address, a capacity or a count of owners. Nor is a clone needless if the original changes while
//! it is read, or if it is held across an `.await`. A getter lends out of a `RefCell` only if the cell is private and is
//! written by no function but the one that makes it.

mod borrowed;
mod callee;
mod cloned;
mod discarding;
mod drained;
mod guarding;
mod lending;
mod moved;
mod owning;
mod parameter;
mod patch;
mod patterns;
mod reading;
mod taking;
mod twin;
mod viewing;

use super::Finder;

pub(super) const FINDERS: &[Finder] = &[
    Finder::Code(borrowed::only_read),
    Finder::Code(moved::at_last_use),
    Finder::Code(drained::dying_container),
    Finder::Code(lending::inspected_result),
    Finder::Code(guarding::guarded_result),
    Finder::Code(discarding::dropped_result),
    Finder::Code(parameter::read_argument),
    Finder::Code(owning::dying_argument),
];
