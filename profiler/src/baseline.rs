//! The figures of an earlier run, under names that survive moved lines and reformatting.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::names::call_words;
use crate::stored::Stored;
use crate::{Frame, Profile, Totals};

/// What a later run is compared with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    /// The workloads and their arguments. Only a run of the same ones compares.
    pub workload: String,
    /// The whole run.
    pub totals: Totals,
    /// By [`Profile::fingerprint`], in source order where calls read alike. `peak` is the call's part of the run's.
    calls: BTreeMap<String, Vec<Totals>>,
}

impl Stored for Baseline {
    const FORMAT: &'static str = "profile baseline";
    const VERSION: u64 = 1;
}

/// A baseline's calls, paired with a profile's.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// The baseline's totals.
    pub totals: Totals,
    /// The earlier figures of each of [`Profile::calls`]. A new call has zeroes.
    pub before: Vec<Totals>,
    /// The baseline's calls that no longer allocate, by fingerprint.
    pub gone: Vec<(String, Totals)>,
}

impl Profile {
    /// Names a call by its file, its function and its words, as in `src/lib.rs: Parser::next: self name clone`.
    pub fn fingerprint(&self, frame: &Frame) -> String {
        let text = self.sources[&frame.file].trim_start_matches('\u{feff}');
        let line: usize = text.split_inclusive('\n').take(frame.line.saturating_sub(1) as usize).map(str::len).sum();
        let column = text[line..].char_indices().nth(frame.column.saturating_sub(1) as usize);
        let words = call_words(text, column.map_or(line, |(column, _)| line + column));
        format!("{}: {}: {words}", frame.file, frame.function.replace("::{closure}", ""))
    }

    fn calls_by_fingerprint(&self) -> BTreeMap<String, Vec<usize>> {
        let mut calls: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (index, call) in self.calls.iter().enumerate() {
            calls.entry(self.fingerprint(&self.frames[call.frame])).or_default().push(index);
        }
        calls
    }
}

impl Baseline {
    /// The baseline that a profile sets.
    pub fn of(profile: &Profile) -> Baseline {
        let figures = |calls: Vec<usize>| calls.into_iter().map(|call| profile.calls[call].counts.totals()).collect();
        let calls = profile.calls_by_fingerprint().into_iter().map(|(name, calls)| (name, figures(calls))).collect();
        Baseline { workload: profile.workload.clone(), totals: profile.totals, calls }
    }

    /// Finds each call's earlier self.
    pub fn compare(&self, profile: &Profile) -> Comparison {
        let (mut unpaired, mut before) = (self.calls.clone(), vec![None; profile.calls.len()]);
        let now = profile.calls_by_fingerprint();
        let file = |name: &'_ str| name.split(": ").next().map(str::to_owned);
        let rest = |name: &'_ str| name.split_once(": ").map(|(_, rest)| rest.to_owned());
        // Unchanged calls pair first, so that a new call beside its twin takes the blame. Then come changed figures,
        // and last the calls with the same figures whose function or variables were renamed, or whose file was.
        type Alike<'a> = &'a dyn Fn(&str) -> Option<String>;
        let whole: Alike = &|name| Some(name.to_owned());
        for (alike, same_figures) in [(whole, true), (whole, false), (&file, true), (&rest, true)] {
            let mut candidates: BTreeMap<_, Vec<&mut Vec<Totals>>> = BTreeMap::new();
            unpaired.iter_mut().for_each(|(name, old)| candidates.entry(alike(name)).or_default().push(old));
            for (name, &call) in now.iter().flat_map(|(name, calls)| calls.iter().map(move |call| (name, call))) {
                let counts = profile.calls[call].counts;
                let fits =
                    |old: &Totals| !same_figures || (old.allocations, old.bytes) == (counts.allocations, counts.bytes);
                before[call] = before[call].or_else(|| {
                    candidates
                        .get_mut(&alike(name))?
                        .iter_mut()
                        .find_map(|old| Some(old.remove(old.iter().position(fits)?)))
                });
            }
        }
        let gone = unpaired.into_iter().flat_map(|(name, old)| old.into_iter().map(move |old| (name.clone(), old)));
        let before = before.into_iter().map(Option::unwrap_or_default).collect();
        Comparison { totals: self.totals, before, gone: gone.collect() }
    }
}

impl Comparison {
    /// The earlier figures of some calls together.
    pub fn before(&self, calls: &[usize]) -> Totals {
        calls.iter().map(|&call| self.before[call]).fold(Totals::default(), |sum, part| Totals {
            allocations: sum.allocations.saturating_add(part.allocations),
            bytes: sum.bytes.saturating_add(part.bytes),
            peak: sum.peak.saturating_add(part.peak),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::{Call, Counts};

    /// A profile with a call at each `clone` in the text.
    fn profile(file: &str, text: &str, allocations: &[u64]) -> Profile {
        let mut profile = Profile { sources: [(file.to_owned(), text.to_owned())].into(), ..Profile::default() };
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
        let places = lines.flat_map(|(number, line)| {
            line.match_indices("clone").map(move |(at, _)| (number, line[..at].chars().count() as u32 + 1))
        });
        for (frame, ((line, column), &allocations)) in places.zip(allocations).enumerate() {
            profile.frames.push(Frame { file: file.to_owned(), line, column, function: "f".to_owned() });
            let counts = Counts { allocations, ..Counts::default() };
            profile.calls.push(Call { frame, counts, sizes: vec![], stacks: vec![] });
        }
        profile
    }

    fn before(old: &Profile, new: &Profile) -> Vec<u64> {
        Baseline::of(old).compare(new).before.iter().map(|totals| totals.allocations).collect()
    }

    #[test]
    fn calls_pair_up_across_moved_lines_and_reformatting() {
        let old = profile("a.rs", "let é = a.clone(); b.clone();", &[5, 7]);
        let new = profile("a.rs", "\u{feff}b\r\n\t.clone();\r\n\r\nlet é =\r\n  a.clone();", &[70, 50]);
        assert_eq!(before(&old, &new), [7, 5]);
    }

    #[test]
    fn a_new_call_before_its_twin_takes_the_blame() {
        let old = profile("a.rs", "a.clone();", &[5]);
        assert_eq!(before(&old, &profile("a.rs", "a.clone();\na.clone();", &[900, 5])), [0, 5]);
    }

    #[test]
    fn a_renamed_variable_or_file_is_nothing_new_and_a_removed_call_is_gone() {
        let old = profile("a.rs", "a.clone(); b.clone();", &[5, 7]);
        assert_eq!(before(&old, &profile("b.rs", "a.clone();", &[5])), [5]);
        let comparison = Baseline::of(&old).compare(&profile("a.rs", "c.clone();", &[5]));
        assert_eq!(comparison.before[0].allocations, 5);
        assert_eq!(comparison.gone.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["a.rs: f: b clone"]);
    }

    #[test]
    fn a_saved_baseline_loads_and_a_damaged_later_or_foreign_one_is_refused_by_name() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/base.json");
        let profile = profile("a.rs", "a.clone(); b.clone();", &[5, 7]);
        Baseline::of(&profile).save(&path).unwrap();
        let text = fs::read_to_string(&path).unwrap();
        assert!(text.contains("\n    \"a.rs: f: a clone\": [{\"allocations\":5,\"bytes\":0,\"peak\":0}],\n"), "{text}");
        assert!(profile.save(&path).unwrap_err().to_string().contains("would be lost"));

        fs::write(&path, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
        assert_eq!(Baseline::load(&path).unwrap(), Baseline::of(&profile));
        for (text, problem) in [
            (text[..text.len() / 2].to_owned(), "damaged"),
            (text.replace(":5", ":-5"), "damaged"),
            (text.replace("\"version\": 1", "\"version\": 2"), "version 2"),
            (text.replace("profile baseline", "profile"), "it is a profile"),
        ] {
            fs::write(&path, text).unwrap();
            let message = Baseline::load(&path).unwrap_err().to_string();
            assert!(message.contains("base.json") && message.contains(problem), "{message}");
        }
    }
}
