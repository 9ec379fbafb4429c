use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Result;

/// How a column's text is to be understood.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ColumnKind {
    /// Decimal digits, or `nan`, `inf` or `-inf`.
    Number,
    /// `true` or `false`.
    Boolean,
    /// A list, a map or a structure.
    Json,
    Text,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Column {
    pub name: String,
    pub kind: ColumnKind,
}

impl Column {
    pub fn new(name: &str, kind: ColumnKind) -> Self {
        Self { name: name.into(), kind }
    }
}

/// Values travel as text so that no digit of a large integer is lost. `None` is NULL.
pub type Row = Vec<Option<String>>;

/// Takes a table one row at a time, so that none has to fit in memory.
pub trait RowSink {
    fn row(&mut self, values: &[Option<&str>]) -> Result<()>;

    /// Called once, after the last row.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

impl RowSink for Vec<Row> {
    fn row(&mut self, values: &[Option<&str>]) -> Result<()> {
        self.push(values.iter().map(|value| value.map(str::to_owned)).collect());
        Ok(())
    }
}
