//! The ways to walk a map.

/// An iterator over `$list` or over `grown`'s iterator of that name. `$part` picks the item from an entry, and `shows`
/// lists what that is made of. The macro `$more` adds methods and traits, given the iterator's name.
macro_rules! iterators {
    ($more:ident; $($name:ident<$($life:lifetime)?>: $item:ty = $list:ty, $entry:pat => $part:expr, shows $($shown:ident)*;)*) => {$(
        #[doc = concat!("As std's `", stringify!($name), "`.")]
        pub struct $name<$($life,)? K, V>(Form<$list, grown::$name<$($life,)? K, V>>);

        impl<$($life,)? K, V> Iterator for $name<$($life,)? K, V> {
            type Item = $item;

            #[inline]
            fn next(&mut self) -> Option<$item> {
                by_form!(&mut self.0, list => list.next().map(|$entry| $part), grown => grown.next())
            }

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                by_form!(&self.0, list => list.size_hint(), grown => grown.size_hint())
            }

            $more!(methods of $name);
        }

        $more!(traits of $name<$($life)?>, $entry => $part);

        impl<$($life,)? K, V> ExactSizeIterator for $name<$($life,)? K, V> {}
        impl<$($life,)? K, V> core::iter::FusedIterator for $name<$($life,)? K, V> {}

        impl<$($life,)? K, V> core::fmt::Debug for $name<$($life,)? K, V> where $($shown: core::fmt::Debug),* {
            #[allow(clippy::borrow_deref_ref)]
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                by_form!(&self.0,
                    list => f.debug_list().entries(list.as_slice().iter().map(|$entry| $part)).finish(),
                    grown => grown.fmt(f),
                )
            }
        }
    )*};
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

/// Methods that start the list's iterator `$walk`, or std's of their own name.
macro_rules! starts {
    ($(fn $method:ident($this:ident: $receiver:ty) -> $name:ident<$($life:lifetime)?> = $form:expr, $walk:ident;)*) => {$(
        #[doc = concat!("As std's `", stringify!($method), "`.")]
        #[inline]
        pub fn $method($this: $receiver) -> $name<$($life,)? K, V> {
            $name(by_form!($form, list => Form::List(list.$walk()), grown => Form::Grown(grown.$method())))
        }
    )*};
}

/// Declares a map's iterators, and the methods that start them. Old Rust asks for the bounds in some of those.
macro_rules! walks {
    ($map:ident, $more:ident $(, $bound:ident)*) => {
        iterators! {
            $more;
            Iter<'a>: (&'a K, &'a V) = core::slice::Iter<'a, (K, V)>, (key, value) => (key, value), shows K V;
            IterMut<'a>: (&'a K, &'a mut V) = core::slice::IterMut<'a, (K, V)>, (key, value) => (&*key, value), shows K V;
            IntoIter<>: (K, V) = crate::buffers::IntoIter<(K, V)>, entry => entry, shows K V;
            Keys<'a>: &'a K = core::slice::Iter<'a, (K, V)>, (key, _) => key, shows K;
            Values<'a>: &'a V = core::slice::Iter<'a, (K, V)>, (_, value) => value, shows V;
            ValuesMut<'a>: &'a mut V = core::slice::IterMut<'a, (K, V)>, (_, value) => value, shows V;
            IntoKeys<>: K = crate::buffers::IntoIter<(K, V)>, (key, _) => key, shows K;
            IntoValues<>: V = crate::buffers::IntoIter<(K, V)>, (_, value) => value, shows V;
        }

        clonable!(Iter Keys Values);

        impl<K, V> $map<K, V> {
            starts! {
                fn iter(self: &Self) -> Iter<'_> = &self.0, iter;
                fn iter_mut(self: &mut Self) -> IterMut<'_> = &mut self.0, iter_mut;
                fn keys(self: &Self) -> Keys<'_> = &self.0, iter;
                fn values(self: &Self) -> Values<'_> = &self.0, iter;
                fn values_mut(self: &mut Self) -> ValuesMut<'_> = &mut self.0, iter_mut;
            }
        }

        impl<K: $($bound +)*, V> $map<K, V> {
            starts! {
                fn into_keys(self: Self) -> IntoKeys<> = self.0, into_iter;
                fn into_values(self: Self) -> IntoValues<> = self.0, into_iter;
            }
        }

        impl<K, V> IntoIterator for $map<K, V> {
            type Item = (K, V);
            type IntoIter = IntoIter<K, V>;

            #[inline]
            fn into_iter(self) -> IntoIter<K, V> {
                IntoIter(by_form!(self.0, list => Form::List(list.into_iter()), grown => Form::Grown(grown.into_iter())))
            }
        }

        impl<'a, K, V> IntoIterator for &'a $map<K, V> {
            type Item = (&'a K, &'a V);
            type IntoIter = Iter<'a, K, V>;

            #[inline]
            fn into_iter(self) -> Iter<'a, K, V> {
                self.iter()
            }
        }

        impl<'a, K, V> IntoIterator for &'a mut $map<K, V> {
            type Item = (&'a K, &'a mut V);
            type IntoIter = IterMut<'a, K, V>;

            #[inline]
            fn into_iter(self) -> IterMut<'a, K, V> {
                self.iter_mut()
            }
        }
    };
}
