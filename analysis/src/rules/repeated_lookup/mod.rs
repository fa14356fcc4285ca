//! Finds the same map lookup made in each turn of a loop, or twice running.
//!
//! A lookup that cannot change moves in front of its loop, also from inside a helper function. A test followed by an
//! insertion becomes `entry`, a test followed by a read becomes `if let`, and neighbouring lookups share one result.
//! A private table of functions whose lookups cannot move becomes the runtime's `MethodTable`, with an `InlineCache` at
//! each lookup of a constant name.
//!
//! # Before
//! ```rust,ignore
//! use std::collections::HashMap;
//!
//! fn count(words: &[u32], counts: &mut HashMap<u32, u32>) {
//!     for &word in words {
//!         if !counts.contains_key(&word) {
//!             counts.insert(word, 0);
//!         }
//!         *counts.get_mut(&word).unwrap() += 1;
//!     }
//! }
//! ```
//!
//! # After
//! ```rust,ignore
//! use std::collections::HashMap;
//!
//! fn count(words: &[u32], counts: &mut HashMap<u32, u32>) {
//!     for &word in words {
//!         let entry = counts.entry(word).or_insert(0);
//!         *entry += 1;
//!     }
//! }
//! ```
//!
//! # What blocks it
//! The map or the key may change in between, the map is behind a lock or a cell, or hashing and comparing the key
//! run code with effects. A lookup that would panic still does so at its old place.

mod cached;
mod guarded;
mod hoisted;
mod inserted;
mod lookup;
mod neighbours;

use super::Finder;

pub(super) const FINDERS: &[Finder] = &[
    Finder::Code(hoisted::invariant_lookup),
    Finder::Code(hoisted::invariant_helper),
    Finder::Code(inserted::test_then_insert),
    Finder::Code(guarded::test_then_read),
    Finder::Code(neighbours::neighbouring_lookups),
    Finder::Workspace(cached::cached_tables),
];
