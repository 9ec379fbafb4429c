//! Parses files in parallel, a batch at a time, and makes runs of them.

use std::{mem, path::PathBuf, sync::mpsc, thread};

use driftbook_formats::{FileMetadata, Format, MAX_NESTED, TableOptions, perf_ci::read_artifacts};
use driftbook_model::{Error, Result, Run, RunFile, Signal, Work, short_commit};
use rayon::prelude::*;
use serde::Serialize;
use ts_rs::TS;

use super::{
    RunDetails,
    clues::Clues,
    folders::{CriterionPieces, ProwFolders, take_prow_runs},
    inputs::{self, Input},
    opening::{Reading, open},
    runs::{joined, run},
};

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
    /// Those of them that are tables, and that naming their columns or marks may mend.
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
    /// What a CI job's variables say, and the name of the one that has the commit.
    pub ci: Option<(&'static str, FileMetadata)>,
    /// The runs are to stand in a history, so their paths and git are asked where.
    pub seeks_clues: bool,
}

/// The test reports that are to be one run, and the names of those that could not be read.
#[derive(Default)]
pub(super) struct Reports {
    pub read: Vec<Run>,
    pub missing: Vec<String>,
}

impl Reader {
    /// Hands each batch of runs to `take`, and reads the next meanwhile.
    pub fn read(
        &self,
        paths: &[PathBuf],
        work: &Work,
        take: impl FnMut(Vec<Run>) -> Result<()>,
    ) -> Result<ImportDiagnostics> {
        thread::scope(|scope| {
            let (sender, batches) = mpsc::sync_channel(0);
            let send = move |runs| sender.send(runs).map_err(|_| Error::cancelled());
            let reading = scope.spawn(|| self.read_in_turn(paths, work, send));
            batches.into_iter().try_for_each(take)?;
            reading.join().map_err(|_| Error::other("reading the files failed"))?
        })
    }

    fn read_in_turn(
        &self,
        paths: &[PathBuf],
        work: &Work,
        mut take: impl FnMut(Vec<Run>) -> Result<()>,
    ) -> Result<ImportDiagnostics> {
        let mut leftovers = ImportDiagnostics::default();
        let inputs = inputs::list(paths, &mut leftovers, work)?;
        let clues = self.seeks_clues.then(|| Clues::of(&inputs));
        let overruled = clues.as_ref().filter(|_| self.details.commit.is_some());
        leftovers.warnings.extend(overruled.and_then(Clues::overruled));
        let joins_reports = self.details.commit.is_some() || self.details.job.is_some();
        let (mut reports, mut criterion, mut done) =
            (Reports::default(), CriterionPieces::default(), 0);
        let (mut artifacts, mut their_files) = (Vec::new(), Vec::new());
        for batch in batches(&inputs) {
            work.advanced("Reading files", done, inputs.len());
            done += batch.len();
            let opened = batch.par_iter().map(|input| work.check().map(|()| open(input, self)));
            let mut opened = opened.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
            let mut runs = take_prow_runs(&mut opened, self, &mut leftovers);
            let mut readings = Vec::new();
            for (input, reading) in opened {
                match reading {
                    Reading::Artifact(artifact, digest) => {
                        artifacts.push(artifact);
                        their_files.push((input, digest));
                    }
                    Reading::Piece(bytes) => criterion.add(input, bytes),
                    reading => readings.push((input, reading)),
                }
            }
            if done == inputs.len() {
                readings.extend(mem::take(&mut criterion).read());
                let outcomes = read_artifacts(&artifacts).into_iter().zip(their_files.drain(..));
                readings.extend(outcomes.map(
                    |((format, outcome), (input, digest))| match outcome {
                        Ok(parsed) => (input, Reading::Runs { format, digest, parsed }),
                        Err(fault) => (input.clone(), Reading::broken(&input, Some(format), fault)),
                    },
                ));
            }
            runs.extend(self.runs(
                readings,
                joins_reports.then_some(&mut reports),
                clues.as_ref(),
                &mut leftovers,
            ));
            if done == inputs.len() {
                runs.extend(joined(mem::take(&mut reports.read), mem::take(&mut reports.missing)));
            }
            if !runs.is_empty() {
                take(runs)?;
            }
        }
        Ok(leftovers)
    }

    /// Every run at once.
    pub fn read_all(
        &self,
        paths: &[PathBuf],
        work: &Work,
    ) -> Result<(Vec<Run>, ImportDiagnostics)> {
        let mut runs = Vec::new();
        let leftovers = self.read_in_turn(paths, work, |batch| {
            runs.extend(batch);
            Ok(())
        })?;
        Ok((runs, leftovers))
    }

    /// Test reports go to `reports`, if there is that.
    pub(super) fn runs(
        &self,
        readings: Vec<(Input, Reading)>,
        mut reports: Option<&mut Reports>,
        clues: Option<&Clues>,
        leftovers: &mut ImportDiagnostics,
    ) -> Vec<Run> {
        let mut runs = Vec::new();
        for (input, reading) in readings {
            match reading {
                Reading::Skipped | Reading::Piece(_) | Reading::Artifact(..) => {
                    leftovers.skipped.push(input.place())
                }
                Reading::TooDeep => leftovers.warnings.push(format!(
                    "{}: it was not opened, since archives may be only {MAX_NESTED} deep",
                    input.place()
                )),
                Reading::Broken(format, error) => {
                    if let Some(reports) = reports
                        .as_mut()
                        .filter(|_| format.is_none_or(|format| format.signal == Signal::Test))
                    {
                        reports.missing.push(input.name.clone());
                    }
                    leftovers.tables.extend(
                        format.filter(|format| format.name == "table").map(|_| input.place()),
                    );
                    leftovers.broken.push(error);
                }
                Reading::Runs { format, digest, parsed } => {
                    let is_overruled = parsed.runs.len() > 1
                        && parsed.runs[0].is_of_history
                        && (self.details.commit.is_some() || self.details.time.is_some());
                    let overruled = is_overruled.then(|| {
                        "it is a history, and --commit or --time gives all its runs the same"
                            .to_owned()
                    });
                    leftovers.warnings.extend(
                        parsed
                            .warnings
                            .iter()
                            .chain(&overruled)
                            .map(|warning| format!("{}: {warning}", input.place())),
                    );
                    let file = RunFile { name: input.name.clone(), digest };
                    for (index, part) in parsed.runs.into_iter().enumerate() {
                        let details =
                            self.details_of(&part.metadata, part.is_of_history, leftovers);
                        let clues = clues.filter(|_| !part.is_of_history);
                        let is_dated = details.time.or(part.metadata.time).is_some();
                        let mut made = run(&input, &file, format, index, part, &details);
                        let remarks =
                            clues.map(|clues| clues.place(&input, &mut made.info, is_dated));
                        remarks
                            .into_iter()
                            .flatten()
                            .for_each(|remark| leftovers.warn_once(remark));
                        match &mut reports {
                            Some(reports) if made.info.signal == Signal::Test => {
                                reports.read.push(made)
                            }
                            _ => runs.push(made),
                        }
                    }
                }
            }
        }
        runs
    }

    /// The job that imports a history did not make it, so its variables say nothing of that.
    fn details_of(
        &self,
        known: &FileMetadata,
        is_of_history: bool,
        leftovers: &mut ImportDiagnostics,
    ) -> RunDetails {
        let own = self.details.or(known);
        let is_this_job = |ci: &FileMetadata| own.commit.is_none() || own.commit == ci.commit;
        let Some((variable, ci)) =
            self.ci.as_ref().filter(|(_, ci)| !is_of_history && is_this_job(ci))
        else {
            return self.details.clone();
        };
        let commit = short_commit(ci.commit.as_deref().unwrap_or_default());
        let warning = format!(
            "the commit {commit} is from {variable}; --no-ci-variables is for results of other commits"
        );
        if own.commit.is_none() {
            leftovers.warn_once(&warning);
        }
        own.or(ci)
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
