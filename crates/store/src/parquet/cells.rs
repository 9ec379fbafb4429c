//! A Parquet value as a table's cell. Tags and the ids of runs are made from these texts, so they must not change.

use driftbook_model::Time;
use duckdb::arrow::{
    array::{Array, AsArray},
    datatypes::{
        DataType, Date32Type, Float32Type, Float64Type, Time64MicrosecondType,
        Time64NanosecondType, TimeUnit, TimestampMicrosecondType, TimestampNanosecondType,
    },
    util::display::array_value_to_string,
};

/// How finely a file gives a column's times. DuckDB gives most of them in microseconds.
#[derive(Clone, Copy, PartialEq)]
pub enum TimeStorage {
    Millis,
    Micros,
    Nanos,
}

impl TimeStorage {
    /// From a column's physical, converted and logical types.
    pub fn of(types: &str) -> Self {
        if types.starts_with("INT96") || types.contains("_MILLIS") || types.contains("MilliSeconds")
        {
            Self::Millis
        } else if types.contains("NanoSeconds") {
            Self::Nanos
        } else {
            Self::Micros
        }
    }
}

fn instant(micros: Option<i64>) -> String {
    micros.and_then(Time::from_micros).map_or("a time out of range".into(), String::from)
}

fn clock(micros: i64, storage: TimeStorage) -> String {
    let (seconds, fraction) = (micros / 1_000_000, micros % 1_000_000);
    let whole = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    match storage {
        TimeStorage::Millis => format!("{whole}.{:03}", fraction / 1000),
        _ => format!("{whole}.{fraction:06}"),
    }
}

/// Empty for NULL. A time in nanoseconds is their number.
pub fn text(values: &dyn Array, row: usize, storage: TimeStorage) -> String {
    match values.data_type() {
        _ if values.is_null(row) => String::new(),
        DataType::Utf8 => values.as_string::<i32>().value(row).into(),
        DataType::Binary => String::from_utf8_lossy(values.as_binary::<i32>().value(row)).into(),
        DataType::Float32 => values.as_primitive::<Float32Type>().value(row).to_string(),
        DataType::Float64 => values.as_primitive::<Float64Type>().value(row).to_string(),
        DataType::Date32 => {
            let days = values.as_primitive::<Date32Type>().value(row);
            instant(i64::from(days).checked_mul(Time::MICROS_A_DAY))
        }
        DataType::Timestamp(TimeUnit::Microsecond, _) => {
            let micros = values.as_primitive::<TimestampMicrosecondType>().value(row);
            match storage {
                TimeStorage::Millis => instant(micros.checked_sub(micros.rem_euclid(1000))),
                TimeStorage::Micros => instant(Some(micros)),
                TimeStorage::Nanos => micros.saturating_mul(1000).to_string(),
            }
        }
        DataType::Timestamp(TimeUnit::Nanosecond, _) => {
            values.as_primitive::<TimestampNanosecondType>().value(row).to_string()
        }
        DataType::Time64(TimeUnit::Microsecond) => {
            clock(values.as_primitive::<Time64MicrosecondType>().value(row), storage)
        }
        DataType::Time64(TimeUnit::Nanosecond) => {
            values.as_primitive::<Time64NanosecondType>().value(row).to_string()
        }
        DataType::List(_) => {
            let items = values.as_list::<i32>().value(row);
            format!("[{}]", joined((0..items.len()).map(|at| member(&items, at))))
        }
        DataType::Struct(fields) => {
            let members = fields.iter().zip(values.as_struct().columns());
            let members =
                members.map(|(field, own)| format!("{}: {}", field.name(), member(own, row)));
            format!("{{{}}}", joined(members))
        }
        DataType::Map(..) => {
            let entries = values.as_map().value(row);
            let entry = |at| {
                format!("{} -> {}", member(entries.column(0), at), member(entries.column(1), at))
            };
            format!("{{{}}}", joined((0..entries.len()).map(entry)))
        }
        _ => array_value_to_string(values, row).unwrap_or_else(|cause| cause.to_string()),
    }
}

/// A value within a list, a struct or a map.
fn member(values: &dyn Array, row: usize) -> String {
    let own = text(values, row, TimeStorage::Micros);
    match values.data_type() {
        _ if values.is_null(row) => "null".into(),
        DataType::Utf8 => format!("\"{own}\""),
        DataType::Float32 | DataType::Float64 if own.parse::<i64>().is_ok() => format!("{own}.0"),
        _ => own,
    }
}

fn joined(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}
