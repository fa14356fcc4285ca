//! The memory of a fused object: `[padding][count, header][length or vtable][tail]`.
//!
//! The handle points at the tail and finds the rest at fixed distances before it, whatever the tail's alignment.

use crate::pointers::raw::{prefixed, prefixed_again, Allocation};
use crate::{pool, IntoPlace};
use core::alloc::Layout;
use core::marker::PhantomData;
use core::mem::{align_of, size_of, MaybeUninit};
use core::ptr::{self, NonNull};

#[repr(C)]
struct Head<C, H> {
    count: C,
    header: H,
}

/// A plain pointer to a fused object. The handle that holds it keeps the memory alive.
pub(super) struct Block<C, H, T: ?Sized> {
    tail: NonNull<u8>,
    points_to: PhantomData<(*const C, *const H, *const T)>,
}

impl<C, H, T: ?Sized> Clone for Block<C, H, T> {
    #[inline]
    fn clone(&self) -> Self {
        *self
    }
}

impl<C, H, T: ?Sized> Copy for Block<C, H, T> {}

impl<C, H, T: ?Sized> Block<C, H, T> {
    /// The bytes that a pointer to the tail has after its address.
    const METADATA: usize = size_of::<*mut T>() - size_of::<*mut u8>();

    #[inline]
    fn prefix() -> Layout {
        let align = align_of::<Head<C, H>>().max(if Self::METADATA == 0 { 1 } else { align_of::<usize>() });
        Layout::from_size_align(size_of::<Head<C, H>>() + Self::METADATA, align)
            .expect("header too large")
            .pad_to_align()
    }

    #[inline]
    pub(super) fn new(count: C, header: H, source: impl IntoPlace<T>) -> Self {
        let (layout, offset) = prefixed(Self::prefix(), source.layout());
        let allocation = Allocation::new(layout);
        // SAFETY: the layout has room for the prefix just before the offset, and for the tail from there.
        unsafe {
            let place = allocation.start.as_ptr().add(offset);
            let tail = source.write(place);
            let words = ptr::addr_of!(tail).cast::<*mut u8>();
            // `tail` rebuilds the pointer on this assumption. The check optimizes away.
            assert!(words.read() == place);
            place.sub(Self::METADATA).copy_from_nonoverlapping(words.add(1).cast(), Self::METADATA);
            allocation.keep();
            let block = Block { tail: NonNull::new_unchecked(place), points_to: PhantomData };
            block.head().write(Head { count, header });
            block
        }
    }

    #[inline]
    fn head(self) -> *mut Head<C, H> {
        self.tail.as_ptr().wrapping_sub(Self::prefix().size()).cast()
    }

    #[inline]
    pub(super) fn count(self) -> *mut C {
        self.head().cast()
    }

    #[inline]
    pub(super) fn header(self) -> *mut H {
        // SAFETY: the memory is alive.
        unsafe { ptr::addr_of_mut!((*self.head()).header) }
    }

    #[inline]
    pub(super) fn tail(self) -> *mut T {
        let mut tail = MaybeUninit::<*mut T>::uninit();
        let words = tail.as_mut_ptr().cast::<*mut u8>();
        // SAFETY: these are the address and the metadata of the pointer that `new` took apart.
        unsafe {
            words.write(self.tail.as_ptr());
            words.add(1).cast::<u8>().copy_from_nonoverlapping(self.tail.as_ptr().sub(Self::METADATA), Self::METADATA);
            tail.assume_init()
        }
    }

    /// Drops the header and then the tail, and frees the memory. A panic in one step skips no other.
    ///
    /// # Safety
    /// Nothing uses the object again.
    #[inline]
    pub(super) unsafe fn destroy(self) {
        struct Memory<C, H, T: ?Sized>(Block<C, H, T>);
        struct Tail<C, H, T: ?Sized>(Memory<C, H, T>);

        impl<C, H, T: ?Sized> Drop for Memory<C, H, T> {
            #[inline]
            fn drop(&mut self) {
                // SAFETY: `new` allocated this layout, which only depends on types and the stored metadata.
                unsafe {
                    let (layout, offset) =
                        prefixed_again(Block::<C, H, T>::prefix(), Layout::for_value(&*self.0.tail()));
                    pool::free(NonNull::new_unchecked(self.0.tail.as_ptr().sub(offset)), layout);
                }
            }
        }

        impl<C, H, T: ?Sized> Drop for Tail<C, H, T> {
            #[inline]
            fn drop(&mut self) {
                // SAFETY: the tail is dropped once, before its memory is freed.
                unsafe { ptr::drop_in_place(self.0 .0.tail()) }
            }
        }

        let _rest = Tail(Memory(self));
        // SAFETY: by the caller's promise.
        unsafe { ptr::drop_in_place(self.header()) }
    }
}
