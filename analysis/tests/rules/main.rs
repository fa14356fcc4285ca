//! Tests of the rules: their manual pages, the fixtures, and the crate model that they rest on.

mod behaviour;
mod fixture;
mod fuzz;
mod model;
mod snapshots;
