//! Renders candidates over workspaces that are held in memory.

mod composition;
mod fixture;
mod formatting;
mod imports;
mod manifests;
mod vendoring;
