//! The pooled pointers.

#[macro_use]
mod forward;
#[cfg(feature = "serde")]
#[macro_use]
mod serde;

#[cfg(feature = "arbitrary")]
mod arbitrary;
mod box_traits;
mod boxed;
mod convert;
pub(crate) mod count;
pub(crate) mod counted;
pub(crate) mod identity;
mod make_mut;
pub(crate) mod raw;

pub use boxed::Box;
pub use count::{Atomic, Count, Global, Local};
pub use counted::{AtomicSc, Counted, Sc};

#[cfg(target_has_atomic = "ptr")]
use core::sync::atomic::{fence, AtomicUsize};
