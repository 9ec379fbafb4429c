//! The moves of a suite's common level that most of its benchmarks share.

use std::ops::Range;

use driftbook_model::{Chart, Finding, MachineEvidence, RunId};

use super::{
    History, ScanConfig, Studied, Suite,
    baseline::RECENT_POINTS,
    moves::{Kind, Move},
};
use crate::suite::rows::{Row, median, present, spread};

/// The share of the benchmarks that must go along, each by at least a third of the common move.
const MOST: f64 = 2.0 / 3.0;

pub(super) struct CommonMove {
    /// Among the suite's runs.
    pub runs: Range<usize>,
    pub run_id: RunId,
    pub is_drift: bool,
    pub percent: f64,
    /// How many of the sampled benchmarks went along, and how many were timed on both sides.
    pub moved: (usize, usize),
    /// The typical benchmark's jump, and the jumps that are like the others, as logarithms of time.
    pub jump: f64,
    pub usual_jumps: Range<f64>,
    pub machine_evidence: Option<MachineEvidence>,
    /// Later runs have confirmed a step, and the machine explains it.
    pub is_taken_out: bool,
}

impl<'a> Suite<'a> {
    /// Its thresholds are those of the typical benchmark, so that rules for single names count for it too.
    pub(super) fn study_common_level(
        &'a self,
        common: &History<'a>,
        judge: ScanConfig,
    ) -> Studied<'a> {
        let mut thresholds = judge.rules.of(common.measure).over(judge.thresholds);
        let rules: Vec<_> = self.sampled.iter().map(|measure| judge.rules.of(measure)).collect();
        let least = rules.iter().map(|rule| match rule.mute {
            Some(true) => f64::MAX,
            _ => rule.over(judge.thresholds).min_effect,
        });
        let critical = rules.iter().map(|rule| rule.over(judge.thresholds).critical_effect);
        thresholds.min_effect = thresholds.min_effect.max(median(least).unwrap_or_default());
        thresholds.critical_effect =
            thresholds.critical_effect.max(median(critical).unwrap_or_default());
        Studied::as_measured(common.clone(), self, thresholds, common.higher_is_better)
    }

    /// `smooth` has the sampled rows without their stripes.
    pub(super) fn common_moves(
        &self,
        common: &History<'a>,
        smooth: &[Row],
        judge: ScanConfig,
    ) -> Vec<CommonMove> {
        let (studied, columns) = (self.study_common_level(common, judge), self.columns(common));
        let in_suite = |runs: Range<usize>| columns[runs.start]..columns[runs.end - 1] + 1;
        let shared = |own: &Move| {
            let [before, after] = own.sides()?;
            let before =
                in_suite(before.start.max(before.end.saturating_sub(RECENT_POINTS))..before.end);
            let after = in_suite(after.start..after.end.min(after.start + RECENT_POINTS));
            let level = |row: &Row, runs: &Range<usize>| median(present(&row[runs.clone()]));
            let jumps: Vec<_> = smooth
                .iter()
                .filter_map(|row| Some(level(row, &after)? - level(row, &before)?))
                .collect();
            let (whole, jump) = ((own.after / own.before).ln(), median(jumps.iter().copied())?);
            let moved = jumps.iter().filter(|own| *own / whole >= 1.0 / 3.0).count();
            let width = (3.0 * spread(jumps.iter().map(|own| own - jump))).max(jump.abs() / 3.0);
            let machine_evidence = common.machine_evidence(own);
            (moved as f64 >= MOST * jumps.len() as f64).then(|| CommonMove {
                runs: in_suite(own.runs.clone()),
                run_id: common.runs[own.runs.start].run_id.clone(),
                is_drift: matches!(own.kind, Kind::Drift),
                percent: own.percent(),
                moved: (moved, jumps.len()),
                jump,
                // A benchmark that only waits does not move with the machine.
                usual_jumps: (jump - width).min(0.0)..(jump + width).max(0.0),
                is_taken_out: machine_evidence.is_some() && matches!(own.kind, Kind::Step { .. }),
                machine_evidence,
            })
        };
        studied.moves.iter().filter_map(shared).collect()
    }

    /// The moves of the whole suite.
    pub fn scan(&'a self, judge: ScanConfig) -> Vec<(Finding, Chart)> {
        let Some(common) = &self.common else { return Vec::new() };
        let studied = self.study_common_level(common, judge);
        studied.reported().map(|own| studied.finding(own, &[])).collect()
    }
}

impl<'a> Studied<'a> {
    pub(super) fn is_common_level(&self) -> bool {
        std::ptr::eq(self.history.measure, &*super::COMMON_LEVEL)
    }

    /// The moves that are findings. Where only some benchmarks moved the common level, their own findings say so.
    pub(super) fn reported(&self) -> impl Iterator<Item = &Move> {
        self.moves.iter().filter(|own| !self.is_common_level() || self.common_move(own).is_some())
    }

    /// The move of the whole suite that began with this one. A count has no part in it.
    pub(super) fn common_move(&self, own: &Move) -> Option<&'a CommonMove> {
        let is_timed =
            self.is_common_level() || super::suite::time_sign(self.history.measure).is_some();
        let column = |run: usize| self.columns.get(run).copied();
        let (first, last) = (column(own.runs.start)?, column(own.runs.end - 1)?);
        let previous = own.runs.start.checked_sub(1).and_then(column);
        self.suite.moves.iter().filter(|_| is_timed).find(|common| match own.kind {
            Kind::Noise => false,
            Kind::Drift => {
                let shared =
                    (last + 1).min(common.runs.end).saturating_sub(first.max(common.runs.start));
                common.is_drift && 2 * shared > last - first
            }
            // A benchmark that skipped many runs may have changed in any of them.
            Kind::Step { .. } | Kind::Unusual => {
                !common.is_drift
                    && previous
                        .is_some_and(|previous| (previous + 1..=first).contains(&common.runs.start))
            }
        })
    }
}
