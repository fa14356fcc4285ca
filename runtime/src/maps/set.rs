//! The set.

use core::borrow::Borrow;
use core::fmt;
use core::hash::Hash;
use std::collections::hash_set;

use super::hashing::Secrets;

/// std's `HashSet`, which hashes as [`HashMap`](super::HashMap) does.
pub struct HashSet<T>(hash_set::HashSet<T, Secrets>);

table!(HashSet<T> of T, in hash_set);

impl<T: Eq + Hash> HashSet<T> {
    forward! {
        fn retain[F: FnMut(&T) -> bool](self: &mut Self, keeps: F);
        fn contains[Q: ?Sized + Eq + Hash](self: &Self, value: &Q) -> bool where [T: Borrow<Q>];
        fn get[Q: ?Sized + Eq + Hash](self: &Self, value: &Q) -> Option<&T> where [T: Borrow<Q>];
        fn remove[Q: ?Sized + Eq + Hash](self: &mut Self, value: &Q) -> bool where [T: Borrow<Q>];
        fn take[Q: ?Sized + Eq + Hash](self: &mut Self, value: &Q) -> Option<T> where [T: Borrow<Q>];
    }

    /// As std's `insert`.
    #[inline]
    pub fn insert(&mut self, value: T) -> bool {
        self.admit(1);
        self.0.insert(value)
    }

    #[inline]
    fn add(&mut self, value: T) {
        self.insert(value);
    }
}
