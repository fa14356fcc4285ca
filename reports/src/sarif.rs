//! The format `sarif`: a SARIF 2.1.0 log, within what GitHub's code scanning takes.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::{Diagnostic, Report};

const MOST_RESULTS: usize = 25_000;
const ESCAPED_IN_URIS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(crate) fn log(report: &Report) -> String {
    let names: BTreeSet<&str> = report.diagnostics.iter().map(|diagnostic| diagnostic.rule.as_str()).collect();
    let results =
        report.fingerprinted().take(MOST_RESULTS).map(|(diagnostic, print)| result(report, diagnostic, print));
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "cargo-alloctune",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": names.into_iter().map(|name| rule(report, name)).collect::<Value>(),
            } },
            // Otherwise an upload from `profile` would close the alerts of `check`.
            "automationDetails": { "id": format!("alloctune/{}{}/", report.workspace_prefix, report.command) },
            "columnKind": "unicodeCodePoints",
            "results": results.collect::<Value>(),
        }],
    });
    format!("{log:#}\n")
}

fn rule(report: &Report, name: &str) -> Value {
    let page = report.rule_pages.get(name).map_or(name, String::as_str);
    let first_line = json!({ "text": literal(page.lines().next().unwrap_or(name)) });
    json!({
        "id": name,
        "shortDescription": first_line,
        "fullDescription": first_line,
        "help": { "text": page, "markdown": page },
        "properties": { "tags": ["performance"] },
    })
}

fn result(report: &Report, diagnostic: &Diagnostic, fingerprint: String) -> Value {
    let region = diagnostic.location.as_ref().map_or(json!({ "startLine": 1 }), |at| {
        let (start, end) = (at.start(), at.end());
        json!({ "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column })
    });
    let uri = utf8_percent_encode(&report.path_of(diagnostic), ESCAPED_IN_URIS).to_string();
    json!({
        "ruleId": diagnostic.rule,
        "level": diagnostic.level.name(),
        "message": { "text": literal(&diagnostic.whole_text()) },
        "locations": [{ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region } }],
        "partialFingerprints": { "alloctune/v1": fingerprint },
    })
}

/// In a message `{0}` is a placeholder and `[text](target)` is a link.
fn literal(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}").replace("](", "] (")
}
