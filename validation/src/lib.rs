//! Proves, tests and measures fixes in a scratch copy of the workspace.
//!
//! [`Pipeline::run`] works on a [`Draft`] in memory, and shows it to cargo in a [`Scratch`] copy. Only [`commit`]
//! writes to the user's files.

mod blame;
pub mod cargo;
pub mod commit;
mod configurations;
mod derives;
mod draft;
mod error;
mod home;
mod judge;
mod lab;
mod ledger;
mod measure;
mod patches;
mod pipeline;
mod policy;
mod probes;
pub mod process;
mod project;
mod proof;
mod round;
mod rustfmt;
mod scratch;
mod selection;
mod shard;
pub mod sift;
mod stage;
mod suite;
pub mod workload;

pub use draft::{Change, Draft};
pub use error::Error;
pub use home::Home;
pub use judge::{Conclusion, Judge, Unmeasured};
pub use lab::{Lab, Observer, counted};
pub use ledger::{Entry, Verdict};
pub use measure::generated::{BenchmarkJudge, CriterionPackage, Estimate, Measurement, Trial};
pub use measure::{Ratio, WorkloadJudge};
pub use pipeline::{Finder, Pipeline, Plan, Tuning};
pub use project::{Disk, Project};
pub use rustfmt::Rustfmt;
pub use scratch::Scratch;
pub use selection::Selection;
pub use shard::{NoShard, Shard};
pub use stage::{Fix, Stage};
