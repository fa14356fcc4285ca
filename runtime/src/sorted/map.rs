//! The map, and its change from a list to a tree.

use alloc::boxed::Box;
use alloc::collections::btree_map::BTreeMap as Tree;
use core::borrow::Borrow;
use core::cmp::Ordering;
use core::mem;

use super::entry::{Entry, OccupiedEntry, VacantEntry};
use super::{Form, MOST_LISTED};
use crate::buffers::Vec;

/// Entries in the order of their keys.
pub(super) type List<K, V> = Vec<(K, V)>;

/// std's `BTreeMap`, which keeps up to 32 entries in one recycled buffer.
///
/// It compares keys in another order than std's does, and must be dropped before what its entries borrow.
///
/// ```
/// let mut ages = alloctune::BTreeMap::from([("Rust", 10), ("C", 53)]);
/// *ages.entry("Rust").or_insert(0) += 1;
/// assert_eq!(format!("{ages:?}"), r#"{"C": 53, "Rust": 11}"#);
/// ```
#[derive(Clone)]
// The box keeps it as small as std's.
#[allow(clippy::box_collection)]
pub struct BTreeMap<K, V>(pub(super) Form<List<K, V>, Box<Tree<K, V>>>);

/// Where the key is, or else where it belongs. A comparison may be a call, so this stops at the first match.
#[inline]
fn search<K: Borrow<Q>, Q: ?Sized + Ord, V>(list: &[(K, V)], key: &Q) -> Result<usize, usize> {
    let (mut start, mut end) = (0, list.len());
    while start < end {
        let middle = (start + end) / 2;
        match key.cmp(list[middle].0.borrow()) {
            Ordering::Less => end = middle,
            Ordering::Equal => return Ok(middle),
            Ordering::Greater => start = middle + 1,
        }
    }
    Err(start)
}

/// As [`search`], for a key that may be added. Keys often come in order, from another map.
#[inline]
fn place<K: Ord, V>(list: &[(K, V)], key: &K) -> Result<usize, usize> {
    match list.split_last().map(|(last, rest)| (key.cmp(&last.0), rest)) {
        None | Some((Ordering::Greater, _)) => Err(list.len()),
        Some((Ordering::Equal, rest)) => Ok(rest.len()),
        Some((Ordering::Less, rest)) => search(rest, key),
    }
}

impl<K, V> BTreeMap<K, V> {
    /// An empty one, which allocates nothing.
    #[inline]
    #[must_use]
    pub const fn new() -> Self {
        BTreeMap(Form::List(Vec::new()))
    }

    /// As std's `len`.
    #[inline]
    pub fn len(&self) -> usize {
        by_form!(&self.0, list => list.len(), tree => tree.len())
    }

    /// As std's `is_empty`.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// As std's `clear`.
    #[inline]
    pub fn clear(&mut self) {
        *self = Self::new();
    }
}

impl<K: Ord, V> BTreeMap<K, V> {
    /// As std's `get_key_value`.
    #[inline]
    pub fn get_key_value<Q: ?Sized + Ord>(&self, key: &Q) -> Option<(&K, &V)>
    where
        K: Borrow<Q>,
    {
        by_form!(&self.0,
            list => search(list, key).ok().map(|at| (&list[at].0, &list[at].1)),
            tree => tree.get_key_value(key),
        )
    }

    /// As std's `get`.
    #[inline]
    pub fn get<Q: ?Sized + Ord>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.get_key_value(key).map(|(_, value)| value)
    }

    /// As std's `contains_key`.
    #[inline]
    pub fn contains_key<Q: ?Sized + Ord>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.get_key_value(key).is_some()
    }

    /// As std's `get_mut`.
    #[inline]
    pub fn get_mut<Q: ?Sized + Ord>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        by_form!(&mut self.0, list => search(list, key).ok().map(|at| &mut list[at].1), tree => tree.get_mut(key))
    }

    /// As std's `remove`.
    pub fn remove<Q: ?Sized + Ord>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        by_form!(&mut self.0, list => search(list, key).ok().map(|at| list.remove(at).1), tree => tree.remove(key))
    }

    /// As std's `insert`.
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        match self.entry(key) {
            Entry::Occupied(mut entry) => Some(entry.insert(value)),
            Entry::Vacant(entry) => {
                entry.insert(value);
                None
            }
        }
    }

    /// As std's `entry`.
    #[inline(always)]
    pub fn entry(&mut self, key: K) -> Entry<'_, K, V> {
        if matches!(&self.0, Form::List(list) if list.len() == MOST_LISTED) {
            self.become_tree();
        }
        by_form!(&mut self.0,
            list => match place(list, &key) {
                Ok(at) => Entry::Occupied(OccupiedEntry(Form::List((list, at)))),
                Err(at) => Entry::Vacant(VacantEntry(Form::List((list, at, key)))),
            },
            tree => Entry::in_tree(tree.entry(key)),
        )
    }

    /// As std's `retain`.
    pub fn retain<F: FnMut(&K, &mut V) -> bool>(&mut self, mut keeps: F) {
        by_form!(&mut self.0,
            // `retain_mut` needs Rust 1.61.
            list => {
                let mut at = 0;
                while let Some((key, value)) = list.get_mut(at) {
                    match keeps(key, value) {
                        true => at += 1,
                        false => drop(list.remove(at)),
                    }
                }
            },
            tree => tree.retain(keeps),
        )
    }

    #[cold]
    #[inline(never)]
    fn become_tree(&mut self) {
        self.0 = Form::Tree(Box::new(mem::take(self).into_iter().collect()));
    }
}

impl<K: Ord, V> FromIterator<(K, V)> for BTreeMap<K, V> {
    /// Like std's, it takes all entries before it drops any, and keeps the last one of a key.
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut list: List<K, V> = entries.into_iter().collect();
        if list.len() > MOST_LISTED {
            return BTreeMap(Form::Tree(Box::new(list.into_std().into_iter().collect())));
        }
        list.sort_by(|left, right| left.0.cmp(&right.0));
        list.dedup_by(|later, earlier| {
            let is_repeated = later.0 == earlier.0;
            if is_repeated {
                mem::swap(later, earlier);
            }
            is_repeated
        });
        // A list that was built in place has the room of its source.
        if list.capacity() > 2 * MOST_LISTED {
            list.shrink_to_fit();
        }
        BTreeMap(Form::List(list))
    }
}
