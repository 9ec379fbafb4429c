//! From a test's records to its one outcome. Each producer marks retries in its own way.

use driftbook_model::{Outcome, Status};

use super::Case;

/// What it means when a producer writes the same name twice.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Repeats {
    /// Tries of one test, in either order: Gradle, OpenShift, gotestsum, go-junit-report.
    #[default]
    Tries,
    /// pytest-rerunfailures writes each failed earlier try as a case that looks passed.
    LastDecides,
    /// Different tests that share a title: Jest, Mocha, Vitest, Ginkgo, Surefire, nextest, Node.
    Namesakes,
}

impl Repeats {
    /// None when the suite does not give its producer away.
    pub fn of_suite(name: &str, schema: &str) -> Option<Self> {
        match name {
            "pytest" | "pytest tests" => Some(Self::LastDecides),
            "jest tests" | "vitest tests" | "Mocha Tests" | "nextest-run" => Some(Self::Namesakes),
            _ if schema.contains("surefire") || schema.contains("failsafe") => {
                Some(Self::Namesakes)
            }
            _ => None,
        }
    }

    /// Ginkgo names its nodes `[It] …` or `[BeforeSuite]`, and gives each a `status`.
    pub fn of_case(name: &str, status: &str) -> Option<Self> {
        let node = ["[It]", "[Before", "[After", "[Synchronized", "[Report", "[DeferCleanup"];
        let is_ginkgo = !status.is_empty() && node.iter().any(|start| name.starts_with(start));
        is_ginkgo.then_some(Self::Namesakes)
    }
}

/// All the records of one name in one report.
pub struct Attempts {
    repeats: Repeats,
    records: usize,
    last: Status,
    passed: bool,
    failed: bool,
    /// A record that passed says that an earlier try failed.
    marked_flaky: bool,
    /// A record that failed says that the test was tried again.
    was_retried: bool,
}

impl Attempts {
    pub fn new(repeats: Repeats) -> Self {
        let last = Status::Skipped;
        Self {
            repeats,
            records: 0,
            last,
            passed: false,
            failed: false,
            marked_flaky: false,
            was_retried: false,
        }
    }

    pub fn add(&mut self, &Case { status, failed_before, was_retried, .. }: &Case) {
        self.records += 1;
        self.last = status;
        self.passed |= status == Status::Passed;
        self.failed |= status.is_failure() && !was_retried;
        self.was_retried |= was_retried;
        self.marked_flaky |= failed_before && status == Status::Passed;
    }

    /// A producer that `marks_retries` inside a record does not also repeat records for them.
    pub fn outcome(&self, marks_retries: bool) -> Outcome {
        let repeats = if marks_retries { Repeats::Namesakes } else { self.repeats };
        match (repeats, self.last) {
            (Repeats::LastDecides, Status::Passed) if self.records > 1 => Outcome::Flake,
            (Repeats::LastDecides, Status::Skipped) => Outcome::Skip,
            (Repeats::Tries, _) if self.failed && self.passed => Outcome::Flake,
            _ if self.failed || self.was_retried && !self.passed => Outcome::Fail,
            _ if self.marked_flaky || self.was_retried => Outcome::Flake,
            _ if self.passed => Outcome::Pass,
            _ => Outcome::Skip,
        }
    }
}
