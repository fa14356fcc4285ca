//! Resolves paths against the bindings of their scope.

use smallvec::{SmallVec, smallvec};

use super::imports::namespaces;
use super::{Binding, Model, Namespace, Res};
use crate::Edition;
use crate::tree::{CrateId, ItemId, ItemKind, Name, Path, Root, ScopeId, TypeKind, UnitId, Use};

/// More than one where `cfg` branches disagree.
type Meanings = SmallVec<[Res; 2]>;

fn only(meanings: &[Res]) -> Option<Res> {
    if let [meaning] = *meanings { Some(meaning) } else { None }
}

impl Model {
    /// The scope and the blocks around it, out to their module.
    pub fn lexical(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&inner| self[inner].parent.filter(|_| !self[inner].is_module))
    }

    fn bound(&self, scope: ScopeId, name: &str, namespace: Namespace) -> Option<&Binding> {
        self.bindings(scope).names[namespace as usize].get(name)
    }

    /// What the code in `scope` itself binds a name to, leaving out the preludes.
    pub fn binding(&self, scope: ScopeId, name: &str, namespace: Namespace) -> Option<&Binding> {
        self.lexical(scope).find_map(|outer| self.bound(outer, name, namespace))
    }

    fn prelude(&self) -> ScopeId {
        self.std_module("prelude")
    }

    fn std_module(&self, name: &str) -> ScopeId {
        match self[self.std_item(name)].kind {
            ItemKind::Module(Some(scope)) => scope,
            _ => UnitId::STD.root(),
        }
    }

    /// Whether the methods of a trait can be called in `scope`.
    pub fn sees_trait(&self, scope: ScopeId, wanted: ItemId) -> bool {
        self.lexical(scope).chain([self.prelude()]).any(|outer| self.bindings(outer).traits.contains(&wanted))
    }

    /// Whether a trait from outside the workspace and std may be in scope.
    pub fn may_see_foreign_trait(&self, scope: ScopeId) -> bool {
        self.lexical(scope).any(|outer| self.bindings(outer).may_see_foreign_trait)
    }

    fn extern_crate(&self, scope: ScopeId, name: &str) -> Option<Res> {
        let model = self.crate_of(scope.unit).externs.get(name)?;
        let modelled =
            || self.bound(self.std_module("crates"), name, Namespace::Type).map_or(Res::Foreign, |it| it.meanings[0]);
        Some(model.map_or_else(modelled, |krate| Res::Module(krate.root())))
    }

    fn inside(&self, outer: Res, name: &str, namespace: Namespace) -> Meanings {
        match outer {
            Res::Module(module) if name == "super" => {
                self[module].parent.map(|it| Res::Module(self.module_of(it))).into_iter().collect()
            }
            Res::Module(module) => match self.bound(module, name, namespace) {
                Some(binding) => Meanings::from_slice(&binding.meanings),
                // The other namespace of a modelled name is known to be empty.
                None if module.unit == UnitId::STD
                    && self.bindings(module).names.iter().all(|it| !it.contains_key(name)) =>
                {
                    smallvec![Res::Foreign]
                }
                // Rustdoc declares the documented crate at the root of each example.
                None if namespace == Namespace::Type && self.crate_of(module.unit).documents.is_some() => {
                    self.extern_crate(module, name).into_iter().collect()
                }
                None => Meanings::new(),
            },
            Res::Item(adt) if matches!(self[adt].kind, ItemKind::Enum(_)) => self
                .member(adt, name)
                .filter(|&it| namespaces(&self[it]).contains(&namespace))
                .map(Res::Item)
                .into_iter()
                .collect(),
            Res::Item(_) => Meanings::new(),
            Res::Foreign => smallvec![Res::Foreign],
        }
    }

    /// What the first segment of a path means.
    fn start(&self, path: &Path, namespace: Namespace, is_import: bool) -> Meanings {
        let (scope, krate): (ScopeId, CrateId) = (path.scope, self[path.scope.unit].krate);
        let Some(name) = path.segments.first().map(|first| first.name.as_str()) else { return Meanings::new() };
        let is_2015 = self[krate].edition == Edition::Edition2015;
        let found = match (&path.root, name) {
            (Root::Anchor(..), _) => return Meanings::new(),
            (Root::Crate(owner), _) => return self.inside(Res::Module(owner.root()), name, namespace),
            (Root::Std, _) => return smallvec![Res::Item(self.std_item(name))],
            (_, "crate") => return smallvec![Res::Module(krate.root())],
            (_, "self") => return smallvec![Res::Module(self.module_of(scope))],
            (_, "super") => return self.inside(Res::Module(self.module_of(scope)), name, namespace),
            (Root::Global, _) if !is_2015 => None,
            (Root::Global, _) => self.bound(krate.root(), name, namespace),
            (Root::Relative, _) if is_2015 && is_import => self.bound(krate.root(), name, namespace),
            (Root::Relative, _) => self.binding(scope, name, namespace),
        };
        let external =
            || self.extern_crate(scope, name).filter(|_| namespace == Namespace::Type).map(|it| smallvec![it]);
        // An `extern crate` in the root names its crate everywhere.
        let declared_at_root = || {
            let declares = |it: &Use| it.is_extern_crate && it.name.as_deref() == Some(name);
            let binding =
                self.bound(krate.root(), name, namespace).filter(|_| self[krate.root()].uses.iter().any(declares));
            binding.map(|binding| Meanings::from_slice(&binding.meanings))
        };
        let from_prelude =
            || self.bound(self.prelude(), name, namespace).map(|binding| Meanings::from_slice(&binding.meanings));
        found
            .map(|binding| Meanings::from_slice(&binding.meanings))
            .or_else(external)
            .or_else(from_prelude)
            .or_else(declared_at_root)
            .unwrap_or_default()
    }

    /// All that a type's bare name stands for, under any `cfg`.
    pub fn meanings_of_name(&self, path: &Path) -> Vec<Res> {
        if path.segments.len() == 1 { self.start(path, Namespace::Type, false).into_vec() } else { Vec::new() }
    }

    pub(super) fn resolve_import(&self, import: &Use, namespace: Namespace) -> Meanings {
        let segments = &import.path.segments;
        let namespace_at = |at: usize| if at + 1 == segments.len() { namespace } else { Namespace::Type };
        let start = match (&import.path.root, segments.first()) {
            (_, Some(_)) if import.is_extern_crate && namespace == Namespace::Value => Meanings::new(),
            (_, Some(first)) if import.is_extern_crate && first.name != "self" => {
                smallvec![self.extern_crate(import.path.scope, &first.name).unwrap_or(Res::Foreign)]
            }
            (Root::Crate(owner), None) => smallvec![Res::Module(owner.root())],
            _ => self.start(&import.path, namespace_at(0), true),
        };
        segments.iter().enumerate().skip(1).fold(start, |outer, (at, segment)| {
            outer.into_iter().flat_map(|outer| self.inside(outer, &segment.name, namespace_at(at))).collect()
        })
    }

    /// Follows a path through modules and to enum variants. Returns what it reached and how many segments that took,
    /// unless the path names nothing, or different things under different `cfg`s.
    pub fn resolve(&self, path: &Path, namespace: Namespace) -> Option<(Res, usize)> {
        self.resolve_by(path, namespace, |meanings| {
            only(meanings).or_else(|| self.atomic_twin(meanings)).or_else(|| self.foreign_table(meanings))
        })
    }

    /// Of a table of std's and one from another crate, the latter, which no fix changes.
    fn foreign_table(&self, meanings: &[Res]) -> Option<Res> {
        let name = |meaning: &Res| if let Res::Item(item) = *meaning { self.std_name(item) } else { None };
        let kind =
            |meaning: &Res| ["Map", "Set"].into_iter().find(|it| name(meaning).is_some_and(|name| name.ends_with(it)));
        let foreign = meanings.iter().find(|it| matches!(name(it), Some("ForeignMap" | "ForeignSet")))?;
        meanings.iter().all(|it| kind(it) == kind(foreign)).then_some(*foreign)
    }

    /// Of two aliases that differ only in that one is an `Rc` and the other an `Arc`, the latter, which allows more.
    /// Their pooled twins have one model.
    fn atomic_twin(&self, meanings: &[Res]) -> Option<Res> {
        let target = |meaning: Res| {
            let Res::Item(alias) = meaning else { return None };
            let ItemKind::Alias(Some(ty)) = &self[alias].kind else { return None };
            let TypeKind::Path(path) = &ty.kind else { return None };
            let (Res::Item(pointer), _) = self.resolve_by(path, Namespace::Type, only)? else { return None };
            let pointer =
                self.std_name(pointer).filter(|name| matches!(*name, "Rc" | "Arc" | "Sc") && !alias.is_std())?;
            let params: Vec<&Name> = self[alias].generics.params.iter().map(|param| &param.name).collect();
            let pointee = self.sources.text(path.segments.last()?.args.first()?.at.span);
            Some((pointer, (self[alias].scope, params, pointee)))
        };
        let &[first, second] = meanings else { return None };
        match (target(first)?, target(second)?) {
            (("Arc", one), ("Rc", other)) | (("Sc", one), ("Sc", other)) if one == other => Some(first),
            (("Rc", one), ("Arc", other)) if one == other => Some(second),
            _ => None,
        }
    }

    /// Whether an alias is one of such a pair.
    pub fn has_twin(&self, alias: ItemId) -> bool {
        let item = &self[alias];
        matches!(item.kind, ItemKind::Alias(_))
            && self
                .bound(item.scope, &item.name, Namespace::Type)
                .and_then(|it| self.atomic_twin(&it.meanings))
                .is_some()
    }

    fn resolve_by(
        &self,
        path: &Path,
        namespace: Namespace,
        pick: impl Fn(&[Res]) -> Option<Res>,
    ) -> Option<(Res, usize)> {
        let namespace_at = |at: usize| if at + 1 == path.segments.len() { namespace } else { Namespace::Type };
        let mut reached = pick(&self.start(path, namespace_at(0), false))?;
        for (at, segment) in path.segments.iter().enumerate().skip(1) {
            match (reached, pick(&self.inside(reached, &segment.name, namespace_at(at)))) {
                (_, Some(inner)) => reached = inner,
                (Res::Item(_), None) => return Some((reached, at)),
                (_, None) => return None,
            }
        }
        Some((reached, path.segments.len()))
    }
}
