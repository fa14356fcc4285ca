//! The code that runs inside the workload: a global allocator that counts, and passes every request on unchanged.
//!
//! The user's compiler builds this folder as part of the crate `alloctune_probe`, so it keeps to Rust 1.65 and
//! depends on std alone. It is also a module of this crate, which reads what it writes.

mod allocator;
pub mod layout;
mod live;
mod process;
mod shadow;
mod stack;
mod system;
mod thread;

pub use self::allocator::Probe;
