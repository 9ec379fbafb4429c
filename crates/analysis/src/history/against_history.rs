//! Does one new result, such as a pull request's, fit a branch's history?

use std::collections::{BTreeSet, HashSet};

use driftbook_model::{
    Change, Evidence, RunInfo, Signal, SuiteMove,
    units::{count, number},
};

use super::{
    History, MIN_RUNS, ScanConfig, Studied, Suite,
    new_runs::{NewRun, NewValue, Reading},
    spikes::SuiteSpikes,
    suite::time_sign,
    trial::Trial,
    trial_wording::Context,
};
use crate::{
    Comparison, Detectable, Side, Subject,
    benchmarks::pools,
    draft::name_of,
    stats::{false_discovery_rates, median},
};

/// The trials of one suite.
struct SuiteTrials<'a> {
    /// By name.
    own: Vec<Trial<'a>>,
    /// That of the common level, where the whole suite has left the branch's usual range.
    common: Option<Trial<'a>>,
    spikes: SuiteSpikes,
    is_on_new_machine: bool,
}

fn new_runs(new: &Side) -> Vec<NewRun<'_>> {
    let run = |run| NewRun {
        values: pools(&[run])
            .into_iter()
            .map(|(measure, pool)| (measure, median(&pool.runs[0].1.values)))
            .collect(),
        info: &run.info,
    };
    new.in_order(Signal::Benchmark).into_iter().map(run).collect()
}

impl<'a> SuiteTrials<'a> {
    fn new(
        suite: &'a Suite<'a>,
        histories: &'a [History<'a>],
        runs: &[&NewRun<'a>],
        judge: ScanConfig,
    ) -> Self {
        let mut readings: Vec<_> = runs.iter().map(|run| (*run, suite.read(run))).collect();
        let common = common_trial(suite, &readings, judge);
        if common.is_some() {
            readings.iter_mut().for_each(|(_, reading)| reading.forget_stripes());
        }
        let trial = |history: &'a History<'a>| {
            let measured = readings.iter().filter_map(|(run, reading)| {
                Some((run.info, *run.values.get(history.measure)?, reading))
            });
            measured.clone().next()?;
            let studied = Studied::new(history, suite, judge);
            let new = measured
                .map(|(run, value, reading)| studied.new_value(run, value, reading))
                .collect();
            Trial::new(studied, new)
        };
        let own: Vec<_> = histories.iter().filter_map(trial).collect();
        Self {
            spikes: SuiteSpikes::of(&own),
            own,
            common,
            is_on_new_machine: readings.iter().all(|(_, reading)| reading.is_on_new_machine),
        }
    }

    /// The suite's move, unless this trial went another way or over twice as far.
    fn suite_move(&self, trial: &Trial) -> Option<SuiteMove> {
        let (common, is_common_level) = (self.common.as_ref()?, trial.studied.is_common_level());
        let sign = if is_common_level { 1.0 } else { time_sign(trial.studied.history.measure)? };
        let share = sign * (trial.value / trial.level).ln() / (common.value / common.level).ln();
        (0.0..=2.0).contains(&share).then(|| SuiteMove {
            run_id: common.new[0].run.run_id.clone(),
            delta: common.size(),
            is_common_level,
        })
    }

    /// The benchmark's other metrics that moved the same way.
    fn related(&self, trial: &Trial, rates: &[Option<f64>], alpha: f64) -> Option<Evidence> {
        let measure = trial.studied.history.measure;
        let first = self
            .own
            .partition_point(|other| other.studied.history.measure.benchmark < measure.benchmark);
        let metrics = self.own.iter().zip(rates).skip(first);
        let agreeing = metrics
            .take_while(|(other, _)| other.studied.history.measure.benchmark == measure.benchmark)
            .filter(|(other, q)| {
                other.studied.history.measure != measure
                    && other.has_moved()
                    && q.is_some_and(|q| q <= alpha)
                    && other.direction() == trial.direction()
            });
        let names: Vec<_> =
            agreeing.map(|(other, _)| other.studied.history.measure.metric.as_str()).collect();
        let detail = format!("Other metrics moved with it: {}", names.join(", "));
        (!names.is_empty()).then(|| Evidence::supports("related_metrics", detail))
    }
}

/// A slowdown of everything looks like a slow machine, so it is held against what the machines have done.
fn common_trial<'a>(
    suite: &'a Suite<'a>,
    readings: &[(&NewRun<'a>, Reading)],
    judge: ScanConfig,
) -> Option<Trial<'a>> {
    /// The common level takes this share of the tolerated false alarms.
    const SHARE: f64 = 0.2;
    let studied = Studied::new(suite.common_level()?, suite, judge);
    let level = studied.shape.stretches.last()?.end;
    let value = |(run, reading): &(&NewRun<'a>, Reading)| {
        Some(NewValue::as_measured(
            run.info,
            level * reading.common_shift?.clamp(-100.0, 100.0).exp(),
        ))
    };
    let trial = Trial::new(studied, readings.iter().filter_map(value).collect())?;
    let is_clear = trial.p.is_some_and(|p| p <= SHARE * judge.thresholds.alpha) && trial.is_rare();
    (is_clear && trial.is_confirmed()).then_some(trial)
}

/// A result that fits the branch is no finding, so only a note can say that the branch has just left its level.
fn unsettled(label: &str, trials: &[&Trial]) -> Option<String> {
    let mut left = trials.iter().filter_map(|trial| {
        let unusual = trial.studied.unusual().map(|own| (own.runs.start, own.after));
        Some((trial, trial.inherited.or(unusual)?))
    });
    let (trial, (run, newest)) = left.next()?;
    let history = &trial.studied.history;
    let more = match left.count() {
        0 => String::new(),
        more => format!(" The same applies to {}.", count(more, "other metric")),
    };
    Some(format!(
        "The newest runs in {label} have left their usual level: {} {} is at {} since {}, and was {}.{more} \
         What the branch already has is not counted against this change.",
        history.measure.benchmark,
        history.measure.metric,
        history.shown(newest),
        name_of(history.runs[run]),
        history.shown(history.band(&trial.baseline)[1])
    ))
}

fn detectable(suites: &[SuiteTrials], tests: usize) -> Option<Detectable> {
    let sizes = suites.iter().flat_map(|suite| {
        suite.own.iter().filter_map(|trial| trial.detectable(tests, &suite.spikes))
    });
    let sizes: Vec<_> = sizes.filter(|size| size.is_finite()).collect();
    let [least, most] = [f64::min, f64::max].map(|pick| sizes.iter().copied().reduce(pick));
    Some(Detectable { least: least?, most: most?, median: median(&sizes) })
}

impl Detectable {
    pub fn sentence(&self) -> String {
        let [least, median, most] =
            [self.least, self.median, self.most].map(|size| number(size.ceil()));
        match least == most {
            true => format!("This comparison could have shown a regression of {median}% or more."),
            false => format!(
                "This comparison could have shown a regression of {median}% in the typical benchmark, \
                 {least}% in the steadiest and {most}% in the noisiest."
            ),
        }
    }
}

/// Each suite comes with its histories, by name, and judges the runs that `is_like` it. `label` names the branch.
pub fn against_history<'a>(
    label: &str,
    suites: &'a [(Suite<'a>, Vec<History<'a>>)],
    new: &'a Side,
    is_like: impl Fn(&History, &RunInfo) -> bool,
    judge: ScanConfig,
    into: &mut Comparison,
) {
    let runs = new_runs(new);
    let of_suite = |(suite, histories): &'a (Suite<'a>, Vec<History<'a>>)| {
        let first = histories.first()?;
        let alike: Vec<_> = runs.iter().filter(|run| is_like(first, run.info)).collect();
        (!alike.is_empty()).then(|| SuiteTrials::new(suite, histories, &alike, judge))
    };
    let suites: Vec<_> = suites.iter().filter_map(of_suite).collect();
    let trials: Vec<_> = suites.iter().flat_map(|suite| &suite.own).collect();
    let judged: HashSet<_> = trials.iter().map(|trial| trial.studied.history.measure).collect();
    let added: BTreeSet<_> = runs
        .iter()
        .flat_map(|run| run.values.keys())
        .filter(|own| !judged.contains(**own))
        .collect();
    into.added.extend(
        added
            .into_iter()
            .map(|own| Subject { signal: Signal::Benchmark, subject: own.benchmark.to_string() }),
    );
    into.compared.benchmark_metrics = trials.len();

    let p_values: Vec<_> = trials.iter().filter_map(|trial| trial.p).collect();
    let (mut all_rates, tests) = (false_discovery_rates(&p_values).into_iter(), p_values.len());
    for suite in &suites {
        let rates: Vec<_> =
            suite.own.iter().map(|trial| trial.p.and_then(|_| all_rates.next())).collect();
        let own = suite.own.iter().zip(&rates).map(|(trial, q)| (trial, *q, tests));
        let common = suite.common.iter().map(|trial| (trial, trial.p, 1));
        for (trial, q, tests) in common.chain(own).filter(|(trial, ..)| trial.has_moved()) {
            let is_timed = trial.studied.is_common_level()
                || time_sign(trial.studied.history.measure).is_some();
            let suite_move = suite.suite_move(trial);
            // Spikes are a matter of timings, and of one benchmark at a time.
            let may_be_spike =
                is_timed && suite_move.is_none() && trial.direction() == Change::Regression;
            let spiked = may_be_spike.then(|| suite.spikes.explaining(trial)).flatten();
            let context = Context {
                is_rare: trial.is_rare() || may_be_spike && suite.spikes.is_quiet_beside(trial),
                suite_spikes: spiked.map(|runs| (runs, suite.spikes.runs())),
                q,
                tests,
                related: suite.related(trial, &rates, judge.thresholds.alpha),
                suite_move,
                is_on_new_machine: suite.is_on_new_machine && is_timed,
            };
            into.findings.push(trial.finding(&context, [label.into(), new.label.clone()]));
        }
    }
    into.detectable = detectable(&suites, tests);
    into.notes.extend(unsettled(label, &trials));
    let short = trials.len() - tests;
    if short > 0 {
        into.note_gap(format!(
            "Too little history to test {}: it takes {MIN_RUNS} runs.",
            count(short, "benchmark metric")
        ));
    }
}
