//! Proves, tests and measures fixes in a scratch copy of the workspace.

pub mod cargo;
mod error;
pub mod process;
mod project;
pub mod workload;

pub use error::Error;
pub use project::{Disk, Project, Selection};
