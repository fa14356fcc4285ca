//! The copy of the workspace in which fixes are built and run.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use tempfile::{Builder, TempPath};

use crate::cargo::Cargo;
use crate::draft::{read_if_present, resolved};
use crate::patches::Patches;
use crate::process::{self, Streams, Undertaker};
use crate::project::normalized;
use crate::{Draft, Error, Home, Project};

/// The copy. It is removed when this value is dropped or the process dies, but what was built in it stays, so
/// dependencies build once.
#[derive(Debug)]
pub struct Scratch {
    /// Calls cargo on the copy.
    pub cargo: Cargo,
    folder: PathBuf,
    /// Stands for `/`.
    mirror: PathBuf,
    /// The user's root.
    root: PathBuf,
    shown: RefCell<BTreeMap<PathBuf, Shown>>,
    _undertaker: Undertaker,
}

#[derive(Debug)]
struct Shown {
    text: String,
    displaced: Option<String>,
}

impl Scratch {
    pub(crate) fn create(project: &Project, home: &Home) -> Result<Scratch, Error> {
        let folder = home.join("scratch");
        // It holds the lock as it works, so it cannot remove the next run's copy.
        let undertaker = (home.lock.try_clone())
            .and_then(|lock| Undertaker::hire(r#"rm -rf -- "$1""#, folder.as_os_str(), lock.into()))
            .map_err(|source| Error::Run { program: "/bin/sh".into(), source })?;
        if folder.exists() {
            fs::remove_dir_all(&folder).map_err(Error::file("remove", &folder))?;
        }
        let mut scratch = Scratch {
            cargo: Cargo { target_dir: Some(home.join("build")), locked: false, ..project.cargo.clone() },
            // Cargo's search for a workspace root stops at `target/package`, so it cannot stray above the copy.
            mirror: folder.join("target/package"),
            folder,
            root: project.root().to_owned(),
            shown: RefCell::default(),
            _undertaker: undertaker,
        };
        scratch.cargo.manifest = Some(scratch.path(&scratch.root.join("Cargo.toml")));
        // Nobody debugs these builds, and they are much faster without.
        scratch.cargo.config.extend(["dev", "test"].map(|profile| format!("profile.{profile}.debug=false")));
        // Cargo reads its configuration from the user's folder, where a patch names their files and not the copy's.
        let into_copy = |folder: &Path| folder.starts_with(&scratch.root).then(|| scratch.path(folder));
        let patches = Patches::configured(&project.cargo)?.redirected(into_copy);
        scratch.cargo.config.extend(patches);
        let generated = [project.metadata.target_directory.as_std_path(), &project.state_dir()].map(resolved);
        scratch.copy_folder(&scratch.root, &generated)?;
        scratch.link_surroundings()?;
        scratch.write_lint_cap()?;
        Ok(scratch)
    }

    /// Where one of the user's paths lies in the copy.
    pub fn path(&self, original: &Path) -> PathBuf {
        self.mirror.join(original.strip_prefix("/").unwrap_or(original))
    }

    /// The user's path for one that cargo or rustc printed.
    pub fn original(&self, printed: &Path) -> PathBuf {
        normalized(
            &printed.strip_prefix(&self.mirror).map_or_else(|_| self.root.join(printed), |it| Path::new("/").join(it)),
        )
    }

    /// A path for a file that is removed with the copy.
    pub fn temporary(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Copies a built executable out of the way of the next build, until the result is dropped.
    ///
    /// `cp` does the writing. A file that this process had open for writing would stay so in any child that another
    /// thread is just starting, and could not be run until then. A hard link would not do: mold relinks in place.
    pub(crate) fn keep_executable(&self, built: &Path) -> Result<TempPath, Error> {
        let named = Builder::new().prefix("built-").make_in(&self.folder, |_| Ok(()));
        let kept = named.map_err(Error::file("copy", built))?.into_temp_path();
        let copied = process::run(Command::new("cp").arg(built).arg(&kept), Streams::Merged, None)?;
        if !copied.ending.success() {
            return Err(Error::file("copy", built)(io::Error::other(String::from_utf8_lossy(&copied.stdout).trim())));
        }
        Ok(kept)
    }

    /// Turns off every lint in the members, without building their dependencies again.
    pub fn cap_lints(&self, command: &mut Command) {
        command.env("RUSTC_WORKSPACE_WRAPPER", self.temporary("cap-lints"));
    }

    /// Makes the copy look like the draft. Files that already do are left alone, so cargo finds them fresh.
    pub fn show(&self, draft: &Draft) -> Result<(), Error> {
        let mut shown = self.shown.borrow_mut();
        for (path, Shown { displaced, .. }) in shown.extract_if(.., |path, _| !draft.edited().contains_key(path)) {
            self.put(&path, displaced.as_deref())?;
        }
        for (path, text) in draft.edited() {
            let displaced = match shown.get(path) {
                Some(shown) if shown.text == *text => continue,
                Some(shown) => shown.displaced.clone(),
                None => read_if_present(&self.path(path)).map_err(Error::file("read", path))?,
            };
            self.put(path, Some(text))?;
            shown.insert(path.clone(), Shown { text: text.clone(), displaced });
        }
        Ok(())
    }

    fn put(&self, original: &Path, text: Option<&str>) -> Result<(), Error> {
        let path = resolved(&self.path(original));
        if !path.starts_with(self.path(&self.root)) {
            return Err(Error::Unwritable { path: original.to_owned(), why: "lies outside the workspace" });
        }
        let written = match text {
            Some(text) => path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| {
                fs::write(&path, if path.ends_with("Cargo.toml") { self.repaired(text) } else { text.to_owned() })
            }),
            // An empty folder would still match a glob of members.
            None => fs::remove_file(&path).map(|()| drop(path.parent().map(fs::remove_dir))),
        };
        written.map_err(Error::file("write", &path))
    }

    /// Points a manifest's absolute paths into the copy.
    fn repaired(&self, manifest: &str) -> String {
        let (root, copy) = (self.root.display(), self.path(&self.root));
        let starts = ["\"", "'"].into_iter().flat_map(|quote| [(quote, "/"), (quote, quote)]);
        starts.fold(manifest.to_owned(), |text, (quote, next)| {
            let copied = format!("{quote}{}{next}", copy.display());
            let parts = text.split(&copied).map(|part| part.replace(&format!("{quote}{root}{next}"), &copied));
            parts.collect::<Vec<_>>().join(&copied)
        })
    }

    fn copy_folder(&self, folder: &Path, generated: &[PathBuf]) -> Result<(), Error> {
        process::check_interrupt()?;
        fs::create_dir_all(self.path(folder)).map_err(Error::file("create", &self.path(folder)))?;
        for entry in fs::read_dir(folder).map_err(Error::file("read", folder))? {
            let entry = entry.map_err(Error::file("read", folder))?;
            let path = entry.path();
            let kind = entry.file_type().map_err(Error::file("read", &path))?;
            if path.ends_with(".git")
                || (kind.is_dir() && (generated.contains(&path) || path.join("CACHEDIR.TAG").exists()))
            {
                continue;
            }
            let copied = match () {
                () if kind.is_dir() => self.copy_folder(&path, generated),
                // Cargo would write through a link to a lock file.
                () if kind.is_file() || (path.ends_with("Cargo.lock") && path.is_file()) => {
                    self.copy_file(&path).map_err(Error::file("copy", &path))
                }
                () if kind.is_symlink() => self.copy_link(&path).map_err(Error::file("copy", &path)),
                () => Ok(()),
            };
            match copied {
                // What we may not read, the user's build may not read either.
                Err(Error::File { source, .. }) if source.kind() == io::ErrorKind::PermissionDenied => {}
                other => other?,
            }
        }
        Ok(())
    }

    fn copy_link(&self, link: &Path) -> io::Result<()> {
        let target = fs::read_link(link)?;
        symlink(if target.starts_with(&self.root) { self.path(&target) } else { target }, self.path(link))
    }

    fn copy_file(&self, file: &Path) -> io::Result<()> {
        let copy = self.path(file);
        fs::copy(file, &copy)?;
        fs::set_permissions(&copy, PermissionsExt::from_mode(fs::metadata(&copy)?.permissions().mode() | 0o200))?;
        if file.ends_with("Cargo.toml")
            && let Ok(text) = fs::read_to_string(&copy)
        {
            fs::write(&copy, self.repaired(&text))?;
        }
        // With its old time, cargo would take what an earlier run built from a fixed file for fresh.
        File::open(&copy)?.set_modified(SystemTime::now())
    }

    /// Links the neighbours of each folder above the root, so that any relative path that leaves the workspace works.
    fn link_surroundings(&self) -> Result<(), Error> {
        for folder in self.root.ancestors().skip(1) {
            for neighbour in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
                if !self.root.starts_with(&neighbour) && !neighbour.ends_with(".git") {
                    symlink(&neighbour, self.path(&neighbour)).map_err(Error::file("link", &neighbour))?;
                }
            }
        }
        Ok(())
    }

    fn write_lint_cap(&self) -> Result<(), Error> {
        let path = self.temporary("cap-lints");
        fs::write(&path, "#!/bin/sh\nexec \"$@\" --cap-lints=allow\n")
            .and_then(|()| fs::set_permissions(&path, PermissionsExt::from_mode(0o755)))
            .map_err(Error::file("write", &path))
    }
}
