//! pprof's protocol buffer.

pub mod as_json;

use std::collections::HashMap;

use driftbook_model::{
    Measurements, ProfileBuilder, SYMBOL_ADVICE, SampleType, Signal, Tags, Time,
};
use prost::{
    Message,
    encoding::{WireType, decode_key, decode_varint},
};

use crate::{Content, Fault, Format, Match, Parsed};

pub const FORMAT: Format =
    Format { name: "pprof", title: "pprof", signal: Signal::Profile, recognise, parse };

#[derive(Message)]
struct Profile {
    #[prost(message, repeated, tag = "1")]
    sample_types: Vec<ValueType>,
    #[prost(message, repeated, tag = "2")]
    samples: Vec<Sample>,
    #[prost(message, repeated, tag = "3")]
    mappings: Vec<Mapping>,
    #[prost(message, repeated, tag = "4")]
    locations: Vec<Location>,
    #[prost(message, repeated, tag = "5")]
    functions: Vec<Function>,
    /// Bytes, because producers do write names that are not UTF-8.
    #[prost(bytes = "vec", repeated, tag = "6")]
    strings: Vec<Vec<u8>>,
    #[prost(int64, tag = "9")]
    time_nanos: i64,
    #[prost(uint64, tag = "14")]
    default_sample_type: u64,
}

#[derive(Message)]
struct ValueType {
    #[prost(uint64, tag = "1")]
    name: u64,
    #[prost(uint64, tag = "2")]
    unit: u64,
}

#[derive(Message)]
struct Sample {
    /// Leaf first.
    #[prost(uint64, repeated, tag = "1")]
    locations: Vec<u64>,
    #[prost(int64, repeated, tag = "2")]
    values: Vec<i64>,
    #[prost(message, repeated, tag = "3")]
    labels: Vec<Label>,
}

#[derive(Message)]
struct Label {
    #[prost(uint64, tag = "1")]
    key: u64,
    #[prost(uint64, tag = "2")]
    text: u64,
    #[prost(int64, tag = "3")]
    number: i64,
}

#[derive(Message)]
struct Mapping {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(uint64, tag = "5")]
    filename: u64,
}

#[derive(Message)]
struct Location {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(uint64, tag = "2")]
    mapping: u64,
    /// Innermost inlined function first.
    #[prost(message, repeated, tag = "4")]
    lines: Vec<Line>,
}

#[derive(Message)]
struct Line {
    #[prost(uint64, tag = "1")]
    function: u64,
}

#[derive(Message)]
struct Function {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(uint64, tag = "2")]
    name: u64,
    #[prost(uint64, tag = "3")]
    system_name: u64,
}

fn recognise(content: &Content) -> Match {
    if starts_profile(content.bytes) { Match::Certain } else { Match::No }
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

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let mut unread = content.bytes;
    let profile = Profile::decode(&mut unread).map_err(|cause| {
        let place = format!("byte {}", content.bytes.len() - unread.len());
        Fault::at(place, format_args!("the profile is damaged or cut short ({cause})"))
    })?;
    read(&profile)
}

fn read(profile: &Profile) -> Result<Parsed, Fault> {
    let types = profile.sample_types.iter().map(|sample_type| {
        Ok(SampleType {
            name: profile.string(sample_type.name)?,
            unit: profile.string(sample_type.unit)?,
        })
    });
    let types = types.collect::<Result<Vec<_>, Fault>>()?;
    let last = types.len().checked_sub(1).ok_or_else(|| Fault::new("it has no sample type"))?;
    let default_name = profile.string(profile.default_sample_type)?;
    let is_default = |sample_type: &SampleType| sample_type.name == default_name;
    let default = types.iter().position(is_default).unwrap_or(last);

    let mut builder = ProfileBuilder::new(types);
    let mut frames = Frames::new(profile);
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
        builder.add(&stack, profile.labels(sample).map_err(in_sample)?, &values);
    }

    let unnamed = frames.unsymbolised;
    let warning = (unnamed * 2 > frames.resolved.len()).then(|| {
        format!(
            "it is unsymbolised: {unnamed} of {} code locations have no function name, and are grouped by module. {SYMBOL_ADVICE}",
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

impl Profile {
    fn string(&self, index: u64) -> Result<String, Fault> {
        let bytes = self.strings.get(index as usize).ok_or_else(|| missing("string", index))?;
        Ok(String::from_utf8_lossy(bytes).into_owned())
    }

    fn labels(&self, sample: &Sample) -> Result<Tags, Fault> {
        let mut labels = Tags::new();
        for label in &sample.labels {
            let value = match label.text {
                0 => label.number.to_string(),
                text => self.string(text)?,
            };
            let entry = labels.entry(self.string(label.key)?);
            entry.and_modify(|earlier| *earlier = format!("{earlier},{value}")).or_insert(value);
        }
        Ok(labels)
    }
}

fn missing(what: &str, id: u64) -> Fault {
    Fault::new(format!("it refers to {what} {id}, which is not there; the file may be cut short"))
}

/// Turns locations into frames, each once. Ids are not positions.
struct Frames<'a> {
    profile: &'a Profile,
    locations: HashMap<u64, &'a Location>,
    functions: HashMap<u64, &'a Function>,
    resolved: HashMap<u64, Vec<u32>>,
    unsymbolised: usize,
}

impl<'a> Frames<'a> {
    fn new(profile: &'a Profile) -> Self {
        Self {
            profile,
            locations: profile.locations.iter().map(|location| (location.id, location)).collect(),
            functions: profile.functions.iter().map(|function| (function.id, function)).collect(),
            resolved: HashMap::new(),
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
            names.push(self.profile.string(name)?);
        }
        names.retain(|name| !name.is_empty());
        if names.is_empty() {
            self.unsymbolised += 1;
            let mapping =
                self.profile.mappings.iter().find(|mapping| mapping.id == location.mapping);
            let file = self.profile.string(mapping.map_or(0, |mapping| mapping.filename))?;
            let module = file.rsplit(['/', '\\']).next().filter(|module| !module.is_empty());
            names.push(format!("[{}]", module.unwrap_or("unknown")));
        }
        Ok(names)
    }
}
