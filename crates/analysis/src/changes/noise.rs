//! How much a history scatters, where that changes, and how much each run follows the one before.

use std::ops::Range;

use super::partition::Piece;
use crate::stats::{median, quantile};

/// A history that never varies still has this much noise, so that nothing is divided by zero.
pub const LEAST: f64 = 1e-7;
/// It takes this many runs to know how noisy they are.
const MIN_RUNS: usize = 15;
/// Values are clipped this many standard deviations from their neighbours' median.
const CLIP: f64 = 2.5;

/// From `runs.start` on, runs scatter more than before.
#[derive(Clone, Debug, PartialEq)]
pub struct NoiseRise {
    pub earlier: Range<usize>,
    pub runs: Range<usize>,
    /// Standard deviations, in percent of the level.
    pub before: f64,
    pub after: f64,
    /// Later runs are calm again.
    pub is_over: bool,
}

pub struct Noise {
    /// The runs of each era of even noise, and its standard deviation.
    eras: Vec<(Range<usize>, f64)>,
    /// Between one run and the next, from 0 to under 1.
    pub correlation: f64,
}

impl Noise {
    /// From the differences between neighbours, which steps hardly touch.
    pub fn of(values: &[f64]) -> Self {
        let moves: Vec<_> = values.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect();
        let mut bounds = vec![0];
        split(&moves, 0..moves.len(), &mut bounds);
        bounds.push(values.len());
        let era = |bounds: &[usize]| {
            let own = &moves[bounds[0]..bounds[1].min(moves.len())];
            (bounds[0]..bounds[1], spread(own) / std::f64::consts::SQRT_2)
        };
        Self { eras: bounds.windows(2).map(era).collect(), correlation: 0.0 }
    }

    /// From what the pieces leave unexplained.
    pub fn learn(&mut self, values: &[f64], pieces: &[Piece]) {
        let mut rests = rests(values, pieces);
        let count = values.len() as f64;
        let freedom = (count - pieces.len() as f64).max(1.0);
        for (runs, deviation) in &mut self.eras {
            let own = &mut rests[runs.clone()];
            let squares: f64 = own.iter().map(|rest| rest * rest).sum();
            *deviation = (squares / own.len() as f64 * count / freedom).sqrt().max(LEAST);
            own.iter_mut().for_each(|rest| *rest = (*rest / *deviation).clamp(-3.0, 3.0));
        }
        let together: f64 = rests.windows(2).map(|pair| pair[0] * pair[1]).sum();
        let seen = together / rests.iter().map(|rest| rest * rest).sum::<f64>().max(1.0);
        // Each fitted level takes some of the correlation with it.
        let taken = (pieces.len() as f64 * (1.0 + 3.0 * seen.max(0.0)) / count).min(0.2);
        self.correlation = (seen + taken).clamp(0.0, 0.9);
    }

    pub fn redundancy(&self) -> f64 {
        (1.0 + self.correlation) / (1.0 - self.correlation)
    }

    /// The first run of the newest era.
    pub fn since(&self) -> usize {
        self.eras.last().map_or(0, |(runs, _)| runs.start)
    }

    pub fn at(&self, run: usize) -> f64 {
        self.eras[self.eras.partition_point(|(runs, _)| runs.end <= run).min(self.eras.len() - 1)].1
    }

    /// The median of five neighbours follows a step at once, and ignores one or two spikes.
    pub fn without_spikes(&self, values: &[f64]) -> Vec<f64> {
        let clipped = |run: usize| {
            let start = run.saturating_sub(2).min(values.len() - 5);
            let mut near = [0.0; 5];
            near.copy_from_slice(&values[start..start + 5]);
            near.sort_unstable_by(f64::total_cmp);
            let reach = CLIP * self.at(run);
            values[run].clamp(near[2] - reach, near[2] + reach)
        };
        (0..values.len()).map(clipped).collect()
    }

    /// `percent` turns a spread into percent of the level.
    pub fn rises(
        &self,
        values: &[f64],
        pieces: &[Piece],
        percent: impl Fn(f64) -> f64,
    ) -> Vec<NoiseRise> {
        const MIN_FACTOR: f64 = 2.0;
        if self.eras.len() < 2 {
            return Vec::new();
        }
        let sizes: Vec<_> = rests(values, pieces).into_iter().map(f64::abs).collect();
        let spreads: Vec<_> =
            self.eras.iter().map(|(runs, _)| spread(&sizes[runs.clone()])).collect();
        let rise = |era: usize| {
            let (earlier, runs) = (self.eras[era - 1].0.clone(), self.eras[era].0.clone());
            let (before, after) = (spreads[era - 1], spreads[era]);
            // A coarse timer starts to flicker between two ticks when the level moves near the edge of one.
            let mut distinct = values[runs.clone()].to_vec();
            distinct.sort_unstable_by(f64::total_cmp);
            distinct.dedup();
            (after >= MIN_FACTOR * before && distinct.len() > 4).then(|| NoiseRise {
                earlier,
                runs,
                before: percent(before),
                after: percent(after),
                is_over: spreads[spreads.len() - 1] < (before * after).sqrt(),
            })
        };
        (1..self.eras.len()).filter_map(rise).collect()
    }
}

fn rests(values: &[f64], pieces: &[Piece]) -> Vec<f64> {
    pieces
        .iter()
        .flat_map(|piece| piece.runs.clone().map(|run| values[run] - piece.at(run)))
        .collect()
}

/// The standard deviation that these sizes of deviations suggest, whatever their largest quarter is.
fn spread(sizes: &[f64]) -> f64 {
    if sizes.is_empty() {
        return LEAST;
    }
    // Of a normal curve, this share lies within so many standard deviations.
    let (share, of_normal) = if sizes.len() < MIN_RUNS { (0.5, 0.6745) } else { (0.75, 1.15) };
    (quantile(&mut sizes.to_vec(), share) / of_normal).max(LEAST)
}

/// Adds, in order, the places at which the size of the moves changes.
fn split(moves: &[f64], range: Range<usize>, bounds: &mut Vec<usize>) {
    // Neighbouring moves share a run, so chance reaches further than for independent values.
    const SURE: f64 = 5.2;
    const MIN_FACTOR: f64 = 1.8;
    let own = &moves[range.clone()];
    if own.len() < 2 * MIN_RUNS {
        return;
    }
    let count = own.len() as f64;
    let cap = quantile(&mut own.to_vec(), 0.9);
    let mean = own.iter().map(|size| size.min(cap)).sum::<f64>() / count;
    let variance = own.iter().map(|size| (size.min(cap) - mean).powi(2)).sum::<f64>() / count;
    let (mut sum, mut best) = (0.0, (SURE * SURE * variance, None));
    for (at, size) in (1..=own.len() - MIN_RUNS).zip(own) {
        sum += size.min(cap) - mean;
        let gain = sum * sum * count / (at as f64 * (count - at as f64));
        if at >= MIN_RUNS && gain > best.0 {
            best = (gain, Some(at));
        }
    }
    let Some(at) = best.1 else { return };
    let [early, late] = [&own[..at], &own[at..]].map(|side| spread(side).max(median(side)));
    if early.max(late) >= MIN_FACTOR * early.min(late) {
        split(moves, range.start..range.start + at, bounds);
        bounds.push(range.start + at + usize::from(late > early));
        split(moves, range.start + at..range.end, bounds);
    }
}
