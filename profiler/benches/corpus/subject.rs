//! One workload of the corpus, laid out as a workspace with a copy of the crate that it exercises.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use alloctune_profiler::{instrument, sites_target_dir, Detail};
use serde_json::Value;

const WITH_DHAT_RS: &str = "#[global_allocator]
static DHAT: dhat::Alloc = dhat::Alloc;
fn main() {
    let _profiler = dhat::Profiler::new_heap();";

pub struct Subject {
    pub name: String,
    pub root: PathBuf,
    /// How many iterations it runs when it is given no count.
    pub iterations: u64,
    target_dir: PathBuf,
}

impl Subject {
    pub fn lay_out(workload: &Path) -> Subject {
        let name = workload.file_name().unwrap().to_str().unwrap().to_owned();
        let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join("profiler-corpus");
        let main = fs::read_to_string(workload.join("src/main.rs")).unwrap();
        let count = main.split_once("DEFAULT_ITERATIONS: usize = ").and_then(|(_, rest)| rest.split(';').next());
        let iterations = count.unwrap().replace('_', "").parse().unwrap();
        let subject = Subject { root: scratch.join(&name), name, iterations, target_dir: scratch.join("target") };
        if !subject.root.join("subject").exists() {
            let manifest = fs::read_to_string(workload.join("Cargo.toml")).unwrap();
            subject.write("workload/src/main.rs", &main);
            subject.write("workload/src/bin/with-dhat-rs.rs", &main.replace("fn main() {", WITH_DHAT_RS));
            subject.write("workload/Cargo.toml", &manifest.replace("[dependencies]", "[dependencies]\ndhat = \"0.3\""));
            subject.copy_the_crate();
        }
        subject
    }

    fn write(&self, path: &str, text: &str) {
        alloctune_profiler::write_whole(&self.root.join(path), text).unwrap();
    }

    fn copy_the_crate(&self) {
        let workspace = "[workspace]\nresolver = \"2\"\nmembers = [\"workload\"]\n";
        self.write("Cargo.toml", workspace);
        let metadata: Value = serde_json::from_slice(&succeed(self.cargo().arg("metadata"))).unwrap();
        let package = metadata["packages"].as_array().unwrap().iter().find(|it| it["name"] == *self.name).unwrap();
        let source = Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap();
        succeed(Command::new("cp").arg("-R").arg(source).arg(self.root.join("subject")));
        let workspace = workspace.replace("\"workload\"", "\"workload\", \"subject\"");
        self.write("Cargo.toml", &format!("{workspace}[patch.crates-io]\n{} = {{ path = \"subject\" }}\n", self.name));
    }

    fn cargo(&self) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(&self.root);
        cargo
    }

    fn build(&self, cargo: &mut Command, binary: &str, target_dir: &Path) -> PathBuf {
        cargo.args(["build", "--release", "--bin", binary]).arg("--target-dir").arg(target_dir);
        succeed(cargo.env("CARGO_PROFILE_RELEASE_DEBUG", "1"));
        target_dir.join("release").join(binary)
    }

    /// A release build with line tables.
    pub fn plain(&self) -> PathBuf {
        self.build(&mut self.cargo(), &format!("workload-{}", self.name), &self.target_dir)
    }

    pub fn with_dhat_rs(&self) -> PathBuf {
        self.build(&mut self.cargo(), "with-dhat-rs", &self.target_dir)
    }

    pub fn with_probe(&self) -> PathBuf {
        let mut cargo = self.cargo();
        instrument(&mut cargo, &self.target_dir, Detail::Sites).unwrap();
        self.build(&mut cargo, &format!("workload-{}", self.name), &sites_target_dir(&self.target_dir))
    }
}

/// Runs a command that has to work, and returns what it printed.
pub fn succeed(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}
