//! The same message as protobuf's JSON, which Pyroscope answers with: 64-bit integers are
//! strings, and zeros are left out.

use driftbook_model::Signal;
use serde_json::Value;

use super::message::{Function, Label, Line, Location, Mapping, Profile, Sample, ValueType};
use crate::{Content, Fault, Format, Parsed, json};

pub const FORMAT: Format = Format {
    name: "pprof-json",
    title: "pprof as JSON",
    signal: Signal::Profile,
    recognise: |content| json::has_keys(content, &["sampleType", "stringTable"]),
    parse,
};

fn number<T: std::str::FromStr + Default>(value: &Value) -> T {
    value.as_str().map_or(value.to_string(), String::from).parse().unwrap_or_default()
}

fn all<T>(value: &Value, read: impl Fn(&Value) -> T) -> Vec<T> {
    json::items(value).iter().map(read).collect()
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let file = json::parse(content)?;
    let it = file.pointer("/pprof/profile").unwrap_or(&file);
    let label = |it: &Value| Label {
        key: number(&it["key"]),
        text: number(&it["str"]),
        number: number(&it["num"]),
    };
    let line = |it: &Value| Line { function: number(&it["functionId"]) };
    super::read(&Profile {
        sample_types: all(&it["sampleType"], |it| ValueType {
            name: number(&it["type"]),
            unit: number(&it["unit"]),
        }),
        samples: all(&it["sample"], |it| Sample {
            locations: all(&it["locationId"], number),
            values: all(&it["value"], number),
            labels: all(&it["label"], label),
        }),
        mappings: all(&it["mapping"], |it| Mapping {
            id: number(&it["id"]),
            filename: number(&it["filename"]),
        }),
        locations: all(&it["location"], |it| Location {
            id: number(&it["id"]),
            mapping: number(&it["mappingId"]),
            lines: all(&it["line"], line),
        }),
        functions: all(&it["function"], |it| Function {
            id: number(&it["id"]),
            name: number(&it["name"]),
            system_name: number(&it["systemName"]),
        }),
        strings: all(&it["stringTable"], |text| text.as_str().unwrap_or_default().into()),
        time_nanos: number(&it["timeNanos"]),
        default_sample_type: number(&it["defaultSampleType"]),
    })
}
