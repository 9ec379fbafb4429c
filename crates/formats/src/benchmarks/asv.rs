//! airspeed velocity's results: a file for each commit, machine and environment.

use driftbook_model::{Machine, Signal, Time};
use serde_json::Value;

use super::{Metric, Results, named};
use crate::{Content, Fault, Format, Parsed, json};

pub const FORMAT: Format = Format {
    name: "asv",
    title: "asv results",
    signal: Signal::Benchmark,
    recognise: |content| {
        json::has_keys(content, &["commit_hash", "params", "results", "requirements"])
            .max(json::has_keys(content, &["commit_hash", "result_columns"]))
    },
    parse,
};

/// asv tells a benchmark's kind from the start of its function's name. What a `track_` counts is not in the file.
fn metric(name: &str) -> Metric {
    let function = name.rsplit('.').next().unwrap_or(name);
    let is = |prefixes: &[&str]| prefixes.iter().any(|prefix| function.starts_with(prefix));
    if is(&["time_", "timeraw_", "Time"]) {
        Metric::of_unit("s")
    } else if is(&["peakmem_", "PeakMem"]) {
        Metric::of_unit("B").named("memory")
    } else if is(&["mem_", "Mem"]) {
        Metric::of_unit("B")
    } else {
        Metric::of_unit("")
    }
}

/// Version 2 has a list in the order of `result_columns`. Version 1 has an object, or the result alone.
fn field<'a>(file: &'a Value, entry: &'a Value, key: &str) -> &'a Value {
    match file["result_columns"].as_array() {
        Some(columns) => {
            columns.iter().position(|own| own == key).map_or(&Value::Null, |at| &entry[at])
        }
        None if key == "result" && !entry.is_object() => entry,
        None => &entry[key],
    }
}

/// `(10, 'a')`, as asv shows it. Results are in the order in which the last parameter changes fastest.
fn arguments(parameters: &[Value], mut index: usize) -> String {
    let mut chosen = Vec::new();
    for values in parameters.iter().rev().map(json::items) {
        chosen.push(json::word(&values[index % values.len()]).unwrap_or_default());
        index /= values.len();
    }
    chosen.reverse();
    if chosen.is_empty() { String::new() } else { format!("({})", chosen.join(", ")) }
}

fn add(results: &mut Results, file: &Value, name: &str, entry: &Value) -> Result<(), Fault> {
    let [result, parameters, samples] =
        ["result", "params", "samples"].map(|key| field(file, entry, key));
    if result.is_null() {
        results.leave_out(&named(name), "that failed");
        return Ok(());
    }
    let values = result.as_array().map_or(std::slice::from_ref(result), Vec::as_slice);
    let parameters = json::items(parameters);
    let mut sizes = parameters.iter().map(|own| json::items(own).len());
    if sizes.try_fold(1, usize::checked_mul) != Some(values.len()) {
        return Err(Fault::at(
            name,
            "it has not one result for each combination of its parameters",
        ));
    }
    let metric = metric(name);
    for (index, value) in values.iter().enumerate() {
        let benchmark = named(&format!("{name}{}", arguments(parameters, index)));
        let samples = json::numbers(&samples[index]).filter(|all| !all.is_empty());
        match (json::number(value), samples) {
            // The benchmark skips this combination.
            (Some(value), _) if value.is_nan() => (),
            (Some(_), Some(samples)) => results.samples(&benchmark, &metric, samples),
            (Some(value), None) => results.summary(&benchmark, &metric, value),
            (None, _) if value.is_null() => results.leave_out(&benchmark, "that failed"),
            (None, _) => results.leave_out(&benchmark, "whose value is not a number"),
        }
    }
    Ok(())
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let (document, mut results) = (json::open(content)?, Results::default());
    let fields = document.root().fields();
    let (file, entries) = (fields.without(&["results", "profiles"]), fields.get("results"));
    for (name, entry) in entries.fields().iter() {
        add(&mut results, &file, name, &entry.value())?;
    }
    let Some(mut run) = results.take_run() else {
        // A commit that did not build is an ordinary part of a history.
        let warnings = vec!["every benchmark failed or was skipped, so it gives no run".into()];
        return match entries.is_object() {
            true => Ok(Parsed { runs: Vec::new(), warnings }),
            false => Err(Fault::new("it has no results")),
        };
    };
    let machine = &file["params"];
    run.metadata.commit = json::word(&file["commit_hash"]);
    run.metadata.commit_time =
        file["date"].as_i64().and_then(|millis| Time::from_micros(millis.checked_mul(1000)?));
    // asv measures old commits at any time, and adds to their files.
    run.metadata.time = run.metadata.commit_time;
    run.is_of_history = true;
    run.machine = Machine {
        cpu: json::word(&machine["cpu"]),
        cores: json::cores(&machine["num_cpu"]),
        system: machine["os"].as_str().and_then(|os| Machine::system_named(os.split(' ').next()?)),
        host: json::word(&machine["machine"]),
    };
    run.tag("host", &machine["machine"]);
    run.tag("arch", &machine["arch"]);
    run.tag("cpu", &machine["cpu"]);
    run.tag("env", &file["env_name"]);
    results.with_runs(vec![run])
}
