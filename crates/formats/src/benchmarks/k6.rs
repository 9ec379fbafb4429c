//! k6's summary at the end of a test: `--summary-export`, or the data that `handleSummary` gets.

use driftbook_model::Signal;
use serde_json::Value;

use super::{Metric, Results, named};
use crate::{Content, Fault, Format, Parsed, json};

pub const FORMAT: Format = Format {
    name: "k6",
    title: "k6's summary JSON",
    signal: Signal::Benchmark,
    recognise: |content| {
        json::has_keys(content, &["metrics", "root_group"])
            .max(json::has_keys(content, &["metrics", "iteration_duration", "med"]))
    },
    parse,
};

/// `--summary-export` does not say which trends are times, so k6's own are known by name.
fn is_own_time(name: &str) -> bool {
    ["http_req_", "browser_http_req_", "grpc_req_", "ws_"].iter().any(|own| name.starts_with(own))
        || name.starts_with("browser_web_vital_") && !name.ends_with("_cls")
        || ["iteration_duration", "group_duration"].contains(&name)
}

/// The median, the mean and the percentiles. The least and the greatest are one request each, and are left out.
fn trend(values: &Value, is_time: bool) -> Vec<(Metric, &Value)> {
    let unit = Metric::of_unit(if is_time { "ms" } else { "" });
    let statistic = |(key, value): (&str, _)| match key {
        "med" => Some((unit.clone(), value)),
        "avg" => Some((unit.clone().named("mean"), value)),
        _ => {
            let rank = key.strip_prefix('p')?.trim_matches(['(', ')']);
            Some((unit.clone().named(&format!("p{rank}")), value))
        }
    };
    json::entries(values).filter_map(statistic).collect()
}

/// `name` is without the tags of a part, as in `http_req_duration{status:200}`.
fn figures<'a>(name: &str, metric: &'a Value) -> Vec<(Metric, &'a Value)> {
    let values = if metric["values"].is_object() { &metric["values"] } else { metric };
    let has = |key: &str| !values[key].is_null();
    let plain = |name, higher_is_better| Metric::of_unit("").named(name).better(higher_is_better);
    let is_time = metric["contains"].as_str().map_or(is_own_time(name), |own| own == "time");
    let one = if has("passes") || metric["type"] == "rate" {
        let direction = match name {
            "checks" | "checks_succeeded" => Some(true),
            "http_req_failed" | "browser_http_req_failed" | "checks_failed" => Some(false),
            _ => None,
        };
        (plain("rate", direction), &values[if has("rate") { "rate" } else { "value" }])
    } else if has("rate") {
        match name {
            "iterations" => (Metric::of_unit("ops/s"), &values["rate"]),
            "http_reqs" => (Metric::of_unit("req/s"), &values["rate"]),
            // More data may be more requests, or larger ones.
            "data_sent" | "data_received" => (Metric::of_unit("B/s").better(None), &values["rate"]),
            _ => {
                (plain("count", (name == "dropped_iterations").then_some(false)), &values["count"])
            }
        }
    } else if has("value") {
        (Metric::of_unit(if is_time { "ms" } else { "" }), &values["value"])
    } else {
        return trend(values, is_time);
    };
    vec![one]
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let (document, mut results) = (json::open(content)?, Results::default());
    let file = document.root().fields();
    for (name, metric) in file.get("metrics").fields().iter() {
        let whole = name.split('{').next().unwrap_or(name);
        // The number of virtual users is the test's setting.
        if ["vus", "vus_max"].contains(&whole) {
            continue;
        }
        for (metric, value) in figures(whole, &metric.value()) {
            let value =
                json::number(value).ok_or_else(|| Fault::at(name, "a value is not a number"))?;
            results.summary(&named(name), &metric, value);
        }
    }
    results.finish(|_| ())
}
