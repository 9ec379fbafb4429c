//! Turns a service's rows into a Parquet file, by way of a file of JSON lines, so that memory stays flat.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, BufWriter, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use driftbook_model::{Digest, Error, Field, FieldType, IoContext, RecordSink, Result, Work};
use serde_json::Value;
use tempfile::TempPath;

use crate::{
    Results,
    engine::{identifier, literal, path_literal},
    results::{DISPOSABLE, exact_path},
};

/// A row group is held in memory until it is written, so wide rows make short groups.
const ROW_GROUP_BYTES: usize = 32 << 20;

pub struct ResultWriter {
    results: Results,
    lines: BufWriter<File>,
    /// Of the lines. They outlive a failure only after [`RecordSink::resume`], and then for a day.
    path: PathBuf,
    _scratch: TempPath,
    fields: Vec<Field>,
    /// What stands before each value of a line.
    keys: Vec<String>,
    line: Vec<u8>,
    longest_line: usize,
}

impl Results {
    pub fn writer(&self) -> Result<ResultWriter> {
        let scratch = self.scratch()?;
        Ok(ResultWriter {
            results: self.clone(),
            lines: appending_to(&scratch)?,
            path: scratch.to_path_buf(),
            _scratch: scratch,
            fields: Vec::new(),
            keys: Vec::new(),
            line: Vec::new(),
            longest_line: 0,
        })
    }
}

fn appending_to(path: &Path) -> Result<BufWriter<File>> {
    let file = File::options().create(true).write(true).truncate(false).open(path);
    let mut lines = BufWriter::with_capacity(1 << 16, file.cannot("write", path)?);
    lines.seek(SeekFrom::End(0)).cannot("write", path)?;
    Ok(lines)
}

/// `json` is the type that stands for a document.
pub(crate) fn sql_type(kind: &FieldType, json: &str) -> String {
    match kind {
        FieldType::Int => "BIGINT".into(),
        FieldType::UnsignedInt => "UBIGINT".into(),
        FieldType::Float => "DOUBLE".into(),
        FieldType::Bool => "BOOLEAN".into(),
        FieldType::Decimal(digits, scale) => format!("DECIMAL({digits}, {scale})"),
        FieldType::Text | FieldType::Bytes => "VARCHAR".into(),
        FieldType::Json => json.into(),
        FieldType::Date => "DATE".into(),
        FieldType::Time => "TIME".into(),
        FieldType::Timestamp => "TIMESTAMP".into(),
        FieldType::List(item) => format!("{}[]", sql_type(item, json)),
        FieldType::Struct(members) => {
            let members = members.iter().map(|member| {
                format!("{} {}", identifier(&member.name), sql_type(&member.kind, json))
            });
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

    fn resume(&mut self, name: &str) -> Result<u64> {
        let name = Digest::of("download").and(name).id();
        self.path = self.results.folder.join(format!("{DISPOSABLE}{name}.part"));
        self.lines = appending_to(&self.path)?;
        let mut earlier = BufReader::new(File::open(&self.path).cannot("read", &self.path)?);
        let (mut rows, mut length) = (0, 0);
        loop {
            self.line.clear();
            earlier.read_until(b'\n', &mut self.line).cannot("read", &self.path)?;
            // A kill leaves half a line, and a power cut leaves zeros.
            if !self.line.ends_with(b"}\n") || self.line.contains(&0) {
                return self.truncate(length).map(|()| rows);
            }
            self.longest_line = self.longest_line.max(self.line.len());
            (rows, length) = (rows + 1, length + self.line.len() as u64);
        }
    }

    fn restart(&mut self) -> Result<()> {
        self.truncate(0)
    }
}

impl ResultWriter {
    fn truncate(&mut self, length: u64) -> Result<()> {
        let at_end = self.lines.seek(SeekFrom::Start(length));
        at_end.and_then(|_| self.lines.get_ref().set_len(length)).cannot("write", &self.path)
    }

    /// Gives the name of the result, which starts with `stem` and ends with a digest of its content.
    pub fn keep(mut self, stem: &str, work: &Work) -> Result<String> {
        work.doing("Keeping the result");
        self.lines.flush().cannot("write", &self.path)?;
        let kept = self.convert(stem, work);
        // Lines that could not be converted would fail the next try too.
        if kept.is_ok() || !work.is_cancelled() {
            fs::remove_file(&self.path).ok();
        }
        kept
    }

    fn convert(&self, stem: &str, work: &Work) -> Result<String> {
        let numbered = || self.fields.iter().enumerate();
        let types: Vec<_> = numbered()
            .map(|(index, field)| {
                format!("c{index}: {}", literal(&sql_type(&field.kind, "VARCHAR")))
            })
            .collect();
        let output = |(index, field): (usize, &Field)| {
            let column = format!("c{index}");
            let name = identifier(if field.name.is_empty() { &column } else { &field.name });
            let decode = if field.kind == FieldType::Bytes { "from_base64" } else { "" };
            format!("{decode}({column}::{}) AS {name}", sql_type(&field.kind, "JSON"))
        };
        let names: Vec<_> = numbered().map(output).collect();
        let (engine, parquet) = (self.results.engine()?, self.results.scratch()?);
        // A second thread would double the memory: each holds a row group, and a few times the largest object.
        // DuckDB bounds a group's bytes only where it may reorder rows, which one thread does not do.
        let sql = format!(
            "SET threads = 1; SET preserve_insertion_order = false;
             COPY (SELECT {} FROM read_json({}, format = 'newline_delimited', columns = {{{}}},
                                            maximum_object_size = {}, hive_partitioning = false))
             TO {} (FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE_BYTES {ROW_GROUP_BYTES}, USE_TMP_FILE false)",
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
