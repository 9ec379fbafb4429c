//! The table that Google Benchmark prints.

use driftbook_model::Signal;

use super::{
    Metric, Results, fit_of_log,
    google::{self, Row},
    named,
};
use crate::{Content, Fault, Format, Parsed};

pub const FORMAT: Format = Format {
    name: "google-text",
    title: "Google Benchmark's printed table",
    signal: Signal::Benchmark,
    recognise: |content| fit_of_log(content, "Iterations", |line| header(line).is_some()),
    parse,
};

/// The names of the counters that have columns of their own.
fn header(line: &str) -> Option<Vec<&str>> {
    let mut words = line.split_whitespace();
    let is_header = words.by_ref().take(4).eq(["Benchmark", "Time", "CPU", "Iterations"]);
    is_header.then(|| words.filter(|word| *word != "UserCounters...").collect())
}

/// A comma is the decimal mark of a program that sets its locale. Thousands are never grouped.
fn number(word: &str) -> Option<f64> {
    word.replace(',', ".").parse().ok()
}

/// As `2.5k`, `405.6Mi/s`, or `75.2ns` for a rate that is inverted.
fn counter(name: &str, printed: &str) -> Option<(Metric, f64)> {
    let scaled = printed.strip_suffix("/s").or(printed.strip_suffix('s')).unwrap_or(printed);
    let value = number(scaled).or_else(|| {
        // Before version 1.8, powers of 1024 had no `i`.
        let base = if scaled.ends_with('i') || name == "bytes_per_second" { 1024.0 } else { 1e3 };
        let mut letters = scaled.trim_end_matches('i').chars();
        let (prefix, value) = (letters.next_back()?, number(letters.as_str())?);
        let power = |prefixes: &str| prefixes.find(prefix).map(|at| at as i32 + 1);
        match (power("kMGTPEZY").or(power("K")), power("munpfazy")) {
            (Some(power), _) => Some(value * f64::powi(base, power)),
            (_, power) => Some(value / f64::powi(1e3, power?)),
        }
    })?;
    Some((google::counter(name), value))
}

/// Old versions print these two rates without a name, as in `705.8MB/s 176.4M items/s`. Both count in powers of 1024.
fn unnamed_rate(word: &str, next: Option<&&str>) -> Option<(Metric, f64)> {
    let (name, amount) = match word.strip_suffix("B/s") {
        Some(amount) => ("bytes_per_second", amount),
        None => next.filter(|next| **next == "items/s").map(|_| ("items_per_second", word))?,
    };
    counter(name, &format!("{amount}i")).or_else(|| counter(name, amount))
}

/// With its iterations. A name may have spaces, and a label may follow the counters.
fn row<'a>(line: &'a str, columns: &[&str]) -> Option<(Row, &'a str)> {
    let words: Vec<_> = line.split_whitespace().collect();
    let time = |value: &str, unit: &str| {
        let is_time = ["ns", "us", "ms", "s"].contains(&unit);
        is_time.then(|| Some((Metric::of_unit(unit), number(value)?)))?
    };
    let (at, real, (cpu, cpu_value)) = (1..words.len()).find_map(|at| match words[at..] {
        [real, unit, cpu, cpu_unit, iterations, ..] if iterations.parse::<u64>().is_ok() => {
            Some((at, time(real, unit)?, time(cpu, cpu_unit)?))
        }
        _ => None,
    })?;
    let rest = &words[at + 5..];
    let rates = (0..rest.len()).filter_map(|at| unnamed_rate(rest[at], rest.get(at + 1)));
    let rest = rest.iter().copied();
    let counters: Vec<_> = match columns {
        [] => rest.map_while(|word| word.rsplit_once('=')).collect(),
        _ => columns.iter().copied().zip(rest).collect(),
    };
    let counters = counters.into_iter().filter_map(|(name, printed)| counter(name, printed));
    let counters = counters.chain(rates);
    let numbers = [real, (cpu.named("cpu_time"), cpu_value)].into_iter().chain(counters).collect();
    Some((Row { name: words[..at].join(" "), aggregate: None, numbers }, words[at + 4]))
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let (mut results, mut rows, mut columns) = (Results::default(), Vec::new(), Vec::new());
    for (_, line) in content.lines() {
        let failure = line.split_once(" ERROR OCCURRED: '").or(line.split_once(" SKIPPED: '"));
        if let Some(own) = header(line) {
            columns = own;
        } else if let Some((name, _)) = failure {
            results.leave_out(&named(name.trim()), google::FAILED);
        } else {
            rows.extend(row(line, &columns));
        }
    }
    google::add(&mut results, google::mark_aggregates(rows));
    results.finish(|run| google::describe_from_preamble(run, content))
}
