//! Refuses to change files that version control could not bring back, as `cargo fix` does.

use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Context, bail, ensure};
use clap::Args;

/// What the user is willing to risk.
#[derive(Args, Debug)]
pub struct VcsFlags {
    /// Fix even if the working tree has uncommitted changes
    #[arg(long)]
    allow_dirty: bool,
    /// Fix even if the working tree has staged changes
    #[arg(long)]
    allow_staged: bool,
    /// Fix even if the workspace is not under version control
    #[arg(long)]
    allow_no_vcs: bool,
}

impl VcsFlags {
    pub fn check(&self, root: &Path) -> anyhow::Result<()> {
        if self.allow_no_vcs {
            return Ok(());
        }
        let lies_under = |marker: &str| root.ancestors().any(|folder| folder.join(marker).exists());
        if !lies_under(".git") || git(root, &["check-ignore", "--quiet", "."])?.status.success() {
            ensure!(
                lies_under(".hg"),
                "the workspace is not under version control; pass --allow-no-vcs to fix it anyway"
            );
            return Ok(());
        }
        if self.allow_dirty {
            return Ok(());
        }
        let status = git(root, &["status", "--porcelain", "--untracked-files=normal", "--", "."])?;
        ensure!(status.status.success(), "`git status` failed: {}", String::from_utf8_lossy(&status.stderr).trim_end());
        let status = String::from_utf8_lossy(&status.stdout);
        let at_risk = status.lines().filter_map(|line| match line.split_at_checked(3)? {
            (state, _) if state.ends_with("  ") && self.allow_staged => None,
            (state, path) => Some(format!("\n  * {path} ({})", if state.ends_with("  ") { "staged" } else { "dirty" })),
        });
        let at_risk: String = at_risk.collect();
        if !at_risk.is_empty() {
            bail!(
                "the working tree has uncommitted changes; commit them, or pass --allow-dirty or --allow-staged\n{at_risk}"
            );
        }
        Ok(())
    }
}

fn git(root: &Path, arguments: &[&str]) -> anyhow::Result<Output> {
    let mut git = Command::new("git");
    git.args(["--no-optional-locks", "-c", "core.quotePath=false"]).args(arguments).current_dir(root);
    git.output().context("cannot run git")
}
