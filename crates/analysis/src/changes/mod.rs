//! The shape of a history of numbers: its levels, steps, drifts and noise.
//!
//! Spikes are clipped, the logarithms are cut into flat and sloped pieces, and a cut is kept only if the
//! values on its two sides also differ by a test that assumes nothing of the noise.

mod noise;
mod onset;
mod partition;

use std::ops::Range;

use noise::Noise;
pub use noise::NoiseRise;
use partition::{Piece, Sums};

use crate::stats::{Rate, fisher_greater, median, quantile};

/// A level takes this many runs, so the runs after a change must be as many to confirm it.
pub const CONFIRMING_RUNS: usize = 3;
/// A shorter history is not searched.
pub const MIN_RUNS: usize = 5;

/// Runs that belong together, in the series' own unit. A flat one starts where it ends.
#[derive(Clone, Debug, PartialEq)]
pub struct Stretch {
    pub runs: Range<usize>,
    pub start: f64,
    pub end: f64,
    /// The jump that begins it, unless it carries on from the stretch before.
    pub step: Option<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// The runs that may be the first changed one.
    pub onset: Range<usize>,
    /// The chance of so clean a division of the values, for one place in history.
    pub p: f64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    /// They cover the history, in order.
    pub stretches: Vec<Stretch>,
    pub noise_rises: Vec<NoiseRise>,
    /// The first of the newest runs, if those are unusual and too few to be a level.
    pub unusual_from: Option<usize>,
    /// How many neighbouring runs tell as much as one independent run: 1 or more.
    pub redundancy: f64,
    /// The run since which the noise has been as it is now.
    pub noise_since: usize,
}

impl Stretch {
    /// Its line at one of its runs. One between positive ends was fitted to logarithms.
    pub fn at(&self, run: usize) -> f64 {
        let share = (run - self.runs.start) as f64 / (self.runs.len() - 1).max(1) as f64;
        match self.start > 0.0 && self.end > 0.0 {
            true => self.start * (self.end / self.start).powf(share),
            false => self.start + (self.end - self.start) * share,
        }
    }
}

impl Shape {
    pub fn of(values: &[f64]) -> Self {
        let scale = Scale::of(values);
        let scaled: Vec<_> = values.iter().map(|value| scale.to(*value)).collect();
        let (pieces, noise) = pieces(&scaled);
        let mut stretches: Vec<_> = (pieces.iter())
            .map(|piece| {
                let [start, end] = match piece.slope {
                    0.0 => [median(&values[piece.runs.clone()]); 2],
                    _ => [piece.runs.start, piece.runs.end - 1].map(|at| scale.back(piece.at(at))),
                };
                Stretch { runs: piece.runs.clone(), start, end, step: None }
            })
            .collect();
        for (index, pair) in pieces.windows(2).enumerate() {
            let division = Division::of(&scaled, &pair[0], &pair[1]);
            stretches[index + 1].step = division.is_step(&noise).then(|| Step {
                onset: onset::likeliest(&scaled, &pair[0], &pair[1], noise.correlation).1,
                p: division.p,
            });
        }
        Self {
            stretches,
            unusual_from: pieces.last().and_then(|last| unusual_from(&scaled, last)),
            redundancy: noise.redundancy(),
            noise_since: noise.since(),
            noise_rises: noise.rises(&scaled, &pieces, |spread| scale.percent(spread)),
        }
    }

    /// Begins a step at this run, if that is one of its plausible first runs.
    pub fn prefer_onset(&mut self, run: usize) {
        for index in 1..self.stretches.len() {
            let [before, after] = &mut self.stretches[index - 1..=index] else { continue };
            let is_plausible = after.step.as_ref().is_some_and(|step| step.onset.contains(&run));
            if is_plausible && before.runs.start < run && run < after.runs.end {
                (before.runs.end, after.runs.start) = (run, run);
            }
        }
    }
}

/// The level at each of these values, which are on a scale with even noise.
pub fn levels(values: &[f64]) -> Vec<f64> {
    let of_piece = |piece: Piece| {
        let flat = (piece.slope == 0.0).then(|| median(&values[piece.runs.clone()]));
        piece.runs.clone().map(move |run| flat.unwrap_or_else(|| piece.at(run)))
    };
    pieces(values).0.into_iter().flat_map(of_piece).collect()
}

/// Noise grows with the level, so values are taken as logarithms unless one is not positive.
enum Scale {
    Logarithm,
    /// With the typical size of a value.
    Linear(f64),
}

impl Scale {
    fn of(values: &[f64]) -> Self {
        if values.iter().all(|value| *value > 0.0) {
            return Self::Logarithm;
        }
        let sizes: Vec<_> =
            values.iter().map(|value| value.abs()).filter(|size| *size > 0.0).collect();
        Self::Linear(if sizes.is_empty() { 1.0 } else { median(&sizes) })
    }

    fn to(&self, value: f64) -> f64 {
        match self {
            Self::Logarithm => value.ln(),
            Self::Linear(size) => (value / size).clamp(-1e12, 1e12),
        }
    }

    fn back(&self, scaled: f64) -> f64 {
        match self {
            Self::Logarithm => scaled.exp().min(f64::MAX),
            Self::Linear(size) => (scaled * size).clamp(f64::MIN, f64::MAX),
        }
    }

    fn percent(&self, spread: f64) -> f64 {
        100.0 * if matches!(self, Self::Logarithm) { spread.exp_m1() } else { spread }
    }
}

fn pieces(values: &[f64]) -> (Vec<Piece>, Noise) {
    let mut noise = Noise::of(values);
    if values.len() < 2 * CONFIRMING_RUNS {
        let whole = (!values.is_empty()).then(|| Piece::flat(0..values.len(), median(values)));
        return (whole.into_iter().collect(), noise);
    }
    let calm = noise.without_spikes(values);
    let mut sums = Sums::new(&calm, &noise);
    let cuts = sums.candidates();
    let mut pieces = Vec::new();
    // The noise is known once the pieces are, and the pieces once the noise is.
    for _ in 0..4 {
        let next = sums.best_pieces(&cuts, noise.redundancy());
        let is_settled =
            next.iter().map(|piece| &piece.runs).eq(pieces.iter().map(|piece: &Piece| &piece.runs));
        pieces = next;
        if is_settled {
            break;
        }
        noise.learn(&calm, &pieces);
        sums = Sums::new(&calm, &noise);
    }
    for _ in 0..2 {
        drop_unclear_cuts(values, &mut pieces, &sums, &noise);
        for index in 1..pieces.len() {
            let (before, after) = (&pieces[index - 1], &pieces[index]);
            if Division::of(values, before, after).is_step(&noise) {
                let at = onset::likeliest(values, before, after, noise.correlation).0;
                let moved = [
                    before.refitted(&sums, before.runs.start..at),
                    after.refitted(&sums, at..after.runs.end),
                ];
                pieces[index - 1..=index].clone_from_slice(&moved);
            }
        }
    }
    (pieces, noise)
}

/// Joins flat neighbours whose values overlap too much, the least clear first.
fn drop_unclear_cuts(values: &[f64], pieces: &mut Vec<Piece>, sums: &Sums, noise: &Noise) {
    let doubt = |pair: &[Piece]| {
        let division = Division::of(values, &pair[0], &pair[1]);
        let is_flat = pair.iter().all(|piece| piece.slope == 0.0);
        let is_clear = division.is_step(noise)
            && sums.pays_to_cut(&pair[0].runs, &pair[1].runs, noise.redundancy());
        (is_flat && !is_clear).then_some(division.p)
    };
    let mut doubts: Vec<_> = pieces.windows(2).map(doubt).collect();
    while let Some((index, _)) = (doubts.iter().enumerate())
        .filter_map(|(index, doubt)| Some((index, (*doubt)?)))
        .max_by(|one, other| one.1.total_cmp(&other.1))
    {
        let end = pieces.remove(index + 1).runs.end;
        pieces[index] = pieces[index].refitted(sums, pieces[index].runs.start..end);
        doubts.remove(index);
        for near in index.saturating_sub(1)..(index + 1).min(doubts.len()) {
            doubts[near] = doubt(&pieces[near..near + 2]);
        }
    }
}

/// How the values either side of a cut fall about the middle of its jump.
struct Division {
    p: f64,
    /// No value lies on the other side's half, or one where both sides have runs to spare.
    is_clean: bool,
    jump: f64,
    beside_slope: bool,
    at: usize,
    places: usize,
}

impl Division {
    /// Runs further from the cut tell nothing new, and would move it as history grows.
    const REACH: usize = 200;

    fn of(values: &[f64], before: &Piece, after: &Piece) -> Self {
        let at = after.runs.start;
        let jump = after.at(at) - before.at(at);
        let beyond = |piece: &Piece, runs: Range<usize>, middle: f64| Rate {
            trials: runs.len() as u64,
            hits: runs.filter(|run| (values[*run] - piece.at(*run) - middle) * jump > 0.0).count()
                as u64,
        };
        let old =
            beyond(before, before.runs.start.max(at.saturating_sub(Self::REACH))..at, jump / 2.0);
        let new = beyond(after, at..after.runs.end.min(at + Self::REACH), -jump / 2.0);
        Self {
            p: fisher_greater(new, old),
            is_clean: old.hits + new.trials - new.hits
                <= u64::from(old.trials.min(new.trials) >= 6),
            jump,
            beside_slope: before.slope != 0.0 || after.slope != 0.0,
            at,
            places: values.len(),
        }
    }

    fn is_step(&self, noise: &Noise) -> bool {
        const MAX_CHANCE: f64 = 0.001;
        // A drift is never quite straight, so a jump beside one has to be large.
        let stands_out = !self.beside_slope || self.jump.abs() > 3.5 * noise.at(self.at);
        stands_out && (self.is_clean || self.p * self.places as f64 <= MAX_CHANCE)
    }
}

/// The newest runs are unusual when they lie far out on one side, where earlier runs have seldom been.
fn unusual_from(values: &[f64], last: &Piece) -> Option<usize> {
    const FAR: f64 = 4.0;
    const SELDOM: f64 = 0.01;
    let offsets: Vec<_> = last.runs.clone().map(|run| values[run] - last.at(run)).collect();
    let offsets = &offsets[offsets.len().saturating_sub(Division::REACH)..];
    (1..2 * CONFIRMING_RUNS).rev().find_map(|newest| {
        let count = offsets.len().checked_sub(newest).filter(|count| *count >= MIN_RUNS - 1)?;
        let (earlier, latest) = offsets.split_at(count);
        let side = latest[newest - 1].signum();
        let nearest = latest.iter().map(|offset| offset * side).fold(f64::MAX, f64::min);
        let as_far = earlier.iter().filter(|offset| *offset * side >= nearest * 0.75).count();
        if nearest <= 0.0 || (as_far as f64 / count as f64).powi(newest as i32) > SELDOM {
            return None;
        }
        let middle = median(earlier);
        let mut sizes: Vec<_> = earlier.iter().map(|offset| (offset - middle).abs()).collect();
        // Of a normal curve, 80% lies within 1.28 standard deviations. Few runs estimate that poorly.
        let spread = quantile(&mut sizes, 0.8) / 1.28 * (1.0 + 4.0 / count as f64);
        (nearest - middle * side > FAR * spread + noise::LEAST).then(|| values.len() - newest)
    })
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;

    proptest! {
        #[test]
        fn stretches_cover_any_history_in_order(
            parts in vec((vec(-1.0..1.0_f64, 1..30), -5.0..50.0_f64, 0.0..3.0_f64), 1..5),
        ) {
            let values: Vec<_> = parts.iter().flat_map(|(noise, level, size)| noise.iter().map(move |own| level + size * own)).collect();
            let shape = Shape::of(&values);
            prop_assert!(shape.stretches.iter().flat_map(|stretch| stretch.runs.clone()).eq(0..values.len()));
            prop_assert!(shape.redundancy >= 1.0 && shape.unusual_from < Some(values.len()));
            for Stretch { runs, start, end, step } in shape.stretches {
                prop_assert!(start.is_finite() && end.is_finite());
                prop_assert!(step.is_none_or(|step| runs.start > 0 && !step.onset.is_empty() && (0.0..=1.0).contains(&step.p)));
            }
        }

        #[test]
        fn a_step_far_above_the_noise_is_found_at_its_run_in_any_unit(
            sides in [vec(0.99..1.01_f64, 10..60), vec(0.99..1.01, 10..60)], power in -9..9_i32, rises: bool,
        ) {
            let levels = [1.0, if rises { 1.5 } else { 0.6 }].map(|level| level * 10_f64.powi(power));
            let values: Vec<_> = sides.iter().zip(levels).flat_map(|(side, level)| side.iter().map(move |own| own * level)).collect();
            let shape = Shape::of(&values);
            let stretch = shape.stretches.iter().find(|stretch| stretch.runs.start == sides[0].len());
            prop_assert!(stretch.is_some_and(|own| own.step.is_some() && (own.start / levels[1] - 1.0).abs() < 0.03), "{shape:?}");
        }
    }
}
