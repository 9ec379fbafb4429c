//! The folders to which engines spill what does not fit in memory.
//!
//! An engine holds a lock on a file beside its folder. The system lets go of it however the process ends, so
//! a lock that can be taken marks files that nobody will use again.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

const PREFIX: &str = "spill-";
const LOCK: &str = "lock";

/// One engine's own, since engines that shared a folder would overwrite each other's files.
pub struct SpillFolder(NamedTempFile);

impl SpillFolder {
    /// DuckDB makes the folder itself, when it first needs it.
    pub fn reserve(parent: &Path) -> io::Result<Self> {
        loop {
            // With the usual permissions, so that another user of the workspace can test the lock.
            let lock = (tempfile::Builder::new().prefix(PREFIX).suffix(&format!(".{LOCK}")))
                .make_in(parent, |path| File::create_new(path))?;
            lock.as_file().lock()?;
            // Another process may have taken it for abandoned before it was locked.
            if lock.path().try_exists()? {
                return Ok(Self(lock));
            }
        }
    }

    pub fn path(&self) -> PathBuf {
        self.0.path().with_extension("")
    }
}

impl Drop for SpillFolder {
    fn drop(&mut self) {
        fs::remove_dir_all(self.path()).ok();
    }
}

/// Failures are ignored: what stays is tried again at the next use.
pub fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let (name, path) = (entry.file_name(), entry.path());
        let Some(name) = name.to_str().and_then(|name| name.strip_prefix(PREFIX)) else { continue };
        if path.extension().is_some_and(|extension| extension == LOCK) {
            remove_unless_locked(&path).ok();
        } else if names_an_ended_process(name) {
            fs::remove_dir_all(&path).ok();
        }
    }
}

fn remove_unless_locked(lock: &Path) -> io::Result<()> {
    // Over NFS, only a file that is open for writing can be locked.
    let file = File::options().write(true).open(lock)?;
    file.try_lock()?;
    match fs::remove_dir_all(lock.with_extension("")) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause),
        _ => fs::remove_file(lock),
    }
}

/// Version 0.1 takes no lock, and names a folder `PID-NUMBER`.
fn names_an_ended_process(name: &str) -> bool {
    let processes = Path::new("/proc");
    name.split_once('-').is_some_and(|(process, _)| {
        process.parse::<u32>().is_ok()
            && processes.join("self").exists()
            && !processes.join(process).exists()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_files_of_processes_that_have_ended_are_removed() {
        let parent = tempfile::tempdir().unwrap();
        let at = |name: &str| parent.path().join(name);
        let live = SpillFolder::reserve(parent.path()).unwrap();
        File::create(at("spill-killed.lock")).unwrap();
        let folders = [
            (live.path(), true),
            (at("spill-killed"), false),
            (at(&format!("spill-{}-0", std::process::id())), true),
            (at(&format!("spill-{}-0", u32::MAX)), !cfg!(target_os = "linux")),
        ];
        for (folder, _) in &folders {
            fs::create_dir(folder).unwrap();
            fs::write(folder.join("block"), "rows").unwrap();
        }
        remove_abandoned(parent.path());
        for (folder, stays) in &folders {
            assert_eq!(folder.join("block").exists(), *stays, "{folder:?}");
        }
        assert!(!at("spill-killed.lock").exists());
    }
}
