//! One copy of each distinct value, so that equal values compare by pointer.

mod handle;
mod value;

use crate::IntoPlace;
use core::cell::Cell;
use core::hash::{BuildHasher, Hash, Hasher};
use handle::{widen, Stored};
use hashbrown::hash_table::{Entry, HashTable};
use hashbrown::DefaultHashBuilder;

pub use handle::Unique;
pub use hashbrown::Equivalent;
pub use value::Internable;

/// Below this many values the table grows fourfold. Its entries are one word, so room is cheaper than moving them.
const LARGE: usize = 1 << 12;

/// A set that stores each value once, in one pooled allocation with its hash, and hands out [`Unique`] handles.
///
/// A key is anything [`Equivalent`] to the value that hashes as it does: the value, a borrowed form, or a struct of
/// borrowed parts. A hit allocates nothing.
///
/// ```
/// use alloctune::Uniquer;
///
/// let mut operands: Uniquer<[u32]> = Uniquer::new();
/// let first = operands.intern(&[1, 2][..]).clone();
/// assert_eq!(operands.intern(&[1, 2][..]), &first);
/// assert!(operands.remove(&first) && operands.is_empty());
/// assert_eq!(*first, [1, 2]);
/// ```
pub struct Uniquer<T: ?Sized, S = DefaultHashBuilder> {
    entries: HashTable<Unique<T>>,
    hasher: S,
}

impl<T: ?Sized> Uniquer<T> {
    /// An empty set with hashbrown's default hasher, which is fast but not meant for hostile keys.
    pub fn new() -> Self {
        Self::default()
    }
}

impl<T: ?Sized, S: Default> Default for Uniquer<T, S> {
    fn default() -> Self {
        Self::with_hasher(S::default())
    }
}

impl<T: ?Sized, S> Uniquer<T, S> {
    /// An empty set with that hasher.
    pub const fn with_hasher(hasher: S) -> Self {
        Uniquer { entries: HashTable::new(), hasher }
    }

    /// The number of values.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The values, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = &Unique<T>> {
        self.entries.iter()
    }

    /// Removes a handle's value, with no hashing or comparing of it, and says whether it was there.
    pub fn remove(&mut self, handle: &Unique<T>) -> bool {
        let entry = self.entries.find_entry(Unique::cached_hash(handle), |stored| stored == handle);
        entry.map(|entry| entry.remove()).is_ok()
    }

    /// Removes the values that have no handle outside the set.
    pub fn remove_unused(&mut self) {
        self.entries.retain(|stored| Stored::strong_count(&stored.0) > 1);
    }
}

impl<T: ?Sized, S: BuildHasher> Uniquer<T, S> {
    #[inline]
    fn hash_of<Key: ?Sized + Hash>(&self, key: &Key) -> u64 {
        let mut state = self.hasher.build_hasher();
        key.hash(&mut state);
        widen(state.finish() as u32)
    }

    /// Finds the value that `key` stands for.
    #[inline]
    pub fn get<Key: ?Sized + Hash + Equivalent<T>>(&self, key: &Key) -> Option<&Unique<T>> {
        self.entries.find(self.hash_of(key), |stored| key.equivalent(stored))
    }

    /// Finds a value, or else stores a clone of it.
    #[inline]
    pub fn intern(&mut self, key: &T) -> &Unique<T>
    where
        T: Internable,
    {
        self.find_or_insert(self.hash_of(key), |stored| key.is_same(stored), || key.to_source())
    }

    /// Finds the value that `key` stands for, or else stores the one that `make` gives.
    #[inline]
    pub fn intern_with<Key, Source>(&mut self, key: &Key, make: impl FnOnce() -> Source) -> &Unique<T>
    where
        Key: ?Sized + Hash + Equivalent<T>,
        Source: IntoPlace<T>,
    {
        self.find_or_insert(self.hash_of(key), |stored| key.equivalent(stored), make)
    }

    #[inline(always)]
    fn find_or_insert<Source: IntoPlace<T>>(
        &mut self,
        hash: u64,
        is_wanted: impl Fn(&T) -> bool,
        make: impl FnOnce() -> Source,
    ) -> &Unique<T> {
        match self.entries.find_entry(hash, |stored| is_wanted(stored)) {
            Ok(found) => found.into_mut(),
            Err(absent) => Self::insert(absent.into_table(), hash, make),
        }
    }

    /// Out of line, so that a hit is small enough to inline.
    #[inline(never)]
    fn insert<Source: IntoPlace<T>>(
        entries: &mut HashTable<Unique<T>>,
        hash: u64,
        make: impl FnOnce() -> Source,
    ) -> &Unique<T> {
        if entries.len() == entries.capacity() && entries.len() < LARGE {
            entries.reserve(3 * entries.len(), Unique::cached_hash);
        }
        let handle = Unique(Stored::new(Cell::new(hash as u32), make()));
        entries.insert_unique(hash, handle, Unique::cached_hash).into_mut()
    }

    /// Files a value anew after it has changed through its own cells, as every handle to it has seen.
    ///
    /// Returns the handle to use from now on: this one, or that of an equal value that was already there.
    pub fn reunique(&mut self, handle: Unique<T>) -> &Unique<T>
    where
        T: Hash + Eq,
    {
        self.remove(&handle);
        let hash = self.hash_of::<T>(&handle);
        match self.entries.entry(hash, |stored| **stored == *handle, Unique::cached_hash) {
            Entry::Occupied(equal) => equal.into_mut(),
            Entry::Vacant(vacant) => {
                handle.0.set(hash as u32);
                vacant.insert(handle).into_mut()
            }
        }
    }

    /// Changes a value and uniques the result. Other handles keep the old value, in the set; if there are none, the
    /// change is made in place.
    pub fn update(&mut self, mut handle: Unique<T>, change: impl FnOnce(&mut T)) -> &Unique<T>
    where
        T: Internable,
    {
        if Stored::strong_count(&handle.0) == 2 {
            self.remove(&handle);
        }
        if Stored::strong_count(&handle.0) != 1 {
            handle = Unique(Stored::new(Cell::new(0), T::to_source(&handle)));
        }
        change(Stored::get_mut(&mut handle.0).expect("no other handle is left").1);
        self.reunique(handle)
    }
}
