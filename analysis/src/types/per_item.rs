//! Tables with an entry for each item.

use std::ops::Index;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use thin_vec::ThinVec;

use super::{Notes, Pool, Pooled};
use crate::model::Model;
use crate::tree::{ItemId, UnitId};
use crate::trim::Trim;

/// Something for each item, by unit and then by index.
pub(crate) struct PerItem<T>(Vec<Vec<T>>);

/// The notes on each item. Most items have none, and those share one empty set.
pub(crate) struct NotesPerItem {
    taken: PerItem<Option<Box<Notes>>>,
    empty: Notes,
}

impl<T> Index<ItemId> for PerItem<T> {
    type Output = T;

    fn index(&self, item: ItemId) -> &T {
        &self.0[item.unit.0 as usize][item.index as usize]
    }
}

impl Index<ItemId> for NotesPerItem {
    type Output = Notes;

    fn index(&self, item: ItemId) -> &Notes {
        self.taken[item].as_deref().unwrap_or(&self.empty)
    }
}

impl<T: Pooled + Send> PerItem<T> {
    /// Computes a table in parallel, and keeps the notes that this takes.
    pub fn with_notes(model: &Model, compute: impl Fn(ItemId) -> (T, Notes) + Sync) -> (PerItem<T>, NotesPerItem) {
        let entry = |item: ItemId| {
            let (value, notes) = compute(item);
            (value, packed(notes))
        };
        let of_unit = |unit: UnitId| {
            let items: Vec<ItemId> = model.items_of(unit).collect();
            let (mut values, mut notes): (Vec<T>, Vec<_>) = items.into_par_iter().map(entry).unzip();
            let pool = &mut Pool::default();
            T::share(&mut values, pool);
            notes.iter_mut().flatten().for_each(|notes| share(notes, pool));
            (values, notes)
        };
        let (values, notes) = model.unit_ids().collect::<Vec<UnitId>>().into_par_iter().map(of_unit).unzip();
        (PerItem(values), NotesPerItem { taken: PerItem(notes), empty: Notes::default() })
    }
}

fn share(notes: &mut Notes, pool: &mut Pool) {
    let used = notes.uses.iter_mut().map(|it| &mut it.ty).chain(notes.mentions.iter_mut().map(|it| &mut it.ty));
    used.chain(notes.instances.iter_mut().map(|(_, ty)| ty)).for_each(|ty| *ty = pool.shared(ty));
}

fn packed(mut notes: Notes) -> Option<Box<Notes>> {
    if notes.instances.len() > 1 {
        let mut seen = FxHashSet::with_capacity_and_hasher(notes.instances.len(), Default::default());
        notes.instances.retain(|instance| seen.insert(instance.clone()));
    }
    fn trimmed_length<T>(list: &mut ThinVec<T>) -> usize {
        list.trim();
        list.len()
    }
    let Notes { same, handovers, sendable, mentions, named, uses, sightings, instances, hidden, unresolved, calls } =
        &mut notes;
    let lengths = [
        trimmed_length(same),
        trimmed_length(handovers),
        trimmed_length(sendable),
        trimmed_length(mentions),
        trimmed_length(named),
        trimmed_length(uses),
        trimmed_length(sightings),
        trimmed_length(instances),
        trimmed_length(hidden),
        trimmed_length(unresolved),
        trimmed_length(calls),
    ];
    lengths.iter().any(|&length| length > 0).then(|| Box::new(notes))
}
