//! JMH's `-rf json`.

use driftbook_model::{Benchmark, Signal};
use serde_json::Value;

use super::{Metric, Results, named};
use crate::{Content, Fault, Format, Match, Parsed, json};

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
    let (file, mut results) = (json::parse(content)?, Results::default());
    for (index, result) in json::items(&file).iter().enumerate() {
        let [name, mode] =
            ["benchmark", "mode"].map(|key| json::text(result, key, "result", index));
        let threads = format!("threads={}", result["threads"].as_u64().unwrap_or(1));
        let benchmark = named(&format!(
            "{}{}",
            name?,
            json::in_brackets(&[mode?, &threads], &result["params"])
        ));
        let primary = [(None, &result["primaryMetric"])];
        let secondary = json::entries(&result["secondaryMetrics"])
            .map(|(name, figures)| (Some(name.trim_start_matches('·')), figures));
        for (name, figures) in primary.into_iter().chain(secondary) {
            let unit = figures["scoreUnit"].as_str().map(Metric::of_unit).map(|unit| match name {
                None => unit,
                // A faster benchmark allocates more in a second, and collects more often in an iteration.
                Some(name) if name.starts_with("gc.") && !name.ends_with(".norm") => {
                    unit.named(name).better(None)
                }
                Some(name) => unit.named(name),
            });
            let added = unit.and_then(|metric| add(&mut results, &benchmark, &metric, figures));
            added.ok_or_else(|| {
                let name = name.unwrap_or("primaryMetric");
                let cause = format!("{name} lacks its unit, or has a value that is not a number");
                Fault::at(format_args!("result[{index}]"), cause)
            })?;
        }
    }
    results.finish(|run| {
        // Java 8 calls itself 1.8.
        let version = file[0]["jdkVersion"].as_str().map(|own| own.trim_start_matches("1."));
        run.tag("jdk", &version.and_then(|own| own.split(['.', '-', '+']).next()).into());
    })
}
