//! The Bencher Metric Format, versions 0 and 1.

use driftbook_model::Signal;
use serde_json::Value;

use super::{Metric, Results, named};
use crate::{Content, Fault, Format, Match, Parsed, json};

pub const FORMAT: Format = Format {
    name: "bmf",
    title: "Bencher Metric Format",
    signal: Signal::Benchmark,
    recognise,
    parse,
};

const STATISTICS: [&str; 3] = ["value", "median", "mean"];

/// The parameters and the measures of each variant of a benchmark.
fn variants(benchmark: &Value) -> Vec<(&Value, &Value)> {
    match benchmark.as_array() {
        Some(variants) => {
            variants.iter().map(|variant| (&variant["parameters"], &variant["measures"])).collect()
        }
        None => vec![(&Value::Null, benchmark)],
    }
}

/// It has no key of its own to be known by, only its shape.
fn recognise(content: &Content) -> Match {
    if json::has_keys(content, &["value"]).max(json::has_keys(content, &["measures"])) == Match::No
    {
        return Match::No;
    }
    let Ok(document) = json::open(content) else {
        return Match::when(content.mentions("\"lower_value\"") || content.mentions("\"latency\""));
    };
    let fits = |measures: &Value| {
        let is_measure = |(_, statistics): (_, &Value)| {
            STATISTICS.iter().any(|name| statistics[name].is_number())
                && json::entries(statistics).all(|(_, value)| value.is_number() || value.is_null())
        };
        json::entries(measures).next().is_some() && json::entries(measures).all(is_measure)
    };
    let fitting: Vec<_> = (document.root().fields().iter())
        .map(|(_, benchmark)| {
            // Any JSON comes here, and the bulk of most is one long list.
            let first = benchmark.items().next();
            if benchmark.is_list() && first.is_none_or(|own| own.field("measures").is_null()) {
                return false;
            }
            variants(&benchmark.value()).into_iter().all(|(_, measures)| fits(measures))
        })
        .collect();
    match fitting.iter().filter(|fits| **fits).count() {
        0 => Match::No,
        count if 2 * count > fitting.len() => Match::Certain,
        _ => Match::Possible,
    }
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let (document, mut results) = (json::open(content)?, Results::default());
    for (name, benchmark) in document.root().fields().iter() {
        for (parameters, measures) in variants(&benchmark.value()) {
            let benchmark = named(&format!("{name}{}", json::in_brackets(&[], parameters)));
            for (measure, statistics) in json::entries(measures) {
                let metric = match measure.to_lowercase().replace(' ', "-").as_str() {
                    "latency" => Metric::of_unit("ns"),
                    "throughput" => Metric::of_unit("ops/s"),
                    "build-time" => Metric::of_unit("s").named("build-time"),
                    "file-size" => Metric::of_unit("B").named("file-size"),
                    _ => Metric::of_unit("").named(measure),
                };
                let value = STATISTICS.iter().find_map(|name| statistics[name].as_f64());
                let value = value.ok_or_else(|| {
                    Fault::at(
                        format_args!("{name:?}"),
                        format!("{measure:?} has no value that is a number"),
                    )
                })?;
                results.summary(&benchmark, &metric, value);
            }
        }
    }
    results.finish(|_| ())
}
