//! Lets go of the imports of the names that a fix replaces.

use crate::edit::Draft;
use crate::model::Namespace;
use crate::source::words;
use crate::tree::{Root, ScopeId, UnitId, Use, Visibility};
use crate::{Edit, Import, Orphan, Span};

impl Draft<'_> {
    /// Lets go of the imports of the allocating macros whose calls the edits remove, and keeps those that they write.
    pub(in crate::edit) fn release_replaced_macros(&mut self) {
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
        let name = self.facts.model.sources.text(span);
        self.release_words(scope, span, name, &[(name, "!")]);
    }

    /// Notes that a call of `to_string` or `to_owned` is replaced, so that a `no_std` crate's import of its trait may go.
    pub fn release_copying(&mut self, scope: ScopeId, call: Span) {
        self.release_words(scope, call, "ToString", &[("to_string", "")]);
        self.release_words(scope, call, "ToOwned", &[("to_owned", ""), ("clone_into", "")]);
    }

    /// Lets go of the nearest import of `name`, which each of these words needs where its suffix follows it.
    fn release_words(&mut self, scope: ScopeId, at: Span, name: &str, words: &[(&str, &str)]) {
        let model = self.facts.model;
        let is_wanted = |it: &&Use| it.name.as_deref() == Some(name) && it.visibility == Visibility::Private;
        let mut around = model.lexical(model.scope_at(scope.unit, at));
        let import = around.find_map(|outer| Some((outer, model[outer].uses.iter().find(is_wanted)?.leaf)));
        let is_new = |leaf: Span| self.candidate.orphans.iter().all(|orphan| orphan.leaf != leaf);
        let Some((scope, leaf)) = import.filter(|&(scope, leaf)| model[scope].span.contains(at) && is_new(leaf)) else {
            return;
        };
        let region = &model[scope];
        // A module in another file may get the name through a glob.
        let may_inherit = |unit: UnitId| {
            let text = &model.sources[model[unit].file].text;
            model[unit.root()].parent == Some(scope)
                && model[unit.root()].uses.iter().any(|it| it.name.is_none())
                && words.iter().any(|(word, suffix)| text.contains(&format!("{word}{suffix}")))
        };
        if model.unit_ids().filter(|&unit| model[unit].krate == model[scope.unit].krate).any(may_inherit) {
            return;
        }
        let text = model.sources.text(region.span);
        let written = words.iter().flat_map(|&(word, suffix)| {
            let found = text.match_indices(word).filter(move |&(at, _)| {
                text[at + word.len()..].starts_with(suffix) && !text[..at].ends_with("alloctune::")
            });
            found.map(move |(at, _)| region.span.start + at as u32).map(move |start| Span {
                start,
                end: start + word.len() as u32,
                ..leaf
            })
        });
        let written = written.filter(|&word| !model.sources.line_before(word).trim_start().starts_with("//"));
        // `vec` is a module too, and a trait may be named in a bound.
        let is_path =
            |span: &Span| region.span.contains(*span) && region.uses.iter().all(|it| !it.leaf.contains(*span));
        let paths = model[scope.unit].references.iter().filter(|it| it.name == name).map(|it| it.span).filter(is_path);
        self.orphan(scope, leaf, written.chain(paths).collect());
    }

    /// Notes that the path at `span` is replaced, so that the import which it starts with may go.
    pub fn release(&mut self, scope: ScopeId, span: Span) {
        let name = self.facts.model.sources.text(span).split("::").next().unwrap_or_default().trim();
        let is_new = |leaf: &Span| self.candidate.orphans.iter().all(|orphan| orphan.leaf != *leaf);
        if let Some(leaf) = self.own_import(scope, name).filter(is_new) {
            self.orphan(scope, leaf, self.references_through(scope, name, leaf));
        }
    }

    /// The private import that binds a type's name. An unused one in a doc test draws no warning, and is left alone.
    pub(super) fn own_import(&self, scope: ScopeId, name: &str) -> Option<Span> {
        let model = self.facts.model;
        let leaf = model.binding(scope, name, Namespace::Type)?.import?;
        let mut uses = model.outwards(scope).flat_map(|outer| &model[outer].uses);
        let is_private = uses.any(|it| it.leaf == leaf && it.visibility == Visibility::Private && !it.is_extern_crate);
        (is_private && model.crate_of(scope.unit).documents.is_none()).then_some(leaf)
    }

    pub(super) fn references_through(&self, scope: ScopeId, name: &str, leaf: Span) -> Vec<Span> {
        let model = self.facts.model;
        let import_at = |scope: ScopeId| model.binding(scope, name, Namespace::Type).and_then(|binding| binding.import);
        let has_name = |span: Span| words(model.sources.text(span)).any(|word| word == name);
        let mut references: Vec<Span> = Vec::new();
        for unit in model.unit_ids().filter(|&unit| model[unit].krate == model[scope.unit].krate) {
            let named = model[unit].references.iter().filter(|it| {
                it.name == name && it.span != leaf && import_at(ScopeId { unit, index: it.scope }) == Some(leaf)
            });
            references.extend(named.map(|reference| reference.span));
            references.extend(
                model[unit]
                    .frozen
                    .iter()
                    .chain(&model[unit].exported_macros)
                    .filter(|span| span.file == leaf.file && has_name(**span)),
            );
        }
        references
    }

    /// A name that is left only under a `cfg`, such as in tests, needs the import only there.
    fn orphan(&mut self, scope: ScopeId, leaf: Span, mut references: Vec<Span>) {
        let model = self.facts.model;
        references.sort_unstable();
        references.dedup();
        let mut gated = Vec::new();
        let holder = model.outwards(scope).find(|&outer| model[outer].uses.iter().any(|it| it.leaf == leaf));
        let module = &model[model.module_of(holder.unwrap_or(scope))];
        let is_plain = |it: &&Use| {
            matches!(it.path.root, Root::Relative) && it.path.segments.last().map(|last| &last.name) == it.name.as_ref()
        };
        if let Some(import) = module.uses.iter().find(|it| it.leaf == leaf).filter(is_plain) {
            let conditions = |span: Span| model.conditions(scope.unit, span).collect::<Vec<&str>>();
            let (own, given) = (conditions(leaf), conditions(module.span));
            let path = import.path.segments.iter().map(|it| &*it.name).collect::<Vec<&str>>().join("::");
            let is_gated =
                |it: &mut Span| module.span.contains(*it) && conditions(*it).iter().any(|it| !own.contains(it));
            gated.extend(references.extract_if(.., is_gated).map(|reference| {
                let mut needed = own.clone();
                needed.extend(conditions(reference).into_iter().filter(|it| !own.contains(it)));
                needed.retain(|it| !given.contains(it));
                needed.dedup();
                let cfg = if let [only] = needed[..] { only.to_owned() } else { format!("all({})", needed.join(", ")) };
                (reference, Import { module: module.span, path: path.clone(), cfg: Some(cfg) })
            }));
        }
        self.candidate.orphans.push(Orphan { leaf, references, gated });
    }
}
