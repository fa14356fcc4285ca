//! What is known about the whole workspace once its types are inferred. Rules read nothing else.

mod buffers;
mod callers;
mod calls;
mod cells;
mod clones;
mod code;
mod copies;
mod demand;
mod effects;
mod exports;
mod families;
mod flow;
mod holders;
mod instances;
mod iterators;
mod layout;
mod loans;
mod panics;
mod properties;
mod refusals;
mod room;
mod settled;
mod sightings;
mod threads;
mod unresolved;
mod values;
mod wholes;

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

pub(crate) use self::buffers::{Copied, RECASINGS};
pub(crate) use self::calls::{CallGraph, Frequency};
pub(crate) use self::code::{Code, Place};
pub(crate) use self::demand::Demand;
use self::exports::Exports;
pub(crate) use self::families::{Families, Family, FamilyId};
use self::instances::Instances;
pub(crate) use self::layout::WORD;
pub(crate) use self::loans::Extent;
pub(crate) use self::panics::Risk;
pub(crate) use self::room::Interest;
use self::sightings::Sightings;
pub(crate) use self::values::Stable;
pub(crate) use self::wholes::COPED_WITH_BY_WHOLES;
use crate::infer::{Typed, infer};
use crate::model::Model;
use crate::tree::{CrateId, ItemId, Name};
use crate::types::{Fixity, Notes, NotesPerItem, PerItem, Seam, Types};
use crate::{Options, Span, TargetKind, Workspace};

/// The output of inference, which the facts borrow from.
pub(crate) struct Inferred<'a> {
    pub types: Types<'a>,
    pub typed: PerItem<Typed>,
    /// The notes on each item's declaration.
    pub declared: NotesPerItem,
    /// The notes on what each item does.
    pub done: NotesPerItem,
}

impl<'a> Inferred<'a> {
    pub fn new(model: &'a Model) -> Inferred<'a> {
        let (types, declared) = Types::new(model);
        let starts: Vec<u32> = model
            .units
            .iter()
            .scan(0, |next, unit| Some(std::mem::replace(next, *next + unit.items.len() as u32)))
            .collect();
        let (typed, done) = PerItem::with_notes(model, |item| match item.is_std() {
            true => Default::default(),
            false => infer(&types, item, starts[item.unit.0 as usize] + item.index),
        });
        Inferred { types, typed, declared, done }
    }

    /// The workspace's own items.
    pub fn items(&self) -> impl Iterator<Item = ItemId> {
        self.types.model.items().filter(|item| !item.is_std())
    }

    /// All notes, each with the item that it is about.
    pub fn notes(&self) -> impl Iterator<Item = (ItemId, &Notes)> {
        self.items().flat_map(|item| [(item, &self.declared[item]), (item, &self.done[item])])
    }
}

pub(crate) struct Facts<'a> {
    pub workspace: &'a Workspace,
    pub options: &'a Options,
    pub model: &'a Model,
    pub types: &'a Types<'a>,
    pub inferred: &'a Inferred<'a>,
    pub exports: Exports,
    pub calls: CallGraph,
    pub families: Families<'a>,
    clones: OnceLock<clones::Clones>,
    crossings: OnceLock<threads::Crossings>,
    instances: Instances,
    sightings: Sightings,
    /// The impls of `GlobalAlloc`.
    allocators: Vec<ItemId>,
    touched: Vec<unresolved::Touch>,
    callers: OnceLock<callers::CallersByFunction>,
    holders: OnceLock<holders::Holders>,
    room_observers: OnceLock<room::RoomObservers>,
    walks: OnceLock<iterators::Walks>,
    outlives_panics: OnceLock<bool>,
    users: OnceLock<layout::Users>,
    impure: OnceLock<effects::Impure>,
    /// The words in each crate's item-level macro calls that could not be expanded.
    unseen_words: OnceLock<FxHashSet<(CrateId, Name)>>,
}

impl<'a> Facts<'a> {
    pub fn new(workspace: &'a Workspace, options: &'a Options, inferred: &'a Inferred<'a>) -> Facts<'a> {
        let (types, model) = (&inferred.types, inferred.types.model);
        let (families, (exports, instances, sightings, calls, touched)) = rayon::join(
            || Families::new(inferred, None),
            || {
                let guesses = unresolved::guesses(inferred);
                let exports = Exports::new(inferred, &guesses.touched, options.closed_world);
                let (calls, (sightings, instances)) = rayon::join(
                    || CallGraph::new(inferred, &exports, &guesses),
                    || {
                        let instances = Instances::new(inferred, &exports, &guesses.touched);
                        (Sightings::new(inferred, &instances, &exports), instances)
                    },
                );
                (exports, instances, sightings, calls, guesses.touched)
            },
        );
        let mut facts = Facts {
            workspace,
            options,
            model,
            types,
            inferred,
            exports,
            calls,
            families,
            clones: OnceLock::new(),
            crossings: OnceLock::new(),
            instances,
            sightings,
            touched,
            callers: OnceLock::new(),
            allocators: types.all_impls(model.std_item("GlobalAlloc")).collect(),
            holders: OnceLock::new(),
            room_observers: OnceLock::new(),
            walks: OnceLock::new(),
            outlives_panics: OnceLock::new(),
            users: OnceLock::new(),
            impure: OnceLock::new(),
            unseen_words: OnceLock::new(),
        };
        facts.families.restrict(inferred, &facts.exports, &facts.touched, &facts.sightings);
        for whole in facts.wholes() {
            facts.families.unite(&whole);
        }
        facts
    }

    /// The families, cut apart at each handover up to this seam.
    pub fn pieces(&self, cut: Seam) -> Families<'a> {
        let mut pieces = Families::new(self.inferred, Some(cut));
        pieces.restrict(self.inferred, &self.exports, &self.touched, &self.sightings);
        self.refused_types().into_iter().for_each(|(ty, place)| pieces.fix(ty, Fixity::Refused, place));
        pieces
    }

    /// Whether the code at `span` in `item` exists only for the unit tests of a target that is not itself a test.
    pub fn is_test_only(&self, item: ItemId, span: Span) -> bool {
        self.model.crate_of(item.unit).kind != TargetKind::Test && self.model.is_test_code(item.unit, span)
    }

    /// The body of a function or constant, with its types.
    pub fn code(&self, owner: ItemId) -> Option<Code<'_>> {
        Some(Code { facts: self, owner, body: self.model[owner].body()?, typed: &self.inferred.typed[owner] })
    }
}
