//! Bytes in, measurements out. Each format is one module and one line of [`FORMATS`].
//!
//! No reader opens a file, and only `perf_ci` looks at a file's name: extensions lie.

mod archive;
mod benchmarks;
mod call_tree;
mod compression;
mod content;
mod cpuprofile;
mod firefox;
mod folded;
mod json;
mod limits;
pub mod perf_ci;
mod perf_script;
mod pprof;
mod speedscope;
mod table;
mod test_reports;

use std::fmt;

use driftbook_model::{
    Error, JobState, Measurements, Profile, Record, SYMBOL_ADVICE, Signal, Tags, Time,
};

pub use archive::{MOST_NESTED, is_archive, members};
pub use benchmarks::criterion::{CriterionFolder, CriterionName};
pub use compression::expand;
use content::Content;
pub use limits::MAX_BYTES;
pub use table::{DateOrder, Decimal, Role, TableHead, TableOptions};
pub use test_reports::prow::{PROW, ProwRun};

/// A kind of result file.
pub struct Format {
    /// What `--as` takes and the `runs` view shows.
    pub name: &'static str,
    pub title: &'static str,
    pub signal: Signal,
    recognise: fn(&Content) -> Match,
    parse: fn(&Content) -> Result<Parsed, Fault>,
}

/// Every format, in the order in which they are tried.
pub const FORMATS: &[Format] = &[
    pprof::FORMAT,
    test_reports::junit::FORMAT,
    test_reports::go_test::FORMAT,
    benchmarks::data_js::FORMAT,
    firefox::FORMAT,
    speedscope::FORMAT,
    cpuprofile::FORMAT,
    pprof::as_json::FORMAT,
    test_reports::ctrf::FORMAT,
    benchmarks::pytest::FORMAT,
    benchmarks::google::FORMAT,
    benchmarks::hyperfine::FORMAT,
    benchmarks::jmh::FORMAT,
    benchmarks::criterion::FORMAT,
    benchmarks::bencher::FORMAT,
    perf_script::FORMAT,
    benchmarks::go::FORMAT,
    benchmarks::libtest::FORMAT,
    table::FORMAT,
    folded::DIFF_FORMAT,
    folded::FORMAT,
];

impl Format {
    pub fn named(name: &str) -> Result<&'static Self, Error> {
        let name = match name.to_lowercase().as_str() {
            "csv" | "tsv" | "jsonl" | "parquet" | "otava-csv" => "table",
            _ => name,
        };
        FORMATS.iter().find(|format| format.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = FORMATS.iter().map(|format| format.name).collect();
            Error::input(format!("there is no format \"{name}\""))
                .help(format!("the formats are {}", names.join(", ")))
        })
    }
}

/// How well some content fits a format.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    No,
    /// It would read, but so would text that is something else.
    Possible,
    Certain,
}

impl Match {
    fn when(is_certain: bool) -> Self {
        if is_certain { Self::Certain } else { Self::No }
    }
}

/// How the format of some content is settled.
#[derive(Clone, Copy)]
pub enum Detection {
    /// Only content that is unmistakably a result counts, as befits a file met in a folder.
    Strict,
    /// The user named the file, so it is taken to be a result if it can be one.
    Lenient,
    Given(&'static Format),
}

/// What one file holds.
#[derive(Debug)]
pub struct Parsed {
    pub runs: Vec<ParsedRun>,
    /// What was left out or could not be understood, though the file could be read.
    pub warnings: Vec<String>,
}

#[derive(Debug)]
pub struct ParsedRun {
    pub data: Measurements,
    pub known: Known,
    pub tags: Tags,
    pub records: Vec<Record>,
    /// It is one of a file that grows, so its own content identifies it, and not the file's.
    pub is_of_history: bool,
}

/// What is known of a run from one place, such as its file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Known {
    pub commit: Option<String>,
    pub commit_time: Option<Time>,
    pub branch: Option<String>,
    /// When it ran.
    pub time: Option<Time>,
    pub job: Option<String>,
    pub url: Option<String>,
    pub state: Option<JobState>,
}

impl ParsedRun {
    pub fn of(data: Measurements) -> Self {
        Self {
            data,
            known: Known::default(),
            tags: Tags::new(),
            records: Vec::new(),
            is_of_history: false,
        }
    }

    /// Unless the file has no such value.
    fn tag(&mut self, key: &str, value: &serde_json::Value) {
        self.tags.extend(json::word(value).map(|value| (key.into(), value)));
    }
}

impl Parsed {
    fn single(data: Measurements, time: Option<Time>, mut warnings: Vec<String>) -> Self {
        if let Measurements::Profile(Profile { functions, .. }) = &data {
            let addresses = functions.iter().filter(|name| name.starts_with("0x")).count();
            warnings.extend((2 * addresses > functions.len()).then(|| {
                format!("it is unsymbolised: most of its frames are addresses. {SYMBOL_ADVICE}")
            }));
        }
        Self {
            runs: vec![ParsedRun {
                known: Known { time, ..Known::default() },
                ..ParsedRun::of(data)
            }],
            warnings,
        }
    }

    /// Refuses a profile that nothing could be done with, whichever format it came in.
    fn checked(self) -> Result<Self, Fault> {
        for run in &self.runs {
            let Measurements::Profile(profile) = &run.data else { continue };
            profile.stacks.iter().try_for_each(|stack| limits::check_depth(stack.len()))?;
            if !(0..profile.sample_types.len()).all(|kind| profile.total(kind).is_finite()) {
                return Err(Fault::new("its values add up to more than a number can hold"));
            }
        }
        Ok(self)
    }
}

/// Why a result file cannot be read.
#[derive(Debug)]
pub struct Fault {
    /// Such as `line 14`.
    place: Option<String>,
    cause: String,
    help: Option<String>,
}

impl Fault {
    fn new(cause: impl fmt::Display) -> Self {
        Self { place: None, cause: cause.to_string(), help: None }
    }

    fn at(place: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self { place: Some(place.to_string()), ..Self::new(cause) }
    }

    /// `line` counts from 1.
    fn on_line(line: usize, cause: impl fmt::Display) -> Self {
        Self::at(format_args!("line {line}"), cause)
    }

    fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn in_file(self, file: impl fmt::Display) -> Error {
        let place = self.place.map(|place| format!(", {place}")).unwrap_or_default();
        let error = Error::input(format!("{file}{place}: {}", self.cause));
        Error { help: self.help, ..error }
    }
}

/// A result file that could not be read.
pub struct Broken {
    /// None when it broke before its format showed.
    pub format: Option<&'static Format>,
    pub fault: Fault,
}

/// Reads a file's bytes, compressed or not. `None` means that they are no result.
pub fn read(
    bytes: &[u8],
    detection: Detection,
) -> Result<Option<(&'static Format, Parsed)>, Broken> {
    read_with(bytes, Aids::default(), detection)
}

/// What some formats need beside their bytes.
#[derive(Clone, Copy, Default)]
pub struct Aids<'a> {
    /// The `.syms.json` that samply writes beside a profile.
    pub symbols: Option<&'a [u8]>,
    pub table: Option<&'a TableOptions>,
}

pub fn read_with(
    bytes: &[u8],
    aids: Aids,
    detection: Detection,
) -> Result<Option<(&'static Format, Parsed)>, Broken> {
    let bytes = compression::expand(bytes).map_err(|fault| Broken { format: None, fault })?;
    let mut content = Content::new(&bytes);
    (content.symbols, content.table) = (aids.symbols, aids.table);
    let first = |least| FORMATS.iter().find(|format| (format.recognise)(&content) >= least);
    let format = match detection {
        Detection::Strict => first(Match::Certain),
        // Much text could be a table, so that is tried last.
        Detection::Lenient => first(Match::Certain).or_else(|| {
            FORMATS
                .iter()
                .filter(|format| (format.recognise)(&content) >= Match::Possible)
                .min_by_key(|format| format.name == table::FORMAT.name)
        }),
        Detection::Given(format) => Some(format),
    };
    let Some(format) = format else { return Ok(None) };
    let parsed = (format.parse)(&content)
        .and_then(Parsed::checked)
        .map_err(|fault| Broken { format: Some(format), fault })?;
    Ok(Some((format, parsed)))
}

/// How much of a file [`may_be_result`] wants to see.
pub const HEAD_BYTES: usize = 8192;

/// Whether a file that starts with `head` is worth reading to its end.
pub fn may_be_result(head: &[u8]) -> bool {
    compression::is_compressed(head)
        || is_archive(head)
        || content::is_text(head)
        || pprof::starts_profile(head)
        || table::is_parquet(head)
}

/// A finite decimal number. Rust's own parser also takes `inf` and `NaN`.
fn finite_number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

/// The start of `text` in quotes, for a message.
fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(60).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}
