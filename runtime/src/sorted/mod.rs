//! std's `BTreeMap`, as one sorted and recycled buffer for as long as it is small.
//!
//! A tree's smallest node has room for eleven entries and comes from the allocator, and walking or dropping a tree takes
//! far more steps than a slice does. Past 32 entries the map becomes std's tree, so no operation is ever
//! more than a constant slower.
//!
//! This module builds on Rust 1.56, beside the buffers.

mod iterators;
mod map;
mod traits;

pub use self::map::BTreeMap;

/// The entries and iterators of [`BTreeMap`], under std's names.
pub mod btree_map {
    pub use super::iterators::{IntoIter, IntoKeys, IntoValues, Iter, IterMut, Keys, Values, ValuesMut};
    pub use super::map::{Entry, OccupiedEntry, VacantEntry};
}
