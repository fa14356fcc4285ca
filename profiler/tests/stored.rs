//! Seeded random damage to stored profiles: each is refused by name, or else is safe to use.

use std::fs;

use alloctune_profiler::{Baseline, Call, Counts, Frame, Profile, Stack, Stored};
use fastrand::Rng;

fn profile() -> Profile {
    let frame = |column| Frame { file: "a.rs".into(), line: 2, column, function: "f::{closure}".into() };
    let call = |frame| Call {
        frame,
        counts: Counts { allocations: 9, bytes: 72, reallocations: 1, short_lived: 2, at_peak: 8 },
        sizes: vec![(8, 5), (16, 3)],
        stacks: vec![Stack { callee: "Box::new".into(), callers: vec![0, 1], allocations: 9 }],
    };
    Profile {
        calls: vec![call(0), call(1)],
        frames: vec![frame(3), frame(14)],
        sources: [("a.rs".into(), "\u{feff}// größe\r\né.clone(); b.push(c);".into())].into(),
        ..Profile::default()
    }
}

/// Changes a few numbers, and sometimes cuts a piece out.
fn damaged(text: &str, rng: &mut Rng) -> String {
    const NUMBERS: &[&str] = &["0", "1", "2", "40", "4294967295", "18446744073709551615", "-1"];
    let mut pieces: Vec<String> = text.split_inclusive([',', ':', '[', ']', '{', '}']).map(str::to_owned).collect();
    for piece in &mut pieces {
        let rest = piece.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
        if rest.len() < piece.trim_start().len() && rng.usize(..12) == 0 {
            *piece = format!("{}{rest}", NUMBERS[rng.usize(..NUMBERS.len())]);
        }
    }
    if rng.usize(..4) == 0 {
        let start = rng.usize(..pieces.len());
        pieces.drain(start..pieces.len().min(start + rng.usize(1..9)));
    }
    pieces.concat()
}

/// Hands each damaged copy of `value` that still loads to `inspect`.
fn each_survivor<T: Stored>(value: &T, inspect: impl Fn(T)) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("stored.json");
    value.save(&path).unwrap();
    let (text, mut survivors) = (fs::read_to_string(&path).unwrap(), 0);
    for seed in 0..2000 {
        fs::write(&path, damaged(&text, &mut Rng::with_seed(seed))).unwrap();
        match T::load(&path) {
            Ok(survivor) => {
                inspect(survivor);
                survivors += 1;
            }
            Err(error) => assert!(error.to_string().contains("stored.json"), "{error}"),
        }
    }
    assert!((200..1800).contains(&survivors), "{survivors} of 2000 loaded");
}

#[test]
fn a_damaged_profile_that_loads_can_be_summed_and_compared_with_itself() {
    each_survivor(&profile(), |profile| {
        let calls: Vec<usize> = (0..profile.calls.len()).collect();
        assert_eq!(profile.hotspots().iter().map(|line| line.calls.len()).sum::<usize>(), calls.len());
        assert!(profile.size_quantile(&calls, 0.5) <= profile.size_quantile(&calls, 1.0));
        assert!(profile.tally(&calls, |_, _| Some(())).len() <= 1);
        assert_eq!(Baseline::of(&profile).compare(&profile).gone, []);
    });
}

#[test]
fn a_damaged_baseline_that_loads_has_a_figure_for_each_call() {
    let profile = profile();
    each_survivor(&Baseline::of(&profile), |baseline| {
        assert_eq!(baseline.compare(&profile).before.len(), profile.calls.len());
    });
}
