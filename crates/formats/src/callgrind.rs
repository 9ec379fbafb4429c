//! The format of Valgrind's Callgrind and Cachegrind, which Xdebug, ruby-prof and pprof also write.

use std::collections::HashMap;

use driftbook_model::{SampleType, Signal};

use crate::{
    Content, Fault, Format, Match, Parsed,
    call_graph::{CallGraphBuilder, Function},
    excerpt, finite_number,
};

pub const FORMAT: Format =
    Format { name: "callgrind", title: "Callgrind", signal: Signal::Profile, recognise, parse };

/// Files, objects and jumps, none of which changes a function's cost.
const IGNORED_KEYS: [&str; 11] =
    ["ob", "fl", "fi", "fe", "cob", "cfi", "cfl", "jfi", "jump", "jcnd", "rec"];

enum Line<'a> {
    /// `events: Ir`
    Header(&'a str, &'a str),
    /// `fn=(1) main`
    Setting(&'a str, &'a str),
    /// `+3 20 1`: a place in the source, and what was spent there.
    Costs(&'a str),
}

fn classify(line: &str) -> Option<Line<'_>> {
    if line.starts_with(|first: char| first.is_ascii_digit() || "+-*".contains(first)) {
        return Some(Line::Costs(line));
    }
    let (key, rest) = line.split_at(line.find(|letter: char| !letter.is_ascii_alphabetic())?);
    match rest.split_at_checked(1)? {
        (":", value) if !key.is_empty() => Some(Line::Header(key, value.trim_start())),
        ("=", value) => Some(Line::Setting(key, value.trim_start())),
        _ => None,
    }
}

/// Xdebug parts the profiles that it appends to one file with a row of `=`.
fn lines<'a>(content: &'a Content) -> impl Iterator<Item = (usize, &'a str)> {
    let is_comment = |line: &str| line.starts_with('#') || line.starts_with("====");
    content.lines().filter(move |(_, line)| !line.is_empty() && !is_comment(line))
}

fn recognise(content: &Content) -> Match {
    let mut head = lines(content).take(200).map(|(_, line)| line);
    let is_marked = content.text().starts_with("# callgrind format");
    Match::when(
        is_marked
            || head.any(|line| line.starts_with("events:"))
                && head.any(|line| line.starts_with("fn=")),
    )
}

/// A function at one depth of recursion, which Callgrind writes as `walk'2` from the second on.
#[derive(Clone, Copy)]
struct Activation {
    function: Function,
    is_outermost: bool,
}

struct Reader<'a> {
    events: &'a str,
    graph: CallGraphBuilder,
    /// How many numbers of a line say where it is.
    positions: usize,
    /// `fn=(7) main` lets later lines say `fn=(7)`.
    abbreviations: HashMap<&'a str, &'a str>,
    known: HashMap<&'a str, Activation>,
    current: Option<Activation>,
    callee: Option<Activation>,
    /// After `calls=`, the next costs are those of the call.
    is_in_call: bool,
    /// Of the first event since the last `totals:`, to check against the next.
    sum: f64,
    /// Costs were read, and no line has summed them up since.
    is_unfinished: bool,
    is_valgrinds: bool,
}

fn cost(word: &str) -> Result<f64, String> {
    let value = match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|value| value as f64),
        None if word == "." => Some(0.0),
        None => finite_number(word),
    };
    value.ok_or_else(|| format!("the cost {} is no number", excerpt(word)))
}

impl<'a> Reader<'a> {
    fn activation(&mut self, value: &'a str) -> Result<Activation, Fault> {
        if let Some(known) = self.known.get(value) {
            return Ok(*known);
        }
        let is_digits = |text: &str| text.parse::<u64>().is_ok();
        let abbreviated = value.strip_prefix('(').and_then(|rest| rest.split_once(')'));
        let name = match abbreviated.filter(|(id, _)| is_digits(id)) {
            Some((id, "")) => *self.abbreviations.get(id).ok_or_else(|| {
                Fault::new(format!("it refers to function ({id}), which has no name yet"))
            })?,
            Some((id, name)) => {
                // Files that were joined number their functions afresh.
                self.known.remove(&value[..id.len() + 2]);
                self.abbreviations.insert(id, name.trim_start());
                return self.named(name.trim_start());
            }
            None => value,
        };
        let activation = self.named(name)?;
        self.known.insert(value, activation);
        Ok(activation)
    }

    fn named(&mut self, name: &str) -> Result<Activation, Fault> {
        let outer = name.rsplit_once('\'').filter(|(_, depth)| depth.parse::<u32>().is_ok());
        let name = match outer.map_or(name, |(name, _)| name) {
            "???" | "" => "[unknown]",
            name => name,
        };
        Ok(Activation { function: self.graph.function(name)?, is_outermost: outer.is_none() })
    }

    fn header(&mut self, key: &str, value: &str) -> Result<(), Fault> {
        match key {
            "positions" => self.positions = value.split_whitespace().count(),
            "desc" => self.is_valgrinds |= value.starts_with("I1 cache:"),
            "creator" => self.is_valgrinds |= value.starts_with("callgrind-"),
            "events" if !value.split_whitespace().eq(self.events.split_whitespace()) => {
                return Err(Fault::new("its parts count different events")
                    .help("import each part as a file of its own"));
            }
            "summary" => self.is_unfinished = false,
            "totals" => {
                let stated = cost(value.split_whitespace().next().unwrap_or("0"));
                let (stated, sum) = (stated.map_err(Fault::new)?, std::mem::take(&mut self.sum));
                if (stated - sum).abs() > 1e-9 * stated.abs() {
                    return Err(Fault::new(format!(
                        "it is damaged: its costs add up to {sum}, and it states {stated}"
                    )));
                }
                self.is_unfinished = false;
            }
            _ => (),
        }
        Ok(())
    }

    fn costs(&mut self, line: &str) -> Result<(), Fault> {
        let values = line.split_whitespace().skip(self.positions).map(cost);
        let values = values.collect::<Result<Vec<_>, _>>().map_err(Fault::new)?;
        if values.len() > self.graph.width() {
            return Err(Fault::new("it has more costs than the file has events"));
        }
        let Activation { function, is_outermost } =
            self.current.ok_or_else(|| Fault::new("it has costs before any \"fn=\""))?;
        self.is_unfinished = true;
        if std::mem::take(&mut self.is_in_call) {
            let callee = self.callee.ok_or_else(|| Fault::new("the call has no \"cfn=\""))?;
            self.graph.add_call([function, callee.function], values.iter().copied().map(Some))?;
            // Where depths are not told apart, the function's own lines have counted this already.
            if callee.function == function && callee.is_outermost {
                return Ok(());
            }
        } else {
            self.graph.add_own(function, &values);
            self.sum += values.first().unwrap_or(&0.0);
        }
        if is_outermost {
            self.graph.add_total(function, &values);
        }
        Ok(())
    }

    fn read(&mut self, line: &'a str) -> Result<(), Fault> {
        match classify(line) {
            Some(Line::Costs(line)) => self.costs(line)?,
            _ if self.is_in_call => return Err(Fault::new("the call above it has no costs")),
            Some(Line::Header(key, value)) => self.header(key, value)?,
            Some(Line::Setting("fn", value)) => self.current = Some(self.activation(value)?),
            Some(Line::Setting("cfn", value)) => self.callee = Some(self.activation(value)?),
            Some(Line::Setting("jfn" | "frfn", value)) => drop(self.activation(value)?),
            Some(Line::Setting("calls", _)) => self.is_in_call = true,
            Some(Line::Setting(key, _)) if IGNORED_KEYS.contains(&key) => (),
            _ => return Err(Fault::new(format!("{} is no line of Callgrind's", excerpt(line)))),
        }
        Ok(())
    }
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let events = lines(content).find_map(|(_, line)| line.strip_prefix("events:"));
    let events = events.filter(|events| !events.is_empty());
    let events =
        events.ok_or_else(|| Fault::new("it has no \"events:\" line to name its costs"))?;
    let mut reader = Reader {
        events,
        graph: CallGraphBuilder::new(
            events.split_whitespace().map(|event| SampleType::new(event, "count")),
        )?,
        positions: 1,
        abbreviations: HashMap::new(),
        known: HashMap::new(),
        current: None,
        callee: None,
        is_in_call: false,
        sum: 0.0,
        is_unfinished: false,
        is_valgrinds: false,
    };
    for (number, line) in lines(content) {
        reader.read(line).map_err(|fault| fault.placed(format_args!("line {number}")))?;
    }
    if reader.is_in_call || reader.is_valgrinds && reader.is_unfinished {
        return Err(Fault::new("it is cut short: it ends before its totals"));
    }
    reader.graph.finish()
}
