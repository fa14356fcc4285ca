//! Reads attributes, on every `cfg_attr` branch at once.

use ra_ap_syntax::{AstNode, SyntaxKind, SyntaxNode, ast};

use super::{Lowerer, words_in};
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

pub(super) fn attributes(node: &SyntaxNode) -> impl Iterator<Item = ast::Meta> + use<> {
    node.children().filter_map(ast::Attr::cast).filter_map(|attribute| attribute.meta())
}

/// The attributes that apply in some configuration, by the last segment of their path.
fn possible(node: &SyntaxNode) -> impl Iterator<Item = (Name, ast::Meta)> + use<> {
    attributes(node).flat_map(ast::Meta::skip_cfg_attrs).filter_map(|meta| {
        let name = match &meta {
            ast::Meta::CfgMeta(_) => "cfg".into(),
            _ => meta.path()?.segment()?.name_ref()?.text().into(),
        };
        Some((name, meta))
    })
}

pub(super) fn has_attribute(node: &SyntaxNode, wanted: &str) -> bool {
    possible(node).any(|(name, _)| name == wanted)
}

pub(super) fn says_no_std(file: &SyntaxNode) -> bool {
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

pub(super) fn item_attributes(node: &SyntaxNode) -> Attributes {
    let mut found = Attributes::default();
    for (name, meta) in possible(node) {
        let arguments = || meta.as_simple_call().map(|(_, tree)| tree.to_string()).unwrap_or_default();
        match name.as_str() {
            "derive" => found.derives.extend(arguments().split(',').filter_map(|path| words_in(path).last())),
            "repr" => {
                found.is_foreign_facing |=
                    words_in(&arguments()).any(|word| matches!(&*word, "C" | "transparent" | "packed" | "align"))
            }
            "no_mangle" | "export_name" | "link_section" => found.is_foreign_facing = true,
            "serde" if !names_code(&arguments()) => {}
            known if HARMLESS.contains(&known) => {}
            _ => found.unknown = Some(name),
        }
    }
    found
}

/// The text of a `cfg` predicate on one line, without comments.
pub(super) fn predicate_text(predicate: &ast::CfgPredicate) -> String {
    let tokens = predicate.syntax().descendants_with_tokens().filter_map(|element| element.into_token());
    tokens.filter(|token| !token.kind().is_trivia()).map(|token| token.text().to_owned()).collect()
}

impl Lowerer<'_> {
    /// Records the conditions under which `node` is compiled.
    pub(super) fn gate(&mut self, node: &SyntaxNode) {
        if !node.green().children().any(|child| child.kind().0 == SyntaxKind::ATTR as u16) {
            return;
        }
        let span = self.span(node);
        let span = if node.parent().is_none() { self.current_scope().span } else { span };
        for (name, meta) in possible(node) {
            let predicate = match (&meta, name.as_str()) {
                (ast::Meta::CfgMeta(cfg), _) => cfg.cfg_predicate().map(|predicate| predicate_text(&predicate)),
                (_, "test" | "bench") => Some("test".to_owned()),
                _ => None,
            };
            self.out.unit.gates.extend(predicate.map(|predicate| Gate { span, predicate }));
        }
    }
}
