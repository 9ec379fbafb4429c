//! Which of a command's benchmarks and tests a search follows, and what one execution says of them.

use std::collections::BTreeMap;

use driftbook_analysis::{Better, Rules, stats::median};
use driftbook_model::{
    Benchmark, Error, Finding, FindingKind, Measure, Measurements, Outcome, Remedy, Result, Series,
    Signal, TestReport, without_cpus,
};
use driftbook_runner::{
    Ending,
    bisect::{Kind, Reading, Readings},
};

use super::BisectRequest;
use crate::execution::Execution;

const TIME: &str = "time";
const FAILURES: &str = "failures";
const DURATION: &str = "duration";
/// The format of the runs that the executor makes of a command that reports nothing itself.
const OWN_TIMING: &str = "timing";
/// As for `git bisect run`, the first says that the commit cannot be tested. With the others, the shell could not start it.
const CANNOT_TEST: [i32; 3] = [125, 126, 127];
const MAX_LISTED: usize = 8;

/// Something that can be followed. A test has the name of a benchmark without a scope.
#[derive(Clone)]
pub(super) struct Subject {
    pub measure: Measure,
    pub title: String,
    /// It is the command's own time or exit status.
    is_of_command: bool,
}

impl Subject {
    fn key(&self) -> String {
        let Measure { benchmark, metric, unit } = &self.measure;
        format!("{benchmark} {metric} {unit}")
    }

    fn of_test(name: String, title: String, (metric, unit): (&str, &str)) -> Self {
        let benchmark = Benchmark { scope: String::new(), name };
        let measure = Measure { benchmark, metric: metric.into(), unit: unit.into() };
        Self { measure, title, is_of_command: false }
    }

    fn names(&self) -> [String; 3] {
        let benchmark = &self.measure.benchmark;
        [benchmark.to_string(), benchmark.name.clone(), self.title.clone()]
    }
}

fn is_about_failing(finding: &Finding) -> bool {
    finding.signal == Signal::Test && finding.kind != FindingKind::Slower
}

/// Whether what is followed for it went up.
pub(super) fn has_risen(finding: &Finding) -> Option<bool> {
    match is_about_failing(finding) {
        true => Some(finding.kind != FindingKind::Fixed),
        false => Some(finding.after? > finding.before?),
    }
}

pub(super) struct Wanted<'a> {
    /// Any of these, the most exact first. With none, every subject is followed.
    names: Vec<String>,
    metric: Option<String>,
    is_of_finding: bool,
    rules: &'a Rules,
    /// What is followed, by its key in [`Readings`].
    pub subjects: BTreeMap<String, Subject>,
}

impl<'a> Wanted<'a> {
    pub fn new(request: &BisectRequest, finding: Option<&Finding>, rules: &'a Rules) -> Self {
        let names = match finding {
            Some(finding) if finding.is_of_job() => Vec::new(),
            Some(finding) => vec![finding.subject.clone(), finding.title.clone()],
            None => Vec::from_iter(request.benchmark.clone()),
        };
        let own = finding.map(|own| if is_about_failing(own) { FAILURES } else { &own.metric });
        let metric = request.metric.clone().or(own.map(String::from));
        Self { names, metric, is_of_finding: finding.is_some(), rules, subjects: BTreeMap::new() }
    }

    /// What tells this search from another of the same range.
    pub fn key(&self) -> [&str; 2] {
        [self.names.first(), self.metric.as_ref()].map(|part| part.map_or("", String::as_str))
    }

    pub fn only_measure(&self) -> Option<&Measure> {
        self.subjects.values().next().filter(|_| self.subjects.len() == 1).map(|own| &own.measure)
    }

    /// Chooses the subjects from what the two ends gave. It gives a note if they are not what was asked for.
    pub fn choose(&mut self, executions: &[&Execution]) -> Result<Option<String>> {
        let all = executions.iter().flat_map(|execution| self.everything(execution));
        let all: BTreeMap<_, _> = all.map(|(subject, _)| (subject.key(), subject)).collect();
        let is_plain = all.values().all(|own| own.is_of_command);
        let has_metric = |own: &&Subject| match (self.metric.as_deref(), &*own.measure.metric) {
            (Some(wanted), metric) => wanted == metric,
            (None, DURATION) => false,
            (None, TIME | FAILURES) => true,
            (None, _) => !all.values().any(|other| {
                other.measure.benchmark == own.measure.benchmark && other.measure.metric == TIME
            }),
        };
        let offered = all.values().filter(|own| is_plain || !own.is_of_command);
        let offered = Vec::from_iter(offered.clone().filter(has_metric));
        let loosenings: [fn(&str) -> &str; 2] = [|name| name, without_cpus];
        let tries =
            loosenings.iter().flat_map(|loosen| self.names.iter().map(move |name| (loosen, name)));
        let mut matches = tries.map(|(loosen, name)| {
            let fits = |own: &&Subject| own.names().iter().any(|own| loosen(own) == loosen(name));
            Vec::from_iter(offered.iter().copied().filter(fits))
        });
        let (chosen, note) = match (matches.find(|own| !own.is_empty()), self.names.first()) {
            (Some(matching), _) => (matching, None),
            (None, None) => {
                let is_heeded = |own: &&Subject| self.rules.of(&own.measure).mute != Some(true);
                (offered.iter().copied().filter(is_heeded).collect(), None)
            }
            (None, Some(name)) if is_plain && self.is_of_finding => {
                let note =
                    format!("The command reports no results, so it stands for {name} as a whole.");
                let is_time = |own: &&Subject| own.measure.metric == TIME;
                let is_duration = self.metric.as_deref() == Some(DURATION);
                (
                    if is_duration { all.values().filter(is_time).collect() } else { offered },
                    Some(note),
                )
            }
            (None, Some(_)) => (Vec::new(), None),
        };
        if chosen.is_empty() {
            return Err(self.lacking(all.values().filter(|own| is_plain || !own.is_of_command)));
        }
        self.subjects = chosen.into_iter().map(|own| (own.key(), own.clone())).collect();
        Ok(note)
    }

    fn lacking<'b>(&self, all: impl Iterator<Item = &'b Subject>) -> Error {
        let all = Vec::from_iter(all.map(|own| format!("{} ({})", own.title, own.measure.metric)));
        let more = if all.len() > MAX_LISTED { ", and more" } else { "" };
        let [name, metric] = self.key();
        let wanted = match (name, metric) {
            ("", "") => "nothing that is not muted".into(),
            ("", _) => format!("no metric \"{metric}\""),
            (_, "") => format!("no benchmark or test \"{name}\""),
            _ => format!("no {metric} of \"{name}\""),
        };
        let listed = all[..all.len().min(MAX_LISTED)].join(", ");
        Error::input(format!("the command reports {wanted}"))
            .help(Remedy::ChooseBenchmark.of(format_args!("{listed}{more}")))
    }

    /// Of the chosen subjects.
    pub fn read(&self, execution: &Execution) -> Readings {
        let all = self.everything(execution).into_iter().map(|(own, reading)| (own.key(), reading));
        all.filter(|(key, _)| self.subjects.contains_key(key)).collect()
    }

    fn everything(&self, Execution { finished, runs, .. }: &Execution) -> Vec<(Subject, Reading)> {
        let mut all = Vec::new();
        for run in runs.iter().map(|read| &read.run) {
            match &run.data {
                Measurements::Benchmarks(series) => {
                    let series = series.iter().filter(|own| !own.values.is_empty());
                    all.extend(
                        series.map(|own| self.of_series(own, run.info.format == OWN_TIMING)),
                    );
                }
                Measurements::Tests(reports) => all.extend(reports.iter().flat_map(of_tests)),
                Measurements::Profile(_) | Measurements::Artifact(_) => (),
            }
        }
        if !matches!(finished.ending, Ending::Exited(status) if CANNOT_TEST.contains(&status)) {
            let subject =
                Subject::of_test(finished.command.clone(), "the command".into(), (FAILURES, "%"));
            let reading = Reading { kind: Kind::Failure, value: f64::from(!finished.succeeded()) };
            all.push((Subject { is_of_command: true, ..subject }, reading));
        }
        all
    }

    /// The samples of one execution share the machine's state, so they count as one.
    fn of_series(&self, series: &Series, is_of_command: bool) -> (Subject, Reading) {
        let measure = Measure::clone(&series.measure);
        let by_rule = self.rules.of(&measure).better.map(|better| better == Better::Higher);
        let kind = match by_rule.or(series.higher_is_better) {
            Some(true) => Kind::HigherIsBetter,
            _ => Kind::LowerIsBetter,
        };
        let title = if is_of_command { "the command" } else { measure.benchmark.title() }.into();
        (Subject { measure, title, is_of_command }, Reading { kind, value: median(&series.values) })
    }
}

/// A test that passes only when it is retried has failed.
fn of_tests(report: &TestReport) -> Vec<(Subject, Reading)> {
    let subject = |index: usize, measure| {
        let test = &report.results.get(index)?.test;
        Some(Subject::of_test(test.to_string(), test.title(), measure))
    };
    let run = report.results.iter().enumerate().filter(|(_, own)| own.outcome != Outcome::Skip);
    let failures = run.filter_map(|(index, own)| {
        let value = f64::from(own.outcome != Outcome::Pass);
        Some((subject(index, (FAILURES, "%"))?, Reading { kind: Kind::Failure, value }))
    });
    let passed = report.cases.iter().filter(|case| case.status == driftbook_model::Status::Passed);
    let durations = passed.filter_map(|case| {
        let reading = Reading { kind: Kind::LowerIsBetter, value: case.duration_s? };
        Some((subject(case.test as usize, (DURATION, "s"))?, reading))
    });
    failures.chain(durations).collect()
}
