//! Runs the built command on small workspaces, as a user would.

mod sandbox;
mod usage;
