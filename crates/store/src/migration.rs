//! What both databases share: a format version that only moves forward, and only after a backup.

use std::{
    cmp::Ordering,
    path::{Path, PathBuf},
};

use driftbook_model::{Error, Result};

/// The script at index `n` takes a database from version `n` to version `n + 1`.
pub(crate) type Scripts = &'static [&'static str];

/// The scripts that a database of this version has yet to run. A newer database is refused.
pub(crate) fn pending(path: &Path, version: usize, scripts: Scripts) -> Result<Scripts> {
    match version.cmp(&scripts.len()) {
        Ordering::Greater => Err(Error::other(format!(
            "{} has format version {version}, and this Driftbook reads up to {}",
            path.display(),
            scripts.len()
        ))
        .help("use a newer Driftbook; the file was not changed")),
        _ => Ok(&scripts[version..]),
    }
}

pub(crate) fn backup_path(path: &Path, version: usize) -> PathBuf {
    path.with_added_extension(format!("v{version}.backup"))
}
