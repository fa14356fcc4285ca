//! Pooled pointers that may be dropped after what their value borrows, as std's may.
//!
//! A generic `Drop` makes the compiler demand that all borrows are still alive, and only std can waive that. These types
//! have none. Each slot starts with the address of the code that drops it, a field that is not generic calls that code,
//! and a `PhantomData` tells the compiler that a value is dropped. That costs a word in each slot, and the value must be
//! sized.
//!
//! ```
//! use alloctune::lenient::{Box, Rc};
//!
//! let (boxed, shared, weak);
//! let name = String::from("dropped first");
//! boxed = Box::new(name.as_str());
//! shared = Rc::new(name.as_str());
//! weak = Rc::downgrade(&shared);
//! assert_eq!(*boxed, *weak.upgrade().unwrap());
//! ```
//!
//! A value with a destructor of its own is still checked:
//!
//! ```compile_fail,E0597
//! struct Loud<'a>(&'a str);
//!
//! impl Drop for Loud<'_> {
//!     fn drop(&mut self) {
//!         println!("{}", self.0);
//!     }
//! }
//!
//! let boxed;
//! let name = String::from("dropped first");
//! boxed = alloctune::lenient::Box::new(Loud(&name));
//! ```

/// The traits that both owning pointers get from `new` and `Deref`.
macro_rules! stands_for_value {
    ($pointer:ident) => {
        forward_to_value!([T] $pointer<T>);

        impl<T> Unpin for $pointer<T> {}

        impl<T> From<T> for $pointer<T> {
            #[inline]
            fn from(value: T) -> Self {
                Self::new(value)
            }
        }

        impl<T: Default> Default for $pointer<T> {
            #[inline]
            fn default() -> Self {
                Self::new(T::default())
            }
        }

        #[cfg(feature = "serde")]
        serialize_as_value!([] [] $pointer<T>);
    };
}

mod boxed;
mod rc;

pub use self::boxed::Box;
pub use self::rc::{Rc, Weak};

/// What a slot holds. The tag comes first, so it can be read without knowing `T`.
#[derive(Clone)]
#[repr(C)]
struct Tagged<Tag, T> {
    tag: Tag,
    value: T,
}
