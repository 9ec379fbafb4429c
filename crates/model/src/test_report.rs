use std::fmt;

/// What identifies a test from run to run. `suite` and `class` may be empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TestName {
    pub suite: String,
    pub class: String,
    pub name: String,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Pass,
    Fail,
    /// It both failed and passed in one run.
    Flake,
    Skip,
}

/// One record of a report, before retries are merged.
#[derive(Clone, Debug, PartialEq)]
pub struct TestCase {
    /// The position of its test in [`TestReport::results`].
    pub test: u32,
    pub status: Status,
    pub duration_s: Option<f64>,
    pub message: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TestResult {
    pub test: TestName,
    pub outcome: Outcome,
}

/// The tests of one file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TestReport {
    pub results: Vec<TestResult>,
    pub cases: Vec<TestCase>,
}
