//! What an entry says. These types are the stored format.

use std::{fmt, process};

use driftbook_model::{Commit, Digest, RunFile, RunId, RunIdentity, RunInfo, Scope, Time};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::ContentId;

/// One import, fetch or removal. A long one has many entries, and all are undone together.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ChangeId(pub String);

impl ChangeId {
    pub fn fresh() -> Self {
        let now = format!("{:?} {:?}", std::time::SystemTime::now(), std::thread::current().id());
        Self(Digest::of("change").and(now).and(process::id().to_le_bytes()).id())
    }
}

impl fmt::Display for ChangeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// What one transaction did.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub version: u32,
    /// Later than every entry that its writer had seen, whatever the clock said.
    pub at: Time,
    pub change: ChangeId,
    /// What the user asked for, as `import results/`. It is empty for the product's own upkeep.
    pub title: String,
    pub actions: Vec<Action>,
}

impl Entry {
    pub const VERSION: u32 = 2;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// A run with the id of an earlier one takes its place.
    Import(Import),
    /// New details of runs whose measurements stay.
    Amend(Vec<Described>),
    Remove(Vec<RunId>),
    Commits(Vec<Commit>),
    Facts(Facts),
    Download(Download),
    /// No entry of that change counts any more, but for what it says of commits.
    Undo(ChangeId),
    /// The facts and downloads of these entries are lost, and the user has accepted that.
    GiveUp(Vec<ContentId>),
}

/// Runs, and the files that they are read from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Import {
    /// What the user said of how to read tables.
    pub options: Value,
    pub originals: Vec<Original>,
    pub runs: Vec<ArchivedRun>,
}

/// A result file as it came. A member of a tar or zip file is an original of its own.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Original {
    pub object: ContentId,
    /// Its path as it was given, and its name within what was imported.
    pub path: String,
    pub name: String,
    /// It was met in a folder, and not named.
    pub was_found: bool,
    /// None for a file that is read together with others.
    pub format: Option<String>,
    /// The file of symbols that lay beside it.
    pub symbols: Option<ContentId>,
}

/// A run's details, with what its JSON leaves out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Described {
    info: RunInfo,
    identity: RunIdentity,
}

impl Described {
    pub fn new(run: &RunInfo) -> Self {
        let info = RunInfo {
            commit: None,
            identity: RunIdentity::default(),
            position: None,
            ..run.clone()
        };
        Self { info, identity: run.identity.clone() }
    }

    pub fn id(&self) -> &RunId {
        &self.info.run_id
    }

    pub fn info(&self) -> RunInfo {
        RunInfo { identity: self.identity.clone(), ..self.info.clone() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ArchivedRun {
    pub described: Described,
    pub files: Vec<RunFile>,
    pub data: RunData,
}

/// Where a run's measurements are.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunData {
    /// In the originals of its import.
    Parts(Vec<PartKey>),
    /// It has no original. The object is a JSON list of measurements, each with its records.
    Snapshot { object: ContentId, index: usize },
}

/// One of the runs that a file holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PartKey {
    pub path: String,
    pub index: usize,
}

/// Records and findings that cannot be worked out again from the runs, such as a service's answer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Facts {
    /// Each owner's records take the place of those that it had, and each scope's findings likewise.
    pub owners: Vec<String>,
    pub scopes: Vec<Scope>,
    /// Has them, as JSON.
    pub object: ContentId,
}

/// Rows that were paid for. They lie among the results, and never in the archive, so that sharing it cannot give them away.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Download {
    /// The name of the result.
    pub file: String,
    pub fetched_at: Time,
    /// Which rows they are.
    pub portion: Value,
}
