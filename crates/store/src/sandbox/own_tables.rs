//! The files of a workspace's `tables/`, as the catalog `tables`.

use std::path::PathBuf;

use driftbook_model::{Error, Result, TextColumn};

use crate::{
    columns::texts,
    engine::{Engine, identifier},
    result_writer::sql_type,
    results::parquet_source,
};

pub struct OwnTable {
    /// SQL may call it by any of them. There is at least one.
    pub names: Vec<String>,
    pub content: TableContent,
}

pub enum TableContent {
    Columns(Vec<TextColumn>),
    Parquet(PathBuf),
}

/// Each is read whole, since the sandbox later reaches no file.
pub(super) fn add(engine: &Engine, tables: &[OwnTable]) -> Result<()> {
    if tables.is_empty() {
        return Ok(());
    }
    engine.run("ATTACH ':memory:' AS tables; SET enable_geoparquet_conversion = false")?;
    for (number, OwnTable { names, content }) in tables.iter().enumerate() {
        let held = format!("own_table_{number}");
        let list = match content {
            TableContent::Parquet(path) => {
                let sql = format!("CREATE TABLE memory.{held} AS FROM {}", parquet_source(path));
                let fault = |cause| Error::input(format!("{}: {cause}", path.display()));
                engine.execute_batch(&sql).map(|()| "*".into()).map_err(fault)?
            }
            TableContent::Columns(columns) => add_text(engine, &held, columns)?,
        };
        for name in names {
            let name = identifier(name);
            engine
                .run(&format!("CREATE VIEW tables.{name} AS SELECT {list} FROM memory.{held}"))?;
        }
    }
    Ok(())
}

/// Gives the list of a `SELECT` in which the columns have their names and types.
fn add_text(engine: &Engine, table: &str, columns: &[TextColumn]) -> Result<String> {
    let declared = Vec::from_iter((0..columns.len()).map(|at| format!("c{at} VARCHAR")));
    engine.run(&format!("CREATE TABLE memory.{table} ({})", declared.join(", ")))?;
    let values = columns.iter().map(|column| texts(column.values.iter().map(Option::as_deref)));
    engine.append_to(["memory", "main", table], [values.collect()])?;
    let typed = columns.iter().enumerate().map(|(at, TextColumn { field, .. })| {
        format!("c{at}::{} AS {}", sql_type(&field.kind, "JSON"), identifier(&field.name))
    });
    Ok(Vec::from_iter(typed).join(", "))
}
