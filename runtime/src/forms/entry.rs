//! The place of one key in a map.

/// Declares the entry types over those of the module `grown`, for keys with these bounds.
macro_rules! entries {
    ($($bound:ident)*) => {
        /// As std's `Entry`.
        pub enum Entry<'a, K, V> {
            /// The key is not in the map.
            Vacant(VacantEntry<'a, K, V>),
            /// The key is in the map.
            Occupied(OccupiedEntry<'a, K, V>),
        }

        type Gap<'a, K, V> = (&'a mut List<K, V>, usize, K);
        type Match<'a, K, V> = (&'a mut List<K, V>, usize);

        /// As std's `VacantEntry`.
        pub struct VacantEntry<'a, K, V>(Form<Gap<'a, K, V>, grown::VacantEntry<'a, K, V>>);

        /// As std's `OccupiedEntry`.
        pub struct OccupiedEntry<'a, K, V>(Form<Match<'a, K, V>, grown::OccupiedEntry<'a, K, V>>);

        impl<'a, K: $($bound +)*, V> Entry<'a, K, V> {
            #[inline]
            fn in_grown(entry: grown::Entry<'a, K, V>) -> Self {
                match entry {
                    grown::Entry::Vacant(entry) => Entry::Vacant(VacantEntry(Form::Grown(entry))),
                    grown::Entry::Occupied(entry) => Entry::Occupied(OccupiedEntry(Form::Grown(entry))),
                }
            }

            /// As std's `or_insert`.
            #[inline]
            pub fn or_insert(self, value: V) -> &'a mut V {
                self.or_insert_with(|| value)
            }

            /// As std's `or_insert_with`.
            #[inline]
            pub fn or_insert_with<F: FnOnce() -> V>(self, make: F) -> &'a mut V {
                self.or_insert_with_key(|_| make())
            }

            /// As std's `or_insert_with_key`.
            #[inline]
            pub fn or_insert_with_key<F: FnOnce(&K) -> V>(self, make: F) -> &'a mut V {
                match self {
                    Entry::Vacant(entry) => {
                        let value = make(entry.key());
                        entry.insert(value)
                    }
                    Entry::Occupied(entry) => entry.into_mut(),
                }
            }

            /// As std's `key`.
            #[inline]
            pub fn key(&self) -> &K {
                match self {
                    Entry::Vacant(entry) => entry.key(),
                    Entry::Occupied(entry) => entry.key(),
                }
            }

            /// As std's `or_default`.
            #[inline]
            pub fn or_default(self) -> &'a mut V
            where
                V: Default,
            {
                self.or_insert_with(V::default)
            }

            /// As std's `and_modify`.
            #[inline]
            pub fn and_modify<F: FnOnce(&mut V)>(mut self, change: F) -> Self {
                if let Entry::Occupied(entry) = &mut self {
                    change(entry.get_mut());
                }
                self
            }
        }

        impl<'a, K: $($bound +)*, V> VacantEntry<'a, K, V> {
            /// As std's `key`.
            #[inline]
            pub fn key(&self) -> &K {
                by_form!(&self.0, (_, _, key) => key, entry => entry.key())
            }

            /// As std's `into_key`.
            #[inline]
            pub fn into_key(self) -> K {
                by_form!(self.0, (_, _, key) => key, entry => entry.into_key())
            }

            /// As std's `insert`.
            #[inline(always)]
            pub fn insert(self, value: V) -> &'a mut V {
                by_form!(self.0,
                    (list, at, key) => {
                        list.insert(at, (key, value));
                        &mut list[at].1
                    },
                    entry => entry.insert(value),
                )
            }
        }

        impl<'a, K: $($bound +)*, V> OccupiedEntry<'a, K, V> {
            /// As std's `key`.
            #[inline]
            pub fn key(&self) -> &K {
                by_form!(&self.0, (list, at) => &list[*at].0, entry => entry.key())
            }

            /// As std's `get`.
            #[inline]
            pub fn get(&self) -> &V {
                by_form!(&self.0, (list, at) => &list[*at].1, entry => entry.get())
            }

            /// As std's `get_mut`.
            #[inline]
            pub fn get_mut(&mut self) -> &mut V {
                by_form!(&mut self.0, (list, at) => &mut list[*at].1, entry => entry.get_mut())
            }

            /// As std's `into_mut`.
            #[inline]
            pub fn into_mut(self) -> &'a mut V {
                by_form!(self.0, (list, at) => &mut list[at].1, entry => entry.into_mut())
            }

            /// As std's `insert`.
            #[inline]
            pub fn insert(&mut self, value: V) -> V {
                core::mem::replace(self.get_mut(), value)
            }

            /// As std's `remove`.
            #[inline]
            pub fn remove(self) -> V {
                self.remove_entry().1
            }

            /// As std's `remove_entry`.
            #[inline]
            pub fn remove_entry(self) -> (K, V) {
                by_form!(self.0, (list, at) => list.remove(at), entry => entry.remove_entry())
            }
        }
    };
}
