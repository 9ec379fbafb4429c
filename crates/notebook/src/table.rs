//! Tables as CSV, JSON and Markdown, written a row at a time.

use std::{
    borrow::Cow,
    io::{self, Write},
};

use driftbook_model::{Column, ColumnKind, Error, Result, RowSink};
use serde_json::Value;

use crate::markdown;

/// The byte-order mark, without which Excel reads CSV in the system's own encoding.
pub const EXCEL_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableFormat {
    Csv,
    /// For the clipboard.
    Tsv,
    Json,
    Markdown,
}

impl TableFormat {
    /// Writes the header now, and the rows as they come.
    pub fn writer<'a>(
        self,
        columns: &'a [Column],
        out: &'a mut dyn Write,
    ) -> Result<Box<dyn RowSink + 'a>> {
        Ok(match self {
            Self::Csv => Box::new(Csv::new(columns, b',', out)?),
            Self::Tsv => Box::new(Csv::new(columns, b'\t', out)?),
            Self::Json => Box::new(Json { columns, out, is_empty: true }),
            Self::Markdown => Box::new(Markdown::new(columns, out)?),
        })
    }
}

/// A reader that stops early, as `head` does, has only cancelled the work.
pub fn write_failed(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::BrokenPipe => Error::cancelled(),
        _ => Error::other(format!("cannot write the output: {cause}")),
    }
}

struct Csv<'a> {
    columns: &'a [Column],
    writer: csv::Writer<&'a mut dyn Write>,
}

impl<'a> Csv<'a> {
    fn new(columns: &'a [Column], separator: u8, out: &'a mut dyn Write) -> Result<Self> {
        let mut writer = csv::WriterBuilder::new()
            .delimiter(separator)
            .terminator(csv::Terminator::CRLF)
            .from_writer(out);
        let names = columns.iter().map(|column| not_a_formula(&column.name).into_owned());
        writer.write_record(names).map_err(csv_failed)?;
        Ok(Self { columns, writer })
    }
}

/// A spreadsheet would run text that starts like a formula. An apostrophe keeps it text.
fn not_a_formula(text: &str) -> Cow<'_, str> {
    let is_formula =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}").into() } else { text.into() }
}

fn csv_failed(cause: csv::Error) -> Error {
    match cause.into_kind() {
        csv::ErrorKind::Io(cause) => write_failed(cause),
        other => Error::other(format!("cannot write CSV: {other:?}")),
    }
}

impl RowSink for Csv<'_> {
    fn row(&mut self, values: &[Option<&str>]) -> Result<()> {
        for (column, value) in self.columns.iter().zip(values) {
            let value = value.unwrap_or_default();
            let field =
                if column.kind == ColumnKind::Number { value.into() } else { not_a_formula(value) };
            self.writer.write_field(&*field).map_err(csv_failed)?;
        }
        self.writer.write_record(None::<&[u8]>).map_err(csv_failed)
    }

    fn finish(&mut self) -> Result<()> {
        self.writer.flush().map_err(write_failed)
    }
}

struct Json<'a> {
    columns: &'a [Column],
    out: &'a mut dyn Write,
    is_empty: bool,
}

/// Numbers keep every digit. JSON has no word for NaN or infinity, so those are strings.
fn json_value(kind: ColumnKind, value: Option<&str>) -> Cow<'_, str> {
    let Some(value) = value else { return "null".into() };
    if kind != ColumnKind::Text && serde_json::from_str::<serde::de::IgnoredAny>(value).is_ok() {
        return value.into();
    }
    // A decimal with no digit before its point prints as `.5`.
    let number =
        value.parse::<f64>().ok().filter(|number| kind == ColumnKind::Number && number.is_finite());
    number.map_or_else(|| Value::from(value), Value::from).to_string().into()
}

impl RowSink for Json<'_> {
    fn row(&mut self, values: &[Option<&str>]) -> Result<()> {
        let fields = self.columns.iter().zip(values).map(|(column, &value)| {
            format!("{}: {}", Value::from(column.name.as_str()), json_value(column.kind, value))
        });
        let before = if std::mem::take(&mut self.is_empty) { "[" } else { "," };
        write!(self.out, "{before}\n  {{{}}}", fields.collect::<Vec<_>>().join(", "))
            .map_err(write_failed)
    }

    fn finish(&mut self) -> Result<()> {
        writeln!(self.out, "{}", if self.is_empty { "[]" } else { "\n]" }).map_err(write_failed)
    }
}

struct Markdown<'a> {
    out: &'a mut dyn Write,
}

impl<'a> Markdown<'a> {
    fn new(columns: &[Column], out: &'a mut dyn Write) -> Result<Self> {
        let mut table = Self { out };
        table.line(columns.iter().map(|column| markdown::inline(&column.name)))?;
        let rule = |column: &Column| if column.kind == ColumnKind::Number { "--:" } else { "---" };
        table.line(columns.iter().map(|column| rule(column).into()))?;
        Ok(table)
    }

    fn line(&mut self, cells: impl Iterator<Item = String>) -> Result<()> {
        writeln!(self.out, "| {} |", cells.collect::<Vec<_>>().join(" | ")).map_err(write_failed)
    }
}

impl RowSink for Markdown<'_> {
    fn row(&mut self, values: &[Option<&str>]) -> Result<()> {
        self.line(values.iter().map(|value| value.map_or("*NULL*".into(), markdown::inline)))
    }
}
