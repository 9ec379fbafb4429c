//! Uniting the archive with a remote: a folder, a branch of a git repository, or a bucket.

use driftbook_model::{Day, Error, Result, Work};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Workbench;

#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct PushRequest {
    /// A folder, `REPOSITORY#BRANCH` (as `origin#driftbook-history`), `s3://BUCKET/PREFIX` or `gs://BUCKET/PREFIX`.
    /// None is `[history] remote` of `driftbook.toml`.
    pub remote: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct PullRequest {
    /// As [`PushRequest::remote`]. One that nobody has pushed to yet is an empty history.
    pub remote: Option<String>,
    /// Leaves out the imports whose runs are all older.
    pub since: Option<Day>,
    /// Leaves out the imports whose runs are all of other branches.
    pub branch: Option<String>,
}

/// What a push or a pull moved.
#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Transfer {
    /// The counts, in words.
    pub summary: String,
    /// Without any password.
    pub remote: String,
    /// Records of changes, and the runs that they import.
    pub records: usize,
    pub runs: usize,
    /// Originals and saved results.
    pub files: usize,
    pub bytes: u64,
    /// Records that the limits of a pull left out.
    pub left_out: usize,
    /// Each names a file that could not be taken, and why. All else has moved.
    pub problems: Vec<String>,
}

impl Workbench {
    /// `[history] remote` of `driftbook.toml`.
    pub fn history_remote(&self, _: &Work) -> Result<Option<String>> {
        Ok(self.workspace.settings()?.history.remote)
    }

    pub fn push_history(&self, _: &PushRequest, _: &Work) -> Result<Transfer> {
        Err(Error::other("pushing is not built yet"))
    }

    pub fn pull_history(&self, _: &PullRequest, _: &Work) -> Result<Transfer> {
        Err(Error::other("pulling is not built yet"))
    }
}
