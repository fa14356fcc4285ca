//! The workspace as the fixes so far have left it. It lives in memory until the final write.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::{fs, io};

use alloctune_analysis::Files;
use serde::{Deserialize, Serialize};

use crate::Error;

/// New contents over the user's files, each of which is read from disk once.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    /// `None` for a file that was looked for and is not there.
    originals: Arc<Mutex<BTreeMap<PathBuf, Option<String>>>>,
    edited: BTreeMap<PathBuf, String>,
}

/// A file's text before and after the fixes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// The file, with symbolic links resolved.
    pub path: PathBuf,
    /// `None` for a new file.
    pub old: Option<String>,
    /// What to write.
    pub new: String,
}

impl Files for Draft {
    fn read(&self, path: &Path) -> io::Result<String> {
        match self.edited.get(path) {
            Some(text) => Ok(text.clone()),
            None => self.original(path)?.ok_or_else(|| io::Error::from_raw_os_error(libc::ENOENT)),
        }
    }
}

impl Draft {
    /// This draft with more files replaced.
    pub fn with(&self, files: impl IntoIterator<Item = (PathBuf, String)>) -> Draft {
        let mut draft = self.clone();
        for (path, text) in files {
            if self.original(&path).is_ok_and(|original| original.as_ref() == Some(&text)) {
                draft.edited.remove(&path);
            } else {
                draft.edited.insert(path, text);
            }
        }
        draft
    }

    /// The user's files, with no fix.
    pub fn unedited(&self) -> Draft {
        Draft { originals: Arc::clone(&self.originals), edited: BTreeMap::new() }
    }

    /// The files that differ from the user's.
    pub fn edited(&self) -> &BTreeMap<PathBuf, String> {
        &self.edited
    }

    /// Equal for two drafts of one run exactly when their files are.
    pub fn identity(&self) -> u64 {
        hash_of(&self.edited)
    }

    pub(crate) fn changes(&self) -> Result<Vec<Change>, Error> {
        let mut changes = Vec::new();
        for (path, new) in &self.edited {
            let old = self.original(path).map_err(Error::file("read", path))?;
            changes.push(Change { path: resolved(path), old, new: new.clone() });
        }
        Ok(changes)
    }

    /// A file that someone has changed since it was read. Every proof rests on all that was read.
    pub fn stale_file(&self) -> Option<PathBuf> {
        let originals = self.originals();
        let stale = originals.iter().find(|(path, text)| read_if_present(path).ok().as_ref() != Some(text));
        stale.map(|(path, _)| path.clone())
    }

    fn original(&self, path: &Path) -> io::Result<Option<String>> {
        if let Some(text) = self.originals().get(path) {
            return Ok(text.clone());
        }
        let text = read_if_present(path)?;
        Ok(self.originals().entry(path.to_owned()).or_insert(text).clone())
    }

    fn originals(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Option<String>>> {
        self.originals.lock().expect("no panic while the lock is held")
    }
}

pub(crate) fn read_if_present(path: &Path) -> io::Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}

/// Where a write to `path` would land. The file and its nearest folders need not exist.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Ok(real), ..) => real,
        (Err(_), Some(folder), Some(name)) => resolved(folder).join(name),
        _ => path.to_owned(),
    }
}

/// The same in every run.
pub(crate) fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    value.hash(&mut hasher);
    hasher.finish()
}
