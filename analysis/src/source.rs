//! Source files and positions in them.

use std::ops::{Index, Range};
use std::path::PathBuf;

use crate::Edition;

/// An index into [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// A range of bytes in a file as it is saved, BOM and CRLF included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The file.
    pub file: FileId,
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Span {
    /// The bytes, for slicing the file's text.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Whether `inner` lies wholly within this span.
    pub fn contains(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }

    /// The empty span where this one starts.
    pub fn head(self) -> Span {
        Span { end: self.start, ..self }
    }

    /// The empty span where this one ends.
    pub fn tail(self) -> Span {
        Span { start: self.end, ..self }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }
}

/// A file that some target compiles.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Its path, built from the target's root and free of `.` and `..`.
    pub path: PathBuf,
    /// Its text as saved.
    pub text: String,
    /// The edition of the first target that uses it.
    pub edition: Edition,
}

/// Every file that the analysis read.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// The files, in the order of their ids.
    pub files: Vec<SourceFile>,
}

impl Sources {
    /// The text under a span.
    pub fn text(&self, span: Span) -> &str {
        &self[span.file].text[span.range()]
    }
}

impl Index<FileId> for Sources {
    type Output = SourceFile;

    fn index(&self, file: FileId) -> &SourceFile {
        &self.files[file.0 as usize]
    }
}

/// Every identifier and number in `text`, in comments and strings too.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
