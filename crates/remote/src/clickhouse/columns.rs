//! From ClickHouse's types and values to plain ones.

use driftbook_model::{Field, FieldType, Time};
use jiff::{civil::DateTime, tz::TimeZone};
use serde_json::Value;

pub struct Column {
    pub field: Field,
    /// That of its times.
    zone: Option<TimeZone>,
}

impl Column {
    pub fn of(name: &Value, kind: &Value, server_zone: &str) -> Self {
        let kind = kind.as_str().unwrap_or_default();
        let zone = TimeZone::get(kind.split('\'').nth(1).unwrap_or(server_zone))
            .ok()
            .filter(|_| kind.contains("DateTime"));
        Self {
            field: Field { name: name.as_str().unwrap_or_default().into(), kind: field_type(kind) },
            zone,
        }
    }

    pub fn value(&self, value: Value) -> Value {
        match (value, &self.zone) {
            (Value::Array(items), Some(_)) => {
                items.into_iter().map(|item| self.value(item)).collect()
            }
            (Value::String(text), Some(zone)) => {
                let instant =
                    text.parse::<DateTime>().ok().and_then(|time| zone.to_timestamp(time).ok());
                instant
                    .and_then(|instant| Time::from_micros(instant.as_microsecond()))
                    .map_or(text, Time::to_sql)
                    .into()
            }
            (other, _) => other,
        }
    }
}

fn field_type(kind: &str) -> FieldType {
    let (name, inner) =
        kind.strip_suffix(')').and_then(|kind| kind.split_once('(')).unwrap_or((kind, ""));
    let digits = || {
        inner
            .split_once(", ")
            .and_then(|(all, after)| Some((all.parse::<u8>().ok()?, after.parse().ok()?)))
    };
    match name {
        "Nullable" | "LowCardinality" => field_type(inner),
        "Array" => FieldType::List(Box::new(field_type(inner))),
        "Int8" | "Int16" | "Int32" | "Int64" | "UInt8" | "UInt16" | "UInt32" => FieldType::Int,
        "UInt64" => FieldType::UnsignedInt,
        "Float32" | "Float64" => FieldType::Float,
        "Bool" => FieldType::Bool,
        "Decimal" => digits()
            .filter(|(all, _)| *all <= 38)
            .map_or(FieldType::Text, |(all, after)| FieldType::Decimal(all, after)),
        "Date" | "Date32" => FieldType::Date,
        "DateTime" | "DateTime64" => FieldType::Timestamp,
        "Tuple" | "Map" | "JSON" => FieldType::Json,
        _ => FieldType::Text,
    }
}
