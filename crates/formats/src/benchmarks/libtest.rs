//! The text that `cargo bench` prints, and Criterion's `--output-format bencher`.

use std::collections::{HashMap, HashSet};

use driftbook_model::{Benchmark, Signal};

use super::{Metric, Results, named};
use crate::{Content, Fault, Format, Match, Parsed, excerpt, finite_number};

pub const FORMAT: Format = Format {
    name: "libtest",
    title: "libtest bench text",
    signal: Signal::Benchmark,
    recognise: |content| {
        Match::when(
            content.mentions("bench:")
                && content.lines().any(|(_, line)| test_line(line).is_some())
                && content.lines().any(|(_, line)| {
                    figures(test_line(line).map_or(line, |(_, rest)| rest)).is_some()
                }),
        )
    },
    parse,
};

/// The name, and what follows the dots.
fn test_line(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line.strip_prefix("test ")?.split_once(" ...")?;
    Some((name.trim(), rest.trim()))
}

fn figures(text: &str) -> Option<&str> {
    text.strip_prefix("bench:")
}

/// A comma is only ever a thousands mark here.
fn number(text: &str) -> Option<f64> {
    let whole = text.split('.').next()?;
    whole
        .split(',')
        .skip(1)
        .all(|group| group.len() == 3)
        .then(|| finite_number(&text.replace(',', "")))?
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let (mut results, mut waiting) = (Results::default(), None);
    let (mut binary, mut found) = ("", Vec::new());
    for (line_number, line) in content.lines() {
        if let Some(running) = line.strip_prefix("Running ") {
            binary = running.split(" (").next().unwrap_or(running).trim_start_matches("unittests ");
        }
        // A benchmark that prints pushes its figures to a later line.
        let (name, rest) =
            test_line(line).map_or((waiting, line), |(name, rest)| (Some(name), rest));
        waiting = name;
        let Some(name) = name else { continue };
        if let Some(figures) = figures(rest) {
            let words: Vec<_> = figures.split_whitespace().collect();
            let (value, unit) = match words[..] {
                [value, unit, ..] if unit.ends_with("/iter") => {
                    number(value).map(|value| (value, unit))
                }
                _ => None,
            }
            .ok_or_else(|| {
                Fault::on_line(
                    line_number,
                    format!("{} is not a number and its unit", excerpt(figures.trim())),
                )
                .help("a result reads: test name ... bench: 3,215 ns/iter (+/- 356)")
            })?;
            found.push((binary, name, Metric::of_unit(unit).or_better(false), value));
            if let [.., "=", rate, unit] = words[..] {
                found.extend(number(rate).map(|rate| (binary, name, Metric::of_unit(unit), rate)));
            }
            waiting = None;
        } else if rest == "FAILED" {
            results.leave_out(&named(name), "that failed");
            waiting = None;
        }
    }
    let mut binaries = HashMap::<_, HashSet<_>>::new();
    for (binary, name, ..) in &found {
        binaries.entry(name).or_default().insert(binary);
    }
    for (binary, name, metric, value) in &found {
        // Two binaries may each have a benchmark of this name. A path with a hash names no binary twice.
        let has_namesake = binaries[name].len() > 1;
        let scope = if has_namesake {
            binary
                .rsplit_once('-')
                .filter(|(_, hash)| hash.len() == 16)
                .map_or(*binary, |(stem, _)| stem)
        } else {
            ""
        };
        results.summary(&Benchmark { scope: scope.into(), ..named(name) }, metric, *value);
    }
    results.finish(|_| ())
}
