//! The crate `alloctune_system`: the global allocator of a program that has none of its own.
//!
//! It is a crate apart so that, like std's allocator, it is not inlined and the optimizer removes the same allocations.

use std::alloc::System;

#[global_allocator]
static PROBE: alloctune_probe::Probe<System, 16> = alloctune_probe::Probe(&System);
