//! The tables of benchmarks that Catch2 prints.

use std::mem;

use driftbook_model::Signal;

use super::{Metric, Results, catch2, fit_of_log};
use crate::{Content, Fault, Format, Parsed, finite_number};

pub const FORMAT: Format = Format {
    name: "catch2-text",
    title: "Catch2's printed output",
    signal: Signal::Benchmark,
    recognise: |content| fit_of_log(content, "benchmark name ", is_header),
    parse,
};

fn is_header(line: &str) -> bool {
    line.split_whitespace().take(4).eq(["benchmark", "name", "samples", "iterations"])
}

fn is_rule(line: &str, letter: char) -> bool {
    line.len() > 40 && line.chars().all(|own| own == letter)
}

/// The text before the time that ends it, and that time.
fn last_time(text: &str) -> Option<(&str, Metric, f64)> {
    let (rest, unit) = text.rsplit_once(' ')?;
    let (rest, value) = rest.rsplit_once(' ').unwrap_or(("", rest));
    let metric = Metric::of_unit(if unit == "m" { "min" } else { unit });
    metric.is_time().then_some((rest.trim_end(), metric, finite_number(value)?))
}

/// The end of the name, in the row that has the samples, the iterations and one time.
fn first_row(line: &str) -> Option<&str> {
    (0..2).try_fold(last_time(line)?.0, |rest, _| {
        let (rest, count) = rest.rsplit_once(' ')?;
        count.parse::<u64>().ok().map(|_| rest.trim_end())
    })
}

/// The first of three times.
fn mean(line: &str) -> Option<(Metric, f64)> {
    let (_, metric, value) = last_time(last_time(last_time(line)?.0)?.0)?;
    Some((metric, value))
}

/// A long name starts in the lines above its row, and so does what the test printed. A line is part of the name if
/// the next word would not have fitted in it.
fn whole_name(above: &[&str], end: &str, width: usize) -> String {
    const BREAKS: [char; 7] = [' ', '/', ':', '.', '-', '<', ','];
    let mut parts = vec![end];
    let mut next = end;
    for line in above.iter().rev() {
        let next_word = next.split(' ').next().unwrap_or(next);
        if line.is_empty() || line.len() > width || line.len() + 1 + next_word.len() <= width {
            break;
        }
        // A hyphen is added only to a full line that has no other place to break.
        let is_one_word = |start: &&str| start.len() + 1 == width && !start.contains(BREAKS);
        match line.strip_suffix('-').filter(is_one_word) {
            Some(start) => parts.push(start),
            // Catch2 also breaks a line at punctuation.
            None if line.ends_with(['/', ':', '.', '-']) || next.starts_with(['<', '[']) => {
                parts.push(line)
            }
            None => parts.extend([" ", line]),
        }
        next = line;
    }
    parts.into_iter().rev().collect()
}

#[derive(Default)]
struct Table {
    /// Of the names.
    width: usize,
    /// With `--benchmark-no-analysis` the mean is in the first row, in place of an estimate.
    has_mean_first: bool,
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    const UNFINISHED: &str = "that did not finish";
    /// What the columns of numbers and their margins take of a rule.
    const NUMBERS_WIDTH: usize = 44;
    let (mut results, mut scope) = (Results::default(), Vec::new());
    // A heading stands between two rules of dashes, and a rule of dots follows it.
    let (mut heading, mut above) = (Vec::new(), Vec::new());
    let (mut table, mut waiting) = (None::<Table>, None);
    for (number, line) in content.lines() {
        let benchmark = |end: &str, table: &Table| {
            catch2::benchmark(&scope, &whole_name(&above, end.trim(), table.width))
                .map_err(|cause| Fault::on_line(number, cause))
        };
        if is_rule(line, '-') {
            heading = mem::take(&mut above);
            if let Some(table) = &mut table {
                table.width = line.len().saturating_sub(NUMBERS_WIDTH);
            }
        } else if is_rule(line, '.') {
            (scope, table) = (heading.drain(..).map(String::from).collect(), None);
        } else if is_header(line) {
            table = Some(Table { has_mean_first: line.ends_with(" mean"), ..Table::default() });
        } else if let Some((table, (end, _))) =
            table.as_ref().zip(line.split_once(" Benchmark failed ("))
        {
            let failed = benchmark(first_row(end.trim()).unwrap_or(end), table)?;
            results.leave_out(&waiting.take().unwrap_or(failed), "that failed");
            above.clear();
        } else if let Some((table, end)) = table.as_ref().zip(first_row(line)) {
            waiting.take().inspect(|own| results.leave_out(own, UNFINISHED));
            let benchmark = results.numbered(benchmark(end, table)?);
            match last_time(line).filter(|_| table.has_mean_first) {
                Some((_, metric, mean)) => results.summary(&benchmark, &metric, mean),
                None => waiting = Some(benchmark),
            }
            above.clear();
        } else if let Some((metric, mean)) = mean(line) {
            waiting.take().inspect(|own| results.summary(own, &metric, mean));
            above.clear();
        } else {
            above.push(line);
        }
    }
    waiting.inspect(|own| results.leave_out(own, UNFINISHED));
    results.finish(|_| ())
}
