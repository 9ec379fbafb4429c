//! pprof's protocol buffer.

pub mod as_json;
mod message;

use std::cell::RefCell;

use driftbook_model::{
    Measurements, NumberedMap, ProfileBuilder, SYMBOL_ADVICE, SampleType, Signal, Tags, Time,
};
use message::{Function, Line, Location, Mapping, Profile, Sample, ValueType};
use prost::{
    Message,
    encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field},
};

use crate::{
    Content, Fault, Format, MAX_BYTES, Match, Parsed,
    limits::{FrameCount, Room, check_depth, check_sample_types, past, past_bytes},
};

pub const FORMAT: Format =
    Format { name: "pprof", title: "pprof", signal: Signal::Profile, recognise, parse };

/// Decoded, a byte takes up to 12 and an entry of two bytes 72, so these are lower than for other files.
const MAX_PPROF_BYTES: usize = 100_000_000;
const MAX_ENTRIES: usize = 10_000_000;

fn recognise(content: &Content) -> Match {
    Match::when(starts_profile(content.bytes))
}

/// The format has no signature, so the first fields must have a profile's numbers and shapes.
/// A file that is cut short still passes, and is then reported as broken.
pub fn starts_profile(mut bytes: &[u8]) -> bool {
    const ENOUGH: usize = 6;
    let (mut fields, mut binary) = (0, false);
    while fields < ENOUGH {
        let Ok((tag, wire_type)) = decode_key(&mut bytes) else { break };
        let Ok(length) = decode_varint(&mut bytes) else { break };
        match (tag, wire_type) {
            (7..=10 | 12..=15, WireType::Varint) => {}
            (1..=6 | 11 | 13, WireType::LengthDelimited) => {
                let Some((body, rest)) = bytes.split_at_checked(length as usize) else { break };
                let fits = match tag {
                    1 | 11 => body.len() <= 12 && ValueType::decode(body).is_ok(),
                    _ if body.len() > MAX_PPROF_BYTES => true,
                    2 => Sample::decode(body).is_ok(),
                    3 => Mapping::decode(body).is_ok(),
                    4 => Location::decode(body).is_ok(),
                    5 => Function::decode(body).is_ok(),
                    _ => true,
                };
                if !fits {
                    return false;
                }
                binary |= length < 9 || body.iter().any(|byte| *byte < 9);
                bytes = rest;
            }
            _ => return false,
        }
        fields += 1;
    }
    binary && (fields == ENOUGH || fields >= 3 && bytes.len() < 256)
}

fn check_size(mut bytes: &[u8]) -> Result<(), Fault> {
    if bytes.len() > MAX_PPROF_BYTES {
        return Err(past_bytes("the unpacked pprof is larger", MAX_PPROF_BYTES as u64));
    }
    let mut entries = std::iter::from_fn(|| {
        let (tag, wire_type) = decode_key(&mut bytes).ok()?;
        skip_field(wire_type, tag, &mut bytes, DecodeContext::default()).ok()
    });
    entries.nth(MAX_ENTRIES).map_or(Ok(()), |()| Err(past("it holds more", MAX_ENTRIES, "entries")))
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    check_size(content.bytes)?;
    let mut unread = content.bytes;
    let profile = Profile::decode(&mut unread).map_err(|cause| {
        let place = format!("byte {}", content.bytes.len() - unread.len());
        Fault::at(place, format_args!("the profile is damaged or cut short ({cause})"))
    })?;
    read(&profile)
}

/// A location stands for all the functions inlined there, each time that it is used.
fn check_stacks(profile: &Profile) -> Result<(), Fault> {
    let depths: NumberedMap<_, _> = profile
        .locations
        .iter()
        .map(|location| (location.id, location.lines.len().max(1)))
        .collect();
    let mut frames = FrameCount::default();
    profile.samples.iter().try_for_each(|sample| {
        check_depth(sample.locations.len())?;
        frames.add_stack(sample.locations.iter().filter_map(|id| depths.get(id)).sum())
    })
}

fn read(profile: &Profile) -> Result<Parsed, Fault> {
    check_sample_types(profile.sample_types.len())?;
    check_stacks(profile)?;
    let strings = Strings { table: &profile.strings, room: Room::of(MAX_BYTES).into() };
    let types = profile.sample_types.iter().map(|sample_type| {
        Ok(SampleType {
            name: strings.get(sample_type.name)?,
            unit: strings.get(sample_type.unit)?,
        })
    });
    let types = types.collect::<Result<Vec<_>, Fault>>()?;
    let last = types.len().checked_sub(1).ok_or_else(|| Fault::new("it has no sample type"))?;
    let default_name = strings.get(profile.default_sample_type)?;
    let is_default = |sample_type: &SampleType| sample_type.name == default_name;
    let default = types.iter().position(is_default).unwrap_or(last);

    let mut builder = ProfileBuilder::new(types);
    let mut frames = Frames::new(profile, &strings);
    let mut stack = Vec::new();
    for (number, sample) in (1..).zip(&profile.samples) {
        let in_sample = |fault: Fault| Fault::at(format_args!("sample {number}"), fault.cause);
        if sample.values.len() != last + 1 {
            let cause = format!("it has {} values for {} types", sample.values.len(), last + 1);
            return Err(in_sample(Fault::new(cause)));
        }
        stack.clear();
        for &location in sample.locations.iter().rev() {
            stack.extend(frames.at(location, &mut builder).map_err(in_sample)?);
        }
        let values: Vec<_> = sample.values.iter().map(|&value| value as f64).collect();
        builder.add(&stack, strings.labels(sample).map_err(in_sample)?, &values);
    }

    let unnamed = frames.unsymbolised;
    let warning = (unnamed * 2 > frames.resolved.len()).then(|| {
        format!(
            "it is unsymbolised: {unnamed} of {} code locations have no function name, \
             and are grouped by module. {SYMBOL_ADVICE}",
            frames.resolved.len()
        )
    });
    let time = Time::from_micros(profile.time_nanos / 1000).filter(|_| profile.time_nanos > 0);
    Ok(Parsed::single(
        Measurements::Profile(builder.finish(default)),
        time,
        Vec::from_iter(warning),
    ))
}

/// Each use of a string copies it, so those are counted.
struct Strings<'a> {
    table: &'a [Vec<u8>],
    room: RefCell<Room>,
}

impl Strings<'_> {
    fn get(&self, index: u64) -> Result<String, Fault> {
        let bytes = self.table.get(index as usize).ok_or_else(|| missing("string", index))?;
        self.room.borrow_mut().take(bytes.len() as u64)?;
        Ok(String::from_utf8_lossy(bytes).into_owned())
    }

    fn labels(&self, sample: &Sample) -> Result<Tags, Fault> {
        let mut labels = Tags::new();
        for label in &sample.labels {
            let value = match label.text {
                0 => label.number.to_string(),
                text => self.get(text)?,
            };
            let entry = labels.entry(self.get(label.key)?);
            entry.and_modify(|earlier| earlier.extend([",", &value])).or_insert(value);
        }
        Ok(labels)
    }
}

fn missing(what: &str, id: u64) -> Fault {
    Fault::new(format!("it refers to {what} {id}, which is not there; the file may be cut short"))
}

/// Turns locations into frames, each once. Ids are not positions.
struct Frames<'a> {
    strings: &'a Strings<'a>,
    filenames: NumberedMap<u64, u64>,
    locations: NumberedMap<u64, &'a Location>,
    functions: NumberedMap<u64, &'a Function>,
    resolved: NumberedMap<u64, Vec<u32>>,
    unsymbolised: usize,
}

impl<'a> Frames<'a> {
    fn new(profile: &'a Profile, strings: &'a Strings) -> Self {
        Self {
            strings,
            filenames: profile
                .mappings
                .iter()
                .map(|mapping| (mapping.id, mapping.filename))
                .collect(),
            locations: profile.locations.iter().map(|location| (location.id, location)).collect(),
            functions: profile.functions.iter().map(|function| (function.id, function)).collect(),
            resolved: NumberedMap::default(),
            unsymbolised: 0,
        }
    }

    /// Outermost first.
    fn at(&mut self, id: u64, builder: &mut ProfileBuilder) -> Result<&[u32], Fault> {
        if !self.resolved.contains_key(&id) {
            let names = self.names(id)?;
            self.resolved.insert(id, names.iter().map(|name| builder.function(name)).collect());
        }
        Ok(&self.resolved[&id])
    }

    fn names(&mut self, id: u64) -> Result<Vec<String>, Fault> {
        let location = self.locations.get(&id).ok_or_else(|| missing("location", id))?;
        let mut names = Vec::new();
        for Line { function: id } in location.lines.iter().rev() {
            let function = self.functions.get(id).ok_or_else(|| missing("function", *id))?;
            let name = if function.name == 0 { function.system_name } else { function.name };
            names.push(self.strings.get(name)?);
        }
        names.retain(|name| !name.is_empty());
        if names.is_empty() {
            self.unsymbolised += 1;
            let file = self.strings.get(*self.filenames.get(&location.mapping).unwrap_or(&0))?;
            let module = file.rsplit(['/', '\\']).next().filter(|module| !module.is_empty());
            names.push(format!("[{}]", module.unwrap_or("unknown")));
        }
        Ok(names)
    }
}
