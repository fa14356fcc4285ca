//! Writes the runtime into a workspace as a path crate.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use alloctune_analysis::{Candidate, Files};
use include_dir::{Dir, DirEntry, include_dir};

use crate::{Error, Project};

/// The folder in the workspace's root that the runtime is written to.
pub const RUNTIME_FOLDER: &str = "alloctune-runtime";

const STAMP: &str = "vendored.toml";
static EMBEDDED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/embedded");

/// Whether the package with this manifest is a vendored runtime, which is left out of analysis.
pub fn is_vendored_runtime(manifest: &Path, files: &dyn Files) -> bool {
    manifest.parent().is_some_and(|folder| folder.ends_with(RUNTIME_FOLDER) && files.read(&folder.join(STAMP)).is_ok())
}

pub(crate) fn files(
    project: &Project<'_>,
    _: &[&Candidate],
    _: Vec<usize>,
) -> Result<BTreeMap<PathBuf, String>, Error> {
    let folder = project.root.join(RUNTIME_FOLDER);
    let mut files = BTreeMap::new();
    if project.files.read(&folder.join("Cargo.toml")).is_err_and(|error| error.kind() == ErrorKind::NotFound) {
        let mut pending: Vec<&DirEntry<'_>> = EMBEDDED.entries().iter().collect();
        while let Some(entry) = pending.pop() {
            pending.extend(entry.children());
            files.extend(entry.as_file().and_then(|it| Some((folder.join(it.path()), it.contents_utf8()?.to_owned()))));
        }
        let version = env!("CARGO_PKG_VERSION");
        files.insert(folder.join(STAMP), format!("format = 1\nversion = \"{version}\"\n"));
        files.insert(folder.join("Cargo.toml"), format!("[package]\nname = \"alloctune\"\nversion = \"{version}\"\nedition = \"2021\"\n\n[lib]\ntest = false\ndoctest = false\n\n[features]\ndefault = [\"std\"]\nstd = []\n"));
    }
    Ok(files)
}
