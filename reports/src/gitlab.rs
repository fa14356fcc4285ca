//! The format `gitlab`: a Code Quality report.

use serde_json::{Value, json};

use crate::{Level, Report};

pub(crate) fn code_quality(report: &Report) -> String {
    let issues = report.fingerprinted().map(|(diagnostic, fingerprint)| {
        json!({
            "description": diagnostic.whole_text().replace('\n', "; "),
            "check_name": format!("alloctune::{}", diagnostic.rule),
            "fingerprint": fingerprint,
            "severity": match diagnostic.level {
                Level::Note => "info",
                Level::Warning => "minor",
                Level::Error => "major",
            },
            "location": {
                "path": report.path_of(diagnostic),
                "lines": { "begin": diagnostic.location.as_ref().map_or(1, |at| at.start().line) },
            },
        })
    });
    format!("{:#}\n", issues.collect::<Value>())
}
