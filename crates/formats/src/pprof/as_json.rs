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

fn each<T>(list: json::Part, read: impl Fn(&Value) -> T) -> Vec<T> {
    list.values().map(|item| read(&item)).collect()
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let document = json::open(content)?;
    let wrapped = document.root().field("pprof").field("profile");
    let file = if wrapped.is_null() { document.root() } else { wrapped }.fields();
    let label = |it: &Value| Label {
        key: number(&it["key"]),
        text: number(&it["str"]),
        number: number(&it["num"]),
    };
    let line = |it: &Value| Line { function: number(&it["functionId"]) };
    super::read(&Profile {
        sample_types: each(file.get("sampleType"), |it| ValueType {
            name: number(&it["type"]),
            unit: number(&it["unit"]),
        }),
        samples: each(file.get("sample"), |it| Sample {
            locations: all(&it["locationId"], number),
            values: all(&it["value"], number),
            labels: all(&it["label"], label),
        }),
        mappings: each(file.get("mapping"), |it| Mapping {
            id: number(&it["id"]),
            filename: number(&it["filename"]),
        }),
        locations: each(file.get("location"), |it| Location {
            id: number(&it["id"]),
            mapping: number(&it["mappingId"]),
            lines: all(&it["line"], line),
        }),
        functions: each(file.get("function"), |it| Function {
            id: number(&it["id"]),
            name: number(&it["name"]),
            system_name: number(&it["systemName"]),
        }),
        strings: each(file.get("stringTable"), |text| text.as_str().unwrap_or_default().into()),
        time_nanos: number(&file.value("timeNanos")),
        default_sample_type: number(&file.value("defaultSampleType")),
    })
}
