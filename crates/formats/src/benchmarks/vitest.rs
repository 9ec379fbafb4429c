//! `vitest bench --outputJson`, and the JSON reporter of versions before 1.6.

use driftbook_model::Signal;

use super::{Metric, Results, named};
use crate::{Content, Fault, Format, Parsed, json};

pub const FORMAT: Format = Format {
    name: "vitest",
    title: "Vitest's benchmark JSON",
    signal: Signal::Benchmark,
    recognise: |content| {
        json::has_keys(content, &["filepath", "groups", "benchmarks"])
            .max(json::has_keys(content, &["testResults", "hz", "rme"]))
    },
    parse,
};

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let (document, mut results) = (json::open(content)?, Results::default());
    let file = document.root().fields();
    // A group's name starts with its file, from the project's root.
    let groups = file.get("files").items().flat_map(|own| own.field("groups").items());
    let groups = groups.map(json::Part::fields).map(|group| {
        (group.value("fullName").as_str().unwrap_or_default().to_owned(), group.get("benchmarks"))
    });
    let reported = file.get("testResults").fields();
    for (group, benchmarks) in groups.chain(reported.iter().map(|(name, own)| (name.into(), own))) {
        for (index, result) in benchmarks.items().enumerate() {
            let result = result.fields().without(&["samples"]);
            let name = json::text(&result, "name", &group, index)?;
            let name = if group.is_empty() { name.into() } else { format!("{group} > {name}") };
            let benchmark = results.numbered(named(&name));
            // Its median is a multiple of the timer's tick, which hides changes in a fast benchmark.
            match (&result["mean"], json::number(&result["mean"])) {
                (_, Some(mean)) => results.summary(&benchmark, &Metric::of_unit("ms"), mean),
                (mean, _) if mean.is_null() => results.leave_out(&benchmark, "that failed"),
                _ => return Err(Fault::at(name, "its mean is not a number")),
            }
        }
    }
    results.finish(|_| ())
}
