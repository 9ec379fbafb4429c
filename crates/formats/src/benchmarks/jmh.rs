//! JMH's `-rf json`, and the names that its other outputs share.

use std::fmt::Display;

use driftbook_model::{Benchmark, Signal};
use serde_json::Value;

use super::{Metric, Results, in_brackets, named};
use crate::{Content, Fault, Format, Match, Parsed, ParsedRun, json};

pub const FORMAT: Format = Format {
    name: "jmh",
    title: "JMH JSON",
    signal: Signal::Benchmark,
    recognise: |content| {
        let text = content.text().trim_start();
        let has = |keys: &[&str]| keys.iter().all(|key| text.contains(&format!("\"{key}\"")));
        Match::when(
            text.starts_with('[')
                && (has(&["benchmark", "mode", "forks"]) || has(&["primaryMetric"])),
        )
    },
    parse,
};

/// Each mode's short name, and the first word of its long one.
pub(super) const MODES: [(&str, &str); 4] =
    [("thrpt", "Throughput"), ("avgt", "Average"), ("sample", "Sampling"), ("ss", "Single")];

/// The name that a benchmark has in each of JMH's outputs.
pub(super) fn benchmark(
    name: &str,
    mode: &str,
    threads: Option<&str>,
    parameters: impl IntoIterator<Item = (impl Display, impl Display)>,
) -> Benchmark {
    let threads = threads.map(|threads| format!("threads={threads}"));
    let words: Vec<_> = [mode].into_iter().chain(threads.as_deref()).collect();
    named(&format!("{name}{}", in_brackets(&words, parameters)))
}

/// Tables name a secondary result after its benchmark, as `Queue.put:gc.count`.
pub(super) fn split_secondary(name: &str) -> (&str, Option<&str>) {
    name.split_once(':').map_or((name, None), |(name, secondary)| (name, Some(secondary)))
}

/// `secondary` is the name of a profiler's or a counter's result.
pub(super) fn metric(secondary: Option<&str>, unit: &str) -> Metric {
    let unit = Metric::of_unit(unit);
    match secondary.map(|name| name.trim_start_matches('·')) {
        None => unit,
        // A faster benchmark allocates more in a second, and collects more often in an iteration.
        Some(name) if name.starts_with("gc.") && !name.ends_with(".norm") => {
            unit.named(name).better(None)
        }
        Some(name) => unit.named(name),
    }
}

pub(super) fn tag_jdk(run: &mut ParsedRun, version: Option<&str>) {
    // Java 8 calls itself 1.8.
    let version = version.map(|own| own.trim_start_matches("1."));
    run.tag("jdk", &version.and_then(|own| own.split(['.', '-', '+', ',']).next()).into());
}

/// An iteration of `sample` mode counts as one sample: the mean of its histogram.
fn iteration_mean(histogram: &Value) -> Option<f64> {
    let (mut sum, mut count) = (0.0, 0.0);
    for bucket in histogram.as_array()? {
        let (value, times) = (json::number(&bucket[0])?, json::number(&bucket[1])?);
        (sum, count) = (sum + value * times, count + times);
    }
    Some(sum / count)
}

fn add(
    results: &mut Results,
    benchmark: &Benchmark,
    metric: &Metric,
    figures: &Value,
) -> Option<()> {
    let iterations = |key: &str| json::items(&figures[key]).iter().flat_map(json::items);
    let samples = iterations("rawData")
        .map(json::number)
        .chain(iterations("rawDataHistogram").map(iteration_mean));
    match samples.collect::<Option<Vec<_>>>()? {
        samples if samples.is_empty() => {
            results.summary(benchmark, metric, json::number(&figures["score"])?)
        }
        samples => results.samples(benchmark, metric, samples),
    }
    Some(())
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let (document, mut results) = (json::open(content)?, Results::default());
    for (index, result) in document.root().values().enumerate() {
        let [name, mode] =
            ["benchmark", "mode"].map(|key| json::text(&result, key, "result", index));
        let threads = result["threads"].as_u64().unwrap_or(1).to_string();
        let parameters = json::entries(&result["params"])
            .map(|(name, value)| (name, json::word(value).unwrap_or_default()));
        let benchmark = benchmark(name?, mode?, Some(&threads), parameters);
        let primary = [(None, &result["primaryMetric"])];
        let secondary =
            json::entries(&result["secondaryMetrics"]).map(|(name, figures)| (Some(name), figures));
        for (name, figures) in primary.into_iter().chain(secondary) {
            let unit = figures["scoreUnit"].as_str().map(|unit| metric(name, unit));
            let added = unit.and_then(|metric| add(&mut results, &benchmark, &metric, figures));
            added.ok_or_else(|| {
                let name = name.unwrap_or("primaryMetric");
                let cause = format!("{name} lacks its unit, or has a value that is not a number");
                Fault::at(format_args!("result[{index}]"), cause)
            })?;
        }
    }
    let first = document.root().values().next().unwrap_or_default();
    results.finish(|run| tag_jdk(run, first["jdkVersion"].as_str()))
}
