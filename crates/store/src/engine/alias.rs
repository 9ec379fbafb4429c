//! A second path to a database whose own path has a `?`.
//!
//! DuckDB takes a `?` for the start of a URL's parameters, and puts `.wal` before it. The log of
//! `what?/store.duckdb` would be `what.wal?/store.duckdb`.

use std::{
    io,
    path::{Path, PathBuf},
};

use tempfile::TempDir;

/// It leads to the database's folder until it is dropped.
pub struct Alias {
    pub path: PathBuf,
    _folder: TempDir,
}

impl Alias {
    /// None where the path serves as it is.
    #[cfg(unix)]
    pub fn of(database: &Path) -> io::Result<Option<Self>> {
        let database = std::path::absolute(database)?;
        let (Some(parent), Some(name)) = (database.parent(), database.file_name()) else {
            return Ok(None);
        };
        let parent = parent.canonicalize()?;
        if !parent.to_string_lossy().contains('?') {
            return Ok(None);
        }
        let folder = tempfile::Builder::new().prefix("driftbook-").tempdir()?;
        std::os::unix::fs::symlink(parent, folder.path().join("link"))?;
        // DuckDB resolves the links in a path, but only up to the first part that does not exist.
        let path = folder.path().join("absent/../link").join(name);
        Ok(Some(Self { path, _folder: folder }))
    }

    /// Windows allows no `?` in a name.
    #[cfg(not(unix))]
    pub fn of(_: &Path) -> io::Result<Option<Self>> {
        Ok(None)
    }
}
