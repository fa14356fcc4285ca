//! A pool of one type, which its user owns.

mod arena;
mod handles;
mod pool;
mod slot;

pub use handles::{InPool, PoolBox, PoolRc, PoolSc, PoolWeak};
pub use pool::Pool;
pub use slot::{state, Slot};
