//! The map.

use core::borrow::Borrow;
use core::hash::Hash;
use core::{fmt, ops};
use std::collections::hash_map;

use super::hashing::Secrets;

/// std's `HashMap`, with a cheap hash up to 224 entries and SipHash beyond.
///
/// Keys that are equal must make the same calls on a `Hasher`, as `Hash` demands. With SipHash it is enough that the
/// calls add up to the same bytes.
pub struct HashMap<K, V>(hash_map::HashMap<K, V, Secrets>);

table!(HashMap<K, V> of (K, V), in hash_map);

impl<K, V> HashMap<K, V> {
    forward! {
        fn iter_mut(self: &mut Self) -> hash_map::IterMut<'_, K, V>;
        fn keys(self: &Self) -> hash_map::Keys<'_, K, V>;
        fn values(self: &Self) -> hash_map::Values<'_, K, V>;
        fn values_mut(self: &mut Self) -> hash_map::ValuesMut<'_, K, V>;
    }
}

impl<K: Eq + Hash, V> HashMap<K, V> {
    forward! {
        fn into_keys(self: Self) -> hash_map::IntoKeys<K, V>;
        fn into_values(self: Self) -> hash_map::IntoValues<K, V>;
        fn retain[F: FnMut(&K, &mut V) -> bool](self: &mut Self, keeps: F);
        fn get[Q: ?Sized + Eq + Hash](self: &Self, key: &Q) -> Option<&V> where [K: Borrow<Q>];
        fn get_mut[Q: ?Sized + Eq + Hash](self: &mut Self, key: &Q) -> Option<&mut V> where [K: Borrow<Q>];
        fn get_key_value[Q: ?Sized + Eq + Hash](self: &Self, key: &Q) -> Option<(&K, &V)> where [K: Borrow<Q>];
        fn contains_key[Q: ?Sized + Eq + Hash](self: &Self, key: &Q) -> bool where [K: Borrow<Q>];
        fn remove[Q: ?Sized + Eq + Hash](self: &mut Self, key: &Q) -> Option<V> where [K: Borrow<Q>];
    }

    /// As std's `insert`.
    #[inline]
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        self.admit(1);
        self.0.insert(key, value)
    }

    /// As std's `entry`.
    #[inline]
    pub fn entry(&mut self, key: K) -> hash_map::Entry<'_, K, V> {
        self.admit(1);
        self.0.entry(key)
    }

    #[inline]
    fn add(&mut self, (key, value): (K, V)) {
        self.insert(key, value);
    }
}

impl<K: Eq + Hash + Borrow<Q>, Q: ?Sized + Eq + Hash, V> ops::Index<&Q> for HashMap<K, V> {
    type Output = V;

    #[inline]
    #[track_caller]
    fn index(&self, key: &Q) -> &V {
        &self.0[key]
    }
}

impl<'a, K, V> IntoIterator for &'a mut HashMap<K, V> {
    type Item = (&'a K, &'a mut V);
    type IntoIter = hash_map::IterMut<'a, K, V>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.0.iter_mut()
    }
}

#[cfg(test)]
mod tests {
    use super::super::MOST_QUICK_ENTRIES;
    use super::HashMap;

    #[test]
    fn every_way_past_the_limit_ends_the_cheap_hash() {
        let ways: [fn(usize) -> HashMap<usize, ()>; 5] = [
            HashMap::with_capacity,
            |count| (0..count).map(|key| (key, ())).collect(),
            |count| (0..count).map(|key| (key, ())).filter(|_| true).collect(),
            |count| filled(count, |map, key| assert!(map.insert(key, ()).is_none())),
            |count| filled(count, |map, key| *map.entry(key).or_default()),
        ];
        for make in ways {
            assert!(make(MOST_QUICK_ENTRIES).0.hasher().is_quick());
            assert!(!make(MOST_QUICK_ENTRIES + 1).clone().0.hasher().is_quick());
        }
    }

    fn filled(count: usize, add: fn(&mut HashMap<usize, ()>, usize)) -> HashMap<usize, ()> {
        let mut map = HashMap::new();
        (0..count).for_each(|key| add(&mut map, key));
        map
    }
}
