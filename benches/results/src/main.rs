//! Measures what `fix` and its peers gain on published crates, records the figures, and redraws the docs from them.

mod chart;
mod figures;
mod meter;
mod project;
mod suite;
mod tables;
mod trial;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::{Parser, ValueEnum};

use crate::figures::{Figures, Variant};
use crate::suite::Suite;
use crate::trial::Trial;

const FIGURES: &str = "benches/results/figures.tsv";
const PAGE: &str = "docs/results.md";
const CHART: &str = "docs/results.svg";

/// Measure published crates into benches/results/figures.tsv, and redraw the tables and the chart in docs/ from it
#[derive(Debug, Parser)]
struct Flags {
    /// The crates to measure [default: all]
    crates: Vec<String>,
    /// What to do to them [default: each in turn]
    #[arg(long)]
    variant: Vec<Variant>,
    /// Only redraw, from the recorded figures
    #[arg(long, conflicts_with_all = ["crates", "variant", "tool", "keep"])]
    no_measure: bool,
    /// A built cargo-alloctune [default: a release build of this repository's]
    #[arg(long, value_name = "FILE")]
    tool: Option<PathBuf>,
    /// Keep the rewritten crates, to read them
    #[arg(long)]
    keep: bool,
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn read(file: &str) -> anyhow::Result<String> {
    fs::read_to_string(repository().join(file)).with_context(|| format!("cannot read {file}"))
}

fn write(file: &str, text: &str) -> anyhow::Result<()> {
    fs::write(repository().join(file), text).with_context(|| format!("cannot write {file}"))
}

fn recorded() -> anyhow::Result<Figures> {
    read(FIGURES)?.parse().with_context(|| format!("cannot read {FIGURES}"))
}

/// The files that follow from the figures, with their text. The first suite is the one that is charted.
fn drawings(figures: &Figures, suites: &[Suite]) -> anyhow::Result<[(&'static str, String); 2]> {
    let page = suites.iter().try_fold(read(PAGE)?, |page, suite| tables::insert(&page, figures, suite))?;
    Ok([(PAGE, page), (CHART, chart::draw(figures, &suites[0]))])
}

/// Records each trial as it ends, so that a stopped run loses only one. Returns how many failed.
fn measure(flags: &Flags, suites: &[Suite]) -> anyhow::Result<usize> {
    let workloads: Vec<_> = suites.iter().flat_map(|suite| &suite.workloads).collect();
    let known: Vec<&str> = workloads.iter().map(|workload| workload.subject.as_str()).collect();
    for name in &flags.crates {
        ensure!(known.contains(&name.as_str()), "`{name}` has no workload; these have one: {}", known.join(", "));
    }
    let variants = if flags.variant.is_empty() { Variant::value_variants() } else { &flags.variant };
    let mut failures = 0;
    for workload in workloads.into_iter().filter(|it| flags.crates.is_empty() || flags.crates.contains(&it.subject)) {
        for &variant in variants {
            eprintln!("measuring {}: {}", workload.subject, variant.label());
            match (Trial { workload, variant, tool: flags.tool.as_deref(), keep: flags.keep }).run() {
                Ok(row) => {
                    let mut figures = recorded()?;
                    figures.record(&workload.subject, variant, row);
                    write(FIGURES, &figures.to_string())?;
                }
                Err(error) => {
                    eprintln!("error: {error:#}");
                    failures += 1;
                }
            }
        }
    }
    Ok(failures)
}

fn main() -> anyhow::Result<()> {
    let flags = Flags::parse();
    let suites = Suite::all(&repository())?;
    // A file that cannot be read should not cost a trial first.
    recorded()?;
    let failures = if flags.no_measure { 0 } else { measure(&flags, &suites)? };
    let figures = recorded()?;
    for (file, text) in drawings(&figures, &suites)? {
        write(file, &text)?;
    }
    for suite in &suites {
        println!("## {}\n\n{}", suite.name, tables::of(&figures, suite));
    }
    ensure!(failures == 0, "{failures} of the trials failed, and their old figures stand");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_docs_show_the_recorded_figures() {
        for (file, text) in drawings(&recorded().unwrap(), &Suite::all(&repository()).unwrap()).unwrap() {
            assert!(read(file).unwrap() == text, "{file} is stale: cargo run -p alloctune-results -- --no-measure");
        }
    }
}
