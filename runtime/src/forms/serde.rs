//! Writes and reads a map as serde does std's.

/// The most entries that room is made for in advance, since the input may lie about its length.
pub(crate) const MOST_PROMISED: usize = 1024;

/// `$make` turns a number of entries into an empty map.
macro_rules! serde_map {
    ($map:ident where $($bound:ident)*, with $make:expr) => {
        const _: () = {
            use core::marker::PhantomData;

            use ::serde::de::{MapAccess, Visitor};
            use ::serde::{Deserialize, Deserializer, Serialize, Serializer};

            impl<K: Serialize, V: Serialize> Serialize for $map<K, V> {
                #[inline]
                fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    serializer.collect_map(self)
                }
            }

            struct Reader<K, V>(PhantomData<(K, V)>);

            impl<'de, K: Deserialize<'de> $(+ $bound)*, V: Deserialize<'de>> Visitor<'de> for Reader<K, V> {
                type Value = $map<K, V>;

                fn expecting(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                    f.write_str("a map")
                }

                fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<$map<K, V>, A::Error> {
                    let make: fn(usize) -> $map<K, V> = $make;
                    let mut map = make(entries.size_hint().unwrap_or(0).min(crate::forms::serde::MOST_PROMISED));
                    while let Some((key, value)) = entries.next_entry()? {
                        map.insert(key, value);
                    }
                    Ok(map)
                }
            }

            impl<'de, K: Deserialize<'de> $(+ $bound)*, V: Deserialize<'de>> Deserialize<'de> for $map<K, V> {
                fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    deserializer.deserialize_map(Reader(PhantomData))
                }
            }
        };
    };
}
