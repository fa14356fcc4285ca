//! The flame graph: nested boxes, each as wide as its share of its caller's allocations.

use std::collections::BTreeMap;

use super::escaped;
use crate::figures;

/// Browsers flatten elements that nest much deeper.
const DEEPEST: usize = 200;
/// A function with less than this part of all allocations is not drawn.
const NARROWEST: u64 = 5000;

/// A function, with what it and its callees allocate.
#[derive(Debug, Default)]
pub struct Flame {
    allocations: u64,
    is_foreign: bool,
    callees: BTreeMap<String, Flame>,
}

impl Flame {
    /// Adds the user's functions, outermost first, and the function of std or a dependency that they end in.
    pub fn add<'a>(&mut self, own: impl IntoIterator<Item = &'a str>, foreign: Option<&'a str>, allocations: u64) {
        let mut node = self;
        node.allocations += allocations;
        for (name, is_foreign) in
            own.into_iter().take(DEEPEST).map(|it| (it, false)).chain(foreign.map(|it| (it, true)))
        {
            node = node.callees.entry(name.to_owned()).or_insert_with(|| Flame { is_foreign, ..Flame::default() });
            node.allocations += allocations;
        }
    }

    pub(super) fn render(&self) -> String {
        let mut html = String::new();
        self.draw("all", self.allocations, self.allocations, &mut html);
        html
    }

    fn draw(&self, name: &str, callers: u64, all: u64, html: &mut String) {
        // Rounded down, so that a row never overflows.
        let width = (u128::from(self.allocations) * 100_000 / u128::from(callers.max(1))) as f64 / 1000.0;
        let hue = name.bytes().fold(0u32, |hue, byte| (hue * 31 + u32::from(byte)) % 37) + 12;
        let (name, class) = (escaped(name), if self.is_foreign { " class=foreign" } else { "" });
        let (count, share) = (figures::count(self.allocations), figures::share(self.allocations, all));
        *html += &format!("<div style=width:{width}%><button{class} style=--hue:{hue} ");
        *html += &format!("title=\"{name}: {count} allocations, {share}\">{name}</button>");
        for (name, callee) in self.callees.iter().filter(|(_, callee)| callee.allocations > all / NARROWEST) {
            callee.draw(name, self.allocations, all, html);
        }
        *html += "</div>";
    }
}
