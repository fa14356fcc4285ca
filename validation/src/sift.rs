//! Finds the bad items in a batch with few trials.

use alloctune_analysis::Span;
use serde::{Deserialize, Serialize};

use crate::Error;

/// Why a fix was dropped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reason {
    /// A clause such as "it draws a new warning".
    pub text: String,
    /// Whether it will hold for as long as the code stays the same, and so is worth remembering.
    pub lasting: bool,
}

impl Reason {
    /// A reason that lies in the code.
    pub fn lasting(text: impl Into<String>) -> Reason {
        Reason { text: text.into(), lasting: true }
    }

    /// A reason that lies in the flags or the machine.
    pub fn passing(text: impl Into<String>) -> Reason {
        Reason { text: text.into(), lasting: false }
    }
}

/// Why a trial failed.
#[derive(Clone, Debug)]
pub struct Objection {
    /// Given to the item that bisection ends at.
    pub reason: Reason,
    /// The items that are known to be at fault, by their index in the trial.
    pub culprits: Vec<(usize, Reason)>,
    /// Where the compiler found errors.
    pub places: Vec<Span>,
}

impl Objection {
    /// Blames these items for one reason.
    pub fn to(culprits: impl IntoIterator<Item = usize>, reason: Reason) -> Objection {
        Objection { culprits: culprits.into_iter().map(|index| (index, reason.clone())).collect(), ..reason.into() }
    }
}

impl From<Reason> for Objection {
    fn from(reason: Reason) -> Objection {
        Objection { reason, culprits: Vec::new(), places: Vec::new() }
    }
}

/// A batch after its trials.
#[derive(Clone, Debug)]
pub struct Sifted<T> {
    /// These passed a trial together.
    pub kept: Vec<T>,
    /// These did not.
    pub dropped: Vec<(T, Reason)>,
}

/// Tries each group in turn on top of what has been kept, dropping named culprits and bisecting where none is named.
///
/// `trial` gets the items to try, and how many of them, from the first on, have passed already.
pub fn sift<T: Clone>(
    groups: Vec<Vec<T>>,
    mut trial: impl FnMut(&[T], usize) -> Result<Option<Objection>, Error>,
) -> Result<Sifted<T>, Error> {
    let mut sifted = Sifted { kept: Vec::new(), dropped: Vec::new() };
    let mut pending: Vec<Vec<T>> = groups.into_iter().rev().collect();
    while let Some(mut group) = pending.pop() {
        if group.is_empty() {
            continue;
        }
        let passed = sifted.kept.len();
        let Some(objection) = trial(&[&sifted.kept[..], &group].concat(), passed)? else {
            sifted.kept.append(&mut group);
            continue;
        };
        let mut rest = Vec::new();
        let size = group.len();
        for (index, item) in (passed..).zip(group) {
            match objection.culprits.iter().find(|(culprit, _)| *culprit == index) {
                Some((_, reason)) => sifted.dropped.push((item, reason.clone())),
                None if size == 1 => sifted.dropped.push((item, objection.reason.clone())),
                None => rest.push(item),
            }
        }
        if rest.len() == size {
            pending.push(rest.split_off(size / 2));
        }
        pending.push(rest);
    }
    Ok(sifted)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(size: u32, mut objects: impl FnMut(&[u32]) -> Option<Objection>) -> (Vec<u32>, usize) {
        let mut trials = 0;
        let sifted = sift(vec![(0..size).collect()], |items, _| {
            trials += 1;
            Ok(objects(items))
        });
        let Sifted { kept, dropped } = sifted.unwrap();
        assert_eq!(kept.len() + dropped.len(), size as usize);
        (dropped.into_iter().map(|(item, _)| item).collect(), trials)
    }

    fn bad() -> Objection {
        Reason::lasting("bad").into()
    }

    #[test]
    fn every_subset_of_bad_items_is_found_exactly() {
        for mask in 0..1u32 << 9 {
            let is_bad = |item: &u32| mask >> item & 1 == 1;
            let (dropped, _) = run(9, |items| items.iter().any(is_bad).then(bad));
            assert_eq!(dropped, (0..9).filter(is_bad).collect::<Vec<_>>());
        }
    }

    #[test]
    fn trials_grow_with_the_failures_and_not_with_the_batch() {
        assert_eq!(run(1024, |_| None), (vec![], 1));
        assert_eq!(run(1024, |items| items.contains(&700).then(bad)), (vec![700], 21));
    }

    #[test]
    fn named_culprits_cost_one_more_trial() {
        let (dropped, trials) = run(100, |items| {
            let culprits = (0..items.len()).filter(|&index| items[index] % 40 == 0);
            let culprits: Vec<_> = culprits.map(|index| (index, bad().reason)).collect();
            (!culprits.is_empty()).then(|| Objection { culprits, ..bad() })
        });
        assert_eq!((dropped, trials), (vec![0, 40, 80], 2));
    }

    #[test]
    fn of_two_items_that_fail_only_together_the_later_goes() {
        assert_eq!(run(8, |items| (items.contains(&1) && items.contains(&6)).then(bad)).0, [6]);
    }
}
