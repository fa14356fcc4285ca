//! Families: the fields, locals, parameters and results that one pointer, buffer or hash table flows through.

use std::ops::Index;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;
use thin_vec::ThinVec;

use super::Inferred;
use super::exports::Exports;
use super::sightings::Sightings;
use super::unresolved::Touch;
use crate::infer::Link;
use crate::model::Model;
use crate::tree::{Body, Expr, ItemId, ItemKind};
use crate::types::{Fixity, Handover, Head, Mention, Passing, Role, Seam, Sight, Slot, SlotUse, Ty, UseKind};
use crate::{Blocker, Peer, Span, TargetKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct FamilyId(u32);

pub(crate) struct Family<'a> {
    pub id: FamilyId,
    /// The name of its type in std. An `Rc` stands for its `Weak` too.
    pub name: &'a str,
    /// Each with the item that it is in.
    pub mentions: ThinVec<(ItemId, &'a Mention)>,
    pub uses: Vec<(ItemId, &'a SlotUse)>,
    /// The fields that hold it, however deep in their type: a struct or variant, and an index.
    pub fields: ThinVec<(ItemId, usize)>,
    /// Whether the exported API spells it.
    pub is_exported: bool,
    /// Whether it is all of the pointers to one type that meet unknown code.
    pub is_whole: bool,
    /// Each reason why its type may not be able to change, with the first place that gives it.
    fixities: ThinVec<(Fixity, Span)>,
}

impl<'a> Family<'a> {
    fn empty(id: FamilyId, name: &'a str) -> Family<'a> {
        let (mentions, uses, fields, fixities) = Default::default();
        Family { id, name, mentions, uses, fields, is_exported: false, is_whole: false, fixities }
    }

    /// Its type at each use, and wherever it is written in full.
    pub fn types(&self) -> impl Iterator<Item = &'a Ty> {
        self.mentions
            .iter()
            .map(|(_, it)| &it.ty)
            .filter(|ty| !ty.any(&|part| part.head == Head::Omitted))
            .chain(self.uses.iter().map(|(_, it)| &it.ty))
    }

    /// The field that stands for it, which is a library's if there is one.
    pub fn main_field(&self, model: &Model) -> Option<(ItemId, usize)> {
        self.fields.iter().copied().min_by_key(|(owner, _)| model.crate_of(owner.unit).kind != TargetKind::Lib)
    }

    /// Each place where the source names its type.
    pub fn names(&self) -> Vec<Span> {
        self.mentions.iter().map(|(_, it)| it.name.span).collect()
    }

    /// Each of its slots, some of them more than once.
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.mentions.iter().map(|(_, it)| it.ty.slot).chain(self.uses.iter().map(|(_, it)| it.ty.slot))
    }

    fn fix(&mut self, reason: Fixity, span: Span) {
        if !self.has(reason) {
            self.fixities.push((reason, span));
        }
    }

    pub fn has(&self, reason: Fixity) -> bool {
        self.fixities.iter().any(|(it, _)| *it == reason)
    }

    /// The crates whose traits a new type needs.
    pub fn peers(&self) -> impl Iterator<Item = Peer> {
        [Peer::Serde, Peer::Arbitrary].into_iter().filter(|&peer| self.has(peer.into()))
    }

    pub fn is_fixed(&self) -> bool {
        !self.fixities.is_empty()
    }

    /// Whether other code may well need exactly this type.
    pub fn may_be_needed(&self) -> bool {
        self.may_be_needed_beyond(&[])
    }

    /// The same, for reasons other than those that a new type `copes` with.
    pub fn may_be_needed_beyond(&self, copes: &[Fixity]) -> bool {
        self.fixities.iter().any(|(it, _)| it.may_be_needed() && !copes.contains(it))
    }

    /// Its `impl`s can follow it to a new type. Callers whose types are not known go on with std's, so that is worth
    /// a try only where a field needs it.
    pub fn following_impls(&self) -> &'static [Fixity] {
        if self.fields.is_empty() { &[] } else { &[Fixity::Converted, Fixity::Extended] }
    }

    /// The first reason why its type cannot change to one that `copes` with some reasons.
    pub fn blocker(&self, copes: &[Fixity]) -> Result<(), Blocker> {
        let first = self.fixities.iter().find(|(it, _)| !copes.contains(it));
        first.map_or(Ok(()), |&(reason, span)| Err(Blocker::new(reason.reason(), span)))
    }
}

pub(crate) struct Families<'a> {
    all: Vec<Family<'a>>,
    /// The index of each slot's family.
    by_slot: FxHashMap<Slot, u32>,
}

impl<'a> Index<FamilyId> for Families<'a> {
    type Output = Family<'a>;

    fn index(&self, id: FamilyId) -> &Family<'a> {
        &self.all[id.0 as usize]
    }
}

/// Pairs the boxes of one type in the variants of an enum. A person would change all the operands of a tree, or none.
fn sibling_boxes(inferred: &Inferred) -> Vec<(Slot, Slot)> {
    let (types, mut pairs) = (&inferred.types, Vec::new());
    for adt in inferred.items().filter(|&item| matches!(types.model[item].kind, ItemKind::Enum(_))) {
        let mut first: FxHashMap<ItemId, Slot> = FxHashMap::default();
        for field in types.model[adt].members().iter().flat_map(|&variant| &types.signatures[variant].inputs) {
            field.walk(&mut |part| {
                let pointee = part.arg(0).adt().filter(|it| !it.is_std() && types.std_name(part) == Some("Box"));
                pairs.extend(pointee.map(|pointee| (*first.entry(pointee).or_insert(part.slot), part.slot)));
            });
        }
    }
    pairs
}

/// Whether a value in a macro's definition can be followed by `into()`, which needs a place that settles its type.
fn takes_into(inferred: &Inferred, owner: ItemId, handover: &Handover) -> bool {
    let (model, value) = (inferred.types.model, handover.expr);
    let is_stored = |body: &Body| match body.parent(value).map(|parent| &body[parent]) {
        Some(Expr::Call { callee, .. }) => {
            matches!(inferred.typed[owner].link(*callee), Link::Item(it) if model[it].function().is_none())
        }
        Some(Expr::Method(call)) => call.receiver != value && matches!(&*call.name, "insert" | "push" | "push_back"),
        _ => false,
    };
    handover.passing == Passing::Moved
        && model.place_in_macro(owner, value).is_some()
        && (handover.seam == Seam::Move || model[owner].body().is_some_and(is_stored))
}

impl<'a> Families<'a> {
    /// A family ends at each handover up to the seam `cut`, if a conversion can be written there.
    pub(super) fn new(inferred: &'a Inferred<'a>, cut: Option<Seam>) -> Families<'a> {
        let mut numbers: FxHashMap<Slot, u32> = FxHashMap::default();
        let mut names: Vec<&str> = Vec::new();
        for (_, notes) in inferred.notes() {
            let types = notes.mentions.iter().map(|it| &it.ty).chain(notes.uses.iter().map(|it| &it.ty));
            let handed = notes.handovers.iter().flat_map(|it| [(it.from, it.head), (it.to, it.head)]);
            for (slot, head) in types.map(|ty| (ty.slot, ty.head)).chain(handed) {
                numbers.entry(slot).or_insert_with(|| {
                    let name = inferred.types.std_name(&head.into()).unwrap_or_default();
                    names.push(if name == "Weak" { "Rc" } else { name });
                    names.len() as u32 - 1
                });
            }
        }
        let mut sets: UnionFind<u32> = UnionFind::new(names.len());
        let handovers = inferred.notes().flat_map(|(owner, notes)| {
            let is_cut = move |it: &Handover| {
                Some(it.seam) <= cut && inferred.types.model.can_convert(owner, it.expr)
                    || cut == Some(Seam::Exact) && takes_into(inferred, owner, it)
            };
            notes.handovers.iter().filter(move |it| !is_cut(it))
        });
        let same = inferred.notes().flat_map(|(_, notes)| &notes.same).map(|(a, b)| (a, b));
        let siblings = sibling_boxes(inferred);
        for (a, b) in same.chain(handovers.map(|it| (&it.from, &it.to))).chain(siblings.iter().map(|(a, b)| (a, b))) {
            numbers.get(a).zip(numbers.get(b)).map(|(a, b)| sets.union(*a, *b));
        }
        let roots: Vec<u32> = sets.into_labeling();
        let mut all: Vec<Family> = Vec::with_capacity(roots.iter().zip(0..).filter(|&(&root, at)| root == at).count());
        let mut by_root: Vec<Option<FamilyId>> = vec![None; roots.len()];
        let ids: Vec<FamilyId> = (roots.into_iter().zip(names))
            .map(|(root, name)| {
                *by_root[root as usize].get_or_insert_with(|| {
                    let id = FamilyId(all.len() as u32);
                    all.push(Family::empty(id, name));
                    id
                })
            })
            .collect();
        numbers.values_mut().for_each(|number| *number = ids[*number as usize].0);
        let mut families = Families { all, by_slot: numbers };
        families.gather(inferred);
        families
    }

    fn gather(&mut self, inferred: &'a Inferred<'a>) {
        for (item, notes) in inferred.notes() {
            for mention in &notes.mentions {
                self.change(mention.ty.slot, |family| family.mentions.push((item, mention)));
            }
            for used in &notes.uses {
                self.change(used.ty.slot, |family| match used.kind {
                    UseKind::Fixed(reason) => family.fix(reason, used.span),
                    _ => family.uses.push((item, used)),
                });
            }
        }
        for item in inferred.items().filter(|&item| inferred.types.model[item].function().is_none()) {
            for (index, ty) in inferred.types.signatures[item].inputs.iter().enumerate() {
                ty.walk(&mut |part| self.change(part.slot, |family| family.fields.push((item, index))));
            }
        }
    }

    fn change(&mut self, slot: Slot, change: impl FnOnce(&mut Family<'a>)) {
        if let Some(&index) = self.by_slot.get(&slot) {
            change(&mut self.all[index as usize]);
        }
    }

    pub(super) fn fix(&mut self, ty: &Ty, reason: Fixity, span: Span) {
        ty.walk(&mut |part| self.change(part.slot, |family| family.fix(reason, span)));
    }

    /// What a function takes and returns does not lie behind a pointer to it.
    fn fix_pointed_to(&mut self, ty: &Ty, span: Span) {
        self.change(ty.slot, |family| family.fix(Fixity::RawPointer, span));
        if !matches!(ty.head, Head::Dyn(_) | Head::Fn) {
            ty.args().iter().for_each(|arg| self.fix_pointed_to(arg, span));
        }
    }

    /// Adds what only the whole workspace shows.
    pub(super) fn restrict(
        &mut self,
        inferred: &Inferred,
        exports: &Exports,
        touched: &[Touch],
        sightings: &Sightings,
    ) {
        exports.slots.iter().for_each(|&slot| self.change(slot, |family| family.is_exported = true));
        for (alias, ty) in inferred.items().map(|item| (item, &inferred.types.signatures[item].output)) {
            if inferred.types.model.has_twin(alias) {
                self.change(ty.slot, |family| family.fix(Fixity::Conditional, inferred.types.model[alias].name_span));
            }
        }
        for touch in touched {
            let reason = match touch.role {
                Role::Word => Fixity::Macro,
                _ => Fixity::Unresolved,
            };
            let (item, signature) = (&inferred.types.model[touch.item], &inferred.types.signatures[touch.item]);
            let inputs = match touch.field {
                Some(index) => std::slice::from_ref(&signature.inputs[usize::from(index)]),
                None if item.function().is_some() => &signature.inputs,
                None => &[],
            };
            // Any implementor may be the receiver of a method that a trait provides.
            let provider = item.parent.filter(|_| item.body().is_some());
            let blocks = provider.into_iter().flat_map(|of| inferred.types.all_impls(of));
            let receivers = blocks.map(|block| &inferred.types.signatures[block].output);
            inputs.iter().chain([&signature.output]).chain(receivers).for_each(|ty| self.fix(ty, reason, touch.span));
        }
        let is_iterator = |part: &Ty| inferred.types.std_name(part) == Some("Iter");
        for (krate, sighting) in &sightings.0 {
            match sighting.sight {
                // Its name spells what it walks, which the model has forgotten.
                Sight::Identity if sighting.ty.any(&is_iterator) => {
                    let model = inferred.types.model;
                    let is_linked = |owner: &ItemId| model.are_linked(model[owner.unit].krate, *krate);
                    let near = self.all.iter_mut().filter(|family| family.uses.iter().any(|(it, _)| is_linked(it)));
                    near.for_each(|family| family.fix(Fixity::Identity, sighting.span));
                }
                Sight::Identity => self.fix(&sighting.ty, Fixity::Identity, sighting.span),
                Sight::Bytes | Sight::Adopted => self.fix(&sighting.ty, Fixity::Bytes, sighting.span),
                Sight::Address => self.fix_pointed_to(&sighting.ty, sighting.span),
                Sight::Size | Sight::Count => {}
            }
        }
    }

    /// Makes one whole of some families, and leaves all but the first empty.
    pub(super) fn unite(&mut self, parts: &[FamilyId]) {
        let mut whole = Family { is_whole: true, ..Family::empty(parts[0], self[parts[0]].name) };
        for &id in parts {
            let part = std::mem::replace(&mut self.all[id.0 as usize], Family::empty(id, whole.name));
            self.by_slot.extend(part.slots().map(|slot| (slot, whole.id.0)));
            part.fixities.iter().for_each(|&(reason, span)| whole.fix(reason, span));
            whole.mentions.extend(part.mentions);
            whole.uses.extend(part.uses);
            whole.fields.extend(part.fields);
        }
        whole.name = if whole.has(Fixity::Conditional) { "Rc" } else { whole.name };
        self.all[parts[0].0 as usize] = whole;
    }

    pub fn all(&self) -> &[Family<'a>] {
        &self.all
    }

    /// The family of a type's own slot.
    pub fn of(&self, ty: &Ty) -> Option<&Family<'a>> {
        self.of_slot(ty.slot)
    }

    pub fn of_slot(&self, slot: Slot) -> Option<&Family<'a>> {
        self.by_slot.get(&slot).map(|&index| &self.all[index as usize])
    }

    pub fn is_member(&self, ty: &Ty, family: FamilyId) -> bool {
        ty.slot.is_some() && self.by_slot.get(&ty.slot) == Some(&family.0)
    }
}
