//! Did a benchmark's median move by enough to matter, and by more than chance?

use std::collections::{BTreeMap, BTreeSet};

use driftbook_model::{
    Benchmark, Change, Confidence, Effect, Evidence, FindingKind, Measure, Measurements, Run,
    RunInfo, Series, Severity, Signal,
    units::{count, number, percent_change, probability, quantity},
};

use crate::{
    Comparison, Rule, Rules, Subject, Thresholds,
    draft::{Draft, Judgement, Level, direction},
    pairing::{Pair, tag_values},
    stats::{Median, false_discovery_rates, least_p, mann_whitney, median, samples_needed},
    thresholds::{percent, reaches},
};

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
        into.notes.push(format!(
            "Too few samples to test {}: it takes {} on each side, and 10 are advised.",
            count(untested, "benchmark metric"),
            samples_needed(thresholds.alpha),
        ));
    }
    let same_benchmark = |one: &Contrast, other: &Contrast| {
        std::ptr::eq(one.pair, other.pair) && one.measure.benchmark == other.measure.benchmark
    };
    for siblings in contrasts.chunk_by(same_benchmark) {
        for contrast in siblings {
            let thresholds = contrast.rule.over(thresholds);
            if contrast.reaches(thresholds.min_effect) {
                into.findings.push(
                    contrast.draft(siblings, p_values.len(), &thresholds).finish(contrast.pair),
                );
            }
        }
    }
    !pairs.is_empty()
}

fn list_one_sided(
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

impl<'a> Contrast<'a> {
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

    fn delta_text(&self) -> String {
        match self.percent() {
            percent if percent.is_finite() => percent_change(percent),
            _ => "from 0".into(),
        }
    }

    fn shown(&self, value: f64) -> String {
        quantity(value, &self.measure.unit)
    }

    fn draft(&self, siblings: &[Self], tests: usize, thresholds: &Thresholds) -> Draft<'a> {
        let Measure { benchmark, metric, unit } = self.measure;
        let checks = [self.intervals(), self.between_runs(), self.machines(), self.summaries()];
        let evidence: Vec<_> = (self.significance(tests, thresholds.alpha).into_iter())
            .chain([self.effect(thresholds)])
            .chain(checks.into_iter().flatten())
            .chain(self.related(siblings, thresholds))
            .collect();
        let level = |pool: &Pool<'a>| Level {
            value: Some(pool.median.value),
            interval: pool.median.interval,
            points: (pool.runs.iter())
                .flat_map(|&(run, series)| series.values.iter().map(move |&value| (run, value)))
                .collect(),
        };
        let (before, after) =
            (self.shown(self.base.median.value), self.shown(self.new.median.value));
        let size = Some(self.percent()).filter(|percent| percent.is_finite());
        let by = size.map(|percent| format!(" ({})", percent_change(percent))).unwrap_or_default();
        Draft {
            signal: Signal::Benchmark,
            subject: benchmark.to_string(),
            title: benchmark.title().into(),
            identity: vec![&benchmark.scope, &benchmark.name],
            metric,
            unit,
            judgement: self.judge(&evidence, tests, thresholds),
            before: level(&self.base),
            after: level(&self.new),
            delta: size,
            delta_text: self.delta_text(),
            happened: format!("{metric} went from {before} to {after}{by}"),
            caption: "A point is one sample; the line is the median, and the band its 95% interval",
            evidence,
        }
    }

    fn judge(&self, evidence: &[Evidence], tests: usize, thresholds: &Thresholds) -> Judgement {
        let alpha = thresholds.alpha;
        let doubted = evidence.iter().any(|evidence| evidence.effect == Effect::Weakens);
        let rerun = |least: usize| {
            let have = self.base.values.len().min(self.new.values.len());
            format!("Rerun both sides with {} or more samples each.", least.max(10).max(have * 2))
        };
        let (change, confidence, verdict, next_step) = match self.test {
            Test::TooFewSamples => {
                let verdict = "Too few samples to tell this from noise.";
                (Change::Inconclusive, Confidence::Low, verdict, rerun(samples_needed(alpha)))
            }
            Test::Done { p, .. } if p > alpha => {
                let verdict = "The medians differ, but no more than the samples scatter.";
                (Change::Noise, Confidence::Medium, verdict, rerun(0))
            }
            Test::Done { q, .. } if q > alpha => {
                let verdict =
                    "Significant alone, but in a suite of this size that happens by chance.";
                let needed = samples_needed(alpha / tests as f64);
                (Change::Inconclusive, Confidence::Low, verdict, rerun(needed))
            }
            test => {
                let marginal = matches!(test, Test::Done { q, .. } if q > alpha / 5.0);
                let confidence =
                    if doubted || marginal { Confidence::Medium } else { Confidence::High };
                let (verdict, next_step) = match self.direction() {
                    Change::Regression => (
                        "A real regression: larger than the minimum effect, and beyond chance.",
                        "Compare profiles of both sides to see where the cost went.",
                    ),
                    Change::Improvement => (
                        "A real improvement: larger than the minimum effect, and beyond chance.",
                        "Check that the benchmark still does the same work.",
                    ),
                    _ => (
                        "A real change, in a metric with no known better direction.",
                        "Say which way is better: driftbook rule NAME --better lower",
                    ),
                };
                (self.direction(), confidence, verdict, next_step.into())
            }
        };
        let severity = match change {
            Change::Regression if self.reaches(thresholds.critical_effect) => Severity::Critical,
            Change::Regression => Severity::Warning,
            _ => Severity::Info,
        };
        let verdict = verdict.into();
        Judgement { kind: FindingKind::Step, change, severity, confidence, verdict, next_step }
    }

    fn effect(&self, thresholds: &Thresholds) -> Evidence {
        let (moved, least) = (self.delta_text(), number(thresholds.min_effect));
        let detail = format!("The median moved {moved}; the minimum effect is {least}%");
        Evidence::new("effect_size", Effect::Supports, detail)
    }

    fn significance(&self, tests: usize, alpha: f64) -> Vec<Evidence> {
        let sizes = format!("{} and {} samples", self.base.values.len(), self.new.values.len());
        match self.test {
            Test::Needless => {
                vec![Evidence::new(
                    "significance",
                    Effect::Supports,
                    "The metric is declared exact",
                )]
            }
            Test::TooFewSamples => {
                let needed = samples_needed(alpha);
                let detail =
                    format!("No test: too few samples ({sizes}; it takes {needed} a side)");
                vec![Evidence::new("significance", Effect::Missing, detail)]
            }
            Test::Done { p, q } => {
                let alone = format!("Mann-Whitney {} with {sizes}", probability("p", p));
                let (rate, tests) = (probability("q", q), count(tests, "test"));
                let together = format!("{rate} after allowing for {tests}; the limit is {alpha}");
                vec![
                    Evidence::weighed("significance", p <= alpha, alone),
                    Evidence::weighed("false_discovery", q <= alpha, together),
                ]
            }
        }
    }

    fn intervals(&self) -> Option<Evidence> {
        let Some((base, new)) = self.base.median.interval.zip(self.new.median.interval) else {
            let detail = "No 95% interval of the median: it takes 6 samples a side";
            return Some(Evidence::new("intervals", Effect::Missing, detail));
        };
        let apart = base.1 < new.0 || new.1 < base.0;
        let span = |(low, high)| format!("{} to {}", self.shown(low), self.shown(high));
        let relation = if apart { "are apart" } else { "overlap" };
        let detail =
            format!("The medians' 95% intervals {relation}: {}, then {}", span(base), span(new));
        Some(Evidence::weighed("intervals", apart, detail))
    }

    /// Samples of one run share its machine's state, so only several runs show all the noise.
    fn between_runs(&self) -> Option<Evidence> {
        if matches!(self.test, Test::Needless) {
            return None;
        }
        let medians = |pool: &Pool| -> Vec<f64> {
            let of_runs = pool.runs.iter().filter_map(|(_, series)| Median::of(&series.values));
            of_runs.map(|median| median.value).collect()
        };
        let (base, new) = (medians(&self.base), medians(&self.new));
        if base.len() < 2 {
            let detail = "The base is one run, so the spread between runs is unknown";
            return Some(Evidence::new("between_runs", Effect::Missing, detail));
        }
        let sign = self.percent().signum();
        let edge = base.iter().map(|median| median * sign).fold(f64::MIN, f64::max);
        let beyond = new.iter().filter(|&median| median * sign > edge).count();
        let detail = format!(
            "{beyond} of {} lie {} all {} base runs ({})",
            count(new.len(), "new run"),
            if sign > 0.0 { "above" } else { "below" },
            base.len(),
            self.shown(edge * sign),
        );
        Some(Evidence::weighed("between_runs", beyond * 2 > new.len(), detail))
    }

    fn summaries(&self) -> Option<Evidence> {
        let detail =
            "A file gives a summary in place of its samples, so each run counts as one value";
        (self.base.has_summaries() || self.new.has_summaries())
            .then(|| Evidence::new("samples", Effect::Missing, detail))
    }

    fn machines(&self) -> Option<Evidence> {
        let (base, new) = (tag_values(&self.pair.base), tag_values(&self.pair.new));
        let difference = |key: &str| {
            let (base, new) = (base.get(key)?, new.get(key)?);
            let list = |values: &BTreeSet<String>| Vec::from_iter(values.clone()).join(", ");
            (base != new).then(|| format!("{key} is {}, then {}", list(base), list(new)))
        };
        let differences: Vec<_> =
            ["goos", "goarch", "cpu", "cpus", "host"].into_iter().filter_map(difference).collect();
        let detail = format!("The machines differ: {}", differences.join("; "));
        (!differences.is_empty()).then(|| Evidence::new("same_machine", Effect::Weakens, detail))
    }

    fn related(&self, siblings: &[Self], thresholds: &Thresholds) -> Option<Evidence> {
        let agrees = |other: &&Self| {
            other.measure != self.measure
                && other.is_real(thresholds.alpha)
                && other.reaches(thresholds.min_effect)
                && other.direction() == self.direction()
        };
        let describe = |other: &Self| format!("{} {}", other.measure.metric, other.delta_text());
        let moved: Vec<_> = siblings.iter().filter(agrees).map(describe).collect();
        let detail = format!("Other metrics moved with it: {}", moved.join(", "));
        (!moved.is_empty()).then(|| Evidence::new("related_metrics", Effect::Supports, detail))
    }
}
