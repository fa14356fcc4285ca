//! The figures as Markdown.

use anyhow::Context;

use crate::figures::{Figures, Metric, Variant};
use crate::suite::Suite;

const END_MARK: &str = "<!-- end of tables -->";

const TABLES: [(&str, &[Variant]); 3] = [
    ("With the API unchanged", &[Variant::Fix]),
    ("With `--closed-world`", &[Variant::ClosedWorld]),
    ("Without alloctune", &[Variant::Mimalloc, Variant::Clippy]),
];

const HEADINGS: [(Metric, &str); 5] = [
    (Metric::FewerAllocations, "Fewer allocations"),
    (Metric::Faster, "Faster"),
    (Metric::FasterOnMimalloc, "Faster, both on mimalloc"),
    (Metric::PeakMemory, "Peak memory"),
    (Metric::Seconds, "`fix`, seconds"),
];

struct Column {
    variant: Variant,
    metric: Metric,
    heading: String,
}

/// The columns that hold any figure.
fn columns(figures: &Figures, suite: &Suite, variants: &[Variant]) -> Vec<Column> {
    let all = variants.iter().flat_map(|&variant| {
        HEADINGS.map(|(metric, heading)| {
            let heading = match variants {
                [_] => heading.to_owned(),
                _ => format!("{}: {}", variant.label(), heading.to_lowercase()),
            };
            Column { variant, metric, heading }
        })
    });
    all.filter(|column| figures.has_any(suite, column.variant, column.metric)).collect()
}

fn table(figures: &Figures, suite: &Suite, columns: &[Column]) -> String {
    let line = |first: &str, cell: &dyn Fn(&Column) -> String| {
        format!("| {first} | {} |\n", columns.iter().map(cell).collect::<Vec<_>>().join(" | "))
    };
    let spell = |column: &Column, value: Option<f64>| value.map(|it| column.metric.spell(it)).unwrap_or_default();
    let mut text = line("Crate", &|it| it.heading.clone()) + &line("---", &|_| "--:".to_owned());
    for subject in suite.subjects() {
        text += &line(subject, &|it| spell(it, figures.get(subject, it.variant, it.metric)));
    }
    text + &line("**All**", &|it| spell(it, figures.summary(suite, it.variant, it.metric)))
}

/// The tables of a suite that hold any figure, each under its heading.
pub fn of(figures: &Figures, suite: &Suite) -> String {
    let tables = TABLES.iter().map(|(heading, variants)| (heading, columns(figures, suite, variants)));
    let filled = tables.filter(|(_, columns)| !columns.is_empty());
    filled.map(|(heading, columns)| format!("### {heading}\n\n{}\n", table(figures, suite, &columns))).collect()
}

/// The page with a suite's tables between their marks.
pub fn insert(page: &str, figures: &Figures, suite: &Suite) -> anyhow::Result<String> {
    let mark = format!("<!-- tables: {} -->", suite.name);
    let (before, rest) = page.split_once(&mark).with_context(|| format!("the page lacks `{mark}`"))?;
    let (_, after) = rest.split_once(END_MARK).with_context(|| format!("the page lacks `{END_MARK}`"))?;
    Ok(format!("{before}{mark}\n\n{}{END_MARK}{after}", of(figures, suite)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::figures::tests::sample;

    #[test]
    fn gains_get_a_mean_costs_the_worst_and_a_partial_column_neither() {
        let page = "Above.\n<!-- tables: sample -->\nStale.\n<!-- end of tables -->\nBelow.\n";
        let expected = "\
### With the API unchanged

| Crate | Fewer allocations | Faster | Peak memory | `fix`, seconds |
| --- | --: | --: | --: | --: |
| a | 2.00 | 1.00 | 1.10 | 30 |
| b | 8.00 | 1.21 | 0.90 | 45 |
| **All** | 4.00 | 1.10 | 1.10 | 45 |

### Without alloctune

| Crate | mimalloc alone: faster |
| --- | --: |
| a | 1.50 |
| b |  |
| **All** |  |
";
        let drawn = insert(page, &sample(), &Suite::of(&["a", "b"])).unwrap();
        assert_eq!(drawn, page.replace("Stale.", &format!("\n{expected}")));
    }
}
