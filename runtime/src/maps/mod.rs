//! std's `HashMap` and `HashSet`, with a cheap hash for as long as they are small.
//!
//! SipHash keeps an attacker from making many keys collide, which a small map does not have. So these hash cheaply, with
//! a random seed, up to [`MOST_QUICK_ENTRIES`], and from there on as std's do. Nothing lends out the inner table, since
//! it could then outgrow the limit unseen.
//!
//! This module builds on Rust 1.56, beside the buffers.

/// std's table of 256 slots is full with this many, so the change of hash takes the place of a growth.
const MOST_QUICK_ENTRIES: usize = 224;

/// As in std, half of the keys may be in a map already.
#[inline]
pub(crate) fn room_to_extend(is_empty: bool, items: &impl Iterator) -> usize {
    let promised = items.size_hint().0;
    if is_empty {
        promised
    } else {
        promised - promised / 2
    }
}

/// Methods that do what the inner table's do.
macro_rules! forward {
    ($(fn $name:ident$([$($generics:tt)*])?($this:ident: $receiver:ty $(, $arg:ident: $ty:ty)*) $(-> $result:ty)?
        $(where [$($bounds:tt)*])?;)*) => {$(
        #[doc = concat!("As std's `", stringify!($name), "`.")]
        #[inline]
        pub fn $name$(<$($generics)*>)?($this: $receiver $(, $arg: $ty)*) $(-> $result)? $(where $($bounds)*)? {
            $this.0.$name($($arg),*)
        }
    )*};
}

/// What a map and a set have in common. `$item` is what they iterate over.
macro_rules! table {
    ($own:ident<$key:ident $(, $value:ident)?> of $item:ty, in $module:ident) => {
        impl<$key $(, $value)?> $own<$key $(, $value)?> {
            /// An empty one, which allocates nothing.
            #[inline]
            pub fn new() -> Self {
                Self($module::$own::with_hasher(Secrets::quick()))
            }

            /// An empty one with room for at least `capacity` entries.
            #[inline]
            pub fn with_capacity(capacity: usize) -> Self {
                let secrets = if capacity > super::MOST_QUICK_ENTRIES { Secrets::strong() } else { Secrets::quick() };
                Self($module::$own::with_capacity_and_hasher(capacity, secrets))
            }

            forward! {
                fn len(self: &Self) -> usize;
                fn is_empty(self: &Self) -> bool;
                fn clear(self: &mut Self);
                fn iter(self: &Self) -> $module::Iter<'_, $key $(, $value)?>;
                fn drain(self: &mut Self) -> $module::Drain<'_, $key $(, $value)?>;
            }
        }

        impl<$key: Eq + Hash $(, $value)?> $own<$key $(, $value)?> {
            /// Makes room for `more` entries.
            pub fn reserve(&mut self, more: usize) {
                self.admit(more);
                self.0.reserve(more);
            }

            forward! {
                fn shrink_to_fit(self: &mut Self);
            }

            /// Comes before all that adds entries.
            #[inline(always)]
            fn admit(&mut self, more: usize) {
                let length = self.0.len().saturating_add(more);
                if self.0.hasher().is_quick() && length > super::MOST_QUICK_ENTRIES {
                    self.strengthen(length);
                }
            }

            #[cold]
            #[inline(never)]
            fn strengthen(&mut self, length: usize) {
                let strong = $module::$own::with_capacity_and_hasher(length, Secrets::strong());
                let quick = core::mem::replace(&mut self.0, strong);
                self.0.extend(quick);
            }
        }

        impl<$key $(, $value)?> Default for $own<$key $(, $value)?> {
            #[inline]
            fn default() -> Self {
                Self::new()
            }
        }

        impl<$key: Clone $(, $value: Clone)?> Clone for $own<$key $(, $value)?> {
            #[inline]
            fn clone(&self) -> Self {
                Self(self.0.clone())
            }

            #[inline]
            fn clone_from(&mut self, source: &Self) {
                self.0.clone_from(&source.0);
            }
        }

        impl<$key: fmt::Debug $(, $value: fmt::Debug)?> fmt::Debug for $own<$key $(, $value)?> {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }

        impl<$key: Eq + Hash $(, $value: PartialEq)?> PartialEq for $own<$key $(, $value)?> {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.0 == other.0
            }
        }

        impl<$key: Eq + Hash $(, $value: Eq)?> Eq for $own<$key $(, $value)?> {}

        impl<$key: Eq + Hash $(, $value)?> Extend<$item> for $own<$key $(, $value)?> {
            fn extend<I: IntoIterator<Item = $item>>(&mut self, items: I) {
                let items = items.into_iter();
                self.reserve(super::room_to_extend(self.is_empty(), &items));
                items.for_each(|item| self.add(item));
            }
        }

        impl<$key: Eq + Hash $(, $value)?> FromIterator<$item> for $own<$key $(, $value)?> {
            fn from_iter<I: IntoIterator<Item = $item>>(items: I) -> Self {
                let mut table = Self::new();
                table.extend(items);
                table
            }
        }

        impl<$key: Eq + Hash $(, $value)?, const N: usize> From<[$item; N]> for $own<$key $(, $value)?> {
            fn from(items: [$item; N]) -> Self {
                Self::from_iter(items)
            }
        }

        impl<$key $(, $value)?> IntoIterator for $own<$key $(, $value)?> {
            type Item = $item;
            type IntoIter = $module::IntoIter<$key $(, $value)?>;

            #[inline]
            fn into_iter(self) -> Self::IntoIter {
                self.0.into_iter()
            }
        }

        impl<'a, $key $(, $value)?> IntoIterator for &'a $own<$key $(, $value)?> {
            type Item = <Self::IntoIter as Iterator>::Item;
            type IntoIter = $module::Iter<'a, $key $(, $value)?>;

            #[inline]
            fn into_iter(self) -> Self::IntoIter {
                self.0.iter()
            }
        }
    };
}

mod hashing;
mod map;
#[cfg(feature = "serde")]
mod serde;
mod set;

pub use map::HashMap;
pub use set::HashSet;
