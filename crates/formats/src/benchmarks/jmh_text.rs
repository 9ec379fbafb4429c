//! What JMH prints: each iteration as it runs, and a table at the end.

use std::collections::HashSet;

use driftbook_model::{Benchmark, Signal};

use super::{
    Results, fit_of_log,
    jmh::{self, MODES},
};
use crate::{Content, Fault, Format, Parsed, excerpt};

pub const FORMAT: Format = Format {
    name: "jmh-text",
    title: "JMH's printed output",
    signal: Signal::Benchmark,
    recognise: |content| {
        let starts_one = |line: &str| plain(line).starts_with("# Benchmark mode: ");
        fit_of_log(content, "# Benchmark mode: ", starts_one).max(fit_of_log(
            content,
            " Units",
            |line| header(plain(line)).is_some(),
        ))
    },
    parse,
};

/// Without what sbt and Maven put before it.
fn plain(line: &str) -> &str {
    line.strip_prefix("[info]").or(line.strip_prefix("[INFO]")).unwrap_or(line).trim_start()
}

enum Score {
    Exact(f64),
    /// As `≈ 10⁻⁴`, which tells only the order of magnitude.
    Tiny(f64),
}

/// Of `2.567 ±(99.9%) 0.003 ms/op`. JMH prints its locale's decimal mark, and never groups thousands.
fn score<'a>(words: &[&'a str]) -> Option<(Score, &'a str)> {
    let number = |word: &str| word.replace(',', ".").parse::<f64>().ok();
    let (unit, figures) = words.split_last().filter(|(unit, _)| number(unit).is_none())?;
    let score = match *figures {
        // A console that lacks these letters shows question marks.
        ["≈" | "?", "0"] => Score::Exact(0.0),
        ["≈" | "?", power] => {
            let digit = |letter| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().position(|own| own == letter);
            let digits = power.strip_prefix("10")?.chars().filter_map(digit).take(3);
            let exponent = digits.fold(0, |all, digit| 10 * all + digit as i32);
            Score::Tiny(if exponent == 0 { 0.0 } else { 1.0 / 10_f64.powi(exponent) })
        }
        [value] => Score::Exact(number(value)?),
        [value, .., error] if figures.len() <= 3 => Score::Exact(number(error).and(number(value))?),
        _ => return None,
    };
    Some((score, unit))
}

fn words(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}

/// The value to store. A benchmark's own score must be exact, while an allocation of about nothing is a fair result.
fn usable(results: &mut Results, of: &Benchmark, is_primary: bool, score: Score) -> Option<f64> {
    match score {
        Score::Tiny(_) if is_primary => {
            results.leave_out(of, "too small for the unit that JMH printed them in");
            None
        }
        Score::Exact(value) | Score::Tiny(value) => Some(value),
    }
}

/// The benchmark that is running, from the lines that start with `#`.
#[derive(Default)]
struct Running<'a> {
    name: &'a str,
    mode: &'a str,
    threads: Option<&'a str>,
    parameters: Vec<(&'a str, String)>,
    is_warmup_fork: bool,
}

impl<'a> Running<'a> {
    fn learn(&mut self, key: &str, value: &'a str) {
        match key {
            "Threads" => self.threads = value.split(' ').next(),
            "Benchmark mode" => {
                let mode = MODES.iter().find(|(_, long)| value.starts_with(long));
                self.mode = mode.map_or(value, |(short, _)| short);
            }
            "Benchmark" => (self.name, self.parameters) = (value, Vec::new()),
            "Parameters" => {
                let list = value.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
                for part in list.unwrap_or(value).split(", ") {
                    match (part.split_once(" = "), self.parameters.last_mut()) {
                        (Some((name, value)), _) => self.parameters.push((name, value.into())),
                        (None, Some((_, value))) => value.extend([", ", part]),
                        (None, None) => (),
                    }
                }
            }
            "Fork" | "Warmup Fork" => self.is_warmup_fork = key != "Fork",
            _ => (),
        }
    }

    fn benchmark(&self) -> Benchmark {
        jmh::benchmark(self.name, self.mode, self.threads, self.parameters.iter().cloned())
    }
}

/// As the table at the end would name it, which drops or shortens the package.
fn short_name(name: &str, mode: &str, parameters: &[(&str, String)]) -> Benchmark {
    let start = name.rmatch_indices('.').nth(1).map_or(0, |(at, _)| at + 1);
    jmh::benchmark(&name[start..], mode, None, parameters.iter().cloned())
}

/// Adds each measured iteration as a sample, and gives the short names of their benchmarks.
fn add_iterations(content: &Content, results: &mut Results) -> HashSet<Benchmark> {
    enum Expecting {
        Nothing,
        /// What the benchmark prints comes between `Iteration 1:` and its score.
        Primary,
        Secondary,
    }
    let (mut running, mut seen) = (Running::default(), HashSet::new());
    let mut expecting = Expecting::Nothing;
    for (_, line) in content.lines() {
        let mut line = plain(line);
        if let Some(note) = line.strip_prefix("# ") {
            note.split_once(": ").into_iter().for_each(|(key, value)| running.learn(key, value));
            expecting = Expecting::Nothing;
        } else if line.ends_with("<failure>") {
            results.leave_out(&running.benchmark(), "that failed");
            expecting = Expecting::Nothing;
        } else if let Some((count, rest)) =
            line.strip_prefix("Iteration ").and_then(|rest| rest.split_once(':'))
            && count.trim().parse::<u32>().is_ok()
            && !running.is_warmup_fork
            && !running.name.is_empty()
        {
            (line, expecting) = (rest, Expecting::Primary);
        }
        let (secondary, figures) = match (&expecting, line.split_once(": ")) {
            (Expecting::Nothing, _) => continue,
            (Expecting::Primary, _) => (None, line),
            (Expecting::Secondary, Some((name, rest))) => (Some(name), rest),
            (Expecting::Secondary, None) => {
                expecting = Expecting::Nothing;
                continue;
            }
        };
        let is_score = |unit: &str| unit.starts_with("ops/") || unit.ends_with("/op");
        let found =
            score(&words(figures)).filter(|(_, unit)| secondary.is_some() || is_score(unit));
        let Some((score, unit)) = found else { continue };
        let benchmark = running.benchmark();
        let value = usable(results, &benchmark, secondary.is_none(), score);
        results.samples(&benchmark, &jmh::metric(secondary, unit), value);
        seen.insert(short_name(running.name, running.mode, &running.parameters));
        expecting = Expecting::Secondary;
    }
    seen
}

/// The table's parameters, each with the number of letters up to the end of its column.
fn header(line: &str) -> Option<Vec<(&str, usize)>> {
    let (parameters, rest) = line.strip_prefix("Benchmark ")?.rsplit_once("Mode ")?;
    if !rest.contains("Score") || !rest.ends_with(" Units") {
        return None;
    }
    let mut end = "Benchmark ".len();
    let columns = parameters.split_inclusive(')').filter_map(|column| {
        end += column.chars().count();
        Some((column.trim().strip_prefix('(')?.strip_suffix(')')?, end))
    });
    Some(columns.collect())
}

/// Values are set flush right, which tells them apart where one has spaces.
fn parameters<'a>(
    line: &str,
    values: &[&str],
    columns: &[(&'a str, usize)],
) -> Option<Vec<(&'a str, String)>> {
    let mut start = line.chars().position(char::is_whitespace)?;
    let mut all = Vec::new();
    for (index, (name, end)) in columns.iter().enumerate() {
        let cell: String = line.chars().take(*end).skip(start).collect();
        start = *end;
        let value = if values.len() == columns.len() { values[index] } else { cell.trim() };
        all.push((*name, value.to_owned()));
    }
    let is_whole =
        all.iter().flat_map(|(_, value)| value.split_whitespace()).eq(values.iter().copied());
    all.retain(|(_, value)| value != "N/A");
    is_whole.then_some(all)
}

/// Adds the table's rows, but for those whose iterations were read. Tells whether there were any.
fn add_table(
    content: &Content,
    results: &mut Results,
    seen: &HashSet<Benchmark>,
) -> Result<bool, Fault> {
    let (mut columns, mut has_added) = (None, false);
    for (number, line) in content.lines() {
        let line = plain(line);
        if let Some(own) = header(line) {
            columns = Some(own);
        } else if line.starts_with("# ") {
            columns = None;
        }
        let Some(columns) = &columns else { continue };
        let words = words(line);
        let at = words.iter().rposition(|word| MODES.iter().any(|(mode, _)| mode == word));
        let Some(at) = at.filter(|at| *at > 0) else { continue };
        // The count is left out where it is 1. A score always has decimals.
        let has_count = words.get(at + 1).is_some_and(|word| word.parse::<u64>().is_ok());
        let figures = &words[at + 1 + usize::from(has_count)..];
        let read = score(figures).zip(parameters(line, &words[1..at], columns));
        let Some(((score, unit), parameters)) = read else {
            if has_count && words[0].contains('.') {
                let cause = format!("{} does not fit the table's columns", excerpt(line));
                return Err(Fault::on_line(number, cause));
            }
            continue;
        };
        let (name, secondary) = jmh::split_secondary(words[0]);
        if !seen.contains(&short_name(name, words[at], &parameters)) {
            let benchmark = jmh::benchmark(name, words[at], None, parameters);
            if let Some(value) = usable(results, &benchmark, secondary.is_none(), score) {
                results.summary(&benchmark, &jmh::metric(secondary, unit), value);
            }
            has_added = true;
        }
    }
    Ok(has_added)
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let mut results = Results::default();
    let seen = add_iterations(content, &mut results);
    let has_short_names = add_table(content, &mut results, &seen)?;
    let version =
        content.lines().find_map(|(_, line)| plain(line).strip_prefix("# VM version: JDK "));
    let mut parsed = results.finish(|run| jmh::tag_jdk(run, version))?;
    parsed.warnings.extend(has_short_names.then(|| {
        "JMH's last table lacks packages and threads, so its names differ from those in the whole \
         output and in the JSON"
            .into()
    }));
    Ok(parsed)
}
