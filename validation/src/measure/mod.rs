//! The judges that measure: with the user's workloads, or with generated benchmarks.

mod comparison;
pub mod generated;
mod reference;
mod specimen;
mod statistics;
mod workloads;

pub use statistics::Ratio;
pub use workloads::WorkloadJudge;
