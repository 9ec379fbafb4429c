//! A test of paired differences that stays valid however often it is looked at.
//!
//! Each pair runs in a random order, so its log ratio is symmetric about the true one. To test a value, a
//! gambler bets on each pair lying beyond it, with a gain that is capped so that a spike counts as one vote. If the
//! value is true the game is fair, and by Ville's inequality the chance that the stake *ever* grows 1/α-fold is at
//! most α. The stake is split among several strategies, since the size of the noise is not known.

use crate::{
    stats::{median, quantile},
    thresholds::reaches,
};

/// The distances, as log ratios, at which a strategy's gain is capped.
const CAPS: [f64; 5] = [0.001, 0.01, 0.03, 0.1, 0.3];
/// The shares of its stake that a strategy risks on one pair.
const BETS: [f64; 3] = [0.25, 0.6, 0.95];
/// Measuring goes on until a change is this many times surer than it has to be.
const MARGIN: f64 = 5.0;
/// Stands for a change from or to zero.
const MAX_LOG_RATIO: f64 = 50.0;

/// Measuring ends here, settled or not.
pub const MAX_PAIRS: usize = 400;

/// The logarithm of `new / base`. Also for values that are not positive, it changes its sign when they are swapped.
pub fn log_ratio(base: f64, new: f64) -> f64 {
    if base == new {
        return 0.0;
    }
    let size = ((new - base).abs() / base.abs().min(new.abs())).ln_1p();
    size.min(MAX_LOG_RATIO).copysign(new - base)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// By the minimum effect or more, and beyond chance. Until it is sure, more pairs are wanted.
    Changed {
        is_sure: bool,
    },
    /// Within the minimum effect.
    Same,
    Unsettled,
}

/// The log ratios of one benchmark metric, in the order in which they were measured.
pub struct Sequence<'a> {
    pub log_ratios: &'a [f64],
    /// In percent.
    pub min_effect: f64,
    /// The tolerated chance of a false change, for this one metric.
    pub alpha: f64,
}

impl Verdict {
    pub fn is_final(self) -> bool {
        matches!(self, Self::Changed { is_sure: true } | Self::Same)
    }
}

impl Sequence<'_> {
    /// The median log ratio.
    pub fn estimate(&self) -> f64 {
        median(self.log_ratios)
    }

    /// The most that the stake has grown, in bets that the truth is above `value`, or below it for a `sign` of -1.
    fn evidence(&self, value: f64, sign: f64) -> f64 {
        let (mut stakes, mut most) = ([[1.0; BETS.len()]; CAPS.len()], 1.0_f64);
        for ratio in self.log_ratios {
            let mut sum = 0.0;
            for (stakes, cap) in stakes.iter_mut().zip(CAPS) {
                let gain = (sign * (ratio - value) / cap).clamp(-1.0, 1.0);
                for (stake, bet) in stakes.iter_mut().zip(BETS) {
                    *stake *= 1.0 + bet * gain;
                    sum += *stake;
                }
            }
            most = most.max(sum / (CAPS.len() * BETS.len()) as f64);
        }
        most
    }

    /// Half of `alpha` goes to each direction.
    fn needed(&self) -> f64 {
        2.0 / self.alpha
    }

    /// The always-valid, two-sided p-value of no change.
    pub fn p_value(&self) -> f64 {
        (2.0 / self.evidence(0.0, self.estimate().signum())).min(1.0)
    }

    pub fn reaches_min_effect(&self) -> bool {
        reaches(100.0 * self.estimate().exp_m1(), self.min_effect)
    }

    pub fn verdict(&self) -> Verdict {
        let p = self.p_value();
        let [least, most] = [-1.0, 1.0].map(|sign| (sign * self.min_effect / 100.0).ln_1p());
        // Nothing falls by more than all of it.
        let least = least.max(-2.0 * MAX_LOG_RATIO);
        if p <= self.alpha && self.reaches_min_effect() {
            Verdict::Changed { is_sure: p <= self.alpha / MARGIN }
        } else if self.evidence(least, 1.0).min(self.evidence(most, -1.0)) >= self.needed() {
            Verdict::Same
        } else {
            Verdict::Unsettled
        }
    }

    /// The log ratios that no pair so far has ruled out. None while there are too few pairs to rule out any.
    pub fn interval(&self) -> Option<(f64, f64)> {
        let estimate = self.estimate();
        let end = |sign: f64| {
            let is_out = |value| self.evidence(value, sign) >= self.needed();
            let (mut outer, mut inner) = (-sign * 2.0 * MAX_LOG_RATIO, estimate);
            is_out(outer).then(|| {
                for _ in 0..40 {
                    let middle = f64::midpoint(outer, inner);
                    *(if is_out(middle) { &mut outer } else { &mut inner }) = middle;
                }
                inner
            })
        };
        end(1.0).zip(end(-1.0))
    }

    /// A guess at how many pairs it will take in all, for saying how long is left.
    pub fn pairs_needed(&self) -> usize {
        let (estimate, log_needed) = (self.estimate(), (self.needed() * MARGIN).ln());
        let mut distances: Vec<_> =
            self.log_ratios.iter().map(|ratio| (ratio - estimate).abs()).collect();
        let deviation = 1.48 * quantile(&mut distances, 0.5);
        let gap = match self.reaches_min_effect() {
            true => estimate.abs(),
            false => self.min_effect / 100.0 - estimate.abs(),
        };
        let pairs = 2.0 * log_needed * (1.0 + (deviation / gap).powi(2));
        (pairs as usize).max(self.log_ratios.len() + 1).min(MAX_PAIRS)
    }
}
