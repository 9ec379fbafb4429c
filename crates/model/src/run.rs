use std::{
    collections::{BTreeMap, HashSet},
    fmt,
};

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantNames};
use ts_rs::TS;

use crate::{Profile, Series, TestReport, Time, units};

pub type Tags = BTreeMap<String, String>;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    TS,
    Display,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Signal {
    Benchmark,
    Profile,
    Test,
    /// A log or a picture, which measures nothing.
    Artifact,
}

/// Derived from a run's bytes, its name and the flags it was imported with.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub struct RunId(pub String);

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum JobState {
    Success,
    Failure,
    /// It could not run, which says nothing of the code.
    Error,
    Aborted,
}

/// What is known about a run, apart from what it measured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RunInfo {
    pub run_id: RunId,
    pub signal: Signal,
    pub format: String,
    /// The file's name within what was imported.
    pub source: String,
    pub label: Option<String>,
    pub commit_sha: Option<String>,
    pub commit_time: Option<Time>,
    pub branch: Option<String>,
    pub started_at: Time,
    pub job: Option<String>,
    pub url: Option<String>,
    /// How the CI job ended, where that is known.
    pub state: Option<JobState>,
    pub tags: Tags,
    /// How many benchmarks, distinct stacks or tests it holds.
    pub items: usize,
    /// Files that belong to this run but could not be read. While there are any, it is partial.
    pub missing_files: Vec<String>,
}

impl RunInfo {
    /// These say which run it is, and nothing of where it ran.
    pub const NUMBERING_TAGS: [&str; 2] = ["attempt", "build_id"];

    /// As `12 benchmarks`.
    pub fn holds(&self) -> String {
        let noun = match self.signal {
            Signal::Benchmark => "benchmark",
            Signal::Profile => "stack",
            Signal::Test => "test",
            Signal::Artifact => "line",
        };
        let partial = if self.missing_files.is_empty() { "" } else { ", partial" };
        units::count(self.items, noun) + partial
    }

    /// Its branch, job and tags, without those that only number it. Runs of two places are never one series.
    pub fn place(&self) -> Tags {
        let tags = self
            .tags
            .clone()
            .into_iter()
            .filter(|(key, _)| !Self::NUMBERING_TAGS.contains(&key.as_str()));
        let own = [("branch", &self.branch), ("job", &self.job)];
        tags.chain(own.into_iter().filter_map(|(key, value)| Some((key.into(), value.clone()?))))
            .collect()
    }

    /// That of its commit where that is known, and else its start.
    pub fn time(&self) -> Time {
        self.commit_time.unwrap_or(self.started_at)
    }

    /// Whether they are of two commits of which only the day is known, and that is the same. A table's rows have their order.
    pub fn is_tied_with(&self, other: &Self) -> bool {
        self.commit_time.is_some_and(|time| time.micros() % Time::MICROS_A_DAY == 0)
            && self.commit_time == other.commit_time
            && self.commit_sha != other.commit_sha
            && self.format != "table"
    }

    /// Where the run stands in history.
    pub fn order(&self) -> (Time, Time, &str, &RunId) {
        (self.time(), self.started_at, &self.source, &self.run_id)
    }
}

/// One of the files that a run was read from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunFile {
    pub name: String,
    pub digest: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub info: RunInfo,
    pub files: Vec<RunFile>,
    pub data: Measurements,
    /// What its file says besides. A run that is loaded from the store comes without them.
    pub records: Vec<Record>,
}

/// A fact that a view shows as a row.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub kind: String,
    pub json: String,
}

impl Record {
    pub fn of(kind: &str, value: &impl Serialize) -> Self {
        Self { kind: kind.into(), json: serde_json::to_string(value).unwrap_or_default() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Measurements {
    Benchmarks(Vec<Series>),
    Profile(Profile),
    /// A report for each of the run's files, in the same order.
    Tests(Vec<TestReport>),
    /// With its number of lines. Its content is in the run's records.
    Artifact(usize),
}

impl Measurements {
    pub fn signal(&self) -> Signal {
        match self {
            Self::Benchmarks(_) => Signal::Benchmark,
            Self::Profile(_) => Signal::Profile,
            Self::Tests(_) => Signal::Test,
            Self::Artifact(_) => Signal::Artifact,
        }
    }

    /// How many benchmarks, distinct stacks or tests there are.
    pub fn items(&self) -> usize {
        match self {
            Self::Benchmarks(series) => {
                let names = series.iter().map(|series| &series.measure.benchmark);
                names.collect::<HashSet<_>>().len()
            }
            Self::Profile(profile) => profile.stacks.len(),
            Self::Artifact(lines) => *lines,
            Self::Tests(reports) => reports.iter().map(|report| report.results.len()).sum(),
        }
    }
}
