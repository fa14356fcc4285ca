//! Adds dependencies to manifests.

mod document;
mod entry;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry as Slot;
use std::path::{Path, PathBuf};

use alloctune_analysis::{Library, Package, PackageId, Peer, TargetKind};
use semver::Version;
use toml_edit::{InlineTable, Item};

use self::document::Manifest;
use self::entry::Entry;
use crate::vendor::RUNTIME_FOLDER;
use crate::{AddedDependency, Error, Project, Rendering};

/// A table of dependencies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Section {
    Normal,
    Dev,
    Build,
}

/// Where a crate is needed. In sorted order, a need that covers another comes before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Need {
    pub(crate) package: PackageId,
    pub(crate) section: Section,
    /// Whether the crate that names it always has `std`.
    pub(crate) std: bool,
    /// A crate whose traits it must implement wherever the package has that crate.
    pub(crate) peer: Option<Peer>,
}

/// A crate that can be added.
#[derive(Clone, Copy)]
pub(crate) struct Crate<'a> {
    pub(crate) name: &'a str,
    source: Source<'a>,
    /// Whether it has a default feature `std`.
    has_std: bool,
    /// The `cfg` predicate under which it is listed, if it does not build everywhere.
    platforms: Option<&'a str>,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    /// A folder in the workspace's root.
    Folder(&'a str),
    /// A series of compatible releases.
    Registry { major: u64, minor: Option<u64> },
}

impl<'a> Crate<'a> {
    pub(crate) fn of(library: Library) -> Self {
        let (name, source, has_std) = match library {
            Library::Runtime => ("alloctune", Source::Folder(RUNTIME_FOLDER), true),
            Library::ArrayVec => ("arrayvec", Source::Registry { major: 0, minor: Some(7) }, true),
            Library::SmallVec => ("smallvec", Source::Registry { major: 1, minor: None }, false),
            Library::CompactStr => ("compact_str", Source::Registry { major: 0, minor: Some(9) }, true),
            Library::Mimalloc => ("mimalloc", Source::Registry { major: 0, minor: Some(1) }, false),
        };
        Crate { name, source, has_std, platforms: library.platforms() }
    }

    pub(crate) fn scratch(name: &'a str) -> Self {
        Crate { name, source: Source::Folder(name), has_std: false, platforms: None }
    }

    /// The key under `[target]` of the tables that list it.
    fn target(self) -> Option<String> {
        self.platforms.map(|platforms| format!("cfg({platforms})"))
    }
}

/// The name under which a manifest lists a library.
pub fn crate_name(library: Library) -> &'static str {
    Crate::of(library).name
}

impl Source<'_> {
    /// Whether a version requirement asks for this series.
    fn satisfies(self, requirement: &str) -> bool {
        let Source::Registry { major, minor } = self else { return true };
        let newest = Version::new(major, minor.unwrap_or(u64::MAX), u64::MAX);
        semver::VersionReq::parse(requirement).is_ok_and(|requirement| {
            let pinned = |it: &semver::Comparator| {
                it.op != semver::Op::Less && it.major == major && (minor.is_none() || it.minor == minor)
            };
            requirement.matches(&newest) || requirement.comparators.iter().any(pinned)
        })
    }
}

/// The manifests that one rendering has opened.
pub(crate) struct Manifests<'a> {
    project: &'a Project<'a>,
    open: BTreeMap<PathBuf, Manifest>,
    added: Vec<AddedDependency>,
}

impl<'a> Manifests<'a> {
    pub(crate) fn new(project: &'a Project<'a>) -> Self {
        Manifests { project, open: BTreeMap::new(), added: Vec::new() }
    }

    /// Lets a package name `wanted`. Returns whether it then comes from our folder, not from a place the user chose.
    pub(crate) fn require(&mut self, need: Need, wanted: Crate<'_>, owners: &[usize]) -> Result<bool, Error> {
        let project = self.project;
        let package = &project.workspace.packages[need.package.0];
        let root = project.root.join("Cargo.toml");
        let shared = self.manifest(&root)?.shared_dependencies();
        let manifest = self.manifest(&package.manifest)?;
        let entries: Vec<Entry> = manifest.entries(&shared).into_iter().filter(|it| it.concerns(wanted.name)).collect();
        let serves = |entry: &&Entry| entry.serves(wanted, need.section);
        if let Some(reason) = entries.iter().find_map(|entry| entry.obstacle(wanted, need.section)) {
            let (path, name) = (package.manifest.clone(), wanted.name.to_owned());
            return Err(Error::Dependency { path, name, reason, candidates: owners.to_vec() });
        }

        let folder = match wanted.source {
            Source::Folder(folder) if entries.iter().all(|entry| entry.is_in(folder)) => Some(folder),
            _ => None,
        };
        let is_new = !entries.iter().any(|entry| serves(&entry));
        if is_new {
            // Cargo wants one source for a name in every table.
            let inherited = shared.get(wanted.name).filter(|it| need.std && Entry::is_usable_shared(it, wanted));
            let fields = match (entries.first(), inherited) {
                (Some(entry), _) => entry.source(),
                (None, Some(_)) => InlineTable::from_iter([("workspace", true)]),
                (None, None) => fresh_source(wanted.source, project.root, &package.manifest),
            };
            manifest.insert(wanted.target().as_deref(), need.section, wanted.name, fields);
        }
        // An entry that the user wrote has the features that they want.
        if wanted.has_std && !need.std && (is_new || folder.is_some()) {
            manifest.turn_off_default_features(need.section, wanted.name);
            if let Some(feature) = std_feature(project, package, manifest).filter(|_| need.section == Section::Normal) {
                manifest.forward(&feature, &format!("{}/std", wanted.name));
            }
        }
        if let Some(peer) = need.peer {
            manifest.follow(&shared, need.section, wanted.name, peer.name());
        }
        let added = AddedDependency { package: need.package, name: wanted.name.to_owned() };
        if is_new && !self.added.contains(&added) {
            self.added.push(added);
        }
        if let Some(folder) = folder {
            self.manifest(&root)?.exclude(folder);
        }
        Ok(folder.is_some())
    }

    pub(crate) fn write(self, rendering: &mut Rendering) {
        rendering.added = self.added;
        rendering.files.extend(self.open.into_iter().filter_map(|(path, manifest)| Some((path, manifest.changed()?))));
    }

    fn manifest(&mut self, path: &Path) -> Result<&mut Manifest, Error> {
        Ok(match self.open.entry(path.to_owned()) {
            Slot::Occupied(slot) => slot.into_mut(),
            Slot::Vacant(slot) => slot.insert(Manifest::read(self.project.files, path)?),
        })
    }
}

fn fresh_source(source: Source<'_>, root: &Path, manifest: &Path) -> InlineTable {
    let field = match source {
        Source::Registry { major, minor: Some(minor) } => ("version", format!("{major}.{minor}")),
        Source::Registry { major, minor: None } => ("version", major.to_string()),
        Source::Folder(folder) => {
            let package = manifest.parent().unwrap_or(root);
            let shared = package.iter().zip(root).take_while(|(a, b)| a == b).count();
            let up = package.iter().skip(shared).map(|_| "..".into());
            let down = root.iter().skip(shared).map(|part| part.to_string_lossy());
            ("path", up.chain(down).chain([folder.into()]).collect::<Vec<_>>().join("/"))
        }
    };
    InlineTable::from_iter([field])
}

/// The feature without which the package's library is `no_std`, or else its feature `std`.
fn std_feature(project: &Project<'_>, package: &Package, manifest: &Manifest) -> Option<String> {
    let library = package.targets.iter().find(|target| target.kind == TargetKind::Lib);
    let root = library.and_then(|library| project.sources.files.iter().find(|file| file.path == library.root));
    let code: String = root.map(|root| root.text.split_whitespace().collect()).unwrap_or_default();
    let features: Vec<&str> = manifest.features().and_then(Item::as_table_like)?.iter().map(|(name, _)| name).collect();
    let gate = features.iter().find(|name| code.contains(&format!("cfg_attr(not(feature=\"{name}\"),no_std")));
    gate.or_else(|| features.iter().find(|name| **name == "std")).map(|name| (*name).to_owned())
}
