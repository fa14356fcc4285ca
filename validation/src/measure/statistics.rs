//! Estimates how much slower one program is than another, from noisy pairs of runs.

/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.96;

/// New time over old, with its 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ratio {
    /// The lower end.
    pub low: f64,
    /// The estimate.
    pub middle: f64,
    /// The upper end.
    pub high: f64,
}

impl Ratio {
    /// The fewest pairs that give a 95% interval.
    pub const LEAST_PAIRS: usize = 6;

    /// The Hodges-Lehmann estimate and Wilcoxon's signed-rank interval, over the logarithms of each pair's ratio.
    ///
    /// Pairing cancels slow drift, and ranks keep a few disturbed runs from moving the result.
    pub fn of(ratios: &[f64]) -> Ratio {
        let logs: Vec<f64> = ratios.iter().map(|ratio| ratio.ln()).collect();
        let mut means: Vec<f64> =
            logs.iter().enumerate().flat_map(|(index, a)| logs[index..].iter().map(move |b| (a + b) / 2.0)).collect();
        means.sort_by(f64::total_cmp);
        let (pairs, last) = (ratios.len() as f64, means.len() - 1);
        let spread = (pairs * (pairs + 1.0) * (2.0 * pairs + 1.0) / 24.0).sqrt();
        let cut = (means.len() as f64 / 2.0 - 0.5 - Z * spread).max(0.0) as usize;
        let middle = (means[last / 2] + means[last.div_ceil(2)]) / 2.0;
        Ratio { low: means[cut].exp(), middle: middle.exp(), high: means[last - cut].exp() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs with 5% of noise, one in ten of them disturbed by up to 60%.
    fn noisy_ratios(truth: f64, pairs: usize, rng: &mut fastrand::Rng) -> Vec<f64> {
        let mut run = || (1.0 + 0.05 * rng.f64()) * if rng.f64() < 0.1 { 1.0 + 0.6 * rng.f64() } else { 1.0 };
        (0..pairs).map(|_| truth * run() / run()).collect()
    }

    #[test]
    fn the_interval_holds_the_truth_nineteen_times_in_twenty() {
        let mut rng = fastrand::Rng::with_seed(1);
        for pairs in [Ratio::LEAST_PAIRS, 12, 30] {
            let ratios = (0..1000).map(|_| Ratio::of(&noisy_ratios(0.9, pairs, &mut rng)));
            let covered = ratios.filter(|ratio| (ratio.low..=ratio.high).contains(&0.9)).count();
            assert!((935..=985).contains(&covered), "{covered} with {pairs} pairs");
        }
    }

    #[test]
    fn a_gain_of_three_percent_shows_through_the_noise() {
        let mut rng = fastrand::Rng::with_seed(2);
        let seen = (0..200).filter(|_| Ratio::of(&noisy_ratios(0.97, 40, &mut rng)).high < 1.0).count();
        assert!(seen > 160, "{seen}");
    }
}
