//! The speed-up and its spread, from runs that were made in pairs.

use serde::Serialize;

/// Fewer cannot give 95% confidence, even if all agree.
pub const FEWEST_PAIRS: usize = 6;
/// Where the linker happens to put code changes a program's speed by about this much.
const LAYOUT_NOISE: f64 = 0.01;

#[derive(Serialize)]
pub struct Speedup {
    /// The median over the pairs of the time without drtopt, divided by the time with it.
    pub ratio: f64,
    /// The 95% confidence interval of that median or, with too few pairs for one, the range.
    pub low: f64,
    pub high: f64,
    pub within_noise: bool,
}

pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    Some(values.get(values.len() / 2)?.midpoint(values[(values.len() - 1) / 2]))
}

/// How many of `count` values the sign test lets us drop at each end. It assumes no distribution, so a run that was
/// disturbed does not move the interval.
fn outliers(count: usize) -> usize {
    let mut log_chance = count as f64 * 0.5f64.ln();
    let (mut tail, mut below) = (log_chance.exp(), 0);
    while tail <= 0.025 {
        log_chance += ((count - below) as f64 / (below + 1) as f64).ln();
        (tail, below) = (tail + log_chance.exp(), below + 1);
    }
    below.saturating_sub(1)
}

impl Speedup {
    /// There is at least one pair.
    pub fn of(without: &[f64], with: &[f64]) -> Self {
        let mut ratios = Vec::from_iter(without.iter().zip(with).map(|(without, with)| without / with));
        ratios.sort_by(f64::total_cmp);
        let dropped = outliers(ratios.len());
        let (low, high) = (ratios[dropped], ratios[ratios.len() - 1 - dropped]);
        let within_noise = ratios.len() < FEWEST_PAIRS || low <= 1.0 + LAYOUT_NOISE && high >= 1.0 - LAYOUT_NOISE;
        Self { ratio: median(ratios).unwrap_or(1.0), low, high, within_noise }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_that_of_the_sign_test() {
        assert_eq!([2, 6, 8, 9, 12, 20, 30, 100].map(outliers), [0, 0, 0, 1, 2, 5, 9, 39]);
    }

    #[test]
    fn one_disturbed_run_in_nine_changes_nothing() {
        let speedup = Speedup::of(&[2.0; 9], &[1.0, 1.0, 9.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
        assert_eq!((speedup.ratio, speedup.low, speedup.high, speedup.within_noise), (2.0, 2.0, 2.0, false));
    }

    #[test]
    fn noise_is_called_noise() {
        assert!(Speedup::of(&[1.0; 6], &[0.9, 0.9, 0.9, 0.9, 0.9, 1.1]).within_noise);
        assert!(Speedup::of(&[1.005; 6], &[1.0; 6]).within_noise);
        assert!(Speedup::of(&[2.0; 5], &[1.0; 5]).within_noise);
        assert!(!Speedup::of(&[1.0; 6], &[2.0; 6]).within_noise);
    }
}
