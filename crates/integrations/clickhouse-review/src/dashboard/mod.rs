//! The dashboard's JSON. Any field may be absent or new, so only a reply with none of what was asked for fails.

#[cfg(feature = "client")]
mod client;
mod coverage;
mod links;
mod rows;
mod shards;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use crate::perf_ci::{ChangePoint, Frame, History, Known, PrRun};
#[cfg(feature = "client")]
pub use client::PerfCi;
pub use coverage::coverage;
use driftbook_model::{Digest, Time};
pub use links::{Link, links};
pub use rows::rows;
use serde_json::Value;
pub use shards::{Shard, last_commit, shards};

use driftbook_formats::{finite_number, items};

fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn words(value: &Value) -> String {
    text(value).unwrap_or_default()
}

fn number(value: &Value) -> Option<f64> {
    finite_number(text(value)?.trim())
}

fn time(value: &Value) -> Option<Time> {
    // Milliseconds, where seconds would be beyond the year 5000.
    match number(value) {
        Some(millis) if millis > 1e11 => Time::from_micros((millis * 1e3) as i64),
        _ => text(value)?.parse().ok(),
    }
}

/// An empty list may come as null.
fn expect_list(reply: &Value, names: &[&str]) -> Known<()> {
    let lists: Vec<_> = names.iter().filter_map(|name| reply.get(name)).collect();
    let fits = !lists.is_empty() && lists.iter().all(|list| list.is_array() || list.is_null());
    fits.then_some(()).ok_or_else(|| {
        format!("the reply has an unexpected shape: it has no list {}", names.join(" or "))
    })
}

/// The search is by text, so it also finds other pull requests. Newest first.
pub fn runs(reply: &Value, pr: u64) -> Known<Vec<PrRun>> {
    expect_list(reply, &["items"])?;
    let own = items(&reply["items"])
        .iter()
        .filter(|item| number(&item["identity"]["prNumber"]) == Some(pr as f64));
    let run = |item: &Value| {
        let identity = &item["identity"];
        Some(PrRun {
            run_id: text(&identity["runId"])?,
            old_sha: text(&identity["oldSha"]),
            new_sha: text(&identity["newSha"]),
            time: time(&identity["runTime"]),
            arches: items(&item["arches"]).iter().filter_map(text).collect(),
        })
    };
    let mut seen = BTreeSet::new();
    let mut runs: Vec<_> =
        own.filter_map(run).filter(|run| seen.insert(run.run_id.clone())).collect();
    if runs.iter().all(|run| run.time.is_some()) {
        runs.sort_by_key(|run| Reverse(run.time));
    }
    Ok(runs)
}

/// What the list says of how far a run has come. A run keeps its id while its shards upload, and when it is run again.
pub struct Progress {
    /// It changes with anything that the list says of the run.
    pub version: String,
    pub reports: Option<usize>,
}

/// By the run's id.
pub fn progress(reply: &Value) -> BTreeMap<String, Progress> {
    let mut all = BTreeMap::<String, Progress>::new();
    for item in items(&reply["items"]) {
        let own = all
            .entry(words(&item["identity"]["runId"]))
            .or_insert(Progress { version: String::new(), reports: None });
        own.version = Digest::of("listed run").and(&own.version).and(item.to_string()).id();
        own.reports = own.reports.max(number(&item["reportCount"]).map(|count| count as usize));
    }
    all
}

pub fn query_text(reply: &Value) -> Option<String> {
    text(&reply["queryText"]).or(text(&reply["queryDisplayName"]))
}

/// `list` is `centerTrend` for a history and `points` for a trend, whose `selectedRunPoint` is only a marker.
pub fn history(reply: &Value, list: &str) -> Known<History> {
    expect_list(reply, &[list])?;
    let point = |point: &Value| Some((time(&point["time"])?, number(&point["value"])?));
    let mut points: Vec<_> = items(&reply[list]).iter().filter_map(point).collect();
    points.retain(|&(time, value)| {
        value != 0.0 || Some(time) != self::time(&reply["selectedRunPoint"]["time"])
    });
    points.sort_by_key(|&(time, _)| time);
    Ok(History {
        points,
        change_points: distinct_changes(&reply["changePoints"], "causalSha"),
        period_comparisons: distinct_changes(&reply["periodComparisons"], "leadingSha"),
    })
}

/// Oldest first. `commit` is the field that names one.
fn distinct_changes(list: &Value, commit: &str) -> Vec<ChangePoint> {
    let mut changes = Vec::<ChangePoint>::new();
    for item in items(list) {
        let change = ChangePoint {
            time: time(&item["time"]),
            direction: words(&item["direction"]),
            commit: words(&item[commit]),
            magnitude: number(&item["magnitude"]),
            disparity: number(&item["disparity"]),
            trust: words(&item["trustLabel"]),
        };
        if !changes
            .iter()
            .any(|seen| *seen == ChangePoint { trust: seen.trust.clone(), ..change.clone() })
        {
            changes.push(change);
        }
    }
    changes.sort_by_key(|change| change.time);
    changes
}

const NO_FRAMES: &str = "there are no frames";

pub fn frames(reply: &Value) -> Known<Vec<Frame>> {
    expect_list(reply, &["frames"])?;
    let frame = |frame: &Value| {
        let [baseline, candidate] =
            ["baselineSamples", "candidateSamples"].map(|side| number(&frame[side]).unwrap_or(0.0));
        Some(Frame { stack: text(&frame["stack"])?, baseline, candidate })
    };
    let frames: Vec<_> = items(&reply["frames"]).iter().filter_map(frame).collect();
    if frames.is_empty() { Err(NO_FRAMES.into()) } else { Ok(frames) }
}

/// Each stack of one side, with its weight.
pub fn collapsed(reply: &Value) -> Known<Vec<(String, f64)>> {
    let folded = reply["collapsed"]
        .as_str()
        .ok_or("the reply has an unexpected shape: it has no collapsed stacks")?;
    let stack = |line: &str| {
        line.trim_end()
            .rsplit_once([' ', '\t'])
            .and_then(|(stack, weight)| Some((stack.into(), finite_number(weight)?)))
    };
    let stacks: Option<Vec<_>> =
        folded.lines().filter(|line| !line.trim().is_empty()).map(stack).collect();
    let stacks = stacks.ok_or("a stack does not end in a count")?;
    if stacks.is_empty() { Err(NO_FRAMES.into()) } else { Ok(stacks) }
}
