//! Reads attributes, on every `cfg_attr` branch at once.

use ra_ap_syntax::{SyntaxKind, ast};

use super::{Lowerer, words_in};
use crate::parse::syntax::Syntax;
use crate::tree::{Attributes, Gate, Name};

/// Attributes that leave the meaning of their item's own code alone. Only the last path segment is compared.
const HARMLESS: &[&str] = &[
    "allow",
    "async_trait",
    "automatically_derived",
    "bench",
    "cfg",
    "cold",
    "default",
    "deny",
    "deprecated",
    "doc",
    "expect",
    "forbid",
    "global_allocator",
    "ignore",
    "inline",
    "macro_export",
    "macro_use",
    "main",
    "must_use",
    "non_exhaustive",
    "path",
    "proc_macro",
    "proc_macro_attribute",
    "proc_macro_derive",
    "should_panic",
    "skip",
    "target_feature",
    "test",
    "track_caller",
    "warn",
];

/// The keys of a `serde` attribute that only shape the format.
const PLAIN_SERDE_KEYS: &[&str] = &[
    "alias",
    "content",
    "deny_unknown_fields",
    "flatten",
    "other",
    "rename",
    "rename_all",
    "rename_all_fields",
    "skip",
    "skip_deserializing",
    "skip_serializing",
    "tag",
    "transparent",
    "untagged",
];

pub(super) fn attributes(node: Syntax<'_>) -> impl Iterator<Item = Syntax<'_>> {
    node.attributes().filter_map(Syntax::first::<ast::Meta>)
}

/// The attributes that apply in some configuration, by the last segment of their path.
fn possible(node: Syntax<'_>) -> impl Iterator<Item = (&str, Syntax<'_>)> {
    node.attributes().flat_map(named_metas)
}

fn named_metas(attribute: Syntax<'_>) -> impl Iterator<Item = (&str, Syntax<'_>)> {
    attribute.descendants().filter(|it| it.is::<ast::Meta>()).filter_map(|meta| {
        let is_cfg = meta.kind() == SyntaxKind::CFG_META;
        Some((if is_cfg { "cfg" } else { meta.child(SyntaxKind::PATH)?.last_name()?.text() }, meta))
    })
}

pub(super) fn has_attribute(node: Syntax, wanted: &str) -> bool {
    possible(node).any(|(name, _)| name == wanted)
}

pub(super) fn says_no_std(file: Syntax) -> bool {
    has_attribute(file, "no_std")
}

/// Whether the arguments of a `serde` attribute name functions or types, which then see the item's own.
fn names_code(arguments: &str) -> bool {
    let is_plain = |argument: &str| {
        let words: Vec<Name> = words_in(argument).collect();
        let words: Vec<&str> = words.iter().map(Name::as_str).collect();
        match words[..] {
            [] | ["default"] | ["skip_serializing_if", "Option", "is_none"] => true,
            [key, ..] => PLAIN_SERDE_KEYS.contains(&key),
        }
    };
    !arguments.split(',').all(is_plain)
}

/// Derives and attributes with a name that is `seen` are left out.
pub(super) fn item_attributes(node: Syntax, seen: &[Name]) -> Attributes {
    let mut found = Attributes::default();
    for (name, meta) in possible(node) {
        let arguments = || {
            let is_simple = meta.child(SyntaxKind::PATH).and_then(Syntax::only_name).is_some();
            meta.child(SyntaxKind::TOKEN_TREE).filter(|_| is_simple).map_or("", Syntax::text)
        };
        match name {
            "derive" => {
                let names = arguments().split(',').filter_map(|path| words_in(path).last());
                found.derives.extend(names.filter(|name| !seen.contains(name)))
            }
            "repr" => {
                found.is_foreign_facing |=
                    words_in(arguments()).any(|word| matches!(&*word, "C" | "transparent" | "packed" | "align"))
            }
            "no_mangle" | "export_name" | "link_section" => found.is_foreign_facing = true,
            "serde" if !names_code(arguments()) => {}
            known if HARMLESS.contains(&known) || seen.iter().any(|it| *it == known) => {}
            _ => found.unknown = Some(name.into()),
        }
    }
    found
}

/// An item's text as a derive gets it where every `cfg` holds.
pub(super) fn unconditional_text(item: Syntax) -> String {
    let offset = |node: Syntax| usize::from(node.range().start() - item.range().start());
    let (mut text, mut done) = (String::new(), 0);
    for attribute in item.descendants().filter(|it| it.kind() == SyntaxKind::ATTR) {
        text += item.text().get(done..offset(attribute)).unwrap_or_default();
        let kept = named_metas(attribute).filter(|(name, _)| !matches!(*name, "cfg" | "derive"));
        text.extend(kept.map(|(_, meta)| format!("#[{}]", meta.text())));
        done = done.max(offset(attribute) + attribute.text().len());
    }
    text + &item.text()[done..]
}

/// The text of the predicate of a `cfg` or `cfg_attr` on one line, without comments.
pub(super) fn predicate_text(meta: Syntax) -> Option<String> {
    Some(meta.first::<ast::CfgPredicate>()?.descendants().filter(|it| it.is_token()).map(Syntax::text).collect())
}

impl Lowerer<'_> {
    /// Records the conditions under which `node` is compiled.
    pub(super) fn gate(&mut self, node: Syntax) {
        if !node.has_attributes() {
            return;
        }
        let span = self.span(node);
        let span = if node.parent().is_none() { self.current_scope().span } else { span };
        for (name, meta) in possible(node) {
            let predicate = match name {
                "cfg" => predicate_text(meta),
                "test" | "bench" => Some("test".to_owned()),
                _ => None,
            };
            self.out.unit.gates.extend(predicate.map(|predicate| Gate { span, predicate: predicate.into() }));
        }
    }
}
