//! The recorded figures, and the tab-separated file that holds them.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use anyhow::{Context, anyhow, bail, ensure};
use clap::ValueEnum;

use crate::suite::Suite;

const VERSION_LINE: &str = "# alloctune results, version ";
const VERSION: &str = "1";
const UNMEASURED: &str = "-";

/// What is done to a crate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Variant {
    /// `fix` with the exported API unchanged, timed on glibc and with both sides on mimalloc
    Fix,
    /// The same with `--closed-world`
    ClosedWorld,
    /// The crate stays as it is, and the workload installs mimalloc
    Mimalloc,
    /// `cargo clippy --fix`
    Clippy,
}

impl Variant {
    pub fn label(self) -> &'static str {
        match self {
            Variant::Fix => "fix",
            Variant::ClosedWorld => "fix --closed-world",
            Variant::Mimalloc => "mimalloc alone",
            Variant::Clippy => "clippy --fix",
        }
    }
}

/// What is measured. A gain is a factor of before to after.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Metric {
    FewerAllocations,
    Faster,
    FasterOnMimalloc,
    /// A factor of after to before.
    PeakMemory,
    /// How long the rewrite took.
    Seconds,
}

impl Metric {
    const COLUMNS: [(Metric, &str); 5] = [
        (Metric::FewerAllocations, "fewer_allocations"),
        (Metric::Faster, "faster"),
        (Metric::FasterOnMimalloc, "faster_on_mimalloc"),
        (Metric::PeakMemory, "peak_memory"),
        (Metric::Seconds, "seconds"),
    ];

    pub fn spell(self, value: f64) -> String {
        // A figure must stay positive to be read again.
        if self == Metric::Seconds { format!("{:.0}", value.ceil()) } else { format!("{value:.2}") }
    }
}

/// What one trial measured.
pub type Row = BTreeMap<Metric, f64>;

/// The latest trial of each crate in each variant.
#[derive(Debug, Default)]
pub struct Figures(BTreeMap<(String, Variant), Row>);

impl Figures {
    pub fn record(&mut self, subject: &str, variant: Variant, row: Row) {
        self.0.insert((subject.to_owned(), variant), row);
    }

    pub fn get(&self, subject: &str, variant: Variant, metric: Metric) -> Option<f64> {
        self.0.get(&(subject.to_owned(), variant))?.get(&metric).copied()
    }

    pub fn has_any(&self, suite: &Suite, variant: Variant, metric: Metric) -> bool {
        suite.subjects().any(|subject| self.get(subject, variant, metric).is_some())
    }

    /// The geometric mean of a gain, or the worst of a cost. There is none until every crate is measured.
    pub fn summary(&self, suite: &Suite, variant: Variant, metric: Metric) -> Option<f64> {
        let values: Vec<f64> = suite.subjects().map(|it| self.get(it, variant, metric)).collect::<Option<_>>()?;
        match metric {
            Metric::PeakMemory | Metric::Seconds => values.into_iter().reduce(f64::max),
            _ => Some((values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()),
        }
    }

    fn read_row(&mut self, line: &str) -> anyhow::Result<()> {
        let cells: Vec<&str> = line.split('\t').collect();
        let [subject, variant, values @ ..] = &cells[..] else { bail!("it has no tab") };
        ensure!(
            values.len() == Metric::COLUMNS.len(),
            "it has {} figures, not {}",
            values.len(),
            Metric::COLUMNS.len()
        );
        let variant = Variant::from_str(variant, false).map_err(|error| anyhow!(error))?;
        let mut row = Row::new();
        for (&(metric, _), text) in Metric::COLUMNS.iter().zip(values).filter(|(_, text)| **text != UNMEASURED) {
            let value = text.parse().ok().filter(|value: &f64| value.is_finite() && *value > 0.0);
            row.insert(metric, value.with_context(|| format!("`{text}` is no positive number"))?);
        }
        ensure!(self.0.insert(((*subject).to_owned(), variant), row).is_none(), "it repeats a crate and a variant");
        Ok(())
    }
}

fn header() -> String {
    format!("crate\tvariant\t{}", Metric::COLUMNS.map(|(_, name)| name).join("\t"))
}

impl FromStr for Figures {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Figures> {
        let mut lines = text.lines();
        let version = lines.next().and_then(|line| line.strip_prefix(VERSION_LINE)).context("it states no version")?;
        ensure!(version == VERSION, "it has version {version}, and only {VERSION} is known");
        ensure!(lines.next() == Some(&header()), "its columns are not {:?}", header());
        let mut figures = Figures::default();
        for (number, line) in (3..).zip(lines) {
            figures.read_row(line).with_context(|| format!("line {number}"))?;
        }
        Ok(figures)
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{VERSION_LINE}{VERSION}\n{}", header())?;
        for ((subject, variant), row) in &self.0 {
            let variant = variant.to_possible_value().ok_or(fmt::Error)?;
            let cells =
                Metric::COLUMNS.map(|(it, _)| row.get(&it).map_or(UNMEASURED.to_owned(), |&value| it.spell(value)));
            writeln!(f, "{subject}\t{}\t{}", variant.get_name(), cells.join("\t"))?;
        }
        Ok(())
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    const ROWS: &str =
        "a\tfix\t2.00\t1.00\t-\t1.10\t30\na\tmimalloc\t-\t1.50\t-\t-\t-\nb\tfix\t8.00\t1.21\t-\t0.90\t45\n";

    fn file(rows: &str) -> String {
        format!("{}{rows}", Figures::default())
    }

    pub fn sample() -> Figures {
        file(ROWS).parse().unwrap()
    }

    #[test]
    fn a_trial_replaces_its_own_row_and_no_other() {
        let mut figures = sample();
        figures.record("a", Variant::Mimalloc, Row::from([(Metric::Faster, 1.254)]));
        assert_eq!(figures.to_string(), file(&ROWS.replace("1.50", "1.25")));
    }

    #[test]
    fn a_damaged_or_later_file_is_refused_by_name() {
        for (text, reason) in [
            (file("").replace("version 1", "version 2"), "version 2"),
            (file("").replace("\tseconds", ""), "its columns"),
            (file("a\tfix\t1\n"), "line 3: it has 1 figures"),
            (file(&ROWS.replace("mimalloc", "jemalloc")), "line 4: invalid variant: jemalloc"),
            (file(&ROWS.replace("8.00", "0")), "line 5: `0` is no positive number"),
            (file(&ROWS.repeat(2)), "line 6: it repeats"),
        ] {
            let error = format!("{:#}", text.parse::<Figures>().unwrap_err());
            assert!(error.contains(reason), "{error}");
        }
    }
}
