//! From files to stored runs.

mod ci;
mod clues;
mod folders;
mod inputs;
mod opening;
mod preview;
mod reading;
mod repeats;
mod runs;

use std::path::{Path, PathBuf};

use driftbook_formats::{Format, TableOptions};
use driftbook_model::{
    Digest, Error, IoContext, JobState, Result, Run, RunId, RunInfo, Tags, Time, Work, units::count,
};
use driftbook_store::Session;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Workbench, files, scan::order, upkeep::WEB};
pub use preview::TablePreview;
pub(crate) use reading::{ImportDiagnostics, Reader};

/// What the user says of the runs, since their files do not.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct RunDetails {
    pub commit: Option<String>,
    pub commit_time: Option<Time>,
    pub branch: Option<String>,
    pub time: Option<Time>,
    pub label: Option<String>,
    pub job: Option<String>,
    pub url: Option<String>,
    pub state: Option<JobState>,
    pub tags: Tags,
}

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
}

impl ImportReport {
    pub(crate) fn sentence(&self) -> String {
        let ImportDiagnostics { skipped, broken, .. } = &self.leftovers;
        let others = [
            (self.already_stored.len(), "Already stored", "run"),
            (skipped.len(), "Skipped as no result", "file"),
            (broken.len(), "Could not be read", "file"),
        ];
        let others = others.into_iter().filter(|(number, ..)| *number > 0);
        let others =
            others.map(|(number, what, noun)| format!(" {what}: {}.", count(number, noun)));
        format!("Imported {}.{}", count(self.imported.len(), "run"), others.collect::<String>())
    }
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
        let name = files::slug(
            address
                .split('?')
                .next()
                .unwrap_or(address)
                .split_once("//")
                .map_or(address, |(_, rest)| rest),
            "-",
        );
        let path = self.originals(WEB).join(Digest::of("download").and(&bytes).id()).join(name);
        files::replace_with(&path, |out| out.write_all(&bytes).cannot("write", &path))
            .map(|()| path)
    }

    /// A file that cannot be read is reported, and stops none of the others.
    pub fn import(&self, request: &ImportRequest, work: &Work) -> Result<ImportReport> {
        if request.details.commit.as_deref().is_some_and(|commit| commit.starts_with("HEAD")) {
            return Err(Error::input("HEAD names another commit tomorrow")
                .help("give the hash, as in --commit $(git rev-parse HEAD)"));
        }
        let mut report = ImportReport::default();
        let paths = request
            .paths
            .iter()
            .map(|path| self.downloaded(path, work))
            .collect::<Result<Vec<_>>>()?;
        let format = request.format.as_deref().map(Format::named).transpose()?;
        let ci = request.reads_ci_variables.then(ci::from_variables).flatten();
        let reader = Reader {
            format,
            details: request.details.clone(),
            table: request.table.clone(),
            ci,
            seeks_clues: true,
        };
        let mut copies = Vec::new();
        let leftovers = reader.read(&paths, work, |runs| {
            let are_new = self.store().write(work, |session| {
                let copied = session.copies_of(&runs)?;
                let are_new = session.add_runs(&runs)?;
                copies.extend(copied);
                self.note_import(&reader, &paths, &runs, &are_new)?;
                self.remove_in(session, mended(session, &runs)?).map(|_| are_new)
            })?;
            for (run, is_new) in runs.into_iter().zip(are_new) {
                if is_new { &mut report.imported } else { &mut report.already_stored }
                    .push(run.info);
            }
            Ok(())
        });
        report.leftovers = leftovers.map_err(|error| match report.imported.len() {
            0 => error,
            done => Error {
                help: Some(format!("{done} runs were stored first; importing again adds the rest")),
                ..error
            },
        })?;
        copies.retain(|id| report.imported.iter().all(|run| run.run_id != *id));
        report.leftovers.warnings.extend(repeats::counted_twice(&copies));
        report.leftovers.warnings.extend(self.outdated(&report, work)?);
        let with_commits = report.imported.iter().filter(|run| run.commit_sha.is_some());
        report.leftovers.warnings.extend(order::doubts(with_commits));
        report.summary = report.sentence();
        Ok(report)
    }
}

/// The partial runs whose place these take, since their broken files were mended.
fn mended(session: &Session, runs: &[Run]) -> Result<Vec<RunId>> {
    let place = |run: &RunInfo| {
        (run.commit_sha.clone(), run.job.clone(), run.label.clone(), run.tags.clone())
    };
    let mut mended = Vec::new();
    for old in session.partial_runs()? {
        let old_files = session.files(&old.run_id)?;
        let is_whole = |Run { info, files, .. }: &Run| {
            info.signal == old.signal
                && info.run_id != old.run_id
                && place(info) == place(&old)
                && old_files.iter().all(|file| files.contains(file))
        };
        mended.extend(runs.iter().any(is_whole).then_some(old.run_id.clone()));
    }
    Ok(mended)
}
