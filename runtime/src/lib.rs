//! Pooled pointers, recycled buffers, fused allocations and stack objects.
//!
//! | To | Use |
//! | --- | --- |
//! | replace std's `Box`, `Rc` or `Arc` | [`Box`], [`Rc`] with [`Weak`], [`Sc`], [`AtomicSc`]; [`unsize!`] for `dyn` |
//! | do so inside an exported generic type | [`lenient`] |
//! | replace std's `Vec` or `String` | [`Vec`], [`String`]; [`vec!`], [`format!`] |
//! | replace std's `HashMap`, `HashSet` or `BTreeMap` | `HashMap`, `small_map`, `HashSet`, [`BTreeMap`] |
//! | own the slots of one type | [`Pool`], with [`Slot`], [`PoolBox`], [`PoolSc`] or [`PoolRc`] |
//! | keep an object and its parts in one allocation | [`Fused`], [`FusedSc`], [`FusedAtomicSc`]; `#[fused]` |
//! | keep a `dyn` object off the heap | [`StackSlot`], [`InlineBox`] |
//! | call methods by name | [`MethodTable`], [`InlineCache`] |
//! | store equal values once | `Uniquer`, [`uniqued`] |
//! | reuse the allocation of a local `Vec` or `String` | [`Recycled`] |
//!
//! Values of up to 544 bytes come from a thread-safe pool, and larger ones from the global allocator. Without the `std`
//! feature there is no such pool and no hash table, and the rest works on `alloc` alone. `#[fused]` needs the `macros` feature, and
//! `Uniquer` the `uniquing` feature. With the `serde` feature, the replacements for std's types serialize as those do,
//! and with `arbitrary` a fuzzer makes `Box`, `Vec` and `String` as it does std's.

#![no_std]
#![warn(unsafe_op_in_unsafe_fn)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[macro_use]
mod forms;
#[macro_use]
mod pointers;
mod pool;

pub use pointers::{Atomic, AtomicSc, Box, Count, Counted, Global, Local, Sc};

mod buffers;
mod coerce;
#[cfg(target_has_atomic = "64")]
mod dispatch;
mod explicit;
mod fused;
pub mod lenient;
#[cfg(feature = "std")]
mod maps;
mod place;
mod rc;
mod recent;
mod recycled;
#[cfg(feature = "std")]
pub mod small_map;
mod sorted;
mod stack;
mod uninit;
#[cfg(feature = "uniquing")]
mod uniquing;
mod valgrind;

/// The fields move to a struct named `<Name>Fields`, which the handle derefs to. The last field may be a slice, a `str`
/// or a `dyn` type, or any other unsized type if it is marked `#[tail]`; methods named after it lend it. The private
/// function `fuse` takes the fields in order.
///
/// ```
/// #[alloctune::fused]
/// #[derive(Clone, PartialEq)]
/// struct Label {
///     position: (f32, f32),
///     text: str,
/// }
///
/// let mut label = Label::fuse((0.0, 0.0), "total");
/// label.position.1 = 12.0;
/// label.text_mut().make_ascii_uppercase();
/// assert!(label == Label::fuse((0.0, 12.0), "TOTAL"));
/// assert_eq!(size_of::<Label>(), size_of::<usize>());
/// ```
#[cfg(feature = "macros")]
pub use alloctune_macros::fused;
pub use buffers::{IntoIter, String, Vec};
pub use coerce::Unsize;
#[cfg(target_has_atomic = "64")]
pub use dispatch::{InlineCache, MethodTable};
pub use explicit::{state, InPool, Pool, PoolBox, PoolRc, PoolSc, PoolWeak, Slot};
pub use fused::{Fused, FusedAtomicSc, FusedCounted, FusedSc};
#[cfg(feature = "std")]
pub use maps::{HashMap, HashSet};
pub use place::{AsDyn, CloneIntoPlace, IntoPlace, Items};
pub use rc::{Downgraded, Rc, Weak, WeakCount, WithWeak};
pub use recent::uniqued;
pub use recycled::{Buffer, Recycled};
pub use sorted::{btree_map, BTreeMap};
pub use stack::{InlineBox, StackBox, StackSlot};
#[cfg(feature = "uniquing")]
pub use uniquing::{Equivalent, Internable, Unique, Uniquer};
