//! pyperf's JSON, which pyperformance writes too.

use driftbook_model::{Machine, Signal};
use serde_json::Value;

use super::{Metric, Results, minor_version, named};
use crate::{Content, Fault, Format, Parsed, json};

pub const FORMAT: Format = Format {
    name: "pyperf",
    title: "pyperf JSON",
    signal: Signal::Benchmark,
    recognise: |content| {
        let has = |key| json::has_keys(content, &["benchmarks", "runs", key]);
        has("warmups").max(has("perf_version")).max(has("values").min(has("metadata")))
    },
    parse,
};

/// What all runs share is written once for their benchmark, and what all benchmarks share once for the file.
fn metadata<'a>(file: &'a Value, benchmark: &'a Value, key: &str) -> &'a Value {
    let places = [&benchmark["runs"][0], benchmark, file].map(|own| &own["metadata"][key]);
    places.into_iter().find(|value| !value.is_null()).unwrap_or(&benchmark["common_metadata"][key])
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let (document, mut results) = (json::open(content)?, Results::default());
    let fields = document.root().fields();
    let (file, benchmarks) = (fields.without(&["benchmarks"]), fields.get("benchmarks"));
    for (index, result) in benchmarks.values().enumerate() {
        let result = &result;
        let fault = |cause: &str| Fault::at(format_args!("benchmarks[{index}]"), cause);
        let name = json::word(metadata(&file, result, "name"));
        let benchmark = named(&name.ok_or_else(|| fault("it has no name"))?);
        let metric = match metadata(&file, result, "unit").as_str() {
            None | Some("second") => Metric::of_unit("s"),
            Some("byte") => Metric::of_unit("B").named("memory"),
            Some("integer") => Metric::of_unit(""),
            Some(_) => return Err(fault("its unit is none of second, byte and integer")),
        };
        // A run that only calibrates has no values. Early versions call them samples.
        let runs = json::items(&result["runs"]).iter();
        let lists = runs.flat_map(|run| [&run["values"], &run["samples"]]);
        for values in lists.filter(|values| !values.is_null()) {
            let values = json::numbers(values).ok_or_else(|| fault("a value is not a number"))?;
            results.samples(&benchmark, &metric, values);
        }
    }
    let first = benchmarks.values().next().unwrap_or_default();
    let of_run = |key| metadata(&file, &first, key);
    results.finish(|run| {
        run.metadata.time = json::time(of_run("date"));
        run.metadata.commit = json::word(of_run("commit_id"));
        run.metadata.commit_time = json::time(of_run("commit_date"));
        run.metadata.branch = json::word(of_run("commit_branch"));
        let platform = of_run("platform").as_str().and_then(|name| name.split('-').next());
        run.machine = Machine {
            cpu: json::word(of_run("cpu_model_name")),
            cores: json::cores(of_run("cpu_count")),
            system: platform.and_then(Machine::system_named),
            host: json::word(of_run("hostname")),
        };
        run.tag("host", of_run("hostname"));
        run.tag("cpu", of_run("cpu_model_name"));
        run.tag("python", &of_run("python_version").as_str().map(minor_version).into());
    })
}
