//! std's `BTreeMap`, as one sorted and recycled buffer for as long as it is small.
//!
//! A tree's smallest node has room for eleven entries and comes from the allocator, and walking or dropping a tree takes
//! far more steps than a slice does. Past [`MOST_LISTED`] entries the map becomes std's tree, so no operation is ever
//! more than a constant slower.
//!
//! This module builds on Rust 1.56, beside the buffers.

/// An insertion moves at most so many entries.
const MOST_LISTED: usize = 32;

/// Something of a map that is a list, or of one that is a tree.
#[derive(Clone)]
enum Form<List, Tree> {
    List(List),
    Tree(Tree),
}

/// Evaluates the arm for the form that it finds.
macro_rules! by_form {
    ($form:expr, $list:pat => $of_list:expr, $tree:pat => $of_tree:expr $(,)?) => {
        match $form {
            Form::List($list) => $of_list,
            Form::Tree($tree) => $of_tree,
        }
    };
}

mod entry;
mod iterators;
mod map;
#[cfg(feature = "serde")]
mod serde;
mod traits;

pub use self::map::BTreeMap;

/// The entries and iterators of [`BTreeMap`], under std's names.
pub mod btree_map {
    pub use super::entry::{Entry, OccupiedEntry, VacantEntry};
    pub use super::iterators::{IntoIter, IntoKeys, IntoValues, Iter, IterMut, Keys, Values, ValuesMut};
}
