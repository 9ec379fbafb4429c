//! What each file turns out to be.

use driftbook_formats::{
    Broken, Detection, FORMATS, Fault, Format, MAX_NESTED, ParseOptions, Parsed, ProwRun, expand,
    is_archive, members, perf_ci::Artifact,
};
use driftbook_model::{Digest, Error};
use rayon::prelude::*;

use super::{Reader, inputs::Input};

pub enum Reading {
    Runs {
        format: &'static Format,
        digest: String,
        parsed: Parsed,
    },
    /// It waits, with its digest, for the neighbours that it may need.
    Artifact(Artifact, String),
    /// A part of a Criterion folder or a Prow run.
    Piece(Vec<u8>),
    Skipped,
    /// An archive within too many others. It may hold results, and more often is a build's own.
    TooDeep,
    /// With the format that it seemed to have.
    Broken(Option<&'static Format>, Error),
}

impl Reading {
    pub fn broken(input: &Input, format: Option<&'static Format>, fault: Fault) -> Self {
        Self::Broken(format, fault.in_file(input.place()))
    }
}

impl Reader {
    pub(super) fn parse_options(&self) -> ParseOptions<'_> {
        ParseOptions {
            symbols: None,
            table: Some(&self.table),
            parquet: Some(driftbook_store::read_parquet),
        }
    }
}

/// One reading for a file, and one for each member of an archive.
pub fn open(input: &Input, reader: &Reader) -> Vec<(Input, Reading)> {
    match input.bytes() {
        Ok(Some(bytes)) => unpack(input, &bytes, reader, 0),
        Ok(None) => vec![(input.clone(), Reading::Skipped)],
        Err(error) => vec![(input.clone(), Reading::Broken(None, error))],
    }
}

fn unpack(input: &Input, packed: &[u8], reader: &Reader, depth: usize) -> Vec<(Input, Reading)> {
    let members = match expand(packed) {
        Ok(bytes) if is_archive(&bytes) && depth < MAX_NESTED => members(&bytes),
        Ok(bytes) if is_archive(&bytes) => return vec![(input.clone(), Reading::TooDeep)],
        Ok(bytes) => return vec![(input.clone(), read(input, packed, &bytes, reader))],
        Err(fault) => Err(fault),
    };
    let member = |(name, packed): (String, Vec<u8>)| {
        unpack(&input.member(&name), &packed, reader, depth + 1)
    };
    match members {
        Ok(members) if members.is_empty() => vec![(input.clone(), Reading::Skipped)],
        // Each archive within may expand to the limit, so those are not opened side by side.
        Ok(members) if members.iter().any(|(_, bytes)| is_archive(bytes)) => {
            members.into_iter().flat_map(member).collect()
        }
        Ok(members) => members.into_par_iter().flat_map_iter(member).collect(),
        Err(fault) => vec![(input.clone(), Reading::broken(input, None, fault))],
    }
}

fn is_piece(input: &Input, bytes: &[u8]) -> bool {
    let has =
        |key: &str| bytes.windows(key.len()).take(1 << 16).any(|window| window == key.as_bytes());
    input.was_found
        && match input.folder_and_file().1.as_str() {
            "benchmark.json" => has("group_id"),
            "sample.json" => {
                has("\"iters\"")
                    || has("sampling_mode")
                    || bytes.starts_with(b"[[")
                    || bytes.is_empty()
            }
            file => ProwRun::FILES.contains(&file),
        }
}

fn read(input: &Input, packed: &[u8], bytes: &[u8], reader: &Reader) -> Reading {
    let given = reader.format;
    if input.name.ends_with(".syms.json") {
        return Reading::Skipped;
    }
    if is_piece(input, bytes) {
        return Reading::Piece(bytes.into());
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
    let options = ParseOptions { symbols: symbols.as_deref(), ..reader.parse_options() };
    match driftbook_formats::read_with(bytes, options, detection) {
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
        Err(Broken { format, fault }) => Reading::broken(input, format, fault),
    }
}

fn looks_like(bytes: &[u8], format: &Format) -> bool {
    match driftbook_formats::read(bytes, Detection::Strict) {
        Ok(found) => found.is_some_and(|(found, _)| found.name == format.name),
        Err(broken) => broken.format.is_none_or(|found| found.name == format.name),
    }
}
