//! Writes and reads the recycled buffers exactly as serde does std's.

use alloc::string::String as StdString;
use alloc::vec::Vec as StdVec;
use core::fmt;
use core::marker::PhantomData;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{Error, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{room, String, Vec};

impl<T: Serialize> Serialize for Vec<T> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_std().serialize(serializer)
    }
}

struct Elements<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Elements<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a sequence")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<Vec<T>, A::Error> {
        let promised = elements.size_hint().unwrap_or(0);
        // serde has its own way with a hint that may lie.
        if !room::is_small::<T>(promised) {
            return StdVec::deserialize(SeqAccessDeserializer::new(elements)).map(Vec::from_std);
        }
        let mut all = Vec::with_capacity(promised);
        while let Some(element) = elements.next_element()? {
            all.push(element);
        }
        Ok(all)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Vec<T> {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Elements(PhantomData))
    }
}

impl Serialize for String {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_std().serialize(serializer)
    }
}

struct Text;

impl<'de> Visitor<'de> for Text {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    #[inline]
    fn visit_str<E: Error>(self, text: &str) -> Result<String, E> {
        Ok(text.into())
    }

    #[inline]
    fn visit_string<E: Error>(self, text: StdString) -> Result<String, E> {
        Ok(String::from_std(text))
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<String, E> {
        core::str::from_utf8(bytes).map(String::from).map_err(|_| E::invalid_value(Unexpected::Bytes(bytes), &self))
    }

    fn visit_byte_buf<E: Error>(self, bytes: StdVec<u8>) -> Result<String, E> {
        StdString::from_utf8(bytes).map(String::from_std).or_else(|error| self.visit_bytes(error.as_bytes()))
    }
}

impl<'de> Deserialize<'de> for String {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_string(Text)
    }
}
