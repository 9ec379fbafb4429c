//! What makes a move less than it seems: the newest runs, a repeated commit, a coarse timer, a mix of machines.

use std::ops::Range;

use driftbook_model::{Evidence, units::count};

use super::{
    History, MIN_RUNS, Studied,
    moves::{Kind, Move},
};
use crate::{draft::name_of, stats::median};

impl Move {
    /// The runs that may be the first changed one.
    pub(super) fn onset(&self) -> Range<usize> {
        match &self.kind {
            Kind::Step { step, .. } => step.onset.clone(),
            Kind::Drift => self.runs.clone(),
            Kind::Noise | Kind::Unusual => self.runs.start..self.runs.start + 1,
        }
    }
}

impl History<'_> {
    /// Whether some commits have results that lie far apart, and stay so, as those of two machines do.
    pub fn is_mixed(&self) -> bool {
        const MIN_GAP: f64 = 0.1;
        const TIMES_THE_NOISE: f64 = 10.0;
        let (mut ends, mut done) = (Vec::new(), 0);
        for runs in self
            .runs
            .chunk_by(|one, other| one.commit_sha.is_some() && one.commit_sha == other.commit_sha)
        {
            let values = self.values[done..done + runs.len()].iter().copied();
            done += runs.len();
            let low_and_high = [f64::min, f64::max].map(|pick| values.clone().reduce(pick));
            ends.extend(low_and_high[0].zip(low_and_high[1]).filter(|_| runs.len() > 1));
        }
        if ends.len() < MIN_RUNS {
            return false;
        }
        let of = |values: &mut dyn Iterator<Item = f64>| median(&values.collect::<Vec<_>>());
        let gap = of(&mut ends.iter().map(|(low, high)| high - low));
        let noise = of(&mut ends.windows(2).map(|pair| (pair[1].0 - pair[0].0).abs()));
        gap > TIMES_THE_NOISE * noise && gap > MIN_GAP * of(&mut ends.iter().map(|own| own.0.abs()))
    }

    /// Whether one commit ran on both sides, wherever it plausibly began. Then no commit brought it.
    pub(super) fn is_within_one_commit(&self, own: &Move) -> bool {
        let (onset, commit) = (own.onset(), &self.runs[own.runs.start].commit_sha);
        let around = onset.start.checked_sub(1).and_then(|last| self.runs.get(last..onset.end));
        matches!(own.kind, Kind::Step { .. } | Kind::Unusual)
            && commit.is_some()
            && around.is_some_and(|runs| runs.iter().all(|run| run.commit_sha == *commit))
    }

    /// The size of a change of time, if every value of these runs is a whole multiple of it.
    pub(super) fn tick(&self, runs: Range<usize>, before: f64, after: f64) -> Option<f64> {
        let tick = (after - before).abs();
        let is_whole = |value: &f64| (value / tick - (value / tick).round()).abs() < 1e-6;
        (self.measure.unit == "s" && self.values[runs].iter().all(is_whole)).then_some(tick)
    }

    pub(super) fn tick_of(&self, own: &Move) -> Option<f64> {
        matches!(own.kind, Kind::Step { .. } | Kind::Unusual)
            .then(|| self.tick(own.earlier.start..own.runs.end, own.before, own.after))?
    }

    pub(super) fn resolution(&self, tick: f64) -> Evidence {
        let detail = format!(
            "Every value is a whole multiple of {}, \
             so this may be one tick of a coarse timer, and the true change far smaller",
            self.shown(tick)
        );
        Evidence::weakens("resolution", detail)
    }
}

impl Studied<'_> {
    /// The newest runs, where they have left the level and are too few to make another.
    pub(super) fn unusual(&self) -> Option<&Move> {
        self.moves.iter().find(|own| matches!(own.kind, Kind::Unusual))
    }

    /// Its runs, without the newest where those have left its level.
    pub(super) fn held(&self, own: &Move) -> Range<usize> {
        let left = self.unusual().map(|newest| newest.runs.start);
        own.runs.start
            ..left.filter(|run| *run > own.runs.start).unwrap_or(usize::MAX).min(own.runs.end)
    }

    pub(super) fn going_back(&self, own: &Move) -> Option<Evidence> {
        let newest = self.unusual().filter(|newest| {
            matches!(own.kind, Kind::Step { .. } | Kind::Drift)
                && own.undone.is_none()
                && own.is_undone_by(newest.after)
        })?;
        let detail = format!(
            "It is back at {} in the newest {}, from {}: too few yet to call it undone",
            self.history.shown(newest.after),
            count(newest.runs.len(), "run"),
            name_of(self.history.runs[newest.runs.start])
        );
        Some(Evidence::weakens("newest_runs", detail))
    }
}
