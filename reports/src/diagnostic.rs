//! What every format is written from.

use crate::Location;

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// A fact, such as a hotspot or a fix that was kept.
    Note,
    /// A finding.
    #[default]
    Warning,
    /// A denied finding or a broken budget.
    Error,
}

impl Level {
    /// The word that rustc and SARIF use for it.
    pub fn name(self) -> &'static str {
        match self {
            Level::Note => "note",
            Level::Warning => "warning",
            Level::Error => "error",
        }
    }
}

/// One message about the user's code.
#[derive(Clone, Debug, Default)]
pub struct Diagnostic {
    /// The rule's name, such as `boxed-field`.
    pub rule: String,
    /// How much it matters.
    pub level: Level,
    /// Names it within the workspace. It survives moved lines and reformatting.
    pub id: String,
    /// The headline.
    pub message: String,
    /// Where to point. Without one, formats that need a place point at the workspace's manifest.
    pub location: Option<Location>,
    /// What it costs, shown under the location. It may be empty.
    pub label: String,
    /// Lines such as "fix: ..." and "no fix: ...".
    pub notes: Vec<String>,
    /// The crate that it is about. Editors drop a JSON message that has none.
    pub origin: Option<Origin>,
}

impl Diagnostic {
    /// The headline and the label on one line.
    pub(crate) fn one_line(&self) -> String {
        match self.label.as_str() {
            "" => self.message.clone(),
            label => format!("{}: {label}", self.message),
        }
    }

    /// The same, and then a line for each note.
    pub(crate) fn whole_text(&self) -> String {
        self.notes.iter().fold(self.one_line(), |text, note| text + "\n" + note)
    }
}

/// The package and target that cargo would name in a `compiler-message`.
#[derive(Clone, Debug)]
pub struct Origin {
    /// Cargo's id of the package.
    pub package_id: String,
    /// The path of its `Cargo.toml`.
    pub manifest_path: String,
    /// The target, as `cargo metadata` writes it.
    pub target: serde_json::Value,
}
