//! What Criterion.rs prints.

use std::collections::{HashMap, HashSet};

use driftbook_model::{Benchmark, Signal};

use super::{Metric, Results, cargo, fit_of_log, named};
use crate::{Content, Fault, Format, excerpt, finite_number};

pub const FORMAT: Format = Format {
    name: "criterion-text",
    title: "Criterion's printed output",
    signal: Signal::Benchmark,
    recognise: |content| {
        fit_of_log(content, "time: ", |line| split(line).and_then(|own| estimate(own.1)).is_some())
    },
    parse: cargo::parse,
};

/// The name, which is empty where it is too long for the line, and what follows `time: [`.
fn split(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line.rsplit_once("time: ")?;
    let interval = rest.trim_start().strip_prefix('[')?;
    // The change since the last run has the same label.
    (name.trim_end().len() < name.len().max(1) && !interval.contains('%'))
        .then(|| (name.trim(), interval))
}

/// The middle of `1.49 µs 1.50 µs 1.51 µs]`. Each of the three has a unit of its own.
fn estimate(interval: &str) -> Option<(f64, &str)> {
    let words: Vec<_> = interval.split_once(']')?.0.split_whitespace().collect();
    let [low, _, value, unit, high, _] = words[..] else { return None };
    Some((finite_number(low).and(finite_number(high)).and(finite_number(value))?, unit))
}

/// `cart` of `Running benches/cart.rs (target/release/deps/cart-7af4faae266feb63)`.
fn binary(line: &str) -> Option<&str> {
    let (_, file) = line.strip_prefix("Running ")?.rsplit_once(['/', '\\'])?;
    Some(file.rsplit_once('-')?.0)
}

pub(super) fn add(content: &Content, results: &mut Results) -> Result<(), Fault> {
    let (mut running, mut before) = ("", "");
    let (mut started, mut found) = (Vec::new(), Vec::new());
    for (number, line) in content.lines() {
        running = binary(line).unwrap_or(running);
        let progress = line.strip_prefix("Benchmarking ");
        if let Some((name, interval)) = split(line) {
            let name = if name.is_empty() { before } else { name };
            match estimate(interval) {
                Some((value, unit)) if !name.is_empty() => found.push((running, name, value, unit)),
                // Other output may have this label too, but not Criterion's three spaces.
                _ if !line.contains("time:   [") => (),
                _ => {
                    let cause = format!("{} is not a name and three times", excerpt(line));
                    return Err(Fault::on_line(number, cause)
                        .help("a result reads: name  time:   [1.49 µs 1.50 µs 1.51 µs]"));
                }
            }
            before = "";
        } else if let Some(progress) = progress {
            started.extend(progress.split_once(": Warming up for").map(|(name, _)| name));
        } else if !line.is_empty() {
            before = line;
        }
    }
    let mut binaries = HashMap::<_, HashSet<_>>::new();
    for (binary, name, ..) in &found {
        binaries.entry(*name).or_default().insert(binary);
    }
    for (binary, name, value, unit) in &found {
        let scope = if binaries[name].len() > 1 { binary } else { "" };
        let benchmark = Benchmark { scope: scope.into(), ..named(name) };
        results.summary(&benchmark, &Metric::of_unit(unit).or_better(false), *value);
    }
    for name in started.into_iter().filter(|name| !binaries.contains_key(name)) {
        results.leave_out(&named(name), "that did not finish");
    }
    Ok(())
}
