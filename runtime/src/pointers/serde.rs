//! Writes and reads the pooled pointers as serde does std's: as their value.

use super::{Box, Counted, Global};

/// Takes what `T` need not be in order to be written, the other parameters, and a pointer to `T`.
macro_rules! serialize_as_value {
    ([$($relaxed:tt)*] [$($generics:tt)*] $pointer:ty) => {
        impl<T: ::serde::Serialize $($relaxed)*, $($generics)*> ::serde::Serialize for $pointer {
            #[inline]
            fn serialize<S: ::serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                T::serialize(self, serializer)
            }
        }

        impl<'de, T: ::serde::Deserialize<'de>, $($generics)*> ::serde::Deserialize<'de> for $pointer {
            #[inline]
            fn deserialize<D: ::serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                T::deserialize(deserializer).map(Self::new)
            }
        }
    };
}

serialize_as_value!([+ ?Sized] [] Box<T>);
serialize_as_value!([+ ?Sized] [C: Global] Counted<T, C>);
