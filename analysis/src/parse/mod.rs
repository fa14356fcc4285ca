//! Follows each crate's `mod` tree, and turns its files into [`Unit`]s.

mod doc_tests;
mod fragments;
mod lower;
mod macro_rules;
#[cfg(test)]
mod properties;
pub(crate) mod providers;
pub(crate) mod std_model;
mod syntax;
mod template;
mod tokens;

use std::borrow::Cow;
use std::io::ErrorKind::NotFound;
use std::path::{Component, Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::lower::{Lowered, Mount, Setting};
use self::macro_rules::MacroTable;
use self::syntax::{Lexemes, Refusal, SyntaxTree};
use crate::model::Crate;
use crate::tree::{CrateId, Gate, ItemKind, Name, Unit, UnitId};
use crate::{Edition, Error, Expansions, FileId, Files, SourceFile, Sources, Span, TargetKind};

/// A file as one crate sees it, lowered or still to be.
struct Entry {
    krate: CrateId,
    file: FileId,
    /// Where the files of its child modules lie.
    directory: PathBuf,
    /// Whether other files may use a macro that it defines.
    lends_macros: bool,
    /// Whether a `cfg` may leave it out.
    is_optional: bool,
    is_stale: bool,
    lowered: Option<Lowered>,
}

struct Loader<'a> {
    crates: &'a [Crate],
    files: &'a dyn Files,
    expansions: Option<&'a Expansions>,
    sources: Sources,
    file_ids: FxHashMap<PathBuf, FileId>,
    entries: Vec<Entry>,
    unit_ids: FxHashMap<(CrateId, FileId), UnitId>,
    macros: MacroTable,
}

/// Reads every crate. The unit at index `n` is the root of the crate at index `n`.
pub(crate) fn load(
    crates: &[Crate],
    files: &dyn Files,
    expansions: Option<&Expansions>,
) -> Result<(Sources, Vec<Unit>), Error> {
    let (mut model, mut macros) = (std_model::LOWERED.clone(), MacroTable::default());
    model.macros.drain(..).for_each(|new| macros.add(new));
    let std = Entry {
        krate: CrateId::STD,
        file: std_model::FILE,
        directory: PathBuf::new(),
        lends_macros: true,
        is_optional: false,
        is_stale: false,
        lowered: Some(model),
    };
    let mut loader = Loader {
        crates,
        files,
        expansions,
        sources: Sources::default(),
        file_ids: FxHashMap::default(),
        entries: vec![std],
        unit_ids: FxHashMap::default(),
        macros,
    };
    for (index, krate) in crates.iter().enumerate().skip(1) {
        let path = normalize(&krate.root);
        if may_lack_files(krate) && loader.read(&path, krate.edition).is_err_and(|error| error.kind() == NotFound) {
            loader.add_file(&path, String::new(), krate.edition);
        }
        loader.enter(CrateId(index as u32), &path, true).map_err(|source| Error::Unreadable { path, source })?;
    }
    while loader.lower_stale()? || loader.mark_stale() {}
    loader.add_doc_tests();
    while loader.lower_stale()? {}
    Ok(loader.link())
}

/// Published crates often leave out the files of their tests. Such a target is skipped, as it cannot build.
fn may_lack_files(krate: &Crate) -> bool {
    matches!(krate.kind, TargetKind::Test | TargetKind::Bench | TargetKind::Example)
}

impl Loader<'_> {
    fn read(&mut self, path: &Path, edition: Edition) -> std::io::Result<FileId> {
        if let Some(&file) = self.file_ids.get(path) {
            return Ok(file);
        }
        Ok(self.add_file(path, self.files.read(path)?, edition))
    }

    fn add_file(&mut self, path: &Path, text: String, edition: Edition) -> FileId {
        let file = FileId(self.sources.files.len() as u32);
        self.sources.files.push(SourceFile { path: path.to_owned(), text, edition });
        self.file_ids.insert(path.to_owned(), file);
        file
    }

    fn enter(&mut self, krate: CrateId, path: &Path, owns_directory: bool) -> std::io::Result<UnitId> {
        let file = self.read(path, self.crates[krate.0 as usize].edition)?;
        Ok(*self.unit_ids.entry((krate, file)).or_insert_with(|| {
            let directory = if owns_directory { path.with_file_name("") } else { path.with_extension("") };
            let (text, is_root) = (&self.sources[file].text, self.entries.len() == krate.0 as usize);
            let is_alone =
                || is_root && self.crates[krate.0 as usize].kind != TargetKind::Lib && !declares_module(text);
            let lends_macros = text.contains("macro_rules!") && !is_alone();
            self.entries.push(Entry {
                krate,
                file,
                directory,
                lends_macros,
                is_optional: false,
                is_stale: true,
                lowered: None,
            });
            UnitId(self.entries.len() as u32 - 1)
        }))
    }

    /// Gives each crate of doc tests the files of its library.
    fn add_doc_tests(&mut self) {
        for (index, krate) in self.crates.iter().enumerate() {
            let files = self.entries.iter().filter(|entry| Some(entry.krate) == krate.documents);
            let paths: Vec<PathBuf> = files
                .map(|entry| &self.sources[entry.file])
                .filter(|it| it.text.contains("```") || it.text.contains("~~~"))
                .map(|it| it.path.clone())
                .collect();
            paths.iter().for_each(|path| drop(self.enter(CrateId(index as u32), path, true)));
        }
    }

    /// Lowers the files that are waiting, and queues the modules that they declare. Returns whether any waited.
    fn lower_stale(&mut self) -> Result<bool, Error> {
        let mut wave: Vec<usize> = (0..self.entries.len()).filter(|&at| self.entries[at].is_stale).collect();
        // Files that lend macros go first, which spares their users a second pass.
        let lends_macros = |at: &usize| self.entries[*at].lends_macros;
        if wave.iter().any(lends_macros) {
            wave.retain(lends_macros);
        }
        wave.sort_by_key(|&at| std::cmp::Reverse(self.sources[self.entries[at].file].text.len()));
        let results: Vec<Result<Lowered, Error>> = wave.par_iter().with_max_len(1).map(|&at| self.lower(at)).collect();
        for (&at, result) in wave.iter().zip(results) {
            let mut lowered = result?;
            lowered.macros.drain(..).for_each(|new| self.macros.add(new));
            for mount in &mut lowered.mounts {
                mount.unit = self.mount(lowered.unit.krate, mount)?;
            }
            for (span, path) in &lowered.includes {
                let text = self.files.read(&normalize(path)).unwrap_or_default();
                lowered.unit.opaque.push((*span, lower::words_in(&text).collect()));
            }
            (self.entries[at].lowered, self.entries[at].is_stale) = (Some(lowered), false);
        }
        Ok(!wave.is_empty())
    }

    fn mount(&mut self, krate: CrateId, mount: &Mount) -> Result<Option<UnitId>, Error> {
        let mut failure = None;
        for (path, owns_directory) in &mount.paths {
            let path = normalize(path);
            match self.enter(krate, &path, *owns_directory) {
                Ok(unit) => {
                    self.entries[unit.0 as usize].is_optional |= mount.is_optional;
                    return Ok(Some(unit));
                }
                Err(source) if source.kind() == NotFound => {
                    failure.get_or_insert(Error::Unreadable { path, source });
                }
                Err(source) => return Err(Error::Unreadable { path, source }),
            }
        }
        let is_needed = !may_lack_files(&self.crates[krate.0 as usize]);
        failure.filter(|_| is_needed && !mount.is_optional).map_or(Ok(None), Err)
    }

    /// Queues the files that used a macro before all of its definitions were known.
    fn mark_stale(&mut self) -> bool {
        for entry in &mut self.entries[1..] {
            let members = self.crates[entry.krate.0 as usize].member_dependencies();
            let mut lookups = entry.lowered.iter().flat_map(|lowered| &lowered.lookups);
            entry.is_stale =
                lookups.any(|(name, seen)| self.macros.visible(name, entry.krate, &members).len() != *seen);
        }
        self.entries.iter().any(|entry| entry.is_stale)
    }

    fn lower(&self, at: usize) -> Result<Lowered, Error> {
        let Entry { krate, file, directory, .. } = &self.entries[at];
        let SourceFile { path, text: saved, .. } = &self.sources[*file];
        let text = saved.strip_prefix('\u{feff}').unwrap_or(saved);
        let invalid = |offset: usize, message: String| Error::invalid(path, text, offset, message);
        let owner = &self.crates[krate.0 as usize];
        let (edition, is_doc) = (owner.edition, owner.documents.is_some());
        let (code, examples) = if is_doc { doc_tests::examples(text) } else { Default::default() };
        let code: &str = if is_doc { &code } else { text };
        // The parser rejects a carriage return in a literal. This spelling keeps every offset.
        let code: Cow<str> = if code.contains('\r') { code.replace("\r\n", "\n ").into() } else { code.into() };
        let tree = parse(&code, edition);
        // A module that rustc may never read counts as unknown code.
        let is_unread = tree.is_err() && self.entries[at].is_optional;
        let parses = |example: &str| parse(example, edition).is_ok();
        let rest =
            if is_doc && tree.is_err() { doc_tests::keep_parsing(&code, &examples, parses) } else { String::new() };
        let tree = tree.or_else(|refusal| if is_doc || is_unread { parse(&rest, edition) } else { Err(refusal) });
        let tree = tree.map_err(|(offset, message)| invalid(offset, message))?;
        let setting = Setting {
            id: UnitId(at as u32),
            krate: *krate,
            file: *file,
            base: (saved.len() - text.len()) as u32,
            edition,
            path,
            directory,
            dependencies: owner.member_dependencies(),
            foreign_crates: owner
                .externs
                .iter()
                .filter(|(_, member)| member.is_none())
                .map(|(name, _)| &**name)
                .collect(),
            macros: &self.macros,
            package: owner.package,
            expansions: self.expansions.filter(|_| !is_doc),
        };
        let mut lowered = lower::lower_file(tree.root(), setting);
        if is_unread && !is_doc {
            let span = Span { file: *file, start: 0, end: saved.len() as u32 };
            lowered.unit.opaque.push((span, lower::words_in(text).collect()));
        }
        if is_doc {
            lowered.mounts.clear();
            let examples = lowered.unit.items.iter().filter(|item| item.scope.index == 0);
            lowered.unit.gates.extend(examples.map(|item| Gate { span: item.span, predicate: "test".into() }));
        }
        Ok(lowered)
    }

    /// Connects each `mod x;` with its file, and passes its conditions down.
    fn link(self) -> (Sources, Vec<Unit>) {
        let lowered = self.entries.into_iter().filter_map(|entry| entry.lowered);
        let (mut units, mounts): (Vec<Unit>, Vec<Vec<Mount>>) = lowered.map(|it| (it.unit, it.mounts)).unzip();
        for (parent, mounts) in mounts.into_iter().enumerate() {
            for mount in mounts {
                let Some(child) = mount.unit else { continue };
                let item = &mut units[parent].items[mount.item.index as usize];
                item.kind = ItemKind::Module(Some(child.root()));
                let (span, scope) = (item.span, item.scope);
                let around = units[parent].gates.iter().filter(|gate| gate.span.contains(span));
                let predicates: Vec<Name> =
                    around.map(|gate| gate.predicate.clone()).chain(mount.condition.map(Name::from)).collect();
                let unit = &mut units[child.0 as usize];
                let root = &mut unit.scopes[0];
                // A file that is mounted twice, or mounts its own ancestor, keeps its first place.
                if child.0 as usize > parent && root.parent.is_none() {
                    (root.parent, root.declaration) = (Some(scope), Some(mount.item));
                    unit.gates.extend(predicates.into_iter().map(|predicate| Gate { span: root.span, predicate }));
                }
            }
        }
        (self.sources, units)
    }
}

fn parse(text: &str, edition: Edition) -> Result<SyntaxTree<'_>, Refusal> {
    SyntaxTree::parse(text, Lexemes::of(text, edition)?)
}

/// Whether the text seems to hold a `mod x;`. A wrong guess only costs time.
fn declares_module(text: &str) -> bool {
    let after_name = |at: usize| text[at..].trim_start_matches(|it: char| it.is_alphanumeric() || "_#$".contains(it));
    text.match_indices("mod ").any(|(at, word)| after_name(at + word.len()).starts_with(';'))
}

/// Resolves `.` and `..` without asking the file system.
fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}
