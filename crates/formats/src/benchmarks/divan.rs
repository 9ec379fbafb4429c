//! The tree that Divan prints.

use driftbook_model::{Benchmark, Signal};

use super::{Metric, Results, cargo, fit_of_log, named};
use crate::{Content, Fault, Format, excerpt, finite_number};

pub const FORMAT: Format = Format {
    name: "divan",
    title: "Divan's printed output",
    signal: Signal::Benchmark,
    recognise: |content| fit_of_log(content, "│ slowest", |line| root(line).is_some()),
    parse: cargo::parse,
};

/// Each name holds those of its groups, so long or many would multiply.
const MAX_GROUPS_BYTES: usize = 4096;

/// A line's cells. The first has the name and the fastest time.
struct Row<'a> {
    first: &'a str,
    median: &'a str,
    samples: &'a str,
}

fn row(line: &str) -> Option<Row<'_>> {
    let cells: Vec<_> = line.rsplitn(6, '│').map(str::trim).collect();
    let [_, samples, _, median, _, first] = cells[..] else { return None };
    Some(Row { first: first.trim_start_matches(['│', ' ']), median, samples })
}

/// The name of the target, in the line of headings.
fn root(line: &str) -> Option<&str> {
    let row = row(line).filter(|row| row.median == "median")?;
    row.first.strip_suffix("fastest").map(str::trim)
}

/// How many of its groups have more members to come, whether it is the last of its own, and the rest of the line.
fn branch(line: &str) -> Option<(usize, bool, &str)> {
    let rest = line.trim_start_matches(['│', ' ']);
    let open = line[..line.len() - rest.len()].matches('│').count();
    let (corner, rest) = rest.split_once("─ ")?;
    ["├", "╰"].contains(&corner).then_some((open, corner == "╰", rest))
}

fn quantity(cell: &str) -> Option<(f64, &str)> {
    let (value, unit) = cell.split_once(' ').unwrap_or((cell, ""));
    Some((finite_number(value)?, unit.trim()))
}

fn time(cell: &str) -> Option<(Metric, f64)> {
    let (value, unit) = quantity(cell)?;
    let metric = Metric::of_unit(match unit {
        "m" => "min",
        "d" => "day",
        _ => unit,
    });
    metric.is_time().then_some((metric, value))
}

/// Under each label of the allocation profiler come a count and a size.
fn allocation(label: &str, cell: &str) -> Option<(Metric, f64)> {
    let (value, unit) = quantity(cell)?;
    let metric = match (label, unit) {
        ("alloc:", "") => Metric::of_unit("allocs/op"),
        ("alloc:", size) if size.ends_with('B') => Metric::of_unit(size).named("B/op"),
        ("max alloc:", size) if size.ends_with('B') => Metric::of_unit(size).named("memory"),
        _ => return None,
    };
    Some((metric, value))
}

pub(super) fn add(content: &Content, results: &mut Results) -> Result<(), Fault> {
    const UNFINISHED: &str = "that did not finish";
    // The target and the groups that are open, each with whether it is the last of its parent.
    let mut groups = Vec::<(&str, bool)>::new();
    let (mut waiting, mut measured, mut label) = (None::<Benchmark>, None, "");
    for (number, line) in content.lines() {
        let mut cells = row(line);
        if let Some(root) = root(line) {
            (groups, measured) = (vec![(root, true)], None);
            continue;
        } else if groups.is_empty() {
            continue;
        } else if let Some((open, is_last, rest)) = branch(line) {
            waiting.take().into_iter().for_each(|own| results.leave_out(&own, UNFINISHED));
            while groups.iter().filter(|(_, is_last)| !is_last).count() > open {
                groups.pop();
            }
            (cells, measured) = (row(rest), None);
            // At least two spaces follow a name, and then its times or what the benchmark printed.
            let name = match &cells {
                Some(row) if row.first.ends_with("(ignored)") => continue,
                Some(row) if row.median.is_empty() => {
                    groups.push((row.first, is_last));
                    if groups.iter().map(|own| own.0.len() + 2).sum::<usize>() > MAX_GROUPS_BYTES {
                        return Err(Fault::on_line(number, "the names of its groups are too long"));
                    }
                    continue;
                }
                Some(row) => row.first.rsplitn(3, ' ').last(),
                None => rest.trim().split("  ").next(),
            };
            let path = groups.iter().map(|(name, _)| *name).chain(name.map(str::trim));
            waiting = Some(named(&path.collect::<Vec<_>>().join("::")));
        }
        let Some(cells) = cells else { continue };
        if let Some(benchmark) = waiting.take_if(|_| !cells.samples.is_empty()) {
            let (metric, value) = time(cells.median).ok_or_else(|| {
                Fault::on_line(number, format!("{} is not a time", excerpt(cells.median)))
            })?;
            results.summary(&benchmark, &metric, value);
            (measured, label) = (Some(benchmark), "");
        } else if cells.first.ends_with(':') {
            label = cells.first;
        } else if let Some((benchmark, (metric, value))) =
            measured.as_ref().zip(allocation(label, cells.median))
        {
            results.summary(benchmark, &metric, value);
        }
    }
    waiting.into_iter().for_each(|own| results.leave_out(&own, UNFINISHED));
    Ok(())
}
