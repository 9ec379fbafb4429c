//! Benchmarks over time: what changed in a series, and whether a new result fits it.

mod adjustment;
mod against_history;
mod baseline;
mod caveats;
mod evidence;
mod machines;
mod moves;
mod new_runs;
mod spikes;
mod suite;
mod suite_moves;
mod trend;
mod trial;
mod trial_wording;
mod wording;

use std::collections::{BTreeSet, HashMap};

use adjustment::Adjustment;
pub use against_history::against_history;
use driftbook_model::{Benchmark, Chart, Finding, Measure, RunInfo, Signal, Tags, TrendOf};
use moves::Move;
pub use suite::{COMMON_LEVEL, MAX_SAMPLED, Suite, SuiteRuns, sample};
pub use trend::trend;

pub use crate::changes::MIN_RUNS;
use crate::{Rules, Thresholds, changes::Shape};

/// One measure at one place.
#[derive(Clone)]
pub struct History<'a> {
    pub measure: &'a Measure,
    pub place: &'a Tags,
    /// The part of the place that tells it from the other histories of its measure.
    pub variant: Tags,
    pub higher_is_better: Option<bool>,
    /// In the order of history, with the median of each.
    pub runs: Vec<&'a RunInfo>,
    pub values: Vec<f64>,
}

/// What judging needs besides the data.
#[derive(Clone, Copy)]
pub struct ScanConfig<'a> {
    pub thresholds: &'a Thresholds,
    pub rules: &'a Rules,
}

/// A history, and what happened in it.
struct Studied<'a> {
    /// Its values are adjusted for the machines, where there is an adjustment.
    history: History<'a>,
    /// The values as measured, where those differ.
    measured: Option<&'a [f64]>,
    adjustment: Option<Adjustment>,
    suite: &'a Suite<'a>,
    /// The place of each of its runs among the suite's.
    columns: Vec<usize>,
    thresholds: Thresholds,
    higher_is_better: Option<bool>,
    shape: Shape,
    moves: Vec<Move>,
}

impl<'a> Studied<'a> {
    fn new(history: &'a History<'a>, suite: &'a Suite<'a>, judge: ScanConfig) -> Self {
        if std::ptr::eq(history.measure, &*COMMON_LEVEL) {
            return suite.study_common_level(history, judge);
        }
        let rule = judge.rules.of(history.measure);
        let (thresholds, higher_is_better) =
            (rule.over(judge.thresholds), rule.higher_is_better(history.higher_is_better));
        let Some(adjustment) = suite.adjust(history) else {
            return Self::as_measured(history.clone(), suite, thresholds, higher_is_better);
        };
        let adjusted = History { values: adjustment.values.clone(), ..history.clone() };
        let mut studied = Self::as_measured(adjusted, suite, thresholds, higher_is_better);
        studied.moves.retain(|own| !adjustment.has_made(own));
        Self { measured: Some(&history.values), adjustment: Some(adjustment), ..studied }
    }

    fn as_measured(
        history: History<'a>,
        suite: &'a Suite<'a>,
        thresholds: Thresholds,
        higher_is_better: Option<bool>,
    ) -> Self {
        let (mut shape, columns) = (Shape::of(&history.values), suite.columns(&history));
        for common in suite.moves.iter().filter(|common| !common.is_drift) {
            shape.prefer_onset(columns.partition_point(|column| *column < common.runs.start));
        }
        let is_timed = suite::time_sign(history.measure).is_some();
        let moves = moves::of(&shape, &history.values, thresholds.min_effect, is_timed);
        Self {
            history,
            measured: None,
            adjustment: None,
            suite,
            columns,
            thresholds,
            higher_is_better,
            shape,
            moves,
        }
    }
}

impl History<'_> {
    pub fn selector(&self) -> TrendOf {
        let Measure { benchmark, metric, .. } = self.measure;
        TrendOf {
            signal: Signal::Benchmark,
            subject: benchmark.to_string(),
            metric: Some(metric.clone()),
            place: self.place.clone(),
        }
    }
}

/// `metrics` are those of one benchmark at one place, each of which is evidence for the others.
pub fn scan<'a>(
    metrics: &'a [History<'a>],
    suite: &'a Suite<'a>,
    judge: ScanConfig,
) -> Vec<(Finding, Chart)> {
    let studied: Vec<_> =
        metrics.iter().map(|history| Studied::new(history, suite, judge)).collect();
    studied.iter().flat_map(|one| one.moves.iter().map(|own| one.finding(own, &studied))).collect()
}

/// Puts its suite or package before the title of a finding whose benchmark has a namesake among `all`.
pub fn tell_namesakes_apart<'a>(
    all: impl Iterator<Item = &'a Benchmark>,
    findings: impl Iterator<Item = &'a mut Finding>,
) {
    let mut titled = HashMap::<_, BTreeSet<_>>::new();
    for benchmark in all {
        titled.entry(benchmark.title()).or_default().insert(benchmark);
    }
    let scopes: HashMap<_, _> = (titled.into_values().filter(|own| own.len() > 1).flatten())
        .filter(|benchmark| !benchmark.scope.is_empty())
        .map(|benchmark| (benchmark.to_string(), &benchmark.scope))
        .collect();
    for finding in findings.filter(|finding| finding.signal == Signal::Benchmark) {
        if let Some(scope) = scopes.get(&finding.subject) {
            finding.title = format!("{scope} › {}", finding.title);
        }
    }
}
