//! Progress and notes on standard error, in cargo's manner.

use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

use alloctune_validation::Observer;
use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};

/// Standard error. Progress shows only on a terminal.
#[derive(Debug)]
pub struct Console {
    spinner: ProgressBar,
    quiet: bool,
    verbose: bool,
}

impl Console {
    /// `quiet` leaves only warnings and errors, and `verbose` gives each step a line of its own.
    pub fn new(quiet: bool, verbose: bool) -> Console {
        let spinner = if quiet { ProgressBar::hidden() } else { ProgressBar::new_spinner() };
        spinner.set_style(ProgressStyle::with_template("{elapsed:>12} {wide_msg}").expect("the template is valid"));
        Console { spinner, quiet, verbose }
    }

    /// Shows what is going on now, until the next step.
    pub fn step(&self, message: impl Display) {
        if self.verbose {
            self.status(&format!("{:.1}s", self.spinner.elapsed().as_secs_f64()), &message);
        }
        self.spinner.set_message(message.to_string());
        self.spinner.enable_steady_tick(Duration::from_millis(500));
    }

    /// Takes the progress line away, before results are printed.
    pub fn end_steps(&self) {
        self.spinner.finish_and_clear();
    }

    /// A line such as "    Finished in 3 s".
    pub fn status(&self, verb: &str, message: impl Display) {
        if !self.quiet {
            self.line(AnsiColor::Green.on_default(), &format!("{verb:>12}"), message);
        }
    }

    /// Something that the user may want to know.
    pub fn note(&self, message: impl Display) {
        if !self.quiet {
            self.line(AnsiColor::Cyan.on_default(), "note:", message);
        }
    }

    /// Why the command failed.
    pub fn error(&self, message: impl Display) {
        self.line(AnsiColor::Red.on_default(), "error:", message);
    }

    fn line(&self, style: Style, label: &str, message: impl Display) {
        let style = style.bold();
        // With standard error gone there is no one left to tell.
        let _ = self.spinner.suspend(|| writeln!(anstream::stderr(), "{style}{label}{style:#} {message}"));
    }
}

impl Observer for Console {
    fn step(&self, doing: &str) {
        Console::step(self, doing);
    }

    fn note(&self, fact: &str) {
        Console::note(self, fact);
    }
}
