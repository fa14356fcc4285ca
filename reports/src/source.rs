//! Source files, and the lines and columns of byte offsets in them.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use crate::terminal::printable;

const BOM: char = '\u{feff}';

/// A file that diagnostics point into.
#[derive(Debug)]
pub struct SourceFile {
    name: String,
    text: String,
    line_starts: Vec<usize>,
    printable: OnceLock<String>,
}

/// A line and a column, both counted from 1. Columns count Unicode scalars, as rustc's do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
}

impl SourceFile {
    /// Takes the text as saved, BOM and CRLF included. The file is named relative to the workspace's `root`.
    pub fn new(root: &Path, path: &Path, text: String) -> Arc<SourceFile> {
        let name = path.strip_prefix(root).unwrap_or(path).to_string_lossy().into_owned();
        let first = if text.starts_with(BOM) { BOM.len_utf8() } else { 0 };
        let line_starts = [first].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Arc::new(SourceFile { name, text, line_starts, printable: OnceLock::new() })
    }

    /// Its path from the workspace's root.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its text as saved.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The bytes of a line, counted from 1, without its line ending.
    pub fn line_range(&self, line: usize) -> Option<Range<usize>> {
        let start = *self.line_starts.get(line.checked_sub(1)?)?;
        Some(start..start + self.text[start..].lines().next().map_or(0, str::len))
    }

    /// The text of a line, counted from 1, without its line ending. It is empty past the end of the file.
    pub fn line(&self, line: usize) -> &str {
        self.line_range(line).map_or("", |range| &self.text[range])
    }

    /// Where a byte stands.
    pub fn position(&self, byte: usize) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= byte).max(1);
        let before = self.text.get(self.line_starts[line - 1]..byte).unwrap_or("");
        Position { line, column: before.chars().count() + 1 }
    }

    /// Its text as a terminal may show it.
    pub(crate) fn printable_text(&self) -> &str {
        self.printable.get_or_init(|| printable(&self.text).into_owned())
    }

    pub(crate) fn line_starts(&self) -> &[usize] {
        &self.line_starts
    }
}

/// A range of bytes in a file as it is saved.
#[derive(Clone, Debug)]
pub struct Location {
    /// The file.
    pub file: Arc<SourceFile>,
    /// The bytes.
    pub bytes: Range<usize>,
}

impl Location {
    /// The code on a line, without the white space around it.
    pub fn of_line(file: &Arc<SourceFile>, line: usize) -> Option<Location> {
        let range = file.line_range(line)?;
        let code = file.text[range.clone()].trim_start();
        let start = range.end - code.len();
        Some(Location { file: file.clone(), bytes: start..start + code.trim_end().len() })
    }

    /// Where it starts.
    pub fn start(&self) -> Position {
        self.file.position(self.bytes.start)
    }

    /// One past where it ends.
    pub fn end(&self) -> Position {
        self.file.position(self.bytes.end)
    }
}

/// Writes `FILE:LINE`.
impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}", self.file.name, self.start().line)
    }
}
