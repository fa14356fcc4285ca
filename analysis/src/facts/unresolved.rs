//! Finds the items and fields that a name which could not be resolved may refer to.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Inferred;
use crate::Span;
use crate::model::Model;
use crate::tree::{ExprId, ItemId, ItemKind, ScopeId, Visibility};
use crate::types::Role;

/// An item, or one of its fields, that unresolved code may use.
pub(super) struct Touch {
    pub item: ItemId,
    pub field: Option<usize>,
    pub role: Role,
    pub span: Span,
    /// The expression that may call it.
    pub by: Option<(ItemId, ExprId)>,
}

fn can_see(model: &Model, from: ScopeId, item: ItemId, visibility: Visibility) -> bool {
    let (user, owner) = (model[from.unit].krate, model[item.unit].krate);
    // The members of a trait, of its impls and of an enum are as visible as their parent.
    let inherits =
        model[item].parent.is_some_and(|parent| !matches!(model[parent].kind, ItemKind::Impl { of: None, .. }));
    match if inherits { Visibility::Public } else { visibility } {
        Visibility::Private => model.outwards(from).any(|outer| outer == model.module_of(model[item].scope)),
        Visibility::Restricted => user == owner,
        Visibility::Public => user == owner || model[user].externs.values().any(|&it| it == Some(owner)),
    }
}

pub(super) fn touched(inferred: &Inferred) -> Vec<Touch> {
    let model = inferred.types.model;
    let mut by_name: FxHashMap<&str, Vec<(ItemId, Option<usize>)>> = FxHashMap::default();
    for id in inferred.items() {
        by_name.entry(&model[id].name).or_default().push((id, None));
        if !matches!(model[id].kind, ItemKind::Variant(_)) {
            model[id]
                .fields()
                .iter()
                .enumerate()
                .for_each(|(at, field)| by_name.entry(&field.name).or_default().push((id, Some(at))));
        }
    }
    let in_items = inferred.notes().flat_map(|(owner, notes)| {
        notes
            .unresolved
            .iter()
            .map(move |it| (model[owner].scope, &*it.name, it.role, it.span, it.expr.map(|expr| (owner, expr))))
    });
    let in_macros = model.unit_ids().flat_map(|unit| {
        model[unit].opaque.iter().flat_map(move |(span, words)| {
            let scope =
                model.scopes_of(unit).filter(|&it| model[it].span.contains(*span)).last().unwrap_or(unit.root());
            words.iter().map(move |word| (scope, &**word, Role::Word, *span, None))
        })
    });
    let mut seen: FxHashSet<(ScopeId, &str, Role, Option<ItemId>)> = FxHashSet::default();
    let mut touched = Vec::new();
    for (scope, name, role, span, by) in in_items.chain(in_macros) {
        let Some(named) = by_name.get(name).filter(|_| seen.insert((scope, name, role, by.map(|(owner, _)| owner))))
        else {
            continue;
        };
        for &(item, field) in named {
            let fits = match role {
                Role::Field => field.is_some(),
                Role::Method(arity) => {
                    model[item].function().is_some_and(|it| it.has_self && it.params.len() == arity + 1)
                }
                Role::Path => field.is_none(),
                Role::Word => true,
            };
            let visibility = field.map_or(model[item].visibility, |at| model[item].fields()[at].visibility);
            if fits && can_see(model, scope, item, visibility) {
                touched.push(Touch { item, field, role, span, by });
                // Naming a type is enough to build or match it, as far as its fields can be seen.
                let variants =
                    if field.is_none() && model[item].function().is_none() { model.variants(item) } else { Vec::new() };
                for item in variants {
                    let fields = model[item].fields().iter().enumerate();
                    let visible = fields.filter(|(_, field)| can_see(model, scope, item, field.visibility));
                    touched.extend(visible.map(|(at, _)| Touch { item, field: Some(at), role, span, by }));
                }
            }
        }
    }
    touched
}
