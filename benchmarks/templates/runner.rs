//! Builds the two sides of each comparison, and lets criterion time them.
//!
//! A side is a test executable, because only a test inside a crate can call its private functions.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use criterion::{Criterion, SamplingMode};

/// One benchmark, in one state of the code.
pub struct Side {
    /// The folder in `variants/` that is laid over `workspace/`, or `None` for `models/`.
    pub variant: Option<&'static str>,
    /// The flags with which `cargo test` builds it.
    pub flags: &'static [&'static str],
    /// The `#[test]` function that measures it.
    pub test: &'static str,
    /// One bit for each of the made-up cases to run.
    pub cases: u64,
}

#[derive(Clone)]
struct Program {
    executable: PathBuf,
    /// Its package's folder, where tests expect to run.
    folder: PathBuf,
}

pub struct Runner {
    criterion: Criterion,
    root: PathBuf,
    programs: HashMap<(Option<&'static str>, &'static [&'static str]), Program>,
}

impl Runner {
    pub fn new() -> Runner {
        let criterion = Criterion::default()
            .sample_size(20)
            .warm_up_time(Duration::from_millis(200))
            .measurement_time(Duration::from_millis(600))
            .nresamples(10_000)
            .configure_from_args();
        Runner { criterion, root: env!("CARGO_MANIFEST_DIR").into(), programs: HashMap::new() }
    }

    pub fn compare(&mut self, name: &str, before: Side, after: Side) {
        fs::create_dir_all(self.root.join("target")).expect("the folder can be created");
        let report = self.root.join("target/report");
        let sides = [("before", self.program(&before), before), ("after", self.program(&after), after)];
        let mut group = self.criterion.benchmark_group(name);
        group.sampling_mode(SamplingMode::Flat);
        for (label, program, side) in sides {
            let mut last = None;
            group.bench_function(label, |bencher| {
                bencher.iter_custom(|passes| {
                    Duration::from_nanos(last.insert(run(&program, &side, passes, &report))["total"])
                });
            });
            if let Some(figures) = last.filter(|figures| figures.contains_key("allocations")) {
                println!("{:24}{} allocations, {} bytes\n", "", figures["allocations"], figures["bytes"]);
            }
        }
        group.finish();
    }

    fn program(&mut self, side: &Side) -> Program {
        let executable = self.root.join(format!("target/side-{}", self.programs.len()));
        let build = || {
            let folder = self.root.join(if side.variant.is_some() { "workspace" } else { "models" });
            if let Some(variant) = side.variant {
                lay_over(&self.root.join("variants").join(variant), &folder);
            }
            let output = Command::new(env!("CARGO"))
                .args(["test", "--release", "--no-run", "--quiet", "--message-format=json-render-diagnostics"])
                .args(side.flags)
                .env("CARGO_TARGET_DIR", self.root.join("target/sides"))
                .env("RUSTC_WORKSPACE_WRAPPER", self.root.join("cap-lints"))
                .current_dir(folder)
                .stderr(Stdio::inherit())
                .output()
                .expect("cargo runs");
            let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
            let test = messages.flatten().find(|message| message["profile"]["test"] == true).expect("the side builds");
            fs::copy(test["executable"].as_str().expect("a test is an executable"), &executable)
                .expect("it can be copied");
            let manifest = Path::new(test["manifest_path"].as_str().expect("a test has a package"));
            Program { executable, folder: manifest.with_file_name("") }
        };
        self.programs.entry((side.variant, side.flags)).or_insert_with(build).clone()
    }
}

/// Copies the files that differ, so that cargo builds no more than it has to.
fn lay_over(from: &Path, to: &Path) {
    if from.is_dir() {
        fs::create_dir_all(to).expect("the folder can be created");
        for entry in fs::read_dir(from).expect("the variant can be read").flatten() {
            lay_over(&entry.path(), &to.join(entry.file_name()));
        }
    } else if let Some(text) = fs::read(from).ok().filter(|text| fs::read(to).ok().as_ref() != Some(text)) {
        fs::write(to, text).expect("the file can be written");
    }
}

fn run(program: &Program, side: &Side, passes: u64, report: &Path) -> HashMap<String, u64> {
    let status = Command::new(&program.executable)
        .current_dir(&program.folder)
        .env("ALLOCTUNE_CASES", side.cases.to_string())
        .args([side.test, "--nocapture", "--test-threads=1"])
        .env("ALLOCTUNE_PASSES", passes.to_string())
        .env("ALLOCTUNE_REPORT", report)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status();
    assert!(status.expect("the side runs").success(), "{} failed", side.test);
    let text = fs::read_to_string(report).expect("the side reports");
    fs::remove_file(report).expect("the report can be removed");
    let figures = text.lines().filter_map(|line| line.split_once(' '));
    figures.map(|(name, figure)| (name.to_owned(), figure.parse().expect("a figure is a number"))).collect()
}
