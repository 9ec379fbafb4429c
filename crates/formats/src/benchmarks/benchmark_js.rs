//! The line that Benchmark.js gives for each benchmark.

use driftbook_model::Signal;

use super::{Metric, Results, fit_of_log, named};
use crate::{Content, Fault, Format, Parsed, excerpt, finite_number};

pub const FORMAT: Format = Format {
    name: "benchmarkjs",
    title: "Benchmark.js's printed output",
    signal: Signal::Benchmark,
    recognise: |content| {
        fit_of_log(content, " sampled)", |line| split(line).and_then(|own| rate(own.1)).is_some())
    },
    parse,
};

/// The name and the rate of `parse x 1,431,759 ops/sec ±0.74% (93 runs sampled)`.
fn split(line: &str) -> Option<(&str, &str)> {
    let (name, rate) = line.rsplit_once(" ops/sec ")?.0.rsplit_once(" x ")?;
    line.contains(" sampled)").then(|| (name.trim(), rate.trim()))
}

/// A comma is only ever a thousands mark here.
fn rate(text: &str) -> Option<f64> {
    let is_grouped = text.split('.').next()?.split(',').skip(1).all(|group| group.len() == 3);
    finite_number(&text.replace(',', "")).filter(|_| is_grouped)
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let mut results = Results::default();
    for (number, line) in content.lines() {
        let Some((name, printed)) = split(line) else { continue };
        let rate = rate(printed).ok_or_else(|| {
            Fault::on_line(number, format!("{} is not a number", excerpt(printed)))
        })?;
        let benchmark = results.numbered(named(name));
        // That is what it prints for a benchmark that it could not time.
        if rate == 0.0 && line.contains("(0 runs") {
            results.leave_out(&benchmark, "that failed");
        } else {
            results.summary(&benchmark, &Metric::of_unit("ops/s"), rate);
        }
    }
    results.finish(|_| ())
}
