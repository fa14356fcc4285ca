//! The recycled `Vec`.

use alloc::boxed::Box;
use alloc::vec::{Drain, Splice, Vec as StdVec};
use core::cmp::Ordering;
use core::ops::RangeBounds;
use core::{mem, ptr, slice};

use super::room;

/// std's `Vec`, with an allocation that the thread reuses. It has the same size, methods and panics.
///
/// A thread keeps up to 2 MiB, in blocks of up to 8 KiB, until it exits. Without the `std` feature it keeps none.
///
/// ```
/// let mut squares: alloctune::Vec<u64> = (1..4).map(|n| n * n).collect();
/// squares.push(16);
/// assert_eq!(squares, alloctune::vec![1, 4, 9, 16]);
/// let plain: Vec<u64> = squares.into_std();
/// assert_eq!(plain.len(), 4);
/// ```
#[repr(transparent)]
pub struct Vec<T>(StdVec<T>);

/// Makes a [`Vec`] of the listed elements.
#[macro_export]
macro_rules! vec {
    () => { $crate::Vec::new() };
    ($($element:expr),+ $(,)?) => { $crate::Vec::from_array([$($element),+]) };
}

wraps_std!([T] Vec<T>, StdVec<T>, [T]);

impl<T> Vec<T> {
    /// An empty vector with room for at least so many elements.
    #[inline]
    #[must_use]
    pub fn with_capacity(capacity: usize) -> Self {
        Vec(room::with_capacity(capacity))
    }

    /// What [`vec!`] calls. Unlike with `From`, the wanted type of the elements reaches each one.
    #[inline]
    pub fn from_array<const N: usize>(elements: [T; N]) -> Self {
        let mut all = Self::with_capacity(N);
        // SAFETY: there is room for the array, which has the alignment of its elements and moves there.
        unsafe {
            all.as_mut_ptr().cast::<[T; N]>().write(elements);
            all.set_len(N);
        }
        all
    }

    /// Makes room for at least so many more elements.
    #[inline]
    pub fn reserve(&mut self, more: usize) {
        room::reserve(&mut self.0, more);
    }

    /// Adds an element at the end.
    #[inline]
    pub fn push(&mut self, value: T) {
        self.reserve(1);
        let length = self.len();
        // SAFETY: there is room for one more.
        unsafe {
            self.as_mut_ptr().add(length).write(value);
            self.set_len(length + 1);
        }
    }

    /// Adds an element before the one at `index`.
    #[inline]
    #[track_caller]
    pub fn insert(&mut self, index: usize, value: T) {
        self.reserve(usize::from(index <= self.len()));
        self.0.insert(index, value);
    }

    /// Moves all elements of `other` to the end.
    #[inline]
    pub fn append(&mut self, other: &mut Self) {
        self.reserve(other.len());
        self.0.append(&mut other.0);
    }

    /// Adds a clone of each element at the end.
    #[inline]
    pub fn extend_from_slice(&mut self, values: &[T])
    where
        T: Clone,
    {
        self.reserve(values.len());
        self.0.extend_from_slice(values);
    }

    /// Cuts it to a length, or fills it up to there with a value.
    #[inline]
    pub fn resize(&mut self, length: usize, value: T)
    where
        T: Clone,
    {
        self.reserve(length.saturating_sub(self.len()));
        self.0.resize(length, value);
    }

    /// Moves the elements from `at` on to a new vector.
    #[inline]
    #[track_caller]
    #[must_use]
    pub fn split_off(&mut self, at: usize) -> Self {
        Vec(self.0.split_off(at))
    }

    /// Removes each element that equals the one before it.
    #[inline]
    pub fn dedup(&mut self)
    where
        T: PartialEq,
    {
        self.0.dedup();
    }

    /// Gives up the spare room.
    #[inline]
    pub fn into_boxed_slice(self) -> Box<[T]> {
        self.into_std().into_boxed_slice()
    }

    /// Sets the length, and drops nothing.
    ///
    /// # Safety
    /// So many elements are initialized.
    #[inline(always)]
    pub unsafe fn set_len(&mut self, length: usize) {
        // SAFETY: by the caller's promise.
        unsafe { self.0.set_len(length) }
    }

    leave_to_std! {
        &Self {
            fn len() -> usize;
            fn is_empty() -> bool;
            fn capacity() -> usize;
            fn as_slice() -> &[T];
            fn as_ptr() -> *const T;
        }
        &mut Self {
            fn as_mut_slice() -> &mut [T];
            fn as_mut_ptr() -> *mut T;
            fn reserve_exact(more: usize);
            fn shrink_to_fit();
            fn clear();
            fn truncate(length: usize);
            fn pop() -> Option<T>;
            fn remove(index: usize) -> T;
            fn swap_remove(index: usize) -> T;
            fn drain<R: RangeBounds<usize>>(range: R) -> Drain<'_, T>;
            fn retain<F: FnMut(&T) -> bool>(keeps: F);
            fn resize_with<F: FnMut() -> T>(length: usize, make: F);
            fn dedup_by<F: FnMut(&mut T, &mut T) -> bool>(are_same: F);
            fn splice<R: RangeBounds<usize>, I: IntoIterator<Item = T>>(range: R, with: I) -> Splice<'_, I::IntoIter>;
            fn dedup_by_key<F: FnMut(&mut T) -> K, K: PartialEq>(key: F);
        }
    }
}

impl<T> Drop for Vec<T> {
    // Adds no frame to the recursion that drops a tree.
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the vector has given the elements up.
        unsafe { ptr::drop_in_place(disown(&mut self.0)) };
        room::retire(&mut self.0);
    }
}

/// Empties a vector without dropping its elements, and returns where they lie.
#[inline]
fn disown<T>(buffer: &mut StdVec<T>) -> *mut [T] {
    let length = buffer.len();
    // SAFETY: no element is exposed.
    unsafe { buffer.set_len(0) };
    ptr::slice_from_raw_parts_mut(buffer.as_mut_ptr(), length)
}

impl<T: Clone> Clone for Vec<T> {
    #[inline]
    fn clone(&self) -> Self {
        Vec::from(self.as_slice())
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl<T: Clone> From<&[T]> for Vec<T> {
    #[inline]
    fn from(values: &[T]) -> Self {
        let mut copy = Vec::with_capacity(values.len());
        // std copies plain elements at once, but takes more stack for each level of a tree.
        if mem::needs_drop::<T>() {
            for value in values {
                copy.push(value.clone());
            }
        } else {
            copy.0.extend_from_slice(values);
        }
        copy
    }
}

impl<T> AsRef<[T]> for Vec<T> {
    #[inline]
    fn as_ref(&self) -> &[T] {
        self
    }
}

/// Such an iterator is left to std, which may build the vector in place, and has its own way with a hint that lies.
#[inline]
fn promises_many<I: Iterator>(items: &I) -> bool {
    let (least, most) = items.size_hint();
    !room::is_small::<I::Item>(least.max(most.unwrap_or(0)))
}

impl<T> Vec<T> {
    /// Adds what is left of an iterator, once `make_room` has seen the hint that follows its first element.
    #[inline]
    fn take_all(&mut self, mut items: impl Iterator<Item = T>, make_room: impl FnOnce(&mut Self, usize, bool)) {
        // `let else` needs Rust 1.65.
        let first = match items.next() {
            Some(first) => first,
            None => return,
        };
        let (least, most) = items.size_hint();
        make_room(self, least.saturating_add(1), most == Some(least));
        self.push(first);
        if most == Some(least) {
            self.0.extend(items);
        } else {
            for item in items {
                self.push(item);
            }
        }
    }
}

impl<T> Extend<T> for Vec<T> {
    #[inline]
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        let items = items.into_iter();
        if promises_many(&items) {
            return self.0.extend(items);
        }
        self.take_all(items, |all, count, _| all.reserve(count));
    }
}

impl<'a, T: Copy + 'a> Extend<&'a T> for Vec<T> {
    #[inline]
    fn extend<I: IntoIterator<Item = &'a T>>(&mut self, items: I) {
        self.extend(items.into_iter().copied());
    }
}

impl<T> FromIterator<T> for Vec<T> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items = items.into_iter();
        if promises_many(&items) {
            return Vec(items.collect());
        }
        let mut all = Vec::new();
        all.take_all(items, |all, count, is_exact| match is_exact {
            true => *all = Vec::with_capacity(count),
            false => all.reserve(count),
        });
        all
    }
}

impl<'a, T> IntoIterator for &'a Vec<T> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T> IntoIterator for &'a mut Vec<T> {
    type Item = &'a mut T;
    type IntoIter = slice::IterMut<'a, T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

#[cfg(feature = "std")]
impl std::io::Write for Vec<u8> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_vectored(&mut self, parts: &[std::io::IoSlice<'_>]) -> std::io::Result<usize> {
        self.0.write_vectored(parts)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> std::io::Result<()> {
        self.extend_from_slice(bytes);
        Ok(())
    }

    #[inline]
    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[allow(clippy::non_canonical_partial_ord_impl)]
impl<T: PartialOrd> PartialOrd for Vec<T> {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        <[T]>::partial_cmp(self, other)
    }
}

impl<T: Ord> Ord for Vec<T> {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        <[T] as Ord>::cmp(self, other)
    }
}

macro_rules! compare_as_slices {
    ($([$($generics:tt)*] $left:ty, $right:ty;)*) => {$(
        impl<$($generics)*> PartialEq<$right> for $left {
            #[inline(always)]
            fn eq(&self, other: &$right) -> bool {
                self[..] == other[..]
            }

            // An element may define this apart from `eq`.
            #[inline(always)]
            #[allow(clippy::partialeq_ne_impl)]
            fn ne(&self, other: &$right) -> bool {
                self[..] != other[..]
            }
        }
    )*};
}

compare_as_slices! {
    [T: PartialEq<U>, U] Vec<T>, Vec<U>;
    [T: PartialEq<U>, U] Vec<T>, [U];
    [T: PartialEq<U>, U] Vec<T>, &[U];
    [T: PartialEq<U>, U] Vec<T>, &mut [U];
    [T: PartialEq<U>, U, const N: usize] Vec<T>, [U; N];
    [T: PartialEq<U>, U, const N: usize] Vec<T>, &[U; N];
    [T: PartialEq<U>, U] [T], Vec<U>;
    [T: PartialEq<U>, U] &[T], Vec<U>;
    [T: PartialEq<U>, U] &mut [T], Vec<U>;
}
