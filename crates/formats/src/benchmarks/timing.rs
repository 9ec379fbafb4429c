//! The record that Driftbook keeps of a command that it has timed itself.

use driftbook_model::Signal;

use super::{Metric, Results, named};
use crate::{Content, Fault, Format, Parsed, json};

pub const FORMAT: Format = Format {
    name: "timing",
    title: "Driftbook's timing of a command",
    signal: Signal::Benchmark,
    recognise: |content| json::has_keys(content, &["timed_command", "seconds"]),
    parse,
};

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let (file, mut results) = (json::parse(content)?, Results::default());
    let name = file["timed_command"].as_str();
    let benchmark = named(name.ok_or_else(|| Fault::at("timed_command", "it is not text"))?);
    for (key, metric) in [
        ("seconds", Metric::of_unit("s")),
        ("cpu_seconds", Metric::of_unit("s").named("cpu_time")),
        ("peak_bytes", Metric::of_unit("B").named("memory")),
    ] {
        let value = file[key].as_f64().ok_or_else(|| Fault::at(key, "it is not a number"))?;
        results.samples(&benchmark, &metric, [value]);
    }
    results.finish(|_| ())
}
