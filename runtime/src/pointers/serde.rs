//! Writes and reads the pooled pointers as serde does std's: as their value.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Box, Counted, Global};

macro_rules! as_value {
    ($([$($generics:tt)*] $pointer:ty;)*) => {$(
        impl<T: ?Sized + Serialize, $($generics)*> Serialize for $pointer {
            #[inline]
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                T::serialize(self, serializer)
            }
        }

        impl<'de, T: Deserialize<'de>, $($generics)*> Deserialize<'de> for $pointer {
            #[inline]
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                T::deserialize(deserializer).map(Self::new)
            }
        }
    )*};
}

as_value! {
    [] Box<T>;
    [C: Global] Counted<T, C>;
}
