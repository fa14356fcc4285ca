//! Runs the built command on small workspaces, as a user would.

mod check;
mod derives;
mod fix;
mod generated;
mod global_allocator;
mod profile;
mod sandbox;
mod usage;
mod workspaces;
