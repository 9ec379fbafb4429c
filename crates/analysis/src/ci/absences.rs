//! What is told by many tests at once: runs in which nearly all failed, and tests that stopped running.

use std::{collections::BTreeMap, ops::Range};

use driftbook_model::{
    Change, Chart, Confidence, Evidence, Finding, FindingKind, RunInfo, Severity, Signal, Tags,
    TestFacts, TestName, TestRecords, TestSubject,
    units::{count, number, point_change},
};

use super::{Search, WHOLE_SUITE};
use crate::{
    draft::{Draft, Judgement, Level, name_of, onset_at},
    stats::median,
};

/// More tests than this that stop together are one finding.
const MAX_ALONE: usize = 5;
const MAX_NAMED: usize = 10;
const MIN_MISSED: usize = 5;
/// No test is expected in more than this share of its jobs' runs.
const MAX_PRESENCE: f64 = 0.9;
/// The chance, for all tests together, that one is taken for stopped in an ordinary gap.
const FALSE_STOPS: f64 = 1e-3;
/// So many mass failures in a row are a regression, and fewer may be the machine.
const LASTING_RUNS: usize = 3;
const RUNS_SHOWN_BEFORE: usize = 20;

/// A test that its jobs no longer run.
struct Stop<'a> {
    test: &'a TestRecords,
    /// The percentage of their runs that had it.
    presence: f64,
    /// How many runs lack it since, and the first of those.
    missed: usize,
    first_missed: usize,
}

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
            let mut end = 0;
            for series in own
                .chunk_by(|one, other| self.is_mass_failure(*one) == self.is_mass_failure(*other))
            {
                let start = end;
                end += series.len();
                if self.is_mass_failure(series[0]) && own[end - 1] >= self.windows.first_recent {
                    let (mut finding, chart) = self.mass_failure(&own, &runs, start..end);
                    finding.tags.extend(self.windows.cells[cell].clone());
                    findings.push((finding, chart));
                }
            }
        }
        findings
    }

    /// The share of tests that passed in each of these runs.
    fn passed(&self, runs: &[usize]) -> Level<'_> {
        let point = |run: &usize| {
            let (all, failed) = self.sizes[*run];
            (self.windows.runs[*run], 100.0 - 100.0 * f64::from(failed) / f64::from(all))
        };
        let points: Vec<_> = runs.iter().map(point).collect();
        let shares: Vec<_> = points.iter().map(|point| point.1).collect();
        Level { value: (!shares.is_empty()).then(|| median(&shares)), interval: None, points }
    }

    /// `own` has the positions of one job's `runs`, of which `series` is a range.
    fn mass_failure(
        &self,
        own: &[usize],
        runs: &[&RunInfo],
        series: Range<usize>,
    ) -> (Finding, Chart) {
        let Range { start, end } = series;
        let (first, (all, failed)) = (runs[start], self.sizes[own[start]]);
        let (change, severity) = if series.len() >= LASTING_RUNS {
            (Change::Regression, Severity::Critical)
        } else {
            (Change::Inconclusive, Severity::Info)
        };
        let before = self.passed(&own[start.saturating_sub(RUNS_SHOWN_BEFORE)..start]);
        let after = self.passed(&own[start..end]);
        let delta = before.value.zip(after.value).map(|(before, after)| after - before);
        let name = TestName::bare(first.job.as_deref().unwrap_or(WHOLE_SUITE));
        let example = first.url.clone().unwrap_or_else(|| format!("run {}", first.run_id));
        let detail = format!("{failed} of {all} tests failed in {example}");
        let verdict =
            "Nearly every test failed at once, so the failures are not counted against the tests.";
        let next_step =
            "Read the run's log for what the tests share: the build, the set-up or the machine.";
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
                verdict: verdict.into(),
                next_step: next_step.into(),
            },
            before,
            after,
            delta,
            delta_text: delta.map_or("new".into(), point_change),
            happened: format!(
                "failed nearly every test in {}, starting",
                count(series.len(), "run")
            ),
            caption: "A point is the share of one run's tests that passed",
            evidence: vec![Evidence::supports("new_results", detail)],
        };
        let what = format!("mass failure {:?}", first.place());
        let id = self.windows.id(&name, &what, first, [].into_iter());
        let same_commit = self.windows.same_commit(own[..start].iter().copied(), own[start]);
        let facts = TestFacts { same_commit, ..TestFacts::new(TestSubject::Job, &name) };
        let at = onset_at(runs, start, start..start + 1);
        let (mut finding, chart) = self.windows.place(draft, id, at, &Tags::new(), facts);
        if let Some(next) = runs.get(end) {
            finding.recover(&format!("The next run, at {}, was normal", name_of(next)));
        }
        (finding, chart)
    }

    pub(super) fn stopped(&self) -> Vec<(Finding, Chart)> {
        let whole_runs = self.whole_runs();
        let mut stops = BTreeMap::<usize, Vec<_>>::new();
        for stop in
            self.tests[..self.tests()].iter().filter_map(|test| self.stop(test, &whole_runs))
        {
            stops.entry(stop.first_missed).or_default().push(stop);
        }
        let groups = stops
            .values()
            .flat_map(|stops| stops.chunks(if stops.len() > MAX_ALONE { stops.len() } else { 1 }));
        groups.map(|together| self.stop_finding(&together[0], &together[1..])).collect()
    }

    /// By cell. A run that was cut short, or mirrored in part, says nothing of what it lacks.
    fn whole_runs(&self) -> Vec<Vec<usize>> {
        let size = |run: &usize| f64::from(self.sizes[*run].0);
        let mut cells = self.runs_of_cells();
        for own in &mut cells {
            let usual = median(&own.iter().map(size).collect::<Vec<_>>());
            own.retain(|run| {
                2.0 * size(run) >= usual
                    && self.windows.runs[*run].missing_files.is_empty()
                    && !self.is_mass_failure(*run)
            });
        }
        cells
    }

    /// A test has stopped when the jobs that ran it go on without it, for longer than its gaps explain.
    fn stop<'t>(&self, test: &'t TestRecords, whole_runs: &[Vec<usize>]) -> Option<Stop<'t>> {
        let (windows, results) = (self.windows, &test.results);
        let (first, last) = (results.first()?.run(), results.last()?.run());
        if results.len() < MIN_MISSED || last + MIN_MISSED >= windows.runs.len() {
            return None;
        }
        let mut ran_in = vec![false; windows.cells.len()];
        results.iter().for_each(|tried| ran_in[windows.cell_of[tried.run()]] = true);
        let (mut chances, mut missed, mut first_missed) = (0, 0, usize::MAX);
        for (own, _) in whole_runs.iter().zip(ran_in).filter(|(_, ran)| *ran) {
            let after = own.partition_point(|run| *run <= last);
            chances += after - own.partition_point(|run| *run < first);
            missed += own.len() - after;
            first_missed = first_missed.min(own.get(after).copied().unwrap_or(usize::MAX));
        }
        let expected = (results.len() as f64 / (chances + 1) as f64).min(MAX_PRESENCE);
        let is_beyond_gaps =
            (1.0 - expected).powi(missed as i32) < FALSE_STOPS / self.tests() as f64;
        let presence = 100.0 * (results.len() as f64 / chances.max(1) as f64).min(1.0);
        (missed >= MIN_MISSED && is_beyond_gaps).then_some(Stop {
            test,
            presence,
            missed,
            first_missed,
        })
    }

    fn stop_finding(&self, stop: &Stop, others: &[Stop]) -> (Finding, Chart) {
        let (runs, &Stop { test, presence, missed, first_missed }) = (&self.windows.runs, stop);
        let last = test.results[test.results.len() - 1].run();
        let (share, day) = (number(presence), runs[last].time().day());
        let before = format!("It was in {share}% of its jobs' runs, last on {day}");
        let since = format!("It is absent or skipped in their {} since", count(missed, "run"));
        let mut evidence = vec![
            Evidence::supports("base_results", before),
            Evidence::supports("new_results", since),
        ];
        let mut more = String::new();
        if !others.is_empty() {
            more = format!(" and {}", count(others.len(), "other test"));
            let names: Vec<_> =
                others.iter().take(MAX_NAMED).map(|other| other.test.name.title()).collect();
            let detail = format!("Among those that stopped with it: {}", names.join(", "));
            evidence.push(Evidence::supports("others", detail));
        }
        let level = |run: usize, value: f64| Level {
            value: Some(value),
            interval: None,
            points: vec![(runs[run], value)],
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
                verdict: "Its jobs still run, but without this test.".into(),
                next_step: "Check that it was removed, renamed or skipped on purpose.".into(),
            },
            before: level(last, presence),
            after: level(first_missed, 0.0),
            delta: Some(-presence),
            delta_text: "stopped".into(),
            happened: format!("{more} stopped running").trim().into(),
            caption: "The share of its jobs' runs that have it",
            evidence,
        };
        let id = self.windows.id(
            &test.name,
            "stopped",
            runs[first_missed],
            runs[last..first_missed].iter().copied(),
        );
        self.windows.place(
            draft,
            id,
            onset_at(runs, first_missed, last + 1..first_missed + 1),
            &Tags::new(),
            TestFacts::new(TestSubject::Test, &test.name),
        )
    }
}
