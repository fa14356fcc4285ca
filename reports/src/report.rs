//! A command's whole result, and the formats that it can take.

use std::str::FromStr;

use crate::{Diagnostic, cargo_json, terminal};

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
}

/// Rows of plain text. A column whose cells all start with a digit or a sign is set flush right.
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
        let numeric = |cell: &str| cell.chars().next().is_none_or(|c| c.is_ascii_digit() || "+-<".contains(c));
        self.rows.iter().all(|row| numeric(&row[column]))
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
}

impl Format {
    /// Every format, by name.
    pub const ALL: &[(&str, Format)] = &[("human", Format::Human), ("short", Format::Short), ("json", Format::Json)];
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
        }
    }
}
