//! What is told by many tests at once: runs in which nearly all failed, and tests that stopped running.

use std::collections::BTreeMap;

use driftbook_model::{
    Change, Chart, Confidence, Effect, Evidence, Finding, FindingKind, Severity, Signal, Tags,
    TestName,
    units::{count, number, point_change},
};

use super::Search;
use crate::{
    draft::{Draft, Judgement, Level, name_of, onset_at},
    stats::median,
};

/// More tests than this that stop together are one finding.
const MOST_ALONE: usize = 5;
const LEAST_MISSED: usize = 5;

impl Search<'_> {
    fn runs_of_cells(&self) -> Vec<Vec<usize>> {
        let mut cells = vec![Vec::new(); self.windows.cells.len()];
        (0..self.sizes.len())
            .filter(|run| self.sizes[*run].0 > 0)
            .for_each(|run| cells[self.windows.cell_of[run]].push(run));
        cells
    }

    /// One finding for each unbroken series of such runs of a job that reaches the recent window.
    pub(super) fn mass_failures(&self) -> Vec<(Finding, Chart)> {
        let mut findings = Vec::new();
        for (cell, own) in self.runs_of_cells().into_iter().enumerate() {
            let runs: Vec<_> = own.iter().map(|run| self.windows.runs[*run]).collect();
            let passed = |at: usize| {
                100.0 - 100.0 * f64::from(self.sizes[own[at]].1) / f64::from(self.sizes[own[at]].0)
            };
            let level = |places: std::ops::Range<usize>| {
                let points: Vec<_> = places.map(|at| (runs[at], passed(at))).collect();
                Level {
                    value: (!points.is_empty())
                        .then(|| median(&points.iter().map(|point| point.1).collect::<Vec<_>>())),
                    interval: None,
                    points,
                }
            };
            let mut end = 0;
            for series in own
                .chunk_by(|one, other| self.is_mass_failure(*one) == self.is_mass_failure(*other))
            {
                let start = end;
                end += series.len();
                if !self.is_mass_failure(series[0]) || own[end - 1] < self.windows.first_recent {
                    continue;
                }
                let (all, failed) = self.sizes[series[0]];
                let (change, severity) = if series.len() >= 3 {
                    (Change::Regression, Severity::Critical)
                } else {
                    (Change::Inconclusive, Severity::Info)
                };
                let (before, after) = (level(start.saturating_sub(20)..start), level(start..end));
                let delta = before.value.zip(after.value).map(|(before, after)| after - before);
                let name = TestName {
                    suite: String::new(),
                    class: String::new(),
                    name: runs[start].job.clone().unwrap_or("The test suite".into()),
                };
                let example = runs[start]
                    .url
                    .clone()
                    .unwrap_or_else(|| format!("run {}", runs[start].run_id));
                let draft = Draft {
                    signal: Signal::Test,
                    subject: name.to_string(),
                    title: name.to_string(),
                    identity: Vec::new(),
                    metric: "tests_passed",
                    unit: "%",
                    judgement: Judgement {
                        kind: FindingKind::MassFailure,
                        change,
                        severity,
                        confidence: Confidence::High,
                        verdict: "Nearly every test failed, which is one event and counts against none of them.".into(),
                        next_step: "Read the run's log for what the tests share: the build, the set-up or the machine.".into(),
                    },
                    before,
                    after,
                    delta,
                    delta_text: delta.map_or("new".into(), point_change),
                    happened: format!("failed nearly every test in {}, starting", count(series.len(), "run")),
                    caption: "A point is the share of one run's tests that passed",
                    evidence: vec![Evidence::new("new_results", Effect::Supports, format!("{failed} of {all} tests failed in {example}"))],
                };
                let id = self.id(
                    &name,
                    &format!("mass failure {:?}", runs[start].place()),
                    runs[start],
                    [].into_iter(),
                    None,
                );
                let (mut finding, chart) =
                    self.place(draft, id, onset_at(&runs, start, start..start + 1), &Tags::new());
                finding.tags.extend(self.windows.cells[cell].clone());
                if let Some(next) = runs.get(end) {
                    finding.recover(&format!("The next run, at {}, was normal", name_of(next)));
                }
                findings.push((finding, chart));
            }
        }
        findings
    }

    /// A test has stopped when the jobs that ran it go on without it, for longer than its gaps explain.
    pub(super) fn stopped(&self) -> Vec<(Finding, Chart)> {
        let windows = self.windows;
        // A run that was cut short, or mirrored in part, says nothing of what it lacks.
        let whole_runs = self.runs_of_cells().into_iter().map(|own| {
            let usual =
                median(&own.iter().map(|run| f64::from(self.sizes[*run].0)).collect::<Vec<_>>());
            let is_whole = |run: &usize| {
                2.0 * f64::from(self.sizes[*run].0) >= usual
                    && windows.runs[*run].missing_files.is_empty()
                    && !self.is_mass_failure(*run)
            };
            own.into_iter().filter(is_whole).collect::<Vec<_>>()
        });
        let whole_runs: Vec<_> = whole_runs.collect();
        let mut stops = BTreeMap::<usize, Vec<_>>::new();
        for test in &self.tests[..self.tests()] {
            let Some((first, last)) = test
                .results
                .first()
                .zip(test.results.last())
                .filter(|(_, last)| last.run() + LEAST_MISSED < windows.runs.len())
            else {
                continue;
            };
            let mut ran_in = vec![false; windows.cells.len()];
            test.results.iter().for_each(|tried| ran_in[windows.cell_of[tried.run()]] = true);
            let (mut chances, mut missed, mut first_missed) = (0, 0, usize::MAX);
            for own in whole_runs.iter().zip(ran_in).filter(|(_, ran)| *ran).map(|(own, _)| own) {
                let after = own.partition_point(|run| *run <= last.run());
                chances += after - own.partition_point(|run| *run < first.run());
                missed += own.len() - after;
                first_missed = first_missed.min(own.get(after).copied().unwrap_or(usize::MAX));
            }
            let presence = (test.results.len() as f64 / (chances + 1) as f64).min(0.9);
            if test.results.len() >= LEAST_MISSED
                && missed >= LEAST_MISSED
                && (1.0 - presence).powi(missed as i32) < 1e-3 / self.tests() as f64
            {
                stops.entry(first_missed).or_default().push((
                    test,
                    100.0 * (test.results.len() as f64 / chances.max(1) as f64).min(1.0),
                    missed,
                ));
            }
        }
        let mut findings = Vec::new();
        for (first, tests) in stops {
            for together in tests.chunks(if tests.len() > MOST_ALONE { tests.len() } else { 1 }) {
                let (test, presence, missed) = together[0];
                let last = test.results[test.results.len() - 1].run();
                let more = if together.len() > 1 {
                    format!(" and {}", count(together.len() - 1, "other test"))
                } else {
                    String::new()
                };
                let names: Vec<_> =
                    together.iter().skip(1).take(10).map(|(test, ..)| test.name.title()).collect();
                let mut evidence = vec![
                    Evidence::new(
                        "base_results",
                        Effect::Supports,
                        format!(
                            "It was in {}% of its jobs' runs, last on {}",
                            number(presence),
                            windows.runs[last].order().0.day()
                        ),
                    ),
                    Evidence::new(
                        "new_results",
                        Effect::Supports,
                        format!("It is absent or skipped in their {} since", count(missed, "run")),
                    ),
                ];
                evidence.extend((!names.is_empty()).then(|| {
                    Evidence::new(
                        "others",
                        Effect::Supports,
                        format!("Among those that stopped with it: {}", names.join(", ")),
                    )
                }));
                let level = |run: usize, value: f64| Level {
                    value: Some(value),
                    interval: None,
                    points: vec![(windows.runs[run], value)],
                };
                let draft = Draft {
                    signal: Signal::Test,
                    subject: test.name.to_string(),
                    title: test.name.title() + &more,
                    identity: Vec::new(),
                    metric: "presence",
                    unit: "%",
                    judgement: Judgement {
                        kind: FindingKind::StoppedRunning,
                        change: Change::Changed,
                        severity: Severity::Info,
                        confidence: Confidence::High,
                        verdict: "Its jobs still run, and no longer run it.".into(),
                        next_step: "Check that it was removed, renamed or skipped on purpose."
                            .into(),
                    },
                    before: level(last, presence),
                    after: level(first, 0.0),
                    delta: Some(-presence),
                    delta_text: "stopped".into(),
                    happened: format!("{more} stopped running").trim().into(),
                    caption: "The share of its jobs' runs that have it",
                    evidence,
                };
                let id = self.id(&test.name, "stopped", windows.runs[first], [].into_iter(), None);
                findings.push(self.place(
                    draft,
                    id,
                    onset_at(&windows.runs, first, last + 1..first + 1),
                    &Tags::new(),
                ));
            }
        }
        findings
    }
}
