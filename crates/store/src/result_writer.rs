//! Turns a service's rows into a Parquet file, by way of a file of JSON lines, so that memory stays flat.

use std::{
    fs::File,
    io::{BufWriter, Write},
};

use driftbook_model::{Error, Field, FieldType, IoContext, RecordSink, Result, Work};
use serde_json::Value;
use tempfile::TempPath;

use crate::{
    Results,
    engine::{identifier, literal, path_literal},
    results::exact_path,
};

pub struct ResultWriter {
    results: Results,
    lines: BufWriter<File>,
    path: TempPath,
    fields: Vec<Field>,
    /// What stands before each value of a line.
    keys: Vec<String>,
    line: Vec<u8>,
    longest_line: usize,
}

impl Results {
    pub fn writer(&self) -> Result<ResultWriter> {
        let path = self.scratch()?;
        let lines = BufWriter::with_capacity(1 << 16, File::create(&path).cannot("write", &path)?);
        Ok(ResultWriter {
            results: self.clone(),
            lines,
            path,
            fields: Vec::new(),
            keys: Vec::new(),
            line: Vec::new(),
            longest_line: 0,
        })
    }
}

fn sql_type(kind: &FieldType) -> String {
    match kind {
        FieldType::Int => "BIGINT".into(),
        FieldType::UnsignedInt => "UBIGINT".into(),
        FieldType::Float => "DOUBLE".into(),
        FieldType::Bool => "BOOLEAN".into(),
        FieldType::Decimal(digits, scale) => format!("DECIMAL({digits}, {scale})"),
        FieldType::Text | FieldType::Bytes => "VARCHAR".into(),
        FieldType::Json => "JSON".into(),
        FieldType::Date => "DATE".into(),
        FieldType::Time => "TIME".into(),
        FieldType::Timestamp => "TIMESTAMP".into(),
        FieldType::List(item) => format!("{}[]", sql_type(item)),
        FieldType::Struct(members) => {
            let members = members
                .iter()
                .map(|member| format!("{} {}", identifier(&member.name), sql_type(&member.kind)));
            format!("STRUCT({})", members.collect::<Vec<_>>().join(", "))
        }
    }
}

impl RecordSink for ResultWriter {
    fn fields(&mut self, fields: Vec<Field>) {
        let key = |index| format!("{}\"c{index}\":", if index == 0 { '{' } else { ',' });
        (self.keys, self.fields) = ((0..fields.len()).map(key).collect(), fields);
    }

    /// Keyed by position, since two columns may share a name.
    fn record(&mut self, values: Vec<Value>) -> Result<()> {
        self.line.clear();
        for (key, value) in self.keys.iter().zip(&values) {
            self.line.extend(key.as_bytes());
            serde_json::to_writer(&mut self.line, value).map_err(Error::other)?;
        }
        self.line.extend(b"}\n");
        self.longest_line = self.longest_line.max(self.line.len());
        self.lines.write_all(&self.line).cannot("write", &self.path)
    }
}

impl ResultWriter {
    /// Gives the name of the result, which starts with `stem` and ends with a digest of its content.
    pub fn keep(mut self, stem: &str, work: &Work) -> Result<String> {
        work.doing("Keeping the result");
        self.lines.flush().cannot("write", &self.path)?;
        let numbered = || self.fields.iter().enumerate();
        let types: Vec<_> = numbered()
            .map(|(index, field)| format!("c{index}: {}", literal(&sql_type(&field.kind))))
            .collect();
        let output = |(index, field): (usize, &Field)| {
            let column = format!("c{index}");
            let name = identifier(if field.name.is_empty() { &column } else { &field.name });
            let decode = if field.kind == FieldType::Bytes { "from_base64" } else { "" };
            format!("{decode}({column}) AS {name}")
        };
        let names: Vec<_> = numbered().map(output).collect();
        let (engine, parquet) = (self.results.engine()?, self.results.scratch()?);
        // A second thread would double the memory: each holds a row group, and a few times the largest object.
        let sql = format!(
            "SET threads = 1;
             COPY (SELECT {} FROM read_json({}, format = 'newline_delimited', columns = {{{}}},
                                            maximum_object_size = {}, hive_partitioning = false))
             TO {} (FORMAT parquet, COMPRESSION zstd, USE_TMP_FILE false)",
            names.join(", "),
            exact_path(&self.path),
            types.join(", "),
            (2 * self.longest_line).max(1 << 20),
            path_literal(&parquet),
        );
        engine.cancellable(work, || {
            engine
                .execute_batch(&sql)
                .map_err(|cause| Error::other(format!("the result cannot be kept: {cause}")))
        })?;
        File::open(&parquet).and_then(|file| file.sync_all()).cannot("write", &parquet)?;
        self.results.keep(parquet, &format!("{stem}-"))
    }
}
