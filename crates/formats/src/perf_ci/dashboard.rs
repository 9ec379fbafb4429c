//! The dashboard's JSON. Any field may be absent or new, so only a reply with none of what was asked for fails.

use std::collections::BTreeSet;

use driftbook_model::{
    Time,
    perf_ci::{
        ChangePoint, Coverage, CoveredFile, Frame, History, Known, Module, PerfRow, PrRun, RowKey,
        Tier,
    },
};
use serde_json::Value;

use crate::json::items;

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
    crate::finite_number(text(value)?.trim())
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
        runs.sort_by_key(|run| std::cmp::Reverse(run.time));
    }
    Ok(runs)
}

/// The rows of every list in the reply. `about` fills in what a row leaves to its address.
/// Also gives how many rows of the `expected` lists cannot be read.
pub fn rows(reply: &Value, expected: &[&str], about: &RowKey) -> Known<(Vec<PerfRow>, usize)> {
    let lists = reply.as_object().ok_or("the reply has an unexpected shape: it is no object")?;
    if !expected.is_empty() {
        expect_list(reply, expected)?;
    }
    let (mut rows, mut unreadable) = (Vec::new(), 0);
    for (list, item) in lists
        .iter()
        .flat_map(|(list, value)| items(value).iter().map(move |item| (list.as_str(), item)))
    {
        match row(list, item, about) {
            Some(row) => rows.push(row),
            None => unreadable += usize::from(expected.contains(&list)),
        }
    }
    if rows.is_empty() && unreadable > 0 {
        return Err("the reply has an unexpected shape: none of its rows can be read".into());
    }
    Ok((rows, unreadable))
}

fn row(list: &str, item: &Value, about: &RowKey) -> Option<PerfRow> {
    let field = |name: &str, otherwise: &String| {
        text(&item[name]).or(Some(otherwise.clone())).filter(|value| !value.is_empty())
    };
    let query_index = number(&item["queryIndex"])
        .map(|index| index as u32)
        .or((!about.test.is_empty()).then_some(about.query_index))?;
    let key = RowKey {
        test: field("test", &about.test)?,
        query_index,
        metric: field("metric", &about.metric)?,
        arch: field("arch", &about.arch).unwrap_or_default(),
    };
    let (old, new, stated) =
        (number(&item["oldValue"]), number(&item["newValue"]), number(&item["diffPercent"]));
    // The scale is never guessed from the size. Where the values contradict it, they decide.
    let implied = old.zip(new).filter(|(old, _)| *old > 0.0).map(|(old, new)| new / old - 1.0);
    let agrees = |stated: &f64| {
        implied.is_none_or(|implied| (stated - implied).abs() <= 0.02 + 0.1 * implied.abs())
    };
    // No fraction describes a change from zero.
    let diff = stated.filter(agrees).or(implied).filter(|_| old != Some(0.0));
    let mut row = PerfRow {
        query: words(&item["queryDisplayName"]),
        is_slower: diff
            .filter(|diff| *diff != 0.0)
            .map_or(item["direction"] != "speedup" && list != "speedups", |diff| diff > 0.0),
        threshold: number(&item["statThreshold"]),
        is_unstable: list.starts_with("unstable"),
        tier: tier(&item["confidence"]),
        is_changed: false,
        contradicted_diff: stated.filter(|stated| !agrees(stated)),
        key,
        old,
        new,
        diff,
    };
    row.is_changed =
        ["slowdowns", "speedups", "changedMetrics"].contains(&list) || row.is_over_threshold();
    Some(row)
}

fn tier(confidence: &Value) -> Option<Tier> {
    let modules = items(&confidence["modules"]);
    let is_code =
        |word: &str| word.strip_prefix('M').is_some_and(|digits| digits.parse::<u8>().is_ok());
    let without_codes = |value: &Value| -> String {
        let named = |piece: &str| {
            let word = piece.trim_end_matches(|letter: char| !letter.is_alphanumeric());
            let module = modules.iter().find(|module| module["code"] == word && !word.is_empty());
            let title = module
                .and_then(|module| text(&module["title"]))
                .filter(|title| !title.contains(word));
            if module.is_none() && !is_code(word) {
                piece.into()
            } else {
                title.unwrap_or("a check".into()) + &piece[word.len()..]
            }
        };
        words(value).split_inclusive(|letter: char| !letter.is_alphanumeric()).map(named).collect()
    };
    let module = |module: &Value| Module {
        title: words(&module["title"])
            .replace(&words(&module["code"]), "")
            .trim_start_matches([' ', ':', '-', '.'])
            .into(),
        status: words(&module["status"]),
        interpretation: without_codes(&module["interpretation"]),
        facts: items(&module["rows"])
            .iter()
            .map(|fact| {
                format!("{}: {}", without_codes(&fact["label"]), without_codes(&fact["value"]))
            })
            .collect(),
    };
    let tier = text(&confidence["tier"]).filter(|tier| !tier.is_empty())?;
    Some(Tier {
        tier,
        reason: without_codes(&confidence["reason"]),
        modules: modules.iter().map(module).collect(),
    })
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
    let mut change_points = Vec::<ChangePoint>::new();
    for item in items(&reply["changePoints"]) {
        let change = ChangePoint {
            time: time(&item["time"]),
            direction: words(&item["direction"]),
            commit: words(&item["causalSha"]),
            magnitude: number(&item["magnitude"]),
            disparity: number(&item["disparity"]),
            trust: words(&item["trustLabel"]),
        };
        if !change_points
            .iter()
            .any(|seen| *seen == ChangePoint { trust: seen.trust.clone(), ..change.clone() })
        {
            change_points.push(change);
        }
    }
    change_points.sort_by_key(|change| change.time);
    Ok(History { points, change_points })
}

pub fn coverage(reply: &Value) -> Known<Coverage> {
    if reply["coverageAvailable"] == false {
        return Err(text(&reply["message"]).unwrap_or("not available".into()));
    }
    let stated = |name: &str| number(&reply["totals"][name]).map(|count| count as usize);
    if stated("intersectingFiles").is_none() {
        expect_list(reply, &["files"])?;
    }
    let file = |file: &Value| {
        let touched = file["patch"].as_str().map(touched_lines);
        let ranges: Option<Vec<_>> = file["coverageRanges"]
            .as_array()
            .and_then(|ranges| ranges.iter().map(line_range).collect());
        let is_run = |line: &&f64| {
            ranges.iter().flatten().any(|(first, last)| (first..=last).contains(line))
        };
        CoveredFile {
            path: words(&file["path"]),
            status: words(&file["status"]),
            touched_lines: touched.as_ref().map(Vec::len),
            covered_lines: touched
                .as_ref()
                .filter(|_| ranges.is_some())
                .map(|lines| lines.iter().filter(is_run).count()),
        }
    };
    let files: Vec<_> = items(&reply["files"]).iter().map(file).collect();
    Ok(Coverage {
        intersecting: stated("intersectingFiles").unwrap_or(files.len()),
        touched: stated("touchedFiles"),
        files,
    })
}

/// The new file's numbers of the lines that a unified diff adds.
fn touched_lines(patch: &str) -> Vec<f64> {
    let (mut lines, mut next) = (Vec::new(), None::<f64>);
    for line in patch.lines() {
        if let Some(hunk) = line.strip_prefix("@@") {
            next = hunk
                .split_once('+')
                .and_then(|(_, new)| new.split([',', ' ']).next()?.parse().ok());
        } else if let Some(number) = next.as_mut().filter(|_| !line.starts_with(['-', '\\'])) {
            lines.extend(line.starts_with('+').then_some(*number));
            *number += 1.0;
        }
    }
    lines
}

/// Its shape is not documented, so a pair, an object with a start and an end, and `3-9` are all read.
fn line_range(range: &Value) -> Option<(f64, f64)> {
    let named = |parts: [&str; 2]| {
        range
            .as_object()?
            .iter()
            .find(|(name, _)| parts.iter().any(|part| name.to_lowercase().contains(part)))
            .and_then(|(_, line)| number(line))
    };
    let written = || {
        range
            .as_str()?
            .split_once('-')
            .and_then(|(first, last)| first.parse().ok().zip(last.parse().ok()))
    };
    number(&range[0])
        .zip(number(&range[1]))
        .or(named(["start", "from"]).zip(named(["end", "to"])))
        .or_else(written)
        .or(number(range).map(|line| (line, line)))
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
            .and_then(|(stack, weight)| Some((stack.into(), crate::finite_number(weight)?)))
    };
    let stacks: Option<Vec<_>> =
        folded.lines().filter(|line| !line.trim().is_empty()).map(stack).collect();
    Some(stacks.ok_or("a stack does not end in a count")?)
        .filter(|stacks| !stacks.is_empty())
        .ok_or(NO_FRAMES.into())
}

/// One job of the performance comparison.
pub struct Shard {
    pub name: String,
    pub arch: Option<&'static str>,
    pub status: String,
    pub links: Vec<String>,
}

/// Those in a `result_pr.json`, at any depth, that were not skipped.
pub fn shards(result: &Value) -> Vec<Shard> {
    let (name, status) = (words(&result["name"]), words(&result["status"]));
    if !name.starts_with("Performance Comparison") {
        return items(&result["results"]).iter().flat_map(shards).collect();
    }
    fn links(result: &Value) -> Vec<String> {
        items(&result["links"])
            .iter()
            .filter_map(text)
            .chain(items(&result["results"]).iter().flat_map(links))
            .collect()
    }
    let arch = ["arm", "amd"].into_iter().find(|arch| name.contains(&format!("({arch}")));
    Vec::from_iter((!status.eq_ignore_ascii_case("skipped")).then(|| Shard {
        name,
        arch,
        status,
        links: links(result),
    }))
}

/// The newest in a `commits.json`.
pub fn last_commit(commits: &Value) -> Option<String> {
    text(&items(commits).last()?["sha"])
}
