//! The one step that changes the user's files.
//!
//! The changes go to a journal, then beside their files, and only then take their places. A failure before the last
//! step leaves every file old, and if the process dies at any point the next run finishes from the journal.

use std::ffi::OsString;
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::draft::{read_if_present, resolved};
use crate::home::write_durably;
use crate::{Change, Error, Home};

const JOURNAL: &str = "journal.json";

/// Writes all of the changes or none.
pub fn commit(home: &Home, root: &Path, changes: &[Change]) -> Result<(), Error> {
    changes.iter().try_for_each(|change| check(root, change))?;
    home.store(JOURNAL, changes)?;
    let new_folders: Vec<&Path> =
        changes.iter().flat_map(|change| change.path.ancestors().skip(1).take_while(|it| !it.exists())).collect();
    if let Err(error) = changes.iter().try_for_each(stage) {
        for change in changes {
            let _ = fs::remove_file(staged(&change.path));
        }
        for folder in new_folders {
            let _ = fs::remove_dir(folder);
        }
        close(home)?;
        return Err(error);
    }
    changes.iter().try_for_each(install)?;
    close(home)
}

/// Whether an earlier run died while it was writing.
pub fn is_unfinished(home: &Home) -> bool {
    home.join(JOURNAL).exists()
}

/// Finishes the write of a run that died.
pub fn finish(home: &Home, root: &Path) -> Result<(), Error> {
    let mut changes: Vec<Change> = home.load(JOURNAL)?.unwrap_or_default();
    changes.retain(|change| fs::read_to_string(&change.path).ok().as_ref() != Some(&change.new));
    changes.iter().try_for_each(|change| check(root, change)).map_err(|cause| {
        let problem =
            format!("an interrupted write cannot be finished, because {cause}; delete this file to give it up");
        Error::damaged(&home.join(JOURNAL), problem)
    })?;
    changes.iter().try_for_each(stage)?;
    changes.iter().try_for_each(install)?;
    close(home)
}

fn check(root: &Path, Change { path, old, .. }: &Change) -> Result<(), Error> {
    let refuse = |why| Err(Error::Unwritable { path: path.clone(), why });
    if !resolved(path).starts_with(resolved(root)) {
        return refuse("lies outside the workspace");
    }
    if read_if_present(path).map_err(Error::file("read", path))? != *old {
        return refuse("has changed since it was read");
    }
    if fs::metadata(path).is_ok_and(|file| file.permissions().readonly()) {
        return refuse("is read-only");
    }
    Ok(())
}

fn staged(path: &Path) -> PathBuf {
    path.with_file_name(OsString::from_iter([
        ".".as_ref(),
        path.file_name().unwrap_or_default(),
        ".alloctune".as_ref(),
    ]))
}

fn stage(Change { path, new, .. }: &Change) -> Result<(), Error> {
    let write = || -> io::Result<()> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let file = write_durably(&staged(path), new)?;
        let Ok(old) = fs::metadata(path) else { return Ok(()) };
        // Only root may give a file away, and only root has to.
        let _ = fchown(&file, Some(old.uid()), Some(old.gid()));
        file.set_permissions(old.permissions())
    };
    write().map_err(Error::file("write", path))
}

fn install(Change { path, .. }: &Change) -> Result<(), Error> {
    fs::rename(staged(path), path).map_err(Error::file("replace", path))
}

fn close(home: &Home) -> Result<(), Error> {
    let journal = home.join(JOURNAL);
    fs::remove_file(&journal).map_err(Error::file("remove", &journal))
}
