//! The format `markdown`, for a job summary or a comment on a pull request.

use crate::terminal::printable;
use crate::{Diagnostic, Report, Table};

/// GitHub drops a step's summary that is over 1 MiB.
const MOST_BYTES: usize = 900_000;
const LONGEST_EXCERPT: usize = 300;

pub(crate) fn document(report: &Report) -> String {
    let title = format!("## cargo alloctune {}\n", report.command);
    let summary = report.summary.iter().map(|line| format!("\n{}\n", inline(line)));
    let tables = report.tables.iter().filter(|table| !table.rows.is_empty()).flat_map(table);
    let entries = report.diagnostics.iter().map(|diagnostic| entry(report, diagnostic));
    let mut document = title;
    for part in summary.chain(tables).chain(entries) {
        if document.len() + part.len() > MOST_BYTES {
            return document + "\nThe rest is left out, for its length.\n";
        }
        document += &part;
    }
    document
}

fn table(table: &Table) -> impl Iterator<Item = String> {
    let row = |cells: &Vec<String>| cells.iter().map(|cell| format!("| {} ", inline(cell))).collect::<String>() + "|\n";
    let rule: String =
        (0..table.headings.len()).map(|it| if table.is_numeric(it) { "| --: " } else { "| --- " }).collect();
    [format!("\n{}{rule}|\n", row(&table.headings))].into_iter().chain(table.rows.iter().map(row))
}

fn entry(report: &Report, diagnostic: &Diagnostic) -> String {
    let (level, rule) = (diagnostic.level.name(), inline(&diagnostic.rule));
    let mut entry = format!("\n**{level} ({rule})**: {}\n", inline(&diagnostic.one_line()));
    if let Some(at) = &diagnostic.location {
        let line = at.start().line;
        let code: String = printable(at.file.line(line).trim()).chars().take(LONGEST_EXCERPT).collect();
        let fence = "`".repeat(code.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
        entry += &format!("\n{}:{line}\n\n{fence}rust\n{code}\n{fence}\n", escaped_start(&report.path_of(diagnostic)));
    }
    if !diagnostic.notes.is_empty() {
        entry.extend(
            ["\n".to_owned()].into_iter().chain(diagnostic.notes.iter().map(|it| format!("- {}\n", inline(it)))),
        );
    }
    entry
}

/// Text in which only pairs of backticks mean anything.
fn inline(text: &str) -> String {
    if text.matches('`').count() % 2 == 1 {
        return escaped_start(text);
    }
    let part = |(index, part)| match index {
        0 => escaped_start(part),
        _ if index % 2 == 1 => format!("<code>{}</code>", escaped(part)),
        _ => escaped(part),
    };
    text.split('`').enumerate().map(part).collect()
}

/// Text that may open a line, where it must not open a list or underline a heading.
fn escaped_start(text: &str) -> String {
    let text = escaped(text.trim_start());
    let marker = text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let opens_block = match marker {
        0 => text.starts_with(['-', '+', '=']) && !text[1..].starts_with(|c: char| c.is_ascii_digit()),
        _ => text[marker..].starts_with(". ") || text[marker..].starts_with(") "),
    };
    if opens_block { format!("{}\\{}", &text[..marker], &text[marker..]) } else { text }
}

fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '\n' => " ".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' => format!("\\{c}"),
        c => c.to_string(),
    };
    printable(text).chars().map(escape).collect()
}
