//! Conversions into and out of the pooled pointers, mostly for slices and strings.

use super::raw::{cloned_slice, Emplace};
use super::{Box, Counted, Global};
use crate::pool;
use alloc::borrow::Cow;
use alloc::boxed::Box as StdBox;
use alloc::string::String;
use alloc::vec::Vec;
use core::alloc::Layout;
use core::mem::ManuallyDrop;
use core::pin::Pin;

/// Implements the conversions that std's `Box`, `Rc` and `Arc` have in common.
macro_rules! conversions {
    ($pointer:ident $(, $count:ident)?) => {
        impl<T $(, $count: Global)?> From<T> for $pointer<T $(, $count)?> {
            #[inline]
            fn from(value: T) -> Self {
                Self::new(value)
            }
        }

        impl<T: Default $(, $count: Global)?> Default for $pointer<T $(, $count)?> {
            #[inline]
            fn default() -> Self {
                Self::new(T::default())
            }
        }

        impl<T $(, $count: Global)?> Default for $pointer<[T] $(, $count)?> {
            fn default() -> Self {
                Self::from([])
            }
        }

        impl<$($count: Global)?> Default for $pointer<str $(, $count)?> {
            fn default() -> Self {
                Self::from("")
            }
        }

        impl<T, const N: usize $(, $count: Global)?> From<[T; N]> for $pointer<[T] $(, $count)?> {
            #[inline]
            fn from(items: [T; N]) -> Self {
                // SAFETY: the array is never dropped.
                unsafe { Self::moved_from(ManuallyDrop::new(items).as_slice()) }
            }
        }

        impl<T $(, $count: Global)?> FromIterator<T> for $pointer<[T] $(, $count)?> {
            fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
                Vec::from_iter(items).into()
            }
        }

        conversions!(@from [T: Clone, $($count: Global)?] $pointer<[T] $(, $count)?>,
            items: &[T] => cloned_slice(items),
            items: &mut [T] => cloned_slice(items),
            items: Cow<'_, [T]> => match items {
                Cow::Borrowed(items) => items.into(),
                Cow::Owned(items) => items.into(),
            }
        );

        conversions!(@from [$($count: Global)?] $pointer<str $(, $count)?>,
            // SAFETY: text is plain bytes.
            text: &str => unsafe { Self::moved_from(text) },
            text: &mut str => Self::from(&*text),
            text: Cow<'_, str> => match text {
                Cow::Borrowed(text) => text.into(),
                Cow::Owned(text) => text.into(),
            }
        );

        impl<$($count: Global)?> From<$pointer<str $(, $count)?>> for $pointer<[u8] $(, $count)?> {
            fn from(text: $pointer<str $(, $count)?>) -> Self {
                // SAFETY: a string has the layout of its bytes.
                unsafe { Self::from_raw($pointer::into_raw(text) as *mut [u8]) }
            }
        }

        impl<T, const N: usize $(, $count: Global)?> TryFrom<$pointer<[T] $(, $count)?>> for $pointer<[T; N] $(, $count)?> {
            type Error = $pointer<[T] $(, $count)?>;

            fn try_from(items: $pointer<[T] $(, $count)?>) -> Result<Self, Self::Error> {
                if items.len() != N {
                    return Err(items);
                }
                // SAFETY: an array has the layout of a slice of its length.
                Ok(unsafe { Self::from_raw($pointer::into_raw(items) as *mut [T; N]) })
            }
        }
    };
    (@from $generics:tt $target:ty, $($name:ident: $source:ty => $body:expr),*) => {
        $(conversions!(@one $generics $target, $name: $source => $body);)*
    };
    (@one [$($generics:tt)*] $target:ty, $name:ident: $source:ty => $body:expr) => {
        impl<$($generics)*> From<$source> for $target {
            #[inline]
            fn from($name: $source) -> Self {
                $body
            }
        }
    };
}

conversions!(Box);
conversions!(Counted, C);

fn moved_from_vec<T, P: Emplace<[T]>>(mut items: Vec<T>) -> P {
    // SAFETY: the vector forgets the items that were moved.
    unsafe {
        let moved = P::moved_from(&items);
        items.set_len(0);
        moved
    }
}

fn moved_from_std<T: ?Sized, P: Emplace<T>>(boxed: StdBox<T>) -> P {
    // SAFETY: the original is freed as a `ManuallyDrop`, which has the same layout and drops nothing.
    unsafe {
        let moved = P::moved_from(&boxed);
        drop(StdBox::from_raw(StdBox::into_raw(boxed) as *mut ManuallyDrop<T>));
        moved
    }
}

impl<T: ?Sized> From<StdBox<T>> for Box<T> {
    fn from(boxed: StdBox<T>) -> Self {
        if pool::serves(Layout::for_value::<T>(&boxed)) {
            return moved_from_std(boxed);
        }
        // SAFETY: for this layout both kinds of box use the global allocator in the same way.
        unsafe { Box::from_raw(StdBox::into_raw(boxed)) }
    }
}

impl<T> From<Vec<T>> for Box<[T]> {
    fn from(items: Vec<T>) -> Self {
        if pool::serves(Layout::for_value::<[T]>(&items)) {
            moved_from_vec(items)
        } else {
            items.into_boxed_slice().into()
        }
    }
}

impl<T> From<Box<[T]>> for Vec<T> {
    fn from(items: Box<[T]>) -> Self {
        let pooled = pool::serves(Layout::for_value::<[T]>(&items));
        let len = items.len();
        let mut vec = Vec::with_capacity(if pooled { len } else { 0 });
        let items = Box::into_raw(items);
        // SAFETY: unpooled memory is std's kind. Otherwise the items move, and their slot is freed without them.
        unsafe {
            if !pooled {
                return StdBox::from_raw(items).into_vec();
            }
            items.cast::<T>().copy_to_nonoverlapping(vec.as_mut_ptr(), len);
            vec.set_len(len);
            drop(Box::from_raw(items as *mut [ManuallyDrop<T>]));
        }
        vec
    }
}

impl From<String> for Box<str> {
    fn from(text: String) -> Self {
        // SAFETY: the bytes are a string's.
        unsafe { Box::from_raw(Box::into_raw(Box::<[u8]>::from(text.into_bytes())) as *mut str) }
    }
}

impl From<Box<str>> for String {
    fn from(text: Box<str>) -> Self {
        // SAFETY: the bytes are a string's.
        unsafe { String::from_utf8_unchecked(Box::<[u8]>::from(text).into()) }
    }
}

impl<T> Box<[T]> {
    /// Moves the items into a vector.
    pub fn into_vec(self) -> Vec<T> {
        self.into()
    }
}

impl Box<str> {
    /// Moves the text into a `String`.
    pub fn into_string(self) -> String {
        self.into()
    }
}

impl<A> FromIterator<A> for Box<str>
where
    String: FromIterator<A>,
{
    fn from_iter<I: IntoIterator<Item = A>>(pieces: I) -> Self {
        String::from_iter(pieces).into()
    }
}

impl<T: ?Sized> From<Box<T>> for Pin<Box<T>> {
    fn from(boxed: Box<T>) -> Self {
        Box::into_pin(boxed)
    }
}

impl<T: Clone> Clone for Box<[T]> {
    fn clone(&self) -> Self {
        cloned_slice(self)
    }

    fn clone_from(&mut self, source: &Self) {
        if self.len() == source.len() {
            self.clone_from_slice(source);
        } else {
            *self = source.clone();
        }
    }
}

impl Clone for Box<str> {
    fn clone(&self) -> Self {
        Box::from(&**self)
    }
}

conversions!(@from [T: ?Sized, C: Global] Counted<T, C>,
    boxed: StdBox<T> => moved_from_std(boxed),
    boxed: Box<T> => Box::rehouse(boxed)
);
conversions!(@from [T, C: Global] Counted<[T], C>, items: Vec<T> => moved_from_vec(items));
conversions!(@from [C: Global] Counted<str, C>, text: String => text.as_str().into());
