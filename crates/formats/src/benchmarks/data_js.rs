//! The history that github-action-benchmark publishes. It is read as JSON, and never run.

use std::collections::{HashMap, HashSet};

use driftbook_model::{Benchmark, Commit, Measurements, Signal, Time};
use serde_json::Value;

use super::{Metric, Results, go};
use crate::{Content, Fault, Format, Match, Parsed, ParsedRun, finite_number, json};

const PREFIX: &str = "window.BENCHMARK_DATA";

pub const FORMAT: Format = Format {
    name: "data-js",
    title: "github-action-benchmark data.js",
    signal: Signal::Benchmark,
    recognise: |content| {
        Match::when(content.text().trim_start().starts_with(PREFIX))
            .max(json::has_keys(content, &["lastUpdate", "entries"]))
    },
    parse,
};

fn add(results: &mut Results, benchmark: Benchmark, tool: &str, bench: &Value) -> Option<()> {
    if tool == "googlecpp" && ["_stddev", "_cv"].iter().any(|end| benchmark.name.ends_with(end)) {
        results.leave_out(&benchmark, "that tell the spread of another");
        return Some(());
    }
    // The user chose a custom tool's direction. Any other tool has one for all its units, which may be wrong.
    let metric = |unit: &str| match tool {
        "customBiggerIsBetter" => Metric::of_unit(unit).better(Some(true)),
        "customSmallerIsBetter" => Metric::of_unit(unit).better(Some(false)),
        _ => Metric::of_unit(unit).or_better(["benchmarkjs", "pytest"].contains(&tool)),
    };
    let unit = bench["unit"].as_str().unwrap_or_default();
    // Of a Go line with several metrics, the unit is all that follows the first value.
    let (unit, rest) = if tool == "go" {
        unit.split_once(char::is_whitespace).unwrap_or((unit, ""))
    } else {
        (unit, "")
    };
    let value = if bench["value"].is_null() { f64::NAN } else { json::number(&bench["value"])? };
    results.summary(&benchmark, &metric(unit), value);
    for pair in rest.split_whitespace().collect::<Vec<_>>().chunks_exact(2) {
        results.summary(&benchmark, &metric(pair[1]), finite_number(pair[0])?);
    }
    Some(())
}

fn commit(given: &Value) -> Option<Commit> {
    let parent =
        |parent: &Value| [parent, &parent["sha"], &parent["id"]].into_iter().find_map(json::word);
    Some(Commit {
        id: json::word(&given["id"])?,
        parents: given["parents"].as_array().and_then(|all| all.iter().map(parent).collect()),
        time: json::time(&given["timestamp"]),
        subject: given["message"].as_str().and_then(Commit::subject_of),
        author: ["name", "username"].iter().find_map(|key| json::word(&given["author"][key])),
        url: json::word(&given["url"]),
    })
}

/// The action moves the `-4` of a Go benchmark's name to a note, as `4 procs`.
fn procs(bench: &Value) -> Option<u32> {
    bench["extra"].as_str()?.lines().find_map(|line| line.strip_suffix(" procs")?.parse().ok())
}

fn go_cores(entry: &Value) -> Option<u32> {
    go::cores(json::items(&entry["benches"]).iter().map(procs)).filter(|_| entry["tool"] == "go")
}

/// The names that `go test -cpu 1,2,4` ran with several numbers of CPUs. Go prints no number for one.
fn varied_names(entry: &Value) -> HashSet<&str> {
    let mut first = HashMap::new();
    let benches = json::items(&entry["benches"]).iter().filter(|_| entry["tool"] == "go");
    let runs =
        benches.filter_map(|bench| Some((bench["name"].as_str()?, procs(bench).unwrap_or(1))));
    runs.filter(|(name, procs)| first.entry(*name).or_insert(*procs) != procs)
        .map(|run| run.0)
        .collect()
}

/// Only a name that needs its number of CPUs gets it back, so a history goes on when its runner grows.
fn name(bench: &Value, varied: &HashSet<&str>) -> Option<String> {
    let name = bench["name"].as_str()?;
    if !varied.contains(name) {
        return Some(name.into());
    }
    // The action may add a package or a unit, after a space.
    let (own, added) = name.split_at(name.find(' ').unwrap_or(name.len()));
    Some(format!("{own}-{}{added}", procs(bench).unwrap_or(1)))
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let text = content.text().trim_end().trim_end_matches(';');
    let start = if text.trim_start().starts_with(PREFIX) {
        text.find('=').map_or(0, |sign| sign + 1)
    } else {
        0
    };
    let document = json::open_from(text, start)?;
    let file = document.root().fields();
    let url = file.value("repoUrl");
    let repository = url.as_str().and_then(|url| url.splitn(4, '/').nth(3));
    let (mut results, mut runs) = (Results::default(), Vec::new());
    for (suite, entries) in file.get("entries").fields().iter() {
        for (index, entry) in entries.values().enumerate() {
            let entry = &entry;
            let fault =
                |cause: &str| Fault::at(format_args!("run {} of {suite:?}", index + 1), cause);
            let (tool, varied) = (entry["tool"].as_str().unwrap_or_default(), varied_names(entry));
            for bench in json::items(&entry["benches"]) {
                name(bench, &varied)
                    .map(|name| Benchmark { scope: suite.into(), name })
                    .and_then(|benchmark| add(&mut results, benchmark, tool, bench))
                    .ok_or_else(|| {
                        fault("a benchmark lacks its name, or its value is not a number")
                    })?;
            }
            let Some(mut run) = results.take_run() else { continue };
            let recorded = entry["date"]
                .as_i64()
                .and_then(|millis| Time::from_micros(millis.checked_mul(1000)?));
            run.metadata.commit = json::word(&entry["commit"]["id"]);
            run.metadata.commit_time = json::time(&entry["commit"]["timestamp"]);
            run.metadata.time =
                Some(recorded.or(run.metadata.commit_time).ok_or_else(|| fault("it has no date"))?);
            run.metadata.url = json::word(&entry["commit"]["url"]);
            run.commit = commit(&entry["commit"]);
            run.machine.cores = go_cores(entry);
            run.tag("repo", &repository.into());
            run.is_of_history = true;
            runs.push(run);
        }
    }
    let warning = namesakes(&runs);
    let mut parsed = results.with_runs(runs)?;
    parsed.warnings.extend(warning);
    Ok(parsed)
}

/// A name that comes twice in a run is most often a repetition, but two Go packages can share one.
fn namesakes(runs: &[ParsedRun]) -> Option<String> {
    const FAR_APART: f64 = 2.0;
    let mut far = runs.iter().filter_map(|run| {
        let Measurements::Benchmarks(all) = &run.data else { return None };
        all.iter().find(|series| {
            let least = series.values.iter().copied().fold(f64::INFINITY, f64::min);
            least > 0.0 && series.values.iter().any(|value| *value > FAR_APART * least)
        })
    });
    let first = &far.next()?.measure.benchmark;
    (2 * (far.count() + 1) > runs.len()).then(|| {
        format!("most runs have one name, such as {first}, with values far apart; if those are two benchmarks, they count as one")
    })
}
