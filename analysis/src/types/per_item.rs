//! Tables with an entry for each item.

use std::ops::Index;

use rayon::prelude::*;

use super::Notes;
use crate::model::Model;
use crate::tree::ItemId;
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

impl<T: Send> PerItem<T> {
    /// Computes a table in parallel, and keeps the notes that this takes.
    pub fn with_notes(model: &Model, compute: impl Fn(ItemId) -> (T, Notes) + Sync) -> (PerItem<T>, NotesPerItem) {
        let entry = |item: ItemId| {
            let (value, notes) = compute(item);
            (value, packed(notes))
        };
        let units: Vec<Vec<ItemId>> = model.unit_ids().map(|unit| model.items_of(unit).collect()).collect();
        let (values, notes) = units.par_iter().map(|items| items.par_iter().map(|&item| entry(item)).unzip()).unzip();
        (PerItem(values), NotesPerItem { taken: PerItem(notes), empty: Notes::default() })
    }
}

fn packed(mut notes: Notes) -> Option<Box<Notes>> {
    fn trimmed_length<T>(list: &mut Vec<T>) -> usize {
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
