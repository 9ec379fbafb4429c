//! Java Flight Recorder's `.jfr`, which async-profiler also writes.
//!
//! The `jfrs` crate reserves whatever length a file states, so one damaged byte can end the process.

mod chunk;
mod metadata;
mod values;

use std::collections::HashMap;

use chunk::{Chunk, Constants, MAGIC};
use driftbook_model::{Measurements, Profile, ProfileBuilder, SampleType, Signal, Tags, Time};
use indexmap::IndexMap;
use values::{Key, Value};

use crate::{
    Content, Fault, Format, MAX_BYTES, Match, Parsed,
    cursor::Cursor,
    limits::{FrameCount, Room, check_entries},
};

pub const FORMAT: Format = Format {
    name: "jfr",
    title: "Java Flight Recorder",
    signal: Signal::Profile,
    recognise: |content| Match::when(starts_recording(content.bytes)),
    parse,
};

/// The root of a stack whose outer frames Java left out.
const TRUNCATED: &str = "[truncated]";

/// Of those that a recording has events for, the first is its default.
const SAMPLE_TYPES: [(&str, &str); 7] = [
    ("cpu", "samples"),
    ("cpu_time", "samples"),
    ("wall", "samples"),
    ("allocations", "bytes"),
    ("tlab_allocations", "bytes"),
    ("lock_wait", "nanoseconds"),
    ("native", "samples"),
];

type Values = [f64; SAMPLE_TYPES.len()];

#[derive(Clone, Copy)]
enum Weight {
    One,
    Field(&'static str),
    Duration,
}

/// The events that are read, each with its sample type.
const EVENTS: [(&str, &str, Weight); 8] = [
    ("jdk.ExecutionSample", "cpu", Weight::One),
    ("jdk.CPUTimeSample", "cpu_time", Weight::One),
    ("profiler.WallClockSample", "wall", Weight::Field("samples")),
    ("jdk.ObjectAllocationSample", "allocations", Weight::Field("weight")),
    ("jdk.ObjectAllocationInNewTLAB", "tlab_allocations", Weight::Field("tlabSize")),
    ("jdk.ObjectAllocationOutsideTLAB", "tlab_allocations", Weight::Field("allocationSize")),
    ("jdk.JavaMonitorEnter", "lock_wait", Weight::Duration),
    ("jdk.NativeMethodSample", "native", Weight::One),
];

pub fn starts_recording(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// By the keys of their stack and their thread.
fn sums(chunk: &Chunk) -> Result<IndexMap<[Option<Key>; 2], Values>, Fault> {
    let wanted = chunk.classes.iter().filter_map(|(id, class)| {
        let (_, sample_type, weight) = EVENTS.iter().find(|(name, ..)| *name == class.name)?;
        Some((*id, (SAMPLE_TYPES.iter().position(|(name, _)| name == sample_type)?, *weight)))
    });
    let (wanted, mut sums) = (wanted.collect::<HashMap<_, _>>(), IndexMap::<_, Values>::new());
    chunk.events(|class, mut bytes| {
        let Some(&(sample_type, weight)) = wanted.get(&class) else { return Ok(()) };
        let event = values::value(&mut bytes, class, &chunk.classes)?;
        let number = |name: &str| match event.field(name).integer() {
            Some(number) => Ok((number as i64).max(0) as f64),
            None => Err(bytes.damaged(format!("an event has no {name}"))),
        };
        let thread = event.field("sampledThread").key().or(event.field("eventThread").key());
        sums.entry([event.field("stackTrace").key(), thread]).or_default()[sample_type] +=
            match weight {
                Weight::One => 1.0,
                Weight::Field(name) => number(name)?,
                Weight::Duration => number("duration")? * 1e9 / chunk.ticks_per_second as f64,
            };
        check_entries(sums.len())
    })?;
    Ok(sums)
}

/// `java.util.HashMap.get`. Overloads share it.
fn method_name(constants: &mut Constants, key: Option<Key>) -> Result<String, Fault> {
    let method = constants.get(key)?;
    let class = constants.get(method.field("type").key())?;
    let class = constants.text(class.field("name"))?.replace('/', ".");
    // The name of a class that Java generates ends in its address.
    let end = ["+0x", ".0x"].iter().filter_map(|mark| class.find(mark)).min();
    Ok(match (&class[..end.unwrap_or(class.len())], constants.text(method.field("name"))?) {
        (_, name) if name.is_empty() => "[unknown]".into(),
        ("", name) => name,
        (class, name) => format!("{class}.{name}"),
    })
}

fn thread_label(constants: &mut Constants, key: Option<Key>) -> Result<Tags, Fault> {
    let thread = constants.get(key)?;
    let names =
        [constants.text(thread.field("javaName"))?, constants.text(thread.field("osName"))?];
    let name = names.into_iter().find(|name| !name.is_empty());
    Ok(name.map(|name| ("thread".into(), name)).into_iter().collect())
}

struct Recording {
    profile: ProfileBuilder,
    frames: FrameCount,
    room: Room,
}

impl Recording {
    fn add(&mut self, chunk: &Chunk) -> Result<(), Fault> {
        let (mut constants, mut methods) = (Constants::of(chunk, &mut self.room)?, HashMap::new());
        for ([trace, thread], values) in sums(chunk)? {
            let (trace, mut stack) = (constants.get(trace)?, Vec::new());
            if trace.field("truncated").integer() == Some(1) {
                stack.push(self.profile.function(TRUNCATED));
            }
            if let Value::List(frames) = trace.field("frames") {
                self.frames.add_stack(frames.len())?;
                for method in frames.iter().rev().map(|frame| frame.field("method").key()) {
                    let function = match methods.get(&method) {
                        Some(known) => *known,
                        None => self.profile.function(&method_name(&mut constants, method)?),
                    };
                    methods.insert(method, function);
                    stack.push(function);
                }
            }
            self.profile.add(&stack, thread_label(&mut constants, thread)?, &values);
        }
        Ok(())
    }
}

fn without_unused_types(mut profile: Profile) -> Profile {
    let used: Vec<_> = (0..SAMPLE_TYPES.len()).filter(|at| profile.total(*at) != 0.0).collect();
    profile.sample_types = used.iter().map(|at| profile.sample_types[*at].clone()).collect();
    for sample in &mut profile.samples {
        sample.values = used.iter().map(|at| sample.values[*at]).collect();
    }
    profile
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let types = SAMPLE_TYPES.map(|(name, unit)| SampleType::new(name, unit));
    let mut recording = Recording {
        profile: ProfileBuilder::new(types.into()),
        frames: FrameCount::default(),
        room: Room::of(MAX_BYTES),
    };
    let (mut file, mut start, mut warnings) = (Cursor::new(content.bytes), None, Vec::new());
    while !file.rest().is_empty() {
        let chunk = Chunk::read(&mut file)?;
        recording.add(&chunk)?;
        start = start.or(Time::from_micros((chunk.start_nanos / 1000) as i64));
        if !chunk.is_finished && !starts_recording(file.rest()) {
            warnings.push("the recording was not finished, so its last events are missing".into());
            break;
        }
    }
    let profile = without_unused_types(recording.profile.finish(0));
    if profile.sample_types.is_empty() {
        return Err(Fault::new("it holds no samples of execution, allocation or locks")
            .help("record for longer, with -XX:StartFlightRecording=settings=profile"));
    }
    if profile.functions.iter().any(|name| name == TRUNCATED) {
        warnings.push(format!(
            "Java cut its deepest stacks, which start at {TRUNCATED}; \
             -XX:FlightRecorderOptions=stackdepth=1024 keeps more"
        ));
    }
    Ok(Parsed::single(Measurements::Profile(profile), start, warnings))
}
