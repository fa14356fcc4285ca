//! Methods that are found by name, and call sites that remember what they found.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use core::cell::Cell;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Names a table's contents: tables with the same version hold the same methods. Zero stands for the empty table.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Version(u64);

impl Version {
    const EMPTY: Version = Version(0);

    fn fresh() -> Version {
        // Relaxed, as only uniqueness matters. Sixty-four bits never wrap.
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Version(NEXT.fetch_add(1, Relaxed))
    }
}

/// Methods by name. `M` is usually a function pointer.
///
/// ```
/// use alloctune::MethodTable;
///
/// let mut table: MethodTable<fn(i32) -> i32> = MethodTable::new();
/// table.insert("negate", |n| -n);
/// assert_eq!(table.get("negate").map(|method| method(4)), Some(-4));
/// ```
#[derive(Clone, Debug)]
pub struct MethodTable<M> {
    version: Version,
    methods: BTreeMap<Box<str>, M>,
}

impl<M: Copy> MethodTable<M> {
    /// A table with no methods.
    pub fn new() -> Self {
        MethodTable { version: Version::EMPTY, methods: BTreeMap::new() }
    }

    /// Defines a method, and returns the one that it replaces.
    pub fn insert(&mut self, name: &str, method: M) -> Option<M> {
        self.version = Version::fresh();
        self.methods.insert(name.into(), method)
    }

    /// Removes a method, and returns it.
    pub fn remove(&mut self, name: &str) -> Option<M> {
        let removed = self.methods.remove(name)?;
        self.version = Version::fresh();
        Some(removed)
    }

    /// Looks a method up, with no cache.
    pub fn get(&self, name: &str) -> Option<M> {
        self.methods.get(name).copied()
    }

    /// The methods, in the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, M)> {
        self.methods.iter().map(|(name, &method)| (&**name, method))
    }
}

impl<M: Copy> Default for MethodTable<M> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a, M: Copy> FromIterator<(&'a str, M)> for MethodTable<M> {
    fn from_iter<I: IntoIterator<Item = (&'a str, M)>>(methods: I) -> Self {
        let methods = methods.into_iter().map(|(name, method)| (name.into(), method)).collect();
        MethodTable { version: Version::fresh(), methods }
    }
}

/// One call site's memory of a method, in the last four tables that it saw. A hit in the latest costs one comparison.
///
/// It notices any change to a table, and may outlive the tables.
///
/// ```
/// use alloctune::{InlineCache, MethodTable};
///
/// let mut table: MethodTable<fn() -> &'static str> = MethodTable::new();
/// let greet = InlineCache::new("greet");
/// table.insert("greet", || "hello");
/// assert_eq!(greet.get(&table).unwrap()(), "hello");
/// table.insert("greet", || "hej");
/// assert_eq!(greet.get(&table).unwrap()(), "hej");
/// ```
pub struct InlineCache<M, Name = &'static str> {
    seen: [Cell<(Version, Option<M>)>; 4],
    name: Name,
}

impl<M: Copy, Name: AsRef<str>> InlineCache<M, Name> {
    /// A call site for the method with that name.
    pub const fn new(name: Name) -> Self {
        let unseen = (Version::EMPTY, None);
        InlineCache { seen: [Cell::new(unseen), Cell::new(unseen), Cell::new(unseen), Cell::new(unseen)], name }
    }

    /// Returns what [`MethodTable::get`] would.
    #[inline]
    pub fn get(&self, table: &MethodTable<M>) -> Option<M> {
        for entry in &self.seen {
            let (version, method) = entry.get();
            if version == table.version {
                return method;
            }
        }
        self.look_up(table)
    }

    #[cold]
    fn look_up(&self, table: &MethodTable<M>) -> Option<M> {
        let method = table.get(self.name.as_ref());
        self.seen.iter().fold((table.version, method), |newer, entry| entry.replace(newer));
        method
    }
}
