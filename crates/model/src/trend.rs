//! One subject's history, ready to draw.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Change, Commit, Day, Outcome, RunId, RunInfo, Signal, Tags, Time};

/// Picks a history by name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct TrendOf {
    /// A benchmark or a test.
    pub signal: Signal,
    pub subject: String,
    pub metric: Option<String>,
    /// The branch, the job and the tags that its runs have.
    pub place: Tags,
}

/// What leads from a point to where it came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RunLink {
    pub run_id: RunId,
    pub source: String,
    pub commit: Option<String>,
    pub commit_url: Option<String>,
    #[serde(default)]
    pub commit_subject: Option<String>,
    pub time: Time,
    pub url: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Trend {
    pub of: TrendOf,
    pub title: String,
    pub unit: String,
    pub summary: String,
    /// A run each, in the order of history.
    pub points: Vec<TrendPoint>,
    pub marks: Vec<TrendMark>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TrendPoint {
    #[serde(flatten)]
    pub run: RunLink,
    /// As measured.
    pub value: f64,
    /// With the run's machine taken out, where the series is adjusted. The level and the band are then of these.
    #[serde(default)]
    pub adjusted: Option<f64>,
    pub level: f64,
    /// The normal band: p05 to p95 of the runs at this level.
    pub low: f64,
    pub high: f64,
}

/// A finding's place on a trend.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TrendMark {
    pub point: usize,
    pub finding: String,
    pub change: Change,
    pub label: String,
    pub summary: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TestTrend {
    pub of: TrendOf,
    pub summary: String,
    pub days: Vec<TestDay>,
    /// What the grid's rows are, such as `job`, and what else they could be.
    pub by: String,
    pub choices: Vec<String>,
    /// The worst first.
    pub rows: Vec<TestRow>,
    /// The most frequent first.
    pub messages: Vec<MessageGroup>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TestDay {
    pub day: Day,
    pub runs: usize,
    pub failures: usize,
    pub flakes: usize,
    /// In percent. A flake counts as a pass.
    pub pass_rate: f64,
    /// The median of the tries that passed.
    #[serde(default)]
    pub duration_s: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TestRow {
    pub name: String,
    pub runs: usize,
    pub pass_rate: f64,
    /// The newest, in order.
    pub results: Vec<(Outcome, RunLink)>,
}

/// Failures whose messages are the same once ids, times and addresses are masked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct MessageGroup {
    pub message: String,
    pub count: usize,
    /// The newest first.
    pub examples: Vec<RunLink>,
}

impl RunLink {
    /// Its commit's short hash and subject.
    pub fn commit_headline(&self) -> Option<String> {
        Some(
            Commit { subject: self.commit_subject.clone(), ..Commit::named(self.commit.as_ref()?) }
                .headline(),
        )
    }

    pub fn of(run: &RunInfo) -> Self {
        // A page such as …/commit/abc or …/actions/runs/1 tells where the repository's commits are.
        let repository = run.url.as_deref().and_then(|url| {
            ["/-/", "/actions/runs/", "/commit/", "/pull/"]
                .iter()
                .find_map(|part| url.split_once(part))
        });
        let repository =
            repository.map(|(start, _)| start).filter(|start| !start.contains("/view/"));
        let commit_url = repository
            .zip(run.commit_sha.as_ref())
            .map(|(repository, commit)| format!("{repository}/commit/{commit}"));
        Self {
            run_id: run.run_id.clone(),
            source: run.source.clone(),
            commit: run.commit_sha.clone(),
            commit_url: run.commit.as_ref().and_then(|commit| commit.url.clone()).or(commit_url),
            commit_subject: run.commit.as_ref().and_then(|commit| commit.subject.clone()),
            time: run.time(),
            url: run.url.clone(),
        }
    }
}
