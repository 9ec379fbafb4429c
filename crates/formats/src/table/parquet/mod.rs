//! Parquet as a grid.

mod claims;
mod deltas;
mod panics;
mod thrift;

use std::fmt;

use bytes::Bytes;
use driftbook_model::Time;
use parquet::{
    file::reader::{FileReader, SerializedFileReader},
    record::Field,
};

use super::grid::Grid;
use crate::Fault;

pub fn is_parquet(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PAR1")
}

fn damaged(cause: impl fmt::Display) -> Fault {
    Fault::new(format!("the Parquet data is damaged or cut short ({cause})"))
}

pub fn read(bytes: &[u8], most_rows: usize) -> Result<Grid, Fault> {
    // The library panics on some kinds of damage.
    panics::caught(|| read_rows(bytes, most_rows))
        .unwrap_or_else(|| Err(Fault::new("the Parquet data is damaged")))
}

fn read_rows(bytes: &[u8], most_rows: usize) -> Result<Grid, Fault> {
    claims::check(bytes)?;
    let file = SerializedFileReader::new(Bytes::copy_from_slice(bytes)).map_err(damaged)?;
    let fields = file.metadata().file_metadata().schema().get_fields();
    let mut grid = Grid::new("row", fields.iter().map(|field| field.name().into()).collect());
    for (number, row) in (1..).zip(file.get_row_iter(None).map_err(damaged)?).take(most_rows) {
        grid.push(number, row.map_err(damaged)?.get_column_iter().map(|(_, field)| text(field)))?;
    }
    Ok(grid)
}

fn text(field: &Field) -> String {
    let time = |micros: Option<i64>| {
        micros.and_then(Time::from_micros).map_or("a time out of range".into(), String::from)
    };
    match field {
        Field::Null => String::new(),
        Field::Str(text) => text.clone(),
        Field::Bytes(bytes) => String::from_utf8_lossy(bytes.data()).into(),
        Field::Double(value) => value.to_string(),
        Field::Float(value) => value.to_string(),
        Field::Date(days) => time(i64::from(*days).checked_mul(Time::MICROS_A_DAY)),
        Field::TimestampMillis(millis) => time(millis.checked_mul(1000)),
        Field::TimestampMicros(micros) => time(Some(*micros)),
        other => other.to_string(),
    }
}
