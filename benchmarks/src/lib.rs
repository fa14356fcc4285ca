//! Writes benchmarks for fixes, as text. There is no I/O here.
//!
//! An [`Injection`] adds tests to the user's own files, so that they reach private items. It is written on trust: the
//! compiler weeds out the pieces that do not fit, and a run shows which of the rest reach a finding. Where none does, a
//! [`Model`] stands in. Both run on the [`Harness`] crate, and [`criterion_package`] lays them out for the user to keep.

mod calls;
mod generate;
mod harness;
mod injection;
mod model;
mod package;

pub use generate::propose;
pub use harness::{Harness, Report};
pub use injection::{Benchmark, Driver, Injection, Piece};
pub use model::{Layout, Model, layout_probe, models_package};
pub use package::{Comparison, Side, criterion_package};
