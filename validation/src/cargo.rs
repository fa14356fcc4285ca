//! Calls cargo as the user would, and reads its messages.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{Artifact, BuildScript, CompilerMessage, Message};

use crate::Error;
use crate::process::{self, Streams};

/// A choice of features, as cargo's flags make it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Features {
    /// `--features`, one name each.
    pub named: Vec<String>,
    /// `--all-features`.
    pub all: bool,
    /// `--no-default-features`.
    pub no_default: bool,
}

impl Features {
    /// The flags that make this choice.
    pub fn flags(&self) -> Vec<String> {
        let named = (!self.named.is_empty()).then(|| format!("--features={}", self.named.join(",")));
        let all = self.all.then(|| "--all-features".to_owned());
        let no_default = self.no_default.then(|| "--no-default-features".to_owned());
        [named, all, no_default].into_iter().flatten().collect()
    }
}

/// How cargo is called. It always runs in the user's folder, where it finds their configuration and toolchain.
#[derive(Clone, Debug, Default)]
pub struct Cargo {
    /// `--manifest-path`.
    pub manifest: Option<PathBuf>,
    /// Where to build, in place of the user's target folder.
    pub target_dir: Option<PathBuf>,
    /// `--target`.
    pub target: Option<String>,
    /// `--offline`.
    pub offline: bool,
    /// `--locked`.
    pub locked: bool,
    /// `--jobs`.
    pub jobs: Option<String>,
    /// Each `--config`.
    pub config: Vec<String>,
}

impl Cargo {
    /// A cargo command with the flags that every subcommand takes.
    pub fn command(&self, subcommand: &str) -> Command {
        let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
        command.args([subcommand, "--color=never"]);
        if let Some(manifest) = &self.manifest {
            command.arg("--manifest-path").arg(manifest);
        }
        command.args(self.offline.then_some("--offline")).args(self.locked.then_some("--locked"));
        command.args(self.config.iter().flat_map(|setting| ["--config", setting]));
        command
    }

    /// A command that compiles, such as `check` or `test`.
    pub fn compile(&self, subcommand: &str) -> Command {
        let mut command = self.command(subcommand);
        if let Some(folder) = &self.target_dir {
            command.arg("--target-dir").arg(folder).env("CARGO_BUILD_BUILD_DIR", folder);
        }
        command.args(self.target.iter().flat_map(|target| ["--target", target]));
        command.args(self.jobs.iter().flat_map(|jobs| ["--jobs", jobs]));
        command
    }
}

/// The compiler that cargo uses.
pub fn rustc() -> Command {
    Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()))
}

/// Runs a command that has to work, and returns what it printed. `what` says what it means if it does not.
pub fn output_of(command: &mut Command, what: &str) -> Result<String, Error> {
    let finished = process::run(command, Streams::Separate, None)?;
    if !finished.ending.success() {
        return Err(Error::Cargo { what: what.to_owned(), output: String::from_utf8_lossy(&finished.stderr).into() });
    }
    Ok(String::from_utf8_lossy(&finished.stdout).into())
}

/// What a compiling command did.
#[derive(Clone, Debug, Default)]
pub struct Build {
    /// Whether all of it built.
    pub success: bool,
    /// What built, or was fresh.
    pub artifacts: Vec<Artifact>,
    /// The compiler's errors and warnings.
    pub messages: Vec<CompilerMessage>,
    /// What build scripts told cargo.
    pub scripts: Vec<BuildScript>,
    /// What cargo itself said.
    pub log: String,
}

impl Build {
    /// Runs a command from [`Cargo::compile`]. A failed build is a result, not an error.
    pub fn run(command: &mut Command) -> Result<Build, Error> {
        let finished = process::run(command.args(["--message-format=json", "--quiet"]), Streams::Separate, None)?;
        let log = String::from_utf8_lossy(&finished.stderr).into();
        let mut build = Build { success: finished.ending.success(), log, ..Build::default() };
        for message in Message::parse_stream(&*finished.stdout).flatten() {
            match message {
                Message::CompilerArtifact(artifact) => build.artifacts.push(artifact),
                Message::CompilerMessage(message) => build.messages.push(message),
                Message::BuildScriptExecuted(script) => build.scripts.push(script),
                _ => {}
            }
        }
        // Otherwise the fixes that were being tried would take the blame, and be remembered for it.
        if !build.success && build.explanation().contains("No space left on device") {
            return Err(Error::DiskFull);
        }
        Ok(build)
    }

    /// The compiler's errors.
    pub fn errors(&self) -> impl Iterator<Item = &CompilerMessage> {
        self.messages.iter().filter(|it| matches!(it.message.level, DiagnosticLevel::Error | DiagnosticLevel::Ice))
    }

    /// The error for a build that had to work.
    pub fn failure(&self, what: &str) -> Error {
        Error::Cargo { what: what.to_owned(), output: self.explanation() }
    }

    fn explanation(&self) -> String {
        let mut errors: Vec<&str> = self.errors().filter_map(|error| error.message.rendered.as_deref()).collect();
        errors.dedup();
        errors.into_iter().take(5).chain([&*self.log]).collect()
    }
}

/// The folder that holds a manifest.
pub(crate) fn folder_of(manifest: &Path) -> &Path {
    manifest.parent().expect("a manifest is a file")
}
