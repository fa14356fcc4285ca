//! Spells the names that a fix brings in, and lets go of those that it replaces.

use super::Draft;
use crate::model::Namespace;
use crate::tree::{Location, Origin, ScopeId, UnitId, Visibility};
use crate::{Edit, Edition, Import, Orphan, Span};

impl Draft<'_> {
    /// How to write `krate::name` at a place: imported where that is sure to be right, and in full elsewhere.
    pub fn spell(&mut self, krate: &str, name: &str, scope: ScopeId, at: Location) -> String {
        let model = self.facts.model;
        let (path, module) = (format!("{krate}::{name}"), model.module_of(scope));
        let is_ours = |leaf: Span| {
            let mut uses = model.outwards(scope).flat_map(|outer| &model[outer].uses);
            uses.any(|it| it.leaf == leaf && it.path.segments.iter().map(|segment| &*segment.name).eq(path.split("::")))
        };
        match model.binding(scope, name, Namespace::Type) {
            Some(binding) if at.origin != Origin::Definition && binding.import.is_some_and(is_ours) => {
                // Another fix may replace all that names it so far. No edit replaces this reference.
                let kept = binding.import.map(|leaf| Orphan { leaf, references: vec![leaf] });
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
        if is_gated || is_in_use || is_2015 || at.origin != Origin::Source || !span.contains(at.span) {
            return path;
        }
        let import = Import { module: span, path };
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

    /// Lets go of the imports of the allocating macros whose calls the edits remove, and keeps those that they write.
    pub(super) fn release_replaced_macros(&mut self) {
        let model = self.facts.model;
        for call in ["format!", "vec!"] {
            let replaced = self.candidate.edits.iter().filter_map(|edit| match edit {
                Edit::Replace { span, .. } => Some(span.start + model.sources.text(*span).find(call)? as u32)
                    .map(|start| Span { start, end: start + call.len() as u32 - 1, ..*span }),
                Edit::Wrap { .. } => None,
            });
            let (known, replaced): (usize, Vec<Span>) = (self.candidate.orphans.len(), replaced.collect());
            for name in replaced {
                let scope = model.units_in(name.file).first().map(|&unit| model.scope_at(unit, name));
                scope.inspect(|&scope| self.release_macro(scope, name));
            }
            let writes = |edit: &Edit| match edit {
                Edit::Replace { text, .. } => text.contains(call),
                Edit::Wrap { before, after, .. } => before.contains(call) || after.contains(call),
            };
            if self.candidate.edits.iter().any(writes) {
                self.candidate.orphans[known..].iter_mut().for_each(|kept| kept.references = vec![kept.leaf]);
            }
        }
    }

    /// Notes that the name of a std macro at `span` is replaced, so that a `no_std` crate's import of it may go.
    pub fn release_macro(&mut self, scope: ScopeId, span: Span) {
        let model = self.facts.model;
        let (name, module) = (model.sources.text(span), &model[model.module_of(scope)]);
        let import =
            module.uses.iter().find(|it| it.name.as_deref() == Some(name) && it.visibility == Visibility::Private);
        let Some(leaf) = import.map(|it| it.leaf).filter(|_| module.span.contains(span)) else { return };
        let call = format!("{name}!");
        // A module in another file may get the macro through a glob.
        let may_inherit = |unit: UnitId| {
            model[unit.root()].parent == Some(model.module_of(scope))
                && model[unit.root()].uses.iter().any(|it| it.name.is_none())
                && model.sources[model[unit].file].text.contains(&call)
        };
        if model.unit_ids().any(may_inherit) {
            return;
        }
        let starts = model.sources.text(module.span).match_indices(&call).map(|(at, _)| module.span.start + at as u32);
        let calls = starts.map(|start| Span { start, end: start + name.len() as u32, ..span });
        let calls = calls.filter(|&call| !model.sources.line_before(call).trim_start().starts_with("//"));
        // `vec` is a module too.
        let is_path =
            |span: &Span| module.span.contains(*span) && module.uses.iter().all(|it| !it.leaf.contains(*span));
        let paths = model[scope.unit].references.iter().filter(|it| it.name == name).map(|it| it.span).filter(is_path);
        let mut references: Vec<Span> = calls.chain(paths).collect();
        references.sort_unstable();
        references.dedup();
        if self.candidate.orphans.iter().all(|orphan| orphan.leaf != leaf) {
            self.candidate.orphans.push(Orphan { leaf, references });
        }
    }

    /// Notes that the path at `span` is replaced, so that the import which it starts with may go.
    pub fn release(&mut self, scope: ScopeId, span: Span) {
        let model = self.facts.model;
        let name = model.sources.text(span).split("::").next().unwrap_or_default().trim();
        let import_at = |scope: ScopeId| model.binding(scope, name, Namespace::Type).and_then(|binding| binding.import);
        let is_private = |leaf: &Span| {
            model
                .outwards(scope)
                .flat_map(|outer| &model[outer].uses)
                .any(|it| it.leaf == *leaf && it.visibility == Visibility::Private && !it.is_extern_crate)
        };
        // An unused import in a doc test draws no warning.
        let is_code = model.crate_of(scope.unit).documents.is_none();
        let Some(leaf) = import_at(scope).filter(|leaf| is_code && is_private(leaf)) else { return };
        if self.candidate.orphans.iter().any(|orphan| orphan.leaf == leaf) {
            return;
        }
        let mut references: Vec<Span> = Vec::new();
        for unit in model.units.iter().filter(|unit| unit.krate == model[scope.unit].krate) {
            let named = unit
                .references
                .iter()
                .filter(|it| it.name == name && it.span != leaf && import_at(it.scope) == Some(leaf));
            references.extend(named.map(|reference| reference.span));
            references.extend(
                unit.frozen
                    .iter()
                    .chain(&unit.exported_macros)
                    .filter(|span| span.file == leaf.file && model.sources.text(**span).contains(name)),
            );
        }
        references.sort_unstable();
        references.dedup();
        self.candidate.orphans.push(Orphan { leaf, references });
    }
}
