//! Every format points at the right place, and keeps the user's text as text.

use std::path::Path;

use alloctune_reports::{Diagnostic, Format, Level, Location, Report, SourceFile, Table};
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

const HOSTILE: &str = "<script>a</script> ::error::100%0A | *b* [c](d) {0} &amp; ``` \\";
const CODE: &str = "\tlet é = Box::new(\"```<b>\u{1b}[2J\");";

fn report(text_before: &str) -> Report {
    let text = format!("{text_before}{CODE}\r\n");
    let start = text.find("Box").unwrap();
    let file = SourceFile::new(Path::new("/w"), Path::new("/w/src/a, b:ü.rs"), text);
    let diagnostic = Diagnostic {
        rule: "boxed-field".to_owned(),
        id: "Parser::state".to_owned(),
        message: format!("m {HOSTILE}"),
        location: Some(Location { file, bytes: start..start + 8 }),
        label: "costly".to_owned(),
        notes: vec![format!("n\n{HOSTILE}")],
        ..Diagnostic::default()
    };
    let budget = Diagnostic {
        rule: "budget".to_owned(),
        level: Level::Error,
        message: "over".to_owned(),
        ..Diagnostic::default()
    };
    let table = Table { rows: vec![vec![format!("t {HOSTILE}"), "12".to_owned()]], ..Table::new(&["Line", "Count"]) };
    let (diagnostics, workspace_prefix) = (vec![diagnostic, budget], "app/".to_owned());
    Report { command: "check", diagnostics, tables: vec![table], workspace_prefix, ..Report::default() }
}

fn parsed(report: &Report, format: Format) -> Value {
    serde_json::Deserializer::from_str(&report.render(format)).into_iter().next().unwrap().unwrap()
}

#[test]
fn a_bom_takes_no_column_and_columns_count_scalars() {
    for format in [Format::Human, Format::Short, Format::Github, Format::Sarif, Format::Markdown] {
        assert_eq!(report("\u{feff}").render(format), report("").render(format));
    }
    assert!(report("a\r\n").render(Format::Short).starts_with("src/a, b:ü.rs:2:10: warning[boxed-field]: m <script>"));
}

#[test]
fn source_cannot_command_a_terminal() {
    for &(name, format) in Format::ALL {
        assert!(!report("").render(format).contains("\u{1b}[2J"), "{name}");
    }
}

#[test]
fn json_is_a_message_that_cargos_own_readers_take() {
    let message = parsed(&report("\u{feff}a\r\n"), Format::Json);
    assert_eq!(message["reason"], "compiler-message");
    let diagnostic: cargo_metadata::diagnostic::Diagnostic =
        serde_json::from_value(message["message"].clone()).unwrap();
    let span = &diagnostic.spans[0];
    assert_eq!((span.byte_start, span.line_start, span.column_start, span.column_end), (16, 2, 10, 18));
    assert_eq!((&*span.text[0].text, span.text[0].highlight_start), (CODE, 10));
    assert!(!diagnostic.rendered.unwrap().contains('\u{1b}'));
}

#[test]
fn an_annotation_is_one_line_with_its_separators_escaped() {
    let escaped = HOSTILE.replace('%', "%25");
    let place = "file=app/src/a%2C b%3Aü.rs,line=1,endLine=1,col=10,endColumn=18";
    let expected = format!(
        "::warning title=alloctune%3A boxed-field,{place}::m {escaped}: costly%0An%0A{escaped}\n\
         ::error title=alloctune%3A budget::over\n"
    );
    assert_eq!(report("").render(Format::Github), expected);
}

#[test]
fn sarif_has_relative_uris_and_no_placeholders() {
    let results = &parsed(&report(""), Format::Sarif)["runs"][0]["results"];
    let uri = |index: usize| &results[index]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
    assert_eq!([uri(0), uri(1)], ["app/src/a%2C%20b%3A%C3%BC.rs", "app/Cargo.toml"]);
    assert!(results[0]["message"]["text"].as_str().unwrap().contains("[c] (d) {{0}}"));
}

#[test]
fn a_code_quality_issue_has_every_field_that_gitlab_requires() {
    let mut issue = parsed(&report(""), Format::Gitlab)[1].clone();
    assert_eq!(issue["fingerprint"].take().as_str().map(str::len), Some(16));
    let location = json!({ "path": "app/Cargo.toml", "lines": { "begin": 1 } });
    let expected = json!({
        "description": "over", "check_name": "alloctune::budget", "fingerprint": null, "severity": "major", "location": location,
    });
    assert_eq!(issue, expected);
}

#[test]
fn fingerprints_ignore_lines_and_tell_twins_apart() {
    let mut twins = report("\n\n");
    twins.diagnostics[1] = twins.diagnostics[0].clone();
    let (one, twins) = (parsed(&report(""), Format::Gitlab), parsed(&twins, Format::Gitlab));
    assert_eq!(one[0]["fingerprint"], twins[0]["fingerprint"]);
    assert_ne!(twins[0]["fingerprint"], twins[1]["fingerprint"]);
}

#[test]
fn markdown_reads_back_as_the_same_text() {
    let (mut text, mut cells) = (String::new(), 0);
    for event in
        Parser::new_ext(&report("").render(Format::Markdown), Options::all() - Options::ENABLE_SMART_PUNCTUATION)
    {
        match event {
            Event::Text(piece) => text += &piece,
            Event::Start(Tag::TableCell) => cells += 1,
            Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. } | Tag::Emphasis) => {
                panic!("{event:?}")
            }
            _ => {}
        }
    }
    assert_eq!((text.matches(HOSTILE).count(), cells), (3, 4), "{text}");
    assert!(text.contains("Box::new(\"```<b>?[2J\");\n"), "{text}");
}
