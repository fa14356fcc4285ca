//! The table of rules.

/// A kind of waste.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Rule {
    /// A private boxed field.
    BoxedField,
}

impl Rule {
    /// Every rule, in the order in which their fixes take precedence.
    pub const ALL: &[Rule] = &[Rule::BoxedField];

    /// The rule with this name.
    pub fn named(name: &str) -> Option<Rule> {
        Rule::ALL.iter().copied().find(|rule| rule.name() == name)
    }

    /// The name that flags, settings and comments use.
    pub fn name(self) -> &'static str {
        "boxed-field"
    }

    /// Whether it rests on run-time facts, and so speaks only when it is named or a profile supports it.
    pub fn is_speculative(self) -> bool {
        false
    }

    /// Its manual page in Markdown, whose first line says what it finds.
    pub fn page(self) -> String {
        "Finds a private boxed field.\n".to_owned()
    }
}
