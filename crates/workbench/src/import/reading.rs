//! Parses files in parallel, a batch at a time, and makes runs of them.

use std::{collections::VecDeque, mem, path::PathBuf};

use driftbook_formats::{
    Broken, Detection, FORMATS, Fault, Format, Parsed, expand, is_archive, members,
    perf_ci::{Artifact, read_artifacts},
};
use driftbook_model::{Digest, Error, Result, Run, RunFile, Signal, Work};
use rayon::prelude::*;
use serde::Serialize;
use ts_rs::TS;

use super::{
    RunDetails,
    inputs::{self, Input},
    runs::{joined, run},
};

/// A batch ends at either bound, which keeps memory flat and the store's lock short.
const BATCH_BYTES: u64 = 32 << 20;
const BATCH_FILES: usize = 1000;

/// What did not become a run.
#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Leftovers {
    /// Files in a folder that are no results.
    pub skipped: Vec<String>,
    /// Result files that could not be read. Nothing of them was stored.
    pub broken: Vec<Error>,
    pub warnings: Vec<String>,
}

enum Reading {
    Runs {
        format: &'static Format,
        digest: String,
        parsed: Parsed,
    },
    /// It waits, with its digest, for the neighbours that it may need.
    Artifact(Artifact, String),
    Skipped,
    /// With the format that it seemed to have.
    Broken(Option<&'static Format>, Error),
}

/// Hands each batch of runs to `take`.
pub fn read_runs(
    paths: &[PathBuf],
    format: Option<&'static Format>,
    details: &RunDetails,
    work: &Work,
    mut take: impl FnMut(Vec<Run>) -> Result<()>,
) -> Result<Leftovers> {
    let mut leftovers = Leftovers::default();
    let inputs = inputs::list(paths, &mut leftovers, work)?;
    let joins_reports = details.commit.is_some() || details.job.is_some();
    let (mut reports, mut missing_reports, mut done) = (Vec::new(), Vec::new(), 0);
    let (mut artifacts, mut their_files) = (Vec::new(), Vec::new());
    for batch in batches(&inputs) {
        work.advanced("Reading files", done, inputs.len());
        done += batch.len();
        let readings = batch.par_iter().map(|input| work.check().map(|()| open(input, format)));
        let mut readings: VecDeque<_> =
            readings.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        let mut runs = Vec::new();
        while let Some((input, reading)) = readings.pop_front() {
            match reading {
                Reading::Skipped => leftovers.skipped.push(input.place()),
                Reading::Artifact(artifact, digest) => {
                    artifacts.push(artifact);
                    their_files.push((input, digest));
                }
                Reading::Broken(format, error) => {
                    if format.is_none_or(|format| format.signal == Signal::Test) {
                        missing_reports.push(input.name.clone());
                    }
                    leftovers.broken.push(error);
                }
                Reading::Runs { format, digest, parsed } => {
                    let warnings = parsed
                        .warnings
                        .iter()
                        .map(|warning| format!("{}: {warning}", input.place()));
                    leftovers.warnings.extend(warnings);
                    let file = RunFile { name: input.name.clone(), digest };
                    let parts = parsed.runs.into_iter().enumerate();
                    let made =
                        parts.map(|(index, part)| run(&input, &file, format, index, part, details));
                    let is_joined = joins_reports && format.signal == Signal::Test;
                    if is_joined { &mut reports } else { &mut runs }.extend(made);
                }
            }
            if readings.is_empty() && done == inputs.len() {
                let outcomes = read_artifacts(&mem::take(&mut artifacts))
                    .into_iter()
                    .zip(their_files.drain(..));
                readings.extend(outcomes.map(
                    |((format, outcome), (input, digest))| match outcome {
                        Ok(parsed) => (input, Reading::Runs { format, digest, parsed }),
                        Err(fault) => (
                            input.clone(),
                            Reading::Broken(Some(format), fault.in_file(input.place())),
                        ),
                    },
                ));
            }
        }
        if done == inputs.len() {
            runs.extend(joined(mem::take(&mut reports), mem::take(&mut missing_reports)));
        }
        if !runs.is_empty() {
            take(runs)?;
        }
    }
    Ok(leftovers)
}

fn batches(inputs: &[Input]) -> impl Iterator<Item = &[Input]> {
    let (mut bytes, mut files) = (0, 0);
    inputs.chunk_by(move |last, _| {
        (bytes, files) = (bytes + last.size, files + 1);
        let has_room = bytes < BATCH_BYTES && files < BATCH_FILES;
        if !has_room {
            (bytes, files) = (0, 0);
        }
        has_room
    })
}

/// One reading for a file, and one for each member of an archive.
fn open(input: &Input, given: Option<&'static Format>) -> Vec<(Input, Reading)> {
    let packed = match input.bytes() {
        Ok(Some(bytes)) => bytes,
        Ok(None) => return vec![(input.clone(), Reading::Skipped)],
        Err(error) => return vec![(input.clone(), Reading::Broken(None, error))],
    };
    let broken = |input: &Input, fault: Fault| Reading::Broken(None, fault.in_file(input.place()));
    let members = match expand(&packed) {
        Ok(bytes) if is_archive(&bytes) => members(&bytes),
        Ok(bytes) => return vec![(input.clone(), read(input, &packed, &bytes, given))],
        Err(fault) => Err(fault),
    };
    let member = |(name, packed): (String, Vec<u8>)| {
        let member = input.member(&name);
        let reading = expand(&packed).map_or_else(
            |fault| broken(&member, fault),
            |bytes| read(&member, &packed, &bytes, given),
        );
        (member, reading)
    };
    match members {
        Ok(members) if members.is_empty() => vec![(input.clone(), Reading::Skipped)],
        Ok(members) => members.into_par_iter().map(member).collect(),
        Err(fault) => vec![(input.clone(), broken(input, fault))],
    }
}

fn read(input: &Input, packed: &[u8], bytes: &[u8], given: Option<&'static Format>) -> Reading {
    if input.name.ends_with(".syms.json") {
        return Reading::Skipped;
    }
    let symbols = input.symbols();
    let digest = Digest::of("file").and(packed).and_all(&symbols).id();
    if let Some(artifact) =
        given.is_none().then(|| Artifact::recognise(&input.name, bytes, !input.was_found)).flatten()
    {
        return Reading::Artifact(artifact, digest);
    }
    let detection = match given {
        Some(format) => Detection::Given(format),
        None if input.was_found => Detection::Strict,
        None => Detection::Lenient,
    };
    match driftbook_formats::read_with_symbols(bytes, symbols.as_deref(), detection) {
        Ok(Some((format, parsed))) => Reading::Runs { format, parsed, digest },
        Ok(None) if input.was_found => Reading::Skipped,
        Ok(None) => {
            let titles: Vec<_> = FORMATS.iter().map(|format| format.title).collect();
            let cause = if bytes.is_empty() {
                "it is empty"
            } else {
                "it is in no format that Driftbook reads"
            };
            let help = format!(
                "Driftbook reads {}; `--as FORMAT` shows where a file departs from one",
                titles.join(", ")
            );
            Reading::Broken(None, Error::input(format!("{}: {cause}", input.place())).help(help))
        }
        Err(_) if input.was_found && given.is_some_and(|format| !looks_like(bytes, format)) => {
            Reading::Skipped
        }
        Err(Broken { format, fault }) => Reading::Broken(format, fault.in_file(input.place())),
    }
}

fn looks_like(bytes: &[u8], format: &Format) -> bool {
    match driftbook_formats::read(bytes, Detection::Strict) {
        Ok(found) => found.is_some_and(|(found, _)| found.name == format.name),
        Err(broken) => broken.format.is_none_or(|found| found.name == format.name),
    }
}
