//! Did a benchmark's median move by enough to matter, and by more than chance?

mod wording;

use std::{
    collections::{BTreeMap, BTreeSet},
    ptr,
};

use driftbook_model::{
    Benchmark, Change, Chart, Finding, Measure, Measurements, Run, RunInfo, Series, Signal,
    units::count,
};

use crate::{
    Comparison, Rule, Rules, Subject, Thresholds,
    draft::direction,
    pairing::{Pair, Side, Sides},
    stats::{Median, false_discovery_rates, least_p, mann_whitney, median, samples_needed},
    thresholds::{percent, reaches},
};

/// On each side.
const ADVISED_SAMPLES: usize = 10;

/// One measure's samples on one side.
pub(crate) struct Pool<'a> {
    pub runs: Vec<(&'a RunInfo, &'a Series)>,
    values: Vec<f64>,
    median: Median,
}

pub(crate) fn pools<'a>(runs: &[&'a Run]) -> BTreeMap<&'a Measure, Pool<'a>> {
    let mut by_measure = BTreeMap::<_, Vec<_>>::new();
    for run in runs {
        let Measurements::Benchmarks(all) = &run.data else { continue };
        for series in all {
            by_measure.entry(&*series.measure).or_default().push((&run.info, series));
        }
    }
    let pool = |runs: Vec<(&'a RunInfo, &'a Series)>| {
        let values: Vec<_> = runs.iter().flat_map(|(_, series)| &series.values).copied().collect();
        Some(Pool { median: Median::of(&values)?, runs, values })
    };
    by_measure.into_iter().filter_map(|(measure, runs)| Some((measure, pool(runs)?))).collect()
}

impl Pool<'_> {
    fn has_summaries(&self) -> bool {
        self.runs.iter().any(|(_, series)| series.is_summary)
    }

    /// A summary stands for its whole run, so beside one the other runs count once each too.
    fn by_run(self) -> Self {
        let values: Vec<_> = self.runs.iter().map(|(_, series)| median(&series.values)).collect();
        Self { median: Median::of(&values).unwrap_or(self.median), values, ..self }
    }
}

/// What testing a difference showed.
#[derive(Clone, Copy)]
enum Test {
    /// The measure has no noise, or every sample is the same.
    Needless,
    TooFewSamples,
    Done {
        p: f64,
        q: f64,
    },
}

/// One measure on both sides.
struct Contrast<'a> {
    pair: &'a Pair<'a>,
    measure: &'a Measure,
    base: Pool<'a>,
    new: Pool<'a>,
    test: Test,
    rule: Rule,
}

/// Whether there were any runs to compare.
pub(crate) fn compare(
    pairs: &[Pair],
    thresholds: &Thresholds,
    rules: &Rules,
    into: &mut Comparison,
) -> bool {
    draft_each(pairs, thresholds, rules, reaches, into);
    !pairs.is_empty()
}

/// Every benchmark metric that both sides have, however little it moved. Each has the id that it has as a finding.
pub fn every_metric(
    base: &Side,
    new: &Side,
    thresholds: &Thresholds,
    rules: &Rules,
) -> Vec<(Finding, Chart)> {
    let (sides, mut all) = (Sides::new(base, new), Comparison::default());
    let pairs = sides.pairs(Signal::Benchmark, &mut all.notes);
    draft_each(&pairs, thresholds, rules, |_, _| true, &mut all);
    all.findings
}

/// `is_wanted` is given a change and its threshold, in percent.
fn draft_each(
    pairs: &[Pair],
    thresholds: &Thresholds,
    rules: &Rules,
    is_wanted: fn(f64, f64) -> bool,
    into: &mut Comparison,
) {
    let mut contrasts = Vec::new();
    for pair in pairs {
        let (mut base, new) = (pools(&pair.base), pools(&pair.new));
        list_one_sided(&base, &new, into);
        for (measure, new) in new {
            let Some(base) = base.remove(measure) else { continue };
            let is_summarised = base.has_summaries() || new.has_summaries();
            let [base, new] =
                [base, new].map(|pool| if is_summarised { pool.by_run() } else { pool });
            let test = test(&base, &new, thresholds.alpha);
            contrasts.push(Contrast { pair, measure, base, new, test, rule: rules.of(measure) });
        }
    }

    // A test that could never be significant is no chance of a false discovery, so it does not count.
    let (p_values, q_values): (Vec<f64>, Vec<_>) = (contrasts.iter_mut())
        .filter_map(|contrast| match &mut contrast.test {
            Test::Done { p, q } => Some((*p, q)),
            _ => None,
        })
        .unzip();
    q_values.into_iter().zip(false_discovery_rates(&p_values)).for_each(|(q, rate)| *q = rate);

    into.compared.benchmark_metrics = contrasts.len();
    let untested = contrasts.iter().filter(|c| matches!(c.test, Test::TooFewSamples)).count();
    if untested > 0 {
        into.note_gap(format!( "Too few samples to test {}: it takes {} on each side, and {ADVISED_SAMPLES} are advised.",
            count(untested, "benchmark metric"),
            samples_needed(thresholds.alpha),
        ));
    }
    let same_benchmark = |one: &Contrast, other: &Contrast| {
        ptr::eq(one.pair, other.pair) && one.measure.benchmark == other.measure.benchmark
    };
    for siblings in contrasts.chunk_by(same_benchmark) {
        for contrast in siblings {
            let thresholds = contrast.rule.over(thresholds);
            if is_wanted(contrast.percent(), thresholds.min_effect) {
                into.findings.push(
                    contrast.draft(siblings, p_values.len(), &thresholds).finish(contrast.pair),
                );
            }
        }
    }
}

pub(crate) fn list_one_sided(
    base: &BTreeMap<&Measure, Pool>,
    new: &BTreeMap<&Measure, Pool>,
    into: &mut Comparison,
) {
    let mut lone_metrics = BTreeSet::new();
    for (own, other, list) in [(new, base, &mut into.added), (base, new, &mut into.removed)] {
        let known: BTreeSet<&Benchmark> = other.keys().map(|measure| &measure.benchmark).collect();
        for measure in own.keys().filter(|measure| !other.contains_key(*measure)) {
            if known.contains(&measure.benchmark) {
                lone_metrics.insert(measure.metric.as_str());
            } else {
                let subject = measure.benchmark.to_string();
                list.insert(Subject { signal: Signal::Benchmark, subject });
            }
        }
    }
    if !lone_metrics.is_empty() {
        let names = Vec::from_iter(lone_metrics).join(", ");
        into.notes.push(format!("Some benchmarks have these metrics on one side only: {names}."));
    }
}

fn test(base: &Pool, new: &Pool, alpha: f64) -> Test {
    let constant = || base.values.iter().chain(&new.values).all(|value| *value == base.values[0]);
    if base.runs.iter().chain(&new.runs).any(|(_, series)| series.exact) {
        Test::Needless
    } else if least_p(base.values.len(), new.values.len()) > alpha {
        Test::TooFewSamples
    } else if constant() {
        Test::Needless
    } else {
        Test::Done { p: mann_whitney(&base.values, &new.values), q: 1.0 }
    }
}

impl Contrast<'_> {
    /// Of the base's median. Infinite from zero.
    fn percent(&self) -> f64 {
        percent(self.base.median.value, self.new.median.value)
    }

    fn reaches(&self, threshold: f64) -> bool {
        reaches(self.percent(), threshold)
    }

    fn is_real(&self, alpha: f64) -> bool {
        match self.test {
            Test::Needless => true,
            Test::TooFewSamples => false,
            Test::Done { q, .. } => q <= alpha,
        }
    }

    fn direction(&self) -> Change {
        let mut runs = self.new.runs.iter().chain(&self.base.runs);
        direction(
            self.rule.higher_is_better(runs.find_map(|(_, series)| series.higher_is_better)),
            self.percent() > 0.0,
        )
    }
}
