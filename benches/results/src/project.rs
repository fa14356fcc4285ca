//! A workspace of a workload and an editable copy of the crate that it exercises.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, ensure};
use cargo_metadata::{Message, MetadataCommand};

use crate::suite::Workload;

/// What is not copied from a crate's folder.
const LEFT_BEHIND: [&str; 2] = ["Cargo.lock", ".cargo-ok"];

/// Runs a command that has to work.
pub fn succeed(command: &mut Command) -> anyhow::Result<Output> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(output)
}

/// A release build of one binary.
pub struct Build {
    pub binary: PathBuf,
    pub warnings: usize,
}

impl Build {
    /// `cargo` says where to build, and `flags` what.
    pub fn of(mut cargo: Command, binary: &str, flags: &[&str]) -> anyhow::Result<Build> {
        cargo.args(["build", "--release", "--message-format=json", "--package", binary]).args(flags);
        let output = cargo.output().context("cannot start cargo")?;
        let (mut built, mut diagnostics) = (None, Vec::new());
        for message in Message::parse_stream(&output.stdout[..]) {
            match message? {
                Message::CompilerArtifact(it) if it.target.name == binary => built = it.executable.or(built),
                Message::CompilerMessage(it) => diagnostics.push(it.to_string()),
                _ => {}
            }
        }
        let log = String::from_utf8_lossy(&output.stderr);
        let built = built.with_context(|| format!("{binary} does not build:\n{}{log}", diagnostics.concat()))?;
        Ok(Build { binary: built.into(), warnings: diagnostics.len() })
    }
}

pub struct Project<'a> {
    pub workload: &'a Workload,
    root: &'a Path,
}

impl<'a> Project<'a> {
    /// Has cargo fetch the version that the workload pins.
    pub fn lay_out(workload: &'a Workload, root: &'a Path) -> anyhow::Result<Project<'a>> {
        let (manifest, subject) = (root.join("Cargo.toml"), &workload.subject);
        let workspace = |members| format!("[workspace]\nresolver = \"2\"\nmembers = [{members}]\n");
        copy_folder(&workload.folder, &root.join("workload"))?;
        fs::write(&manifest, workspace(r#""workload""#))?;
        let packages = MetadataCommand::new().manifest_path(&manifest).exec()?.packages;
        let published = packages.iter().find(|it| it.name == subject).and_then(|it| it.manifest_path.parent());
        let published = published.with_context(|| format!("the workload does not depend on {subject}"))?;
        copy_folder(published.as_std_path(), &root.join("subject"))?;
        let patch = format!("\n[patch.crates-io]\n{subject} = {{ path = \"subject\" }}\n");
        fs::write(&manifest, workspace(r#""workload", "subject""#) + &patch)?;
        fs::remove_file(root.join("Cargo.lock"))?;
        Ok(Project { workload, root })
    }

    /// A program that works on this workspace, and builds in its own `target/`.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.root).env("CARGO_TARGET_DIR", self.root.join("target"));
        command
    }

    pub fn cargo(&self) -> Command {
        self.command(env!("CARGO"))
    }

    /// Builds the workload, and saves its binary as `name`, where no later build replaces it.
    pub fn build(&self, name: &str, flags: &[&str]) -> anyhow::Result<Build> {
        let build = Build::of(self.cargo(), &self.workload.name(), flags)?;
        let binary = self.root.join("target").join(name);
        fs::copy(&build.binary, &binary)?;
        Ok(Build { binary, ..build })
    }

    /// How many of the crate's tests pass. Some published crates have one that does not.
    pub fn passing_tests(&self) -> anyhow::Result<usize> {
        let output = self.cargo().args(["test", "--no-fail-fast", "--package", &self.workload.subject]).output()?;
        let report = String::from_utf8_lossy(&output.stdout);
        let passed = |line: &str| line.strip_prefix("test result: ")?.split(' ').nth(1)?.parse::<usize>().ok();
        Ok(report.lines().filter_map(passed).sum())
    }

    pub fn is_workload_edited(&self) -> anyhow::Result<bool> {
        let source = |folder: &Path| fs::read(folder.join("src/main.rs"));
        Ok(source(&self.workload.folder)? != source(&self.root.join("workload"))?)
    }
}

fn copy_folder(from: &Path, to: &Path) -> anyhow::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        match () {
            () if LEFT_BEHIND.iter().any(|name| entry.file_name() == *name) => {}
            () if from.is_dir() => copy_folder(&from, &to)?,
            () => drop(fs::copy(&from, &to).with_context(|| format!("cannot copy {}", from.display()))?),
        }
    }
    Ok(())
}
