//! Reading a Parquet file that someone else wrote, in an engine that can reach nothing else.

mod cells;

use std::{fs, path::Path};

use driftbook_model::{
    Error, IoContext, Result, RowSink,
    units::{number, quantity},
};
use duckdb::{Row, arrow::array::Array};

use self::cells::TimeStorage;
use crate::{
    engine::{Engine, literal, path_literal},
    results::{SqlType, exact_path, parquet_source},
};

const TOO_MUCH_TEXT: &str = "the table's text is larger";

/// Sends the names of the columns as the first row, and then every row as text, until `sink` fails.
pub fn read_parquet(
    bytes: &[u8],
    max_cells: usize,
    max_text_bytes: u64,
    sink: &mut dyn RowSink,
) -> Result<()> {
    let folder = tempfile::Builder::new().prefix("driftbook-").tempdir();
    let folder = folder.cannot("write in", &std::env::temp_dir())?;
    let path = folder.path().join("table.parquet");
    fs::write(&path, bytes).cannot("write", &path)?;
    let engine = Engine::in_memory()?;
    // An import reads many files side by side, so each gets one thread.
    engine.run(&format!(
        "SET threads = 1; SET enable_geoparquet_conversion = false; SET allowed_paths = [{}, {}];
         SET enable_external_access = false; SET lock_configuration = true",
        path_literal(&path),
        exact_path(&path),
    ))?;
    let file = ParquetFile { engine, path: &path, max_text_bytes };
    file.check_cells(max_cells)?;
    file.send(sink)
}

struct ParquetFile<'a> {
    engine: Engine,
    path: &'a Path,
    max_text_bytes: u64,
}

impl ParquetFile<'_> {
    fn all<T>(&self, sql: &str, read: fn(&Row) -> duckdb::Result<T>) -> Result<Vec<T>> {
        (self.engine.prepare(sql))
            .and_then(|mut statement| statement.query_map([], read)?.collect())
            .map_err(|cause| self.explain(&cause))
    }

    /// By what its footer says. Each item of a list counts.
    fn check_cells(&self, max_cells: usize) -> Result<()> {
        let sql = format!(
            "SELECT coalesce(sum(greatest(num_values, row_group_num_rows, 0)), 0)::DOUBLE
             FROM parquet_metadata({})",
            exact_path(self.path)
        );
        if self.all::<f64>(&sql, |row| row.get(0))?.iter().any(|cells| *cells > max_cells as f64) {
            let limit = number(max_cells as f64);
            let message = format!("the table is larger than the limit of {limit} cells");
            return Err(Error::input(message).help("split it"));
        }
        Ok(())
    }

    /// As the file has them. DuckDB renames a column whose name is empty or repeats, and converts times.
    fn columns(&self) -> Result<Vec<(String, TimeStorage)>> {
        let sql = format!(
            "SELECT name, coalesce(num_children, 0), concat_ws(' ', type, converted_type, logical_type)
             FROM parquet_schema({})",
            exact_path(self.path)
        );
        let (mut columns, mut nested) = (Vec::new(), 0_i64);
        // The tree comes flat, with its root first and each group before its members.
        for (name, children, stored) in
            self.all::<(String, i64, String)>(&sql, |row| row.try_into())?.into_iter().skip(1)
        {
            if nested > 0 {
                nested -= 1;
            } else {
                columns.push((name, TimeStorage::of(&stored)));
            }
            nested += children;
        }
        Ok(columns)
    }

    /// A dictionary lets a small file repeat a long text in every row, and the memory limit does not cover
    /// the rows that DuckDB hands over. So they are measured as they pass.
    fn query(&self) -> Result<String> {
        let source = parquet_source(self.path);
        let types =
            self.all::<(String, String)>(&format!("DESCRIBE FROM {source}"), |row| row.try_into())?;
        let names: Vec<_> = (0..types.len()).map(|index| format!("c{index}")).collect();
        let lengths = names
            .iter()
            .zip(&types)
            .filter_map(|(name, (_, own))| text_length(name, &SqlType::parse(own)?, 0));
        Ok(format!(
            "FROM {source} AS file({})
             QUALIFY CASE WHEN sum({}) OVER (ROWS UNBOUNDED PRECEDING) > {}
                          THEN error({}) ELSE true END",
            names.join(", "),
            total(lengths).unwrap_or("0".into()),
            self.max_text_bytes,
            literal(TOO_MUCH_TEXT),
        ))
    }

    fn send(&self, sink: &mut dyn RowSink) -> Result<()> {
        let columns = self.columns()?;
        sink.row(&Vec::from_iter(columns.iter().map(|(name, _)| Some(name.as_str()))))?;
        let explain = |cause| self.explain(&cause);
        let mut statement = self.engine.prepare(&self.query()?).map_err(explain)?;
        drop(statement.stream_arrow([]).map_err(explain)?);
        let mut texts = vec![String::new(); columns.len()];
        while let Some(batch) = statement.step().map_err(explain)? {
            for row in 0..batch.len() {
                for ((text, values), (_, storage)) in
                    texts.iter_mut().zip(batch.columns()).zip(&columns)
                {
                    *text = cells::text(values, row, *storage);
                }
                let cells = texts.iter().zip(batch.columns());
                sink.row(&Vec::from_iter(
                    cells.map(|(text, values)| values.is_valid(row).then_some(text.as_str())),
                ))?;
            }
        }
        sink.finish()
    }

    fn explain(&self, cause: &duckdb::Error) -> Error {
        let text = cause.to_string().replace(&*self.path.to_string_lossy(), "table");
        let line = text.lines().next().unwrap_or_default();
        let (kind, words) = line.split_once(" Error: ").unwrap_or(("", line));
        let words: String = words.chars().take(200).collect();
        if words == TOO_MUCH_TEXT {
            let limit = quantity(self.max_text_bytes as f64, "B");
            Error::input(format!("{TOO_MUCH_TEXT} than the limit of {limit}")).help("split it")
        } else if kind == "Out of Memory" {
            Error::input(format!(
                "the Parquet data is damaged, or needs more memory than the limit ({words})"
            ))
            .help("write it with smaller row groups")
        } else {
            Error::input(format!(
                "the Parquet data is damaged, cut short or of an unknown kind ({words})"
            ))
        }
    }
}

/// SQL for the bytes of text in `value`. None where its type holds none.
fn text_length(value: &str, of: &SqlType, depth: usize) -> Option<String> {
    let over = |list: String, item: &SqlType| {
        let length = text_length(&format!("item{depth}"), item, depth + 1)?;
        Some(format!("list_sum(list_transform({list}, lambda item{depth}: {length}))"))
    };
    match of {
        SqlType::Scalar(name) if name == "BLOB" => Some(format!("octet_length({value})")),
        SqlType::Scalar(name) => {
            ["VARCHAR", "JSON"].contains(&name.as_str()).then(|| format!("strlen({value})"))
        }
        SqlType::List(item, _) => over(value.into(), item),
        SqlType::Map(key, item) => total(
            (over(format!("map_keys({value})"), key).into_iter())
                .chain(over(format!("map_values({value})"), item)),
        ),
        SqlType::Struct(members) | SqlType::Union(members) => {
            total((1..).zip(members).filter_map(|(number, (_, member))| {
                text_length(&format!("struct_extract_at({value}, {number})"), member, depth)
            }))
        }
    }
}

/// A list, since a chain of `+` over a wide table would be deeper than DuckDB allows.
fn total(lengths: impl Iterator<Item = String>) -> Option<String> {
    let lengths = lengths.collect::<Vec<_>>().join(", ");
    (!lengths.is_empty()).then(|| format!("list_sum([{lengths}])"))
}
