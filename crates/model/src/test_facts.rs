use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{RunInfo, TestName, TestSource};

/// What a finding of the test signal knows beyond its words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct TestFacts {
    pub about: TestSubject,
    /// A job has only the last part.
    pub name: TestName,
    /// That of most of its failures.
    pub signature: Option<String>,
    /// A commit that ran both before and after the change, and so did not cause it.
    pub same_commit: Option<String>,
    pub source: TestSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TestSubject {
    Test,
    /// How a job ends, or what most of its tests do together.
    Job,
    /// How long a job runs, as its CI service says.
    JobDuration,
    /// How long a job waits for a runner.
    JobQueue,
}

impl TestFacts {
    pub fn new(about: TestSubject, name: &TestName) -> Self {
        let source = TestSource::default();
        Self { about, name: name.clone(), signature: None, same_commit: None, source }
    }
}

/// One attempt of one job, as its CI service timed it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CiJob {
    /// Its `job` is that of its test reports: on GitHub, the workflow.
    pub run: RunInfo,
    pub name: String,
    pub duration_s: Option<f64>,
    pub queued_s: Option<f64>,
    pub runner: Option<String>,
}

impl CiJob {
    /// `test`, or `CI / test` within a workflow.
    pub fn title(&self) -> String {
        match self.run.job.as_ref().filter(|workflow| **workflow != self.name) {
            Some(workflow) => format!("{workflow} / {}", self.name),
            None => self.name.clone(),
        }
    }
}
