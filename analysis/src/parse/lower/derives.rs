//! Lowers what a derive from another crate writes, where the caller has had it expanded.
//!
//! That code then counts like any other that cannot be edited, and the derive no longer holds the item's types.

use ra_ap_syntax::SyntaxKind::*;
use ra_ap_syntax::ast;

use super::Lowerer;
use super::attributes::{item_attributes, unconditional_text};
use super::macros::AS_ITEMS;
use crate::parse::parse;
use crate::parse::syntax::Syntax;
use crate::parse::tokens::{SourceMap, Tree, each_token};
use crate::tree::{Name, Path, STD_DERIVES};
use crate::types::HEAP_TYPES;
use crate::{DeriveCall, Expansions, Peer, Span};

/// A variant of `owner` may have such a name too.
fn names_heap_type(code: &[Tree], owner: &str) -> bool {
    let mut texts: Vec<&str> = vec!["", ""];
    each_token(code, &mut |token| texts.push(&token.text));
    texts.array_windows().any(|&[qualifier, separator, name]| {
        let is_variant = separator == "::" && ["Self", owner].contains(&qualifier);
        !is_variant && (name == "Weak" || HEAP_TYPES.contains(&name))
    })
}

impl Lowerer<'_> {
    /// Lowers the code of an item's derives. Returns the names of those that are seen, and of their helper attributes.
    pub(super) fn expand_derives(&mut self, item: Syntax) -> Option<Vec<Name>> {
        let expansions = self.setting.expansions.filter(|_| self.expansion_depth == 0)?;
        let place = self.span(item.attributes().next()?);
        item.descendants().find(|it| it.is::<ast::FieldList>())?;
        let mut seen = Vec::new();
        for name in item_attributes(item, &[]).derives {
            if STD_DERIVES.contains(&&*name) || Peer::of_derive(&name).is_some() {
                continue;
            }
            let call =
                DeriveCall { package: self.setting.package, name: name.to_string(), input: unconditional_text(item) };
            if let Some(expansion) = expansions.get(&call)
                && self.derived_impls(&expansion.code, item.child(NAME)?.text(), place).is_some()
            {
                seen.extend(expansion.helpers.iter().map(|helper| Name::from(&**helper)).chain([name]));
            }
            self.out.unit.derive_calls.push(call);
        }
        Some(seen)
    }

    /// Such an import would seem to hide a trait of the same name.
    pub(super) fn imports_derive(&self, path: &Path) -> bool {
        let [krate, _] = &path.segments[..] else { return false };
        let mut expansions = self.setting.expansions.into_iter().flat_map(Expansions::values);
        self.setting.foreign_crates.contains(&&*krate.name) && expansions.any(|it| *krate.name == *it.provider)
    }

    /// Takes code that only implements things. A slot is named by its position, so the code may not spell one.
    fn derived_impls(&mut self, code: &str, owner: &str, place: Span) -> Option<()> {
        let call = format!("derived! {{ {code}\n}}");
        let tree = parse(&call, self.setting.edition).ok()?;
        let trees = SourceMap::Nowhere(place).trees(tree.root().child(MACRO_CALL)?.child(TOKEN_TREE)?);
        if names_heap_type(&trees, owner) {
            return None;
        }
        self.reparse(&trees, AS_ITEMS, place, |this, root| {
            let is_nameless = |item: Syntax| matches!(item.kind(), IMPL | CONST) && !item.has(NAME);
            root.all::<ast::Item>().all(is_nameless).then(|| this.items(root, None))
        })
    }
}
