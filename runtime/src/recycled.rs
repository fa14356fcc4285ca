//! Buffers that take over the allocation of an earlier one.

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};
use core::{fmt, mem};

/// A `Vec` or a `String` that leaves its allocation to the thread's next one. It is no larger than either.
///
/// A thread keeps at most 32 allocations of up to 4 KiB. Without the `std` feature it keeps none.
///
/// ```
/// use alloctune::Recycled;
///
/// fn digit_sum(number: u32) -> u32 {
///     let mut digits = Recycled::vec();
///     digits.extend(number.to_string().bytes());
///     digits.iter().map(|digit| u32::from(digit - b'0')).sum()
/// }
///
/// assert_eq!(digit_sum(1234) + digit_sum(56), 21);
/// ```
pub struct Recycled<B: Buffer>(B);

/// `Vec` or `String`.
pub trait Buffer: Default {
    /// Takes a spare allocation, if it has none of its own.
    #[doc(hidden)]
    fn refill(&mut self);

    /// Drops the contents, and gives the allocation away.
    #[doc(hidden)]
    fn retire(&mut self);
}

impl<T> Buffer for Vec<T> {
    #[inline]
    fn refill(&mut self) {
        if self.capacity() == 0 {
            *self = spares::take();
        }
    }

    #[inline]
    fn retire(&mut self) {
        if self.capacity() != 0 {
            self.clear();
            spares::give(mem::take(self));
        }
    }
}

impl Buffer for String {
    #[inline]
    fn refill(&mut self) {
        // SAFETY: only an empty string changes, and it stays empty.
        unsafe { self.as_mut_vec() }.refill();
    }

    #[inline]
    fn retire(&mut self) {
        mem::take(self).into_bytes().retire();
    }
}

impl<T> Recycled<Vec<T>> {
    /// An empty vector.
    #[inline]
    pub const fn vec() -> Self {
        Recycled(Vec::new())
    }
}

impl Recycled<String> {
    /// An empty string.
    #[inline]
    pub const fn string() -> Self {
        Recycled(String::new())
    }
}

impl<B: Buffer> Deref for Recycled<B> {
    type Target = B;

    #[inline]
    fn deref(&self) -> &B {
        &self.0
    }
}

impl<B: Buffer> DerefMut for Recycled<B> {
    #[inline]
    fn deref_mut(&mut self) -> &mut B {
        self.0.refill();
        &mut self.0
    }
}

impl<B: Buffer> Drop for Recycled<B> {
    #[inline]
    fn drop(&mut self) {
        self.0.retire();
    }
}

impl<T> FromIterator<T> for Recycled<Vec<T>> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut buffer = Recycled::vec();
        buffer.extend(items);
        buffer
    }
}

impl<T> FromIterator<T> for Recycled<String>
where
    String: Extend<T>,
{
    #[inline]
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut buffer = Recycled::string();
        buffer.extend(items);
        buffer
    }
}

impl<B: Buffer + fmt::Debug> fmt::Debug for Recycled<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<B: Buffer + fmt::Display> fmt::Display for Recycled<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(not(feature = "std"))]
mod spares {
    use alloc::vec::Vec;

    pub fn take<T>() -> Vec<T> {
        Vec::new()
    }

    pub fn give<T>(_: Vec<T>) {}
}

#[cfg(feature = "std")]
mod spares {
    use alloc::alloc::{dealloc, Layout};
    use alloc::vec::Vec;
    use core::cell::Cell;
    use core::mem::{align_of, size_of, ManuallyDrop};
    use core::ptr::null_mut;

    const MAX_COUNT: usize = 32;
    const MAX_BYTES: usize = 4096;

    /// Memory from the global allocator that nothing else points to.
    #[derive(Clone, Copy)]
    struct Spare {
        memory: *mut u8,
        layout: Layout,
    }

    /// A stack, whose first `count` entries are spares.
    struct Spares {
        count: Cell<usize>,
        stack: [Cell<Spare>; MAX_COUNT],
    }

    impl Drop for Spares {
        fn drop(&mut self) {
            for spare in &self.stack[..self.count.get()] {
                // SAFETY: the stack owns the memory, which has this layout.
                unsafe { dealloc(spare.get().memory, spare.get().layout) }
            }
        }
    }

    #[allow(clippy::declare_interior_mutable_const)]
    const UNUSED: Cell<Spare> = Cell::new(Spare { memory: null_mut(), layout: Layout::new::<()>() });

    std::thread_local! {
        static SPARES: Spares = const { Spares { count: Cell::new(0), stack: [UNUSED; MAX_COUNT] } };
    }

    /// An empty vector, with the latest allocation that fits its elements. Out of line, to keep callers' frames small.
    #[inline(never)]
    pub fn take<T>() -> Vec<T> {
        let fits =
            |layout: Layout| layout.align() == align_of::<T>() && layout.size().checked_rem(size_of::<T>()) == Some(0);
        let found = SPARES.try_with(|spares| {
            let (last, rest) = spares.stack.get(..spares.count.get())?.split_last()?;
            let entry = if fits(last.get().layout) { last } else { rest.iter().rfind(|it| fits(it.get().layout))? };
            spares.count.set(rest.len());
            Some(entry.replace(last.get()))
        });
        match found {
            // SAFETY: the memory left the stack, and has the layout of an array of exactly that many elements.
            Ok(Some(spare)) => unsafe {
                Vec::from_raw_parts(spare.memory.cast(), 0, spare.layout.size() / size_of::<T>())
            },
            _ => Vec::new(),
        }
    }

    /// Keeps the allocation of an empty vector, if it is small and there is room.
    #[inline(never)]
    pub fn give<T>(buffer: Vec<T>) {
        let Ok(layout) = Layout::array::<T>(buffer.capacity()) else { return };
        if (1..=MAX_BYTES).contains(&layout.size()) {
            // A thread that is exiting has no stack any more, and the closure frees the buffer.
            let _ = SPARES.try_with(|spares| {
                if let Some(entry) = spares.stack.get(spares.count.get()) {
                    entry.set(Spare { memory: ManuallyDrop::new(buffer).as_mut_ptr().cast(), layout });
                    spares.count.set(spares.count.get() + 1);
                }
            });
        }
    }
}
