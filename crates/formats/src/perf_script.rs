//! The output of `perf script`.

use std::{collections::HashMap, slice};

use driftbook_model::{Machine, Measurements, ProfileBuilder, SampleType, Signal, Tags};
use indexmap::IndexMap;

use crate::{
    Content, Fault, Format, Match, Parsed, excerpt,
    limits::{check_depth, check_sample_types},
};

pub const FORMAT: Format =
    Format { name: "perf-script", title: "perf script", signal: Signal::Profile, recognise, parse };

struct Header<'a> {
    command: &'a str,
    event: &'a str,
    period: Option<f64>,
    /// Without call stacks, the one frame follows on the same line.
    rest: &'a str,
}

/// `comm pid[/tid] [cpu] time: period event:`, where only the command, the pid and the event are sure.
fn header(line: &str) -> Option<Header<'_>> {
    // A command has 15 bytes, so the event comes well within these.
    let words: Vec<_> = line.split_whitespace().take(64).collect();
    let is_digits = |word: &str, more: &str| {
        word.starts_with(|first: char| first.is_ascii_digit() || first == '-')
            && word.chars().all(|letter| letter.is_ascii_digit() || more.contains(letter))
    };
    let is_time = |word: &str| word.strip_suffix(':').is_some_and(|time| is_digits(time, "."));
    let offset = |word: &str| word.as_ptr() as usize - line.as_ptr() as usize;
    (1..words.len()).filter(|&pid| is_digits(words[pid], "/-")).find_map(|pid| {
        let mut at = pid + 1;
        at += usize::from(words.get(at)?.strip_prefix('[').is_some_and(|cpu| is_digits(cpu, "]")));
        at += usize::from(is_time(words.get(at)?));
        let period = words.get(at)?.parse::<u64>().ok().map(|period| period as f64);
        let word = words.get(at + usize::from(period.is_some()))?;
        let event = word.strip_suffix(':').filter(|event| event.contains(char::is_alphabetic))?;
        Some(Header {
            command: line[..offset(words[pid])].trim_end(),
            event,
            period,
            rest: line[offset(word) + word.len()..].trim(),
        })
    })
}

/// `addr symbol+0xoff (dso)`. Gives its functions, outermost first.
fn frames(line: &str) -> Option<Vec<String>> {
    let (address, rest) = line.split_once(char::is_whitespace)?;
    u64::from_str_radix(address, 16).ok()?;
    let rest = rest.trim_start().strip_suffix(')')?;
    let (symbol, module) = rest.strip_suffix(" (deleted)").unwrap_or(rest).rsplit_once('(')?;
    let symbol = symbol.trim_end();
    let symbol = symbol
        .rsplit_once("+0x")
        .filter(|(_, offset)| offset.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .map_or(symbol, |(name, _)| name);
    Some(match symbol {
        "" | "[unknown]" => vec![format!(
            "[{}]",
            module.rsplit('/').next().unwrap_or(module).trim_matches(['[', ']'])
        )],
        // A JIT's map writes what it inlined as `outer->inner`. In C++, that is an operator.
        _ if module.ends_with(".map") => symbol.split("->").map(String::from).collect(),
        _ => vec![symbol.into()],
    })
}

fn lines<'a>(content: &'a Content) -> impl Iterator<Item = (usize, &'a str)> {
    content.lines().filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

fn recognise(content: &Content) -> Match {
    let start: Vec<_> = lines(content).take(20).map(|(_, line)| line).collect();
    let has_frame = |line: &&str| frames(header(line).map_or(line, |header| header.rest)).is_some();
    Match::when(
        start.first().is_some_and(|line| header(line).is_some()) && start.iter().any(has_frame),
    )
}

/// Each sample's header, and its frames from the leaf.
fn samples<'a>(content: &'a Content) -> Result<Vec<(Header<'a>, Vec<&'a str>)>, Fault> {
    let mut samples: Vec<(Header, Vec<&str>)> = Vec::new();
    for (number, line) in lines(content) {
        let is_frame = line.ends_with(')')
            && line
                .split_whitespace()
                .next()
                .is_some_and(|address| u64::from_str_radix(address, 16).is_ok());
        match (
            header(line).filter(|header| !is_frame || header.rest.ends_with(')')),
            samples.last_mut(),
        ) {
            (Some(header), _) => samples.push((header, Vec::new())),
            (None, Some((_, stack))) if is_frame => {
                stack.push(line);
                check_depth(stack.len()).map_err(|fault| Fault::on_line(number, fault.cause))?;
            }
            _ => {
                return Err(Fault::on_line(
                    number,
                    format_args!("{} is neither a sample's header nor a frame", excerpt(line)),
                )
                .help("save the output of plain `perf script`"));
            }
        }
    }
    Ok(samples)
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let samples = samples(content)?;
    // Different events are never added up. Each has its count, after its period where it has one.
    let mut events = IndexMap::<&str, bool>::new();
    samples.iter().for_each(|(header, _)| {
        *events.entry(header.event).or_default() |= header.period.is_some()
    });
    let units = |has_period: bool| &["period", "samples"][usize::from(!has_period)..];
    let types: Vec<_> = events
        .iter()
        .flat_map(|(event, has_period)| {
            units(*has_period).iter().map(|unit| SampleType::new(event, unit))
        })
        .collect();
    if types.is_empty() {
        return Err(Fault::new("it holds no sample"));
    }
    check_sample_types(types.len())?;

    let (mut profile, mut known) = (ProfileBuilder::new(types.clone()), HashMap::new());
    for (header, lines) in &samples {
        let mut stack = Vec::new();
        let lines = if lines.is_empty() { slice::from_ref(&header.rest) } else { lines };
        for line in lines.iter().rev() {
            let functions: &Vec<u32> = known.entry(*line).or_insert_with(|| {
                frames(line).unwrap_or_default().iter().map(|name| profile.function(name)).collect()
            });
            stack.extend(functions);
        }
        let value = |kind: &SampleType| match kind.unit.as_str() {
            _ if kind.name != header.event => 0.0,
            "period" => header.period.unwrap_or(0.0),
            _ => 1.0,
        };
        profile.add(
            &stack,
            Tags::from([("thread".into(), header.command.into())]),
            &types.iter().map(value).collect::<Vec<_>>(),
        );
    }
    Ok(Parsed::single(Measurements::Profile(profile.finish(0)), None, Vec::new())
        .on_machine(&machine(content)))
}

/// From the comments that `perf script --header` starts with.
fn machine(content: &Content) -> Machine {
    let field = |name: &str| {
        let lines = content.lines().map(|(_, line)| line).filter(|line| !line.is_empty());
        let mut fields = lines
            .map_while(|line| line.strip_prefix('#'))
            .filter_map(|line| line.split_once(" : "));
        fields.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim().to_owned())
    };
    Machine {
        cpu: field("cpudesc"),
        cores: field("nrcpus online").and_then(|cores| cores.parse().ok()),
        system: Machine::system_named("linux"),
        host: field("hostname"),
    }
}
