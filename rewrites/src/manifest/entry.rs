//! A dependency that a manifest already lists.

use std::path::Path;

use toml_edit::{InlineTable, Item, Value};

use super::{Crate, Section};

/// The fields that say where a dependency comes from.
const SOURCE_FIELDS: [&str; 8] = ["workspace", "version", "registry", "path", "git", "branch", "tag", "rev"];

pub(super) struct Entry {
    pub(super) key: String,
    pub(super) section: Section,
    /// The key under `[target]` of its table, if it is listed there.
    pub(super) target: Option<String>,
    pub(super) own: InlineTable,
    /// The workspace's fields, if it inherits them.
    pub(super) inherited: InlineTable,
}

/// The fields of a dependency in any of its spellings.
pub(super) fn fields(item: &Item) -> InlineTable {
    match item.clone().into_value() {
        Ok(Value::InlineTable(fields)) => fields,
        version => version.into_iter().map(|version| ("version", version)).collect(),
    }
}

impl Entry {
    /// Whether a member can inherit this entry of `[workspace.dependencies]` to get `wanted`.
    pub(super) fn is_usable_shared(shared: &InlineTable, wanted: Crate<'_>) -> bool {
        let version = shared.get("version").and_then(Value::as_str);
        let from_registry = matches!(wanted.source, super::Source::Registry { .. });
        from_registry && !shared.contains_key("package") && version.is_some_and(|it| wanted.source.satisfies(it))
    }

    pub(super) fn concerns(&self, name: &str) -> bool {
        self.key == name || self.text("package") == Some(name)
    }

    /// Whether code that is built with the dependencies of `section` can name it wherever `wanted` is used.
    pub(super) fn serves(&self, wanted: Crate<'_>, section: Section) -> bool {
        let covers = self.section == section || (self.section, section) == (Section::Normal, Section::Dev);
        covers && self.is_on_every_target_of(wanted) && !self.is_optional()
    }

    /// Why `wanted` cannot be listed in `section` beside this entry.
    pub(super) fn obstacle(&self, wanted: Crate<'_>, section: Section) -> Option<String> {
        let package = self.text("package").unwrap_or(&self.key);
        let other_version = self.text("version").filter(|version| !wanted.source.satisfies(version));
        if self.key != wanted.name {
            // Cargo allows a second name for another series of a crate, but not for the same one.
            other_version.is_none().then(|| format!("it is already there under the name `{}`", self.key))
        } else if package != wanted.name {
            Some(format!("that name is taken by the package `{package}`"))
        } else if self.is_optional() && self.section == section && self.is_on_every_target_of(wanted) {
            Some("it is already there as an optional dependency".to_owned())
        } else {
            other_version.map(|version| format!("version {version} of it is already there"))
        }
    }

    pub(super) fn is_in(&self, folder: &str) -> bool {
        self.text("path").is_some_and(|path| Path::new(path).ends_with(folder))
    }

    /// The fields that give another entry the same source.
    pub(super) fn source(&self) -> InlineTable {
        let fields = self.own.iter().filter(|(name, _)| SOURCE_FIELDS.contains(name));
        let mut source: InlineTable = fields.map(|(name, value)| (name, value.clone())).collect();
        source.fmt();
        source
    }

    fn is_on_every_target_of(&self, wanted: Crate<'_>) -> bool {
        self.target.is_none() || self.target == wanted.target()
    }

    pub(super) fn is_optional(&self) -> bool {
        self.own.get("optional").and_then(Value::as_bool) == Some(true)
    }

    fn text(&self, field: &str) -> Option<&str> {
        self.own.get(field).or_else(|| self.inherited.get(field))?.as_str()
    }
}
