//! The ways to walk a map.

use alloc::collections::btree_map as tree;
use core::iter::FusedIterator;
use core::panic::{RefUnwindSafe, UnwindSafe};
use core::{fmt, slice};

use super::{BTreeMap, Form};
use crate::buffers;

/// An iterator over `$list` or over std's iterator of that name. `$part` picks the item from an entry, and
/// `shows` lists what that is made of. With `sorted`, the items come in order.
macro_rules! iterators {
    ($(
        $name:ident<$($life:lifetime)?>: $item:ty = $list:ty, $entry:pat => $part:expr, shows $($shown:ident)* $(, $sorted:ident)?;
    )*) => {$(
        #[doc = concat!("As std's `", stringify!($name), "`.")]
        pub struct $name<$($life,)? K, V>(Form<$list, tree::$name<$($life,)? K, V>>);

        impl<$($life,)? K, V> Iterator for $name<$($life,)? K, V> {
            type Item = $item;

            #[inline]
            fn next(&mut self) -> Option<$item> {
                by_form!(&mut self.0, list => list.next().map(|$entry| $part), tree => tree.next())
            }

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                by_form!(&self.0, list => list.size_hint(), tree => tree.size_hint())
            }

            #[inline]
            fn last(mut self) -> Option<$item> {
                self.next_back()
            }

            $($sorted!();)?
        }

        impl<$($life,)? K, V> DoubleEndedIterator for $name<$($life,)? K, V> {
            #[inline]
            fn next_back(&mut self) -> Option<$item> {
                by_form!(&mut self.0, list => list.next_back().map(|$entry| $part), tree => tree.next_back())
            }
        }

        impl<$($life,)? K, V> ExactSizeIterator for $name<$($life,)? K, V> {}
        impl<$($life,)? K, V> FusedIterator for $name<$($life,)? K, V> {}
        impl<$($life,)? K, V> Unpin for $name<$($life,)? K, V> {}

        impl<$($life,)? K, V> fmt::Debug for $name<$($life,)? K, V> where $($shown: fmt::Debug),* {
            #[allow(clippy::borrow_deref_ref)]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                by_form!(&self.0,
                    list => f.debug_list().entries(list.as_slice().iter().map(|$entry| $part)).finish(),
                    tree => tree.fmt(f),
                )
            }
        }
    )*};
}

/// The extremes of items that come in order are found at once, as in std.
macro_rules! sorted {
    () => {
        #[inline]
        fn min(mut self) -> Option<Self::Item> {
            self.next()
        }

        #[inline]
        fn max(mut self) -> Option<Self::Item> {
            self.next_back()
        }
    };
}

iterators! {
    Iter<'a>: (&'a K, &'a V) = slice::Iter<'a, (K, V)>, (key, value) => (key, value), shows K V, sorted;
    IterMut<'a>: (&'a K, &'a mut V) = slice::IterMut<'a, (K, V)>, (key, value) => (&*key, value), shows K V, sorted;
    IntoIter<>: (K, V) = buffers::IntoIter<(K, V)>, entry => entry, shows K V;
    Keys<'a>: &'a K = slice::Iter<'a, (K, V)>, (key, _) => key, shows K, sorted;
    Values<'a>: &'a V = slice::Iter<'a, (K, V)>, (_, value) => value, shows V;
    ValuesMut<'a>: &'a mut V = slice::IterMut<'a, (K, V)>, (_, value) => value, shows V;
    IntoKeys<>: K = buffers::IntoIter<(K, V)>, (key, _) => key, shows K, sorted;
    IntoValues<>: V = buffers::IntoIter<(K, V)>, (_, value) => value, shows V;
}

macro_rules! clonable {
    ($($name:ident)*) => {$(
        impl<K, V> Clone for $name<'_, K, V> {
            #[inline]
            fn clone(&self) -> Self {
                $name(self.0.clone())
            }
        }
    )*};
}

clonable!(Iter Keys Values);

impl<K: RefUnwindSafe, V: RefUnwindSafe> UnwindSafe for IntoIter<K, V> {}
impl<K: RefUnwindSafe, V: RefUnwindSafe> UnwindSafe for IntoKeys<K, V> {}
impl<K: RefUnwindSafe, V: RefUnwindSafe> UnwindSafe for IntoValues<K, V> {}

/// Methods that start the list's iterator `$walk`, or std's of their own name.
macro_rules! starts {
    ($(fn $method:ident($this:ident: $receiver:ty) -> $name:ident<$($life:lifetime)?> = $form:expr, $walk:ident;)*) => {$(
        #[doc = concat!("As std's `", stringify!($method), "`.")]
        #[inline]
        pub fn $method($this: $receiver) -> $name<$($life,)? K, V> {
            $name(by_form!($form, list => Form::List(list.$walk()), tree => Form::Tree(tree.$method())))
        }
    )*};
}

impl<K, V> BTreeMap<K, V> {
    starts! {
        fn iter(self: &Self) -> Iter<'_> = &self.0, iter;
        fn iter_mut(self: &mut Self) -> IterMut<'_> = &mut self.0, iter_mut;
        fn keys(self: &Self) -> Keys<'_> = &self.0, iter;
        fn values(self: &Self) -> Values<'_> = &self.0, iter;
        fn values_mut(self: &mut Self) -> ValuesMut<'_> = &mut self.0, iter_mut;
        fn into_keys(self: Self) -> IntoKeys<> = self.0, into_iter;
        fn into_values(self: Self) -> IntoValues<> = self.0, into_iter;
    }
}

impl<K, V> IntoIterator for BTreeMap<K, V> {
    type Item = (K, V);
    type IntoIter = IntoIter<K, V>;

    #[inline]
    fn into_iter(self) -> IntoIter<K, V> {
        IntoIter(by_form!(self.0, list => Form::List(list.into_iter()), tree => Form::Tree(tree.into_iter())))
    }
}

impl<'a, K, V> IntoIterator for &'a BTreeMap<K, V> {
    type Item = (&'a K, &'a V);
    type IntoIter = Iter<'a, K, V>;

    #[inline]
    fn into_iter(self) -> Iter<'a, K, V> {
        self.iter()
    }
}

impl<'a, K, V> IntoIterator for &'a mut BTreeMap<K, V> {
    type Item = (&'a K, &'a mut V);
    type IntoIter = IterMut<'a, K, V>;

    #[inline]
    fn into_iter(self) -> IterMut<'a, K, V> {
        self.iter_mut()
    }
}
