//! Google Benchmark's JSON, and the rules that its CSV and its printed table share.

use std::collections::{HashMap, HashSet};

use driftbook_model::Signal;
use indexmap::IndexMap;
use serde_json::Value;

use super::{Metric, Results, named};
use crate::{Content, Fault, Format, Match, Parsed, ParsedRun, json};

pub const FORMAT: Format = Format {
    name: "google",
    title: "Google Benchmark JSON",
    signal: Signal::Benchmark,
    recognise,
    parse,
};

/// Every other number in a row is a counter.
const BOOKKEEPING: [&str; 12] = [
    "name",
    "run_name",
    "label",
    "family_index",
    "per_family_instance_index",
    "repetitions",
    "repetition_index",
    "threads",
    "iterations",
    "complexity_n",
    "real_time",
    "cpu_time",
];
const AGGREGATES: [&str; 6] = ["mean", "median", "stddev", "cv", "BigO", "RMS"];
pub(super) const FAILED: &str = "that failed or were skipped";

/// One repetition of a benchmark, or one statistic of its repetitions.
pub(super) struct Row {
    pub name: String,
    pub aggregate: Option<String>,
    pub numbers: Vec<(Metric, f64)>,
}

pub(super) fn counter(name: &str) -> Metric {
    match name {
        "bytes_per_second" => Metric::of_unit("B/s"),
        "items_per_second" => Metric::of_unit("items/s").named(name),
        _ => Metric::of_unit("").named(name),
    }
}

/// Only JSON marks its aggregates. Elsewhere they are known by their names, and a user's own statistic by
/// having as many iterations as the mean. Each row comes with its iterations.
pub(super) fn mark_aggregates(rows: Vec<(Row, &str)>) -> Vec<Row> {
    let spread: HashSet<_> =
        rows.iter().filter_map(|(row, _)| row.name.strip_suffix("_stddev")).collect();
    let repetitions: HashMap<_, _> = (rows.iter())
        .filter_map(|(row, iterations)| Some((row.name.strip_suffix("_mean")?, *iterations)))
        .filter(|(stem, _)| spread.contains(stem))
        .map(|(stem, iterations)| (stem.to_owned(), iterations))
        .collect();
    let mark = |(row, iterations): (Row, &str)| {
        let split = row.name.rsplit_once('_').filter(|(stem, end)| {
            repetitions.get(*stem).is_some_and(|own| AGGREGATES.contains(end) || *own == iterations)
        });
        match split {
            Some((stem, end)) => {
                Row { name: stem.into(), aggregate: Some(end.into()), numbers: row.numbers }
            }
            None => row,
        }
    };
    rows.into_iter().map(mark).collect()
}

/// A benchmark's repetitions are its samples. Without them its median stands for it, or else its mean.
pub(super) fn add(results: &mut Results, rows: Vec<Row>) {
    let mut by_name = IndexMap::<_, Vec<_>>::new();
    for row in &rows {
        by_name.entry(&row.name).or_default().push(row);
    }
    for (name, rows) in by_name {
        let of = |wanted| rows.iter().filter(move |row| row.aggregate.as_deref() == wanted);
        let best =
            [None, Some("median"), Some("mean")].into_iter().find(|own| of(*own).count() > 0);
        let Some(best) = best else { continue };
        for (metric, value) in of(best).flat_map(|row| &row.numbers) {
            match best {
                None => results.samples(&named(name), metric, [*value]),
                Some(_) => results.summary(&named(name), metric, *value),
            }
        }
    }
}

/// From the lines that come before a table: the date, `Running ./bench`, and `Run on (4 X 3000 MHz CPU s)`.
pub(super) fn describe_from_preamble(run: &mut ParsedRun, content: &Content) {
    let mut before = "";
    for (_, line) in content.lines() {
        if let Some(cores) = line.strip_prefix("Run on (") {
            let cores = cores.split(' ').next().into();
            run.machine.cores = json::cores(&cores);
            run.tag("cpus", &cores);
            run.metadata.time = before.parse().ok();
            return;
        } else if !line.starts_with("Running ") {
            before = line;
        }
    }
}

fn recognise(content: &Content) -> Match {
    let text = content.text();
    let fit = json::has_keys(content, &["benchmarks", "real_time"])
        .max(json::has_keys(content, &["context", "mhz_per_cpu"]));
    // Source code and documents quote it too, but seldom from the start of a line and unfenced.
    let is_printed = || {
        content.mentions("\"real_time\"")
            && !text.contains("```")
            && json::starts(text, &["context"]).any(|at| text[..at].ends_with(['\n', '\r']))
    };
    if fit != Match::Certain && is_printed() { Match::Certain } else { fit }
}

/// The benchmark that a row belongs to, and which aggregate it is, if any.
fn identity<'a>(row: &'a Value, name: &'a str) -> (&'a str, Option<&'a str>) {
    let aggregate = match row["run_type"].as_str() {
        Some("aggregate") => row["aggregate_name"].as_str().or(name.rsplit('_').next()),
        Some(_) => None,
        None => name.rsplit_once('_').map(|(_, end)| end).filter(|end| AGGREGATES.contains(end)),
    };
    let stem = aggregate.and_then(|aggregate| name.strip_suffix(aggregate)?.strip_suffix('_'));
    (row["run_name"].as_str().or(stem).unwrap_or(name), aggregate)
}

fn numbers(row: &Value) -> Result<Vec<(Metric, f64)>, String> {
    let time = Metric::of_unit(row["time_unit"].as_str().unwrap_or("ns"));
    if !time.is_time() {
        return Err(format!("{} is no unit of time", row["time_unit"]));
    }
    let real = json::number(&row["real_time"]).ok_or("real_time is missing, or not a number")?;
    let cpu = json::number(&row["cpu_time"]).map(|value| (time.clone().named("cpu_time"), value));
    let counters = (json::entries(row).filter(|(key, _)| !BOOKKEEPING.contains(key)))
        .filter_map(|(key, value)| Some((counter(key), json::number(value)?)));
    Ok([(time, real)].into_iter().chain(cpu).chain(counters).collect())
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let files =
        json::documents(content, &["context", "benchmarks"]).map_err(|fault| {
            match content.text().trim_end().ends_with('}') {
                true => {
                    fault.help("if the benchmarks print, write the JSON with --benchmark_out=FILE")
                }
                false => fault,
            }
        })?;
    let (mut results, mut rows) = (Results::default(), Vec::new());
    let roots = files.iter().map(json::Document::root);
    let files = roots.flat_map(|root| root.items().chain(root.is_object().then_some(root)));
    let files: Vec<_> = files.map(json::Part::fields).collect();
    for (index, row) in files.iter().flat_map(|file| file.get("benchmarks").values()).enumerate() {
        let row = &row;
        let (name, aggregate) = identity(row, json::text(row, "name", "benchmarks", index)?);
        if row["error_occurred"] == true || row["skipped"] == true {
            results.leave_out(&named(name), FAILED);
        } else if matches!(aggregate, None | Some("median" | "mean")) {
            let numbers = numbers(row)
                .map_err(|cause| Fault::at(format_args!("benchmarks[{index}]"), cause))?;
            rows.push(Row { name: name.into(), aggregate: aggregate.map(String::from), numbers });
        }
    }
    add(&mut results, rows);
    let context = files.first().map(|file| file.value("context")).unwrap_or_default();
    results.finish(|run| {
        // Old versions print the month first, which is left unread.
        run.metadata.time = context["date"].as_str().and_then(|date| date.parse().ok());
        run.machine.host = json::word(&context["host_name"]);
        run.machine.cores = json::cores(&context["num_cpus"]);
        run.tag("host", &context["host_name"]);
        run.tag("cpus", &context["num_cpus"]);
    })
}
