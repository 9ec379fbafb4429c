//! Which artifact a file is, and which of its neighbours it needs.

use driftbook_model::{Measurements, Signal, Tags};

use super::{logs, measurements, traces, tsv};
use driftbook_formats::{Fault, Format, Parsed, ParsedRun, decode_text};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Metrics,
    RunValues,
    MetricNames,
    PerfPy,
    TraceLog,
    Addresses,
    QueryProfiles,
    Stacks,
    Log,
    Picture,
}

pub struct Artifact {
    name: String,
    kind: Kind,
    text: String,
}

static METRICS: Format =
    Format::of_folders("clickhouse-metrics", "ClickHouse query metrics", Signal::Benchmark);
static RUN_VALUES: Format =
    Format::of_folders("clickhouse-runs", "ClickHouse per-run values", Signal::Benchmark);
static PERF_PY: Format =
    Format::of_folders("clickhouse-perf-py", "perf.py output", Signal::Benchmark);
static TRACES: Format =
    Format::of_folders("clickhouse-traces", "ClickHouse trace logs", Signal::Profile);
static STACKS: Format =
    Format::of_folders("clickhouse-stacks", "ClickHouse stacks", Signal::Profile);
static LOG: Format = Format::of_folders("log", "ClickHouse logs", Signal::Artifact);
static PICTURE: Format = Format::of_folders("svg", "prebuilt flame graphs", Signal::Artifact);

/// How much of a file tells its kind.
const HEAD_BYTES: usize = 1 << 18;

impl Kind {
    /// `file` is the name without its folder, in lower case.
    fn of(file: &str, head: &str, was_named: bool) -> Option<Self> {
        let first = tsv::lines(head).next()?;
        let fields = first.fields.len();
        let early = || tsv::lines(head).take(measurements::HEADER_LINES);
        let has = |names: &[&str]| names.iter().all(|name| first.position(&[name]).is_some());
        let is_of_query = first.index(1).is_ok();
        let has_weight = matches!(first.number(5), Ok(Some(_)));
        Some(if early().any(|line| measurements::is_header(&line)) {
            Self::Metrics
        } else if has(&["query_id", "trace_type", "trace"]) {
            Self::TraceLog
        } else if has(&["addr", "name"]) {
            Self::Addresses
        } else if early().any(|line| measurements::is_unnamed_row(&line)) {
            Self::Metrics
        } else if fields == 1 && file.contains("metric-names") && first.array(0).is_ok() {
            Self::MetricNames
        } else if fields == 5 && is_of_query && first.array(4).is_ok() {
            // A job also keeps all these files joined in one, which would count each value twice.
            let own_name = format!("{}_{}.", first.fields[0].to_lowercase(), first.fields[1]);
            (was_named || file.starts_with(&own_name)).then_some(Self::RunValues)?
        } else if fields == 5 && is_of_query && file.starts_with("query-profiles") {
            Self::QueryProfiles
        } else if fields == 6 && is_of_query && has_weight && file.starts_with("stacks.") {
            Self::Stacks
        } else if tsv::lines(head).any(|line| measurements::is_perf_py_run(&line)) {
            Self::PerfPy
        } else if logs::is_picture(file, head) {
            Self::Picture
        } else if logs::is_log(file, head) {
            Self::Log
        } else {
            return None;
        })
    }
}

impl Artifact {
    /// `bytes` are unpacked. `was_named` says that the user named this very file, so its name need not fit.
    pub fn recognise(name: &str, bytes: &[u8], was_named: bool) -> Option<Self> {
        let head = decode_text(&bytes[..bytes.len().min(HEAD_BYTES)]);
        let file = name.rsplit('/').next().unwrap_or(name).to_lowercase();
        let kind = Kind::of(&file, &head.text, was_named)?;
        Some(Self { name: name.into(), kind, text: decode_text(bytes).text.into() })
    }

    /// `old` for the left server's file, `new` for the right's.
    fn side(&self) -> Option<&'static str> {
        self.name.rsplit(['/', '-', '.', '_']).find_map(|part| match part {
            "left" => Some("old"),
            "right" => Some("new"),
            _ => None,
        })
    }

    /// The file of that kind, for the same server where that matters, whose path is most like this one's.
    fn neighbour<'a>(&self, all: &'a [Self], kind: Kind) -> Option<&'a str> {
        let fitting = all.iter().filter(|other| {
            other.kind == kind && (kind != Kind::Addresses || other.side() == self.side())
        });
        let nearest = fitting.max_by_key(|other| {
            other
                .name
                .split('/')
                .zip(self.name.split('/'))
                .take_while(|(one, other)| one == other)
                .count()
        });
        nearest.map(|other| other.text.as_str())
    }
}

pub(super) fn run(data: Measurements, tags: &[(&str, &str)]) -> ParsedRun {
    let tags: Tags = tags
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|&(name, value)| (name.into(), value.into()))
        .collect();
    ParsedRun { tags, ..ParsedRun::of(data) }
}

/// One outcome for each artifact, in order. One that only serves its neighbours has no runs.
pub fn read_artifacts(all: &[Artifact]) -> Vec<(&'static Format, Result<Parsed, Fault>)> {
    let read = |artifact: &Artifact| {
        let (text, side) = (artifact.text.as_str(), artifact.side().unwrap_or_default());
        let file = artifact.name.rsplit('/').next().unwrap_or_default();
        let serves = |kind: Kind, what: &str| {
            let is_alone = all.iter().all(|other| other.kind != kind);
            Ok(Parsed {
                runs: Vec::new(),
                warnings: Vec::from_iter(
                    is_alone
                        .then(|| format!("it is of use only when imported together with {what}")),
                ),
            })
        };
        match artifact.kind {
            Kind::Metrics => (&METRICS, measurements::metrics(text)),
            Kind::RunValues => (
                &RUN_VALUES,
                measurements::run_values(text, artifact.neighbour(all, Kind::MetricNames)),
            ),
            Kind::PerfPy => (
                &PERF_PY,
                measurements::perf_py(
                    text,
                    file.split('.').next().unwrap_or(file).trim_end_matches("-raw"),
                ),
            ),
            Kind::TraceLog => (
                &TRACES,
                traces::trace_log(
                    text,
                    side,
                    artifact.neighbour(all, Kind::Addresses),
                    artifact.neighbour(all, Kind::QueryProfiles),
                ),
            ),
            Kind::Stacks => (&STACKS, traces::stacks(text, side)),
            Kind::Log => (&LOG, Ok(logs::log(text, side))),
            Kind::Picture => (&PICTURE, Ok(logs::picture(text))),
            Kind::MetricNames => {
                (&RUN_VALUES, serves(Kind::RunValues, "the per-run values under analyze/tmp"))
            }
            Kind::Addresses | Kind::QueryProfiles => {
                (&TRACES, serves(Kind::TraceLog, "a trace log"))
            }
        }
    };
    all.iter().map(read).collect()
}
