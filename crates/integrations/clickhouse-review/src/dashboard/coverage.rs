//! Which of a pull request's changed lines a test runs.

use crate::perf_ci::{Coverage, CoveredFile, Known};
use serde_json::Value;

use super::{expect_list, number, text, words};
use driftbook_formats::items;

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
