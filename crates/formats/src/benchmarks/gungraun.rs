//! What Gungraun prints, as did iai-callgrind and Iai before it.

use driftbook_model::{Benchmark, Signal};

use super::{Metric, Results, cargo, fit_of_log, named};
use crate::{Content, Format, Match, finite_number, units};

pub const FORMAT: Format = Format {
    name: "gungraun",
    title: "Gungraun's and iai-callgrind's printed output",
    signal: Signal::Benchmark,
    recognise,
    parse: cargo::parse,
};

const TOOLS: [&str; 7] = ["CALLGRIND", "CACHEGRIND", "DHAT", "MEMCHECK", "HELGRIND", "DRD", "PERF"];
/// What Iai and early versions print, without the earlier run's value after a bar.
const EARLY_LABELS: [&str; 10] = [
    "Instructions",
    "L1 Accesses",
    "L2 Accesses",
    "RAM Accesses",
    "L1 Data Hits",
    "L1 Hits",
    "L2 Hits",
    "RAM Hits",
    "Total read+write",
    "Estimated Cycles",
];

fn recognise(content: &Content) -> Match {
    let has =
        |label| fit_of_log(content, label, |own| own.starts_with(label) && count(own).is_some());
    let is_compared =
        || fit_of_log(content, "|", |line| line.contains('|') && count(line).is_some());
    // One label is no proof: other reports count instructions too.
    match has("Instructions:").max(fit_of_log(content, "======= ", |line| tool(line).is_some())) {
        Match::No => Match::No,
        fit => fit.min(has("Estimated Cycles:").max(is_compared())),
    }
}

fn tool(line: &str) -> Option<&str> {
    Some(line.strip_prefix("=======")?.trim_matches(['=', ' '])).filter(|own| TOOLS.contains(own))
}

/// Of `Instructions:  1802|1790  (+0.67%)`, where the second is the earlier run's.
fn count(line: &str) -> Option<(&str, f64)> {
    let (label, figures) = line.split_once(": ")?;
    let value = match figures.split_once('|') {
        Some((value, earlier)) => earlier.contains('(').then_some(value)?,
        None => figures.split('(').next().filter(|_| EARLY_LABELS.contains(&label))?,
    };
    Some((label, finite_number(value.trim())?))
}

fn is_identifier(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}

/// `file::group::function id` of a heading, and how many parts its path has. The arguments after the id are left
/// out, since they are cut to fit.
fn heading(line: &str) -> Option<(Benchmark, usize)> {
    let (path, rest) = line.split_once(' ').unwrap_or((line, ""));
    let parts = path.split("::").count();
    if !path.split("::").all(is_identifier) || parts == 1 && !rest.is_empty() {
        return None;
    }
    let id = rest.split(':').next().filter(|id| is_identifier(id));
    Some((named(&id.map_or(path.into(), |id| format!("{path} {id}"))), parts))
}

fn metric(tool: &str, label: &str) -> Metric {
    let (label, unit) = units::split(label);
    // The last level of the cache was once called L2.
    let label = label.to_lowercase().replace("l2 hits", "ll hits");
    let unit = match label.rsplit(' ').next() {
        _ if !unit.is_empty() => unit,
        Some(unit @ ("instructions" | "cycles" | "bytes")) => unit,
        Some("rate") => "%",
        _ => "",
    };
    // More hits in a cache come from more work, or from fewer misses.
    let is_unclear =
        (label.starts_with("l1 ") || label.starts_with("l2 ") || label.starts_with("ll "))
            && !label.contains("miss");
    let name =
        if tool == TOOLS[0] { label.clone() } else { format!("{} {label}", tool.to_lowercase()) };
    Metric::of_unit(unit).named(&name).better((!is_unclear).then_some(false))
}

pub(super) fn add(content: &Content, results: &mut Results) {
    if recognise(content) == Match::No {
        return;
    }
    let (mut current, mut has_counts) = (None::<(Benchmark, usize)>, false);
    let (mut running, mut is_total) = (TOOLS[0], true);
    for (_, line) in content.lines() {
        if let Some(own) = tool(line) {
            (running, is_total) = (own, true);
        } else if line.starts_with("## ") || line.starts_with("Comparison with ") {
            // The counts of one thread or process, and those of two benchmarks side by side, repeat others.
            is_total = line == "## Total";
        } else if let Some((label, value)) = count(line) {
            if let Some((benchmark, _)) = current.as_ref().filter(|_| is_total) {
                // The simulated caches depend on where the program and its data were loaded.
                let is_exact = label == "Instructions" && running.ends_with("GRIND");
                let add = if is_exact { Results::exact } else { Results::summary };
                add(results, benchmark, &metric(running, label), value);
            }
            has_counts = true;
        } else if let Some((benchmark, parts)) = heading(line) {
            // Arguments and the benchmark's own output may follow a heading, and look like a shorter one.
            if has_counts || current.as_ref().is_none_or(|(_, own)| parts >= *own.min(&3)) {
                (current, has_counts) = (Some((benchmark, parts)), false);
                (running, is_total) = (TOOLS[0], true);
            }
        }
    }
}
