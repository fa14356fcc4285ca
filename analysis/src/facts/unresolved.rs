//! Finds the items and fields that a name which could not be resolved may refer to.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Inferred;
use crate::Span;
use crate::model::Model;
use crate::tree::{CrateId, ExprId, ItemId, ItemKind, ScopeId, Visibility};
use crate::trim::Trim;
use crate::types::Role;

/// An item, or one of its fields, that unresolved code may use.
pub(super) struct Touch {
    pub item: ItemId,
    pub field: Option<u16>,
    pub role: Role,
    pub span: Span,
    pub is_in_body: bool,
}

/// What unresolved code may do.
#[derive(Default)]
pub(super) struct Guesses {
    /// The first touch of each target in each role.
    pub touched: Vec<Touch>,
    /// A function, its first expression with some name, and the functions which that may call.
    pub calls: Vec<(ItemId, ExprId, Arc<[ItemId]>)>,
}

/// An item, or the field of one at an index.
type Target = (ItemId, Option<u16>);

/// Whether code in `from` can see an item of its own crate or of a dependency.
fn can_see(model: &Model, from: ScopeId, item: ItemId, visibility: Visibility) -> bool {
    // The members of a trait, of its impls and of an enum are as visible as their parent.
    let inherits = model[item].parent.is_some() && !model.is_inherent(item);
    match if inherits { Visibility::Public } else { visibility } {
        Visibility::Private => {
            let module = model.module_of(model[item].scope);
            model.outwards(from).any(|outer| outer == module)
        }
        Visibility::Restricted => model[from.unit].krate == model[item.unit].krate,
        Visibility::Public => true,
    }
}

/// The workspace's items and fields, by crate and name.
struct Directory<'a> {
    model: &'a Model,
    by_name: FxHashMap<(CrateId, &'a str), Vec<Target>>,
    /// For each crate, itself and the members that it depends on.
    searched: Vec<Vec<CrateId>>,
}

impl<'a> Directory<'a> {
    fn new(inferred: &Inferred<'a>) -> Directory<'a> {
        let model = inferred.types.model;
        let mut by_name: FxHashMap<(CrateId, &str), Vec<Target>> = FxHashMap::default();
        for id in inferred.items() {
            let fields = if matches!(model[id].kind, ItemKind::Variant(_)) { &[] } else { model[id].fields() };
            let fields = (0..).zip(fields).map(|(at, field)| (&field.name, Some(at)));
            for (name, field) in [(&model[id].name, None)].into_iter().chain(fields) {
                let targets = by_name.entry((model[id.unit].krate, name)).or_insert_with(|| Vec::with_capacity(1));
                targets.push((id, field));
            }
        }
        let searched = (0..).zip(&model.crates).map(|(at, it)| [vec![CrateId(at)], it.member_dependencies()].concat());
        Directory { model, by_name, searched: searched.collect() }
    }

    /// All that a name in this role may use, from this scope.
    fn targets(&self, scope: ScopeId, name: &'a str, role: Role) -> Vec<Target> {
        let model = self.model;
        let crates = &self.searched[model[scope.unit].krate.0 as usize];
        let mut targets = Vec::new();
        for &(item, field) in crates.iter().filter_map(|&krate| self.by_name.get(&(krate, name))).flatten() {
            let fits = match role {
                Role::Field => field.is_some(),
                Role::TraitMethod(_) if model.is_inherent(item) => false,
                Role::Method(arity) | Role::TraitMethod(arity) => {
                    model[item].function().is_some_and(|it| it.has_self && it.params.len() == usize::from(arity) + 1)
                }
                Role::Path => field.is_none(),
                Role::Word => true,
            };
            let visibility =
                field.map_or(model[item].visibility, |at| model[item].fields()[usize::from(at)].visibility);
            if fits && can_see(model, scope, item, visibility) {
                targets.push((item, field));
                // Naming a type is enough to build or match it, as far as its fields can be seen.
                let variants =
                    if field.is_none() && model[item].function().is_none() { model.variants(item) } else { Vec::new() };
                for item in variants {
                    let fields = (0..).zip(model[item].fields());
                    let visible = fields.filter(|(_, field)| can_see(model, scope, item, field.visibility));
                    targets.extend(visible.map(|(at, _)| (item, Some(at))));
                }
            }
        }
        targets
    }
}

pub(super) fn guesses(inferred: &Inferred) -> Guesses {
    let (model, directory) = (inferred.types.model, Directory::new(inferred));
    let in_items = inferred.notes().flat_map(|(owner, notes)| {
        notes
            .unresolved
            .iter()
            .map(move |it| (model[owner].scope, &*it.name, it.role, it.span, it.expr.map(|expr| (owner, expr))))
    });
    let in_macros = model.unit_ids().flat_map(|unit| {
        model[unit].opaque.iter().flat_map(move |(span, words)| {
            let scope = model.scope_at(unit, *span);
            words.iter().map(move |word| (scope, &**word, Role::Word, *span, None))
        })
    });
    let mut callees: FxHashMap<(ScopeId, &str, Role, bool), Arc<[ItemId]>> = FxHashMap::default();
    let mut asked: FxHashSet<(ItemId, &str, Role)> = FxHashSet::default();
    let mut known: FxHashSet<(Target, Role, bool)> = FxHashSet::default();
    let mut guesses = Guesses::default();
    for (scope, name, role, span, by) in in_items.chain(in_macros) {
        let is_in_body = by.is_some();
        let functions = callees.entry((scope, name, role, is_in_body)).or_insert_with(|| {
            let targets = directory.targets(scope, name, role);
            let new = targets.iter().filter(|&&target| known.insert((target, role, is_in_body)));
            guesses.touched.extend(new.map(|&(item, field)| Touch { item, field, role, span, is_in_body }));
            targets.into_iter().map(|(item, _)| item).filter(|&item| model[item].function().is_some()).collect()
        });
        let call = by.filter(|&(caller, _)| !functions.is_empty() && asked.insert((caller, name, role)));
        guesses.calls.extend(call.map(|(caller, expr)| (caller, expr, Arc::clone(functions))));
    }
    guesses.touched.trim();
    guesses
}
