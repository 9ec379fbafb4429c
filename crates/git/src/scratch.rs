//! A folder for checkouts that is removed afterwards, or by the next process if this one is killed.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use driftbook_model::{IoContext, Result};

const PREFIX: &str = "scratch-";
/// Its owner holds a lock on this file for as long as it lives.
const LOCK: &str = "in-use";

pub struct Scratch {
    path: PathBuf,
    _lock: File,
}

fn locked(path: &Path) -> Result<File> {
    let file = File::options().create(true).append(true).open(path).cannot("create", path)?;
    file.lock().cannot("lock", path)?;
    Ok(file)
}

impl Scratch {
    /// Also removes those in `parent` whose owners are gone.
    pub fn new(parent: &Path) -> Result<Self> {
        fs::create_dir_all(parent).cannot("create", parent)?;
        // Nobody sweeps between the making of a folder and its locking.
        let _turn = locked(&parent.join("sweeping"))?;
        for entry in fs::read_dir(parent).cannot("read", parent)?.flatten() {
            let is_in_use =
                File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_err());
            if entry.file_name().to_string_lossy().starts_with(PREFIX) && !is_in_use {
                remove(&entry.path());
            }
        }
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent);
        let path = folder.cannot("create a folder in", parent)?.keep();
        Ok(Self { _lock: locked(&path.join(LOCK))?, path })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove(&self.path);
    }
}

/// Also where a build has left read-only folders. What still cannot be removed is left to a later sweep.
pub(crate) fn remove(folder: &Path) {
    if fs::remove_dir_all(folder).is_err() {
        #[cfg(unix)]
        make_writable(folder);
        fs::remove_dir_all(folder).ok();
    }
}

#[cfg(unix)]
fn make_writable(folder: &Path) {
    use std::os::unix::fs::PermissionsExt;
    if fs::symlink_metadata(folder).is_ok_and(|own| own.is_dir()) {
        fs::set_permissions(folder, fs::Permissions::from_mode(0o700)).ok();
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries.for_each(|entry| make_writable(&entry.path()));
    }
}
