//! Benchmarks over time: what changed in a series, and whether a new result fits it.

mod against_history;
mod baseline;
mod caveats;
mod evidence;
mod moves;
mod trend;
mod wording;

use std::collections::{BTreeSet, HashMap};

pub use against_history::against_history;
use driftbook_model::{Benchmark, Chart, Finding, Measure, RunInfo, Signal, Tags, TrendOf};
pub use trend::trend;

pub use crate::changes::MIN_RUNS;
use crate::{Rules, Thresholds, changes::Shape};
use moves::Move;

/// One measure at one place.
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
    history: &'a History<'a>,
    thresholds: Thresholds,
    higher_is_better: Option<bool>,
    shape: Shape,
    moves: Vec<Move>,
}

impl<'a> Studied<'a> {
    fn new(history: &'a History<'a>, judge: ScanConfig) -> Self {
        let rule = judge.rules.of(history.measure);
        let (thresholds, shape) = (rule.over(judge.thresholds), Shape::of(&history.values));
        let moves = moves::of(&shape, &history.values, thresholds.min_effect);
        Self {
            history,
            thresholds,
            higher_is_better: rule.higher_is_better(history.higher_is_better),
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
pub fn scan(metrics: &[History], judge: ScanConfig) -> Vec<(Finding, Chart)> {
    let studied: Vec<_> = metrics.iter().map(|history| Studied::new(history, judge)).collect();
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
