//! Finding Go's results among other output. Go prints a benchmark's name, runs it, and then prints its
//! figures, so whatever the benchmark itself prints comes between the two.

use std::iter;

use crate::{excerpt, finite_number};

type Values<'a> = Vec<(f64, &'a str)>;

pub enum Line<'a> {
    Result {
        name: &'a str,
        values: Values<'a>,
    },
    Damaged(String),
    /// A name whose figures never came, or figures without a name.
    Interrupted,
    /// It says that the run failed.
    Failure,
    Other(&'a str),
}

/// A name that waits for its figures.
struct Waiting<'a> {
    number: usize,
    name: &'a str,
    /// What its line is if none come. None where the line may be prose, or a heading of `go test -v`.
    otherwise: Option<Line<'a>>,
}

#[derive(Default)]
struct Scanner<'a> {
    waiting: Option<Waiting<'a>>,
    /// Go's header has been seen, so this is no document or source file that quotes results.
    has_header: bool,
}

type Found<'a> = Option<(usize, Line<'a>)>;

/// A result has the number of the line with its name.
pub fn read<'a>(
    text: impl Iterator<Item = (usize, &'a str)>,
) -> impl Iterator<Item = (usize, Line<'a>)> {
    let mut scanner = Scanner::default();
    let lines = text.map(Some).chain(iter::once(None));
    let found = lines.flat_map(move |line| match line {
        Some((number, line)) => scanner.take(number, line),
        None => [scanner.give_up(), None],
    });
    found.flatten()
}

impl<'a> Scanner<'a> {
    fn give_up(&mut self) -> Found<'a> {
        let Waiting { number, otherwise, .. } = self.waiting.take()?;
        Some((number, otherwise?))
    }

    /// Whether a line that starts with a name, and not as Go's do, is the waiting benchmark's own output.
    fn is_output(&self, name: &str, line: &str) -> bool {
        self.waiting.as_ref().is_some_and(|waiting| {
            waiting.name.starts_with(name) || waiting.otherwise.is_some() && line != name
        })
    }

    fn take(&mut self, number: usize, line: &'a str) -> [Found<'a>; 2] {
        let starts = |starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
        self.has_header |= starts(&["goos: ", "pkg: "]);
        let named = match starts(&["Benchmark"]) {
            true => Some(line),
            false => from_name(line).filter(|_| self.has_header),
        };
        match named.and_then(name_and_rest) {
            Some((_, result @ Some(Line::Result { .. }))) => {
                return [self.give_up(), result.map(|result| (number, result))];
            }
            Some((name, otherwise)) if otherwise.is_some() || !self.is_output(name, line) => {
                let earlier = self.give_up();
                self.waiting = Some(Waiting { number, name, otherwise });
                return [earlier, None];
            }
            _ => {}
        }
        if let Some(values) = figures_at_end(line).filter(|_| !is_comment(line)) {
            let found = match self.waiting.take() {
                Some(Waiting { number, name, .. }) => Some((number, Line::Result { name, values })),
                None => self.has_header.then_some((number, Line::Interrupted)),
            };
            return [found, None];
        }
        if starts(&["panic: ", "FAIL", "--- FAIL", "fatal error: "]) {
            return [self.give_up(), Some((number, Line::Failure))];
        }
        let has_ended = starts(&["--- SKIP", "goos: ", "pkg: ", "ok  \t"]);
        [if has_ended { self.give_up() } else { None }, Some((number, Line::Other(line)))]
    }
}

/// A result that someone has struck out, or quoted.
fn is_comment(line: &str) -> bool {
    line.starts_with(['#', '/', '>', '+', '-'])
}

/// The line from a name that follows output without a line ending, as in `...BenchmarkSort-8`.
fn from_name(line: &str) -> Option<&str> {
    let cell = line.split_once('\t')?.0.trim_end();
    let word = cell.rsplit(char::is_whitespace).next()?;
    let start = cell.len() - word.len() + word.find("Benchmark")?;
    (!is_comment(line)).then(|| &line[start..])
}

/// The name that starts the line, and what the line is by itself. None for prose.
fn name_and_rest(line: &str) -> Option<(&str, Option<Line<'_>>)> {
    let (name, rest) = line.split_at(line.find(char::is_whitespace).unwrap_or(line.len()));
    let own = name.strip_prefix("Benchmark")?;
    // Go's own names go on with a capital, but other tools' need not. "Benchmarking" is prose.
    let may_be_prose = own.starts_with(char::is_lowercase);
    // Go puts a tab after the name, which sets its lines apart from prose about benchmarks.
    let from_go = !may_be_prose && rest.trim_start_matches(' ').starts_with('\t');
    let is_timed = |values: &Values| values.iter().any(|(_, unit)| *unit == "ns/op");
    let alone = match figures(rest) {
        Some(Ok(values)) if !values.is_empty() => Line::Result { name, values },
        _ if from_go && let Some(values) = figures_at_end(rest).filter(is_timed) => {
            Line::Result { name, values }
        }
        Some(Ok(_)) if from_go => Line::Damaged("the result has no value".into()),
        Some(Err(cause)) if from_go || (line.contains("/op") && !may_be_prose) => {
            Line::Damaged(cause)
        }
        None if from_go => Line::Interrupted,
        _ if may_be_prose || own.is_empty() || name.ends_with(':') => return None,
        _ => return Some((name, None)),
    };
    Some((name, Some(alone)))
}

/// The values after a number of iterations. None where the text does not start with one.
fn figures(text: &str) -> Option<Result<Values<'_>, String>> {
    let mut fields = text.split_whitespace();
    fields.next()?.parse::<u64>().ok()?;
    let fields: Vec<_> = fields.collect();
    let values = fields.chunks(2).map(|pair| match *pair {
        [value, unit] if finite_number(unit).is_none() => match value.parse() {
            Ok(value) => Ok((value, unit)),
            Err(_) => Err(format!("{} before {} is not a number", excerpt(value), excerpt(unit))),
        },
        _ => Err(format!("the value {} has no unit", excerpt(pair[0]))),
    });
    Some(values.collect())
}

/// Figures as Go prints them, perhaps after other output: iterations, and then a tab before each value.
/// A log whose tabs became spaces has them only at the start of a line.
fn figures_at_end(line: &str) -> Option<Values<'_>> {
    if !line.contains('\t') {
        let is_timed = line.contains(" ns/op");
        return is_timed.then(|| figures(line)?.ok())?.filter(|values| !values.is_empty());
    }
    let mut values = Values::new();
    for cell in line.rsplit('\t').map(str::trim) {
        let pair = cell.split_once(' ').filter(|(_, unit)| !unit.contains(' '));
        match pair.filter(|(_, unit)| finite_number(unit).is_none()) {
            Some((value, unit)) if let Ok(value) = value.parse() => values.push((value, unit)),
            _ => {
                // A benchmark may print a table of its own, but seldom one with a unit such as `ns/op`.
                let is_go = values.iter().any(|(_, unit)| unit.contains('/'));
                values.reverse();
                return (is_go && cell.ends_with(|last: char| last.is_ascii_digit()))
                    .then_some(values);
            }
        }
    }
    None
}
