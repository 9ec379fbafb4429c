//! Each test's results on one side of a comparison.

use std::collections::BTreeMap;

use driftbook_model::{
    Measurements, Outcome, Run, RunInfo, Status, TestCase, TestName, TestReport, TestSource,
    signature::failure_text, units::count,
};

use crate::{ci::sippy::MIN_FAILURES, draft::Level, stats::Rate, thresholds::tidy};

/// Of a failure's message.
const MAX_LETTERS: usize = 240;

pub struct TestRun<'a> {
    pub run: &'a RunInfo,
    pub outcome: Outcome,
    report: &'a TestReport,
    test: usize,
}

impl<'a> TestRun<'a> {
    fn cases(&self) -> impl DoubleEndedIterator<Item = &'a TestCase> {
        self.report.cases.iter().filter(|case| case.test as usize == self.test)
    }

    /// How many of its tries failed. It is at least one, where its outcome is a failure.
    pub fn failed_tries(&self) -> usize {
        self.cases().filter(|case| case.status.is_failure()).count().max(1)
    }

    /// What its signature is made from. Of several tries it is the least text, as in the store.
    pub fn failure_text(&self) -> Option<&'a str> {
        let text = |case: &'a TestCase| {
            let details = case.extras.as_ref().and_then(|extras| extras.details.as_deref());
            failure_text(case.message.as_deref(), details)
        };
        self.cases().filter(|case| case.status != Status::Skipped).filter_map(text).min()
    }

    pub fn source(&self) -> TestSource {
        let extras = self.cases().find_map(|case| case.extras.as_deref());
        extras.map(|own| TestSource::new(own.file.as_deref(), &own.properties)).unwrap_or_default()
    }
}

/// One test's results on one side, in order and without skips.
#[derive(Default)]
pub struct History<'a>(pub Vec<TestRun<'a>>);

pub fn histories<'a>(runs: &[&'a Run]) -> BTreeMap<&'a TestName, History<'a>> {
    let mut histories = BTreeMap::<_, History>::new();
    for run in runs {
        let Measurements::Tests(reports) = &run.data else { continue };
        for report in reports {
            for (test, result) in report.results.iter().enumerate() {
                let record = TestRun { run: &run.info, outcome: result.outcome, report, test };
                let history = histories.entry(&result.test).or_default();
                history.0.extend((result.outcome != Outcome::Skip).then_some(record));
            }
        }
    }
    histories
}

impl<'a> History<'a> {
    pub fn count(&self, outcome: Outcome) -> usize {
        self.0.iter().filter(|record| record.outcome == outcome).count()
    }

    pub fn always(&self, outcome: Outcome) -> bool {
        self.count(outcome) == self.0.len()
    }

    /// It passed, and from some commit on it only failed: a break, not a flake.
    pub fn broke_midway(&self) -> bool {
        let first = self.0.iter().take_while(|record| record.outcome != Outcome::Fail).count();
        let (before, since) = self.0.split_at(first);
        since.len() as u64 >= MIN_FAILURES
            && since.iter().all(|record| record.outcome == Outcome::Fail)
            && before.iter().all(|record| record.run.commit_sha != since[0].run.commit_sha)
    }

    pub fn failures(&self) -> Rate {
        Rate { hits: self.count(Outcome::Fail) as u64, trials: self.0.len() as u64 }
    }

    /// The percentage of results for which `counts` holds.
    pub fn level(&self, counts: fn(Outcome) -> bool) -> Level<'a> {
        let point =
            |record: &TestRun<'a>| (record.run, if counts(record.outcome) { 100.0 } else { 0.0 });
        let points: Vec<_> = self.0.iter().map(point).collect();
        let sum: f64 = points.iter().map(|point| point.1).sum();
        let value = (!points.is_empty()).then(|| tidy(sum / points.len() as f64));
        Level { value, interval: None, points }
    }

    pub fn tally(&self) -> String {
        let [passed, failed, flaked] =
            [Outcome::Pass, Outcome::Fail, Outcome::Flake].map(|o| self.count(o));
        format!(
            "{passed} passed, {failed} failed and {flaked} flaked in {}",
            count(self.0.len(), "run")
        )
    }

    /// The first line of the latest message of a failure or a flake.
    pub fn message(&self) -> Option<String> {
        let record = self.0.iter().rfind(|record| record.outcome != Outcome::Pass)?;
        let line = record
            .cases()
            .filter_map(|case| case.message.as_deref())
            .next_back()?
            .lines()
            .next()?;
        let start: String = line.chars().take(MAX_LETTERS).collect();
        Some(if start.len() < line.len() { format!("{start}…") } else { start })
    }
}
