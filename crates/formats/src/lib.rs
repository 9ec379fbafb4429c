//! Bytes in, measurements out. Each format is one module and one line of [`FORMATS`].
//!
//! No reader opens a file or looks at its name: extensions lie.

mod archive;
mod benchmarks;
mod call_graph;
mod call_tree;
mod callgrind;
mod compression;
mod console;
mod content;
mod conversions;
mod cpuprofile;
mod cursor;
mod fault;
mod firefox;
mod folded;
mod jfr;
mod json;
mod limits;
mod open_frames;
mod parsed;
mod perf_script;
mod pprof;
mod pstats;
mod speedscope;
mod table;
mod test_reports;
mod text;
mod trace_events;
mod units;

use driftbook_model::{Error, Signal};

pub use archive::{MAX_NESTED, is_archive, members};
pub use benchmarks::criterion::{CriterionFolder, CriterionName};
pub use compression::{expand, is_compressed};
use content::Content;
pub use conversions::Conversion;
pub use fault::{Fault, excerpt};
pub use json::items;
pub use limits::{MAX_BYTES, MAX_DEPTH};
pub use parsed::{FileMetadata, Parsed, ParsedRun};
pub use table::{
    DateOrder, Decimal, ParquetReader, Role, TableHead, TableOptions, TypedTable, check_parquet,
};
pub use test_reports::{
    namesakes::{Projects, name_projects},
    prow::{PROW, ProwRun},
};
pub use text::{DecodedText, decode_text};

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
    jfr::FORMAT,
    pstats::FORMAT,
    pprof::FORMAT,
    test_reports::junit::FORMAT,
    test_reports::trx::FORMAT,
    test_reports::nunit::FORMAT,
    test_reports::xunit::FORMAT,
    test_reports::testng::FORMAT,
    test_reports::go_test::FORMAT,
    test_reports::libtest::FORMAT,
    test_reports::dart::FORMAT,
    benchmarks::data_js::FORMAT,
    firefox::FORMAT,
    speedscope::FORMAT,
    trace_events::FORMAT,
    cpuprofile::FORMAT,
    callgrind::FORMAT,
    pprof::as_json::FORMAT,
    test_reports::ctrf::FORMAT,
    test_reports::mocha::FORMAT,
    test_reports::rspec::FORMAT,
    benchmarks::asv::FORMAT,
    benchmarks::pytest::FORMAT,
    benchmarks::google::FORMAT,
    benchmarks::hyperfine::FORMAT,
    benchmarks::timing::FORMAT,
    benchmarks::jmh::FORMAT,
    benchmarks::criterion::FORMAT,
    benchmarks::dotnet::FORMAT,
    benchmarks::vitest::FORMAT,
    benchmarks::pyperf::FORMAT,
    benchmarks::k6::FORMAT,
    benchmarks::catch2::FORMAT,
    benchmarks::bencher::FORMAT,
    benchmarks::google_csv::FORMAT,
    benchmarks::jmh_csv::FORMAT,
    benchmarks::hyperfine_csv::FORMAT,
    benchmarks::dotnet_csv::FORMAT,
    benchmarks::criterion_text::FORMAT,
    benchmarks::divan::FORMAT,
    benchmarks::gungraun::FORMAT,
    benchmarks::google_text::FORMAT,
    benchmarks::jmh_text::FORMAT,
    benchmarks::catch2_text::FORMAT,
    benchmarks::benchmark_js::FORMAT,
    perf_script::FORMAT,
    benchmarks::go::FORMAT,
    benchmarks::libtest::FORMAT,
    table::FORMAT,
    folded::DIFF_FORMAT,
    folded::FORMAT,
];

impl Format {
    /// One that is not in [`FORMATS`], because its files make sense only together.
    pub const fn of_folders(name: &'static str, title: &'static str, signal: Signal) -> Self {
        Self {
            name,
            title,
            signal,
            recognise: |_| Match::No,
            parse: |_| Err(Fault::new("it is read with its neighbours")),
        }
    }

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
    read_with(bytes, ParseOptions::default(), detection)
}

/// What some formats need beside their bytes.
#[derive(Clone, Copy, Default)]
pub struct ParseOptions<'a> {
    /// The `.syms.json` that samply writes beside a profile.
    pub symbols: Option<&'a [u8]>,
    pub table: Option<&'a TableOptions>,
    /// Without it, a Parquet file is refused.
    pub parquet: Option<ParquetReader>,
}

pub fn read_with(
    bytes: &[u8],
    options: ParseOptions,
    detection: Detection,
) -> Result<Option<(&'static Format, Parsed)>, Broken> {
    let bytes = compression::expand(bytes).map_err(|fault| Broken { format: None, fault })?;
    let content = Content::with(&bytes, options);
    let (format, parsed) = match detection {
        Detection::Strict if table::is_parquet(&bytes) => {
            (&table::FORMAT, table::read_parquet(&content, Match::Certain))
        }
        Detection::Lenient if table::is_parquet(&bytes) => {
            (&table::FORMAT, table::read_parquet(&content, Match::Possible))
        }
        _ => match detect(&content, detection) {
            Some(format) => (format, Some((format.parse)(&content))),
            None => return Ok(None),
        },
    };
    let checked = parsed.map(|parsed| Ok((format, parsed?.checked()?)));
    checked.transpose().map_err(|fault| Broken { format: Some(format), fault })
}

fn detect(content: &Content, detection: Detection) -> Option<&'static Format> {
    let first = |least| FORMATS.iter().find(|format| (format.recognise)(content) >= least);
    match detection {
        Detection::Strict => first(Match::Certain),
        // Much text could be a table, so that is tried last.
        Detection::Lenient => first(Match::Certain).or_else(|| {
            FORMATS
                .iter()
                .filter(|format| (format.recognise)(content) >= Match::Possible)
                .min_by_key(|format| format.name == table::FORMAT.name)
        }),
        Detection::Given(format) => Some(format),
    }
}

/// How much of a file [`may_be_result`] wants to see.
pub const HEAD_BYTES: usize = 8192;

/// Whether a file that starts with `head` is worth reading to its end.
pub fn may_be_result(head: &[u8]) -> bool {
    compression::is_compressed(head)
        || is_archive(head)
        || content::is_text(head)
        || pprof::starts_profile(head)
        || jfr::starts_recording(head)
        || pstats::starts_profile(head)
        || table::is_parquet(head)
}

/// A finite decimal number. Rust's own parser also takes `inf` and `NaN`.
pub fn finite_number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.is_finite())
}
