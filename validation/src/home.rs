//! The folder under `target/` in which `fix` works, and the lock that gives it to one run at a time.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::draft::{hash_of, read_if_present};
use crate::{Error, Observer, Project, process};

/// The version of every record that is stored here.
const VERSION: u32 = 1;

/// The folder, held until this value is dropped.
#[derive(Debug)]
pub struct Home {
    folder: PathBuf,
    pub(crate) lock: File,
}

#[derive(Serialize, Deserialize)]
struct Record<T> {
    version: u32,
    content: T,
}

impl Home {
    /// Waits for any other run on this workspace to end.
    pub fn enter(project: &Project, observer: &dyn Observer) -> Result<Home, Error> {
        // Workspaces may share a target folder.
        let folder = project.state_dir().join(format!("fix-{:08x}", hash_of(project.root().as_os_str()) as u32));
        fs::create_dir_all(&folder).map_err(Error::file("create", &folder))?;
        let folder = folder.canonicalize().map_err(Error::file("open", &folder))?;
        let (ignore, path) = (project.state_dir().join(".gitignore"), folder.join("lock"));
        fs::write(&ignore, "*\n").map_err(Error::file("write", &ignore))?;
        let lock = File::create(&path).map_err(Error::file("create", &path))?;
        for attempt in 0.. {
            match lock.try_lock() {
                Ok(()) => break,
                Err(TryLockError::Error(source)) => return Err(Error::file("lock", &path)(source)),
                Err(TryLockError::WouldBlock) if attempt == 0 => observer.note("waiting for another run to end"),
                Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(50)),
            }
            process::check_interrupt()?;
        }
        Ok(Home { folder, lock })
    }

    /// A path in the folder.
    pub fn join(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub(crate) fn load<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Error> {
        let path = self.join(name);
        let Some(text) = read_if_present(&path).map_err(Error::file("read", &path))? else { return Ok(None) };
        let damaged = |problem| Error::damaged(&path, format!("it is damaged ({problem}); delete it to go on"));
        let record: Record<Option<serde_json::Value>> = serde_json::from_str(&text).map_err(damaged)?;
        if record.version != VERSION {
            let problem = format!("it has version {}, and this alloctune reads version {VERSION}", record.version);
            return Err(Error::damaged(&path, problem));
        }
        serde_json::from_value(record.content.unwrap_or_default()).map(Some).map_err(damaged)
    }

    /// Stores a record whole or not at all.
    pub(crate) fn store<T: Serialize>(&self, name: &str, content: T) -> Result<(), Error> {
        let (path, staged) = (self.join(name), self.join("record.new"));
        let text = serde_json::to_string(&Record { version: VERSION, content });
        let text = text.map_err(|problem| Error::damaged(&path, problem))?;
        write_durably(&staged, &text).and_then(|_| fs::rename(&staged, &path)).map_err(Error::file("write", &path))
    }
}

/// Writes a new file, never through a link that stands in its place.
pub(crate) fn write_durably(path: &Path, text: &str) -> std::io::Result<File> {
    let _ = fs::remove_file(path);
    let mut file = File::create_new(path)?;
    file.write_all(text.as_bytes())?;
    file.sync_all()?;
    Ok(file)
}
