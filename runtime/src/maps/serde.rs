//! Writes and reads the map and the set as serde does std's.

use core::fmt;
use core::hash::Hash;
use core::marker::PhantomData;

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{HashMap, HashSet};
use crate::forms::serde::MOST_PROMISED;

serde_map!(HashMap where Eq Hash, with HashMap::with_capacity);

impl<T: Serialize> Serialize for HashSet<T> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self)
    }
}

struct Reader<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de> + Eq + Hash> Visitor<'de> for Reader<T> {
    type Value = HashSet<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a sequence")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut values: A) -> Result<HashSet<T>, A::Error> {
        let mut set = HashSet::with_capacity(values.size_hint().unwrap_or(0).min(MOST_PROMISED));
        while let Some(value) = values.next_element()? {
            set.insert(value);
        }
        Ok(set)
    }
}

impl<'de, T: Deserialize<'de> + Eq + Hash> Deserialize<'de> for HashSet<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Reader(PhantomData))
    }
}
