//! The conversions to and from std's `Vec` and `String`, and those that std offers for them.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::rc::Rc;
use alloc::string::String as StdString;
#[cfg(feature = "std")]
use alloc::sync::Arc;
use alloc::vec::Vec as StdVec;

use super::{String, Vec};

macro_rules! convert_buffers {
    ($([$($generics:tt)*] $source:ty => $target:ty, |$value:ident| $result:expr;)*) => {$(
        impl<$($generics)*> From<$source> for $target {
            #[inline]
            fn from($value: $source) -> Self {
                $result
            }
        }
    )*};
}

convert_buffers! {
    [] StdString => String, |text| String::from_std(text);
    [] String => StdString, |text| text.into_std();
    [T] StdVec<T> => Vec<T>, |elements| Vec::from_std(elements);
    [T] Vec<T> => StdVec<T>, |elements| elements.into_std();
    [] &String => String, |text| text.clone();
    [] &StdString => String, |text| text.as_str().into();
    [] char => String, |letter| core::iter::once(letter).collect();
    [] Box<str> => String, |text| String::from_std(text.into());
    [] Cow<'_, str> => String, |text| match text {
        Cow::Borrowed(text) => text.into(),
        Cow::Owned(text) => String::from_std(text),
    };
    [] &String => StdString, |text| text.as_str().into();
    [] String => Box<str>, |text| text.into_std().into();
    [] String => Rc<str>, |text| text.as_str().into();
    [] String => Cow<'_, str>, |text| text.into_std().into();
    [] String => StdVec<u8>, |text| text.into_bytes();
    [] String => Vec<u8>, |text| Vec::from_std(text.into_bytes());
    [] StdString => Vec<u8>, |text| Vec::from_std(text.into_bytes());
    [] &str => Vec<u8>, |text| text.as_bytes().into();
    [T, const N: usize] [T; N] => Vec<T>, |elements| Vec::from_array(elements);
    [T] Box<[T]> => Vec<T>, |elements| Vec::from_std(elements.into());
    [T] VecDeque<T> => Vec<T>, |elements| Vec::from_std(elements.into());
    [T] Vec<T> => Box<[T]>, |elements| elements.into_std().into();
    [T] Vec<T> => Rc<[T]>, |elements| elements.into_std().into();
    [T] Vec<T> => VecDeque<T>, |elements| elements.into_std().into();
}

impl core::str::FromStr for String {
    type Err = core::convert::Infallible;

    #[inline]
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(text.into())
    }
}

#[cfg(feature = "std")]
convert_buffers! {
    [] String => Arc<str>, |text| text.as_str().into();
    [T] Vec<T> => Arc<[T]>, |elements| elements.into_std().into();
}
