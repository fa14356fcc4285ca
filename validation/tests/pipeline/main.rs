//! Takes hand-made fixes through the pipeline, with real builds.

mod compiler;
#[path = "../fixture/mod.rs"]
mod fixture;
mod suite;
mod workspaces;
mod writing;
