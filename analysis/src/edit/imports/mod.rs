//! Spells the names that a fix brings in.
//!
//! Fixes are applied together, so no two may bind one name differently. `Rc` is the one name that fixes take from two
//! crates: the runtime's only ever replaces an import of std's, and no other fix relies on an import that may be replaced.

mod orphans;

use super::Draft;
use crate::facts::Family;
use crate::model::Namespace;
use crate::retype::Pointers;
use crate::tree::{Location, Origin, ScopeId};
use crate::types::Mention;
use crate::{Edition, Import, Orphan, Span};

impl Draft<'_> {
    /// How to write `krate::name` at a place: imported where that is sure to be right, and in full elsewhere.
    pub fn spell(&mut self, krate: &str, name: &str, scope: ScopeId, at: Location) -> String {
        let model = self.facts.model;
        let (path, module) = (format!("{krate}::{name}"), model.module_of(scope));
        let is_ours = |leaf: Span| {
            let mut uses = model.outwards(scope).flat_map(|outer| &model[outer].uses);
            uses.any(|it| it.leaf == leaf && it.path.segments.iter().map(|segment| &*segment.name).eq(path.split("::")))
                && !self.may_be_reimported(scope, &path, leaf)
        };
        match model.binding(scope, name, Namespace::Type) {
            Some(binding) if at.origin != Origin::Definition && binding.import.is_some_and(is_ours) => {
                // Another fix may replace all that names it so far. No edit replaces this reference.
                let kept = binding.import.map(|leaf| Orphan { leaf, references: vec![leaf], gated: Vec::new() });
                self.candidate.orphans.extend(kept.filter(|kept| !self.candidate.orphans.contains(kept)));
                return name.to_owned();
            }
            Some(_) => return path,
            None => {}
        }
        let span = model[module].span;
        let is_gated = model.conditions(scope.unit, at.span).count() != model.conditions(scope.unit, span).count();
        // The name may come from the prelude or from a foreign glob, or be a generic parameter.
        let is_in_use = name == "Box" || model[scope.unit].references.iter().any(|reference| reference.name == name);
        let is_2015 = model.crate_of(scope.unit).edition == Edition::Edition2015;
        let is_contested = path == "alloctune::Rc";
        if is_gated || is_in_use || is_contested || is_2015 || at.origin != Origin::Source || !span.contains(at.span) {
            return path;
        }
        let import = Import { module: span, path, cfg: None };
        if !self.candidate.imports.contains(&import) {
            self.candidate.imports.push(import);
        }
        name.to_owned()
    }

    /// The same for a name from a module of `alloc`, which is reached through std where that is linked.
    pub fn spell_alloc(&mut self, module: &str, name: &str, scope: ScopeId, at: Location) -> String {
        let model = self.facts.model;
        let krate = if model[model[scope.unit].krate.root().unit].no_std { "alloc" } else { "std" };
        self.spell(&format!("{krate}::{module}"), name, scope, at)
    }

    /// Takes a bare name from `krate` instead of std, if its import serves none but `names`. Says whether it did.
    pub fn reimport(&mut self, krate: &str, mention: &Mention, names: &[Span]) -> bool {
        let (model, scope, span) = (self.facts.model, mention.scope, mention.name.span);
        let (name, module) = (model.sources.text(span), &model[model.module_of(scope)]);
        if Some(name) != self.facts.types.std_name(&mention.ty) || mention.name.origin == Origin::Definition {
            return false;
        }
        let is_ungated = |leaf: Span| model.conditions(scope.unit, leaf).eq(model.conditions(scope.unit, module.span));
        let is_here = |leaf: &Span| module.uses.iter().any(|it| it.leaf == *leaf) && is_ungated(*leaf);
        let Some(leaf) = self.own_import(scope, name).filter(is_here) else { return false };
        if !self.serves_only(scope, name, leaf, names) {
            return false;
        }
        let import = Import { module: module.span, path: format!("{krate}::{name}"), cfg: None };
        if !self.candidate.imports.contains(&import) {
            self.candidate.imports.push(import);
            self.candidate.orphans.push(Orphan { leaf, references: Vec::new(), gated: Vec::new() });
        }
        // No other fix of this round may rename it, and code that a macro quotes stays as it is.
        if model.can_edit(span) {
            self.replace(span, name);
        }
        true
    }

    /// Whether the import of `name` serves nothing but these names.
    fn serves_only(&self, scope: ScopeId, name: &str, leaf: Span, names: &[Span]) -> bool {
        // Code that a macro quotes counts as a reference too, beside the names in it.
        let is_ours = |reference: &Span| names.iter().any(|name| reference.contains(*name));
        self.references_through(scope, name, leaf).iter().all(is_ours)
    }

    /// Whether the fix for some family may put the runtime's `Rc` in the place of this import.
    fn may_be_reimported(&self, scope: ScopeId, path: &str, leaf: Span) -> bool {
        let is_here = |it: &&Family| it.name == "Rc" && it.names().iter().any(|name| name.file == leaf.file);
        path.ends_with("::rc::Rc")
            && self.facts.families.all().iter().filter(is_here).any(|family| {
                Pointers::new(self.facts, family).is_some_and(|it| it.gets_weak())
                    && self.serves_only(scope, "Rc", leaf, &family.names())
            })
    }
}
