//! The sources from which a possibly unsized value is written straight into its place.

use crate::pointers::raw::{fill, with_address};
use alloc::string::String;
use alloc::vec::Vec;
use core::alloc::Layout;
use core::ptr;

/// Something that becomes a `T` in memory that another type provides.
///
/// | `T` | Sources |
/// | --- | --- |
/// | sized | the value |
/// | `[E]` | `&[E]`, `Vec<E>`, `[E; N]`, [`Items`] |
/// | `str` | `&str`, `String` |
/// | `dyn Trait`, or a struct that ends in one | [`as_dyn!`](crate::as_dyn) |
///
/// # Safety
/// `write` returns `place`, as a pointer to an initialized value whose layout is what `layout` always returns.
pub unsafe trait IntoPlace<T: ?Sized> {
    /// The layout that the value will have.
    fn layout(&self) -> Layout;

    /// Writes the value. After a panic the place holds nothing that needs a drop.
    ///
    /// # Safety
    /// `place` is valid for a write of that layout.
    unsafe fn write(self, place: *mut u8) -> *mut T;
}

/// Implements [`IntoPlace`] from the two bodies.
macro_rules! into_place {
    ([$($generics:tt)*] $source:ty => $target:ty, |$this:ident, $place:ident| $layout:expr, $write:expr) => {
        // SAFETY: argued at each use.
        unsafe impl<$($generics)*> IntoPlace<$target> for $source {
            #[inline]
            fn layout(&self) -> Layout {
                let $this = self;
                $layout
            }

            #[inline]
            #[allow(unused_mut)]
            unsafe fn write(self, $place: *mut u8) -> *mut $target {
                let mut $this = self;
                // SAFETY: the caller's place has the layout, and each body writes just that much.
                unsafe { $write }
            }
        }
    };
}

// A plain move.
into_place!([T] T => T, |_value, place| Layout::new::<T>(), {
    place.cast::<T>().write(_value);
    place.cast()
});

// An array has the layout of a slice of its length.
into_place!([E, const N: usize] [E; N] => [E], |_items, place| Layout::new::<[E; N]>(), {
    IntoPlace::<[E; N]>::write(_items, place)
});

// Every item is cloned.
into_place!([E: Clone] &[E] => [E], |items, place| Layout::for_value::<[E]>(items), {
    fill(place.cast(), items.len(), |index| items[index].clone());
    ptr::slice_from_raw_parts_mut(place.cast(), items.len())
});

// The vector forgets the items that move.
into_place!([E] Vec<E> => [E], |items, place| Layout::for_value::<[E]>(items), {
    let moved = copy::<[E]>(&items, place);
    items.set_len(0);
    moved
});

// Text is plain bytes.
into_place!([] &str => str, |text, place| Layout::for_value::<str>(text), copy(text, place));
into_place!([] String => str, |text, place| Layout::for_value::<str>(text), copy::<str>(&text, place));

// The length is fixed beforehand, and an iterator that falls short of it panics.
into_place!([I: Iterator] Items<I> => [I::Item],
    |items, place| Layout::array::<I::Item>(items.len).expect("capacity overflow"), {
    fill(place.cast(), items.len, |_| items.iterator.next().expect("the iterator ended before its stated length"));
    ptr::slice_from_raw_parts_mut(place.cast(), items.len)
});

// A coercion keeps the address and the layout.
into_place!([T, U: ?Sized] AsDyn<T, U> => U, |_source, place| Layout::new::<T>(), {
    (_source.widen)(IntoPlace::<T>::write(_source.value, place))
});

/// # Safety
/// `place` is valid for a write of the value's layout.
#[inline]
unsafe fn copy<T: ?Sized>(value: &T, place: *mut u8) -> *mut T {
    let size = core::mem::size_of_val(value);
    let value = value as *const T as *mut T;
    // SAFETY: by the caller's promise.
    unsafe { place.copy_from_nonoverlapping(value.cast(), size) };
    with_address(value, place)
}

/// A value that can be cloned straight into a place: one that is `Clone`, a slice of such, or `str`.
pub trait CloneIntoPlace {
    /// What the clone is written from.
    type Source<'a>: IntoPlace<Self>
    where
        Self: 'a;

    /// The source of a clone.
    fn to_source(&self) -> Self::Source<'_>;
}

impl<T: Clone> CloneIntoPlace for T {
    type Source<'a>
        = T
    where
        T: 'a;

    #[inline]
    fn to_source(&self) -> T {
        self.clone()
    }
}

impl<E: Clone> CloneIntoPlace for [E] {
    type Source<'a>
        = &'a [E]
    where
        E: 'a;

    #[inline]
    fn to_source(&self) -> &[E] {
        self
    }
}

impl CloneIntoPlace for str {
    type Source<'a> = &'a str;

    #[inline]
    fn to_source(&self) -> &str {
        self
    }
}

/// An iterator's items, as the source of a slice. No vector is made on the way.
///
/// ```
/// use alloctune::{Fused, Items};
///
/// let squares: Fused<&str, [u32]> = Fused::new("squares", Items::new((1..4).map(|n| n * n)));
/// assert_eq!(Fused::tail(&squares), [1, 4, 9]);
/// ```
pub struct Items<I> {
    iterator: I,
    len: usize,
}

impl<I: ExactSizeIterator> Items<I> {
    /// Takes as many items as the iterator says that it has. Writing them panics if it has fewer.
    #[inline]
    pub fn new(items: impl IntoIterator<IntoIter = I>) -> Self {
        let iterator = items.into_iter();
        Items { len: iterator.len(), iterator }
    }
}

/// Makes a value the source of a `dyn` type, for [`Fused`](crate::Fused), [`InlineBox`](crate::InlineBox) or a
/// [`StackSlot`](crate::StackSlot).
///
/// ```
/// use alloctune::{as_dyn, Fused};
/// use std::fmt::Display;
///
/// let cell: Fused<u32, dyn Display> = Fused::new(3, as_dyn!(2.5 => dyn Display));
/// assert_eq!(Fused::tail(&cell).to_string(), "2.5");
/// ```
#[macro_export]
macro_rules! as_dyn {
    ($value:expr => $target:ty) => {
        match $value {
            // SAFETY: the closure only coerces.
            value => unsafe { $crate::AsDyn::new(value, |raw| -> *mut $target { raw }) },
        }
    };
}

/// A `T` that is to be stored as a `U`, made by [`as_dyn!`](crate::as_dyn).
pub struct AsDyn<T, U: ?Sized> {
    value: T,
    widen: fn(*mut T) -> *mut U,
}

impl<T, U: ?Sized> AsDyn<T, U> {
    /// # Safety
    /// `widen` returns its argument, changed by a coercion at most.
    #[inline]
    pub unsafe fn new(value: T, widen: fn(*mut T) -> *mut U) -> Self {
        AsDyn { value, widen }
    }
}
