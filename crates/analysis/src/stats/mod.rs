//! The statistics behind findings. All of them take finite numbers.

mod mann_whitney;

use std::{
    f64::consts::SQRT_2,
    ops::{Add, AddAssign, Sub},
};

pub use mann_whitney::{least_p, mann_whitney, samples_needed};
use statrs::{
    distribution::{Binomial, DiscreteCDF},
    function::{
        erf::{erfc, erfc_inv},
        factorial::ln_binomial,
        gamma::gamma_ur,
    },
};

/// The middle of a sample, and how well it is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Median {
    pub value: f64,
    /// At least 95% sure to hold the true median, whatever the distribution. It takes 6 samples.
    pub interval: Option<(f64, f64)>,
}

impl Median {
    pub fn of(values: &[f64]) -> Option<Self> {
        let mut sorted = values.to_vec();
        sorted.sort_by(f64::total_cmp);
        let last = sorted.len().checked_sub(1)?;
        let below = Binomial::new(0.5, sorted.len() as u64).ok()?;
        let ranks: Vec<_> = (0..=last / 2).collect();
        let rank = ranks.partition_point(|&rank| below.cdf(rank as u64) <= 0.025).checked_sub(1);
        Some(Self {
            value: sorted[last / 2].midpoint(sorted[last.div_ceil(2)]),
            interval: rank.map(|rank| (sorted[rank], sorted[last - rank])),
        })
    }
}

/// The value below which `share` of them lie, interpolated linearly. It reorders them, and is 0 of none.
pub fn quantile(values: &mut [f64], share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    let rank = share * last as f64;
    let (_, &mut below, above) = values.select_nth_unstable_by(rank as usize, f64::total_cmp);
    match above.iter().copied().reduce(f64::min) {
        Some(next) if next != below => below * (1.0 - rank.fract()) + next * rank.fract(),
        _ => below,
    }
}

pub fn median(values: &[f64]) -> f64 {
    quantile(&mut values.to_vec(), 0.5)
}

/// Benjamini–Hochberg q-values, in the order of `p_values`. Among those at or under a level, that
/// share is expected to be false at most.
pub fn false_discovery_rates(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<_> = (0..p_values.len()).collect();
    order.sort_by(|&one, &other| p_values[one].total_cmp(&p_values[other]));
    let mut rates = vec![1.0; p_values.len()];
    let mut least = 1.0_f64;
    for (rank, &index) in order.iter().enumerate().rev() {
        least = least.min(p_values[index] * p_values.len() as f64 / (rank + 1) as f64);
        rates[index] = least;
    }
    rates
}

/// So many `hits` in so many `trials`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rate {
    pub hits: u64,
    pub trials: u64,
}

impl Rate {
    /// Of no trials it is 0.
    pub fn percent(self) -> f64 {
        100.0 * self.hits as f64 / self.trials.max(1) as f64
    }

    /// The logarithm of the chance of these very results, at their own rate.
    pub fn likelihood(self) -> f64 {
        let part = |count: u64| {
            if count == 0 { 0.0 } else { count as f64 * (count as f64 / self.trials as f64).ln() }
        };
        part(self.hits) + part(self.trials - self.hits)
    }
}

impl Add for Rate {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { hits: self.hits + other.hits, trials: self.trials + other.trials }
    }
}

impl AddAssign for Rate {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Rate {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { hits: self.hits - other.hits, trials: self.trials - other.trials }
    }
}

/// Fisher's exact test, one-sided: the chance of so high a `sample` rate if it is really the base's.
pub fn fisher_greater(sample: Rate, base: Rate) -> f64 {
    let hits = sample.hits + base.hits;
    let tables = ln_binomial(sample.trials + base.trials, hits);
    let chance = |own: u64| {
        (ln_binomial(sample.trials, own) + ln_binomial(base.trials, hits - own) - tables).exp()
    };
    // Past the likeliest table the terms only shrink, so the sum can stop once they add nothing.
    let (likeliest, mut sum) = (hits * sample.trials / (sample.trials + base.trials).max(1), 0.0);
    for own in sample.hits..=hits.min(sample.trials) {
        let term = chance(own);
        sum += term;
        if own > likeliest && term <= sum * 1e-14 {
            break;
        }
    }
    sum.min(1.0)
}

/// The two-sided chance of so large a gap between two shares of many samples, by the normal curve.
/// Each is a part and its whole.
pub fn share_gap(one: (f64, f64), other: (f64, f64)) -> f64 {
    let pooled = (one.0 + other.0) / (one.1 + other.1);
    let spread = (pooled * (1.0 - pooled) * (1.0 / one.1 + 1.0 / other.1)).sqrt();
    if spread > 0.0 { normal_tails((one.0 / one.1 - other.0 / other.1) / spread) } else { 1.0 }
}

/// The two-sided chance of so uneven a split of two counts, when `share` of their sum is expected in the second.
/// It is exact for small counts: the sum of every outcome that is no more likely.
pub fn count_gap(first: f64, second: f64, share: f64) -> f64 {
    const MAX_EXACT: f64 = 2000.0;
    let all = first + second;
    if all > MAX_EXACT {
        return normal_tails((second - all * share) / (all * share * (1.0 - share)).sqrt());
    }
    let (all, seen) = ((first.round() + second.round()) as u64, second.round() as u64);
    let chance = |own: u64| {
        (ln_binomial(all, own) + own as f64 * share.ln() + (all - own) as f64 * (1.0 - share).ln())
            .exp()
    };
    let limit = chance(seen) * (1.0 + 1e-7);
    (0..=all).map(chance).filter(|own| *own <= limit).sum::<f64>().min(1.0)
}

/// How many times Poisson's variance the counts have within their groups, each with the sizes that they are
/// expected to follow. It is 1 unless Pearson's test is sure of more, since few runs estimate it poorly.
pub fn dispersion(groups: &[(&[f64], &[f64])]) -> f64 {
    const SURE: f64 = 0.01;
    let (mut statistic, mut freedom) = (0.0, 0.0);
    for (counts, sizes) in groups
        .iter()
        .filter(|(counts, _)| counts.len() > 1 && counts.iter().any(|count| *count > 0.0))
    {
        let rate = counts.iter().sum::<f64>() / sizes.iter().sum::<f64>();
        statistic += counts
            .iter()
            .zip(*sizes)
            .filter(|(_, size)| **size > 0.0)
            .map(|(count, size)| (count - rate * size).powi(2) / (rate * size))
            .sum::<f64>();
        freedom += counts.len() as f64 - 1.0;
    }
    let is_sure = statistic > freedom
        && statistic.is_finite()
        && gamma_ur(freedom / 2.0, statistic / 2.0) < SURE;
    if is_sure { statistic / freedom } else { 1.0 }
}

/// The normal deviate whose two tails hold `p`.
pub fn z_of(p: f64) -> f64 {
    erfc_inv(p.clamp(1e-300, 1.0)) * SQRT_2
}

fn normal_tails(z: f64) -> f64 {
    erfc(z.abs() / SQRT_2)
}
