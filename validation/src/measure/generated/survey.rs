//! Learns which benchmarks reach which findings, and builds the chosen ones for timing.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use alloctune_analysis::Finding;
use alloctune_benchmarks::{Benchmark, Driver, Harness, Injection, Piece, Report, propose};

use super::Pairing;
use super::program::{Origin, Program};
use super::workshop::{Built, Order, Workshop};
use crate::lab::Unit;
use crate::{Error, Fix, Lab, counted};

pub(super) struct Survey {
    injection: Injection,
    /// The pieces that compiled.
    pieces: BTreeSet<Piece>,
    /// The benchmarks that ran to their end.
    runs: Vec<Run>,
    /// For each fix, indices into `runs`.
    chosen: Vec<BTreeSet<usize>>,
}

struct Run {
    benchmark: Benchmark,
    /// The flags that build the executable that it ran in.
    flags: Vec<String>,
    report: Report,
}

impl Survey {
    pub(super) fn take(workshop: &Workshop<'_>, fixes: &[Fix]) -> Result<Survey, Error> {
        let Workshop { lab, stage, .. } = workshop;
        lab.observer.step("generating benchmarks");
        let findings: Vec<&Finding> = fixes.iter().map(Fix::finding).collect();
        let writable = |file| stage.is_writable(file);
        let mut injection = propose(&stage.workspace, &stage.analysis.sources, &findings, &writable);
        let mut runs = Vec::new();
        let mut pieces = BTreeSet::new();
        if !injection.benchmarks.is_empty() {
            for (index, finding) in findings.iter().enumerate() {
                for site in finding.sites.iter().filter(|site| writable(site.file)) {
                    injection.add(Harness::probe(index, *site));
                }
            }
            let commands = &|| vec![workshop.test_build(fixes)];
            let order =
                Order { fixes: &[], injection: &injection, pieces: injection.pieces(), may_thin_out: true, commands };
            let built = workshop.build(order)?;
            let mut programs = programs(workshop, &built, &injection.benchmarks.iter().collect::<Vec<_>>())?;
            lab.observer.step(&format!("trying {}", counted(programs.len(), "benchmark", "benchmarks")));
            for benchmark in &injection.benchmarks {
                // A file that several crates share is measured in one of them.
                let Some(program) = programs.extract_if(.., |it| it.test == benchmark.test).next() else { continue };
                let flags = program.executable.flags.clone();
                runs.extend(program.run(lab, None, 1)?.map(|report| Run {
                    benchmark: benchmark.clone(),
                    flags,
                    report,
                }));
            }
            pieces = built.pieces;
        }
        let chosen = (0..fixes.len()).map(|fix| choose(&runs, fix)).collect();
        Ok(Survey { injection, pieces, runs, chosen })
    }

    pub(super) fn reaches(&self, fix: usize) -> bool {
        !self.chosen[fix].is_empty()
    }

    /// Whether the benchmarks of one fix run the code of another.
    pub(super) fn interferes(&self, measured: usize, other: usize) -> bool {
        self.runs_of(measured).any(|run| run.report.reached.contains_key(&other))
    }

    /// Builds the benchmarks of the fixes numbered `measured`, optimized and with `applied` in the code.
    pub(super) fn build(
        &self,
        workshop: &Workshop<'_>,
        applied: &[Fix],
        measured: &[usize],
    ) -> Result<Vec<Program>, Error> {
        let runs: Vec<&Run> = measured.iter().flat_map(|&fix| self.runs_of(fix)).collect();
        if runs.is_empty() {
            return Ok(Vec::new());
        }
        workshop.lab.observer.step(&match applied {
            [] => "building the benchmarks".to_owned(),
            [fix] => format!("building: {}", fix.candidate().summary),
            _ => format!("building {} fixes", applied.len()),
        });
        let wanted = runs.iter().flat_map(|run| &run.benchmark.pieces);
        let pieces = wanted.filter(|piece| self.pieces.contains(piece)).copied().collect();
        let hosts: BTreeSet<&[String]> = runs.iter().map(|run| &run.flags[..]).collect();
        let command = |flags: &&[String]| {
            let mut command = workshop.lab.scratch.cargo.compile("test");
            // A fix changes a few functions, and each fix is a build.
            command.args(["--release", "--no-run", "--config=profile.release.incremental=true"]).args(*flags);
            command
        };
        let commands = &|| hosts.iter().map(command).collect();
        let built = workshop.build(Order {
            fixes: applied,
            injection: &self.injection,
            pieces,
            may_thin_out: false,
            commands,
        })?;
        programs(workshop, &built, &runs.iter().map(|run| &run.benchmark).collect::<Vec<_>>())
    }

    /// The benchmarks of a fix that were built on both sides.
    pub(super) fn pairings(&self, fix: usize, before: &[Program], after: &[Program]) -> Vec<Pairing> {
        let pair = |Run { benchmark, flags, report }: &Run| {
            let find = |side: &[Program]| {
                side.iter().find(|it| it.test == benchmark.test && it.executable.flags == *flags).cloned()
            };
            Some(Pairing {
                subject: benchmark.subject.clone(),
                cases: report.cases,
                sides: [find(before)?, find(after)?],
            })
        };
        self.runs_of(fix).filter_map(pair).collect()
    }

    fn runs_of(&self, fix: usize) -> impl Iterator<Item = &Run> {
        self.chosen[fix].iter().map(|&run| &self.runs[run])
    }
}

/// Of the tests and of the generated calls, the one that spends most of its time at the sites, which shows a gain
/// best, and the one that reaches them most often, which is likeliest to show a cost elsewhere.
fn choose(runs: &[Run], fix: usize) -> BTreeSet<usize> {
    let mut by_driver: BTreeMap<Driver, Vec<(usize, u64)>> = BTreeMap::new();
    for (index, run) in runs.iter().enumerate() {
        if let Some(&count) = run.report.reached.get(&fix) {
            by_driver.entry(run.benchmark.driver).or_default().push((index, count));
        }
    }
    let picks = by_driver.values().flat_map(|reaching| {
        let densest = reaching.iter().min_by_key(|&&(run, count)| runs[run].report.time.as_nanos() / u128::from(count));
        [densest, reaching.iter().min_by_key(|(_, count)| Reverse(count))]
    });
    picks.flatten().map(|&(run, _)| run).collect()
}

fn programs(workshop: &Workshop<'_>, built: &Built, benchmarks: &[&Benchmark]) -> Result<Vec<Program>, Error> {
    let origin = Origin::Workspace(built.draft.clone());
    let tests: BTreeSet<&str> = benchmarks.iter().map(|benchmark| benchmark.test.as_str()).collect();
    let mut programs = Vec::new();
    for artifact in &built.artifacts {
        let Some(unit) = workshop.lab.unit(artifact).filter(|unit| unit.test) else { continue };
        let flags = flags(workshop.lab, unit);
        programs.extend(Program::all_in(workshop.lab, artifact, flags, origin.clone(), tests.iter().copied())?);
    }
    Ok(programs)
}

/// What makes `cargo test` build this one crate.
fn flags(lab: &Lab<'_>, unit: Unit) -> Vec<String> {
    let features = lab.project.features_for(&[unit.package]).flags();
    [lab.project.package_flag(unit.package), lab.target_flag(unit)].into_iter().chain(features).collect()
}
