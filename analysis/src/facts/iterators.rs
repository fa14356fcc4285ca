//! What becomes of an iterator over a vector or a map, for fixes that put another in the place of std's.
//!
//! A type may name std's. And `zip` asks its first iterator for one element too many, unless both are ones that std
//! can index, so an effect in a `map` before it could tell.

use std::iter::successors;

use super::{Code, Facts, Family, FamilyId};
use crate::Span;
use crate::tree::{CrateId, Expr, ExprId, LoopHead};
use crate::types::{Head, Ty};

/// The calls that make or adapt an iterator, and run none of the user's code for an element.
const SILENT_STEPS: &[&str] =
    &["iter", "iter_mut", "into_iter", "keys", "values", "values_mut", "enumerate", "rev", "copied", "chars", "bytes"];

/// What the whole workspace does that depends on the type of a map's iterator.
pub(super) struct Walks {
    named: Vec<FamilyId>,
    telling_zips: Vec<(CrateId, Span)>,
}

impl<'a> Facts<'a> {
    fn walks(&self) -> &Walks {
        self.walks.get_or_init(|| {
            let is_named =
                |family: &&Family| ["BTreeMap", "HashMap"].iter().any(|map| self.is_iterator_of(family, map));
            let telling_zips = self.inferred.items().filter_map(|owner| self.code(owner)).flat_map(|code| {
                code.exprs().filter(move |&it| code.is_telling_zip(it)).map(move |it| (code.krate(), code.span(it)))
            });
            let named = self.families.all().iter().filter(is_named).map(|family| family.id);
            Walks { named: named.collect(), telling_zips: telling_zips.collect() }
        })
    }

    fn is_iterator_of(&self, family: &Family, map: &str) -> bool {
        family.mentions.iter().any(|(_, it)| self.derives(&it.ty, map))
    }

    /// Each place that names one of the iterators of a `BTreeMap`, or of a `HashMap`, as a family.
    pub fn map_iterators(&self, map: &str) -> impl Iterator<Item = &Family<'a>> {
        self.walks().named.iter().map(|&id| &self.families[id]).filter(move |family| self.is_iterator_of(family, map))
    }

    /// A `zip` in code that is linked with `krate`, which may walk a tree and have an effect for each element.
    pub fn telling_zip(&self, krate: CrateId) -> Option<Span> {
        self.walks().telling_zips.iter().find(|(owner, _)| self.model.are_linked(*owner, krate)).map(|&(_, span)| span)
    }
}

impl Code<'_> {
    fn is_iterator(&self, expr: ExprId) -> bool {
        self.facts.types.std_name(&self.typed[expr]) == Some("Iter") || self.facts.derives(&self.typed[expr], "Adapter")
    }

    fn is_telling_zip(&self, expr: ExprId) -> bool {
        let is_zip = match &self.body[expr] {
            Expr::Method(call) => call.name == "zip",
            Expr::Call { callee, .. } => {
                matches!(&self.body[*callee], Expr::Path(path) if path.segments.last().is_some_and(|it| it.name == "zip"))
            }
            _ => false,
        };
        let operands = || self.body.subtree(expr).filter(|&part| part != expr);
        let is_open = |part: ExprId| {
            let head = self.typed[part].peeled().head;
            self.is_iterator(part)
                || matches!(head, Head::Unknown | Head::Param(_) | Head::Opaque(_) | Head::Dyn(_))
                || self.facts.implements_by_hand(self.typed[part].peeled(), "Iterator")
                || self.facts.implements_by_hand(self.typed[part].peeled(), "IntoIterator")
        };
        let is_tree = |ty: &Ty| self.facts.types.std_name(ty) == Some("BTreeMap");
        let is_std_call = |part: ExprId| self.callee(part).is_some_and(|callee| callee.is_std());
        is_zip
            && operands().any(|part| self.typed[part].any(&is_tree) || is_open(part) && !is_std_call(part))
            && operands().any(|part| is_open(part) && self.std_method(part, SILENT_STEPS).is_none())
    }

    /// The calls from an `into_iter()` on, as long as each is a method of the iterator before it.
    pub fn adapters(&self, into_iter: ExprId) -> Vec<ExprId> {
        let outer = |&inner: &ExprId| {
            let outer = self.body.parent(inner).filter(|_| self.is_iterator(inner))?;
            self.body.method(outer).filter(|call| call.receiver == inner).map(|_| outer)
        };
        successors(Some(into_iter), outer).collect()
    }

    /// Whether the iterator that an `into_iter()` makes is used up on the spot, by no method among `picky` or `zip`.
    pub fn only_steps_through(&self, into_iter: ExprId, picky: &[&str]) -> bool {
        let calls = self.adapters(into_iter);
        let is_used_up = |last: ExprId| {
            self.body.parent(last).is_some_and(|parent| match self.body[parent] {
                Expr::Loop { head: LoopHead::For { over, .. }, .. } => over == last,
                _ => self.std_method(parent, &["extend"]).is_some(),
            })
        };
        let may_go_on = |last: ExprId| self.is_iterator(last) || self.typed[last].head == Head::Unknown;
        calls.last().is_some_and(|&last| !may_go_on(last) || is_used_up(last))
            && calls.iter().all(|&call| self.std_method(call, &["zip"]).or(self.std_method(call, picky)).is_none())
    }
}
