//! Where the largest step of a change lies, given every pair so far.
//!
//! Either one commit makes the whole change, or one makes a share of it and a later one the rest. No pair rules a
//! commit out for good, so a wrong turn is undone by the pairs that follow.

use std::collections::{BTreeSet, HashMap};

use super::{Difference, Kind, Record, record::Sample};

/// The share of the change that the first step makes, and how likely that is beforehand.
const SHARES: [(f64, f64); 4] = [(1.0, 0.85), (0.25, 0.04), (0.5, 0.07), (0.75, 0.04)];
/// How many pairs are expected to hold a spike.
const SPIKE_RATE: f64 = 0.12;
/// The noise is taken to be at least this share of the change, since [`SHARES`] is no finer.
const MIN_NOISE: f64 = 0.125;
/// The older commit of a pair has at most this probability of lying after the step.
const MAX_DOUBT: f64 = 0.03;
/// A commit that is built is taken if its split is within this much of the best.
const BUILD_COST: f64 = 0.2;

/// How likely a pair is, given how much of the change each of its commits has.
fn log_likelihood(ends: &Difference, sample: Sample, [old, new]: [f64; 2]) -> f64 {
    if ends.kind == Kind::Failure {
        let pairs = ends.estimate.pairs as f64;
        let [from, to] = [ends.before, ends.after].map(|rate| (rate * pairs + 0.2) / (pairs + 0.4));
        let chance = |share: f64, value: f64| {
            let rate = (from + (to - from) * share).clamp(0.002, 0.998);
            if value > 0.5 { rate } else { 1.0 - rate }
        };
        return (chance(old, sample.old) * chance(new, sample.new)).ln();
    }
    let size = ends.estimate.size;
    let noise = ends.estimate.noise().max(MIN_NOISE * size.abs());
    let (miss, wide) = (sample.difference() - size * (new - old), size.abs().max(3.0 * noise));
    let usual = (-0.5 * (miss / noise).powi(2)).exp() / (noise * std::f64::consts::TAU.sqrt());
    let spike = 1.0 / (std::f64::consts::PI * wide * (1.0 + (miss / wide).powi(2)));
    ((1.0 - SPIKE_RATE) * usual + SPIKE_RATE * spike).ln()
}

pub(super) struct Posterior {
    /// For each commit of the line, the probability that the step is at it or before it.
    cumulative: Vec<f64>,
    /// The same sums for a step of any size, so the last may exceed 1.
    any_step: Vec<f64>,
    /// The positions of the commits that have been measured, and of those that may be.
    measured: Vec<usize>,
    usable: Vec<usize>,
    /// How many pairs it rests on, besides those of the ends.
    pub pairs: usize,
}

impl Posterior {
    /// `ends` is the change along `line`, which has at least two commits.
    pub fn of(line: &[&str], ends: &Difference, record: &Record) -> Self {
        let last = line.len() - 1;
        let usable = (0..=last).filter(|at| [0, last].contains(at) || record.is_usable(line[*at]));
        let usable = Vec::from_iter(usable);
        let positions: HashMap<_, _> = usable.iter().map(|at| (line[*at], *at)).collect();
        let compared = record.compared().filter_map(|commits| {
            let at = [*positions.get(commits[0])?, *positions.get(commits[1])?];
            (at != [0, last]).then(|| (at, record.samples(commits, &ends.subject)))
        });
        let compared = Vec::from_iter(compared);
        let measured = compared.iter().flat_map(|(at, _)| *at).chain([0, last]);
        let measured = Vec::from_iter(measured.collect::<BTreeSet<_>>());

        // The pairs cannot tell apart the commits between two measured ones, so each such gap is one hypothesis.
        let width = |gap: usize| (measured[gap + 1] - measured[gap]) as f64 / last as f64;
        let (gaps, mut hypotheses) = (measured.len() - 1, Vec::new());
        for (share, prior) in SHARES {
            let levels = [0.0, share, 1.0];
            let tables = compared.iter().map(|(at, samples)| {
                let sum = |old, new| -> f64 {
                    samples.iter().map(|sample| log_likelihood(ends, *sample, [old, new])).sum()
                };
                (at, levels.map(|old| levels.map(|new| sum(old, new))))
            });
            let tables = Vec::from_iter(tables);
            for first in 0..gaps {
                for second in first..if share == 1.0 { first + 1 } else { gaps } {
                    let others = match second == first {
                        _ if share == 1.0 => 1.0,
                        true => width(second) - 1.0 / last as f64,
                        false => 2.0 * width(second),
                    };
                    let level = |at: usize| {
                        usize::from(at > measured[first]) + usize::from(at > measured[second])
                    };
                    let fit = tables.iter().map(|(at, table)| table[level(at[0])][level(at[1])]);
                    let weight = (prior * width(first) * others).max(0.0).ln();
                    let steps = if share < 0.5 { [second, first] } else { [first, second] };
                    hypotheses.push((steps, weight + fit.sum::<f64>()));
                }
            }
        }
        let best = hypotheses.iter().map(|(_, weight)| *weight).fold(f64::MIN, f64::max);
        let (mut largest, mut any) = (vec![0.0; gaps], vec![0.0; gaps]);
        for ([larger, smaller], weight) in hypotheses {
            let weight = (weight - best).exp();
            largest[larger] += weight;
            any[larger] += weight;
            any[smaller] += if smaller == larger { 0.0 } else { weight };
        }
        let total: f64 = largest.iter().sum();
        let [cumulative, any_step] = [largest, any].map(|weights| {
            let mut sums = vec![0.0];
            for (gap, weight) in measured.windows(2).zip(weights) {
                let (count, start) = (gap[1] - gap[0], sums[gap[0]]);
                let each = weight / total / count as f64;
                sums.extend((1..=count).map(|steps| start + each * steps as f64));
            }
            sums
        });
        let pairs = compared.iter().map(|(_, samples)| samples.len()).sum();
        Self { cumulative, any_step, measured, usable, pairs }
    }

    /// The two usable neighbours between which a step most likely lies, and how likely that is.
    pub fn likeliest(&self) -> ([usize; 2], f64) {
        let gaps = self.usable.windows(2).map(|gap| [gap[0], gap[1]]);
        let gaps = gaps.map(|[old, new]| ([old, new], self.any_step[new] - self.any_step[old]));
        gaps.max_by(|one, other| one.1.total_cmp(&other.1)).unwrap_or(([0, 1], 1.0))
    }

    /// The commits after the first and up to the second hold the step, with a probability of `1 - 2 * doubt`.
    pub fn bounds(&self, doubt: f64) -> [usize; 2] {
        let mut usable = self.usable.iter().copied();
        let old = usable.clone().rfind(|at| self.cumulative[*at] <= doubt).unwrap_or(0);
        let new = usable.find(|at| self.cumulative[*at] >= 1.0 - doubt);
        [old, new.unwrap_or(self.cumulative.len() - 1)]
    }

    /// The pair that tells most: the step is as likely between its commits as not.
    pub fn next_pair(&self) -> [usize; 2] {
        let mut measured = self.measured.iter().copied();
        let old = measured.rfind(|at| self.cumulative[*at] <= MAX_DOUBT).unwrap_or(0);
        let cost = |at: &usize| {
            let build = if self.measured.binary_search(at).is_ok() { 0.0 } else { BUILD_COST };
            (self.cumulative[*at] - 0.5).abs() + build
        };
        // A commit that is surely on one side would tell nothing, however cheap it is.
        let is_open = |at: &usize| (MAX_DOUBT..1.0 - MAX_DOUBT).contains(&self.cumulative[*at]);
        let open = self.usable.iter().copied().filter(|at| *at > old).filter(is_open);
        let new = open.min_by(|one, other| cost(one).total_cmp(&cost(other)));
        new.map_or_else(|| self.likeliest().0, |new| [old, new])
    }
}
