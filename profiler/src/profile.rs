//! What a workload allocated, by call in the user's source.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::iter::Sum;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::stored::Stored;
use crate::Totals;

/// The allocations of a run, mapped to source.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// The workloads and their arguments, as the user would write them.
    pub workload: String,
    /// The whole run.
    pub totals: Totals,
    /// The part with none of the user's code on the stack, such as a test harness's.
    pub outside: Counts,
    /// Every call that allocated, in source order.
    pub calls: Vec<Call>,
    /// The places that calls and stacks refer to.
    pub frames: Vec<Frame>,
    /// The text of each file that a frame names, as it was profiled.
    pub sources: BTreeMap<String, String>,
}

impl Stored for Profile {
    const FORMAT: &'static str = "profile";
    const VERSION: u64 = 1;

    fn is_whole(&self) -> bool {
        let known = |frame: &usize| *frame < self.frames.len();
        let whole = |call: &Call| known(&call.frame) && call.stacks.iter().flat_map(|it| &it.callers).all(known);
        self.calls.iter().all(whole) && self.frames.iter().all(|frame| self.sources.contains_key(&frame.file))
    }
}

/// A place in the user's source where a call is made.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Frame {
    /// The path from the workspace's root.
    pub file: String,
    /// The line, counted from 1.
    pub line: u32,
    /// The column in Unicode scalars, counted from 1. A method call is at the method's name.
    pub column: u32,
    /// The function around it.
    pub function: String,
}

/// Exact figures. A reallocation counts towards the call that first allocated the block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// Allocations and reallocations.
    pub allocations: u64,
    /// The bytes that they asked for.
    pub bytes: u64,
    /// The reallocations alone.
    pub reallocations: u64,
    /// The blocks that their thread freed within its next 16 allocations.
    pub short_lived: u64,
    /// The bytes that were live at the run's peak.
    pub at_peak: u64,
}

impl Counts {
    /// The new blocks.
    pub fn blocks(self) -> u64 {
        self.allocations.saturating_sub(self.reallocations)
    }

    /// The figures that budgets limit.
    pub fn totals(self) -> Totals {
        Totals { allocations: self.allocations, bytes: self.bytes, peak: self.at_peak }
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        // One thread's part of the peak is negative if it frees what another allocates.
        self.at_peak = self.at_peak.wrapping_add(other.at_peak);
        self.allocations = self.allocations.saturating_add(other.allocations);
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.reallocations = self.reallocations.saturating_add(other.reallocations);
        self.short_lived = self.short_lived.saturating_add(other.short_lived);
    }
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Counts>>(parts: I) -> Counts {
        let mut sum = Counts::default();
        parts.for_each(|part| sum += part);
        sum
    }
}

/// One call in the user's source, with all that it allocates through std, dependencies and derives.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// An index into [`Profile::frames`].
    pub frame: usize,
    /// Its figures.
    pub counts: Counts,
    /// Sizes as first asked for, ascending, each with the number of blocks that a sample suggests.
    pub sizes: Vec<(u32, u64)>,
    /// The ways to it. Their shares come from a sample, and add up to its allocations.
    pub stacks: Vec<Stack>,
}

/// One way to a call. Recursion is folded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stack {
    /// The function that is called, such as `Box::new`. It is empty if it left no frame.
    pub callee: String,
    /// The user's frames above the call, innermost first, as indices into [`Profile::frames`].
    pub callers: Vec<usize>,
    /// This way's part of the call's allocations.
    pub allocations: u64,
}

/// One line, with every call on it.
#[derive(Clone, Debug)]
pub struct Hotspot<'a> {
    /// The busiest call's place.
    pub frame: &'a Frame,
    /// The sum over the calls.
    pub counts: Counts,
    /// Indices into [`Profile::calls`], the busiest first.
    pub calls: Vec<usize>,
}

impl Profile {
    /// Every line that allocated, the busiest first.
    pub fn hotspots(&self) -> Vec<Hotspot<'_>> {
        let mut lines: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (index, call) in self.calls.iter().enumerate() {
            let frame = &self.frames[call.frame];
            lines.entry((&frame.file, frame.line)).or_default().push(index);
        }
        let hotspot = |mut calls: Vec<usize>| {
            calls.sort_by_key(|&call| Reverse(self.calls[call].counts.allocations));
            let counts = calls.iter().map(|&call| self.calls[call].counts).sum();
            Hotspot { frame: &self.frames[self.calls[calls[0]].frame], counts, calls }
        };
        let mut hotspots: Vec<_> = lines.into_values().map(hotspot).collect();
        hotspots.sort_by_key(|hotspot| Reverse(hotspot.counts.allocations));
        hotspots
    }

    /// The size that a share of these calls' blocks, from 0 to 1, stay within.
    pub fn size_quantile(&self, calls: &[usize], share: f64) -> u32 {
        let mut sizes: Vec<_> = calls.iter().flat_map(|&call| &self.calls[call].sizes).collect();
        sizes.sort();
        let (all, mut seen) = (sizes.iter().map(|(_, blocks)| *blocks as f64).sum::<f64>(), 0.0);
        let reached = sizes.into_iter().find(|(_, blocks)| {
            seen += *blocks as f64;
            seen >= all * share
        });
        reached.map_or(0, |&(size, _)| size)
    }

    /// The allocations of these calls, summed by a feature of their stacks, the most first.
    pub fn tally<'a, K: Ord>(&'a self, calls: &[usize], key: impl Fn(usize, &'a Stack) -> Option<K>) -> Vec<(K, u64)> {
        let mut sums = BTreeMap::new();
        for &call in calls {
            for stack in &self.calls[call].stacks {
                if let Some(key) = key(call, stack) {
                    let sum: &mut u64 = sums.entry(key).or_default();
                    *sum = sum.saturating_add(stack.allocations);
                }
            }
        }
        let mut sums: Vec<_> = sums.into_iter().collect();
        sums.sort_by_key(|&(_, sum)| Reverse(sum));
        sums
    }
}
