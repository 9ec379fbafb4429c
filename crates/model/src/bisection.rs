//! What bisecting a change has found.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Commit, CommitRange, RunId, Severity, Time, short_commit};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Bisection {
    pub outcome: BisectOutcome,
    /// Oldest first. Each is confirmed against its parent.
    pub culprits: Vec<Culprit>,
    /// The commits that may hold a change which no culprit explains, oldest first.
    pub candidates: Vec<BisectedCommit>,
    /// How often the command ran, with warm-ups and with the pairs of a search that was resumed.
    pub executions: usize,
    /// The two ends that were measured, as full hashes.
    pub range: CommitRange,
    /// The id of the finding that it started from.
    pub finding: Option<String>,
    /// The benchmark or test that it followed. Where none changed, the one that came nearest.
    pub subject: String,
    pub metric: String,
    /// Between the ends, as a culprit's. None too if they were not measured.
    pub delta: Option<f64>,
    /// None unless something got worse.
    pub severity: Option<Severity>,
    /// The ends were measured closely enough to rule out the change that was looked for.
    pub is_ruled_out: bool,
    /// It stopped at `--max-time`, and can be resumed.
    pub is_out_of_time: bool,
    pub summary: String,
    pub next_step: String,
    pub notes: Vec<String>,
    /// What was run: each part of the recipe, with its name.
    pub commands: Vec<(String, String)>,
    pub finished_at: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum BisectOutcome {
    Found,
    /// Some or all of the change could not be narrowed to a commit.
    Range,
    NotReproduced,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct BisectedCommit {
    pub commit: String,
    pub subject: Option<String>,
    pub author: Option<String>,
    pub url: Option<String>,
}

impl From<Commit> for BisectedCommit {
    fn from(Commit { id, subject, author, url, .. }: Commit) -> Self {
        Self { commit: id, subject, author, url }
    }
}

impl BisectedCommit {
    /// As `9f3c1ab (Drop the price cache)`.
    pub fn describe(&self) -> String {
        let subject = self.subject.clone();
        Commit { subject, ..Commit::named(short_commit(&self.commit)) }.describe()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Culprit {
    #[serde(flatten)]
    pub commit: BisectedCommit,
    pub parent: String,
    /// Against its parent: percent for a benchmark, and points of the failure rate for a test. None from or to zero.
    pub delta: Option<f64>,
    /// About the 95% interval of `delta`.
    pub interval: Option<(f64, f64)>,
    /// `+23%`
    pub delta_text: String,
    /// `412 ms → 508 ms`
    pub levels_text: String,
    /// How many pairs of it and its parent were run.
    pub pairs: usize,
    /// Those whose cost moved the same way, most first. It is empty without a profiler.
    pub functions: Vec<MovedFunction>,
    /// The stored profiles of its parent, and of itself.
    pub profiles: Option<(Vec<RunId>, Vec<RunId>)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct MovedFunction {
    pub function: String,
    /// Without its package.
    pub title: String,
    /// Its self share on both sides: `4.1% → 38%`.
    pub levels_text: String,
    pub summary: String,
}
