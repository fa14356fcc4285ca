//! The figures as an SVG bar chart. It has no background, and its colours stand out from white and from black alike.

use clap::ValueEnum;

use crate::figures::{Figures, Metric, Variant};
use crate::suite::Suite;

const INK: &str = "#767e89";
const WIDTH: f64 = 860.0;
const LABEL_WIDTH: f64 = 150.0;
const PANEL_WIDTH: f64 = 355.0;
/// The room in a panel for bars: on the left of 1× for a loss, and in all.
const LOSS_WIDTH: f64 = 25.0;
const PLOT_WIDTH: f64 = 300.0;
const TITLE_TOP: f64 = 52.0;
const BARS_TOP: f64 = 82.0;
const BAR_HEIGHT: f64 = 5.0;
/// The summary's bars are high enough to carry their figures.
const SUMMARY_BAR_HEIGHT: f64 = 14.0;
const GAP: f64 = 9.0;

const PANELS: [(Metric, &str); 2] = [(Metric::Faster, "Faster"), (Metric::FewerAllocations, "Fewer allocations")];

/// From the palette of Okabe and Ito, which colour-blind readers can tell apart.
fn colour(variant: Variant) -> &'static str {
    match variant {
        Variant::Fix => "#56b4e9",
        Variant::ClosedWorld => "#0072b2",
        Variant::Mimalloc => "#e69f00",
        Variant::Clippy => "#cc79a7",
    }
}

/// One crate's bars, or the summary's.
struct Group<'a> {
    subject: Option<&'a str>,
    top: f64,
    bar_height: f64,
}

/// A logarithmic axis, on which bars start at 1.
struct Axis {
    left: f64,
    most: f64,
}

impl Axis {
    fn x(&self, factor: f64) -> f64 {
        (self.left + LOSS_WIDTH + (PLOT_WIDTH - LOSS_WIDTH) * factor.ln() / self.most.ln()).max(self.left)
    }

    fn ticks(&self) -> Vec<f64> {
        let step = (self.most.log2() / 6.0).ceil().exp2();
        let ticks = match self.most {
            ..4.0 => vec![1.0, 1.25, 1.5, 2.0, 2.5, 3.0],
            _ => (0..=6).map(|power| step.powi(power)).collect(),
        };
        ticks.into_iter().filter(|&tick| tick <= self.most).collect()
    }
}

fn text(x: f64, middle: f64, attributes: &str, words: &str) -> String {
    format!("<text x=\"{x:.1}\" y=\"{:.1}\"{attributes}>{words}</text>\n", middle + 4.0)
}

fn rectangle(x: f64, y: f64, width: f64, height: f64, fill: &str) -> String {
    format!("<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" fill=\"{fill}\"/>\n")
}

struct Chart<'a> {
    figures: &'a Figures,
    suite: &'a Suite,
    variants: Vec<Variant>,
    groups: Vec<Group<'a>>,
    bottom: f64,
}

impl<'a> Chart<'a> {
    fn new(figures: &'a Figures, suite: &'a Suite) -> Chart<'a> {
        let mut variants = Variant::value_variants().to_vec();
        variants.retain(|&variant| PANELS.iter().any(|&(metric, _)| figures.has_any(suite, variant, metric)));
        let (mut groups, mut top) = (Vec::new(), BARS_TOP + GAP);
        for subject in [None].into_iter().chain(suite.subjects().map(Some)) {
            let (bar_height, gap) = if subject.is_some() { (BAR_HEIGHT, GAP) } else { (SUMMARY_BAR_HEIGHT, 2.0 * GAP) };
            groups.push(Group { subject, top, bar_height });
            top += bar_height * variants.len() as f64 + gap;
        }
        Chart { figures, suite, variants, groups, bottom: top }
    }

    fn value(&self, group: &Group, variant: Variant, metric: Metric) -> Option<f64> {
        match group.subject {
            Some(subject) => self.figures.get(subject, variant, metric),
            None => self.figures.summary(self.suite, variant, metric),
        }
    }

    fn legend(&self) -> String {
        let (mut svg, mut x) = (String::new(), LABEL_WIDTH + LOSS_WIDTH);
        for &variant in &self.variants {
            svg += &(rectangle(x, 10.0, 12.0, 12.0, colour(variant)) + &text(x + 18.0, 16.0, "", variant.label()));
            x += 48.0 + 7.0 * variant.label().len() as f64;
        }
        svg
    }

    fn labels(&self) -> String {
        let label = |group: &Group| {
            let middle = group.top + group.bar_height * self.variants.len() as f64 / 2.0;
            let weight = if group.subject.is_some() { "" } else { " font-weight=\"bold\"" };
            let attributes = format!(" text-anchor=\"end\"{weight}");
            text(LABEL_WIDTH - 4.0, middle, &attributes, group.subject.unwrap_or("Geometric mean"))
        };
        self.groups.iter().map(label).collect()
    }

    fn panel(&self, left: f64, metric: Metric, title: &str) -> String {
        let bars = self.groups.iter().flat_map(|group| {
            let slots = (0u8..).zip(&self.variants);
            slots.filter_map(move |(slot, &it)| Some((group, f64::from(slot), it, self.value(group, it, metric)?)))
        });
        let axis = Axis { left, most: bars.clone().map(|(.., value)| value).fold(1.5, f64::max) };
        let mut svg = text(axis.x(1.0), TITLE_TOP, " font-weight=\"bold\" font-size=\"15\"", title);
        for tick in axis.ticks() {
            let (x, opacity) = (axis.x(tick), if tick == 1.0 { 0.8 } else { 0.2 });
            svg += &text(x, BARS_TOP - 8.0, " text-anchor=\"middle\" font-size=\"12\"", &format!("{tick}×"));
            let path = format!("M{x:.1} {BARS_TOP}V{}", self.bottom);
            svg += &format!("<path d=\"{path}\" stroke=\"{INK}\" opacity=\"{opacity}\"/>\n");
        }
        for (group, slot, variant, value) in bars {
            let (start, end, y) = (axis.x(value.min(1.0)), axis.x(value.max(1.0)), group.top + slot * group.bar_height);
            // A factor of 1 still shows, unlike one that was not measured.
            svg += &rectangle(start, y, (end - start).max(2.0), group.bar_height - 1.0, colour(variant));
            if group.subject.is_none() {
                let (middle, figure) = (y + group.bar_height / 2.0, format!("{}×", metric.spell(value)));
                svg += &text(end + 6.0, middle, " font-size=\"12\" font-weight=\"bold\"", &figure);
            }
        }
        svg
    }
}

pub fn draw(figures: &Figures, suite: &Suite) -> String {
    let chart = Chart::new(figures, suite);
    let panel = |(index, (metric, title))| chart.panel(LABEL_WIDTH + PANEL_WIDTH * f64::from(index), metric, title);
    let panels: String = (0u8..).zip(PANELS).map(panel).collect();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" viewBox=\"0 0 {WIDTH} {height}\" \
         font-family=\"system-ui, sans-serif\" font-size=\"13\" fill=\"{INK}\" role=\"img\">\n\
         <title>Gains in time and in allocations on {} published crates</title>\n{}{}{panels}</svg>\n",
        suite.workloads.len(),
        chart.legend(),
        chart.labels(),
        height = chart.bottom + GAP,
    )
}
