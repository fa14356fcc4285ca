//! The map, and its change from a list to a tree.

use alloc::boxed::Box;
use alloc::collections::btree_map::{self as grown, BTreeMap as Tree};
use core::borrow::Borrow;
use core::cmp::Ordering;
use core::mem;

use crate::forms::{Form, List};

/// An insertion moves at most so many entries.
const MOST_LISTED: usize = 32;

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

entries!(Ord);
listed_map!(BTreeMap where Ord);

impl<K, V> BTreeMap<K, V> {
    /// As std's `clear`.
    #[inline]
    pub fn clear(&mut self) {
        *self = Self::new();
    }
}

impl<K: Ord, V> BTreeMap<K, V> {
    #[cold]
    #[inline(never)]
    fn outgrow(&mut self) {
        self.0 = Form::Grown(Box::new(mem::take(self).into_iter().collect()));
    }
}

impl<K: Ord, V> FromIterator<(K, V)> for BTreeMap<K, V> {
    /// Like std's, it takes all entries before it drops any, and keeps the last one of a key.
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut list: List<K, V> = entries.into_iter().collect();
        if list.len() > MOST_LISTED {
            return BTreeMap(Form::Grown(Box::new(list.into_std().into_iter().collect())));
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
