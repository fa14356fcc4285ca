//! The methods and traits that follow from a way to search the list.

/// Implements a map for keys with these bounds. Its module has `MOST_LISTED`, the functions `search` and `place`, and
/// the method `outgrow`.
macro_rules! listed_map {
    ($map:ident where $($bound:ident)*) => {
        impl<K, V> $map<K, V> {
            /// An empty one, which allocates nothing.
            #[inline]
            #[must_use]
            pub const fn new() -> Self {
                $map(Form::List(List::new()))
            }

            /// As std's `len`.
            #[inline]
            pub fn len(&self) -> usize {
                by_form!(&self.0, list => list.len(), grown => grown.len())
            }

            /// As std's `is_empty`.
            #[inline]
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }
        }

        impl<K: $($bound +)*, V> $map<K, V> {
            /// As std's `get_key_value`.
            #[inline]
            pub fn get_key_value<Q: ?Sized $(+ $bound)*>(&self, key: &Q) -> Option<(&K, &V)>
            where
                K: Borrow<Q>,
            {
                by_form!(&self.0,
                    list => search(list, key).ok().map(|at| (&list[at].0, &list[at].1)),
                    grown => grown.get_key_value(key),
                )
            }

            /// As std's `get`.
            #[inline]
            pub fn get<Q: ?Sized $(+ $bound)*>(&self, key: &Q) -> Option<&V>
            where
                K: Borrow<Q>,
            {
                self.get_key_value(key).map(|(_, value)| value)
            }

            /// As std's `contains_key`.
            #[inline]
            pub fn contains_key<Q: ?Sized $(+ $bound)*>(&self, key: &Q) -> bool
            where
                K: Borrow<Q>,
            {
                self.get_key_value(key).is_some()
            }

            /// As std's `get_mut`.
            #[inline]
            pub fn get_mut<Q: ?Sized $(+ $bound)*>(&mut self, key: &Q) -> Option<&mut V>
            where
                K: Borrow<Q>,
            {
                by_form!(&mut self.0, list => search(list, key).ok().map(|at| &mut list[at].1), grown => grown.get_mut(key))
            }

            /// As std's `remove`.
            pub fn remove<Q: ?Sized $(+ $bound)*>(&mut self, key: &Q) -> Option<V>
            where
                K: Borrow<Q>,
            {
                by_form!(&mut self.0, list => search(list, key).ok().map(|at| list.remove(at).1), grown => grown.remove(key))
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
                    self.outgrow();
                }
                by_form!(&mut self.0,
                    list => match place(list, &key) {
                        Ok(at) => Entry::Occupied(OccupiedEntry(Form::List((list, at)))),
                        Err(at) => Entry::Vacant(VacantEntry(Form::List((list, at, key)))),
                    },
                    grown => Entry::in_grown(grown.entry(key)),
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
                    grown => grown.retain(keeps),
                )
            }
        }

        impl<K, V> Default for $map<K, V> {
            #[inline]
            fn default() -> Self {
                Self::new()
            }
        }

        impl<K: core::fmt::Debug, V: core::fmt::Debug> core::fmt::Debug for $map<K, V> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_map().entries(self).finish()
            }
        }

        impl<K: Borrow<Q> $(+ $bound)*, Q: ?Sized $(+ $bound)*, V> core::ops::Index<&Q> for $map<K, V> {
            type Output = V;

            #[inline]
            #[track_caller]
            fn index(&self, key: &Q) -> &V {
                self.get(key).expect("no entry found for key")
            }
        }

        impl<K: $($bound +)*, V, const N: usize> From<[(K, V); N]> for $map<K, V> {
            fn from(entries: [(K, V); N]) -> Self {
                Self::from_iter(entries)
            }
        }
    };
}
