//! Chrome's trace events, which Clang, Bazel, TypeScript, PyTorch, VizTracer and others also write.

mod spans;

use std::{borrow::Cow, collections::HashMap};

use driftbook_model::{Measurements, ProfileBuilder, SampleType, Signal, Tags, units::count};
use indexmap::IndexMap;
use serde_json::Value;
use spans::{Event, Flaws, Phase};

use crate::{
    Content, Fault, Format, HEAD_BYTES, Match, Parsed,
    call_tree::CallTree,
    cpuprofile::{self, Lists},
    json::{self, Part},
    open_frames::OpenFrames,
};

pub const FORMAT: Format = Format {
    name: "chrome-trace",
    title: "Chrome's trace events",
    signal: Signal::Profile,
    recognise,
    parse,
};

/// An object that holds the list of events, or the list alone.
fn recognise(content: &Content) -> Match {
    let text = content.text().trim_start();
    let head = &text[..text.floor_char_boundary(HEAD_BYTES)];
    let has = |key: &str| head.contains(&format!("\"{key}\""));
    let is_list = head.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{'))
        && has("ph")
        && (has("pid") || has("ts") && has("name"));
    Match::when(is_list).max(json::has_keys(content, &["traceEvents"]))
}

/// The format lets a bare list end without its bracket, so that a tracer need not outlive its program.
fn closed(text: &str) -> Cow<'_, str> {
    let unclosed = text.strip_suffix(']').unwrap_or(text).trim_end();
    if text.trim_start().starts_with('[') && (unclosed.ends_with(',') || text.ends_with('}')) {
        return [unclosed.trim_end_matches(','), "]"].concat().into();
    }
    text.into()
}

/// Clang ends its trace with a sum for each name, drawn as a span on a thread of its own.
fn is_clangs_sum(event: &Value) -> bool {
    event["name"].as_str().is_some_and(|name| name.starts_with("Total "))
        && event["args"].get("avg ms").is_some()
}

/// V8's samples, each profile in the shape of a `.cpuprofile`.
fn cpu_profiles(events: Part) -> Vec<Lists> {
    let mut profiles = IndexMap::<_, Lists>::new();
    for (number, event) in events.items().enumerate() {
        if !event.mentions("cpuProfile") && !event.mentions("timeDeltas") {
            continue;
        }
        let event = event.fields();
        let data = event.get("args").field("data").fields();
        let profile = data.get("cpuProfile").fields();
        let (whole, deltas) = match event.value("name").as_str() {
            Some("ProfileChunk") => (None, data.get("timeDeltas")),
            Some("CpuProfile") => (Some(number), profile.get("timeDeltas")),
            _ => continue,
        };
        let lists = profiles.entry((whole, event.get("pid"), event.get("id"))).or_default();
        lists.nodes.extend(profile.get("nodes").items());
        lists.samples.push(profile.get("samples"));
        lists.deltas.push(deltas);
    }
    let has_samples = |lists: &Lists| lists.samples.iter().any(|own| own.items().next().is_some());
    profiles.into_values().filter(has_samples).collect()
}

/// A process's id and a thread's.
type ThreadId = [Value; 2];

#[derive(Default)]
struct Threads {
    events: IndexMap<ThreadId, Vec<Event>>,
    names: HashMap<ThreadId, String>,
    end: Option<f64>,
    asynchronous: usize,
}

impl Threads {
    fn add(&mut self, event: &Value, profile: &mut ProfileBuilder) -> Result<(), Fault> {
        let thread = [event["pid"].clone(), event["tid"].clone()];
        let number = |key: &str| {
            json::finite(&event[key]).ok_or_else(|| Fault::new(format!("its {key} is no number")))
        };
        let mut function =
            || profile.function(json::word(&event["name"]).as_deref().unwrap_or("[unknown]"));
        let phase = match event["ph"].as_str().unwrap_or_default() {
            "X" if is_clangs_sum(event) => return Ok(()),
            // Chrome leaves out the duration of what had not ended, or writes -1.
            "X" if event["dur"].is_null() || number("dur")? < 0.0 => Phase::Unended(function()),
            "X" => Phase::Complete { function: function(), duration: number("dur")? },
            "B" => Phase::Begin(function()),
            "E" => Phase::End,
            "M" if event["name"] == "thread_name" => {
                self.names.extend(json::word(&event["args"]["name"]).map(|name| (thread, name)));
                return Ok(());
            }
            other => {
                self.asynchronous += usize::from(["b", "S"].contains(&other));
                return Ok(());
            }
        };
        let at = number("ts")?;
        let end = if let Phase::Complete { duration, .. } = phase { at + duration } else { at };
        self.end = Some(self.end.map_or(end, |latest| latest.max(end)));
        self.events.entry(thread).or_default().push(Event { at, phase });
        Ok(())
    }
}

fn warnings(flaws: &Flaws, asynchronous: usize) -> Vec<String> {
    let all = [
        (flaws.never_ended, "with no end, counted up to the end of the trace"),
        (flaws.never_begun, "with no beginning, left out"),
        (flaws.overlapping, "cut short by an overlapping one of the same thread"),
        (asynchronous, "of asynchronous work, left out because it is on no stack"),
    ];
    let met = all.into_iter().filter(|(spans, _)| *spans > 0);
    met.map(|(spans, what)| format!("it has {} {what}", count(spans, "span"))).collect()
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let text = closed(content.text().trim_end());
    let document = json::open_from(&text, 0)?;
    let file = document.root();
    let events = if file.is_list() { file } else { file.field("traceEvents") };
    let sampled = cpu_profiles(events);
    let types = [("wall", "microseconds"), ("cpu", "microseconds"), ("cpu", "samples")];
    let types = types.iter().take(if sampled.is_empty() { 1 } else { types.len() });
    let mut profile =
        ProfileBuilder::new(types.map(|(name, unit)| SampleType::new(name, unit)).collect());

    let mut threads = Threads::default();
    for (number, event) in (1..).zip(events.values()) {
        let added = threads.add(&event, &mut profile);
        added.map_err(|fault| fault.placed(format_args!("event {number}")))?;
    }
    let (mut tree, mut flaws) = (CallTree::default(), Flaws::default());
    for (thread, events) in threads.events {
        let name = threads.names.remove(&thread);
        let labels: Tags = name.map(|name| ("thread".into(), name)).into_iter().collect();
        let mut frames = OpenFrames::new(&mut tree);
        spans::replay(events, threads.end.unwrap_or_default(), &mut frames, &mut flaws)?;
        frames.finish(|stack, time| profile.add(stack, labels.clone(), &[time]));
    }
    let has_samples = !sampled.is_empty();
    for samples in sampled {
        cpuprofile::add_samples(samples, &mut tree, &mut profile, 1)?;
    }
    let profile = profile.finish(usize::from(has_samples));
    if profile.samples.is_empty() {
        return Err(Fault::new("it holds no span that took time on a thread, and no CPU samples"));
    }
    let warnings = warnings(&flaws, threads.asynchronous);
    Ok(Parsed::single(Measurements::Profile(profile), None, warnings))
}
