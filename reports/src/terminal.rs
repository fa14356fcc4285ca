//! The formats `human` and `short`.

use std::borrow::Cow;
use std::ops::Range;

use codespan_reporting::diagnostic::{self, Label, Severity};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::termcolor::Buffer;
use codespan_reporting::term::{self, Config};
use unicode_width::UnicodeWidthStr;

use crate::{Diagnostic, Level, Report, SourceFile, Table};

pub(crate) fn human(report: &Report) -> String {
    report.diagnostics.iter().map(|diagnostic| annotated(diagnostic, Buffer::ansi())).chain([ending(report)]).collect()
}

pub(crate) fn short(report: &Report) -> String {
    let line = |diagnostic: &Diagnostic| {
        let place = diagnostic.location.as_ref().map(|at| format!("{at}:{}: ", at.start().column)).unwrap_or_default();
        let text = format!("{place}{}[{}]: {}", diagnostic.level.name(), diagnostic.rule, diagnostic.one_line());
        printable(&text.replace('\n', " ")).into_owned() + "\n"
    };
    report.diagnostics.iter().map(line).chain([ending(report)]).collect()
}

/// One diagnostic with its source. The buffer decides whether it has colours.
pub(crate) fn annotated(diagnostic: &Diagnostic, mut buffer: Buffer) -> String {
    let severity = match diagnostic.level {
        Level::Note => Severity::Note,
        Level::Warning => Severity::Warning,
        Level::Error => Severity::Error,
    };
    let mut notes: Vec<String> = diagnostic.notes.iter().map(|note| printable(note).into_owned()).collect();
    let mut labels = Vec::new();
    match &diagnostic.location {
        Some(at) => labels.push(Label::primary((), at.bytes.clone()).with_message(printable(&diagnostic.label))),
        None if diagnostic.label.is_empty() => {}
        None => notes.insert(0, printable(&diagnostic.label).into_owned()),
    }
    let shown = diagnostic::Diagnostic::new(severity)
        .with_code(&diagnostic.rule)
        .with_message(printable(&diagnostic.message))
        .with_labels(labels)
        .with_notes(notes);
    let file = Printable(diagnostic.location.as_ref().map(|at| &*at.file));
    term::emit_to_write_style(&mut buffer, &Config::default(), &file, &shown).expect("a location lies in its file");
    String::from_utf8_lossy(buffer.as_slice()).into_owned()
}

fn ending(report: &Report) -> String {
    let tables = report.tables.iter().filter(|table| !table.rows.is_empty()).map(|table| aligned(table) + "\n");
    printable(&tables.chain(report.summary.iter().map(|line| format!("{line}\n"))).collect::<String>()).into_owned()
}

fn aligned(table: &Table) -> String {
    let rows = || [&table.headings].into_iter().chain(&table.rows);
    let columns: Vec<(usize, bool)> = (0..table.headings.len())
        .map(|column| (rows().map(|row| row[column].width()).max().unwrap_or(0), table.is_numeric(column)))
        .collect();
    let padded = |(cell, &(width, numeric)): (&String, &(usize, bool))| {
        let padding = " ".repeat(width - cell.width());
        if numeric { padding + cell } else { format!("{cell}{padding}") }
    };
    rows()
        .map(|row| row.iter().zip(&columns).map(padded).collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n")
        .collect()
}

/// Replaces the control characters that a terminal would obey, and keeps every byte offset.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let obeyed = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    if !text.contains(obeyed) {
        return text.into();
    }
    let replace = |c: char| match c {
        '\r' => ' ',
        c if !obeyed(c) => c,
        c if c.is_ascii() => '?',
        _ => '¿',
    };
    text.chars().map(replace).collect()
}

/// The one file of a diagnostic, if it has one.
struct Printable<'a>(Option<&'a SourceFile>);

impl Printable<'_> {
    fn file(&self) -> Result<&SourceFile, Error> {
        self.0.ok_or(Error::FileMissing)
    }
}

impl<'a> Files<'a> for Printable<'a> {
    type FileId = ();
    type Name = Cow<'a, str>;
    type Source = &'a str;

    fn name(&'a self, (): ()) -> Result<Cow<'a, str>, Error> {
        Ok(printable(self.file()?.name()))
    }

    fn source(&'a self, (): ()) -> Result<&'a str, Error> {
        Ok(self.file()?.printable_text())
    }

    fn line_index(&'a self, (): (), byte: usize) -> Result<usize, Error> {
        Ok(self.file()?.position(byte).line - 1)
    }

    fn line_range(&'a self, (): (), index: usize) -> Result<Range<usize>, Error> {
        let file = self.file()?;
        file.line_range(index + 1).ok_or(Error::LineTooLarge { given: index, max: file.line_starts().len() - 1 })
    }
}
