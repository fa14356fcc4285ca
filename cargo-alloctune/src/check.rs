//! `cargo alloctune check`: reports findings without compiling.

use alloctune_analysis::{Options, Rule, analyze};
use alloctune_validation::Disk;
use clap::Args;

use crate::Outcome;
use crate::cargo_flags::CargoFlags;
use crate::console::Console;

/// Report needless allocations and lookups, without compiling
#[derive(Args, Debug)]
pub struct Check {
    #[command(flatten)]
    cargo: CargoFlags,
}

impl Check {
    pub fn run(self, console: &Console) -> anyhow::Result<Outcome> {
        let project = self.cargo.load()?;
        let analysis = analyze(&project.workspace, &Disk, &Options { rules: Rule::ALL.to_vec(), closed_world: false })?;
        console.status("Checked", format_args!("{} findings", analysis.findings.len()));
        Ok(Outcome::Done)
    }
}
