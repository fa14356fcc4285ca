//! Decides from time, allocations and peak memory whether a change pays.

use alloctune_profiler::Totals;

use super::statistics::Ratio;

/// How much peak memory may grow.
const PEAK_LIMIT: f64 = 1.2;
/// About what a process holds before its first allocation. Without it, one pool page would double a small peak.
const PROCESS_BYTES: f64 = 2.0 * 1024.0 * 1024.0;
/// One pool page for each slot size, most of which a small program never touches.
const FIRST_PAGES_BYTES: u64 = 32 << 16;
/// Moving code about changes time by this much, so a smaller change says nothing about a fix.
const LAYOUT_NOISE: f64 = 0.01;
/// An interval whose ends are this far apart hides most gains.
const NOISY_WIDTH: f64 = 1.06;
/// The least share of allocations that is worth a change of code.
const LEAST_SAVING: f64 = 0.002;
/// The share that shows a cheaper kind of allocation to be a good guess, where time is too noisy to.
const AMPLE_SAVING: f64 = 0.1;
/// A guess that saves a smaller share of both allocations and bytes is not worth a long race.
const PROMISING_SAVING: f64 = 0.01;

/// A build against an earlier one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Comparison {
    pub(super) time: Ratio,
    /// Before and after, unless the workload's allocations cannot be counted.
    pub(super) heap: Option<(Totals, Totals)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    Gain,
    None,
    Loss,
}

impl Comparison {
    pub(super) fn is_faster(&self) -> bool {
        self.time.high < 1.0 && self.time.middle < 1.0 - LAYOUT_NOISE
    }

    fn saves(&self, share: f64) -> bool {
        self.heap.is_some_and(|(old, new)| (new.allocations as f64) < old.allocations as f64 * (1.0 - share))
    }

    /// Whether it leaves the heap's work nearly as it was, so that any change in time is chance.
    pub(super) fn is_unpromising(&self) -> bool {
        let keeps_bytes =
            |(old, new): (Totals, Totals)| new.bytes as f64 >= old.bytes as f64 * (1.0 - PROMISING_SAVING);
        self.heap.is_some_and(keeps_bytes) && !self.saves(PROMISING_SAVING)
    }

    /// Whether it is more likely faster than slower, and saves many allocations.
    pub(super) fn is_far_leaner(&self) -> bool {
        self.time.middle < 1.0 && self.saves(AMPLE_SAVING)
    }

    /// Where time cannot tell, allocations do.
    pub(super) fn effect(&self) -> Effect {
        match () {
            () if self.time.low > 1.0 && self.time.middle > 1.0 + LAYOUT_NOISE => Effect::Loss,
            () if self.is_faster() => Effect::Gain,
            () if self.saves(LEAST_SAVING) && self.time.middle < 1.0 + 2.0 * LAYOUT_NOISE => Effect::Gain,
            () => Effect::None,
        }
    }

    /// Whether more runs are unlikely to change the effect. Stopping early asks for more than the effect does,
    /// because the interval is looked at after every pair.
    pub(super) fn is_settled(&self) -> bool {
        let Ratio { low, high, .. } = self.time;
        low > 1.0 + LAYOUT_NOISE
            || high < if self.saves(LEAST_SAVING) { 1.0 + 2.0 * LAYOUT_NOISE } else { 1.0 - LAYOUT_NOISE }
            || (low > 1.0 - LAYOUT_NOISE && high < 1.0 + LAYOUT_NOISE)
    }

    /// Whether it is clear that the new build is, or is not, faster by more than noise.
    pub(super) fn has_winner(&self) -> bool {
        !(self.time.low..self.time.high).contains(&(1.0 - LAYOUT_NOISE))
    }

    /// Whether the interval has room for both a real gain and a real loss.
    pub(super) fn is_noisy(&self) -> bool {
        let Ratio { low, high, .. } = self.time;
        low < 1.0 - LAYOUT_NOISE && high > 1.0 + LAYOUT_NOISE && high / low > NOISY_WIDTH
    }

    pub(super) fn is_precise(&self) -> bool {
        self.time.high / self.time.low < 1.0 + 2.0 * LAYOUT_NOISE
    }

    /// "time -8.1% (-9.0% to -7.2%), allocations -31.0%".
    pub(super) fn brief(&self) -> String {
        let Ratio { low, middle, high } = self.time;
        let time = format!("time {} ({} to {})", percent(middle), percent(low), percent(high));
        match self.heap {
            Some((old, new)) => format!("{time}, allocations {}", change(old.allocations, new.allocations)),
            None => time,
        }
    }

    pub(super) fn sentences(&self) -> Vec<String> {
        let Ratio { low, middle, high } = self.time;
        let mut lines =
            vec![format!("CPU time: {} (95% interval {} to {}).", percent(middle), percent(low), percent(high))];
        if let Some((old, new)) = self.heap {
            let (before, after) = (old.allocations, new.allocations);
            lines.push(format!("Allocations: {} ({before} to {after}).", change(before, after)));
            // On a tiny heap, one pool page would read as a leap.
            lines.push(if (old.peak.max(new.peak) as f64) < PROCESS_BYTES {
                format!("Peak heap: {} to {} KiB.", old.peak.div_ceil(1024), new.peak.div_ceil(1024))
            } else {
                format!("Peak heap: {} ({} to {} KiB).", change(old.peak, new.peak), old.peak / 1024, new.peak / 1024)
            });
        }
        lines
    }
}

/// The most bytes that a run held at once.
#[derive(Clone, Copy)]
pub(super) struct Peak {
    pub(super) heap: u64,
    pub(super) resident: Option<u64>,
}

/// The objection to a peak, if it has grown too much.
pub(super) fn excess_peak(original: Peak, new: Peak) -> Option<String> {
    let reserved = new.heap.saturating_sub(original.heap);
    // Beyond the pool's first pages, room that this input leaves untouched may well be filled by another.
    let resident = original.resident.zip(new.resident).filter(|_| reserved <= FIRST_PAGES_BYTES);
    let growth = resident.map_or(reserved, |(old, new)| new.saturating_sub(old).min(reserved));
    let is_excessive = growth as f64 > (original.heap as f64 + PROCESS_BYTES) * (PEAK_LIMIT - 1.0);
    is_excessive.then(|| format!("it costs memory: peak heap {}", change(original.heap, new.heap)))
}

fn change(old: u64, new: u64) -> String {
    percent(if old == new { 1.0 } else { new as f64 / old.max(1) as f64 })
}

fn percent(ratio: f64) -> String {
    format!("{:+.1}%", (ratio - 1.0) * 100.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn effect(low: f64, high: f64, allocations: u64) -> Effect {
        let totals = |allocations| Totals { allocations, ..Totals::default() };
        let time = Ratio { low, middle: (low + high) / 2.0, high };
        Comparison { time, heap: Some((totals(1000), totals(allocations))) }.effect()
    }

    #[test]
    fn time_decides_where_it_can() {
        assert_eq!(effect(0.96, 0.99, 1100), Effect::Gain);
        assert_eq!(effect(1.01, 1.04, 100), Effect::Loss);
    }

    #[test]
    fn allocations_decide_where_time_cannot() {
        assert_eq!(effect(0.97, 1.03, 900), Effect::Gain);
        assert_eq!(effect(0.97, 1.03, 1000), Effect::None);
        assert_eq!(effect(0.99, 1.11, 900), Effect::None);
    }

    #[test]
    fn many_saved_allocations_count_only_if_time_leans_the_same_way() {
        let totals = |allocations| Totals { allocations, ..Totals::default() };
        let is_far_leaner = |middle: f64, allocations| {
            let time = Ratio { low: middle - 0.03, middle, high: middle + 0.03 };
            Comparison { time, heap: Some((totals(1000), totals(allocations))) }.is_far_leaner()
        };
        assert_eq!(
            [is_far_leaner(0.99, 800), is_far_leaner(1.01, 800), is_far_leaner(0.99, 950)],
            [true, false, false]
        );
    }

    #[test]
    fn a_saving_of_either_allocations_or_bytes_is_promising() {
        let (time, old) =
            (Ratio { low: 0.9, middle: 1.0, high: 1.1 }, Totals { allocations: 1000, bytes: 1000, peak: 0 });
        let is_unpromising = |allocations, bytes| {
            Comparison { time, heap: Some((old, Totals { allocations, bytes, peak: 0 })) }.is_unpromising()
        };
        assert_eq!(
            [is_unpromising(995, 995), is_unpromising(980, 1000), is_unpromising(1000, 980)],
            [true, false, false]
        );
        assert!(!Comparison { time, heap: None }.is_unpromising());
    }

    #[test]
    fn only_a_wide_interval_around_no_change_is_noisy() {
        let is_noisy = |low, high| Comparison { time: Ratio { low, middle: 1.0, high }, heap: None }.is_noisy();
        assert_eq!([is_noisy(0.85, 1.3), is_noisy(0.98, 1.02), is_noisy(0.7, 0.9)], [true, false, false]);
    }

    #[test]
    fn a_peak_may_grow_by_a_fifth_or_by_a_few_pages() {
        let excess =
            |old, new| excess_peak(Peak { heap: old, resident: None }, Peak { heap: new, resident: None }).is_some();
        assert_eq!(
            [excess(100 << 20, 119 << 20), excess(100 << 20, 125 << 20), excess(1000, 200_000)],
            [false, true, false]
        );
    }

    #[test]
    fn untouched_room_is_free_only_up_to_the_pools_first_pages() {
        let original = Peak { heap: 1000, resident: Some(3 << 20) };
        let excess =
            |heap, touched: u64| excess_peak(original, Peak { heap, resident: Some((3 << 20) + touched) }).is_some();
        assert_eq!([excess(1 << 20, 200_000), excess(1 << 20, 600_000), excess(3 << 20, 0)], [false, true, true]);
    }
}
