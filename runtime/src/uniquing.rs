//! One copy of each distinct value, so that equal values compare by pointer.

use crate::{CloneIntoPlace, FusedSc, IntoPlace};
use core::cell::Cell;
use core::fmt;
use core::hash::{BuildHasher, Hash, Hasher};
use core::ops::Deref;
use hashbrown::hash_table::{Entry, HashTable};
use hashbrown::DefaultHashBuilder;

pub use hashbrown::Equivalent;

/// A handle to a value of a [`Uniquer`], which see for an example. It is one word, compares and hashes by address, and
/// keeps the value alive even after it is removed.
pub struct Unique<T: ?Sized>(FusedSc<Cell<u64>, T>);

impl<T: ?Sized> Unique<T> {
    /// The hash of the value when it was last uniqued.
    #[inline]
    pub fn cached_hash(this: &Self) -> u64 {
        this.0.get()
    }
}

impl<T: ?Sized> Deref for Unique<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        FusedSc::tail(&self.0)
    }
}

impl<T: ?Sized> Clone for Unique<T> {
    #[inline]
    fn clone(&self) -> Self {
        Unique(self.0.clone())
    }
}

impl<T: ?Sized> PartialEq for Unique<T> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        FusedSc::ptr_eq(&self.0, &other.0)
    }
}

impl<T: ?Sized> Eq for Unique<T> {}

impl<T: ?Sized> Hash for Unique<T> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_ptr().hash(state);
    }
}

impl<T: ?Sized + fmt::Debug> fmt::Debug for Unique<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

impl<T: ?Sized + fmt::Display> fmt::Display for Unique<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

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
        self.entries.retain(|stored| FusedSc::strong_count(&stored.0) > 1);
    }
}

impl<T: ?Sized, S: BuildHasher> Uniquer<T, S> {
    #[inline]
    fn hash_of<Key: ?Sized + Hash>(&self, key: &Key) -> u64 {
        let mut state = self.hasher.build_hasher();
        key.hash(&mut state);
        state.finish()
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
        T: Hash + Eq + CloneIntoPlace,
    {
        self.intern_with(key, || key.to_source())
    }

    /// Finds the value that `key` stands for, or else stores the one that `make` gives.
    #[inline]
    pub fn intern_with<Key, Source>(&mut self, key: &Key, make: impl FnOnce() -> Source) -> &Unique<T>
    where
        Key: ?Sized + Hash + Equivalent<T>,
        Source: IntoPlace<T>,
    {
        let hash = self.hash_of(key);
        match self.entries.find_entry(hash, |stored| key.equivalent(stored)) {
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
        let handle = Unique(FusedSc::new(Cell::new(hash), make()));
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
                handle.0.set(hash);
                vacant.insert(handle).into_mut()
            }
        }
    }

    /// Changes a value and uniques the result. Other handles keep the old value, in the set; if there are none, the
    /// change is made in place.
    pub fn update(&mut self, mut handle: Unique<T>, change: impl FnOnce(&mut T)) -> &Unique<T>
    where
        T: Hash + Eq + CloneIntoPlace,
    {
        if FusedSc::strong_count(&handle.0) == 2 {
            self.remove(&handle);
        }
        if FusedSc::strong_count(&handle.0) != 1 {
            handle = Unique(FusedSc::new(Cell::new(0), T::to_source(&handle)));
        }
        change(FusedSc::get_mut(&mut handle.0).expect("no other handle is left").1);
        self.reunique(handle)
    }
}
