use std::{
    collections::{BTreeMap, HashSet},
    fmt,
};

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantNames};
use ts_rs::TS;

use crate::{
    Commit, Machine, Profile, RunIdentity, Series, SeriesKey, SeriesSettings, TestReport, Time,
    units,
};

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

/// Derived from a run's content, its commit and its job when it is first stored. A correction leaves it as it is.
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

/// What a run is for, which decides the histories that it belongs to.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS, Display, EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RunRole {
    /// It measures a branch.
    #[default]
    MainLine,
    /// It measures a proposed change, and is no history of any branch.
    PullRequest,
    /// It is one side of a comparison that someone else made.
    ComparisonSide,
    /// It repeats the results of other runs.
    Aggregate,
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
    /// What is known of `commit_sha`.
    #[serde(default)]
    pub commit: Option<Commit>,
    #[serde(default)]
    pub machine: Machine,
    #[serde(default)]
    pub role: RunRole,
    #[serde(skip)]
    pub identity: RunIdentity,
    /// Where a [`crate::Timeline`] has put it, if its commit's ancestry is known.
    #[serde(skip)]
    pub position: Option<Time>,
}

impl RunInfo {
    /// These say which run it is, and nothing of where it ran.
    pub const NUMBERING_TAGS: [&str; 2] = ["attempt", "build_id"];

    /// A run of which nothing else is known.
    pub fn new(
        run_id: RunId,
        signal: Signal,
        format: &str,
        source: &str,
        started_at: Time,
    ) -> Self {
        Self {
            run_id,
            signal,
            format: format.into(),
            source: source.into(),
            label: None,
            commit_sha: None,
            commit_time: None,
            branch: None,
            started_at,
            job: None,
            url: None,
            state: None,
            tags: Tags::new(),
            items: 0,
            missing_files: Vec::new(),
            commit: None,
            machine: Machine::default(),
            role: RunRole::default(),
            identity: RunIdentity::default(),
            position: None,
        }
    }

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

    /// Its series under the default settings.
    pub fn series(&self) -> SeriesKey {
        SeriesKey::of(self, &SeriesSettings::default())
    }

    /// The branch, job and tags of [`Self::series`].
    pub fn place(&self) -> Tags {
        self.series().0
    }

    /// The same for all that one attempt of a CI job left: its job, its build and the attempt's number.
    pub fn attempt(&self) -> Option<(&str, &str, Option<&String>)> {
        Some((self.job.as_deref()?, self.tags.get("build_id")?, self.tags.get("attempt")))
    }

    /// What stands for it in a finding's id. Runs of one commit share it, so a rerun changes no id.
    pub fn anchor(&self) -> &str {
        self.identity.anchor.as_ref().or(self.commit_sha.as_ref()).unwrap_or(&self.run_id.0)
    }

    /// Its commit, dated by the run where nothing else dates it.
    pub fn dated_commit(&self) -> Option<Commit> {
        let bare = Commit { time: Some(self.time()), ..Commit::named(self.commit_sha.as_ref()?) };
        Some(self.commit.clone().map_or(bare.clone(), |commit| commit.or(bare)))
    }

    /// That of its commit where that is known, and else its start.
    pub fn time(&self) -> Time {
        self.commit_time.unwrap_or(self.started_at)
    }

    /// Whether they are of two commits whose order is unknown: they share a time, and neither their ancestry,
    /// the rows of a history nor the times of the runs tell them apart.
    pub fn is_tied_with(&self, other: &Self) -> bool {
        let is_day = self.time().micros() % Time::MICROS_A_DAY == 0;
        let ran_in_turn = self.identity.is_dated
            && other.identity.is_dated
            && self.started_at != other.started_at;
        self.time() == other.time()
            && self
                .commit_sha
                .as_ref()
                .zip(other.commit_sha.as_ref())
                .is_some_and(|(one, other)| one != other)
            && (self.position.is_none() || other.position.is_none())
            && !self.identity.is_row
            && (is_day || !ran_in_turn)
    }

    /// Where the run stands in history.
    pub fn order(&self) -> (Time, Time, &str, &RunId) {
        (self.position.unwrap_or(self.time()), self.started_at, &self.source, &self.run_id)
    }
}

/// One of the files that a run was read from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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

    /// Whether measuring again may well give the very same values, as tests and sizes do and times do not.
    pub fn may_repeat(&self) -> bool {
        let is_count = |series: &Series| {
            series.exact
                || series.measure.unit != "s"
                    && series.values.iter().all(|value| value.fract() == 0.0)
        };
        match self {
            Self::Benchmarks(all) => all.iter().all(is_count),
            Self::Profile(_) => false,
            Self::Tests(_) | Self::Artifact(_) => true,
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
