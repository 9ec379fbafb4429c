use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Tags;

/// What identifies a test from run to run. `suite` and `class` may be empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub struct TestName {
    pub suite: String,
    pub class: String,
    pub name: String,
}

impl TestName {
    /// For a job, or a test of which only this much is known.
    pub fn bare(name: &str) -> Self {
        Self { suite: String::new(), class: String::new(), name: name.into() }
    }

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
    /// Most cases have none, so they take no room.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extras: Option<Box<CaseExtras>>,
}

/// What only some reports say of a case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CaseExtras {
    /// The failure's stack trace or output.
    pub details: Option<String>,
    /// Where the test is written, as the report spells it.
    pub file: Option<Arc<str>>,
    pub line: Option<u32>,
    pub properties: Tags,
}

impl CaseExtras {
    /// None where there is nothing to keep.
    pub fn boxed(self) -> Option<Box<Self>> {
        (self != Self::default()).then(|| Box::new(self))
    }
}

/// What a test's owner can be told from, besides its name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct TestSource {
    pub file: Option<String>,
    /// As a property of its case names them.
    pub owners: Option<String>,
}

impl TestSource {
    /// In any letter case. The first that a case has counts.
    const OWNER_PROPERTIES: [&str; 5] = ["owner", "owners", "codeowners", "codeowner", "team"];

    pub fn new(file: Option<&str>, properties: &Tags) -> Self {
        let value = |key: &&str| properties.iter().find(|own| own.0.eq_ignore_ascii_case(key));
        let owners = Self::OWNER_PROPERTIES.iter().find_map(value).map(|(_, value)| value.clone());
        Self { file: file.map(String::from), owners }
    }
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
