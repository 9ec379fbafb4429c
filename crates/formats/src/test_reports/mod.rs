//! The test report formats, and how each gathers its cases into a report.

pub mod ctrf;
pub mod go_test;
pub mod junit;
pub mod prow;
mod retries;

use driftbook_model::{NumberedMap, Status, TestCase, TestName, TestReport, TestResult};
use retries::{Attempts, Repeats};

/// Messages are for reading and grouping; whole logs stay in the file.
const MAX_MESSAGE_BYTES: usize = 16 << 10;

/// None for a blank message. `ellipsis` ends one that had to be cut.
fn kept_message(message: &str, ellipsis: &str) -> Option<String> {
    let whole = message.trim();
    let kept = &whole[..whole.floor_char_boundary(MAX_MESSAGE_BYTES)];
    let ellipsis = if kept.len() < whole.len() { ellipsis } else { "" };
    (!kept.is_empty()).then(|| [kept, ellipsis].concat())
}

#[derive(Default)]
struct Cases {
    tests: NumberedMap<TestName, Attempts>,
    cases: Vec<TestCase>,
    /// The producer tells of retries within a case, and so does not repeat cases for them.
    marks_retries: bool,
}

struct Case {
    status: Status,
    /// It passed, and says that an earlier try failed.
    failed_before: bool,
    duration_s: Option<f64>,
    message: Option<String>,
}

impl Cases {
    fn add(&mut self, test: TestName, repeats: Repeats, case: Case) {
        let Case { status, failed_before, duration_s, message } = case;
        let entry = self.tests.entry(test);
        let test = entry.index() as u32;
        entry.or_insert_with(|| Attempts::new(repeats)).add(status, failed_before);
        let duration_s = duration_s.filter(|seconds| *seconds >= 0.0);
        self.cases.push(TestCase { test, status, duration_s, message });
    }

    fn finish(self) -> TestReport {
        let results = self.tests.into_iter().map(|(test, attempts)| TestResult {
            test,
            outcome: attempts.outcome(self.marks_retries),
        });
        TestReport { results: results.collect(), cases: self.cases }
    }
}
