//! The folders that `[patch]` and `[replace]` tables put in place of a registry's crates.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, Item, Key, Value};

use crate::Error;
use crate::cargo::{Cargo, folder_of};
use crate::draft::read_if_present;
use crate::project::normalized;

/// The place of an entry: `[patch.SOURCE.NAME]`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    source: String,
    name: String,
}

/// The patches that name a folder. One that is read later replaces an earlier one in the same place.
#[derive(Debug, Default)]
pub(crate) struct Patches(BTreeMap<Place, PathBuf>);

impl Patches {
    /// Those in cargo's configuration, from the weakest source to the strongest.
    pub(crate) fn configured(cargo: &Cargo) -> Result<Patches, Error> {
        let here = env::current_dir().map_err(Error::file("find", Path::new(".")))?;
        let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
        let mut folders: Vec<PathBuf> = here.ancestors().map(|folder| folder.join(".cargo")).collect();
        folders.extend(home.map(|home| here.join(home)));
        let mut patches = Patches::default();
        for folder in folders.iter().rev() {
            let file = ["config", "config.toml"].map(|name| folder.join(name)).into_iter().find(|it| it.is_file());
            file.map_or(Ok(()), |file| patches.read_configuration(&file, &[]))?;
        }
        for setting in &cargo.config {
            if here.join(setting).is_file() {
                patches.read_configuration(&here.join(setting), &[])?;
            } else if let Ok(document) = setting.parse() {
                patches.add(&document, &here);
            }
        }
        Ok(patches)
    }

    /// `includers` are the files that led to this one.
    fn read_configuration(&mut self, file: &Path, includers: &[&Path]) -> Result<(), Error> {
        let file = &*normalized(file);
        let Some(document) = read(file)?.filter(|_| !includers.contains(&file)) else { return Ok(()) };
        let folder = folder_of(file);
        for included in included(&document) {
            self.read_configuration(&folder.join(included), &[includers, &[file]].concat())?;
        }
        self.add(&document, folder.parent().unwrap_or(folder));
        Ok(())
    }

    fn add(&mut self, document: &DocumentMut, base: &Path) {
        for (source, table) in entries(document.get("patch")) {
            for (name, folder) in folders(Some(table), base) {
                self.0.insert(Place { source: source.to_owned(), name: name.to_owned() }, folder);
            }
        }
    }

    /// A `--config` setting for each patch that `moved` gives another folder.
    pub(crate) fn redirected(&self, moved: impl Fn(&Path) -> Option<PathBuf>) -> Vec<String> {
        let setting = |(place, folder): (&Place, &PathBuf)| {
            let folder = Value::from(moved(folder)?.to_str()?);
            Some(format!("patch.{}.{}.path={folder}", Key::new(&place.source), Key::new(&place.name)))
        };
        self.0.iter().filter_map(setting).collect()
    }
}

/// The folders that stand in for a registry's crates, by the root manifest or by cargo's configuration.
pub(crate) fn patched_folders(root: &Path, cargo: &Cargo) -> Result<Vec<PathBuf>, Error> {
    let manifest = read(&root.join("Cargo.toml"))?.unwrap_or_default();
    let mut patches = Patches::default();
    patches.add(&manifest, root);
    patches.0.extend(Patches::configured(cargo)?.0);
    let replacements = folders(manifest.get("replace"), root).map(|(_, folder)| folder);
    Ok(patches.0.into_values().chain(replacements).collect())
}

fn read(file: &Path) -> Result<Option<DocumentMut>, Error> {
    let text = read_if_present(file).map_err(Error::file("read", file))?;
    text.map(|text| text.parse().map_err(|problem| Error::damaged(file, problem))).transpose()
}

fn entries(table: Option<&Item>) -> impl Iterator<Item = (&str, &Item)> {
    table.and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter())
}

/// The entries of a table of dependencies that have a `path`.
fn folders<'a>(table: Option<&'a Item>, base: &Path) -> impl Iterator<Item = (&'a str, PathBuf)> {
    entries(table).filter_map(|(name, entry)| Some((name, normalized(&base.join(entry.get("path")?.as_str()?)))))
}

/// The files that a configuration file's `include` names.
fn included(document: &DocumentMut) -> impl Iterator<Item = &str> {
    let list = document.get("include");
    let entries = (0..).map_while(move |index: usize| list?.get(index));
    entries.filter_map(|entry| entry.get("path").unwrap_or(entry).as_str())
}
