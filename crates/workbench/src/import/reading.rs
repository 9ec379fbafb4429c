//! Parses files in parallel, a batch at a time, and makes runs of them.

use std::{mem, path::PathBuf};

use driftbook_formats::{Broken, Detection, FORMATS, Format, Parsed, ParsedRun};
use driftbook_model::{
    Digest, Error, Measurements, Result, Run, RunFile, RunId, RunInfo, Signal, Time, Work,
};
use rayon::prelude::*;
use serde::Serialize;
use ts_rs::TS;

use super::{
    RunDetails,
    inputs::{self, Input},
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
    for batch in batches(&inputs) {
        work.advanced("Reading files", done, inputs.len());
        done += batch.len();
        let readings = batch.par_iter().map(|input| work.check().map(|()| read(input, format)));
        let mut runs = Vec::new();
        for (input, reading) in batch.iter().zip(readings.collect::<Result<Vec<_>>>()?) {
            match reading {
                Reading::Skipped => leftovers.skipped.push(input.place()),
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
                        parts.map(|(index, part)| run(input, &file, format, index, part, details));
                    let is_joined = joins_reports && format.signal == Signal::Test;
                    if is_joined { &mut reports } else { &mut runs }.extend(made);
                }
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

fn read(input: &Input, given: Option<&'static Format>) -> Reading {
    let bytes = match input.bytes() {
        Ok(Some(bytes)) => bytes,
        Ok(None) => return Reading::Skipped,
        Err(error) => return Reading::Broken(None, error),
    };
    let detection = match given {
        Some(format) => Detection::Given(format),
        None if input.was_found => Detection::Strict,
        None => Detection::Lenient,
    };
    match driftbook_formats::read(&bytes, detection) {
        Ok(Some((format, parsed))) => {
            Reading::Runs { format, parsed, digest: Digest::of("file").and(&bytes).id() }
        }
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
        Err(_) if input.was_found && given.is_some_and(|format| !looks_like(&bytes, format)) => {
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

fn run(
    input: &Input,
    file: &RunFile,
    format: &Format,
    index: usize,
    part: ParsedRun,
    details: &RunDetails,
) -> Run {
    let mut tags = part.tags;
    tags.extend(details.tags.clone());
    let info = RunInfo {
        run_id: RunId(
            details
                .digest()
                .and_all([&file.name, &file.digest, format.name, &index.to_string()])
                .id(),
        ),
        signal: part.data.signal(),
        format: format.name.into(),
        source: file.name.clone(),
        label: details.label.clone(),
        commit_sha: details.commit.clone(),
        commit_time: details.commit_time,
        branch: details.branch.clone(),
        started_at: details.time.or(part.time).or(input.modified).unwrap_or_else(Time::now),
        job: details.job.clone(),
        url: details.url.clone(),
        tags,
        items: part.data.items(),
        missing_files: Vec::new(),
    };
    Run { info, files: vec![file.clone()], data: part.data }
}

/// The test reports of one CI job, as one run.
fn joined(mut parts: Vec<Run>, missing_files: Vec<String>) -> Option<Run> {
    parts.sort_by(|one, other| {
        (&one.info.source, &one.info.run_id).cmp(&(&other.info.source, &other.info.run_id))
    });
    parts.dedup_by(|one, other| one.info.run_id == other.info.run_id);
    if parts.len() < 2 && missing_files.is_empty() {
        return parts.pop();
    }
    let ids = parts.iter().map(|part| &part.info.run_id.0);
    let mut info = RunInfo {
        run_id: RunId(Digest::of("joined run").and_all(ids.chain(&missing_files)).id()),
        started_at: parts.iter().map(|part| part.info.started_at).min()?,
        items: parts.iter().map(|part| part.info.items).sum(),
        missing_files,
        ..parts.first()?.info.clone()
    };
    if parts.len() > 1 {
        info.source = format!("{} and {} more", info.source, parts.len() - 1);
    }
    let (mut files, mut reports) = (Vec::new(), Vec::new());
    for part in parts {
        files.extend(part.files);
        if let Measurements::Tests(own) = part.data {
            reports.extend(own);
        }
    }
    Some(Run { info, files, data: Measurements::Tests(reports) })
}

impl RunDetails {
    /// Only what was given counts, so a detail that a later release adds changes no id.
    fn digest(&self) -> Digest {
        let time = |time: Option<Time>| time.map(|time| time.micros().to_string());
        let given = [
            ("commit", self.commit.clone()),
            ("commit_time", time(self.commit_time)),
            ("branch", self.branch.clone()),
            ("time", time(self.time)),
            ("label", self.label.clone()),
            ("job", self.job.clone()),
            ("url", self.url.clone()),
        ];
        let given = given.into_iter().filter_map(|(name, value)| Some([name.into(), value?]));
        let tags = self.tags.iter().map(|(key, value)| [format!("tag {key}"), value.clone()]);
        Digest::of("run").and_all(given.chain(tags).flatten())
    }
}
