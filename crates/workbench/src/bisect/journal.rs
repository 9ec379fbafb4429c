//! The pairs of an unfinished search, one to a line, so that it survives a kill.

use std::{
    fs::{self, File, TryLockError},
    io::{Read, Write},
    path::{Path, PathBuf},
};

use driftbook_model::{Error, IoContext, Result};
use driftbook_runner::bisect::{Entry, Record};

/// It is locked for as long as it is open.
pub(super) struct Journal {
    file: File,
    path: PathBuf,
    /// How many pairs it had when it was opened.
    pub resumed_pairs: usize,
    /// The commits that earlier searches stepped round.
    pub unusable: Vec<String>,
}

impl Journal {
    pub fn open(path: &Path) -> Result<(Self, Record)> {
        let opened = File::options().create(true).read(true).append(true).open(path);
        let mut file = opened.cannot("create", path)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                return Err(Error::other("this very search is already running in another process"));
            }
            locked => locked.map_err(Into::into).cannot("lock", path)?,
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).cannot("read", path)?;
        // A kill may have torn the last line. What is lost is measured again.
        let (mut entries, mut whole) = (Vec::<Entry>::new(), 0);
        for line in bytes.split_inclusive(|byte| *byte == b'\n') {
            let entry = serde_json::from_slice(line).ok().filter(|_| line.ends_with(b"\n"));
            let Some(entry) = entry else { break };
            entries.push(entry);
            whole += line.len() as u64;
        }
        file.set_len(whole).cannot("write", path)?;
        let unusable = Vec::from_iter(entries.iter().filter_map(|entry| match entry {
            Entry::Unusable(commit) => Some(commit.clone()),
            Entry::Pair { .. } => None,
        }));
        let resumed_pairs = entries.len() - unusable.len();
        let journal = Self { file, path: path.into(), resumed_pairs, unusable };
        Ok((journal, entries.into_iter().collect()))
    }

    pub fn append(&mut self, entry: &Entry) -> Result<()> {
        let line = serde_json::to_string(entry).map_err(Error::other)? + "\n";
        self.file.write_all(line.as_bytes()).cannot("write", &self.path)
    }

    pub fn remove(self) -> Result<()> {
        fs::remove_file(&self.path).cannot("remove", &self.path)
    }
}
