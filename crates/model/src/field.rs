//! A typed result on its way from a service to a file.

use serde_json::Value;

use crate::Result;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: String,
    pub kind: FieldType,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FieldType {
    Int,
    UnsignedInt,
    Float,
    Bool,
    /// Digits in all, at most 38, and digits after the point.
    Decimal(u8, u8),
    Text,
    /// Written in base64, which it stays within a list or a structure.
    Bytes,
    Json,
    Date,
    Time,
    /// In UTC, or in no zone.
    Timestamp,
    List(Box<FieldType>),
    Struct(Vec<Field>),
}

/// Takes a result one row at a time. A scalar may come as text; a structure is an object.
pub trait RecordSink {
    /// Called once, before any row.
    fn fields(&mut self, fields: Vec<Field>);

    fn record(&mut self, values: Vec<Value>) -> Result<()>;
}
