//! Finds a key that is allocated only to look something up.
//!
//! The lookup borrows the original instead: in a map or a set, through a variable or a private helper that takes
//! `String` or `&String`, and in `contains` on a list. One form is speculative, since it pays only where most keys are there
//! already: `map.entry(key.to_owned())` gets a `get_mut` in front of it, where it leads a statement or a `let` keeps it.
//!
//! # Before
//! ```rust,ignore
//! use std::collections::HashMap;
//!
//! pub fn age(ages: &HashMap<String, u32>, name: &str) -> Option<u32> {
//!     ages.get(&name.to_string()).copied()
//! }
//! ```
//!
//! # After
//! ```rust,ignore
//! use std::collections::HashMap;
//!
//! pub fn age(ages: &HashMap<String, u32>, name: &str) -> Option<u32> {
//!     ages.get(name).copied()
//! }
//! ```
//!
//! # What blocks it
//! The key is not a faithful copy (a hand-written `Clone` or `Display`, padding, a wrapper with its own `Hash`), the
//! original changes or is behind a cell, or the lookup changes the map that the original is borrowed from.

mod entry;
mod helper;
mod lookups;

use super::Finder;

pub(super) const FINDERS: &[Finder] = &[
    Finder::Code(lookups::copied_key),
    Finder::Code(lookups::key_in_variable),
    Finder::Code(helper::key_for_helper),
    Finder::Code(lookups::copied_needle),
    Finder::Speculative(entry::copied_entry_key),
];
