use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// What identifies a test from run to run. `suite` and `class` may be empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TestName {
    pub suite: String,
    pub class: String,
    pub name: String,
}

impl TestName {
    /// Without its suite, unless it is a name such as `[build failed]`, which says nothing alone.
    pub fn title(&self) -> String {
        if self.name.starts_with('[') && self.name.ends_with(']') {
            self.to_string()
        } else {
            self.name.clone()
        }
    }
}

impl fmt::Display for TestName {
    /// The name, after the narrowest qualifier that adds something to it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let adds_something = |qualifier: &&String| !self.name.contains(qualifier.as_str());
        match [&self.class, &self.suite].into_iter().find(adds_something) {
            Some(qualifier) => write!(f, "{qualifier} › {}", self.name),
            None => self.name.fmt(f),
        }
    }
}

/// How one attempt ended, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Status {
    Passed,
    Skipped,
    Failed,
    Errored,
}

impl Status {
    pub fn is_failure(self) -> bool {
        self >= Self::Failed
    }
}

/// How a test ended after its retries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Pass,
    Fail,
    /// It both failed and passed in one run.
    Flake,
    Skip,
}

/// One record of a report, before retries are merged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestCase {
    /// The position of its test in [`TestReport::results`].
    pub test: u32,
    pub status: Status,
    pub duration_s: Option<f64>,
    pub message: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestResult {
    pub test: TestName,
    pub outcome: Outcome,
}

/// The tests of one file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TestReport {
    pub results: Vec<TestResult>,
    pub cases: Vec<TestCase>,
}

/// A test's outcome in one of a list of runs. It is small, since a scan holds many millions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tried(u32);

impl Tried {
    pub fn new(run: usize, outcome: Outcome) -> Self {
        Self((run as u32) << 2 | outcome as u32)
    }

    pub fn run(self) -> usize {
        (self.0 >> 2) as usize
    }

    pub fn outcome(self) -> Outcome {
        [Outcome::Pass, Outcome::Fail, Outcome::Flake, Outcome::Skip][(self.0 & 3) as usize]
    }
}

/// One test across a list of runs.
#[derive(Clone, Debug, PartialEq)]
pub struct TestRecords {
    pub name: TestName,
    /// In the order of the runs, without skips. Tests with the same results may share them.
    pub results: Arc<[Tried]>,
}
