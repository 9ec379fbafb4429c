//! Google Benchmark's JSON.

use driftbook_model::Signal;
use indexmap::IndexMap;
use serde_json::Value;

use super::{Metric, Results, named};
use crate::{Content, Fault, Format, Parsed, json};

pub const FORMAT: Format = Format {
    name: "google",
    title: "Google Benchmark JSON",
    signal: Signal::Benchmark,
    recognise: |content| {
        json::has_keys(content, &["benchmarks", "real_time"])
            .max(json::has_keys(content, &["context", "mhz_per_cpu"]))
    },
    parse,
};

/// Every other number in a row is a counter.
const BOOKKEEPING: [&str; 9] = [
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

/// The benchmark that a row belongs to, and which aggregate it is, if any.
fn identity<'a>(row: &'a Value, name: &'a str) -> (&'a str, Option<&'a str>) {
    let aggregate = match row["run_type"].as_str() {
        Some("aggregate") => row["aggregate_name"].as_str().or(name.rsplit('_').next()),
        Some(_) => None,
        None => name
            .rsplit_once('_')
            .map(|(_, end)| end)
            .filter(|end| ["mean", "median", "stddev", "cv", "BigO", "RMS"].contains(end)),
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
    let counters = json::entries(row).filter(|(key, _)| !BOOKKEEPING.contains(key)).filter_map(
        |(key, value)| {
            let metric = match key {
                "bytes_per_second" => Metric::of_unit("B/s"),
                "items_per_second" => Metric::of_unit("items/s").named(key),
                _ => Metric::of_unit("").named(key),
            };
            Some((metric, value.as_f64()?))
        },
    );
    Ok([(time, real)].into_iter().chain(cpu).chain(counters).collect())
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let (file, mut results) = (json::parse(content)?, Results::default());
    let mut rows = IndexMap::<_, Vec<_>>::new();
    for (index, row) in json::items(&file["benchmarks"]).iter().enumerate() {
        let (name, aggregate) = identity(row, json::text(row, "name", "benchmarks", index)?);
        if row["error_occurred"] == true || row["skipped"] == true {
            results.leave_out(&named(name), "that failed or were skipped");
        } else if matches!(aggregate, None | Some("median" | "mean")) {
            let numbers = numbers(row)
                .map_err(|cause| Fault::at(format_args!("benchmarks[{index}]"), cause))?;
            rows.entry(name).or_default().push((aggregate, numbers));
        }
    }
    for (name, rows) in rows {
        let is_there =
            |wanted: &Option<&str>| rows.iter().any(|(aggregate, _)| aggregate == wanted);
        let best = [None, Some("median"), Some("mean")].into_iter().find(is_there).flatten();
        for (metric, value) in
            rows.iter().filter(|(aggregate, _)| *aggregate == best).flat_map(|(_, numbers)| numbers)
        {
            match best {
                None => results.samples(&named(name), metric, [*value]),
                Some(_) => results.summary(&named(name), metric, *value),
            }
        }
    }
    let context = &file["context"];
    results.finish(|run| {
        // Old versions print the month first, which is left unread.
        run.metadata.time = context["date"].as_str().and_then(|date| date.parse().ok());
        run.machine.host = json::word(&context["host_name"]);
        run.machine.cores = json::cores(&context["num_cpus"]);
        run.tag("host", &context["host_name"]);
        run.tag("cpus", &context["num_cpus"]);
    })
}
