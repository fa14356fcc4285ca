//! Counts a workload's allocations and maps them to source lines.
//!
//! [`instrument`] makes a cargo build link a counting allocator into its executables, with no change to their source.
//! A [`Recorder`] collects what they count, and a [`Profiler`] maps it to source. For a run's totals alone:
//!
//! ```no_run
//! # use alloctune_profiler::{Detail, Recorder, instrument};
//! # use std::{path::Path, process::Command};
//! let mut build = Command::new("cargo");
//! instrument(build.args(["build", "--release"]), Path::new("/project/target"), Detail::Totals)?;
//! build.status()?;
//!
//! let recorder = Recorder::new()?;
//! let mut program = Command::new("/project/target/release/server");
//! recorder.attach(&mut program);
//! program.status()?;
//! println!("{} allocations", recorder.totals()?.allocations);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod baseline;
mod error;
mod executable;
mod instrument;
mod mirror;
mod names;
#[doc(hidden)]
pub mod probe;
mod probe_crates;
mod profile;
mod profiler;
mod recorder;
mod stored;
mod user_code;
mod wrapper;

pub use baseline::{Baseline, Comparison};
pub use error::Error;
pub use instrument::{instrument, sites_target_dir, Detail};
pub use profile::{Call, Counts, Frame, Hotspot, Profile, Stack};
pub use profiler::Profiler;
pub use recorder::{Recorder, Totals};
pub use stored::{write_whole, Stored};
pub use user_code::UserCode;
pub use wrapper::stand_in_for_rustc;
