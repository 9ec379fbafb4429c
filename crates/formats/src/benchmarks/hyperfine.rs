//! hyperfine's `--export-json`.

use std::collections::{HashMap, HashSet};

use driftbook_model::Signal;

use super::{Metric, Results, named};
use crate::{Content, Fault, Format, Parsed, json};

pub const FORMAT: Format = Format {
    name: "hyperfine",
    title: "hyperfine JSON",
    signal: Signal::Benchmark,
    recognise: |content| json::has_keys(content, &["results", "command", "mean"]),
    parse,
};

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let (document, mut results, seconds) =
        (json::open(content)?, Results::default(), Metric::of_unit("s"));
    let all = document.root().field("results");
    let mut variants = HashMap::<_, HashSet<_>>::new();
    for result in all.items().map(json::Part::fields) {
        variants.entry(result.value("command")).or_default().insert(result.value("parameters"));
    }
    for (index, result) in all.values().enumerate() {
        let fault = |cause: &str| Fault::at(format_args!("results[{index}]"), cause);
        let mut benchmark = named(json::text(&result, "command", "results", index)?);
        // A parameter that only a setup command uses does not show in the command.
        if variants[&result["command"]].len() > 1 {
            benchmark.name += &json::in_brackets(&[], &result["parameters"]);
        }
        let codes = json::items(&result["exit_codes"]);
        let succeeded = |values: Vec<f64>| {
            (0..)
                .zip(values)
                .filter(|(run, _)| codes.get(*run).is_none_or(|code| code == 0))
                .map(|(_, value)| value)
        };
        let has_failed = codes.iter().any(|code| code != 0);
        if has_failed {
            results.leave_out(
                &benchmark,
                "of commands that failed, since a fast failure is no improvement",
            );
        }
        match &result["times"] {
            times if times.is_null() || times.as_array().is_some_and(Vec::is_empty) => {
                let middle = json::number(&result["median"]).or(json::number(&result["mean"]));
                let middle = middle.ok_or_else(|| fault("it has no times and no median"))?;
                if !has_failed {
                    results.summary(&benchmark, &seconds, middle);
                }
            }
            times => {
                let times =
                    json::numbers(times).ok_or_else(|| fault("times is not a list of numbers"))?;
                results.samples(&benchmark, &seconds, succeeded(times));
            }
        }
        if let Some(sizes) = json::numbers(&result["memory_usage_byte"]) {
            results.samples(&benchmark, &Metric::of_unit("B").named("memory"), succeeded(sizes));
        }
        for (key, name) in [("user", "user_time"), ("system", "system_time")] {
            if let Some(mean) = result[key].as_f64().filter(|_| !has_failed) {
                results.summary(&benchmark, &seconds.clone().named(name), mean);
            }
        }
    }
    results.finish(|_| ())
}
