//! One series with its machines taken out.

use super::{
    History, Suite,
    moves::{Kind, Move},
    suite::time_sign,
};
use crate::stats::{Median, mann_whitney};
use crate::suite::{
    Effect,
    rows::{Row, levels, minus, present, spread},
};

/// A benchmark's step this near to a change of machine is that change.
const NEAR_RUNS: usize = 3;

pub(super) struct Adjustment {
    /// What each run would have measured on a typical machine of today's pool.
    pub values: Vec<f64>,
    /// With only the recorded machines taken out, and nothing that is estimated from run to run.
    pub striped: Vec<f64>,
    /// For each recorded kind of machine.
    pub offsets: Vec<f64>,
    pub effect: Option<Effect>,
}

impl Adjustment {
    /// Whether a move of the adjusted values is the model's own making. Stripes may hide a change, but they do not
    /// last: an effect that lasts has come from a change in other benchmarks.
    pub fn has_made(&self, own: &Move) -> bool {
        const SURE: f64 = 0.01;
        let Some(sides) = own.sides().filter(|_| !matches!(own.kind, Kind::Unusual)) else {
            return false;
        };
        let [before, after] = sides.clone().map(|runs| Median::of(&self.striped[runs]));
        let Some((before, after)) = before.zip(after) else { return false };
        let share = |from: f64, to: f64| (to - from) / (own.after - own.before);
        let is_ruled_out = before.interval.zip(after.interval).is_some_and(|(before, after)| {
            share(before.0, after.1).max(share(before.1, after.0)) < 1.0 / 3.0
        });
        let lasts = || {
            let [before, after] = sides
                .map(|runs| Vec::from_iter(runs.map(|run| self.striped[run] - self.values[run])));
            mann_whitney(&before, &after) < SURE
        };
        is_ruled_out || share(before.value, after.value) < 0.5 && lasts()
    }
}

impl Suite<'_> {
    /// None for a count, and where the machines explain too little to be worth it.
    pub(super) fn adjust(&self, history: &History) -> Option<Adjustment> {
        let stripes = self.stripes.as_ref().filter(|stripes| stripes.are_found());
        let changes: Vec<_> = self.moves.iter().filter(|own| own.is_taken_out).collect();
        if stripes.is_none() && changes.is_empty() && !self.machines.are_several() {
            return None;
        }
        let (sign, measured) = (time_sign(history.measure)?, self.row(history)?);
        let offsets = self.machines.offsets(&measured);
        let mut striped = self.machines.without(&offsets, &measured);
        let effect = stripes
            .map(|stripes| stripes.effect(&striped, self.sampled_row(&history.measure.benchmark)))
            .filter(|effect| smooths(&striped, &minus(&striped, &effect.of_runs)));
        let mut smooth =
            effect.as_ref().map_or(striped.clone(), |effect| minus(&striped, &effect.of_runs));
        let own_levels = if changes.is_empty() { Row::new() } else { levels(&smooth) };
        for change in changes {
            let (before, after) = own_levels.split_at(change.runs.start);
            let own = present(after)
                .take(NEAR_RUNS)
                .last()
                .zip(present(before).rev().take(NEAR_RUNS).last());
            let own = own.map_or(0.0, |(after, before)| after - before);
            let shift =
                if own == 0.0 || change.usual_jumps.contains(&own) { own } else { change.jump };
            for row in [&mut smooth, &mut striped] {
                row[..change.runs.start].iter_mut().for_each(|cell| *cell += shift);
            }
        }
        let columns = self.columns(history);
        let values = |row: &Row| {
            let factors =
                columns.iter().map(|column| (sign * (row[*column] - measured[*column])).exp());
            let scaled = |(value, factor): (&f64, f64)| {
                Some(value * factor).filter(|own| own.is_normal()).unwrap_or(*value)
            };
            history.values.iter().zip(factors).map(scaled).collect::<Vec<_>>()
        };
        let adjustment =
            Adjustment { values: values(&smooth), striped: values(&striped), offsets, effect };
        (adjustment.values != history.values && columns.len() == history.runs.len())
            .then_some(adjustment)
    }
}

/// Whether neighbouring runs come clearly closer to each other.
fn smooths(before: &[f64], after: &[f64]) -> bool {
    let [before, after] = [before, after].map(|row| {
        Vec::from_iter(present(row).zip(present(row).skip(1)).map(|(one, next)| (next - one).abs()))
    });
    let gain = before.iter().sum::<f64>() - after.iter().sum::<f64>();
    gain > 0.05 * before.len() as f64 * spread(before.iter().copied())
}
