//! Uniting the archive with a remote: a folder, a branch of a git repository, or a bucket.

mod pull;
mod push;
mod remote;
mod vetting;

use driftbook_archive::{Archive, ArchiveFile, Entry};
use driftbook_model::{
    Day, Result, Work,
    units::{count, quantity},
};
use pull::Pull;
use remote::Remote;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Workbench,
    workspace::{Workspace, sync_log::history_key},
};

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

impl Transfer {
    fn count(&mut self, entry: &Entry) {
        self.records += 1;
        self.runs += vetting::imports(entry).map(|import| import.runs.len()).sum::<usize>();
    }

    /// As `3 runs (2 records and 3 files, 4.1 kB)`.
    fn amounts(&self) -> String {
        let (records, files) = (count(self.records, "record"), count(self.files, "file"));
        let size = quantity(self.bytes as f64, "B");
        match self.runs {
            0 => format!("{records} and {files} ({size})"),
            runs => format!("{} ({records} and {files}, {size})", count(runs, "run")),
        }
    }

    /// `moved` and `idle` are the first sentence, where anything has moved and where nothing has.
    fn worded(self, remote: Remote, moved: String, idle: String) -> Self {
        let has_moved = self.records + self.files > 0 || !self.problems.is_empty();
        let mut summary = if has_moved { moved } else { idle };
        if self.left_out > 0 {
            summary += &format!(" Left out by date or branch: {}.", count(self.left_out, "record"));
        }
        if !self.problems.is_empty() {
            summary += &format!(" Could not be taken: {}.", count(self.problems.len(), "record"));
        }
        Self { summary, remote: remote.name, ..self }
    }
}

/// Entries that are no part of the archive, and are kept so that none is fetched twice.
struct Aside {
    /// The shared parts of entries that also hold something private.
    sent: Archive,
    /// Those that a limited pull left out.
    seen: Archive,
}

impl Aside {
    fn of(workspace: &Workspace) -> Self {
        let folder = workspace.data_folder().join("sharing");
        Self { sent: Archive::new(&folder.join("sent")), seen: Archive::new(&folder.join("seen")) }
    }
}

impl Workbench {
    /// `[history] remote` of `driftbook.toml`, without any password.
    pub fn history_remote(&self, _: &Work) -> Result<Option<String>> {
        Ok(self
            .workspace
            .settings()?
            .history
            .remote
            .as_deref()
            .map(driftbook_model::without_password))
    }

    /// A damaged file is reported, and stops none of the others.
    pub fn push_history(&self, request: &PushRequest, work: &Work) -> Result<Transfer> {
        let mut remote =
            Remote::open(request.remote.as_deref(), &self.workspace, &self.http, work)?;
        let transfer = push::push(&self.index, &Aside::of(&self.workspace), &mut remote, work)?;
        let moved = format!("Pushed {} to {}.", transfer.amounts(), remote.name);
        let idle = format!("There is nothing new to push to {}.", remote.name);
        Ok(transfer.worded(remote, moved, idle))
    }

    /// A bad file is reported, and stops none of the others. The next pull tries it again.
    pub fn pull_history(&self, request: &PullRequest, work: &Work) -> Result<Transfer> {
        let _turn = self.workspace.take_turn("pull", work)?;
        let remote = Remote::open(request.remote.as_deref(), &self.workspace, &self.http, work)?;
        let theirs = remote.files(ArchiveFile::ENTRIES, work)?;
        let idle = match theirs.is_empty() {
            true => format!("Nothing has been pushed to {} yet.", remote.name),
            false => format!("There is nothing new to pull from {}.", remote.name),
        };
        let (index, aside) = (&self.index, &Aside::of(&self.workspace));
        let pull = Pull { index, aside, remote: &remote, work, transfer: Transfer::default() };
        let transfer = pull.run(theirs, request)?;
        let is_whole = transfer.left_out == 0 && transfer.problems.is_empty();
        if is_whole {
            self.workspace.record_sync(&history_key(&remote.name), None)?;
        }
        let moved = format!("Pulled {} from {}.", transfer.amounts(), remote.name);
        Ok(transfer.worded(remote, moved, idle))
    }
}
