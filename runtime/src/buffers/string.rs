//! The recycled `String`.

use alloc::boxed::Box;
use alloc::string::{Drain, String as StdString, ToString};
use core::fmt::{self, Write};
use core::ops::{Add, AddAssign, RangeBounds};

use super::{room, Vec};

/// std's `String`, with an allocation that the thread reuses as it does a [`Vec`]'s. It has the same size, methods and
/// panics.
///
/// ```
/// let mut name = alloctune::String::from("row");
/// name.push('-');
/// name += &alloctune::format!("{:03}", 7);
/// assert_eq!(name, "row-007");
/// ```
#[repr(transparent)]
pub struct String(StdString);

/// Formats into a [`String`].
#[macro_export]
macro_rules! format {
    ($($argument:tt)*) => {{
        // The arguments' temporaries end here, as they do in std's macro.
        let text = $crate::String::formatted(::core::format_args!($($argument)*));
        text
    }};
}

wraps_std!([] String, StdString, str);

/// Fails to be formatted.
struct Unprintable;

impl fmt::Display for Unprintable {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Err(fmt::Error)
    }
}

macro_rules! recasings {
    ($($any:ident, $ascii:ident: $of_std:ident, $in_place:ident;)*) => {$(
        #[doc = concat!("What `text.to_", stringify!($any), "()` gives.")]
        #[inline]
        #[must_use]
        pub fn $any(text: &str) -> Self {
            if text.is_ascii() {
                String::$ascii(text)
            } else {
                String(text.$of_std())
            }
        }

        #[doc = concat!("What `text.to_", stringify!($ascii), "()` gives.")]
        #[inline]
        #[must_use]
        pub fn $ascii(text: &str) -> Self {
            let mut copy = String::from(text);
            copy.$in_place();
            copy
        }
    )*};
}

impl String {
    /// An empty string with room for at least so many bytes.
    #[inline]
    #[must_use]
    pub fn with_capacity(capacity: usize) -> Self {
        // SAFETY: it is empty.
        String(unsafe { StdString::from_utf8_unchecked(room::with_capacity(capacity)) })
    }

    /// What [`format!`] calls.
    #[must_use]
    pub fn formatted(arguments: fmt::Arguments<'_>) -> Self {
        let mut text = String::new();
        match text.write_fmt(arguments) {
            Ok(()) => text,
            // std panics here, in its own words.
            Err(fmt::Error) => String(alloc::format!("{}", Unprintable)),
        }
    }

    /// What `value.to_string()` gives.
    #[must_use]
    pub fn displayed<T: fmt::Display + ?Sized>(value: &T) -> Self {
        let mut text = String::new();
        match write!(text, "{}", value) {
            Ok(()) => text,
            Err(fmt::Error) => String(Unprintable.to_string()),
        }
    }

    recasings! {
        lowercase, ascii_lowercase: to_lowercase, make_ascii_lowercase;
        uppercase, ascii_uppercase: to_uppercase, make_ascii_uppercase;
    }

    /// The parts one after another, as `parts.concat()` gives them.
    #[inline]
    #[must_use]
    pub fn concat(parts: &[&str]) -> Self {
        let length = parts.iter().fold(0, |sum: usize, part| sum.saturating_add(part.len()));
        let mut text = String::with_capacity(length);
        parts.iter().for_each(|part| text.push_str(part));
        text
    }

    /// # Safety
    /// The bytes are UTF-8 again when the borrow ends.
    #[inline(always)]
    unsafe fn bytes_mut(&mut self) -> &mut Vec<u8> {
        // SAFETY: by the caller's promise.
        Vec::from_std_mut(unsafe { self.0.as_mut_vec() })
    }

    /// Makes room for at least so many more bytes.
    #[inline]
    pub fn reserve(&mut self, more: usize) {
        // SAFETY: the bytes stay the same.
        unsafe { self.bytes_mut() }.reserve(more);
    }

    /// Adds a character at the end.
    #[inline]
    pub fn push(&mut self, letter: char) {
        if letter.is_ascii() {
            // SAFETY: the byte is a whole character.
            unsafe { self.bytes_mut() }.push(letter as u8);
        } else {
            self.push_wide(letter);
        }
    }

    /// Apart, so that [`String::push`] is small enough to be inlined.
    #[cold]
    #[inline(never)]
    fn push_wide(&mut self, letter: char) {
        self.push_str(letter.encode_utf8(&mut [0; 4]));
    }

    /// Adds text at the end.
    #[inline]
    pub fn push_str(&mut self, text: &str) {
        // SAFETY: the bytes are whole characters.
        unsafe { self.bytes_mut() }.extend_from_slice(text.as_bytes());
    }

    /// Moves the text from byte `at` on to a new string.
    #[inline]
    #[track_caller]
    #[must_use]
    pub fn split_off(&mut self, at: usize) -> Self {
        String(self.0.split_off(at))
    }

    /// Hands the allocation to a vector of its bytes.
    #[inline]
    pub fn into_bytes(self) -> alloc::vec::Vec<u8> {
        self.into_std().into_bytes()
    }

    /// Gives up the spare room.
    #[inline]
    pub fn into_boxed_str(self) -> Box<str> {
        self.into_std().into_boxed_str()
    }

    leave_to_std! {
        &Self {
            fn len() -> usize;
            fn is_empty() -> bool;
            fn capacity() -> usize;
            fn as_str() -> &str;
            fn as_bytes() -> &[u8];
        }
        &mut Self {
            fn shrink_to_fit();
            fn clear();
            fn truncate(length: usize);
            fn pop() -> Option<char>;
            fn remove(at: usize) -> char;
            fn insert(at: usize, letter: char);
            fn insert_str(at: usize, text: &str);
            fn retain<F: FnMut(char) -> bool>(keeps: F);
            fn drain<R: RangeBounds<usize>>(range: R) -> Drain<'_>;
            fn replace_range<R: RangeBounds<usize>>(range: R, text: &str);
        }
    }
}

impl Drop for String {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: it ends up empty.
        room::retire(unsafe { self.0.as_mut_vec() });
    }
}

impl Clone for String {
    #[inline]
    fn clone(&self) -> Self {
        String::from(self.as_str())
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.clear();
        self.push_str(source);
    }
}

impl From<&str> for String {
    #[inline]
    fn from(text: &str) -> Self {
        // SAFETY: the bytes are a `str`'s.
        String(unsafe { StdString::from_utf8_unchecked(room::with_bytes(text.as_bytes())) })
    }
}

impl fmt::Display for String {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Write for String {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }

    #[inline]
    fn write_char(&mut self, letter: char) -> fmt::Result {
        self.push(letter);
        Ok(())
    }
}

impl Add<&str> for String {
    type Output = String;

    #[inline]
    fn add(mut self, text: &str) -> String {
        self.push_str(text);
        self
    }
}

impl AddAssign<&str> for String {
    #[inline]
    fn add_assign(&mut self, text: &str) {
        self.push_str(text);
    }
}

/// Whatever std's `String` can be seen as, such as a `Path`.
impl<T: ?Sized> AsRef<T> for String
where
    StdString: AsRef<T>,
{
    #[inline]
    fn as_ref(&self) -> &T {
        self.0.as_ref()
    }
}

macro_rules! built_from {
    ($([$($lifetime:lifetime)?] $own:ty, $part:ty, $counts_bytes:literal, |$text:ident, $item:ident| $add:expr;)*) => {$(
        impl<$($lifetime)?> Extend<$part> for $own {
            #[inline]
            fn extend<I: IntoIterator<Item = $part>>(&mut self, parts: I) {
                let (parts, $text) = (parts.into_iter(), self);
                if $counts_bytes {
                    $text.reserve(parts.size_hint().0);
                }
                parts.for_each(|$item| $add);
            }
        }

        impl<$($lifetime)?> FromIterator<$part> for $own {
            #[inline]
            fn from_iter<I: IntoIterator<Item = $part>>(parts: I) -> Self {
                let mut text = Self::new();
                text.extend(parts);
                text
            }
        }
    )*};
}

built_from! {
    [] String, char, true, |text, letter| text.push(letter);
    ['a] String, &'a char, true, |text, letter| text.push(*letter);
    ['a] String, &'a str, false, |text, part| text.push_str(part);
    [] String, String, false, |text, part| text.push_str(&part);
    [] String, StdString, false, |text, part| text.push_str(&part);
    [] StdString, String, false, |text, part| text.push_str(&part);
}
