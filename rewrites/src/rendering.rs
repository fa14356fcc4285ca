//! The result of rendering a set of candidates.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};

use alloctune_analysis::{Edition, PackageId, Sources};

use crate::compose::Origins;
use crate::lines::{plain, saved_like};

/// New contents for every file that a set of candidates changes or creates.
#[derive(Clone, Debug, Default)]
pub struct Rendering {
    /// Sources, manifests and added crates. Paths are built from those in the [`crate::Project`].
    pub files: BTreeMap<PathBuf, String>,
    /// The dependencies that manifests gained.
    pub added: Vec<AddedDependency>,
    pub(crate) origins: HashMap<PathBuf, Origins>,
}

/// A dependency that a package did not have.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AddedDependency {
    /// The package.
    pub package: PackageId,
    /// The crate.
    pub name: String,
}

/// Runs the user's rustfmt.
pub trait Formatter {
    /// Formats `text` with the settings that apply to the file at `path`. Returns `None` if that cannot be done.
    fn format(&self, path: &Path, edition: Edition, text: &str) -> Option<String>;
}

impl Rendering {
    /// The candidates, by index, that wrote text in these bytes of a rendered source file, or else that wrapped them.
    pub fn blame(&self, path: &Path, bytes: Range<usize>) -> Vec<usize> {
        self.origins.get(path).map(|origins| origins.blame(bytes)).unwrap_or_default()
    }

    /// The bytes of a source file that these bytes of its rendering came from.
    pub fn source_range(&self, path: &Path, bytes: Range<usize>) -> Range<usize> {
        let source = |offset| self.origins.get(path).map_or(offset, |origins| origins.source_offset(offset));
        source(bytes.start)..source(bytes.end)
    }

    /// Formats each source file that was formatted before it was edited. Text moves, so such a file blames nobody after.
    pub fn keep_formatted(&mut self, sources: &Sources, formatter: &dyn Formatter) {
        for source in &sources.files {
            let Some(text) = self.files.get_mut(&source.path) else { continue };
            let format = |text: &str| formatter.format(&source.path, source.edition, text).map(|text| plain(&text));
            let (old, new) = (plain(&source.text), plain(text));
            if format(&old) == Some(old)
                && let Some(formatted) = format(&new).filter(|formatted| *formatted != new)
            {
                *text = saved_like(text, &formatted);
                self.origins.remove(&source.path);
            }
        }
    }
}
