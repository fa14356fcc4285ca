//! Binds the names of every scope: its own items, its imports and its globs.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Model;
use crate::Span;
use crate::tree::{Item, ItemId, ItemKind, Name, ScopeId, UnitId, Use, Visibility};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Namespace {
    Type,
    Value,
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Res {
    Item(ItemId),
    Module(ScopeId),
    /// Something outside the workspace and the model of std.
    Foreign,
}

#[derive(Clone, Debug)]
pub(crate) struct Binding {
    /// More than one where `cfg` branches disagree.
    pub meanings: SmallVec<[Res; 1]>,
    pub visibility: Visibility,
    /// The `use` leaf that named it, here or in the module that a glob took it from.
    pub import: Option<Span>,
    from_glob: bool,
}

#[derive(Default)]
pub(super) struct Bindings {
    pub names: [FxHashMap<Name, Binding>; 2],
    /// The traits that are imported, by any name or none.
    pub traits: Vec<ItemId>,
    /// Whether an import from another crate may be a trait.
    pub may_see_foreign_trait: bool,
    /// Counts changes, so that a glob copies only what is new.
    revision: usize,
}

impl Bindings {
    fn bind(&mut self, name: &Name, namespace: Namespace, new: Binding) {
        let names = &mut self.names[namespace as usize];
        match names.get_mut(name) {
            Some(old) if new.from_glob && !old.from_glob => return,
            Some(old) if old.from_glob == new.from_glob => {
                let known = (old.meanings.len(), old.visibility);
                let added: Vec<Res> = new.meanings.into_iter().filter(|it| !old.meanings.contains(it)).collect();
                old.meanings.extend(added);
                old.visibility = old.visibility.max(new.visibility);
                if known == (old.meanings.len(), old.visibility) {
                    return;
                }
            }
            _ => drop(names.insert(name.clone(), new)),
        }
        self.revision += 1;
    }

    fn see(&mut self, traits: impl IntoIterator<Item = ItemId>, foreign: bool) {
        let known = (self.traits.len(), self.may_see_foreign_trait);
        self.traits.extend(traits);
        self.traits.sort_unstable();
        self.traits.dedup();
        self.may_see_foreign_trait |= foreign;
        self.revision += usize::from(known != (self.traits.len(), self.may_see_foreign_trait));
    }
}

pub(super) fn namespaces(item: &Item) -> &'static [Namespace] {
    match &item.kind {
        ItemKind::Fn(_) | ItemKind::Const { .. } => &[Namespace::Value],
        ItemKind::Struct(fields) if fields.first().is_none_or(|field| field.name == "0") => {
            &[Namespace::Type, Namespace::Value]
        }
        ItemKind::Variant(_) => &[Namespace::Type, Namespace::Value],
        _ => &[Namespace::Type],
    }
}

impl Model {
    pub(super) fn bindings(&self, scope: ScopeId) -> &Bindings {
        &self.bindings[scope.unit.0 as usize][scope.index as usize]
    }

    fn bindings_mut(&mut self, scope: ScopeId) -> &mut Bindings {
        &mut self.bindings[scope.unit.0 as usize][scope.index as usize]
    }

    /// Everything that a scope binds.
    pub fn bound_in(&self, scope: ScopeId) -> impl Iterator<Item = &Binding> {
        self.bindings(scope).names.iter().flat_map(FxHashMap::values)
    }

    pub(super) fn resolve_imports(&mut self) {
        let scopes: Vec<ScopeId> = self.unit_ids().flat_map(|unit| self.scopes_of(unit)).collect();
        for &scope in &scopes {
            *self.bindings_mut(scope) = self.declared_in(scope);
        }
        // A name that std's model lacks counts as foreign, so its own imports must be complete first.
        let (std, workspace) = scopes.split_at(self[UnitId::STD].scopes.len());
        for scopes in [std, workspace] {
            let mut copied: FxHashMap<(ScopeId, usize, ScopeId), usize> = FxHashMap::default();
            let revisions = |model: &Model| scopes.iter().map(|&scope| model.bindings(scope).revision).sum::<usize>();
            let mut before = usize::MAX;
            while std::mem::replace(&mut before, revisions(self)) != before {
                for &scope in scopes {
                    (0..self[scope].uses.len()).for_each(|at| self.apply_import(scope, at, &mut copied));
                }
            }
        }
    }

    fn declared_in(&self, scope: ScopeId) -> Bindings {
        let mut bindings = Bindings::default();
        for (name, &id) in self[scope].names.iter().flat_map(|(name, items)| items.iter().map(move |id| (name, id))) {
            let meaning = match self[id].kind {
                ItemKind::Module(Some(inside)) => Res::Module(inside),
                ItemKind::Module(None) => continue,
                _ => Res::Item(id),
            };
            for &namespace in namespaces(&self[id]) {
                let binding = Binding {
                    meanings: smallvec![meaning],
                    visibility: self[id].visibility,
                    import: None,
                    from_glob: false,
                };
                bindings.bind(name, namespace, binding);
            }
            bindings.traits.extend(self[id].is_trait().then_some(id));
        }
        bindings
    }

    fn apply_import(&mut self, scope: ScopeId, at: usize, copied: &mut FxHashMap<(ScopeId, usize, ScopeId), usize>) {
        let import: &Use = &self[scope].uses[at];
        let (visibility, leaf) = (import.visibility, import.leaf);
        let is_std = import.path.segments.first().is_some_and(|first| matches!(&*first.name, "std" | "core" | "alloc"));
        let Some(name) = import.name.clone() else {
            for source in self.resolve_import(import, Namespace::Type) {
                let revision =
                    if let Res::Module(from) = source { Some((from, self.bindings(from).revision)) } else { None };
                if revision.is_none_or(|(from, revision)| copied.insert((scope, at, from), revision) != Some(revision))
                {
                    self.apply_glob(scope, source, visibility, is_std);
                }
            }
            return;
        };
        for namespace in [Namespace::Type, Namespace::Value] {
            let mut meanings = self.resolve_import(&self[scope].uses[at], namespace);
            let is_foreign = meanings.contains(&Res::Foreign);
            // A foreign name beside an item of the same name is a macro, unless `cfg` picks between the two.
            if is_foreign
                && self[scope].names.contains_key(&name)
                && self.conditions(scope.unit, leaf).count() == self.conditions(scope.unit, self[scope].span).count()
            {
                meanings.clear();
            }
            let traits: Vec<ItemId> = self.items_among(&meanings).filter(|&item| self[item].is_trait()).collect();
            let bindings = self.bindings_mut(scope);
            bindings.see(traits, is_foreign && !is_std && !name.starts_with(char::is_lowercase));
            if !meanings.is_empty() && name != "_" {
                bindings.bind(
                    &name,
                    namespace,
                    Binding { meanings: meanings[..].into(), visibility, import: Some(leaf), from_glob: false },
                );
            }
        }
    }

    fn items_among<'m>(&self, meanings: &'m [Res]) -> impl Iterator<Item = ItemId> + use<'m> {
        meanings.iter().filter_map(|meaning| if let Res::Item(item) = meaning { Some(*item) } else { None })
    }

    fn apply_glob(&mut self, scope: ScopeId, source: Res, visibility: Visibility, is_std: bool) {
        let mut found: Vec<(Name, Namespace, Binding)> = Vec::new();
        let (mut traits, mut foreign) = (Vec::new(), false);
        match source {
            Res::Foreign => foreign = !is_std,
            Res::Item(adt) => {
                for &variant in self[adt].members() {
                    let binding =
                        Binding { meanings: smallvec![Res::Item(variant)], visibility, import: None, from_glob: true };
                    found.extend(
                        [Namespace::Type, Namespace::Value].map(|it| (self[variant].name.clone(), it, binding.clone())),
                    );
                }
            }
            Res::Module(from) => {
                let least = match () {
                    () if self.outwards(scope).any(|outer| outer == from) => Visibility::Private,
                    () if self[from.unit].krate == self[scope.unit].krate => Visibility::Restricted,
                    () => Visibility::Public,
                };
                let source = self.bindings(from);
                for namespace in [Namespace::Type, Namespace::Value] {
                    for (name, binding) in
                        source.names[namespace as usize].iter().filter(|(_, it)| it.visibility >= least)
                    {
                        let visibility = visibility.min(binding.visibility);
                        traits.extend(self.items_among(&binding.meanings).filter(|&item| self[item].is_trait()));
                        found.push((
                            name.clone(),
                            namespace,
                            Binding { visibility, from_glob: true, ..binding.clone() },
                        ));
                    }
                }
                // An import named `_` has no binding to say how visible it is.
                if least == Visibility::Private
                    || self[from].uses.iter().any(|it| it.visibility >= least && it.name.as_deref() == Some("_"))
                {
                    traits.extend(&source.traits);
                }
                foreign = source.may_see_foreign_trait;
            }
        }
        let bindings = self.bindings_mut(scope);
        bindings.see(traits, foreign);
        found.into_iter().for_each(|(name, namespace, binding)| bindings.bind(&name, namespace, binding));
    }
}
