//! The values that may be seen by another thread, or must be able to.
//!
//! The compiler refuses an `Rc` wherever the workspace asks for `Send` or `Sync`, so there a guess is enough. It cannot
//! check unsafe code or the users of a library, so there anything that is not known counts.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Code, Facts, Family};
use crate::tree::{Expr, ExprId, ItemId, ItemKind};
use crate::types::{Bound, Head, Sight, Slot, Ty};
use crate::{Blocker, Span};

const SENT: &str = "another thread may see it";
const EXPORTED: &str = "users may send what holds it to another thread";
const UNCHECKED: &str = "unsafe code may take it to another thread";

#[derive(Default)]
pub(super) struct Crossings {
    slots: FxHashMap<Slot, Blocker>,
    /// Unsafe code that shares something whose contents are not known.
    anything: Option<Blocker>,
}

struct Search<'a> {
    facts: &'a Facts<'a>,
    found: Crossings,
    seen: FxHashSet<Ty>,
    /// Why a closure or a future crosses that cannot be traced to its source, and so may be any of them.
    untraced: Option<Blocker>,
}

impl Search<'_> {
    /// Marks all that a value owns or points to.
    fn reach(&mut self, ty: &Ty, why: &Blocker) {
        let facts = self.facts;
        let mut queue = vec![ty.clone()];
        while let Some(part) = queue.pop() {
            if !self.seen.insert(part.clone()) {
                continue;
            }
            let is_iterator = matches!(facts.types.std_name(&part), Some("Iter" | "Peekable"));
            let hides_captures = is_iterator || matches!(part.head, Head::Closure | Head::Opaque(_));
            if why.reason == UNCHECKED && (hides_captures || matches!(part.head, Head::Unknown | Head::Dyn(_))) {
                self.found.anything.get_or_insert_with(|| why.clone());
            }
            if hides_captures {
                self.untraced.get_or_insert_with(|| why.clone());
            }
            if part.slot.is_some() {
                self.found.slots.entry(part.slot).or_insert_with(|| why.clone());
            }
            match part.head {
                Head::Fn => {}
                Head::Adt(adt) if !adt.is_std() && why.reason != UNCHECKED && facts.is_bound_to_thread(&part) => {}
                Head::Param(param) => queue.extend(facts.instances.of(param).into_iter().cloned()),
                // The declared fields are enough, since the arguments are followed too.
                Head::Adt(adt) if !adt.is_std() => {
                    for variant in facts.model.variants(adt) {
                        let fields = facts.types.signatures[variant].inputs.iter();
                        queue.extend(fields.filter(|field| !matches!(field.head, Head::Param(_))).cloned());
                        // A type from another crate hides its arguments.
                        let named = facts.inferred.declared[variant].named.iter();
                        queue.extend(named.map(|(it, _)| facts.types.signatures[*it].output.clone()));
                    }
                    queue.extend_from_slice(part.args());
                }
                _ => queue.extend_from_slice(part.args()),
            }
        }
    }

    /// Marks a value, or what it captures if it is a closure or a future that is written in place.
    fn reach_value(&mut self, code: Code, expr: ExprId, why: &Blocker) {
        if !matches!(code.body[expr], Expr::Closure(_)) {
            return self.reach(&code.typed[expr], why);
        }
        let is_future = matches!(code.typed[expr].head, Head::Opaque(_));
        let is_held = |inner: &ExprId| {
            *inner != expr
                && (is_future || code.body.local(*inner).is_some_and(|it| !code.is_declared_within(it, expr)))
        };
        code.body.subtree(expr).filter(is_held).for_each(|inner| self.reach(&code.typed[inner], why));
        code.typed[expr].args().last().inspect(|result| self.reach(result, why));
    }

    fn reach_body(&mut self, code: Code, why: &Blocker) {
        let locals = code.locals().map(|local| &code.typed[local]);
        code.exprs().map(|expr| &code.typed[expr]).chain(locals).for_each(|ty| self.reach(ty, why));
    }

    fn unchecked(&mut self) {
        let (facts, model) = (self.facts, self.facts.model);
        for item in facts.inferred.items() {
            let signature = &facts.types.signatures[item];
            if signature.implements.as_ref().is_some_and(|bound| is_thread_trait(facts, bound)) {
                self.reach(&signature.output, &Blocker::new(UNCHECKED, model[item].span));
            }
        }
        for (span, words) in model.units.iter().flat_map(|unit| &unit.opaque) {
            if words.iter().any(|word| word == "unsafe") && words.iter().any(|word| word == "Send" || word == "Sync") {
                self.found.anything.get_or_insert(Blocker::new(UNCHECKED, *span));
            }
        }
        for (sight, reason) in [(Sight::Bytes, UNCHECKED), (Sight::Address, SENT)] {
            for (_, sighting) in facts.sightings.0.iter().filter(|(_, it)| it.sight == sight) {
                self.reach(&sighting.ty, &Blocker::new(reason, sighting.span));
            }
        }
    }

    fn declared(&mut self, item: ItemId, objects: &FxHashSet<Option<ItemId>>) {
        let (facts, signature) = (self.facts, &self.facts.types.signatures[item]);
        let (sent, exported) = (Blocker::new(SENT, facts.model[item].name_span), facts.exports.contains(item));
        let is_static = matches!(facts.model[item].kind, ItemKind::Const { is_static: true, .. })
            && facts.types.std_name(&signature.output) != Some("LocalKey");
        let is_object = signature
            .implements
            .as_ref()
            .is_some_and(|bound| demands_thread(facts, bound) || (bound.of.is_some() && objects.contains(&bound.of)));
        if is_static || is_object {
            self.reach(&signature.output, &sent);
        }
        // The instances of a type's own parameters are reached through the type.
        for bound in signature.bounds.iter().filter(|bound| demands_thread(facts, bound)) {
            self.reach(&bound.args[0], &sent);
        }
        let is_async = facts.model[item].function().is_some_and(|function| function.is_async);
        let leaks = exported && (is_async || !facts.inferred.done[item].hidden.is_empty());
        if let Some(code) = facts.code(item).filter(|_| leaks) {
            self.reach_body(code, &Blocker::new(EXPORTED, sent.span));
        }
    }

    fn passed(&mut self, code: Code, expr: ExprId) {
        let (facts, why) = (self.facts, || Blocker::new(SENT, code.span(expr)));
        let demands = |callee: ItemId| {
            let owners = [Some(callee), facts.model[callee].parent].into_iter().flatten();
            callee.is_std()
                && owners.flat_map(|it| &facts.types.signatures[it].bounds).any(|it| is_thread_trait(facts, it))
        };
        let (is_sent, skipped) = match (&code.body[expr], code.callee(expr)) {
            (Expr::Call { callee, .. }, Some(function)) => (demands(function), Some(*callee)),
            (Expr::Method(call), Some(function)) => (demands(function), Some(call.receiver)),
            (Expr::Call { callee, .. }, None) => (matches!(code.body[*callee], Expr::Path(_)), Some(*callee)),
            (Expr::Method(call), None) => {
                (call.name.starts_with("spawn") || facts.model.may_see_foreign_trait(call.scope), None)
            }
            (other, _) => (matches!(other, Expr::Opaque(_)), None),
        };
        if is_sent {
            let values = code.body.children(expr).filter(|&child| Some(child) != skipped);
            values.for_each(|value| self.reach_value(code, value, &why()));
        }
    }

    /// Marks what any closure, future or iterator holds.
    fn all_captures(&mut self, why: &Blocker) {
        let facts = self.facts;
        for code in facts.inferred.items().filter_map(|item| facts.code(item)) {
            let is_async = facts.model[code.owner].function().is_some_and(|function| function.is_async);
            if is_async || !facts.inferred.done[code.owner].hidden.is_empty() {
                self.reach_body(code, why);
            }
            let closures = code.exprs().filter(|&expr| matches!(code.body[expr], Expr::Closure(_)));
            closures.for_each(|closure| self.reach_value(code, closure, why));
        }
    }
}

fn is_thread_trait(facts: &Facts, bound: &Bound) -> bool {
    matches!(bound.of.and_then(|of| facts.model.std_name(of)), Some("Send" | "Sync"))
}

/// Whether the trait, or one of its supertraits, is `Send` or `Sync`.
fn demands_thread(facts: &Facts, bound: &Bound) -> bool {
    let mut all = Vec::new();
    facts.types.elaborate(bound.clone(), &mut all);
    all.iter().any(|it| is_thread_trait(facts, it))
}

impl Facts<'_> {
    /// Whether the type owns an `Rc` in every configuration, and so is neither `Send` nor `Sync` as it is.
    fn is_bound_to_thread(&self, ty: &Ty) -> bool {
        let own = ty.adt().map_or(ty, |adt| &self.types.signatures[adt].output);
        let is_certain = |family: &Family| {
            let is_gated = |item: ItemId, span: Span| self.model.conditions(item.unit, span).next().is_some();
            let mut written = family.mentions.iter().filter(|(item, _)| self.model[*item].function().is_none());
            let mut fields = family.fields.iter().map(|&(item, at)| (item, self.model[item].fields()[at].span));
            !written.any(|(item, it)| is_gated(*item, it.name.span)) && !fields.any(|(item, span)| is_gated(item, span))
        };
        let parts = self.closure_of(&Ty::new(Head::Tuple, self.types.field_types(own)), |part| match part.head {
            Head::Adt(adt) if !adt.is_std() => Vec::new(),
            Head::Adt(_) | Head::Tuple => part.args().iter().filter(|it| it.adt().is_some()).cloned().collect(),
            _ => Vec::new(),
        });
        parts.iter().filter_map(|part| self.families.of(part)).any(|family| family.name == "Rc" && is_certain(family))
    }

    fn find_crossings(&self) -> Crossings {
        let mut search =
            Search { facts: self, found: Crossings::default(), seen: FxHashSet::default(), untraced: None };
        search.unchecked();
        self.exports.types.iter().for_each(|(ty, span)| search.reach(ty, &Blocker::new(EXPORTED, *span)));
        let written = self.inferred.notes().flat_map(|(item, notes)| notes.sendable.iter().map(move |&of| (item, of)));
        let written: Vec<(ItemId, Option<ItemId>)> = written.collect();
        let objects = written.iter().map(|&(_, of)| of).collect();
        for item in self.inferred.items() {
            search.declared(item, &objects);
            self.code(item).inspect(|code| code.exprs().for_each(|expr| search.passed(*code, expr)));
        }
        let holds_captures = |of: Option<ItemId>| of.is_none_or(|of| of.is_std() && self.model[of].name != "Error");
        let object: Option<Span> =
            written.iter().find(|(_, of)| holds_captures(*of)).map(|(item, _)| self.model[*item].name_span);
        if let Some(why) = search.untraced.take().or(object.map(|span| Blocker::new(SENT, span))) {
            search.all_captures(&why);
        }
        search.found
    }

    /// Why a family's values must stay `Send` and `Sync`, if they must.
    pub fn crossing(&self, family: &Family) -> Option<&Blocker> {
        let crossings = self.crossings.get_or_init(|| self.find_crossings());
        family.slots().find_map(|slot| crossings.slots.get(&slot)).or(crossings.anything.as_ref())
    }
}
