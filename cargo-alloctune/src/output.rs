//! Prints a command's report in the format that the user chose.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use alloctune_analysis::Rule;
use alloctune_reports::{Format, Report};
use alloctune_validation::Project;
use anyhow::Context;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::console::Console;

/// `--message-format`.
#[derive(Args, Debug)]
pub struct OutputFlags {
    /// How to write the report
    #[arg(long, value_name = "FORMAT", default_value = "human", help_heading = "Display options")]
    #[arg(value_parser = PossibleValuesParser::new(Format::ALL.iter().map(|(name, _)| name)).try_map(|it| it.parse::<Format>()))]
    pub message_format: Format,
}

impl OutputFlags {
    /// To standard output. If the format has no place for the summary, that goes to the console.
    pub fn print(&self, report: Report, project: &Project, console: &Console) -> anyhow::Result<()> {
        self.write(anstream::stdout(), report, project, console)
    }

    /// To standard error, for when standard output carries something else.
    pub fn print_aside(&self, report: Report, project: &Project, console: &Console) -> anyhow::Result<()> {
        self.write(anstream::stderr(), report, project, console)
    }

    fn write(
        &self,
        mut out: impl Write,
        mut report: Report,
        project: &Project,
        console: &Console,
    ) -> anyhow::Result<()> {
        console.end_steps();
        report.workspace_prefix = workspace_prefix(project.root());
        report.rule_pages.extend(Rule::ALL.iter().map(|rule| (rule.name().to_owned(), rule.page())));
        out.write_all(report.render(self.message_format).as_bytes())?;
        if matches!(self.message_format, Format::Sarif | Format::Github | Format::Gitlab) {
            report.summary.iter().for_each(|line| console.note(line));
        }
        if let (Format::Github, Some(path)) = (self.message_format, std::env::var_os("GITHUB_STEP_SUMMARY")) {
            let file = File::options().create(true).append(true).open(&path);
            file.and_then(|mut file| writeln!(file, "{}", report.render(Format::Markdown)))
                .with_context(|| format!("cannot write the job summary {}", path.display()))?;
        }
        Ok(())
    }
}

/// CI names files from the root of the repository, which may hold the workspace in a folder.
fn workspace_prefix(root: &Path) -> String {
    let repository = root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root);
    let folders = root.strip_prefix(repository).into_iter().flatten();
    folders.map(|folder| format!("{}/", folder.display())).collect()
}
