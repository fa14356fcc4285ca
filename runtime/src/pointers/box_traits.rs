//! The traits that a `Box` passes on to its value.

use super::Box;
use core::future::Future;
use core::hash::Hasher;
use core::iter::FusedIterator;
use core::pin::Pin;
use core::task::{Context, Poll};

forward_to_value!([T: ?Sized] Box<T>);
forward_to_boxed!([T: ?Sized] Box<T>);

/// Writes methods of `&mut self` that call the value's own.
macro_rules! forward_mut {
    ($($method:ident($($argument:ident: $type:ty),*) $(-> $output:ty)?;)*) => {$(
        #[inline]
        fn $method(&mut self, $($argument: $type),*) $(-> $output)? {
            T::$method(self, $($argument),*)
        }
    )*};
}

impl<T: ?Sized + Iterator> Iterator for Box<T> {
    type Item = T::Item;

    forward_mut! {
        next() -> Option<T::Item>;
        nth(n: usize) -> Option<T::Item>;
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        T::size_hint(self)
    }
}

impl<T: ?Sized + DoubleEndedIterator> DoubleEndedIterator for Box<T> {
    forward_mut! {
        next_back() -> Option<T::Item>;
        nth_back(n: usize) -> Option<T::Item>;
    }
}

impl<T: ?Sized + ExactSizeIterator> ExactSizeIterator for Box<T> {
    #[inline]
    fn len(&self) -> usize {
        T::len(self)
    }
}

impl<T: ?Sized + FusedIterator> FusedIterator for Box<T> {}

impl<'a, T> IntoIterator for &'a Box<[T]> {
    type Item = &'a T;
    type IntoIter = core::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: ?Sized + Future + Unpin> Future for Box<T> {
    type Output = T::Output;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<T::Output> {
        T::poll(Pin::new(&mut **self), context)
    }
}

impl<T: ?Sized + Hasher> Hasher for Box<T> {
    fn finish(&self) -> u64 {
        T::finish(self)
    }

    forward_mut! {
        write(bytes: &[u8]);
        write_u8(n: u8); write_u16(n: u16); write_u32(n: u32); write_u64(n: u64); write_u128(n: u128);
        write_i8(n: i8); write_i16(n: i16); write_i32(n: i32); write_i64(n: i64); write_i128(n: i128);
        write_usize(n: usize); write_isize(n: isize);
    }
}

#[cfg(feature = "std")]
mod with_std {
    use super::Box;
    use alloc::{string::String, vec::Vec};
    use core::fmt::Arguments;
    use std::error::Error;
    use std::io::{BufRead, IoSlice, IoSliceMut, Read, Result, Seek, SeekFrom, Write};

    #[allow(deprecated)] // A value may still define the old methods.
    impl<T: Error> Error for Box<T> {
        fn cause(&self) -> Option<&dyn Error> {
            T::cause(self)
        }

        fn source(&self) -> Option<&(dyn Error + 'static)> {
            T::source(self)
        }
    }

    impl<T: ?Sized + Read> Read for Box<T> {
        forward_mut! {
            read(buffer: &mut [u8]) -> Result<usize>;
            read_vectored(buffers: &mut [IoSliceMut<'_>]) -> Result<usize>;
            read_to_end(buffer: &mut Vec<u8>) -> Result<usize>;
            read_to_string(buffer: &mut String) -> Result<usize>;
            read_exact(buffer: &mut [u8]) -> Result<()>;
        }
    }

    impl<T: ?Sized + Write> Write for Box<T> {
        forward_mut! {
            write(bytes: &[u8]) -> Result<usize>;
            write_vectored(buffers: &[IoSlice<'_>]) -> Result<usize>;
            flush() -> Result<()>;
            write_all(bytes: &[u8]) -> Result<()>;
            write_fmt(arguments: Arguments<'_>) -> Result<()>;
        }
    }

    impl<T: ?Sized + Seek> Seek for Box<T> {
        forward_mut! {
            seek(position: SeekFrom) -> Result<u64>;
            rewind() -> Result<()>;
            stream_position() -> Result<u64>;
        }
    }

    impl<T: ?Sized + BufRead> BufRead for Box<T> {
        forward_mut! {
            fill_buf() -> Result<&[u8]>;
            consume(amount: usize);
            read_until(byte: u8, buffer: &mut Vec<u8>) -> Result<usize>;
            read_line(buffer: &mut String) -> Result<usize>;
        }
    }
}
