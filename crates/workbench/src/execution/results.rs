//! The files that one run of a command has written, as runs.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use driftbook_model::{Error, IoContext, Result, Signal, Work};
use driftbook_runner::Finished;
use walkdir::WalkDir;

use crate::reading::{ReadRun, Reader};

/// The files at a path before a command runs, so that an old result is never taken for a new one.
pub(super) struct Watched {
    path: PathBuf,
    depth: usize,
    before: HashSet<(PathBuf, SystemTime, u64)>,
}

fn files(path: &Path, depth: usize) -> HashSet<(PathBuf, SystemTime, u64)> {
    let entries = WalkDir::new(path).max_depth(depth).into_iter();
    let stamped = entries.filter_entry(|entry| entry.file_name() != ".git").filter_map(|entry| {
        let path = entry.ok()?.into_path();
        let metadata = fs::metadata(&path).ok().filter(fs::Metadata::is_file)?;
        Some((path, metadata.modified().ok()?, metadata.len()))
    });
    stamped.collect()
}

impl Watched {
    pub fn new(path: PathBuf, depth: usize) -> Self {
        Self { before: files(&path, depth), path, depth }
    }

    /// Copies what has been written since into a folder. Gives the copy of the watched path, if there is any.
    pub fn copy_written(&self, into: &Path) -> Result<Option<PathBuf>> {
        let copy = into.join(self.path.file_name().unwrap_or("output".as_ref()));
        for (file, ..) in files(&self.path, self.depth).difference(&self.before) {
            let within = file.strip_prefix(&self.path).unwrap_or(Path::new(""));
            let target: PathBuf = copy.join(within).components().collect();
            target.parent().map_or(Ok(()), fs::create_dir_all).cannot("create", &target)?;
            fs::copy(file, &target).cannot("copy", file)?;
        }
        Ok(copy.exists().then_some(copy))
    }
}

/// Writes a file into a new folder, and gives that. In a folder, only what is unmistakably a result is read.
pub(super) fn write_within(folder: PathBuf, name: &str, bytes: &[u8]) -> Result<PathBuf> {
    fs::create_dir_all(&folder).cannot("create", &folder)?;
    fs::write(folder.join(name), bytes).cannot("write", &folder)?;
    Ok(folder)
}

pub(super) fn write_stdout(finished: &Finished, into: &Path) -> Result<PathBuf> {
    // The end of a report would pass for the whole.
    let whole: &[u8] = if finished.stdout.is_cut { &[] } else { &finished.stdout.bytes };
    write_within(into.join("printed"), "stdout", whole)
}

pub(super) fn write_timing(finished: &Finished, into: &Path) -> Result<PathBuf> {
    let timing = serde_json::json!({
        "timed_command": finished.command.split_whitespace().collect::<Vec<_>>().join(" "),
        "seconds": finished.usage.wall.as_secs_f64(),
        "cpu_seconds": finished.usage.cpu.as_secs_f64(),
        "peak_bytes": finished.usage.peak_bytes,
    });
    write_within(into.join("timed"), "timing.json", timing.to_string().as_bytes())
}

/// Reads what one run of a command has left in a scratch folder.
pub(super) struct Results<'a> {
    pub reader: Reader,
    pub folder: &'a Path,
    pub warnings: Vec<String>,
}

impl Results<'_> {
    /// A broken file fails it, since the rest would pass for the whole.
    pub fn read(&mut self, path: &Path, signals: &[Signal], work: &Work) -> Result<Vec<ReadRun>> {
        let quiet = Work::unwatched();
        let (mut runs, diagnostics) = self.reader.read_all(&[path.into()], &quiet)?;
        work.check()?;
        let folder = format!("{}/", self.folder.display());
        let shown = |text: &String| text.replace(&folder, "");
        if let Some(first) = diagnostics.broken.first() {
            return Err(Error { message: shown(&first.message), ..first.clone() });
        }
        runs.retain(|read| signals.contains(&read.run.info.signal));
        self.warnings.extend(diagnostics.warnings.iter().filter(|_| !runs.is_empty()).map(shown));
        Ok(runs)
    }
}
