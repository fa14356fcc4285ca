//! Generated programs print the same before and after `fix --no-measure`.
//!
//! `CASES` says how many to try, and `SEED` which one comes first. A case depends on nothing but its own seed.

mod grammar;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use alloctune_analysis::{Activation, Rule};

use self::grammar::Grammar;
use crate::sandbox::{MANIFEST, Ran, Sandbox};

/// The cases that share one package, and so one run of `fix`.
const BATCH: u64 = 500;

/// A look at any `String`'s address blocks the fixes of a whole crate, so such cases get a binary of their own.
const BINARIES: [&str; 2] = ["calm", "prying"];

const MAIN: &str = r#"
fn say(number: usize) {
    print!("{number} ");
}

fn report(step: &dyn Fn() -> Option<()>) {
    print!("{:?} ", std::panic::catch_unwind(std::panic::AssertUnwindSafe(step)).ok());
}
"#;

fn pries(seed: u64) -> bool {
    seed.is_multiple_of(8)
}

/// `recycled-buffer` would leave `short-vec` nothing, so every third case goes without it.
fn case(grammar: &Grammar, seed: u64) -> String {
    let allowance = if seed.is_multiple_of(3) { "//! alloctune: allow(recycled-buffer)\n" } else { "" };
    allowance.to_owned() + &grammar.case(seed, pries(seed))
}

fn file_of(seed: u64) -> String {
    format!("{}/case{seed}.rs", BINARIES[usize::from(pries(seed))])
}

fn package(grammar: &Grammar, seeds: Range<u64>) -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    let mut manifest = format!("{MANIFEST}publish = false\n\n[profile.dev]\ndebug = false\nincremental = false\n");
    for (binary, is_prying) in BINARIES.into_iter().zip([false, true]) {
        manifest +=
            &format!("\n[[bin]]\nname = \"{binary}\"\npath = \"{binary}/main.rs\"\ntest = false\nbench = false\n");
        let (mut modules, mut calls) = (String::new(), String::new());
        for seed in seeds.clone().filter(|&seed| pries(seed) == is_prying) {
            sandbox.write(&file_of(seed), &case(grammar, seed));
            modules += &format!("mod case{seed};\n");
            calls += &format!("print!(\"\\ncase {seed}: \");\nfor i in 0..6 {{ report(&|| case{seed}::step(i)); }}\n");
        }
        let main = format!("fn main() {{\nstd::panic::set_hook(Box::new(|_| print!(\"panic \")));\n{calls}}}\n");
        sandbox.write(&format!("{binary}/main.rs"), &format!("#![allow(unused)]\n{modules}{MAIN}{main}"));
    }
    sandbox.write("Cargo.toml", &manifest);
    sandbox
}

/// What each case prints.
fn outputs(sandbox: &Sandbox) -> BTreeMap<u64, String> {
    let run = |binary| Ran::from(sandbox.program("cargo", &format!("run --quiet --bin {binary}")).output().unwrap());
    let printed = BINARIES.map(|binary| run(binary).expect(0, &[]).stdout).concat();
    let cases = printed.split("\ncase ").skip(1).map(|case| case.split_once(": ").unwrap());
    cases.map(|(seed, output)| (seed.parse().unwrap(), output.to_owned())).collect()
}

#[derive(Default)]
struct Tally {
    edited: u64,
    differing: Vec<u64>,
    /// For each rule, its fixes that were kept, and those that the compiler refused.
    fixes: BTreeMap<&'static str, [usize; 2]>,
}

impl Tally {
    fn add(&mut self, grammar: &Grammar, seeds: Range<u64>) {
        let sandbox = package(grammar, seeds.clone());
        let before = outputs(&sandbox);
        let rules = Rule::ALL.iter().filter(|rule| rule.activation() != Activation::OptIn);
        let rules: String = rules.map(|rule| format!(" --rule {}", rule.name())).collect();
        let fixed =
            sandbox.run(&format!("fix --no-measure --allow-no-vcs --message-format short{rules}")).expect(0, &[]);
        for line in fixed.stdout.lines().chain(fixed.stderr.lines()) {
            let Some(rule) = Rule::ALL.iter().find(|rule| line.contains(&format!("[{}]", rule.name()))) else {
                continue;
            };
            let is_dropped = !line.ends_with("kept");
            self.fixes.entry(rule.name()).or_default()[usize::from(is_dropped)] += 1;
            if is_dropped {
                println!("{line}");
            }
        }
        let after = outputs(&sandbox);
        for seed in seeds {
            let (old, new) = (case(grammar, seed), sandbox.read(&file_of(seed)));
            self.edited += u64::from(old != new);
            if before[&seed] != after[&seed] {
                let diff = similar::TextDiff::from_lines(&old, &new).unified_diff().context_radius(200).to_string();
                println!("SEED={seed} printed\n{}\nand now prints\n{}\n{diff}", before[&seed], after[&seed]);
                self.differing.push(seed);
            }
        }
    }
}

#[test]
fn generated_programs_print_the_same_after_their_fixes() {
    let setting = |name: &str, default: u64| std::env::var(name).map_or(default, |text| text.parse().expect(name));
    let (first, count) = (setting("SEED", 1), setting("CASES", 60));
    let grammar = Grammar::load(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/generated/patterns"));
    let mut tally = Tally::default();
    for start in (first..first + count).step_by(BATCH as usize) {
        let end = (start + BATCH).min(first + count);
        tally.add(&grammar, start..end);
        println!("{} cases: {} edited, {} differ", end - first, tally.edited, tally.differing.len());
    }
    tally.fixes.iter().for_each(|(rule, [kept, dropped])| println!("{rule}: {kept} kept, {dropped} dropped"));
    assert_eq!(tally.differing, [0; 0], "the seeds whose output changed");
    assert!(tally.edited * 3 >= count, "only {} of {count} cases were edited", tally.edited);
}
