//! `cargo alloctune explain`: the rules' manual pages.

use std::io::Write;

use alloctune_analysis::{Activation, Rule};
use clap::Args;

use crate::Outcome;
use crate::levels::parse_rule;

/// List the rules, or print one rule's page
#[derive(Args, Debug)]
#[command(after_help = "Examples:\n  cargo alloctune explain\n  cargo alloctune explain boxed-field")]
pub struct Explain {
    /// The rule
    #[arg(value_parser = parse_rule)]
    rule: Option<Rule>,
}

impl Explain {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let mut out = anstream::stdout().lock();
        if let Some(rule) = self.rule {
            writeln!(out, "# {}\n\n{}", rule.name(), rule.page().trim_end())?;
            return Ok(Outcome::Done);
        }
        let width = Rule::ALL.iter().map(|rule| rule.name().len()).max().unwrap_or(0);
        for rule in Rule::ALL {
            let mark = match rule.activation() {
                Activation::Default => "",
                Activation::Speculative => " (speculative)",
                Activation::OptIn => " (opt-in)",
            };
            writeln!(out, "{:width$}  {}{mark}", rule.name(), rule.page().lines().next().unwrap_or(""))?;
        }
        Ok(Outcome::Done)
    }
}
