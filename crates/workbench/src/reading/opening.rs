//! What each file turns out to be.

use std::sync::Arc;

use driftbook_clickhouse_review::artifacts::{Artifact, read_artifacts};
use driftbook_formats::{
    Broken, Conversion, Detection, Fault, Format, MAX_NESTED, ParseOptions, Parsed, ProwRun,
    expand, is_archive, members,
};
use driftbook_model::{Digest, Error, Remedy, units::count};
use rayon::prelude::*;

use super::{
    Reader,
    inputs::Input,
    originals::{KeptFile, KeptFiles},
};

/// Of a file's bytes as they came, and without their compression.
#[derive(Clone)]
pub struct FileDigests {
    pub packed: String,
    pub unpacked: String,
}

impl FileDigests {
    pub fn of_plain(digest: String) -> Self {
        Self { packed: digest.clone(), unpacked: digest }
    }
}

pub enum Reading {
    Runs {
        format: &'static Format,
        digests: FileDigests,
        parsed: Parsed,
        /// It is the report of a comparison, whose tag `side` names the two sides.
        has_sides: bool,
    },
    /// It waits, with its digests, for the neighbours that it may need.
    Artifact(Artifact, FileDigests),
    /// A part of a Criterion folder or a Prow run.
    Piece(Vec<u8>),
    Skipped,
    /// An archive within too many others. It may hold results, and more often is a build's own.
    TooDeep,
    /// A found file that holds results but is not read, with the warning that says why.
    SkippedWith(String),
    /// With the format that it seemed to have.
    Broken(Option<&'static Format>, Error),
}

impl Reading {
    /// Those that its runs name.
    pub fn commits(&self) -> Vec<String> {
        let Self::Runs { parsed, .. } = self else { return Vec::new() };
        parsed.runs.iter().filter_map(|run| run.metadata.commit.clone()).collect()
    }

    pub fn broken(input: &Input, format: Option<&'static Format>, fault: Fault) -> Self {
        Self::Broken(format, fault.in_file(input.place()))
    }
}

impl Reader {
    pub fn parse_options(&self) -> ParseOptions<'_> {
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

pub fn unpack(
    input: &Input,
    packed: &[u8],
    reader: &Reader,
    depth: usize,
) -> Vec<(Input, Reading)> {
    let members = match expand(packed) {
        Ok(bytes) if is_archive(&bytes) && depth < MAX_NESTED => members(&bytes),
        Ok(bytes) if is_archive(&bytes) => return vec![(input.clone(), Reading::TooDeep)],
        Ok(bytes) => return vec![read_and_keep(input, packed, &bytes, reader)],
        Err(fault) => Err(fault),
    };
    match members {
        Ok(members) => open_members(input, &members, reader, depth + 1),
        Err(fault) => vec![(input.clone(), Reading::broken(input, None, fault))],
    }
}

/// An archive that the user named must hold a result, as a named file must be one.
fn open_members(
    archive: &Input,
    members: &[(String, Vec<u8>)],
    reader: &Reader,
    depth: usize,
) -> Vec<(Input, Reading)> {
    let member =
        |(name, packed): &(String, Vec<u8>)| unpack(&archive.member(name), packed, reader, depth);
    // Each archive within may expand to the limit, so those are not opened side by side.
    let mut readings: Vec<_> = match members.iter().any(|(_, bytes)| is_archive(bytes)) {
        true => members.iter().flat_map(member).collect(),
        false => members.par_iter().flat_map_iter(member).collect(),
    };
    let holds_nothing = |readings: &[(Input, Reading)]| {
        readings.iter().all(|(_, own)| {
            matches!(own, Reading::Skipped | Reading::SkippedWith(_) | Reading::TooDeep)
        })
    };
    if archive.was_found {
        readings.extend(members.is_empty().then(|| (archive.clone(), Reading::Skipped)));
        return readings;
    }
    // Its only file is as good as named, and is then read or refused for a cause of its own.
    if let [(name, packed)] = members
        && holds_nothing(&readings)
    {
        let mut only = archive.member(name);
        only.was_found = false;
        readings = unpack(&only, packed, reader, depth);
    }
    if holds_nothing(&readings) {
        let files = count(readings.len(), "file");
        let fault = Fault::new(format!("it holds no result, among {files}"))
            .help("unpack it and import one file by name, to see why that is not read");
        readings.push((archive.clone(), Reading::broken(archive, None, fault)));
    }
    readings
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

/// The original is compressed while it is parsed, which costs little time where a core is free.
fn read_and_keep(input: &Input, packed: &[u8], bytes: &[u8], reader: &Reader) -> (Input, Reading) {
    let symbols = input.symbols();
    let symbols = symbols.as_deref();
    let (reading, kept) = rayon::join(
        || read(input, [packed, bytes], symbols, reader),
        || reader.keeps_originals.then(|| KeptFile::new(input, packed, symbols)).transpose(),
    );
    let mut kept = match kept {
        Ok(kept) => kept,
        Err(error) => return (input.clone(), Reading::Broken(None, error.within(input.place()))),
    };
    match (&reading, &mut kept) {
        (Reading::Runs { format, .. }, Some(kept)) => {
            kept.original.format = Some(format.name.into())
        }
        (Reading::Artifact(..) | Reading::Piece(_), _) => (),
        _ => kept = None,
    }
    let mut input = input.clone();
    input.originals = kept.map(|kept| [Arc::new(kept)].into());
    (input, reading)
}

/// The originals of all these, for a run that is read from them together.
pub fn originals_of<'a>(inputs: impl Iterator<Item = &'a Input>) -> KeptFiles {
    inputs.flat_map(|input| input.originals.iter().flat_map(|own| own.iter().cloned())).collect()
}

/// Artifacts explain each other, so they are read when all have been met.
pub fn read_together(all: Vec<(Input, Artifact, FileDigests)>) -> Vec<(Input, Reading)> {
    let originals = originals_of(all.iter().map(|(input, ..)| input));
    let (artifacts, files): (Vec<_>, Vec<_>) =
        all.into_iter().map(|(input, artifact, digests)| (artifact, (input, digests))).unzip();
    let reading = |((format, outcome), (mut input, digests)): (_, (Input, _))| {
        input.originals = Some(originals.clone());
        let reading = match outcome {
            Ok(parsed) => Reading::Runs { format, digests, parsed, has_sides: true },
            Err(fault) => Reading::broken(&input, Some(format), fault),
        };
        (input, reading)
    };
    read_artifacts(&artifacts).into_iter().zip(files).map(reading).collect()
}

fn read(
    input: &Input,
    [packed, bytes]: [&[u8]; 2],
    symbols: Option<&[u8]>,
    reader: &Reader,
) -> Reading {
    let given = reader.format;
    if input.name.ends_with(".syms.json") {
        return Reading::Skipped;
    }
    if let Some(conversion) = Conversion::of(bytes) {
        return unconverted(input, conversion);
    }
    if is_piece(input, bytes) {
        return Reading::Piece(bytes.into());
    }
    let digest = |bytes| Digest::of("file").and(bytes).and_all(symbols).id();
    let mut digests = FileDigests::of_plain(digest(packed));
    if !std::ptr::eq(packed, bytes) {
        digests.unpacked = digest(bytes);
    }
    if let Some(artifact) =
        given.is_none().then(|| Artifact::recognise(&input.name, bytes, !input.was_found)).flatten()
    {
        return Reading::Artifact(artifact, digests);
    }
    let detection = match given {
        Some(format) => Detection::Given(format),
        None if input.was_found => Detection::Strict,
        None => Detection::Lenient,
    };
    let options = ParseOptions { symbols, ..reader.parse_options() };
    match driftbook_formats::read_with(bytes, options, detection) {
        Ok(Some((format, parsed))) => Reading::Runs { format, parsed, digests, has_sides: false },
        Ok(None) if input.was_found => Reading::Skipped,
        Ok(None) => {
            let cause = if bytes.is_empty() {
                "it is empty"
            } else {
                "it is in no format that Driftbook reads"
            };
            let help = Remedy::ListFormats;
            Reading::Broken(None, Error::input(format!("{}: {cause}", input.place())).help(help))
        }
        Err(_)
            if input.was_found
                && given.is_some_and(|format| !looks_like(bytes, options, format)) =>
        {
            Reading::Skipped
        }
        Err(Broken { format, fault }) => Reading::broken(input, format, fault),
    }
}

/// In a folder it is only a warning, since the converted file often lies beside it.
fn unconverted(input: &Input, conversion: Conversion) -> Reading {
    let place = input.place();
    let file = shlex::try_quote(&place).ok().filter(|_| !input.is_standard_input());
    let cause = format!("{place}: it is {}, which Driftbook does not read", conversion.title);
    let help = format!("convert it with `{}`", conversion.command(&file.unwrap_or("FILE".into())));
    match input.was_found {
        true => Reading::SkippedWith(format!("{cause}; {help}")),
        false => Reading::Broken(None, Error::input(cause).help(help)),
    }
}

fn looks_like(bytes: &[u8], options: ParseOptions, format: &Format) -> bool {
    match driftbook_formats::read_with(bytes, options, Detection::Strict) {
        Ok(found) => found.is_some_and(|(found, _)| found.name == format.name),
        Err(broken) => broken.format.is_none_or(|found| found.name == format.name),
    }
}
