//! How seriously each rule is taken.

use alloctune_analysis::Rule;

/// The rule with this name, or an error that lists the rules.
pub fn parse_rule(name: &str) -> Result<Rule, String> {
    Rule::named(name).ok_or_else(|| {
        let known: Vec<_> = Rule::ALL.iter().map(|rule| rule.name()).collect();
        format!("there is no rule `{name}`; the rules are {}", known.join(", "))
    })
}
