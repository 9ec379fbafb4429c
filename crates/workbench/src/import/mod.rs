//! From files to stored runs.

mod corrections;
mod matching;
mod preview;

mod storing;

use std::path::{Path, PathBuf};

use driftbook_formats::{Format, TableOptions};
use driftbook_git::Repository;
use driftbook_model::{
    Commit, Digest, Error, IoContext, Result, RunId, RunInfo, Work, short_commit, units::count,
};
pub use preview::TablePreview;

use serde::{Deserialize, Serialize};
pub(crate) use storing::Importer;
use storing::Storing;
use ts_rs::TS;

use crate::{
    Workbench,
    index::Change,
    order,
    reading::{CiJob, ImportDiagnostics, Reader, RunDetails},
    workspace::{WEB, files},
};

/// A title names so many paths.
const MAX_NAMED: usize = 3;

#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct ImportRequest {
    /// Files, folders and web addresses. `-` is standard input.
    pub paths: Vec<PathBuf>,
    /// Detected from each file's content unless it is given.
    pub format: Option<String>,
    pub details: RunDetails,
    #[serde(default)]
    #[ts(optional, as = "Option<TableOptions>")]
    pub table: TableOptions,
    /// Takes the commit and the branch from a CI job's variables, where neither the details nor a file has them.
    #[serde(skip)]
    pub reads_ci_variables: bool,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct ImportReport {
    /// The counts, in words.
    pub summary: String,
    pub imported: Vec<RunInfo>,
    pub already_stored: Vec<RunInfo>,
    #[serde(flatten)]
    pub leftovers: ImportDiagnostics,
    /// Those of `imported` that took the place of their earlier form.
    pub replaced: Vec<RunId>,
    /// Those of `already_stored` that got new details.
    pub amended: Vec<RunId>,
    /// What undoes it. None where it changed no run.
    pub change: Option<String>,
}

impl ImportReport {
    pub(crate) fn sentence(&self) -> String {
        let ImportDiagnostics { skipped, broken, .. } = &self.leftovers;
        let others = [
            (self.replaced.len(), "Replaced an earlier version", "run"),
            (self.already_stored.len(), "Already stored", "run"),
            (self.amended.len(), "Metadata updated", "run"),
            (skipped.len(), "Skipped, with no results in them", "file"),
            (broken.len(), "Could not be read", "file"),
        ];
        let others = others.into_iter().filter(|(number, ..)| *number > 0);
        let others =
            others.map(|(number, what, noun)| format!(" {what}: {}.", count(number, noun)));
        format!("Imported {}.{}", count(self.imported.len(), "run"), others.collect::<String>())
    }

    /// Adds a later part of the same change.
    pub(crate) fn absorb(&mut self, part: Self) {
        self.imported.extend(part.imported);
        self.already_stored.extend(part.already_stored);
        self.replaced.extend(part.replaced);
        self.amended.extend(part.amended);
        self.leftovers.broken.extend(part.leftovers.broken);
        self.leftovers.warnings.extend(part.leftovers.warnings);
        self.change = self.change.take().or(part.change);
    }

    fn add(&mut self, run: RunInfo, storing: Storing, change: &Change) {
        self.replaced.extend((storing == Storing::Replaced).then(|| run.run_id.clone()));
        self.amended.extend((storing == Storing::Amended).then(|| run.run_id.clone()));
        if storing != Storing::Unchanged {
            self.change = Some(change.id.to_string());
        }
        match storing {
            Storing::Added | Storing::Replaced => self.imported.push(run),
            Storing::Amended | Storing::Unchanged => self.already_stored.push(run),
        }
    }
}

/// An address loses its password and its query, which may hold a token.
fn without_secrets(path: &str) -> String {
    driftbook_model::without_password(path.split('?').next().unwrap_or_default())
}

/// As `import a.txt b.txt c.txt and 2 more`.
fn title(paths: &[PathBuf], details: &RunDetails) -> String {
    let commit =
        details.commit.as_deref().map(|commit| format!("--commit {}", short_commit(commit)));
    let label = details.label.as_ref().map(|label| format!("--label {label}"));
    let shown = |path: &PathBuf| without_secrets(&path.to_string_lossy());
    let more = paths
        .len()
        .checked_sub(MAX_NAMED)
        .filter(|more| *more > 0)
        .map(|more| format!("and {more} more"));
    Vec::from_iter(
        ["import".into()]
            .into_iter()
            .chain(paths.iter().take(MAX_NAMED).map(shown))
            .chain([more, commit, label].into_iter().flatten()),
    )
    .join(" ")
}

/// `HEAD` and `main~1` name other commits tomorrow, so they are never stored.
fn resolved(details: &RunDetails) -> Result<RunDetails> {
    let mut details = details.clone();
    let is_relative =
        |name: &str| name.starts_with("HEAD") || name.contains(['~', '^']) || name.contains("@{");
    if let Some(commit) = details.commit.as_mut().filter(|commit| is_relative(commit)) {
        *commit = Repository::around(Path::new(".")).resolve(commit).ok_or_else(|| {
            Error::input(format!(
                "git does not know {commit} here, and tomorrow it may name another commit"
            ))
            .help("give the hash, or run this in the repository")
        })?;
    }
    Ok(details)
}

impl Workbench {
    /// The file that a web address answers with, kept under `originals/`. Any other path is itself.
    fn downloaded(&self, path: &Path, work: &Work) -> Result<PathBuf> {
        let Some(address) = path
            .to_str()
            .filter(|path| path.starts_with("http://") || path.starts_with("https://"))
        else {
            return Ok(path.into());
        };
        let mut bytes = Vec::new();
        self.http.download(address, &mut bytes, work)?;
        let address = without_secrets(address);
        let name = files::slug(address.split_once("//").map_or(&*address, |(_, rest)| rest), "-");
        let path =
            self.workspace.originals(WEB).join(Digest::of("download").and(&bytes).id()).join(name);
        files::replace_with(&path, |out| out.write_all(&bytes).cannot("write", &path))
            .map(|()| path)
    }

    /// A file that cannot be read is reported, and stops none of the others.
    pub fn import(&self, request: &ImportRequest, work: &Work) -> Result<ImportReport> {
        self.import_as_part(
            request,
            &Change::titled(title(&request.paths, &resolved(&request.details)?)),
            &[],
            work,
        )
    }

    /// As a part of a larger change, with what a service has said of the commits.
    pub(crate) fn import_as_part(
        &self,
        request: &ImportRequest,
        change: &Change,
        commits: &[Commit],
        work: &Work,
    ) -> Result<ImportReport> {
        let reader = Reader {
            format: request.format.as_deref().map(Format::named).transpose()?,
            details: resolved(&request.details)?,
            table: request.table.clone(),
            ci: request.reads_ci_variables.then(CiJob::from_variables).flatten(),
            history_in: Some(self.root().into()),
            keeps_originals: true,
        };
        let paths = request
            .paths
            .iter()
            .map(|path| self.downloaded(path, work))
            .collect::<Result<Vec<_>>>()?;
        let (mut report, mut importer) = (ImportReport::default(), Importer::default());
        let diagnostics = reader.read(&paths, work, |mut batch| {
            batch.commits.extend_from_slice(commits);
            let stored = self.index.write(change, work, |transaction| {
                importer.store(transaction, batch, &reader.table)
            })?;
            stored.into_iter().for_each(|(run, storing)| report.add(run, storing, change));
            Ok(())
        });
        report.leftovers = diagnostics.map_err(|error| match report.imported.len() {
            0 => error,
            done => {
                error.help(format!("{done} runs were stored first; importing again adds the rest"))
            }
        })?;
        report.leftovers.warnings.extend((importer.repeats > 0).then(|| format!(
"the same measurements as in {} are stored already under another commit, job, time or label, and both count. `driftbook undo` takes this import back",
count(importer.repeats, "run")
)));
        report.leftovers.warnings.extend((importer.rivals > 0).then(|| format!(
"another file of the same name gave other values for {}, and both count. If this one corrects it, remove the earlier import with `driftbook undo`",
count(importer.rivals, "row")
)));
        let with_commits = report.imported.iter().filter(|run| run.commit_sha.is_some());
        report.leftovers.warnings.extend(order::doubts(with_commits));
        report.summary = report.sentence();
        Ok(report)
    }
}
