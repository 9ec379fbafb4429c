//! Criterion.rs: the folder that it keeps, and the JSON lines of `cargo criterion`.

use driftbook_model::{Benchmark, Signal};
use serde_json::Value;

use super::{Metric, Results, named};
use crate::{Content, Fault, Format, Match, Parsed, json};

pub const FORMAT: Format = Format {
    name: "criterion",
    title: "Criterion folders and JSON lines",
    signal: Signal::Benchmark,
    recognise: |content| {
        let is_message = |(_, line): (_, &str)| {
            line.starts_with('{')
                && line.contains("\"benchmark-complete\"")
                && line.contains("\"reason\"")
        };
        Match::when(content.mentions("benchmark-complete") && content.lines().any(is_message))
    },
    parse,
};

/// Each total is the time of a batch of so many iterations.
fn add_batches(
    results: &mut Results,
    benchmark: &Benchmark,
    unit: &str,
    iterations: &Value,
    totals: &Value,
) -> Result<(), &'static str> {
    match (json::numbers(iterations), json::numbers(totals)) {
        (Some(iterations), Some(totals))
            if iterations.len() == totals.len() && !totals.is_empty() =>
        {
            let samples =
                totals.iter().zip(&iterations).map(|(total, iterations)| total / iterations);
            results.samples(benchmark, &Metric::of_unit(unit).or_better(false), samples);
            Ok(())
        }
        _ => Err("the iterations and the times are not two lists of numbers of one length"),
    }
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let mut results = Results::default();
    for line in json::lines(content) {
        let (number, message) = line?;
        if message["reason"] == "benchmark-complete" {
            let name = message["id"]
                .as_str()
                .ok_or_else(|| Fault::on_line(number, "the result has no id"))?;
            let unit = message["unit"].as_str().unwrap_or("ns");
            add_batches(
                &mut results,
                &named(name),
                unit,
                &message["iteration_count"],
                &message["measured_values"],
            )
            .map_err(|cause| Fault::on_line(number, cause))?;
        }
    }
    results.finish(|_| ())
}

/// The benchmarks of one `target/criterion` folder, which are one run.
#[derive(Default)]
pub struct CriterionFolder(Results);

/// What a `benchmark.json` says.
pub struct CriterionName {
    name: String,
    /// How many folders lie between Criterion's own and the baseline's.
    pub depth: usize,
}

impl CriterionName {
    /// None for another program's `benchmark.json`.
    pub fn read(bytes: &[u8]) -> Option<Result<Self, Fault>> {
        let content = Content::new(bytes);
        (json::has_keys(&content, &["group_id"]) == Match::Certain).then(|| {
            let file = json::parse(&content)?;
            let parts = ["group_id", "function_id", "value_str"].map(|key| file[key].as_str());
            let parts: Vec<_> = parts.into_iter().flatten().collect();
            let name = file["full_id"].as_str().map_or_else(|| parts.join("/"), String::from);
            let depth = file["directory_name"]
                .as_str()
                .map_or(parts.len(), |folder| folder.split('/').count());
            Ok(Self { name, depth })
        })
    }
}

impl CriterionFolder {
    /// `sample` is the `sample.json` beside the name.
    pub fn add(&mut self, name: &CriterionName, sample: &[u8]) -> Result<(), Fault> {
        let file = json::parse(&Content::new(sample))?;
        // Old versions write the two lists alone.
        let (iterations, totals) =
            if file.is_array() { (&file[0], &file[1]) } else { (&file["iters"], &file["times"]) };
        add_batches(&mut self.0, &named(&name.name), "ns", iterations, totals).map_err(Fault::new)
    }

    pub fn finish(self) -> Result<(&'static Format, Parsed), Fault> {
        Ok((&FORMAT, self.0.finish(|_| ())?))
    }
}
