//! A package in one string, and the loop that fixes it until nothing changes.
//!
//! The text is `src/main.rs`, or `src/lib.rs` under `//@ lib`. A line `//- path` starts another file, and one under
//! `tests/` is a target. `//@ edition 2015`, `//@ rust 60` and `//@ closed-world` set what they say. `//@ rejected`
//! marks a program whose rewrite only the compiler refuses.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use alloctune_analysis::{
    Activation, Analysis, Candidate, Error, Files, Finding, Options, Package, Rule, RustVersion, Sources, Span, Target,
    TargetKind, Turn, Workspace, analyze,
};
use alloctune_rewrites::{Claims, Project};

const ROOT: &str = "/fixture";
const MAX_ROUNDS: usize = 10;

#[derive(Clone)]
pub struct Fixture {
    pub text: String,
    pub files: BTreeMap<PathBuf, String>,
    pub rules: Vec<Rule>,
    /// The rule under test, whose speculative forms run too.
    pub named: Option<Rule>,
}

impl Files for Fixture {
    fn read(&self, path: &Path) -> io::Result<String> {
        self.files.get(path).cloned().ok_or(io::ErrorKind::NotFound.into())
    }
}

/// One round of fixes.
pub struct Round {
    pub analysis: Analysis,
    /// The main file with the witnesses of the round's fixes.
    pub witnessed: String,
}

impl Fixture {
    /// With the rules that are on by default.
    pub fn new(text: &str) -> Fixture {
        let rules = Rule::ALL.iter().copied().filter(|rule| rule.activation() == Activation::Default).collect();
        let mut fixture = Fixture { text: text.to_owned(), files: BTreeMap::new(), rules, named: None };
        let mut parts = text.split("\n//- ");
        fixture.files.insert(fixture.main_path(), parts.next().unwrap().to_owned());
        for (path, text) in parts.map(|part| part.split_once('\n').unwrap()) {
            fixture.files.insert(Path::new(ROOT).join(path), text.to_owned());
        }
        let manifest = "[package]\nname = \"fixture\"\nversion = \"0.0.0\"\n";
        fixture.files.insert(Path::new(ROOT).join("Cargo.toml"), manifest.to_owned());
        fixture
    }

    /// Every fixture on disk, with the rule that its folder names turned on too.
    pub fn all() -> Vec<(PathBuf, Fixture)> {
        let list = |folder: &Path| folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect::<Vec<_>>();
        let folders = list(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures"));
        let mut paths: Vec<PathBuf> = folders.iter().flat_map(|folder| list(folder)).collect();
        paths.retain(|path| path.extension().unwrap() == "rs");
        paths.retain(|path| path.to_str().unwrap().contains(&std::env::var("FIXTURE").unwrap_or_default()));
        paths.sort();
        let load = |path: PathBuf| {
            let mut fixture = Fixture::new(&std::fs::read_to_string(&path).unwrap());
            fixture.named = Rule::named(path.parent().unwrap().file_name().unwrap().to_str().unwrap());
            fixture.rules.extend(fixture.named);
            (path, fixture)
        };
        paths.into_iter().map(load).collect()
    }

    pub fn directive(&self, name: &str) -> Option<&str> {
        self.text.lines().find_map(|line| line.strip_prefix("//@ ")?.strip_prefix(name)).map(str::trim)
    }

    fn main_path(&self) -> PathBuf {
        Path::new(ROOT).join(if self.directive("lib").is_some() { "src/lib.rs" } else { "src/main.rs" })
    }

    pub fn main(&self) -> &str {
        &self.files[&self.main_path()]
    }

    fn workspace(&self) -> Workspace {
        let edition = self.directive("edition").unwrap_or("2021").parse().unwrap();
        let target = |kind: TargetKind, root: PathBuf| Target { name: "fixture".to_owned(), kind, root, edition };
        let kind = if self.directive("lib").is_some() { TargetKind::Lib } else { TargetKind::Bin };
        let tests = self.files.keys().filter(|path| path.parent().unwrap().ends_with("tests"));
        let package = Package {
            name: "fixture".to_owned(),
            manifest: Path::new(ROOT).join("Cargo.toml"),
            selected: true,
            rust_version: self.directive("rust").map(|minor| RustVersion { minor: minor.parse().unwrap() }),
            targets: [target(kind, self.main_path())]
                .into_iter()
                .chain(tests.map(|it| target(TargetKind::Test, it.clone())))
                .collect(),
            dependencies: [
                "foreign",
                "alloctune",
                "anyhow",
                "arbitrary",
                "arrayvec",
                "compact_str",
                "criterion",
                "indexmap",
                "indoc",
                "log",
                "matches",
                "serde",
                "smallvec",
            ]
            .map(|name| alloctune_analysis::Dependency { crate_name: name.to_owned(), member: None })
            .into(),
        };
        Workspace { packages: vec![package], ..Workspace::default() }
    }

    pub fn analyze(&self) -> Result<Analysis, Error> {
        let options = Options {
            rules: self.rules.clone(),
            speculative_forms: self.named.into_iter().collect(),
            closed_world: self.directive("closed-world").is_some(),
        };
        analyze(&self.workspace(), self, &options)
    }

    /// Applies each finding's first fix until none is left. Returns the rounds, of which the last fixed nothing.
    pub fn fix(&mut self) -> Vec<Round> {
        let mut rounds = Vec::new();
        for _ in 0..MAX_ROUNDS {
            let analysis = self.analyze().unwrap_or_else(|error| panic!("{error}\n{}", self.main()));
            let mut findings: Vec<&Finding> = analysis.findings.iter().collect();
            findings.sort_by_key(|finding| finding.rule);
            let turns: Vec<Turn> = findings.iter().filter(|it| it.fixes.is_ok()).map(|it| it.rule.turn()).collect();
            findings.retain(|finding| finding.rule.turn().has_come(&turns));
            let mut claims = Claims::default();
            let first = findings.iter().filter_map(|finding| finding.fixes.as_ref().ok()?.first());
            let chosen: Vec<&Candidate> = first.filter(|candidate| claims.admit(&candidate.edits)).collect();
            let project = Project {
                root: Path::new(ROOT),
                workspace: &self.workspace(),
                sources: &analysis.sources,
                files: self,
            };
            let mut claims = Claims::default();
            let compatible: Vec<&Candidate> = chosen.iter().copied().filter(|it| claims.admit(&it.witness)).collect();
            let witnessed = project.witnesses(&compatible).unwrap().files.remove(&self.main_path()).unwrap_or_default();
            let (fixed, is_done) = (project.fixes(&chosen).unwrap(), chosen.is_empty());
            self.files.extend(fixed.files);
            rounds.push(Round { analysis, witnessed });
            if is_done {
                return rounds;
            }
        }
        panic!("the fixes never end:\n{}", self.main());
    }
}

fn line(sources: &Sources, span: Span) -> usize {
    sources[span.file].text[..span.start as usize].matches('\n').count() + 1
}

/// One line for each finding, and one for its fix or its blocker.
pub fn describe(analysis: &Analysis) -> String {
    let describe = |finding: &Finding| {
        let outcome = match &finding.fixes {
            Ok(candidates) => format!("fix: {}", candidates[0].summary),
            Err(blocker) => format!("no fix: {} at line {}", blocker.reason, line(&analysis.sources, blocker.span)),
        };
        format!(
            "{}: {}: {}\n    {outcome}\n",
            line(&analysis.sources, finding.span),
            finding.rule.name(),
            finding.message
        )
    };
    analysis.findings.iter().map(describe).collect()
}
