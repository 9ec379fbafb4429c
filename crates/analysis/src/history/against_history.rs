//! Does one new result, such as a pull request's, fit a branch's history?

use std::ops::Range;

use driftbook_model::{
    Change, Chart, Confidence, Digest, Effect, Evidence, Finding, FindingKind, Measure, RunInfo,
    Signal,
    units::{count, number, probability},
};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{History, MIN_RUNS, ScanConfig, Studied, baseline::RECENT_POINTS};
use crate::{
    Comparison, Side, Subject,
    benchmarks::pools,
    draft::{
        Draft, Judgement, Level, Placement, change_in_brackets, change_text, direction, name_of,
        onset_at, severity,
    },
    stats::{false_discovery_rates, median, quantile},
    thresholds::{percent, reaches},
};

/// Only so many of the newest runs at the current level are the baseline.
const MAX_RUNS: usize = 100;
/// A level of fewer runs is so new that the result may be from before it.
const SETTLED_RUNS: usize = 10;
/// The variance of a median as a multiple of that of a mean: π/2.
const MEDIAN_VARIANCE: f64 = 1.57;
/// The same of the end of a fitted line.
const END_VARIANCE: f64 = 4.0;
/// A run strayed nearly as far when it went this share of the way.
const NEARLY: f64 = 0.8;
/// The chance under which spikes do not explain the new runs.
const RARE: f64 = 0.01;

struct Trial<'a> {
    studied: Studied<'a>,
    baseline: Range<usize>,
    level: f64,
    /// Each new run's median.
    new: Vec<(&'a RunInfo, f64)>,
    value: f64,
    /// None where the history is too short.
    p: Option<f64>,
    /// How many runs of the baseline were nearly as far out.
    as_far: usize,
}

impl<'a> Trial<'a> {
    fn new(
        history: &'a History<'a>,
        new: Vec<(&'a RunInfo, f64)>,
        judge: ScanConfig,
    ) -> Option<Self> {
        let studied = Studied::new(history, judge);
        let last = studied.shape.stretches.last()?;
        let is_flat = last.start == last.end;
        let most = if is_flat { MAX_RUNS } else { RECENT_POINTS };
        let baseline = last.runs.start.max(last.runs.end.saturating_sub(most))..last.runs.end;
        let values = &history.values[baseline.clone()];
        let level = if is_flat { median(values) } else { last.end };
        let value = median(&new.iter().map(|(_, value)| *value).collect::<Vec<_>>());
        let expected = |run: usize| if is_flat { level } else { last.at(run) };
        let strays: Vec<_> =
            baseline.clone().map(|run| history.values[run] - expected(run)).collect();
        // Spikes are clipped here, and counted on their own.
        let mut sizes: Vec<_> = strays.iter().map(|stray| stray.abs()).collect();
        let (cap, runs) = (3.0 * quantile(&mut sizes, 0.8), values.len() as f64);
        let deviation =
            (sizes.iter().map(|size| size.min(cap).powi(2)).sum::<f64>() / (runs - 1.0)).sqrt();
        let of_level = if is_flat { MEDIAN_VARIANCE } else { END_VARIANCE };
        let error = deviation
            * (1.0 / new.len() as f64 + of_level * studied.shape.redundancy / runs).sqrt();
        let p = StudentsT::new(0.0, 1.0, runs - 1.0)
            .ok()
            .filter(|_| history.values.len() >= MIN_RUNS)
            .map(|curve| match (value - level).abs() / error {
                t if t.is_nan() => 1.0,
                t => 2.0 * curve.sf(t.min(1e6)),
            });
        let as_far = strays.iter().filter(|stray| *stray / (value - level) >= NEARLY).count();
        Some(Self { studied, baseline, level, new, value, p, as_far })
    }

    /// In percent of the level.
    fn size(&self) -> f64 {
        percent(self.level, self.value)
    }

    fn direction(&self) -> Change {
        direction(self.studied.higher_is_better, self.size() > 0.0)
    }

    fn is_rare(&self) -> bool {
        (self.as_far as f64 / self.baseline.len() as f64).powi(self.new.len() as i32) <= RARE
    }

    fn significance(&self, q: Option<f64>, tests: usize) -> Evidence {
        let Some((p, q)) = self.p.zip(q) else {
            return Evidence::missing(
                "significance",
                format!("No test: it takes {MIN_RUNS} runs of history"),
            );
        };
        let detail = format!(
            "Against the noise between runs, {}, and {} after allowing for {}",
            probability("p", p),
            probability("q", q),
            count(tests, "test")
        );
        Evidence::weighed("significance", q <= self.studied.thresholds.alpha, detail)
    }

    fn branch_change(&self) -> Option<Evidence> {
        let is_fresh = self.baseline.start > 0 && self.baseline.len() < SETTLED_RUNS;
        let run = self.studied.shape.unusual_from.or(is_fresh.then_some(self.baseline.start))?;
        let place = name_of(self.studied.history.runs[run]);
        let detail =
            format!("The branch itself moved at {place}, which this run may inherit or lack");
        Some(Evidence::weakens("branch_change", detail))
    }

    fn evidence(&self, q: Option<f64>, tests: usize, related: Option<Evidence>) -> Vec<Evidence> {
        let history = self.studied.history;
        let (moved, least) = (change_text(self.size()), number(self.studied.thresholds.min_effect));
        let size = format!("It is {moved} from the level; the minimum effect is {least}%");
        let runs = count(self.baseline.len(), "run");
        let spikes = format!("{} of the last {runs} strayed nearly as far", self.as_far);
        let confirmation = match self.new.len() {
            ..=1 => {
                Evidence::missing("confirmation", "It is one run, and no second one confirms it")
            }
            runs => {
                Evidence::supports("confirmation", format!("It is the median of {runs} new runs"))
            }
        };
        let mut evidence = vec![
            Evidence::supports("effect_size", size),
            self.significance(q, tests),
            Evidence::weighed("spikes", self.is_rare(), spikes),
            confirmation,
        ];
        evidence.extend(history.against(&self.baseline, self.value));
        evidence.extend(related);
        let tick = history.tick(self.baseline.clone(), self.level, self.value);
        evidence.extend(tick.map(|tick| history.resolution(tick)));
        evidence.extend(self.branch_change());
        evidence
    }

    fn judge(&self, q: Option<f64>, evidence: &[Evidence]) -> Judgement {
        let thresholds = &self.studied.thresholds;
        let (change, verdict, next_step) = match self.p.zip(q) {
            None => (
                Change::Inconclusive,
                "The history is too short to know its noise.",
                "Import more runs of the branch, or compare two runs with their samples.",
            ),
            Some((p, _)) if p > thresholds.alpha => {
                (Change::Noise, "It is within what the branch does by itself.", "Nothing to do.")
            }
            Some((_, q)) if q > thresholds.alpha || !self.is_rare() => (
                Change::Inconclusive,
                "It is unusual, but the branch's own runs stray as far at times.",
                "Run it again, and compare both runs together.",
            ),
            Some(_) => (
                self.direction(),
                "It lies well outside the branch's normal band.",
                "Compare profiles of this run and the branch to see where the cost went.",
            ),
        };

        let severity = severity(change, reaches(self.size(), thresholds.critical_effect));
        let confidence = match change {
            Change::Inconclusive => Confidence::Low,
            _ if evidence.iter().all(|one| one.effect == Effect::Supports) => Confidence::High,
            _ => Confidence::Medium,
        };
        let (verdict, next_step) = (verdict.into(), next_step.into());
        Judgement { kind: FindingKind::Step, change, severity, confidence, verdict, next_step }
    }

    fn finding(
        &self,
        q: Option<f64>,
        tests: usize,
        related: Option<Evidence>,
        labels: [String; 2],
    ) -> (Finding, Chart) {
        let (history, size) = (self.studied.history, self.size());
        let Measure { benchmark, metric, unit } = history.measure;
        let evidence = self.evidence(q, tests, related);
        let [low, _, high] = history.band(&self.baseline);
        let by = change_in_brackets(size);
        let draft = Draft {
            signal: Signal::Benchmark,
            subject: benchmark.to_string(),
            title: benchmark.title().into(),
            identity: Vec::new(),
            metric,
            unit,
            judgement: self.judge(q, &evidence),
            before: history.level(self.level, self.baseline.clone(), Some((low, high))),
            after: Level { value: Some(self.value), interval: None, points: self.new.clone() },
            delta: size.is_finite().then_some(size),
            delta_text: change_text(size),
            happened: format!(
                "{metric} went from {} to {}{by}",
                history.shown(self.level),
                history.shown(self.value)
            ),
            caption: "A point is one run's median; the band is the branch's p05 to p95",
            evidence,
        };
        let (run, tip) = (self.new[0].0, history.runs[self.baseline.end - 1]);
        let comparison = Digest::of("against history").and(&labels[0]).and(run.anchor());
        let id = comparison
            .clone()
            .and_all([&benchmark.scope, &benchmark.name, metric, unit])
            .and_all(history.place.values())
            .id();
        let at = onset_at(&[tip, run], 1, 1..2);
        let (finding, mut chart) = draft.placed(Placement {
            id,
            reach: None,
            at,
            variant: history.variant.clone(),
            labels,
            tags: run.place(),
            group: comparison.id(),
        });
        chart.trend = Some(history.selector());
        (finding, chart)
    }
}

/// A result that fits the level is no finding, so only a note can say that the branch has just left it.
fn unsettled(label: &str, trials: &[Trial]) -> Option<String> {
    let mut left = trials.iter().filter_map(|trial| Some((trial, trial.studied.unusual()?)));
    let (trial, newest) = left.next()?;
    let history = trial.studied.history;
    let more = match left.count() {
        0 => String::new(),
        more => format!(" So it is with {}.", count(more, "other metric")),
    };
    Some(format!(
        "The newest runs in {label} differ from the level that was judged against: \
         {} {} is at {} since {}, and its level is {}.{more}",
        history.measure.benchmark,
        history.measure.metric,
        history.shown(newest.after),
        name_of(history.runs[newest.runs.start]),
        history.shown(trial.level)
    ))
}

/// Each of `histories` is judged against the runs that `is_like` it. `label` names the branch.
pub fn against_history(
    label: &str,
    histories: &[History],
    new: &Side,
    is_like: impl Fn(&History, &RunInfo) -> bool,
    judge: ScanConfig,
    into: &mut Comparison,
) {
    let mut trials = Vec::new();
    for (measure, pool) in pools(&new.in_order(Signal::Benchmark)) {
        let count = trials.len();
        let first = histories.partition_point(|history| history.measure < measure);
        for history in histories[first..].iter().take_while(|history| history.measure == measure) {
            let alike: Vec<_> = pool
                .runs
                .iter()
                .filter(|(run, _)| is_like(history, run))
                .map(|(run, series)| (*run, median(&series.values)))
                .collect();
            trials.extend((!alike.is_empty()).then(|| Trial::new(history, alike, judge)).flatten());
        }
        into.added.extend((trials.len() == count).then(|| Subject {
            signal: Signal::Benchmark,
            subject: measure.benchmark.to_string(),
        }));
    }
    into.compared.benchmark_metrics = trials.len();
    let p_values: Vec<_> = trials.iter().filter_map(|trial| trial.p).collect();
    let mut rates = false_discovery_rates(&p_values).into_iter();
    let rated: Vec<_> =
        trials.iter().map(|trial| (trial, trial.p.and_then(|_| rates.next()))).collect();
    for metrics in rated.chunk_by(|one, other| {
        one.0.studied.history.measure.benchmark == other.0.studied.history.measure.benchmark
    }) {
        let moved = || {
            metrics
                .iter()
                .filter(|(trial, _)| reaches(trial.size(), trial.studied.thresholds.min_effect))
        };
        for (trial, q) in moved() {
            let agreeing = moved().filter(|(other, q)| {
                other.studied.history.measure != trial.studied.history.measure
                    && q.is_some_and(|q| q <= judge.thresholds.alpha)
                    && other.direction() == trial.direction()
            });
            let names: Vec<_> =
                agreeing.map(|(other, _)| other.studied.history.measure.metric.as_str()).collect();
            let related = (!names.is_empty()).then(|| {
                Evidence::supports(
                    "related_metrics",
                    format!("Other metrics moved with it: {}", names.join(", ")),
                )
            });
            into.findings.push(trial.finding(
                *q,
                p_values.len(),
                related,
                [label.into(), new.label.clone()],
            ));
        }
    }
    into.notes.extend(unsettled(label, &trials));
    let short = trials.len() - p_values.len();
    into.notes.extend((short > 0).then(|| {
        format!(
            "Too little history to test {}: it takes {MIN_RUNS} runs.",
            count(short, "benchmark metric")
        )
    }));
}
