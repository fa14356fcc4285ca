//! What each type does, mostly with std's types as the model. Valgrind runs this binary too.

mod buffers;
mod dispatch;
mod explicit;
mod fused;
mod like_std;
mod log;
#[cfg(feature = "std")]
mod maps;
mod pool;
mod recycled;
mod scripts;
mod sorted;
mod stack;
mod stack_depth;
mod uniquing;
