//! Turns a seed into a small program, by making the choices that the pattern files offer.
//!
//! A file holds entries that start with a line `# name`. In their text:
//! - `«a¦b»` is one of the alternatives. Choices written `«key=a¦b»` take the same position throughout a case.
//! - `@name` is the text of one of the entries with that name.
//!
//! An entry named `pattern` has items, a line `---`, and statements. A case is the entry `case` with a few of them.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use fastrand::Rng;

pub struct Grammar {
    entries: HashMap<String, Vec<String>>,
}

/// The choices of one case.
struct Choices<'a> {
    grammar: &'a Grammar,
    rng: Rng,
    made: HashMap<&'a str, usize>,
}

/// Splits the text after a `«` into its alternatives, and what follows the matching `»`.
fn alternatives(text: &str) -> (Vec<&str>, &str) {
    let (mut found, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, mark) in text.match_indices(['«', '¦', '»']) {
        match (mark, depth) {
            ("«", _) => depth += 1,
            ("»", 1..) => depth -= 1,
            (_, 0) => {
                found.push(&text[start..at]);
                start = at + mark.len();
                if mark == "»" {
                    return (found, &text[start..]);
                }
            }
            _ => {}
        }
    }
    panic!("a choice is not closed: {text}");
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(text.len()))
}

impl<'a> Choices<'a> {
    fn expand(&mut self, mut text: &'a str) -> String {
        let mut program = String::new();
        while let Some(at) = text.find(['«', '@']) {
            program += &text[..at];
            let chosen;
            (chosen, text) = match text[at..].strip_prefix('«') {
                Some(choice) => self.choose(choice),
                None => {
                    let (name, rest) = split_word(&text[at + 1..]);
                    (self.rng.choice(&self.grammar.entries[name]).unwrap().as_str(), rest)
                }
            };
            program += &self.expand(chosen);
        }
        program + text
    }

    fn choose(&mut self, text: &'a str) -> (&'a str, &'a str) {
        let (key, rest) = split_word(text);
        let keyed = rest.strip_prefix('=');
        let (options, rest) = alternatives(keyed.unwrap_or(text));
        let drawn = self.rng.usize(..options.len());
        (options[keyed.map_or(drawn, |_| *self.made.entry(key).or_insert(drawn))], rest)
    }
}

impl Grammar {
    pub fn load(folder: &Path) -> Grammar {
        let mut files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        files.sort();
        let mut entries: HashMap<String, Vec<String>> = HashMap::new();
        for text in files.iter().map(|file| fs::read_to_string(file).unwrap()) {
            for (name, body) in format!("\n{text}").split("\n# ").skip(1).map(|it| it.split_once('\n').unwrap()) {
                entries.entry(name.to_owned()).or_default().push(body.trim().to_owned());
            }
        }
        Grammar { entries }
    }

    /// A module with `pub fn step`. Only one that `pries` may look at addresses, capacities and the like.
    pub fn case(&self, seed: u64, pries: bool) -> String {
        let made = HashMap::from([("pry", usize::from(pries))]);
        let mut choices = Choices { grammar: self, rng: Rng::with_seed(seed), made };
        let count = choices.rng.usize(1..=3);
        let mut patterns = choices.rng.choose_multiple(&self.entries["pattern"], count);
        choices.rng.shuffle(&mut patterns);
        let (mut items, mut statements) = (String::new(), String::new());
        for (own_items, own_statements) in patterns.iter().map(|pattern| pattern.split_once("---\n").unwrap()) {
            items += &choices.expand(own_items);
            statements += &format!("{{\n{}\n}}\n", choices.expand(own_statements));
        }
        let case = choices.expand(&self.entries["case"][0]);
        case.replace("ITEMS", &items).replace("STATEMENTS", &statements)
    }
}
