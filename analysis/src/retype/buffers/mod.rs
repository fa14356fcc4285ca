//! Changes the type of a family of `Vec` or `String`, as far as that is possible, and converts values at its edges.
//!
//! A family falls into pieces wherever a value is handed over by a move. A piece can change if each of its uses is on
//! the allow-list, and neighbours that can change do so together.

mod consumption;
mod limits;
mod makers;
mod recycle;
mod rewrite;
mod uses;

use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub(crate) use self::rewrite::{Counter, Storage};
use self::uses::{Repair, Screen};
use super::{Kin, Usage, What};
use crate::Span;
use crate::facts::{Code, Facts, Families, Family, FamilyId};
use crate::tree::{ExprId, ItemId};
use crate::types::{Head, Passing, Seam, Ty};

/// What the new type can do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ability {
    /// Grow and change, with a few elements in place.
    Inline,
    /// Be read, by many owners.
    Shared,
    /// All that std's can, which it wraps.
    Recycled,
}

impl Ability {
    /// The last kind of handover at which the new type can be converted.
    fn seam(self) -> Seam {
        if self == Ability::Recycled { Seam::Exact } else { Seam::Move }
    }
}

/// Pieces of one family that change together.
pub(crate) struct Buffers<'a> {
    pub facts: &'a Facts<'a>,
    /// In the order of their ids.
    pub pieces: SmallVec<[&'a Family<'a>; 2]>,
    ability: Ability,
    table: &'a Families<'a>,
    repairs: Vec<(Code<'a>, ExprId, Repair)>,
    /// The values that go straight to a place whose type is written.
    settled: FxHashSet<(ItemId, ExprId)>,
}

impl<'a> Kin<'a> for Buffers<'a> {
    fn facts(&self) -> &'a Facts<'a> {
        self.facts
    }

    fn families(&self) -> &[&'a Family<'a>] {
        &self.pieces
    }

    fn is_member(&self, ty: &Ty) -> bool {
        self.table.of(ty).is_some_and(|piece| self.pieces.binary_search_by_key(&piece.id, |it| it.id).is_ok())
    }
}

impl<'a> Buffers<'a> {
    /// What `find` has to say about each set of pieces that could change to a type with this ability.
    pub fn search<R>(facts: &Facts, ability: Ability, find: impl FnMut(&Buffers) -> Option<R>) -> Vec<R> {
        Buffers::all(facts, &facts.pieces(ability.seam()), ability).iter().filter_map(find).collect()
    }

    fn all(facts: &'a Facts<'a>, pieces: &'a Families<'a>, ability: Ability) -> Vec<Buffers<'a>> {
        let screen = Screen::new(facts, pieces, ability);
        let open: Vec<_> = pieces.all().par_iter().filter_map(|piece| Some((piece, screen.repairs(piece)?))).collect();
        let numbers: FxHashMap<FamilyId, usize> = open.iter().map(|(piece, _)| piece.id).zip(0..).collect();
        let number = |slot| pieces.of_slot(slot).and_then(|piece| numbers.get(&piece.id).copied());
        let handovers = || {
            let all = facts.inferred.notes().flat_map(|(owner, it)| it.handovers.iter().map(move |it| (owner, it)));
            all.filter(|(_, it)| it.seam <= ability.seam())
        };
        let mut sets: UnionFind<usize> = UnionFind::new(open.len());
        for (from, to) in handovers().filter_map(|(_, it)| number(it.from).zip(number(it.to))) {
            sets.union(from, to);
        }
        let is_written: Vec<bool> =
            open.iter().map(|(piece, _)| piece.mentions.iter().any(|(_, it)| it.written.is_some())).collect();
        let empty = || Buffers {
            facts,
            pieces: SmallVec::new(),
            ability,
            table: pieces,
            repairs: Vec::new(),
            settled: FxHashSet::default(),
        };
        let mut all: Vec<Buffers> = open.iter().map(|_| empty()).collect();
        for (at, (piece, repairs)) in open.into_iter().enumerate() {
            let buffers = &mut all[sets.find(at)];
            buffers.pieces.push(piece);
            buffers.repairs.extend(repairs);
        }
        for (owner, handover) in handovers() {
            let Some(code) = facts.code(owner) else { continue };
            let (value, from, to) = (code.body.value_of(handover.expr), number(handover.from), number(handover.to));
            let Some(buffers) = from.or(to).map(|inside| &mut all[sets.find(inside)]) else { continue };
            buffers.settled.extend(to.filter(|&to| is_written[to]).map(|_| (owner, value)));
            let repair = match (from, to, handover.passing) {
                (Some(_), Some(_), _) => continue,
                (None, _, Passing::Moved) => Repair::Enter,
                (_, _, Passing::Moved) => Repair::Leave,
                (_, to, Passing::ToFunction) => Repair::Call { enters: to.is_some() },
                (_, to, Passing::Optional) => Repair::Map { enters: to.is_some() },
                (None, _, Passing::Lent { is_mutable, is_implicit }) => Repair::Adopt { is_mutable, is_implicit },
                (_, _, Passing::Lent { is_mutable, .. }) => Repair::Lend { is_mutable },
            };
            buffers.repairs.push((code, value, repair));
        }
        all.retain(|buffers| buffers.types().next().is_some());
        all.iter_mut().for_each(Buffers::drop_round_trips);
        all
    }

    /// A value that would be converted and converted back stays as it is.
    fn drop_round_trips(&mut self) {
        self.repairs.sort_by_key(|&(code, expr, repair)| (code.owner, std::cmp::Reverse(expr), repair));
        self.repairs.dedup_by_key(|&mut (code, expr, repair)| (code.owner, expr, repair));
        let with = |wanted: Repair| -> FxHashSet<(ItemId, ExprId)> {
            self.repairs.iter().filter(|it| it.2 == wanted).map(|(code, expr, _)| (code.owner, *expr)).collect()
        };
        let (entering, leaving) = (with(Repair::Enter), with(Repair::Leave));
        self.repairs.retain(|&(code, expr, repair)| {
            let is_both = entering.contains(&(code.owner, expr)) && leaving.contains(&(code.owner, expr));
            !is_both || !matches!(repair, Repair::Enter | Repair::Leave)
        });
    }

    pub fn is_text(&self) -> bool {
        self.pieces[0].name == "String"
    }

    /// The most telling spelling of the type.
    pub fn ty(&self) -> &'a Ty {
        let is_named = |ty: &&Ty| !ty.any(&|part| matches!(part.head, Head::Unknown | Head::Param(_)));
        self.types().find(is_named).or(self.types().next()).unwrap_or(const { &Ty::UNKNOWN })
    }

    fn has_repair(&self, code: Code, expr: ExprId, repair: Repair) -> bool {
        let key = (code.owner, std::cmp::Reverse(expr), repair);
        self.repairs.binary_search_by_key(&key, |it| (it.0.owner, std::cmp::Reverse(it.1), it.2)).is_ok()
    }

    /// The clones that may run often, and whose copy keeps the new type.
    pub fn clones(&self) -> Vec<(Code<'a>, ExprId)> {
        let mut clones: Vec<(Code, ExprId)> = self.pieces.iter().flat_map(|it| self.facts.clones_of(it)).collect();
        clones.sort_by_key(|(code, expr)| (code.owner, *expr));
        clones.dedup_by_key(|(code, expr)| (code.owner, *expr));
        clones.retain(|&(code, expr)| !self.has_repair(code, expr, Repair::Leave));
        clones
    }

    /// The expressions that may often make a value, and can make it in the new type at once.
    pub fn creations(&self) -> Vec<(Code<'a>, ExprId)> {
        let creates = |usage: &Usage| {
            matches!(usage.what, What::Own("new" | "with_capacity") | What::Trait("From" | "FromIterator" | "Default"))
        };
        let native = self.usages().filter(creates).filter_map(|usage| usage.at);
        let native = native.map(|(code, expr)| (code, code.call_of(expr).map_or(expr, |(call, _)| call)));
        let is_direct = if self.ability == Ability::Recycled { makers::is_direct } else { rewrite::is_direct };
        let entering =
            self.repairs.iter().filter(|it| matches!(it.2, Repair::Enter | Repair::Empty) && is_direct(it.0, it.1));
        let all = native.chain(entering.map(|&(code, expr, _)| (code, expr)));
        all.filter(|&(code, expr)| code.may_run_often(expr)).collect()
    }

    /// The calls that may make a value grow.
    fn growths(&self) -> impl Iterator<Item = (Code<'a>, ExprId)> {
        let grows = |usage: &Usage| {
            matches!(usage.what, What::Own("push" | "push_str" | "extend_from_slice") | What::Trait("Extend" | "Write"))
        };
        self.usages().filter(grows).filter_map(|usage| usage.at).filter(|(code, expr)| code.call_of(*expr).is_none())
    }

    /// The expressions that may allocate for the values, unless they seldom do or another type would not save that.
    pub fn allocations(&self) -> Option<Vec<Span>> {
        let often: Vec<(Code, ExprId)> = self.creations().into_iter().chain(self.clones()).collect();
        if often.is_empty() || self.field().is_none() && self.often_leaves() {
            return None;
        }
        Some(often.into_iter().chain(self.growths()).filter_map(|(code, expr)| code.site(expr)).collect())
    }

    /// Whether values often move on as std's type. A recycled one does so for nothing, and it counts only where half of
    /// the functions that handle the values do that.
    fn often_leaves(&self) -> bool {
        let leaving = self.repairs.iter().filter(|&&(code, expr, it)| it == Repair::Leave && code.may_run_often(expr));
        let leaving: FxHashSet<ItemId> = leaving.map(|(code, ..)| code.owner).collect();
        let handling = || {
            let model = self.facts.model;
            let owners = self.pieces.iter().flat_map(|piece| &piece.uses).map(|&(owner, _)| owner);
            let shipped = owners.filter(|&it| !model.is_test_code(it.unit, model[it].span));
            shipped.chain(leaving.iter().copied()).collect::<FxHashSet<ItemId>>().len()
        };
        !leaving.is_empty() && (self.ability != Ability::Recycled || 2 * leaving.len() >= handling())
    }
}
