//! A workspace in memory.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use alloctune_analysis::{
    Candidate, Condition, Edit, Edition, FileId, Files, Library, Package, PackageId, Requirement, SourceFile, Sources,
    Span, Target, TargetKind, Workspace,
};
use alloctune_rewrites::{Project, Rendering};

pub const PACKAGE: &str = "[package]\nname = \"demo\"\n";

/// One package, whose library is the first source file.
pub struct Fixture {
    pub workspace: Workspace,
    pub sources: Sources,
    pub files: BTreeMap<PathBuf, String>,
}

impl Files for Fixture {
    fn read(&self, path: &Path) -> io::Result<String> {
        self.files.get(path).cloned().ok_or(io::ErrorKind::NotFound.into())
    }
}

impl Fixture {
    pub fn new(library: &str) -> Self {
        Fixture::with_manifest(PACKAGE, library)
    }

    pub fn with_manifest(manifest: &str, library: &str) -> Self {
        let (root, edition) = (PathBuf::from("/w/src/lib.rs"), Edition::Edition2021);
        let package = Package {
            name: "demo".into(),
            manifest: "/w/Cargo.toml".into(),
            selected: true,
            rust_version: None,
            targets: vec![Target { name: "demo".into(), kind: TargetKind::Lib, root: root.clone(), edition }],
            dependencies: Vec::new(),
        };
        Fixture {
            files: BTreeMap::from([(package.manifest.clone(), manifest.to_owned())]),
            workspace: Workspace { packages: vec![package], ..Workspace::default() },
            sources: Sources { files: vec![SourceFile { path: root, text: library.into(), edition }] },
        }
    }

    pub fn project(&self) -> Project<'_> {
        Project { root: Path::new("/w"), workspace: &self.workspace, sources: &self.sources, files: self }
    }

    pub fn render(&self, candidates: &[Candidate]) -> Rendering {
        self.project().fixes(&candidates.iter().collect::<Vec<_>>()).unwrap()
    }

    /// The library after the fixes.
    pub fn library(&self, candidates: &[Candidate]) -> String {
        let source = &self.sources.files[0];
        self.render(candidates).files.remove(&source.path).unwrap_or(source.text.clone())
    }

    /// The first place where `text` stands.
    pub fn span(&self, text: &str) -> Span {
        let start = self.sources.files[0].text.find(text).unwrap();
        span(start, start + text.len())
    }

    pub fn whole(&self) -> Span {
        span(0, self.sources.files[0].text.len())
    }
}

pub fn span(start: usize, end: usize) -> Span {
    Span { file: FileId(0), start: start as u32, end: end as u32 }
}

pub fn replace(span: Span, text: &str) -> Edit {
    Edit::Replace { span, text: text.into() }
}

pub fn wrap(span: Span, before: &str, after: &str) -> Edit {
    Edit::Wrap { span, before: before.into(), after: after.into() }
}

pub fn editing(edits: impl IntoIterator<Item = Edit>) -> Candidate {
    Candidate { edits: edits.into_iter().collect(), ..Candidate::default() }
}

pub fn requiring(library: Library) -> Candidate {
    let package = PackageId(0);
    Candidate {
        requirements: vec![Requirement { package, library, dev_only: false, no_std: false, peer: None }],
        conditions: vec![Condition { package, target: 0, cfg: "all()".into() }],
        ..Candidate::default()
    }
}
