//! The fused object with one owner.

use super::block::Block;
use crate::{CloneIntoPlace, IntoPlace};
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};
use core::panic::UnwindSafe;

/// A header and a tail in one pooled allocation. It derefs to the header and lends the tail.
///
/// The handle is one word whatever it holds. Sized parts are fields of the header. The tail is anything that has an
/// [`IntoPlace`] source: a slice, a string, a `dyn` part, or a derived type that ends in one. The header is dropped
/// first.
///
/// ```
/// use alloctune::Fused;
///
/// struct Header {
///     port: u16,
/// }
///
/// let mut packet: Fused<Header, [u8]> = Fused::new(Header { port: 80 }, &b"get"[..]);
/// packet.port += 8000;
/// Fused::tail_mut(&mut packet).make_ascii_uppercase();
/// assert_eq!((packet.port, Fused::tail(&packet)), (8080, &b"GET"[..]));
/// ```
pub struct Fused<H, T: ?Sized = ()> {
    block: Block<(), H, T>,
    owns: PhantomData<(H, T)>,
}

// SAFETY: the handle owns both parts alone, and any thread may free a slot.
unsafe impl<H: Send, T: ?Sized + Send> Send for Fused<H, T> {}
// SAFETY: a shared handle only lends shared parts.
unsafe impl<H: Sync, T: ?Sized + Sync> Sync for Fused<H, T> {}
impl<H, T: ?Sized> Unpin for Fused<H, T> {}
impl<H: UnwindSafe, T: ?Sized + UnwindSafe> UnwindSafe for Fused<H, T> {}

impl<H, T: ?Sized> Fused<H, T> {
    /// Allocates once, for both parts.
    #[inline]
    pub fn new(header: H, tail: impl IntoPlace<T>) -> Self {
        Fused { block: Block::new((), header, tail), owns: PhantomData }
    }

    /// Lends the tail.
    #[inline]
    pub fn tail(this: &Self) -> &T {
        // SAFETY: the handle owns an initialized tail.
        unsafe { &*this.block.tail() }
    }

    /// Lends the tail mutably.
    #[inline]
    pub fn tail_mut(this: &mut Self) -> &mut T {
        Self::parts_mut(this).1
    }

    /// Lends the header and the tail mutably, at once.
    #[inline]
    pub fn parts_mut(this: &mut Self) -> (&mut H, &mut T) {
        // SAFETY: the parts do not overlap, and their only handle is borrowed exclusively.
        unsafe { (&mut *this.block.header(), &mut *this.block.tail()) }
    }
}

impl<H, T: ?Sized> Deref for Fused<H, T> {
    type Target = H;

    #[inline]
    fn deref(&self) -> &H {
        // SAFETY: the handle owns an initialized header.
        unsafe { &*self.block.header() }
    }
}

impl<H, T: ?Sized> DerefMut for Fused<H, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut H {
        Self::parts_mut(self).0
    }
}

impl<H, T: ?Sized> Drop for Fused<H, T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this is the only handle.
        unsafe { self.block.destroy() }
    }
}

impl<H: Clone, T: ?Sized + CloneIntoPlace> Clone for Fused<H, T> {
    fn clone(&self) -> Self {
        Fused::new(H::clone(self), Fused::tail(self).to_source())
    }
}

impl<H: Default, T: Default> Default for Fused<H, T> {
    fn default() -> Self {
        Fused::new(H::default(), T::default())
    }
}

impl<H: Default, E> Default for Fused<H, [E]> {
    fn default() -> Self {
        Fused::new(H::default(), [])
    }
}

impl<H: Default> Default for Fused<H, str> {
    fn default() -> Self {
        Fused::new(H::default(), "")
    }
}

forward_to_parts!([H, T: ?Sized] Fused<H, T>);
