//! Runs the built command on small workspaces, as a user would.

mod profile;
mod sandbox;
mod usage;
