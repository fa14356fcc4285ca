//! A command's whole result, and the formats that it can take.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hasher;
use std::path::Path;
use std::str::FromStr;

use crate::{Diagnostic, cargo_json, github, gitlab, markdown, sarif, terminal};

/// What a command found.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The subcommand that made it: `check`, `fix` or `profile`.
    pub command: &'static str,
    /// The diagnostics, the most important first.
    pub diagnostics: Vec<Diagnostic>,
    /// Tables that follow the diagnostics, in the formats that people read.
    pub tables: Vec<Table>,
    /// Closing sentences, in the formats that people read.
    pub summary: Vec<String>,
    /// The path from the repository's root to the workspace's, empty or ending in `/`. CI formats put it before names.
    pub workspace_prefix: String,
    /// The manual page of each rule, by name, for SARIF.
    pub rule_pages: BTreeMap<String, String>,
}

/// Rows of plain text. A column of numbers is set flush right.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// The heading of each column.
    pub headings: Vec<String>,
    /// The cells, one for each heading in every row.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// A table with no rows yet.
    pub fn new(headings: &[&str]) -> Table {
        Table { headings: headings.iter().map(|&heading| heading.to_owned()).collect(), rows: Vec::new() }
    }

    pub(crate) fn is_numeric(&self, column: usize) -> bool {
        let numeric = |cell: &str| cell.trim_start_matches(['+', '-', '<']).starts_with(|c: char| c.is_ascii_digit());
        let cells = || self.rows.iter().map(|row| row[column].as_str());
        cells().any(numeric) && cells().all(|cell| numeric(cell) || cell.len() <= "new".len())
    }
}

/// A value of `--message-format`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// Annotated source, with ANSI colours for the output stream to keep or strip.
    #[default]
    Human,
    /// One line for each diagnostic.
    Short,
    /// One of cargo's `compiler-message` objects on each line.
    Json,
    /// A SARIF 2.1.0 log.
    Sarif,
    /// GitHub's workflow commands. The job summary is [`Format::Markdown`].
    Github,
    /// GitLab's Code Quality report.
    Gitlab,
    /// GitHub-flavoured Markdown.
    Markdown,
}

impl Format {
    /// Every format, by name.
    pub const ALL: &[(&str, Format)] = &[
        ("human", Format::Human),
        ("short", Format::Short),
        ("json", Format::Json),
        ("sarif", Format::Sarif),
        ("github", Format::Github),
        ("gitlab", Format::Gitlab),
        ("markdown", Format::Markdown),
    ];
}

/// A name that no format has.
#[derive(Debug, thiserror::Error)]
#[error("the formats are {}", Format::ALL.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", "))]
pub struct UnknownFormat;

impl FromStr for Format {
    type Err = UnknownFormat;

    fn from_str(text: &str) -> Result<Format, UnknownFormat> {
        Format::ALL.iter().find(|(name, _)| *name == text).map(|&(_, format)| format).ok_or(UnknownFormat)
    }
}

impl Report {
    /// The whole report, ready to print.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Human => terminal::human(self),
            Format::Short => terminal::short(self),
            Format::Json => cargo_json::messages(self),
            Format::Sarif => sarif::log(self),
            Format::Github => github::annotations(self),
            Format::Gitlab => gitlab::code_quality(self),
            Format::Markdown => markdown::document(self),
        }
    }

    /// A diagnostic's file from the repository's root.
    pub(crate) fn path_of(&self, diagnostic: &Diagnostic) -> String {
        let name = diagnostic.location.as_ref().map_or("Cargo.toml", |at| at.file.name());
        Path::new(&self.workspace_prefix).join(name).to_string_lossy().into_owned()
    }

    /// Each diagnostic with a hash of its id that no other shares, and that is the same in every release.
    pub(crate) fn fingerprinted(&self) -> impl Iterator<Item = (&Diagnostic, String)> {
        let mut seen = HashMap::new();
        self.diagnostics.iter().map(move |diagnostic| {
            let twins = seen.entry((&diagnostic.rule, &diagnostic.id)).and_modify(|twins| *twins += 1).or_insert(0);
            let name = format!("{}\0{}\0{}\0{twins}", self.workspace_prefix, diagnostic.rule, diagnostic.id);
            let mut hasher = fnv::FnvHasher::default();
            hasher.write(name.as_bytes());
            (diagnostic, format!("{:016x}", hasher.finish()))
        })
    }
}
