//! The benchmarks of one place, which tell each other what their machines did.

use std::{collections::BTreeMap, sync::LazyLock};

use driftbook_model::{Benchmark, Digest, Measure, RunInfo, Tags, units::is_rate};

use super::{History, MIN_RUNS, ScanConfig, suite_moves::CommonMove};
use crate::suite::{
    MIN_BENCHMARKS, RecordedMachines, Stripes, common_level,
    rows::{Row, levels, minus, present},
};

/// So many benchmarks say enough about a machine. A larger suite is sampled.
pub const MAX_SAMPLED: usize = 64;

/// The series of the typical benchmark's time, in percent of what it was at first.
pub static COMMON_LEVEL: LazyLock<Measure> = LazyLock::new(|| Measure {
    benchmark: Benchmark { scope: String::new(), name: "all benchmarks".into() },
    metric: "time".into(),
    unit: "%".into(),
});

pub struct Suite<'a> {
    pub(super) runs: Vec<&'a RunInfo>,
    /// Its branch has long gone on without it.
    pub(super) is_retired: bool,
    pub(super) machines: RecordedMachines,
    /// What the stripes were learnt from, by name.
    pub(super) sampled: Vec<Measure>,
    /// Those of each sampled measure, for each recorded kind of machine.
    pub(super) offsets: Vec<Vec<f64>>,
    pub(super) stripes: Option<Stripes>,
    pub(super) common: Option<History<'a>>,
    pub(super) moves: Vec<CommonMove>,
}

/// The runs of a suite.
pub struct SuiteRuns<'a> {
    pub place: &'a Tags,
    /// The part of the place that tells it from the other suites.
    pub variant: Tags,
    /// In the order of history.
    pub runs: Vec<&'a RunInfo>,
    pub is_retired: bool,
}

/// 1 for a time and -1 for a rate. A slower machine changes no count, so a count has none.
pub(super) fn time_sign(Measure { metric, unit, .. }: &Measure) -> Option<f64> {
    match unit.as_str() {
        "s" => Some(1.0),
        _ => (is_rate(unit) || metric == "throughput").then_some(-1.0),
    }
}

/// The measures of a suite that its model is fitted to: one timing of each benchmark, since a benchmark's other
/// metrics would only repeat it. The choice depends on the names alone, so it is the same on every machine.
pub fn sample<'m>(measures: impl Iterator<Item = &'m Measure>) -> Vec<&'m Measure> {
    let mut timed = BTreeMap::<_, &Measure>::new();
    for measure in measures.filter(|measure| time_sign(measure).is_some()) {
        let chosen = timed.entry(&measure.benchmark).or_insert(measure);
        if measure.metric == "time" {
            *chosen = measure;
        }
    }
    let mut timed: Vec<_> = timed.into_values().collect();
    timed.sort_by_cached_key(|own| Digest::of("sample").and(own.benchmark.to_string()).id());
    timed.truncate(MAX_SAMPLED);
    timed.sort();
    timed
}

impl<'a> Suite<'a> {
    /// `sampled` has the histories of the measures that [`sample`] chose, in its order.
    pub fn fit(own: SuiteRuns<'a>, sampled: &[&History], judge: ScanConfig) -> Self {
        let SuiteRuns { place, variant, runs, is_retired } = own;
        let mut suite = Self {
            machines: RecordedMachines::of(&Vec::from_iter(runs.iter().map(|run| &run.machine))),
            sampled: sampled.iter().map(|history| history.measure.clone()).collect(),
            runs,
            is_retired,
            offsets: Vec::new(),
            stripes: None,
            common: None,
            moves: Vec::new(),
        };
        if sampled.len() < MIN_BENCHMARKS || suite.runs.len() < MIN_RUNS {
            return suite;
        }
        let rows: Vec<_> = sampled.iter().filter_map(|history| suite.row(history)).collect();
        suite.offsets = rows.iter().map(|row| suite.machines.offsets(row)).collect();
        let rows: Vec<_> = rows
            .iter()
            .zip(&suite.offsets)
            .map(|(row, offsets)| suite.machines.without(offsets, row))
            .collect();
        let common = common_level(&rows, suite.runs.len());
        let Some(first) = present(&levels(&common)).next() else { return suite };
        let stripes = Stripes::fit(&rows, &common);
        let measured = suite.runs.iter().zip(&common).filter(|(_, level)| !level.is_nan());
        let (runs, values) = measured
            .map(|(run, level)| (*run, 100.0 * (level - first).clamp(-100.0, 100.0).exp()))
            .unzip();
        let common = History {
            measure: &COMMON_LEVEL,
            place,
            variant,
            higher_is_better: Some(false),
            runs,
            values,
        };
        let smooth = rows
            .iter()
            .enumerate()
            .map(|(index, row)| minus(row, &stripes.effect(row, Some(index)).of_runs));
        suite.moves = suite.common_moves(&common, &smooth.collect::<Vec<_>>(), judge);
        Self { stripes: Some(stripes), common: Some(common), ..suite }
    }

    /// None for a small suite.
    pub fn common_level(&self) -> Option<&History<'a>> {
        self.common.as_ref()
    }

    /// The place among the suite's runs of each run of one of its histories.
    pub(super) fn columns(&self, history: &History) -> Vec<usize> {
        let mut all = self.runs.iter().enumerate();
        let column = |run: &&RunInfo| Some(all.find(|(_, own)| own.run_id == run.run_id)?.0);
        history.runs.iter().map_while(column).collect()
    }

    /// None for a count.
    pub(super) fn row(&self, history: &History) -> Option<Row> {
        let (sign, mut row) = (time_sign(history.measure)?, vec![f64::NAN; self.runs.len()]);
        for (column, value) in self
            .columns(history)
            .into_iter()
            .zip(&history.values)
            .filter(|(_, value)| **value > 0.0)
        {
            row[column] = sign * value.ln();
        }
        Some(row)
    }

    pub(super) fn sampled_row(&self, benchmark: &Benchmark) -> Option<usize> {
        self.sampled.binary_search_by(|own| own.benchmark.cmp(benchmark)).ok()
    }

    /// Whether the suite has gone on without it for longer than it ever skipped runs lately.
    pub(super) fn has_retired(&self, history: &History) -> bool {
        const MIN_RUNS_SINCE: usize = 10;
        let columns = self.columns(history);
        let longest_gap = columns.windows(2).rev().take(20).map(|pair| pair[1] - pair[0]).max();
        let runs_since = columns.last().map_or(0, |last| self.runs.len() - 1 - last);
        self.is_retired || runs_since >= MIN_RUNS_SINCE.max(3 * longest_gap.unwrap_or_default())
    }
}
