//! From files to runs. It parses in parallel, a batch at a time, and stores nothing.

mod ci;
mod commits;
mod details;
mod folders;
mod inputs;
mod opening;
mod originals;
mod path_metadata;
mod repeats;
mod runs;

use std::{
    collections::{BTreeMap, HashSet},
    mem,
    path::PathBuf,
    sync::mpsc,
    thread,
};

pub use ci::{CiJob, github_event};
pub use commits::CommitLookup;
pub use details::RunDetails;
use driftbook_formats::{Format, MAX_NESTED, ParsedRun, TableOptions, excerpt};
use driftbook_model::{
    Commit, Error, Result, RunRole, Signal, Time, Work, is_same_commit, short_commit,
};
use folders::{CriterionPieces, ProwFolders, take_prow_runs};
use inputs::Input;
use opening::{FileDigests, Reading, open, read_together};
pub use originals::{KeptFile, read_again};
use path_metadata::PathMetadata;
use rayon::prelude::*;
pub use runs::{
    PULL_REQUEST_TAG, Provenance, ReadRun, free_id, join_shards, may_repeat, role_by_tags,
};
use runs::{joined, name_runs, run};
use serde::Serialize;
use ts_rs::TS;

/// A batch ends at either bound, which keeps memory flat and the store's lock short.
const BATCH_BYTES: u64 = 32 << 20;
const BATCH_FILES: usize = 1000;

/// What did not become a run.
#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct ImportDiagnostics {
    /// Files in a folder that are no results.
    pub skipped: Vec<String>,
    /// Result files that could not be read. Nothing of them was stored.
    pub broken: Vec<Error>,
    /// Those of them that are tables, and that naming their columns or marks may mend, unless they are no history.
    pub tables: Vec<String>,
    pub warnings: Vec<String>,
}

impl ImportDiagnostics {
    fn warn_once(&mut self, warning: &str) {
        if self.warnings.iter().all(|own| own != warning) {
            self.warnings.push(warning.into());
        }
    }
}

/// How files are to be read.
#[derive(Clone, Default)]
pub struct Reader {
    /// Detected unless it is given.
    pub format: Option<&'static Format>,
    pub details: RunDetails,
    pub table: TableOptions,
    pub ci: Option<CiJob>,
    /// The runs are to stand in a history, so their paths and git are asked where. Git is also asked in this folder.
    pub history_in: Option<PathBuf>,
    /// The runs are to be stored, so their files are packed for the archive.
    pub keeps_originals: bool,
}

/// Some runs, and what git says of their commits and of those between them.
#[derive(Default)]
pub struct Batch {
    pub runs: Vec<ReadRun>,
    pub commits: Vec<Commit>,
}

/// The test reports that are to be one run, and the names of those that could not be read.
#[derive(Default)]
struct Reports {
    read: Vec<ReadRun>,
    missing: Vec<String>,
}

/// By the commit or else the time that their paths name, since those tell one run of a job from the next.
type ReportsByRun = BTreeMap<(Option<String>, Option<Time>), Reports>;

/// What the steps of one reading share.
#[derive(Default)]
struct Context {
    paths: Option<PathMetadata>,
    git: CommitLookup,
    /// None where each report is a run.
    reports: Option<ReportsByRun>,
    diagnostics: ImportDiagnostics,
}

impl Context {
    fn reports_of(&mut self, input: &Input, has_commit: bool) -> Option<&mut Reports> {
        let paths = self.paths.as_ref().filter(|_| !has_commit);
        let key = paths.map(|paths| paths.run_of(input)).unwrap_or_default();
        Some(self.reports.as_mut()?.entry(key).or_default())
    }
}

impl Reader {
    /// Hands each batch of runs to `take`, and reads the next meanwhile.
    pub fn read(
        &self,
        paths: &[PathBuf],
        work: &Work,
        take: impl FnMut(Batch) -> Result<()>,
    ) -> Result<ImportDiagnostics> {
        thread::scope(|scope| {
            let (sender, batches) = mpsc::sync_channel(0);
            let send = move |batch| sender.send(batch).map_err(|_| Error::cancelled());
            let reading = scope.spawn(|| self.read_in_turn(paths, work, send));
            batches.into_iter().try_for_each(take)?;
            reading.join().map_err(|_| Error::other("reading the files failed"))?
        })
    }

    /// Every run at once.
    pub fn read_all(
        &self,
        paths: &[PathBuf],
        work: &Work,
    ) -> Result<(Vec<ReadRun>, ImportDiagnostics)> {
        let mut runs = Vec::new();
        let diagnostics = self.read_in_turn(paths, work, |batch| {
            runs.extend(batch.runs);
            Ok(())
        })?;
        Ok((runs, diagnostics))
    }

    fn read_in_turn(
        &self,
        paths: &[PathBuf],
        work: &Work,
        mut take: impl FnMut(Batch) -> Result<()>,
    ) -> Result<ImportDiagnostics> {
        let joins_reports = self.details.commit.is_some() || self.details.job.is_some();
        let mut context =
            Context { reports: joins_reports.then(BTreeMap::new), ..Context::default() };
        let inputs = inputs::list(paths, &mut context.diagnostics, work)?;
        if let Some(workspace) = &self.history_in {
            let metadata = PathMetadata::of(&inputs);
            context
                .diagnostics
                .warnings
                .extend(metadata.overruled().filter(|_| self.details.commit.is_some()));
            context.git = CommitLookup::around(&[std::slice::from_ref(workspace), paths].concat());
            let given = [
                self.details.commit.clone(),
                self.ci.as_ref().and_then(|ci| ci.metadata.commit.clone()),
            ];
            context.git.ask(
                inputs.iter().flat_map(PathMetadata::hashes_in).chain(given.into_iter().flatten()),
            );
            context.paths = Some(metadata);
        }
        let (mut criterion, mut artifacts) = (CriterionPieces::default(), Vec::new());
        let (mut ids, mut done) = (HashSet::new(), 0);
        for batch in batches(&inputs) {
            work.advanced("Reading files", done, inputs.len());
            done += batch.len();
            let opened = batch.par_iter().map(|input| work.check().map(|()| open(input, self)));
            let mut opened = opened.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
            let mut runs = take_prow_runs(&mut opened, self, &mut context.diagnostics);
            let mut readings = Vec::new();
            for (input, reading) in opened {
                match reading {
                    Reading::Artifact(artifact, digests) => {
                        artifacts.push((input, artifact, digests))
                    }
                    Reading::Piece(bytes) => criterion.add(input, bytes),
                    reading => readings.push((input, reading)),
                }
            }
            if done == inputs.len() {
                readings.extend(mem::take(&mut criterion).read());
                readings.extend(read_together(mem::take(&mut artifacts)));
            }
            repeats::skip_repeats(&mut readings);
            let of_prow = runs.iter().filter_map(|read| read.run.info.commit_sha.clone());
            context
                .git
                .ask(readings.iter().flat_map(|(_, reading)| reading.commits()).chain(of_prow));
            runs.extend(self.runs(readings, &mut context));
            if done == inputs.len() {
                let reports = context.reports.take().into_iter().flat_map(BTreeMap::into_values);
                runs.extend(reports.filter_map(|Reports { read, missing }| joined(read, missing)));
            }
            if !runs.is_empty() {
                name_runs(&mut runs, &mut ids);
                take(Batch { runs, commits: context.git.take_learnt() })?;
            }
        }
        Ok(context.diagnostics)
    }

    /// Test reports that are to be joined go to the context instead.
    fn runs(&self, readings: Vec<(Input, Reading)>, context: &mut Context) -> Vec<ReadRun> {
        let (mut runs, has_commit) = (Vec::new(), self.details.commit.is_some());
        for (input, reading) in readings {
            match reading {
                Reading::Skipped | Reading::Piece(_) | Reading::Artifact(..) => {
                    context.diagnostics.skipped.push(input.place())
                }
                Reading::SkippedWith(warning) => {
                    context.diagnostics.skipped.push(input.place());
                    context.diagnostics.warnings.push(warning);
                }
                Reading::TooDeep => context.diagnostics.warnings.push(format!(
                    "{}: it was not opened, since archives may be only {MAX_NESTED} deep",
                    input.place()
                )),
                Reading::Broken(format, error) => {
                    if format.is_none_or(|format| format.signal == Signal::Test)
                        && let Some(reports) = context.reports_of(&input, has_commit)
                    {
                        reports.missing.push(input.name.clone());
                    }
                    let ending = input.name.rsplit('.').next().unwrap_or_default().to_lowercase();
                    let is_saved_so = ["csv", "tsv", "jsonl", "parquet"].contains(&ending.as_str());
                    let is_table = format.map_or(is_saved_so, |format| format.name == "table");
                    context.diagnostics.tables.extend(is_table.then(|| input.place()));
                    context.diagnostics.broken.push(error);
                }
                Reading::Runs { format, digests, parsed, has_sides } => {
                    let is_overruled = parsed.runs.len() > 1
                        && parsed.runs[0].is_of_history
                        && (has_commit || self.details.time.is_some());
                    let overruled = is_overruled.then(|| {
                        "it is a history, and --commit or --time gives all its runs the same"
                            .to_owned()
                    });
                    let warnings = parsed.warnings.iter().chain(&overruled);
                    context
                        .diagnostics
                        .warnings
                        .extend(warnings.map(|warning| format!("{}: {warning}", input.place())));
                    for (index, mut part) in parsed.runs.into_iter().enumerate() {
                        let ignored_time = part.ignored_time.take();
                        let [side, arch] = ["side", "arch"]
                            .map(|key| part.tags.get(key).filter(|_| has_sides).cloned());
                        let mut read = self.run(&input, &digests, format, (index, part), context);
                        let info = &mut read.run.info;
                        let is_placed = info.identity.is_dated || info.commit_time.is_some();
                        if let Some(stamp) =
                            ignored_time.filter(|_| self.history_in.is_some() && !is_placed)
                        {
                            context.diagnostics.warnings.push(format!(
                                "{}: its time stamp {} cannot be when it ran, so the run is dated by the file's modification time. --time gives the right one",
                                input.place(),
                                excerpt(&stamp)
                            ));
                        }
                        // A file that tells architectures apart knows better than a tag for all of it.
                        info.tags.extend(arch.map(|arch| ("arch".into(), arch)));
                        info.role = side.map_or(info.role, |_| RunRole::ComparisonSide);
                        match context.reports_of(&input, has_commit) {
                            Some(reports) if info.signal == Signal::Test => reports.read.push(read),
                            _ => runs.push(read),
                        }
                    }
                }
            }
        }
        runs
    }

    fn run(
        &self,
        input: &Input,
        digests: &FileDigests,
        format: &Format,
        (index, part): (usize, ParsedRun),
        context: &mut Context,
    ) -> ReadRun {
        let paths = context.paths.as_ref().filter(|_| !part.is_of_history);
        let own = self.details.or(&part.metadata);
        let commit = own.commit.clone().or_else(|| paths?.run_of(input).0);
        // The job that imports a history, or the results of other commits, did not make them.
        let is_this_job = |ci: &&CiJob| {
            let commits = commit.as_ref().zip(ci.metadata.commit.as_ref());
            !part.is_of_history && commits.is_none_or(|(own, of_job)| is_same_commit(own, of_job))
        };
        let ci = self.ci.as_ref().filter(is_this_job);
        let details = ci.map_or_else(|| self.details.clone(), |ci| own.or(&ci.metadata));
        let mut read = run(input, digests, format, index, part, &details);
        let info = &mut read.run.info;
        if let Some(ci) = ci {
            if own.commit.is_none() {
                let (commit, variable) =
                    (short_commit(ci.metadata.commit.as_deref().unwrap_or_default()), ci.variable);
                context.diagnostics.warn_once(&format!(
                    "the commit {commit} is from {variable}; --no-ci-variables is for results of other commits"
                ));
            }
            ci.describe(info, own.branch.as_ref());
        }
        for remark in paths.into_iter().flat_map(|paths| paths.place(input, info, &context.git)) {
            context.diagnostics.warn_once(remark);
        }
        read
    }
}

/// A Prow run is never split.
fn batches(inputs: &[Input]) -> impl Iterator<Item = &[Input]> {
    let (mut bytes, mut files, prow) = (0, 0, ProwFolders::among(inputs.iter()));
    inputs.chunk_by(move |last, next| {
        (bytes, files) = (bytes + last.size, files + 1);
        let goes_on = bytes < BATCH_BYTES && files < BATCH_FILES
            || prow.of(last).is_some_and(|folder| prow.of(next) == Some(folder));
        if !goes_on {
            (bytes, files) = (0, 0);
        }
        goes_on
    })
}
