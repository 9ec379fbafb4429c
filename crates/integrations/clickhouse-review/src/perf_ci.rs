//! What ClickHouse's performance CI says of a pull request.

use std::fmt;

use serde::{Deserialize, Serialize};

pub use driftbook_model::PrRun;
use driftbook_model::Time;

/// A piece of evidence, or why there is none.
pub type Known<T> = Result<T, String>;

/// Evidence is never mixed across any of these.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RowKey {
    pub test: String,
    pub query_index: u32,
    pub metric: String,
    pub arch: String,
}

impl RowKey {
    pub fn subject(&self) -> String {
        format!("{} #{}", self.test, self.query_index)
    }
}

impl fmt::Display for RowKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.subject(), self.metric, self.arch)
    }
}

/// Empty for a counter, which has no known better direction.
pub fn unit_of(metric: &str) -> &'static str {
    match metric {
        "client_time" | "server_time" | "real_time" | "cpu_time" => "s",
        "memory" | "memory_usage" => "B",
        _ => "",
    }
}

/// One query's old and new value of one metric, in one run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PerfRow {
    #[serde(flatten)]
    pub key: RowKey,
    pub query: String,
    pub old: Option<f64>,
    pub new: Option<f64>,
    /// A fraction, as is `threshold`: 0.232 is +23.2%.
    pub diff: Option<f64>,
    pub threshold: Option<f64>,
    /// The difference as it was stated, where the values contradict it.
    pub contradicted_diff: Option<f64>,
    pub is_slower: bool,
    /// As CI marks it.
    pub is_changed: bool,
    pub is_unstable: bool,
    pub tier: Option<Tier>,
}

impl PerfRow {
    pub fn is_over_threshold(&self) -> bool {
        self.diff
            .zip(self.threshold)
            .is_some_and(|(diff, threshold)| diff != 0.0 && diff.abs() + 1e-6 >= threshold.abs())
    }
}

/// The dashboard's own confidence. It has no module codes, which mean nothing to a reader.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tier {
    pub tier: String,
    pub reason: String,
    pub modules: Vec<Module>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Module {
    pub title: String,
    pub status: String,
    pub interpretation: String,
    pub facts: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct History {
    /// Oldest first.
    pub points: Vec<(Time, f64)>,
    /// Distinct, and oldest first.
    pub change_points: Vec<ChangePoint>,
    /// Large changes from one period of master to the next. They have no time, and their commit leads the later period.
    pub period_comparisons: Vec<ChangePoint>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ChangePoint {
    pub time: Option<Time>,
    pub direction: String,
    pub commit: String,
    pub magnitude: Option<f64>,
    pub disparity: Option<f64>,
    pub trust: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coverage {
    /// Of the files that the pull request touches, how many the test runs.
    pub intersecting: usize,
    pub touched: Option<usize>,
    pub files: Vec<CoveredFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CoveredFile {
    pub path: String,
    pub status: String,
    /// How many lines the patch adds or changes, and how many of those the test runs, where both are known.
    pub touched_lines: Option<usize>,
    pub covered_lines: Option<usize>,
}

pub const TRACE_TYPES: [&str; 3] = ["CPU", "REAL_TIME", "MEMORY"];

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// Joined by `;`, leaf last.
    pub stack: String,
    pub baseline: f64,
    pub candidate: f64,
}

/// How often master's checks gave a query each status in the last 30 days.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MasterCounts {
    pub runs: u64,
    pub slower: u64,
    pub faster: u64,
    pub unstable: u64,
}
