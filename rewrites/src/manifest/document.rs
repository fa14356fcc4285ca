//! Edits one `Cargo.toml` in the style in which it is written.

use std::collections::HashMap;
use std::path::Path;

use alloctune_analysis::Files;
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike, Value, value};

use super::Section;
use super::entry::{Entry, fields};
use crate::Error;
use crate::lines::{plain, saved_like};

/// Every name of a table of dependencies. Editions before 2024 also take an underscore.
const TABLES: [(&str, Section); 5] = [
    ("dependencies", Section::Normal),
    ("dev-dependencies", Section::Dev),
    ("dev_dependencies", Section::Dev),
    ("build-dependencies", Section::Build),
    ("build_dependencies", Section::Build),
];

pub(super) struct Manifest {
    saved: String,
    /// How the document printed before any edit.
    untouched: String,
    document: DocumentMut,
}

impl Manifest {
    pub(super) fn read(files: &dyn Files, path: &Path) -> Result<Self, Error> {
        let saved = files.read(path).map_err(|source| Error::Unreadable { path: path.to_owned(), source })?;
        let document: DocumentMut = plain(&saved)
            .parse()
            .map_err(|error| Error::Invalid { path: path.to_owned(), message: format!("{error}") })?;
        Ok(Manifest { saved, untouched: document.to_string(), document })
    }

    /// The text to save, if anything was edited.
    pub(super) fn changed(&self) -> Option<String> {
        let text = self.document.to_string();
        (text != self.untouched).then(|| saved_like(&self.saved, &text))
    }

    /// The entries of `[workspace.dependencies]`.
    pub(super) fn shared_dependencies(&self) -> HashMap<String, InlineTable> {
        let table = self.document.get("workspace").and_then(|workspace| workspace.get("dependencies"));
        children(table).map(|(key, item)| (key.to_owned(), fields(item))).collect()
    }

    pub(super) fn entries(&self, shared: &HashMap<String, InlineTable>) -> Vec<Entry> {
        let platforms = children(self.document.get("target")).map(|(key, platform)| (platform, Some(key)));
        let mut entries = Vec::new();
        for (parent, target) in [(self.document.as_item(), None)].into_iter().chain(platforms) {
            for (table, section) in TABLES {
                entries.extend(children(parent.get(table)).map(|(key, item)| {
                    let own = fields(item);
                    let inherited = shared.get(key).filter(|_| own.contains_key("workspace")).cloned();
                    let (key, target) = (key.to_owned(), target.map(str::to_owned));
                    Entry { key, section, target, own, inherited: inherited.unwrap_or_default() }
                }));
            }
        }
        entries
    }

    pub(super) fn features(&self) -> Option<&Item> {
        self.document.get("features")
    }

    pub(super) fn insert(&mut self, target: Option<&str>, section: Section, name: &str, mut fields: InlineTable) {
        let parent = self.table(target, section);
        let has_header_each = parent.as_table().is_some_and(|table| table.is_implicit() && !table.is_dotted());
        let Some(table) = parent.as_table_like_mut() else { return };
        let was_sorted = table.iter().map(|(key, _)| key).is_sorted();
        let item = if has_header_each {
            Item::Table(fields.into_table())
        } else if let Some(version) = fields.get("version").filter(|_| fields.len() == 1) {
            value(version.clone().decorated(" ", ""))
        } else {
            fields.set_dotted(fields.contains_key("workspace"));
            value(fields)
        };
        table.insert(name, item);
        if was_sorted {
            table.sort_values();
        }
    }

    pub(super) fn turn_off_default_features(&mut self, section: Section, name: &str) {
        self.change_entry(section, name, |entry| {
            // An inherited entry cannot turn off what the workspace turns on.
            if entry.get("default-features").is_none() && entry.get("workspace").is_none() {
                entry["default-features"] = value(false);
            }
        });
    }

    fn change_entry(&mut self, section: Section, name: &str, change: impl FnOnce(&mut Item)) {
        let Some(entry) = self.table(None, section).as_table_like_mut().and_then(|table| table.get_mut(name)) else {
            return;
        };
        if entry.is_str() {
            *entry = value(fields(entry));
        }
        let before = entry.to_string();
        change(entry);
        if entry.to_string() != before
            && let Some(inline) = entry.as_inline_table_mut()
        {
            inline.fmt();
        }
    }

    /// Turns on the feature of `name` that is called after the package `peer`, in the builds that have that package.
    pub(super) fn follow(&mut self, shared: &HashMap<String, InlineTable>, section: Section, name: &str, peer: &str) {
        let entries: Vec<Entry> = self.entries(shared).into_iter().filter(|entry| entry.concerns(peer)).collect();
        let forwarded = format!("{name}/{peer}");
        let is_for_tests = entries.iter().all(|entry| entry.section != Section::Normal);
        for Entry { key, .. } in entries.iter().filter(|entry| entry.is_optional()) {
            let (explicit, with_feature) = (format!("dep:{key}"), format!("{key}/"));
            let having = |wanted: &dyn Fn(&str) -> bool| -> Vec<String> {
                let lists = children(self.features()).filter_map(|(feature, list)| Some((feature, list.as_array()?)));
                let enabling = lists.filter(|(_, list)| list.iter().filter_map(Value::as_str).any(wanted));
                enabling.map(|(feature, _)| feature.to_owned()).collect()
            };
            let features = having(&|it| it == explicit || it.starts_with(&with_feature));
            if having(&|it| it == explicit).is_empty() {
                // Cargo implies this feature for as long as none names the dependency.
                child(self.document.as_item_mut(), "features", Table::new())[key] = value(Array::from_iter([explicit]));
                self.forward(key, &forwarded);
            } else {
                features.iter().for_each(|feature| self.forward(feature, &forwarded));
            }
        }
        if entries.iter().any(|entry| !entry.is_optional() && (is_for_tests || entry.section == Section::Normal)) {
            self.change_entry(section, name, |entry| {
                if let Some(list) = entry["features"].or_insert(value(Array::new())).as_array_mut() {
                    append(list, peer);
                }
            });
        }
    }

    /// Makes `feature` turn on `forwarded`.
    pub(super) fn forward(&mut self, feature: &str, forwarded: &str) {
        if let Some(list) = self.document["features"][feature].as_array_mut() {
            append(list, forwarded);
        }
    }

    /// Keeps a path dependency from becoming a member, which `--workspace` would build with its own features.
    pub(super) fn exclude(&mut self, folder: &str) {
        let Some(workspace) = self.document.get_mut("workspace").and_then(Item::as_table_like_mut) else { return };
        if let Some(list) = workspace.entry("exclude").or_insert(value(Array::new())).as_array_mut() {
            append(list, folder);
        }
    }

    /// A table of dependencies, for every target or for one key of `[target]`. It is made if it is missing.
    fn table(&mut self, target: Option<&str>, section: Section) -> &mut Item {
        let mut parent = self.document.as_item_mut();
        for key in target.into_iter().flat_map(|target| ["target", target]) {
            let mut unwritten = Table::new();
            unwritten.set_implicit(true);
            parent = child(parent, key, unwritten);
        }
        let mut names = TABLES.iter().filter(|(_, kind)| *kind == section).map(|(name, _)| *name);
        let name = names.clone().find(|name| parent.get(name).is_some()).or(names.next()).unwrap_or_default();
        child(parent, name, Table::new())
    }
}

/// The table under `key`, for which `missing` stands in. An inline table can hold only its like.
fn child<'a>(parent: &'a mut Item, key: &str, missing: Table) -> &'a mut Item {
    let missing = if parent.is_inline_table() { value(InlineTable::new()) } else { Item::Table(missing) };
    parent[key].or_insert(missing)
}

fn children(table: Option<&Item>) -> impl Iterator<Item = (&str, &Item)> {
    table.and_then(Item::as_table_like).into_iter().flat_map(TableLike::iter)
}

/// Adds `text` to a list that lacks it, on a line of its own if the last element has one.
fn append(list: &mut Array, text: &str) {
    if list.iter().any(|element| element.as_str() == Some(text)) {
        return;
    }
    let raw = |raw: Option<&toml_edit::RawString>| raw.and_then(|raw| raw.as_str()).unwrap_or_default().to_owned();
    let mut closing = raw(Some(list.trailing()));
    let Some(last) = list.iter_mut().last() else { return list.push(text) };
    let above = raw(last.decor().prefix());
    closing.insert_str(0, &raw(last.decor().suffix()));
    last.decor_mut().set_suffix("");
    // A comment after the last element stays beside it.
    let (comment, closing) = closing.split_at(closing.rfind('\n').unwrap_or(0));
    let opening = above.rfind('\n').map_or(if comment.is_empty() { " " } else { "\n" }, |line| &above[line..]);
    list.push_formatted(Value::from(text).decorated(format!("{comment}{opening}"), ""));
    list.set_trailing(closing);
}
