//! Runs one test target through cargo, and reads which of its tests passed.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;
use std::time::Duration;

use alloctune_analysis::PackageId;

use super::Excerpt;
use crate::lab::Unit;
use crate::process::{self, Ending, Streams};
use crate::{Error, Lab};

/// Stands in the place of a test's name for the exit status, which is all that a custom harness gives.
pub(super) const WHOLE_TARGET: &str = "";

/// What one `cargo test` runs.
#[derive(Clone, Debug)]
pub(super) struct TestTarget {
    /// `--lib`, `--doc`, `--test=NAME` and so on.
    pub(super) flag: String,
    packages: Vec<PackageId>,
}

/// One run of a target.
#[derive(Clone, Debug)]
pub(super) struct Run {
    /// How many tests of each name passed. Doc tests share names, as their lines are left out.
    pub(super) passed: BTreeMap<String, usize>,
    /// Where rustc refused doc tests.
    pub(super) errors: Vec<Excerpt>,
    pub(super) ending: Ending,
    pub(super) elapsed: Duration,
}

impl TestTarget {
    /// The targets among those that built. `all` says that nothing failed to.
    pub(super) fn of(lab: &Lab<'_>, packages: &[PackageId], built: &BTreeSet<Unit>, all: bool) -> Vec<TestTarget> {
        let mut owners: BTreeMap<String, Vec<PackageId>> = BTreeMap::new();
        for unit in built.iter().filter(|unit| packages.contains(&unit.package)) {
            let flag = match unit.test {
                true => lab.target_flag(*unit),
                false if lab.project.package(unit.package).targets[unit.target].doctest => "--doc".to_owned(),
                false => continue,
            };
            owners.entry(flag).or_default().push(unit.package);
        }
        // Naming the same packages as the build did keeps features, and so artifacts, the same.
        let target = |(flag, owners)| TestTarget { flag, packages: if all { packages.to_vec() } else { owners } };
        owners.into_iter().map(target).collect()
    }

    pub(super) fn is_doc(&self) -> bool {
        self.flag == "--doc"
    }

    pub(super) fn command(&self, lab: &Lab<'_>) -> Command {
        let mut command = lab.compile("test", &self.packages, &lab.project.features_for(&self.packages));
        // A quiet cargo makes the harness print dots for names.
        command.args([&self.flag, "--no-fail-fast"]).env("CARGO_TERM_QUIET", "false").env("RUST_BACKTRACE", "0");
        command
    }
}

impl Run {
    pub(super) fn of(command: &mut Command, limit: Duration) -> Result<Run, Error> {
        let finished = process::run(command, Streams::Separate, Some(limit))?;
        let output = String::from_utf8_lossy(&finished.stdout);
        let mut passed = passed_tests(&output);
        if finished.ending.success() {
            passed.insert(WHOLE_TARGET.to_owned(), 1);
        }
        Ok(Run { passed, errors: Excerpt::all_in(&output), ending: finished.ending, elapsed: finished.elapsed })
    }

    /// The tests that passed here and not in `later`.
    pub(super) fn lost_in<'a>(&'a self, later: &'a Run) -> impl Iterator<Item = &'a String> {
        self.passed.iter().filter(|(name, count)| later.passed.get(*name) < Some(count)).map(|(name, _)| name)
    }
}

fn passed_tests(output: &str) -> BTreeMap<String, usize> {
    let mut passed = BTreeMap::new();
    for name in output.lines().filter_map(|line| line.strip_prefix("test ")?.strip_suffix(" ... ok")) {
        let name = name.trim_end_matches(" - should panic");
        *passed.entry(name.split_once("(line ").map_or(name, |(item, _)| item).trim_end().to_owned()).or_default() += 1;
    }
    passed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doc_tests_keep_their_names_when_lines_move() {
        let output = "running 5 tests\ntest a::b ... ok\ntest c ... FAILED\ntest d - should panic ... ok\n\
            test src/lib.rs - f (line 3) ... ok\ntest src/lib.rs - f (line 9) - compile fail ... ok\n\
            test result: FAILED. 4 passed";
        let expected = [("a::b", 1), ("d", 1), ("src/lib.rs - f", 2)].map(|(name, count)| (name.to_owned(), count));
        assert_eq!(passed_tests(output), BTreeMap::from(expected));
    }

    #[test]
    fn only_passes_count_among_random_results_and_noise() {
        let names = [
            ("a::größe", "a::größe"),
            ("ok", "ok"),
            ("b - should panic", "b"),
            ("src/a b.rs - f<T>::g (line 7)", "src/a b.rs - f<T>::g"),
            ("src/a b.rs - f<T>::g (line 80) - compile", "src/a b.rs - f<T>::g"),
        ];
        let results = ["ok", "FAILED", "ignored", "ignored, not ok", "bench: 3 ns/iter", ""];
        let noise =
            ["", "ok", "test ", " test c ... ok", "test result: ok. 1 passed", "---- d stdout ----", "\u{fffd}"];
        for seed in 0..2000 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (mut output, mut expected) = (String::new(), BTreeMap::new());
            for _ in 0..rng.usize(..12) {
                let ((printed, name), result) = (rng.choice(names).unwrap(), rng.choice(results).unwrap());
                let (noise, end) = (rng.choice(noise).unwrap(), rng.choice(["\n", "\r\n"]).unwrap());
                output += &format!("test {printed} ... {result}{end}{noise}{end}");
                if result == "ok" {
                    *expected.entry(name.to_owned()).or_default() += 1;
                }
            }
            assert_eq!(passed_tests(&output), expected, "{output}");
        }
    }
}
