//! A profile as one offline HTML page. All of it shows without scripts, which add only sorting and zooming.

mod flame;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use flame::Flame;

use crate::{SourceFile, figures};

const CONTEXT_LINES: usize = 3;

/// What the page shows.
#[derive(Debug, Default)]
pub struct Page {
    /// The headline.
    pub title: String,
    /// The large figures at the top.
    pub headlines: Vec<Headline>,
    /// Sentences under them.
    pub summary: Vec<String>,
    /// The headings of the hotspot table, after that of the place.
    pub headings: Vec<&'static str>,
    /// Its rows, the busiest first.
    pub rows: Vec<Row>,
    /// Every stack.
    pub flame: Flame,
}

/// One large figure.
#[derive(Debug)]
pub struct Headline {
    /// What it measures.
    pub name: &'static str,
    /// Its value.
    pub value: String,
    /// How it compares with the baseline. It is empty if there is none.
    pub comparison: String,
    /// Whether it breaks a budget.
    pub is_over_budget: bool,
}

/// One line of source, in the table and in its file.
#[derive(Debug)]
pub struct Row {
    /// The file and the line. Code that is gone has none.
    pub place: Option<(Arc<SourceFile>, usize)>,
    /// The function.
    pub function: String,
    /// Its allocations, which set the strength of its colour.
    pub allocations: u64,
    /// One for each heading.
    pub cells: Vec<Cell>,
    /// Shown under the line in its file.
    pub notes: Vec<String>,
}

/// One cell of the table.
#[derive(Debug)]
pub struct Cell {
    /// What it says.
    pub text: String,
    /// What it sorts by. Without a number it sorts by its text.
    pub order: Option<i128>,
}

impl Page {
    /// The whole document.
    pub fn render(&self) -> String {
        let headline = |it: &Headline| {
            let class = if it.is_over_budget { " class=over" } else { "" };
            let [name, value, comparison] = [it.name, &it.value, &it.comparison].map(escaped);
            format!("<div{class}><dt>{name}</dt><dd>{value}<small>{comparison}</small></dd></div>")
        };
        let heading = |name: &&str| format!("<th><button>{}</button></th>", escaped(name));
        format!(
            include_str!("page.html"),
            title = escaped(&self.title),
            style = include_str!("page.css"),
            script = include_str!("page.js"),
            headlines = self.headlines.iter().map(headline).collect::<String>(),
            summary = self.summary.iter().map(|line| format!("<p>{}</p>", prose(line))).collect::<String>(),
            headings = ["Line"].iter().chain(&self.headings).map(heading).collect::<String>(),
            rows = self.rows.iter().enumerate().map(|(index, row)| self.row(index, row)).collect::<String>(),
            flame = self.flame.render(),
            sources = self.sources(),
        )
    }

    fn heat(&self, row: &Row) -> f64 {
        row.allocations as f64 / self.rows.first().map_or(0, |busiest| busiest.allocations).max(1) as f64
    }

    fn row(&self, index: usize, row: &Row) -> String {
        let place = row.place.as_ref().map_or("no longer allocates".to_owned(), |(file, line)| {
            format!("<a href=#line{index}>{}:{line}</a>", escaped(file.name()))
        });
        let cell = |cell: &Cell| match cell.order {
            Some(order) => format!("<td data-order={order}>{}</td>", escaped(&cell.text)),
            None => format!("<td>{}</td>", escaped(&cell.text)),
        };
        let (heat, function, cells) = (self.heat(row), escaped(&row.function), row.cells.iter().map(cell));
        format!(
            "<tr style=--heat:{heat:.3}><td>{place} <small>{function}</small></td>{}</tr>\n",
            String::from_iter(cells)
        )
    }

    /// The lines that allocate, with those around them. The file with the busiest line comes first.
    fn sources(&self) -> String {
        let mut files: Vec<(&SourceFile, BTreeMap<usize, usize>)> = Vec::new();
        for (index, (file, line)) in
            self.rows.iter().enumerate().filter_map(|(at, row)| Some((at, row.place.as_ref()?)))
        {
            match files.iter_mut().find(|(known, _)| known.name() == file.name()) {
                Some((_, rows)) => drop(rows.insert(*line, index)),
                None => files.push((file, [(*line, index)].into())),
            }
        }
        files.into_iter().map(|(file, rows)| self.source(file, &rows)).collect()
    }

    fn source(&self, file: &SourceFile, rows: &BTreeMap<usize, usize>) -> String {
        let (mut html, mut next) = (format!("<h3>{}</h3><div class=file><table>", escaped(file.name())), 1);
        for hot in rows.keys() {
            let first = hot.saturating_sub(CONTEXT_LINES).max(next);
            if first > next {
                html += "<tr class=gap><td colspan=3>⋯</td></tr>";
            }
            next = (hot + CONTEXT_LINES).min(file.line_starts().len()) + 1;
            for line in first..next {
                let code = escaped(file.line(line));
                html +=
                    &rows.get(&line).map_or(format!("<tr><td></td><td>{line}</td><td>{code}</td></tr>\n"), |&index| {
                        let row = &self.rows[index];
                        let notes: String =
                            row.notes.iter().map(|note| format!("<small>{}</small>", prose(note))).collect();
                        let (heat, count) = (self.heat(row), figures::count(row.allocations));
                        let cells = format!("<td>{count}</td><td>{line}</td><td>{code}{notes}</td>");
                        format!("<tr id=line{index} style=--heat:{heat:.3}>{cells}</tr>\n")
                    });
            }
        }
        html + "</table></div>"
    }
}

/// Text in which pairs of backticks mark code.
fn prose(text: &str) -> String {
    if text.matches('`').count() % 2 == 1 {
        return escaped(text);
    }
    let part = |(index, part)| if index % 2 == 1 { format!("<code>{}</code>", escaped(part)) } else { escaped(part) };
    text.split('`').enumerate().map(part).collect()
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
