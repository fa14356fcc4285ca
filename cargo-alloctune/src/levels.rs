//! How seriously each rule is taken, by settings and flags.

use std::collections::HashMap;

use alloctune_analysis::{self as analysis, Activation, Analysis, Files, Finding, Options, PackageId, Rule, Workspace};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use serde::Deserialize;

/// The rule with this name, or an error that lists the rules.
pub fn parse_rule(name: &str) -> Result<Rule, String> {
    Rule::named(name).ok_or_else(|| {
        let known: Vec<_> = Rule::ALL.iter().map(|rule| rule.name()).collect();
        format!("there is no rule `{name}`; the rules are {}", known.join(", "))
    })
}

/// The levels that `--rule` sets: if it names any rule, no other one speaks.
pub fn only(rules: &[Rule]) -> Vec<(Scope, Level)> {
    let named = rules.iter().map(|&rule| (Scope::One(rule), Level::Warn));
    rules.first().map(|_| (Scope::All, Level::Allow)).into_iter().chain(named).collect()
}

/// What a finding leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Allow,
    Warn,
    Deny,
}

/// The rules that a flag or setting is about.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "String")]
pub enum Scope {
    /// `all`. It turns on no speculative or opt-in rule.
    All,
    One(Rule),
}

impl TryFrom<String> for Scope {
    type Error = String;

    fn try_from(name: String) -> Result<Scope, String> {
        if name == "all" { Ok(Scope::All) } else { parse_rule(&name).map(Scope::One) }
    }
}

/// `-A`, `-W` and `-D`, in the order given.
#[derive(Debug)]
pub struct LevelFlags(pub Vec<(Scope, Level)>);

const FLAGS: [(&str, char, Level, &str); 3] = [
    ("allow", 'A', Level::Allow, "Report nothing for a rule, or for `all`"),
    ("warn", 'W', Level::Warn, "Warn about a rule's findings"),
    ("deny", 'D', Level::Deny, "Exit with status 1 if a rule has findings"),
];

impl Args for LevelFlags {
    fn augment_args(command: Command) -> Command {
        command.args(FLAGS.map(|(name, short, _, help)| {
            let flag = Arg::new(name).long(name).short(short).value_name("RULE").help(help).action(ArgAction::Append);
            flag.value_parser(|name: &str| Scope::try_from(name.to_owned()))
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        LevelFlags::augment_args(command)
    }
}

impl FromArgMatches for LevelFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<LevelFlags, clap::Error> {
        let mut given = Vec::new();
        for (name, _, level, _) in FLAGS {
            let places = matches.indices_of(name).into_iter().flatten();
            given.extend(places.zip(matches.get_many(name).into_iter().flatten().map(|&scope| (scope, level))));
        }
        given.sort_by_key(|&(place, _)| place);
        Ok(LevelFlags(given.into_iter().map(|(_, change)| change).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        LevelFlags::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

/// The level of every rule in every selected package, for its plain findings and for its speculative ones.
#[derive(Debug, Default)]
pub struct Levels(HashMap<(PackageId, Rule, bool), Level>);

impl Levels {
    /// Applies changes in order. `speculate` says that run-time facts are at hand, so that speculative rules may speak.
    pub fn set(&mut self, package: PackageId, changes: &[(Scope, Level)], speculate: bool) {
        for (rule, is_speculative) in Rule::ALL.iter().flat_map(|&rule| [(rule, rule.is_speculative()), (rule, true)]) {
            let silent = is_speculative && !speculate || rule.activation() == Activation::OptIn;
            let level =
                changes.iter().fold(if silent { Level::Allow } else { Level::Warn }, |level, change| match *change {
                    (Scope::All, _) if silent && level == Level::Allow => level,
                    (Scope::One(other), _) if other != rule => level,
                    (_, new) => new,
                });
            self.0.insert((package, rule, is_speculative), level);
        }
    }

    pub fn of(&self, finding: &Finding) -> Level {
        self.0.get(&(finding.package, finding.rule, finding.is_speculative)).copied().unwrap_or(Level::Allow)
    }

    /// Runs the rules that are on in any package, and keeps the findings that are wanted from theirs.
    pub fn analyze(
        &self,
        workspace: &Workspace,
        files: &dyn Files,
        closed_world: bool,
    ) -> Result<Analysis, analysis::Error> {
        let on = self.0.iter().filter(|&(_, &level)| level != Level::Allow).map(|(key, _)| key);
        let rules = on.clone().map(|&(_, rule, _)| rule).collect();
        let speculative_forms = on.filter_map(|&(_, rule, is_speculative)| is_speculative.then_some(rule)).collect();
        let options = Options { rules, speculative_forms, closed_world };
        let mut analysis = analysis::analyze(workspace, files, &options)?;
        analysis.findings.retain(|finding| self.of(finding) != Level::Allow);
        Ok(analysis)
    }
}
