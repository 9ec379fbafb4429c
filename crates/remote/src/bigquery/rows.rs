//! From BigQuery's `{"f": [{"v": …}]}` to plain values.

use driftbook_model::{Error, Field, FieldType, Result, Time};
use serde::Deserialize;
use serde_json::Value;

use crate::http::unreachable;

pub struct Schema(Vec<Column>);

struct Column {
    name: String,
    /// BigQuery's own name for the type. A range has that of its ends too, as in `RANGE<DATE>`.
    kind: String,
    is_repeated: bool,
    members: Schema,
}

#[derive(Deserialize)]
pub struct Row {
    #[serde(default)]
    f: Vec<Cell>,
}

#[derive(Deserialize)]
struct Cell {
    #[serde(default)]
    v: Value,
}

fn not_cells(_: serde_json::Error) -> Error {
    malformed("a row is no list of values")
}

fn malformed(what: &str) -> Error {
    unreachable(format!("BigQuery's result is malformed: {what}"))
}

impl Schema {
    pub fn of(schema: &Value) -> Result<Self> {
        let fields = schema["fields"]
            .as_array()
            .filter(|fields| !fields.is_empty())
            .ok_or_else(|| malformed("it has no schema"))?;
        let column = |field: &Value| {
            let mut kind = field["type"].as_str().unwrap_or_default().to_uppercase();
            if let Some(ends) = field["rangeElementType"]["type"].as_str() {
                kind = format!("RANGE<{}>", ends.to_uppercase());
            }
            let members = if ["RECORD", "STRUCT"].contains(&kind.as_str()) {
                Self::of(field)?
            } else {
                Self(Vec::new())
            };
            Ok(Column {
                name: field["name"].as_str().unwrap_or_default().into(),
                kind,
                is_repeated: field["mode"] == "REPEATED",
                members,
            })
        };
        fields.iter().map(column).collect::<Result<_>>().map(Self)
    }

    pub fn fields(&self) -> Vec<Field> {
        let field = |column: &Column| {
            let kind = match column.kind.as_str() {
                "INTEGER" | "INT64" => FieldType::Int,
                "FLOAT" | "FLOAT64" => FieldType::Float,
                "BOOLEAN" | "BOOL" => FieldType::Bool,
                "NUMERIC" => FieldType::Decimal(38, 9),
                "BYTES" => FieldType::Bytes,
                "JSON" => FieldType::Json,
                "DATE" => FieldType::Date,
                "TIME" => FieldType::Time,
                "DATETIME" | "TIMESTAMP" => FieldType::Timestamp,
                "RECORD" | "STRUCT" => FieldType::Struct(column.members.fields()),
                // BIGNUMERIC among them, whose 76 digits fit no number.
                _ => FieldType::Text,
            };
            Field {
                name: column.name.clone(),
                kind: if column.is_repeated { FieldType::List(Box::new(kind)) } else { kind },
            }
        };
        self.0.iter().map(field).collect()
    }

    pub fn values(&self, Row { f: cells }: Row) -> Result<Vec<Value>> {
        if cells.len() != self.0.len() {
            return Err(malformed(&format!(
                "a row has {} values for {} columns",
                cells.len(),
                self.0.len()
            )));
        }
        let value = |(column, cell): (&Column, Cell)| match cell.v {
            Value::Array(list) if column.is_repeated => {
                let items = list.into_iter().map(|item| Cell::deserialize(item).map_err(not_cells));
                items.map(|item| column.value(item?.v)).collect()
            }
            other => column.value(other),
        };
        self.0.iter().zip(cells).map(value).collect()
    }
}

impl Column {
    fn value(&self, value: Value) -> Result<Value> {
        let unreadable =
            || malformed(&format!("the column {} has a value that is no {}", self.name, self.kind));
        Ok(match (self.kind.as_str(), value) {
            ("RECORD" | "STRUCT", record @ Value::Object(_)) => self
                .members
                .0
                .iter()
                .map(|member| member.name.clone())
                .zip(self.members.values(Row::deserialize(record).map_err(not_cells)?)?)
                .collect(),
            ("TIMESTAMP", Value::String(text)) => timestamp(&text).ok_or_else(unreadable)?.into(),
            ("RANGE<TIMESTAMP>", Value::String(text)) => {
                timestamp_range(&text).unwrap_or(text).into()
            }
            (_, other) => other,
        })
    }
}

/// None where the ends are not in a form that [`timestamp`] reads.
fn timestamp_range(text: &str) -> Option<String> {
    let (start, end) = text.strip_prefix('[')?.strip_suffix(')')?.split_once(',')?;
    let shown = |end: &str| match end.trim() {
        "UNBOUNDED" | "NULL" => Some("UNBOUNDED".into()),
        instant => timestamp(instant).map(|text| text.replace('T', " ")),
    };
    Some(format!("[{}, {})", shown(start)?, shown(end)?))
}

/// Microseconds are asked for. A server that ignores that sends seconds as a float, or ISO 8601.
fn timestamp(text: &str) -> Option<String> {
    let micros =
        text.parse::<i64>().ok().or_else(|| Some((text.parse::<f64>().ok()? * 1e6).round() as i64));
    match micros {
        Some(micros) => {
            let epoch = jiff::civil::date(1970, 1, 1).at(0, 0, 0, 0);
            Some(epoch.checked_add(jiff::SignedDuration::from_micros(micros)).ok()?.to_string())
        }
        None => text.parse().ok().map(Time::to_sql),
    }
}
