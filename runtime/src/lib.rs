//! Pooled pointers, fused allocations and stack objects.
//!
//! [`Box`], [`Sc`] and [`AtomicSc`] stand in for std's `Box`, `Rc` and `Arc`. They take small values from a
//! thread-safe pool and everything else from the global allocator. Without the `std` feature there is no pool, and
//! the same types work on `alloc` alone.

#![no_std]
#![warn(unsafe_op_in_unsafe_fn)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[macro_use]
mod pointers;
mod pool;

pub use pointers::*;
