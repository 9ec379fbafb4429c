//! The artifacts that hold queries' values. Each gives a run for the old server and one for the new.

use std::collections::BTreeMap;

use crate::perf_ci::{PerfRow, RowKey, unit_of};
use driftbook_model::{Benchmark, Measure, Measurements, Record, Series, units::count};

use super::{
    reading::run,
    tsv::{self, Line},
};
use driftbook_formats::{Fault, Parsed, excerpt};

/// Those of ClickHouse's report, for files that do not carry their own.
const CHANGED_THRESHOLD: f64 = 0.15;
const UNSTABLE_THRESHOLD: f64 = 0.25;

/// By query and metric.
type ByQuery = BTreeMap<(String, String), Vec<f64>>;

/// By architecture, and whether it is the new server.
#[derive(Default)]
struct Samples {
    values: BTreeMap<(String, bool), ByQuery>,
    not_finite: usize,
}

impl Samples {
    fn add(&mut self, key: &RowKey, is_new: bool, value: Option<f64>) {
        match value {
            Some(value) if value.is_finite() => {
                self.values
                    .entry((key.arch.clone(), is_new))
                    .or_default()
                    .entry((key.subject(), key.metric.clone()))
                    .or_default()
                    .push(value);
            }
            _ => self.not_finite += 1,
        }
    }

    /// The rows go with the new server's run.
    fn parsed(self, rows: &[PerfRow], mut warnings: Vec<String>) -> Result<Parsed, Fault> {
        if self.values.is_empty() {
            return Err(Fault::new("it holds no value"));
        }
        warnings.extend((self.not_finite > 0).then(|| {
            format!("left out {} of NULL, NaN or infinity", count(self.not_finite, "value"))
        }));
        let runs = self.values.into_iter().map(|((arch, is_new), values)| {
            let series = values.into_iter().map(|((name, metric), values)| {
                let unit = unit_of(&metric);
                let measure = Measure {
                    benchmark: Benchmark { scope: String::new(), name },
                    metric,
                    unit: unit.into(),
                };
                Series {
                    higher_is_better: (!unit.is_empty()).then_some(false),
                    ..Series::new(measure, values)
                }
            });
            let mut run = run(
                Measurements::Benchmarks(series.collect()),
                &[("side", if is_new { "new" } else { "old" }), ("arch", &arch)],
            );
            run.records = rows
                .iter()
                .filter(|row| is_new && row.key.arch == arch)
                .map(|row| Record::of("artifact_row", row))
                .collect();
            run
        });
        Ok(Parsed { runs: runs.collect(), warnings })
    }
}

/// How far down the header may stand.
pub const HEADER_LINES: usize = 5;
/// The columns of a file without a header. Only the two thresholds may be left off a line's end.
const UNNAMED: [&str; 11] = [
    "metric",
    "old",
    "new",
    "diff",
    "times_change",
    "stat_threshold",
    "test",
    "query_index",
    "query",
    "changed_threshold",
    "unstable_threshold",
];
const MIN_UNNAMED: usize = UNNAMED.len() - 2;

const OLD: &[&str] = &["old", "left"];
const NEW: &[&str] = &["new", "right"];

pub fn is_header(line: &Line) -> bool {
    [&["test"], &["query_index"], OLD, NEW].iter().all(|names| line.position(names).is_some())
}

/// A known metric is enough, so that a damaged row is reported and not taken for another format.
pub fn is_unnamed_row(line: &Line) -> bool {
    let is_number = |column| matches!(line.number(column), Ok(Some(_)));
    let has_shape = || {
        !is_number(0)
            && !is_number(6)
            && (1..6).all(|column| line.number(column).is_ok())
            && line.index(7).is_ok()
    };
    line.fields.len() >= MIN_UNNAMED && (!unit_of(line.fields[0]).is_empty() || has_shape())
}

pub fn metrics(text: &str) -> Result<Parsed, Fault> {
    let named = tsv::lines(text).take(HEADER_LINES).find(is_header);
    let start = named.as_ref().map_or(0, |header| header.number);
    let header = named.unwrap_or(Line { number: 0, fields: UNNAMED.into() });
    let (mut samples, mut rows) = (Samples::default(), Vec::new());
    let is_types = |line: &Line| {
        line.fields.iter().any(|field| ["Float64", "String"].contains(field))
            && line.number == start + 1
    };
    let is_title = |line: &Line| line.fields.iter().skip(2).all(|field| field.is_empty());
    for line in tsv::lines(text)
        .skip_while(is_title)
        .filter(|line| line.number > start && line.fields != header.fields && !is_types(line))
    {
        let column = |names: &[&str]| {
            header
                .position(names)
                .filter(|column| start > 0 || *column < line.fields.len().max(MIN_UNNAMED))
        };
        let text = |names: &[&str]| column(names).map(|column| line.text(column)).transpose();
        let number = |names: &[&str]| {
            Ok::<_, Fault>(column(names).map(|column| line.number(column)).transpose()?.flatten())
        };
        let flag = |name| {
            Ok::<_, Fault>(
                text(&[name])?
                    .filter(|flag| !flag.is_empty())
                    .map(|flag| ["1", "true"].contains(&flag.to_lowercase().trim())),
            )
        };
        let key = RowKey {
            test: text(&["test"])?.unwrap_or_default(),
            query_index: line.index(column(&["query_index"]).unwrap_or(0))?,
            metric: text(&["metric", "metric_name"])?.unwrap_or("client_time".into()),
            arch: text(&["arch"])?.unwrap_or_default(),
        };
        let (old, new, threshold) = (
            number(OLD)?,
            number(NEW)?,
            number(&["stat_threshold"])?.filter(|limit| !limit.is_nan()),
        );
        samples.add(&key, false, old);
        samples.add(&key, true, new);
        let diff = number(&["diff"])?
            .or(old.zip(new).map(|(old, new)| new / old - 1.0))
            .unwrap_or(f64::NAN);
        let moved = diff.abs() > number(&["changed_threshold"])?.unwrap_or(CHANGED_THRESHOLD)
            && diff.abs() >= threshold.unwrap_or(0.0);
        let is_changed = flag("is_changed")?.unwrap_or(moved);
        let is_noisy = !is_changed
            && threshold > Some(number(&["unstable_threshold"])?.unwrap_or(UNSTABLE_THRESHOLD));
        let is_unstable = flag("is_unstable")?.unwrap_or(is_noisy);
        let direction = text(&["direction"])?
            .filter(|direction| direction == "slower" || direction == "faster");
        let [old, new, size, threshold] =
            [old, new, Some(diff), threshold].map(|value| value.filter(|value| value.is_finite()));
        let query = text(&["query", "query_display_name"])?.unwrap_or_default();
        // A query has some 230 counters, and those that held are samples and nothing more.
        if is_changed || !unit_of(&key.metric).is_empty() {
            let is_slower = direction.map_or(diff > 0.0, |direction| direction == "slower");
            rows.push(PerfRow {
                key,
                query,
                old,
                new,
                diff: size,
                threshold,
                is_slower,
                is_changed,
                is_unstable,
                tier: None,
                contradicted_diff: None,
            });
        }
    }
    samples.parsed(&rows, Vec::new())
}

fn is_new_server(line: &Line, column: usize) -> Result<bool, Fault> {
    match line.index(column)? {
        server @ (0 | 1) => Ok(server == 1),
        other => {
            Err(line.fault(format!("server {other} is neither the old one, 0, nor the new one, 1")))
        }
    }
}

pub fn run_values(text: &str, names: Option<&str>) -> Result<Parsed, Fault> {
    let (names, mut samples) = (names.and_then(tsv::array), Samples::default());
    for line in tsv::lines(text) {
        let values = line.array(4)?;
        if let Some(names) = names.as_ref().filter(|names| names.len() != values.len()) {
            return Err(line.fault(format!(
                "it has {} values for {} metric names",
                values.len(),
                names.len()
            )));
        }
        let mut key =
            RowKey { test: line.text(0)?, query_index: line.index(1)?, ..RowKey::default() };
        for (index, value) in values.into_iter().enumerate() {
            key.metric =
                names.as_ref().map_or(format!("metric_{}", index + 1), |names| names[index].into());
            let value = value
                .parse()
                .map_err(|_| line.fault(format!("{} is not a number", excerpt(value))))?;
            samples.add(&key, is_new_server(&line, 3)?, Some(value));
        }
    }
    let unnamed = names.is_none().then(|| {
        "its metrics are numbered, since query-run-metric-names.tsv was not imported with it".into()
    });
    samples.parsed(&[], Vec::from_iter(unnamed))
}

pub fn is_perf_py_run(line: &Line) -> bool {
    line.fields[0] == "query"
        && line.fields.len() == 5
        && line.index(1).is_ok()
        && line.index(3).is_ok()
}

/// The file's name is the only place that names the test.
pub fn perf_py(text: &str, test: &str) -> Result<Parsed, Fault> {
    let (mut samples, mut rows, mut queries, mut threshold) =
        (Samples::default(), Vec::new(), BTreeMap::new(), CHANGED_THRESHOLD);
    for line in tsv::lines(text) {
        let key = || {
            Ok::<_, Fault>(RowKey {
                test: test.into(),
                query_index: line.index(1)?,
                metric: "client_time".into(),
                arch: String::new(),
            })
        };
        match line.fields[0] {
            "query" => samples.add(&key()?, is_new_server(&line, 3)?, line.number(4)?),
            "display-name" => drop(queries.insert(line.index(1)?, line.text(2)?)),
            "report-threshold" => threshold = line.number(1)?.unwrap_or(threshold),
            "diff" => {
                let [old, new, diff, p] = [2, 3, 4, 5].map(|column| {
                    Ok::<_, Fault>(line.number(column)?.filter(|value| value.is_finite()))
                });
                rows.push((
                    PerfRow {
                        key: key()?,
                        old: old?,
                        new: new?,
                        diff: diff?,
                        ..PerfRow::default()
                    },
                    p?,
                ));
            }
            _ => (),
        }
    }
    let judged = |(row, p): (PerfRow, Option<f64>)| PerfRow {
        query: queries.get(&row.key.query_index).cloned().unwrap_or_default(),
        threshold: Some(threshold),
        is_slower: row.diff > Some(0.0),
        is_changed: row.diff.is_some_and(|diff| diff.abs() > threshold)
            && p.is_some_and(|p| p <= 0.05),
        ..row
    };
    samples.parsed(&rows.into_iter().map(judged).collect::<Vec<_>>(), Vec::new())
}
