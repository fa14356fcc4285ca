//! std's `HashMap`, as one recycled list for as long as it is tiny, with its entries and iterators under std's names.
//!
//! Comparing a few keys is cheaper than hashing one, and a list needs no table from the allocator.
//!
//! This module builds on Rust 1.56, beside the buffers and the maps.

use alloc::boxed::Box;
use core::borrow::Borrow;
use core::hash::Hash;
use core::mem;
use std::collections::hash_map as grown;

use crate::forms::{Form, List};
use crate::maps::HashMap as Table;

/// A lookup compares at most so many keys.
const MOST_LISTED: usize = 8;

/// std's `HashMap`, which keeps up to 8 entries in one recycled list, and more in a [`crate::HashMap`].
///
/// It must be dropped before what its entries borrow.
///
/// ```
/// let mut ages = alloctune::small_map::HashMap::from([("Rust", 10), ("C", 53)]);
/// *ages.entry("Rust").or_insert(0) += 1;
/// assert_eq!(ages["Rust"], 11);
/// ```
#[derive(Clone)]
// The box keeps it smaller than std's.
pub struct HashMap<K, V>(Form<List<K, V>, Box<Table<K, V>>>);

/// Where the key is, or else where it belongs.
#[inline]
fn search<K: Borrow<Q>, Q: ?Sized + Eq, V>(list: &[(K, V)], key: &Q) -> Result<usize, usize> {
    list.iter().position(|entry| key == entry.0.borrow()).ok_or(list.len())
}

use search as place;

macro_rules! unordered {
    ($($anything:tt)*) => {};
}

entries!(Eq Hash);
listed_map!(HashMap where Eq Hash);
walks!(HashMap, unordered, Eq, Hash);

impl<K, V> HashMap<K, V> {
    /// An empty one with room for at least `capacity` entries.
    #[inline]
    #[must_use]
    pub fn with_capacity(capacity: usize) -> Self {
        HashMap(match capacity {
            0..=MOST_LISTED => Form::List(List::with_capacity(capacity)),
            _ => Form::Grown(Box::new(Table::with_capacity(capacity))),
        })
    }

    /// As std's `clear`.
    #[inline]
    pub fn clear(&mut self) {
        by_form!(&mut self.0, list => list.clear(), table => table.clear())
    }
}

impl<K: Eq + Hash, V> HashMap<K, V> {
    /// Makes room for `more` entries.
    #[inline]
    pub fn reserve(&mut self, more: usize) {
        if matches!(&self.0, Form::List(list) if more > MOST_LISTED - list.len()) {
            self.outgrow();
        }
        by_form!(&mut self.0, list => list.reserve(more), table => table.reserve(more))
    }

    /// As std's `shrink_to_fit`.
    pub fn shrink_to_fit(&mut self) {
        by_form!(&mut self.0, list => list.shrink_to_fit(), table => table.shrink_to_fit())
    }

    #[cold]
    #[inline(never)]
    fn outgrow(&mut self) {
        self.0 = Form::Grown(Box::new(mem::take(self).into_iter().collect()));
    }
}

impl<K: Eq + Hash, V: PartialEq> PartialEq for HashMap<K, V> {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().all(|(key, value)| other.get(key).map_or(false, |it| *value == *it))
    }
}

impl<K: Eq + Hash, V: Eq> Eq for HashMap<K, V> {}

impl<K: Eq + Hash, V> Extend<(K, V)> for HashMap<K, V> {
    #[inline]
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        let entries = entries.into_iter();
        self.reserve(crate::maps::room_to_extend(self.is_empty(), &entries));
        entries.for_each(|(key, value)| drop(self.insert(key, value)));
    }
}

impl<K: Eq + Hash, V> FromIterator<(K, V)> for HashMap<K, V> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut map = Self::new();
        map.extend(entries);
        map
    }
}

#[cfg(feature = "serde")]
serde_map!(HashMap where Eq Hash, with HashMap::with_capacity);
