//! The iterator that consumes a [`Vec`].

use core::iter::FusedIterator;
use core::ops::Range;
use core::{fmt, ptr};

use super::Vec;

/// Yields the elements of a [`Vec`], and then lets its allocation be reused.
pub struct IntoIter<T> {
    /// Has a length of zero.
    buffer: Vec<T>,
    /// The places in the buffer that still hold an element.
    rest: Range<usize>,
}

impl<T> IntoIterator for Vec<T> {
    type Item = T;
    type IntoIter = IntoIter<T>;

    #[inline]
    fn into_iter(mut self) -> IntoIter<T> {
        let rest = 0..self.len();
        // SAFETY: no element is exposed, and the iterator owns them from here on.
        unsafe { self.set_len(0) };
        IntoIter { buffer: self, rest }
    }
}

impl<T> IntoIter<T> {
    /// The elements that are left.
    pub fn as_slice(&self) -> &[T] {
        // SAFETY: these places hold elements.
        unsafe { core::slice::from_raw_parts(self.buffer.as_ptr().add(self.rest.start), self.rest.len()) }
    }
}

impl<T> Iterator for IntoIter<T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        // SAFETY: the place held an element, and has just left the range.
        self.rest.next().map(|at| unsafe { self.buffer.as_ptr().add(at).read() })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rest.size_hint()
    }
}

impl<T> DoubleEndedIterator for IntoIter<T> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        // SAFETY: the place held an element, and has just left the range.
        self.rest.next_back().map(|at| unsafe { self.buffer.as_ptr().add(at).read() })
    }
}

impl<T> ExactSizeIterator for IntoIter<T> {}
impl<T> FusedIterator for IntoIter<T> {}

impl<T: Clone> Clone for IntoIter<T> {
    fn clone(&self) -> Self {
        Vec::from(self.as_slice()).into_iter()
    }
}

impl<T: fmt::Debug> fmt::Debug for IntoIter<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("IntoIter").field(&self.as_slice()).finish()
    }
}

impl<T> Drop for IntoIter<T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: these places hold elements, which nothing reads afterwards.
        unsafe {
            let first = self.buffer.as_mut_ptr().add(self.rest.start);
            ptr::slice_from_raw_parts_mut(first, self.rest.len()).drop_in_place();
        }
    }
}
