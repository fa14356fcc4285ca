//! The format `json`: cargo's `compiler-message`, which editors already read.

use codespan_reporting::term::termcolor::Buffer;
use serde_json::{Value, json};

use crate::{Diagnostic, Location, Report, terminal};

pub(crate) fn messages(report: &Report) -> String {
    report.diagnostics.iter().map(|diagnostic| format!("{}\n", message(diagnostic))).collect()
}

fn message(diagnostic: &Diagnostic) -> Value {
    let origin = diagnostic.origin.as_ref();
    let note = |text: &String| json!({ "message": text, "code": null, "level": "note", "spans": [], "children": [], "rendered": null });
    json!({
        "reason": "compiler-message",
        "package_id": origin.map(|origin| &origin.package_id),
        "manifest_path": origin.map(|origin| &origin.manifest_path),
        "target": origin.map(|origin| &origin.target),
        "message": {
            "$message_type": "diagnostic",
            "message": diagnostic.message,
            "code": { "code": format!("alloctune::{}", diagnostic.rule), "explanation": null },
            "level": diagnostic.level.name(),
            "spans": diagnostic.location.iter().map(|at| span(at, &diagnostic.label)).collect::<Vec<_>>(),
            "children": diagnostic.notes.iter().map(note).collect::<Vec<_>>(),
            "rendered": terminal::annotated(diagnostic, Buffer::no_color()),
        },
    })
}

fn span(at: &Location, label: &str) -> Value {
    let (start, end) = (at.start(), at.end());
    let highlighted = |line: usize| {
        let text = at.file.line(line);
        json!({
            "text": text,
            "highlight_start": if line == start.line { start.column } else { 1 },
            "highlight_end": if line == end.line { end.column } else { text.chars().count() + 1 },
        })
    };
    json!({
        "file_name": at.file.name(),
        "byte_start": at.bytes.start,
        "byte_end": at.bytes.end,
        "line_start": start.line,
        "line_end": end.line,
        "column_start": start.column,
        "column_end": end.column,
        "is_primary": true,
        "text": (start.line..=end.line).map(highlighted).collect::<Vec<_>>(),
        "label": Some(label).filter(|label| !label.is_empty()),
        "suggested_replacement": null,
        "suggestion_applicability": null,
        "expansion": null,
    })
}
