//! Seeded random input for the whole analysis. `FUZZ_ROUNDS` asks for more of it.

use alloctune_analysis::{Analysis, Edit};
use fastrand::Rng;

use crate::fixture::Fixture;

fn rounds() -> u64 {
    std::env::var("FUZZ_ROUNDS").map_or(200, |rounds| rounds.parse().expect("FUZZ_ROUNDS is a number"))
}

/// Words, and each other character alone.
fn pieces(text: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let pieces = text.split_inclusive(|c| !is_word(c)).flat_map(|piece| {
        let (word, rest) = piece.split_at(piece.trim_end_matches(|c| !is_word(c)).len());
        [word, rest]
    });
    pieces.filter(|piece| !piece.is_empty()).collect()
}

fn assert_spans_are_text(analysis: &Analysis) {
    for finding in &analysis.findings {
        let edits = finding.fixes.iter().flatten().flat_map(|fix| fix.edits.iter().chain(&fix.witness));
        let blocker = finding.fixes.as_ref().err().map(|blocker| blocker.span);
        for span in edits.map(Edit::span).chain(finding.sites.iter().copied()).chain(blocker).chain([finding.span]) {
            assert!(analysis.sources[span.file].text.get(span.range()).is_some(), "{finding:?}");
        }
    }
}

#[test]
fn a_damaged_program_is_analyzed_or_refused_by_name() {
    let fixtures = Fixture::all();
    let mut analyzed = 0;
    for seed in 0..rounds() {
        let rng = &mut Rng::with_seed(seed);
        let (path, original) = &fixtures[rng.usize(..fixtures.len())];
        let mut pieces = pieces(original.main());
        let is_name = |piece: &str| piece.starts_with(char::is_alphabetic);
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..pieces.len());
            // A name for a name mostly still parses, and so reaches the later stages.
            let alike: Vec<&str> = pieces.iter().copied().filter(|it| is_name(it) == is_name(pieces[at])).collect();
            pieces[at] = if rng.usize(..4) == 0 { "" } else { alike[rng.usize(..alike.len())] };
        }
        let mut damaged = original.clone();
        damaged.files.values_mut().filter(|text| *text == original.main()).for_each(|text| *text = pieces.concat());
        match std::panic::catch_unwind(|| damaged.analyze().map(|analysis| assert_spans_are_text(&analysis))) {
            Ok(Ok(())) => analyzed += 1,
            Ok(Err(error)) => assert!(error.to_string().contains(".rs"), "{error}"),
            Err(_) => panic!("seed {seed}, from {}:\n{}", path.display(), damaged.main()),
        }
    }
    assert!(analyzed > rounds() / 5, "only {analyzed} programs got past the parser");
}

#[test]
fn allow_comments_silence_just_what_they_cover() {
    for seed in 0..rounds() / 4 {
        let rng = &mut Rng::with_seed(seed);
        let (mut text, mut expected) = (String::from("struct Part(u32);\n"), Vec::new());
        for number in 0..6 {
            let comments = [
                ("// alloctune: allow(boxed-field)", true),
                ("//alloctune:allow ( capacity , all ) größe (kept)", true),
                ("/* alloctune: allow(boxed-field) */", true),
                ("// alloctune: allow(capacity)", false),
                ("// see alloctune: allow(all)", false),
                ("", false),
            ];
            let (comment, silences) = comments[rng.usize(..comments.len())];
            let mut places = [""; 3];
            places[rng.usize(..3)] = comment;
            let [on_item, on_field, on_line] = places;
            let attribute = ["", "#[allow(unused)]\n"][rng.usize(..2)];
            text += &format!(
                "{on_item}\n{attribute}struct Owner{number} {{\n\t{on_field}\n\tpart: Box<Part>, {on_line}\n}}\n\
                 pub fn f{number}() {{ for n in 0..9 {{ Owner{number} {{ part: Box::new(Part(n)) }}; }} }}\n"
            );
            expected.extend((!silences).then(|| format!("`Owner{number}`")));
        }
        let text = if rng.bool() { format!("\u{feff}{}", text.replace('\n', "\r\n")) } else { text };
        let findings = Fixture::new(&text).analyze().unwrap().findings;
        let owners: Vec<&str> = findings.iter().filter_map(|it| it.message.split(' ').next()).collect();
        assert_eq!(owners, expected, "{text}");
    }
}
