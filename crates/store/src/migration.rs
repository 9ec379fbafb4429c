//! What both databases share: a format version that only moves forward, and only after a backup.

use std::path::{Path, PathBuf};

use driftbook_model::{Error, Result};

/// The script at index `n` takes a database from version `n` to version `n + 1`.
pub(crate) type Scripts = &'static [&'static str];

/// The scripts that a database of this version has yet to run. A newer database is refused.
pub(crate) fn pending(path: &Path, version: usize, scripts: Scripts) -> Result<Scripts> {
    scripts.get(version..).ok_or_else(|| {
        let (path, latest) = (path.display(), scripts.len());
        Error::other(format!(
            "{path} has format version {version}, and this Driftbook reads up to {latest}"
        ))
        .help("use a newer Driftbook; the file was not changed")
    })
}

pub(crate) fn backup_path(path: &Path, version: usize) -> PathBuf {
    path.with_added_extension(format!("v{version}.backup"))
}
