//! What the rules report and write. `UPDATE_SNAPSHOTS=1` records it anew, and `FIXTURE=name` narrows it.

use std::fs;
use std::path::Path;

use alloctune_analysis::Rule;
use similar::TextDiff;

use crate::fixture::{Fixture, describe};

/// Whether the file holds `actual`. One that would be empty does not exist.
fn matches_file(path: &Path, actual: &str) -> bool {
    let expected = fs::read_to_string(path).unwrap_or_default();
    if expected != actual && std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        if actual.is_empty() { fs::remove_file(path) } else { fs::write(path, actual) }.unwrap();
        return true;
    }
    if expected != actual {
        eprintln!("{} differs:\n{}", path.display(), TextDiff::from_lines(&expected, actual).unified_diff());
    }
    expected == actual
}

#[test]
fn every_rule_gives_the_recorded_result_on_every_fixture() {
    let differing = Fixture::all().into_iter().filter(|(path, before)| {
        let mut after = before.clone();
        let findings = describe(&after.fix()[0].analysis);
        let sources = before.files.iter().filter(|(path, _)| path.extension().unwrap() == "rs");
        let diff: String = sources
            .map(|(path, text)| {
                TextDiff::from_lines(text, &after.files[path]).unified_diff().context_radius(0).to_string()
            })
            .collect();
        !matches_file(&path.with_extension("snap"), &(findings + &diff))
    });
    assert_eq!(differing.count(), 0);
}

#[test]
fn a_file_with_crlf_and_a_bom_gets_the_same_fixes() {
    let as_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for (path, mut plain) in Fixture::all().into_iter().filter(|(path, _)| path.with_extension("snap").exists()) {
        let mut windows = plain.clone();
        windows
            .files
            .values_mut()
            .filter(|text| !text.starts_with("[package]"))
            .for_each(|text| *text = as_windows(text));
        plain.fix();
        windows.fix();
        assert_eq!(windows.main(), as_windows(plain.main()), "{}", path.display());
    }
}

#[test]
fn a_closed_world_fix_edits_the_other_crates_that_use_the_type() {
    let mut fixture = Fixture::new(include_str!("../fixtures/shared-clone/closed_world.rs"));
    fixture.rules = vec![Rule::SharedClone];
    let mut open = Fixture { text: fixture.text.replace("//@ closed-world", ""), ..fixture.clone() };
    assert!(open.fix()[0].analysis.findings.is_empty());
    fixture.fix();
    let user = &fixture.files[Path::new("/fixture/tests/user.rs")];
    assert!(user.contains(r#"Rc::from("plus")"#) && user.contains(r#"&*symbol.0 == "plus""#), "{user}");
}

#[test]
fn each_page_shows_what_its_rule_really_does() {
    for &rule in Rule::ALL {
        let page = rule.page();
        let example =
            |heading: &str| page.split(&format!("# {heading}\n```rust\n")).nth(1).unwrap().split("```").next().unwrap();
        let directive = if example("Before").contains("fn main(") { "" } else { "//@ lib\n" };
        let mut fixture = Fixture::new(&format!("{}{directive}", example("Before")));
        fixture.rules = vec![rule];
        fixture.fix();
        assert_eq!(fixture.main().trim_end_matches(directive), example("After"), "{}", rule.name());
    }
}

#[test]
fn the_manual_lists_every_rule_with_its_page() {
    let pages =
        Rule::ALL.iter().map(|rule| format!("\n## `{}`\n\n{}", rule.name(), rule.page().replace("\n# ", "\n### ")));
    let introduction =
        "# Rules\n\n`cargo alloctune explain RULE` prints these pages. They come from the rules' module comments.\n";
    let manual = introduction.to_owned() + &pages.collect::<String>();
    assert!(matches_file(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/rules.md"), &manual));
}
