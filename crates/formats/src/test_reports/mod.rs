//! The test report formats, and how each gathers its cases into a report.

pub mod ctrf;
pub mod go_test;
pub mod junit;
pub mod prow;
mod retries;

use driftbook_model::{Status, TestCase, TestName, TestReport, TestResult};
use indexmap::IndexMap;
use retries::{Attempts, Repeats};

/// Messages are for reading and grouping; whole logs stay in the file.
const MOST_MESSAGE_BYTES: usize = 16 << 10;

#[derive(Default)]
struct Cases {
    tests: IndexMap<TestName, Attempts>,
    cases: Vec<TestCase>,
}

struct Case<'a> {
    status: Status,
    /// It passed, and says that an earlier try failed.
    failed_before: bool,
    duration_s: Option<f64>,
    message: Option<&'a str>,
}

impl Cases {
    fn add(
        &mut self,
        test: TestName,
        repeats: Repeats,
        Case { status, failed_before, duration_s, message }: Case,
    ) {
        let entry = self.tests.entry(test);
        let test = entry.index() as u32;
        entry.or_insert_with(|| Attempts::new(repeats)).add(status, failed_before);
        let message = message.map(str::trim).filter(|message| !message.is_empty());
        let message = message
            .map(|message| message[..message.floor_char_boundary(MOST_MESSAGE_BYTES)].into());
        self.cases.push(TestCase {
            test,
            status,
            duration_s: duration_s.filter(|seconds| *seconds >= 0.0),
            message,
        });
    }

    fn finish(self) -> TestReport {
        let results = self
            .tests
            .into_iter()
            .map(|(test, attempts)| TestResult { test, outcome: attempts.outcome(false) });
        TestReport { results: results.collect(), cases: self.cases }
    }
}
