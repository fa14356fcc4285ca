//! The types whose size, address, identity or bytes the program looks at.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::exports::Exports;
use super::instances::Instances;
use super::{Facts, Inferred};
use crate::tree::{CrateId, ItemId};
use crate::types::{Head, Prim, Sight, Sighting, Ty};
use crate::{Blocker, Span, TargetKind};

/// Each sighting with the crate that makes it. A generic one stands once for each type that it is given.
pub(super) struct Sightings(pub Vec<(CrateId, Sighting)>);

impl Sightings {
    pub fn new(inferred: &Inferred, instances: &Instances, exports: &Exports) -> Sightings {
        let model = inferred.types.model;
        let direct = inferred
            .notes()
            .flat_map(|(item, notes)| notes.sightings.iter().map(move |it| (model[item.unit].krate, it.clone())));
        let in_macros = model.units.iter().flat_map(|unit| {
            let sightings = unit.opaque.iter().flat_map(|(span, words)| {
                Sight::named_in(words).map(|sight| Sighting { sight, ty: Ty::UNKNOWN, span: *span })
            });
            sightings.map(|sighting| (unit.krate, sighting))
        });
        let mut queue: Vec<(CrateId, Sighting)> = direct.chain(in_macros).collect();
        queue.reverse();
        let mut seen: FxHashSet<(CrateId, Sight, Ty)> = FxHashSet::default();
        let mut followed: FxHashSet<(CrateId, Sight, Head)> = FxHashSet::default();
        let mut all = Vec::new();
        while let Some((krate, sighting)) = queue.pop() {
            if !seen.insert((krate, sighting.sight, sighting.ty.clone())) {
                continue;
            }
            let mut also = |ty: &Ty| queue.push((krate, Sighting { ty: ty.clone(), ..sighting }));
            // Where a handle lies says nothing of where its value does.
            let is_handle = sighting.sight == Sight::Address
                && matches!(inferred.types.std_name(&sighting.ty), Some("Rc" | "Arc" | "Sc"));
            sighting.ty.walk(&mut |part| match part.head {
                Head::Dyn(_) if is_handle => {}
                Head::Param(_) | Head::Dyn(_) if !followed.insert((krate, sighting.sight, part.head)) => {}
                // What users give to an exported parameter is theirs, and cannot be a private type.
                Head::Param(param) => instances
                    .of(param)
                    .into_iter()
                    .filter(|ty| ty.head != Head::Unknown || !exports.contains(param.owner))
                    .for_each(&mut also),
                Head::Dyn(Some(of)) if !of.is_std() && sighting.sight != Sight::Identity => {
                    inferred.types.all_impls(of).for_each(|block| also(&inferred.types.signatures[block].output));
                }
                Head::Dyn(_) if sighting.sight != Sight::Identity => also(&Ty::UNKNOWN),
                _ => {}
            });
            if !matches!(sighting.ty.head, Head::Param(_) | Head::Dyn(_)) {
                all.push((krate, sighting));
            }
        }
        Sightings(all)
    }
}

fn is_vague(ty: &Ty) -> bool {
    matches!(ty.head, Head::Unknown | Head::Opaque(_) | Head::Closure)
}

impl Facts<'_> {
    /// Where code that is linked with `krate` takes this kind of look at a type that `is_affected`, or at an unknown one.
    pub fn sighting(&self, sight: Sight, krate: CrateId, is_affected: impl Fn(&Ty) -> bool) -> Option<Span> {
        self.first_sighting(sight, krate, |ty| is_vague(ty) || is_affected(ty))
    }

    /// The same, among the types that are known.
    pub fn sighting_of_known(&self, sight: Sight, krate: CrateId, is_affected: impl Fn(&Ty) -> bool) -> Option<Span> {
        self.first_sighting(sight, krate, |ty| !is_vague(ty) && is_affected(ty))
    }

    fn first_sighting(&self, sight: Sight, krate: CrateId, test: impl Fn(&Ty) -> bool) -> Option<Span> {
        let mut linked =
            self.sightings.0.iter().filter(|(owner, it)| it.sight == sight && self.model.are_linked(*owner, krate));
        linked.find(|(_, it)| test(&it.ty)).map(|(_, it)| it.span)
    }

    /// Where the program takes the address of a `ty`, or of something stored in place within one.
    pub fn address_taken_within(&self, ty: &Ty, krate: CrateId) -> Option<Span> {
        let parts = LazyCell::new(|| self.inline_parts(ty));
        let is_part = |seen: &Ty| match seen.head {
            Head::Slice => parts
                .iter()
                .any(|part| matches!(part.head, Head::Array(_) | Head::Slice) && part.arg(0).could_be(seen.arg(0))),
            _ => parts.iter().any(|part| part.head != Head::Unknown && part.could_be(seen)),
        };
        self.sighting(Sight::Address, krate, is_part)
    }

    /// Blocks a change that moves a `str` or a slice, if the program may take its address.
    pub fn keep_contents_in_place(&self, contents: &Ty, krate: CrateId) -> Result<(), Blocker> {
        let bytes = (contents.head == Head::Prim(Prim::Str)).then(|| Ty::new(Head::Slice, [Prim::U8.into()]));
        let taken = [contents].into_iter().chain(&bytes).find_map(|ty| self.address_taken_within(ty, krate));
        taken.map_or(Ok(()), |span| Err(Blocker::new("the address of its elements may be taken", span)))
    }

    /// An allocator written in a program that links `krate`. It sees each allocation that a fix would remove.
    pub fn own_allocator(&self, krate: CrateId) -> Option<Span> {
        let mut linked =
            self.allocators.iter().filter(|block| self.model.are_linked(self.model[block.unit].krate, krate));
        // A test or a bench that counts allocations speaks for itself when it runs.
        let ships = |block: &&ItemId| {
            matches!(self.model.crate_of(block.unit).kind, TargetKind::Bin | TargetKind::Lib)
                || self.model[block.unit].krate == krate
        };
        linked
            .find(|block| ships(block) && !self.is_test_only(**block, self.model[**block].span))
            .map(|&block| self.model[block].span)
    }

    /// Whether anything in the workspace can tell how many owners a counted pointer to `pointee` has.
    pub fn owners_are_counted(&self, pointee: &Ty) -> bool {
        self.sightings.0.iter().any(|(_, it)| it.sight == Sight::Count && it.ty.could_be(pointee))
    }
}
