//! The format `github`: workflow commands, which become annotations on a pull request's lines.

use crate::terminal::printable;
use crate::{Diagnostic, Level, Report};

/// GitHub shows only the first ten of each level, so the order of the diagnostics is kept.
pub(crate) fn annotations(report: &Report) -> String {
    report.diagnostics.iter().map(|diagnostic| annotation(report, diagnostic)).collect()
}

fn annotation(report: &Report, diagnostic: &Diagnostic) -> String {
    let command = match diagnostic.level {
        Level::Note => "notice",
        level => level.name(),
    };
    let mut properties = format!("title={}", property(&format!("alloctune: {}", diagnostic.rule)));
    if let Some(at) = &diagnostic.location {
        let (start, end, file) = (at.start(), at.end(), property(&report.path_of(diagnostic)));
        properties += &format!(",file={file},line={},endLine={}", start.line, end.line);
        // GitHub takes columns only within one line.
        if start.line == end.line {
            properties += &format!(",col={},endColumn={}", start.column, end.column);
        }
    }
    format!("::{command} {properties}::{}\n", data(&diagnostic.whole_text()))
}

fn data(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
