//! Shows rustc a crate root with a line added, while the user's file stays as it is.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// The file system again, as links. Only the folders on the way to the changed file are real, so that `mod`,
/// `#[path]` and `include!` find from it whatever they find from the original.
pub(crate) struct Mirror {
    folder: TempDir,
}

impl Mirror {
    pub(crate) fn new() -> io::Result<Mirror> {
        Ok(Mirror { folder: tempfile::Builder::new().prefix("alloctune-mirror").tempdir()? })
    }

    /// What stands for `/`, with no link in its own path.
    pub(crate) fn root(&self) -> io::Result<PathBuf> {
        self.folder.path().canonicalize()
    }

    /// Makes the mirror of a folder real, and returns it. `original` is absolute and free of links.
    pub(crate) fn open(&self, original: &Path) -> io::Result<PathBuf> {
        let mirrored = match (original.parent(), original.file_name()) {
            (Some(parent), Some(name)) => self.open(parent)?.join(name),
            _ => self.root()?.join("root"),
        };
        if mirrored.is_symlink() {
            fs::remove_file(&mirrored)?;
        } else if mirrored.exists() {
            return Ok(mirrored);
        }
        fs::create_dir(&mirrored)?;
        // A folder that may be entered but not listed has only the way through it.
        for entry in fs::read_dir(original).into_iter().flatten().flatten() {
            symlink(entry.path(), mirrored.join(entry.file_name()))?;
        }
        Ok(mirrored)
    }

    /// Puts other text in the place of a file, and returns that place.
    pub(crate) fn replace(&self, original: &Path, text: &[u8]) -> io::Result<PathBuf> {
        let (folder, name) = original.parent().zip(original.file_name()).ok_or(io::ErrorKind::InvalidInput)?;
        let mirrored = self.open(&folder.canonicalize()?)?.join(name);
        // Writing through the link would change the original.
        fs::remove_file(&mirrored)?;
        fs::write(&mirrored, text)?;
        Ok(mirrored)
    }
}
