//! Makes a cargo build put the probe into its executables, by standing in for rustc.

use std::env;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::error::{at, Error};
use crate::probe_crates;

/// How much a build is to record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Allocations, bytes and peak. Only the workspace's own crates are built anew, beside their plain builds, so
    /// the usual target folder serves. A global allocator that a crate from outside the workspace declares is missed.
    Totals,
    /// Source lines too. Every crate gets frame pointers and line tables, so build in [`sites_target_dir`].
    Sites,
}

impl Detail {
    /// The name that this program is called by when it stands in for rustc.
    pub(crate) fn wrapper_name(self) -> &'static str {
        match self {
            Detail::Totals => "alloctune-rustc-totals",
            Detail::Sites => "alloctune-rustc-sites",
        }
    }
}

/// Where to build with [`Detail::Sites`], given the usual target folder.
pub fn sites_target_dir(target_dir: &Path) -> PathBuf {
    home(target_dir).join("build")
}

/// Cargo does not notice a changed wrapper, only a moved one, so each version of the probe has a folder.
fn home(target_dir: &Path) -> PathBuf {
    target_dir.join("alloctune").join(format!("probe-{:016x}", probe_crates::version()))
}

/// Has a `cargo build` in the release profile put the probe into its executables. Run them under a
/// [`Recorder`](crate::Recorder). They take the place of the plain ones under `release/`.
///
/// The running program must call [`stand_in_for_rustc`](crate::stand_in_for_rustc) first thing in `main`.
pub fn instrument(cargo: &mut Command, target_dir: &Path, detail: Detail) -> Result<(), Error> {
    let home = home(target_dir);
    fs::create_dir_all(&home).map_err(at(&home))?;
    let wrapper = home.join(detail.wrapper_name());
    let link = |path: &Path| symlink(env::current_exe()?, path);
    let fresh = tempfile::Builder::new().make_in(&home, link).map_err(at(&home))?;
    fresh.persist(&wrapper).map_err(|failure| at(&wrapper)(failure.error))?;
    match detail {
        Detail::Totals => cargo.env("RUSTC_WORKSPACE_WRAPPER", wrapper).env("RUSTC_WRAPPER", ""),
        Detail::Sites => cargo
            .env("RUSTC_WRAPPER", wrapper)
            .env("RUSTC_WORKSPACE_WRAPPER", "")
            .env("CARGO_PROFILE_RELEASE_DEBUG", "1")
            .env("CARGO_PROFILE_RELEASE_STRIP", "none")
            // Only when cargo knows of a `.dSYM` does it put one beside the executable.
            .env("CARGO_PROFILE_RELEASE_SPLIT_DEBUGINFO", if cfg!(target_os = "macos") { "packed" } else { "off" }),
    };
    Ok(())
}
