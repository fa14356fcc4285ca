//! Prints a command's report in the format that the user chose.

use std::io::{self, Write};

use alloctune_reports::{Format, Report};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

/// `--message-format`.
#[derive(Args, Debug)]
pub struct OutputFlags {
    /// How to write the report
    #[arg(long, value_name = "FORMAT", default_value = "human", help_heading = "Display options")]
    #[arg(value_parser = PossibleValuesParser::new(Format::ALL.iter().map(|(name, _)| name)).try_map(|it| it.parse::<Format>()))]
    pub message_format: Format,
}

impl OutputFlags {
    /// To standard output.
    pub fn print(&self, report: &Report) -> io::Result<()> {
        anstream::stdout().write_all(report.render(self.message_format).as_bytes())
    }

    /// To standard error, for when standard output carries something else.
    pub fn print_aside(&self, report: &Report) -> io::Result<()> {
        anstream::stderr().write_all(report.render(self.message_format).as_bytes())
    }
}
