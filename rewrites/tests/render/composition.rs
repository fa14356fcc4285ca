//! How edits combine.

use std::path::Path;

use alloctune_analysis::{Candidate, Edit};
use alloctune_rewrites::{Claims, Error};
use fastrand::Rng;

use crate::fixture::{Fixture, editing, replace, span, wrap};

const LIBRARY: &str = "/w/src/lib.rs";

#[test]
fn wraps_nest_around_replacements_with_the_earlier_outermost() {
    let fixture = Fixture::new("a + b");
    let a = fixture.span("a");
    let candidates = [
        editing([replace(a, "x"), wrap(a, "f(", ")")]),
        editing([wrap(a, "g[", "]"), wrap(fixture.whole(), "{", "}")]),
        editing([replace(a.tail(), ".1"), replace(a.tail(), ".0"), replace(a.head(), "&"), replace(a, "x")]),
    ];
    assert_eq!(fixture.library(&candidates), "&{f(g[x]).1.0 + b}");
}

#[test]
fn new_text_takes_the_line_ending_of_its_file() {
    let fixture = Fixture::new("\u{feff}é\r\nb\r\n");
    let edit = replace(fixture.span("b"), "c\nd\r\ne");
    assert_eq!(fixture.library(&[editing([edit])]), "\u{feff}é\r\nc\r\nd\r\ne\r\n");
}

#[test]
fn overlaps_that_do_not_nest_conflict() {
    let fixture = Fixture::new("0123456789");
    let first = [replace(span(2, 6), "x")];
    for other in
        [replace(span(2, 6), "y"), replace(span(3, 3), "y"), wrap(span(3, 5), "(", ")"), wrap(span(4, 8), "(", ")")]
    {
        let others = [replace(span(9, 10), "y"), other];
        let mut claims = Claims::default();
        assert!(claims.admit(&first) && !claims.admit(&others));
        let unclaimed = [replace(span(9, 10), "z")];
        assert!(claims.admit(&unclaimed), "a refused candidate claims nothing");
        let error = fixture.project().fixes(&[&editing(first.clone()), &editing(others.clone())]).unwrap_err();
        assert!(matches!(error, Error::Conflict { .. }) && error.candidates().len() == 2);
    }
}

#[test]
fn blame_names_the_writers_or_else_the_innermost_wrap() {
    let fixture = Fixture::new("one two three");
    let shared = replace(fixture.span("one"), "1");
    let rendering = fixture.render(&[
        editing([shared.clone(), wrap(fixture.span("one two"), "[", "]")]),
        editing([shared]),
        editing([wrap(fixture.span("two"), "(", ")")]),
    ]);
    let text = &rendering.files[Path::new(LIBRARY)];
    assert_eq!(text, "[1 (two)] three");
    let blame =
        |part: &str| text.find(part).map(|at| rendering.blame(Path::new(LIBRARY), at..at + part.len())).unwrap();
    assert_eq!([blame("1"), blame("two"), blame("three")], [vec![0, 1], vec![2], vec![]]);
}

/// Edits whose new text is unique to the candidate.
fn random_candidate(random: &mut Rng, length: usize, index: usize) -> Candidate {
    let edits = (0..random.usize(1..3)).map(|edit| {
        let start = random.usize(0..=length);
        let span = span(start, random.usize(start..=length.min(start + 6)));
        let name = format!("{index}.{edit}");
        if random.bool() {
            replace(span, &format!("<{name}>"))
        } else {
            wrap(span, &format!("({name}:"), &format!(":{name})"))
        }
    });
    editing(edits.collect::<Vec<_>>())
}

/// Composes by recursion on the outermost edit, where the product makes one pass.
fn model(text: &str, start: u32, end: u32, edits: &[&Edit]) -> String {
    let width = |edit: &Edit| edit.span().end - edit.span().start;
    let widest = edits.iter().map(|edit| width(edit)).max();
    let outer = edits.iter().filter(|edit| Some(width(edit)) == widest);
    let Some(outer) =
        outer.min_by_key(|edit| (edit.span().start, widest > Some(0) && matches!(edit, Edit::Replace { .. })))
    else {
        return text[start as usize..end as usize].to_owned();
    };
    let at = outer.span();
    let (mut left, mut inside, mut right) = (Vec::new(), Vec::new(), Vec::new());
    for edit in edits.iter().filter(|edit| *edit != outer) {
        match edit.span() {
            span if span.end <= at.start && span != at => left.push(*edit),
            span if span.start >= at.end => right.push(*edit),
            _ => inside.push(*edit),
        }
    }
    let middle = match outer {
        Edit::Replace { text, .. } => text.clone(),
        Edit::Wrap { before, after, .. } => format!("{before}{}{after}", model(text, at.start, at.end, &inside)),
    };
    model(text, start, at.start, &left) + &middle + &model(text, at.end, end, &right)
}

#[test]
fn admitted_sets_compose_as_the_model_does_and_refused_ones_conflict() {
    let text = "abcdefghijklmnopqrst";
    let fixture = Fixture::new(text);
    let mut refusals = 0;
    for seed in 0..2000 {
        let mut random = Rng::with_seed(seed);
        let candidates: Vec<Candidate> = (0..6).map(|index| random_candidate(&mut random, text.len(), index)).collect();
        let mut claims = Claims::default();
        let mut admitted: Vec<&Candidate> = Vec::new();
        for candidate in &candidates {
            let renders = fixture.project().fixes(&[&admitted[..], &[candidate]].concat()).is_ok();
            assert_eq!(claims.admit(&candidate.edits), renders, "seed {seed}");
            admitted.extend(renders.then_some(candidate));
            refusals += usize::from(!renders);
        }
        admitted.retain(|_| random.u8(..4) > 0);
        let edits: Vec<&Edit> = admitted.iter().flat_map(|candidate| &candidate.edits).collect();
        let rendering = fixture.project().fixes(&admitted).unwrap();
        let Some(output) = rendering.files.get(Path::new(LIBRARY)) else { continue };
        assert_eq!(*output, model(text, 0, text.len() as u32, &edits), "seed {seed}");
        assert_eq!(fixture.project().fixes(&admitted.repeat(2)).unwrap().files, rendering.files, "seed {seed}");
        for (index, candidate) in admitted.iter().enumerate() {
            let (Edit::Replace { text, .. } | Edit::Wrap { after: text, .. }) = &candidate.edits[0];
            let start = output.find(text).unwrap();
            assert_eq!(rendering.blame(Path::new(LIBRARY), start..start + text.len()), [index], "seed {seed}");
        }
    }
    assert!(refusals > 1000);
}
