//! Proves, tests and measures fixes in a scratch copy of the workspace.

pub mod cargo;
mod error;
pub mod process;
mod project;
mod rustfmt;
pub mod workload;

pub use error::Error;
pub use project::{Disk, Project, Selection};
pub use rustfmt::Rustfmt;
