//! Which files are formatted.

use std::path::Path;

use alloctune_analysis::Edition;
use alloctune_rewrites::Formatter;

use crate::fixture::{Fixture, editing, replace};

struct SingleSpaces;

impl Formatter for SingleSpaces {
    fn format(&self, _: &Path, _: Edition, text: &str) -> Option<String> {
        Some(text.replace("  ", " "))
    }
}

fn formatted(before: &str) -> String {
    let fixture = Fixture::new(before);
    let mut rendering = fixture.render(&[editing([replace(fixture.span("x"), "y  z")])]);
    rendering.keep_formatted(&fixture.sources, &SingleSpaces);
    rendering.files.into_values().next().unwrap()
}

#[test]
fn a_clean_file_stays_clean_and_keeps_its_line_endings() {
    assert_eq!(formatted("\u{feff}a b\r\nx\r\nc\n"), "\u{feff}a b\r\ny z\r\nc\n");
}

#[test]
fn an_unformatted_file_is_left_alone() {
    assert_eq!(formatted("a  b\nx\n"), "a  b\ny  z\n");
}
