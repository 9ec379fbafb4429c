//! One measure of some new runs, tested against its history.

use std::ops::Range;

use driftbook_model::Change;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{
    MIN_RUNS, Studied,
    baseline::RECENT_POINTS,
    new_runs::NewValue,
    spikes::{Stray, SuiteSpikes},
};
use crate::{
    draft::direction,
    stats::{median, quantile},
    thresholds::{percent, reaches},
};

/// Only so many of the newest runs tell the level and the noise.
const MAX_RUNS: usize = 100;
/// The variance of a median as a multiple of that of a mean: π/2.
const MEDIAN_VARIANCE: f64 = 1.57;
/// The same of the end of a fitted line.
const END_VARIANCE: f64 = 4.0;
/// A run strayed nearly as far when it went this share of the way.
pub(super) const NEARLY: f64 = 0.8;
/// The chance under which spikes do not explain the new runs.
const RARE: f64 = 0.01;
/// Reruns share the hour and the error of the level, so each counts as this part of an independent run.
const RERUN_WEIGHT: f64 = 0.7;
/// The branch's newest run has left the level when it lies so many standard deviations out.
const LEFT_THE_LEVEL: f64 = 2.5;

pub(super) struct Trial<'a> {
    pub studied: Studied<'a>,
    /// The runs at the current level.
    pub baseline: Range<usize>,
    pub level: f64,
    /// The first of the branch's newest runs, where those have moved the same way. `level` then allows for them.
    pub inherited: Option<(usize, f64)>,
    pub new: Vec<NewValue<'a>>,
    pub value: f64,
    /// The value that the reruns confirm: that of the one nearest to the level.
    pub confirmed: f64,
    /// None where the history is too short.
    pub p: Option<f64>,
    /// How far each of the latest runs lay from its level, in today's terms.
    pub strays: Vec<f64>,
    /// The standard deviation of the strays.
    deviation: f64,
    /// That of the confirming run about `level`, with what is unsure of the level and of its machine.
    error: f64,
}

/// Spikes are clipped here, and counted on their own.
fn deviation(strays: &[f64]) -> f64 {
    let mut sizes: Vec<_> = strays.iter().map(|stray| stray.abs()).collect();
    let cap = 3.0 * quantile(&mut sizes, 0.75);
    (sizes.iter().map(|size| size.min(cap).powi(2)).sum::<f64>() / (sizes.len().max(2) - 1) as f64)
        .sqrt()
}

impl<'a> Trial<'a> {
    pub fn new(studied: Studied<'a>, new: Vec<NewValue<'a>>) -> Option<Self> {
        let (values, last) = (&studied.history.values, studied.shape.stretches.last()?);
        let is_flat = last.start == last.end;
        let most = if is_flat { MAX_RUNS } else { RECENT_POINTS };
        let baseline = last.runs.start.max(last.runs.end.saturating_sub(most))..last.runs.end;
        let usual = if is_flat { median(&values[baseline.clone()]) } else { last.end };
        let strays = studied.strays(usual);
        let deviation = deviation(&strays);
        let of_level = if is_flat { MEDIAN_VARIANCE } else { END_VARIANCE };
        let mut of_level = of_level * studied.shape.redundancy / baseline.len() as f64;

        let middle = median(&Vec::from_iter(new.iter().map(|own| own.value)));
        let side = (middle - usual).signum();
        let from = studied.shape.unusual_from.unwrap_or(values.len() - 1);
        let newest = median(&values[from..]);
        let has_left = values.len() >= MIN_RUNS
            && (newest - usual) * side > LEFT_THE_LEVEL * deviation
            && reaches(percent(usual, newest), studied.thresholds.min_effect);
        let mut level = usual;
        if has_left {
            level = if (newest - middle) * side > 0.0 { middle } else { newest };
            of_level = 1.0;
        }

        let mut ranked = new.clone();
        ranked.sort_by(|one, other| (one.value * side).total_cmp(&(other.value * side)));
        // Among many reruns, one in four may be an outlier.
        let weakest = *ranked.get(ranked.len() / 4)?;
        let error = (deviation.powi(2) * (weakest.scatter + of_level)
            + weakest.doubt * level.powi(2))
        .sqrt();
        let mut trial = Self {
            inherited: has_left.then_some((from, newest)),
            value: middle,
            confirmed: weakest.value,
            p: None,
            studied,
            baseline,
            level,
            new,
            strays,
            deviation,
            error,
        };
        let deviations = (weakest.value - level) * side / error;
        let deviations = if deviations.is_nan() { 0.0 } else { deviations.clamp(0.0, 1e6) };
        trial.p =
            trial.curve().map(|curve| (2.0 * curve.sf(deviations)).powf(trial.independent_runs()));
        // What only one of two runs shows is a spike, and no part of the change.
        if trial.is_confirmed() && (middle - weakest.value) * side > 2.0 * error {
            trial.value = weakest.value;
        }
        Some(trial)
    }

    /// How many new runs must agree.
    fn agreeing_runs(&self) -> usize {
        self.new.len() - self.new.len() / 4
    }

    /// 1 where higher is worse, and otherwise -1.
    fn worse(&self) -> f64 {
        if self.studied.higher_is_better == Some(true) { -1.0 } else { 1.0 }
    }

    fn curve(&self) -> Option<StudentsT> {
        let freedom = self.strays.len() as f64 - 1.0;
        StudentsT::new(0.0, 1.0, freedom)
            .ok()
            .filter(|_| self.studied.history.values.len() >= MIN_RUNS)
    }

    fn independent_runs(&self) -> f64 {
        1.0 + RERUN_WEIGHT * (self.agreeing_runs() - 1) as f64
    }

    /// In percent of the level.
    pub fn size(&self) -> f64 {
        percent(self.level, self.value)
    }

    pub fn has_moved(&self) -> bool {
        reaches(self.size(), self.studied.thresholds.min_effect)
    }

    /// Whether every new run moved by the minimum effect.
    pub fn is_confirmed(&self) -> bool {
        let size = percent(self.level, self.confirmed);
        reaches(size, self.studied.thresholds.min_effect) && (size > 0.0) == (self.size() > 0.0)
    }

    pub fn direction(&self) -> Change {
        direction(self.studied.higher_is_better, self.size() > 0.0)
    }

    pub fn stray(&self) -> Stray {
        Stray {
            deviations: (self.confirmed - self.level).abs() / self.error,
            percent: percent(self.level, self.confirmed).abs(),
        }
    }

    /// Each with its run's place in the suite. For reruns, it is the least stray of as many runs in a row.
    pub fn past_strays(&self) -> impl Iterator<Item = (usize, Stray)> {
        let columns = &self.studied.columns;
        let columns = &columns[columns.len().saturating_sub(self.strays.len())..];
        columns.iter().zip(self.strays.windows(self.agreeing_runs())).map(|(column, strays)| {
            let least = strays.iter().map(|stray| stray * self.worse()).fold(f64::MAX, f64::min);
            (
                *column,
                Stray {
                    deviations: least / self.deviation,
                    percent: 100.0 * least / self.level.abs(),
                },
            )
        })
    }

    /// How many of the latest runs were nearly as far out.
    pub fn as_far(&self) -> usize {
        self.strays.iter().filter(|stray| *stray / (self.confirmed - self.level) >= NEARLY).count()
    }

    /// How many earlier spikes of its size still leave it rare. Any quiet machine has had one.
    fn spikes_allowed(&self) -> usize {
        let share = RARE.powf(1.0 / self.agreeing_runs() as f64);
        ((share * self.strays.len() as f64) as usize)
            .max(usize::from(self.strays.len() >= 3 * MIN_RUNS))
    }

    pub fn is_rare(&self) -> bool {
        self.as_far() <= self.spikes_allowed()
    }

    /// The smallest change for the worse, in percent, that would be a regression four times in five, as the only
    /// change among so many tests.
    pub fn detectable(&self, tests: usize, spikes: &SuiteSpikes) -> Option<f64> {
        /// Four in five values of a normal curve lie above so many standard deviations below its middle.
        const POWER: f64 = 0.84;
        let thresholds = &self.studied.thresholds;
        let needed = (thresholds.alpha / tests as f64).powf(1.0 / self.independent_runs());
        let by_noise = self.curve()?.inverse_cdf(1.0 - needed / 2.0) * self.error;

        let mut strays: Vec<_> = self.strays.iter().map(|stray| stray * self.worse()).collect();
        strays.sort_by(|one, other| other.total_cmp(one));
        let by_spikes = strays.get(self.spikes_allowed()).map_or(0.0, |stray| stray / NEARLY);
        let by_spikes = by_spikes.max(spikes.least_rare(self, self.error, self.level.abs()));
        let size = 100.0 * (by_noise.max(by_spikes) + POWER * self.error) / self.level.abs();
        Some(if size.is_nan() { 0.0 } else { size }.max(thresholds.min_effect))
    }
}

impl Studied<'_> {
    /// Of the runs since the noise became what it is. Noise grows with the level, so each is scaled to `level`.
    fn strays(&self, level: f64) -> Vec<f64> {
        let values = &self.history.values;
        let first = self.shape.noise_since.max(values.len().saturating_sub(MAX_RUNS));
        let runs = self.shape.stretches.iter().flat_map(|stretch| {
            (stretch.runs.start.max(first)..stretch.runs.end).map(move |run| (run, stretch.at(run)))
        });
        let stray = |(run, own): (usize, f64)| {
            (values[run] - own) * if own > 0.0 && level > 0.0 { level / own } else { 1.0 }
        };
        runs.map(stray).collect()
    }
}
