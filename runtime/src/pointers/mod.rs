//! The pooled pointers.

#[macro_use]
mod forward;

mod box_traits;
mod boxed;
mod convert;
pub(crate) mod count;
mod counted;
mod identity;
pub(crate) mod raw;

pub use boxed::Box;
pub use count::{Atomic, Count, Local};
pub use counted::{AtomicSc, Counted, Sc};

#[cfg(target_has_atomic = "ptr")]
use core::sync::atomic::{fence, AtomicUsize};
