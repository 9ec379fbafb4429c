//! A typed result on its way from a service to a file.

use serde_json::Value;

use crate::Result;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: String,
    pub kind: FieldType,
}

/// A column whose values are spelled as SQL casts them to its type. `None` is NULL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextColumn {
    pub field: Field,
    pub values: Vec<Option<String>>,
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
    /// A string is the document's text.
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
    /// Called before any row, and again after [`Self::restart`].
    fn fields(&mut self, fields: Vec<Field>);

    fn record(&mut self, values: Vec<Value>) -> Result<()>;

    /// Goes on with the rows that an earlier download of the result `name` left, and gives their number.
    fn resume(&mut self, _name: &str) -> Result<u64> {
        Ok(0)
    }

    /// Drops the rows that [`Self::resume`] would go on with.
    fn restart(&mut self) -> Result<()> {
        Ok(())
    }
}
