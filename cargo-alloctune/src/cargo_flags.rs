//! The flags that every subcommand shares with cargo.

use std::path::{self, PathBuf};

use alloctune_validation::cargo::{Cargo, Features};
use alloctune_validation::{Project, Selection};
use clap::Args;

/// Which workspace to open, and how to build it.
#[derive(Args, Debug)]
#[command(next_help_heading = "Cargo options")]
pub struct CargoFlags {
    /// Package to take findings from
    #[arg(short, long, value_name = "SPEC")]
    package: Vec<String>,
    /// Take findings from every member
    #[arg(long, alias = "all")]
    workspace: bool,
    /// Leave a member out
    #[arg(long, value_name = "SPEC", requires = "workspace")]
    exclude: Vec<String>,
    /// Features to activate, separated by spaces or commas
    #[arg(short = 'F', long)]
    features: Vec<String>,
    /// Activate all features
    #[arg(long)]
    all_features: bool,
    /// Do not activate the `default` feature
    #[arg(long)]
    no_default_features: bool,
    /// Accepted for habit's sake: every target is always read
    #[arg(long, hide = true)]
    all_targets: bool,
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Build for this target triple
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// Folder for all generated files
    #[arg(long, value_name = "DIRECTORY")]
    target_dir: Option<PathBuf>,
    /// Number of parallel build jobs
    #[arg(short, long, value_name = "N", allow_negative_numbers = true)]
    jobs: Option<String>,
    /// Override a cargo configuration value
    #[arg(long, value_name = "KEY=VALUE|PATH")]
    config: Vec<String>,
    /// Do not use the network
    #[arg(long)]
    offline: bool,
    /// Leave Cargo.lock as it is
    #[arg(long)]
    locked: bool,
    /// Both --locked and --offline
    #[arg(long)]
    frozen: bool,
}

impl CargoFlags {
    /// Opens the workspace.
    pub fn load(&self) -> anyhow::Result<Project> {
        let cargo = Cargo {
            manifest: self.manifest_path.clone(),
            target_dir: self.target_dir.as_ref().map(path::absolute).transpose()?,
            target: self.target.clone(),
            offline: self.offline || self.frozen,
            locked: self.locked || self.frozen,
            jobs: self.jobs.clone(),
            config: self.config.clone(),
        };
        let selection =
            Selection { packages: self.package.clone(), workspace: self.workspace, exclude: self.exclude.clone() };
        let named = self.features.iter().flat_map(|list| list.split([' ', ','])).filter(|name| !name.is_empty());
        let features = Features {
            named: named.map(str::to_owned).collect(),
            all: self.all_features,
            no_default: self.no_default_features,
        };
        let project = Project::load(cargo, &selection, features)?;
        project.check_features()?;
        Ok(project)
    }
}
