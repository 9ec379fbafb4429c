//! pytest-benchmark's JSON.

use driftbook_model::{Machine, Signal};

use super::{Metric, Results, minor_version, named};
use crate::{Content, Fault, Format, Parsed, json};

pub const FORMAT: Format = Format {
    name: "pytest",
    title: "pytest-benchmark JSON",
    signal: Signal::Benchmark,
    recognise: |content| {
        json::has_keys(content, &["machine_info", "commit_info"])
            .max(json::has_keys(content, &["benchmarks", "fullname", "stats"]))
    },
    parse,
};

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let (document, mut results, seconds) =
        (json::open(content)?, Results::default(), Metric::of_unit("s"));
    let file = document.root().fields();
    for (index, result) in file.get("benchmarks").values().enumerate() {
        let (benchmark, stats) =
            (named(json::text(&result, "fullname", "benchmarks", index)?), &result["stats"]);
        match json::numbers(&stats["data"])
            .filter(|data| !data.is_empty() && Some(data.len()) == json::index(&stats["rounds"]))
        {
            Some(data) => results.samples(&benchmark, &seconds, data),
            None => {
                let median = json::number(&stats["median"]);
                let median = median.ok_or_else(|| {
                    Fault::at(
                        format_args!("benchmarks[{index}]"),
                        "stats.median is missing, or not a number",
                    )
                })?;
                results.summary(&benchmark, &seconds, median);
            }
        }
    }
    let (machine, commit) = (file.value("machine_info"), file.value("commit_info"));
    let mut parsed = results.finish(|run| {
        // Outside a repository the id is "unversioned" or "unknown", and off a branch that is "(detached head)".
        run.metadata.commit = json::word(&commit["id"]).filter(|id| !id.starts_with("un"));
        run.metadata.branch =
            json::word(&commit["branch"]).filter(|branch| !branch.starts_with('('));
        run.metadata.commit_time = json::time(&commit["time"]);
        run.metadata.time = json::time(&file.value("datetime"));
        run.machine = Machine {
            // Old versions call it `brand`.
            cpu: (["brand_raw", "brand"].iter())
                .find_map(|key| json::word(&machine["cpu"][key]).filter(|cpu| cpu != "unknown")),
            cores: json::cores(&machine["cpu"]["count"]),
            system: machine["system"].as_str().and_then(Machine::system_named),
            host: json::word(&machine["node"]),
        };
        run.tag("host", &machine["node"]);
        run.tag("arch", &machine["machine"]);
        run.tag("cpu", &machine["cpu"]["brand_raw"]);
        let version = machine["python_version"].as_str().map(minor_version);
        run.tag("python", &version.into());
    })?;
    parsed.warnings.extend(
        (commit["dirty"] == true)
            .then(|| "it was measured with changes that its commit lacks".into()),
    );
    Ok(parsed)
}
