//! What GitHub and GitLab share: their tags, their default days, and how their artifacts are kept.

use std::{fs, path::PathBuf};

use driftbook_model::{Commit, Digest, IoContext, Result, Tags, Time};

use super::ci_runs::{Imported, RunFetch};
use crate::{RunDetails, reading::PULL_REQUEST_TAG, workspace::files};

/// GitHub usually keeps artifacts for so long.
const DEFAULT_DAYS: i64 = 90;
const DEFAULT_MEGABYTES: u64 = 200;

/// The tags of one attempt of a workflow run, or of a pipeline's job.
pub(super) fn tags(repository: &str, build: u64, attempt: u64, pull: Option<&String>) -> Tags {
    let own = [
        ("repo", repository.into()),
        ("build_id", build.to_string()),
        ("attempt", attempt.to_string()),
    ];
    let pull = pull.map(|number| (PULL_REQUEST_TAG, number.clone()));
    own.into_iter().chain(pull).map(|(key, value)| (key.into(), value)).collect()
}

/// Where a download is kept. It has a folder of its own, so that one which is no result is skipped, and no error.
pub(super) struct KeptFile {
    folder: PathBuf,
    path: PathBuf,
}

impl KeptFile {
    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        files::replace_with(&self.path, |out| out.write_all(bytes).cannot("write", &self.path))
    }
}

impl RunFetch<'_> {
    /// The first day to fetch where none is given.
    pub(super) fn default_since(&self, newest: Time) -> Option<Time> {
        let last = newest.min(self.until.unwrap_or(newest));
        Time::from_micros(last.micros() - DEFAULT_DAYS * Time::MICROS_A_DAY)
    }

    pub(super) fn is_too_large(&self, bytes: u64) -> bool {
        bytes > self.request.max_megabytes.unwrap_or(DEFAULT_MEGABYTES).saturating_mul(1_000_000)
    }

    pub(super) fn kept_file(&self, key: &str, name: &str) -> KeptFile {
        let originals = self.workbench.workspace.originals(&self.request.source);
        let folder = originals.join(Digest::of("artifact").and(key).id());
        let name = Some(files::slug(name, "-")).filter(|name| !name.is_empty());
        KeptFile { path: folder.join(name.unwrap_or("artifact".into())), folder }
    }

    /// The file stays only if it holds results.
    pub(super) fn import_kept(
        &mut self,
        KeptFile { folder, .. }: KeptFile,
        details: RunDetails,
        commits: &[Commit],
    ) -> Result<Imported> {
        let imported = self.import(folder.clone(), details, commits)?;
        if !imported.has_results {
            fs::remove_dir_all(&folder).cannot("remove", &folder)?;
        }
        Ok(imported)
    }
}
