//! Where people's SQL runs: one query, on a read-only store, with no way out.

mod own_tables;
mod statement;

use std::{
    fs::File,
    io::{self, Write},
};

use driftbook_model::{Bindings, Error, Event, IoContext, Result, ValueType, Work};
pub use own_tables::{OwnTable, TableContent};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::{
    Results, Session, Store,
    engine::{OrFail, identifier, json, path_literal},
    results::exact_path,
    signature::signature,
};

/// A DuckDB instance of its own. It holds the store for reading until it is dropped.
pub struct Sandbox {
    session: Session,
    results: Results,
}

/// Something that SQL can select from.
#[derive(Clone, Debug, Serialize, TS)]
pub struct View {
    pub name: String,
    /// Each column's name and SQL type.
    pub columns: Vec<(String, String)>,
}

/// What a query sees besides the store.
#[derive(Default)]
pub struct Surroundings {
    /// What the workspace's files say of each finding, with the fields that `findings.sql` reads.
    pub findings: Vec<Value>,
    /// The rows of the views `test_owners` and `quarantine`, with the fields that `tests.sql` reads.
    pub owners: Vec<Value>,
    pub quarantine: Vec<Value>,
    /// What is in the catalog `tables`.
    pub own_tables: Vec<OwnTable>,
    /// The rows of the `events` view, in the order of the inbox.
    pub events: Vec<Event>,
    /// Results that are tables: each table's name, and the result's.
    pub tables: Vec<(String, String)>,
    /// What `getvariable` gives.
    pub bindings: Bindings,
}

impl Store {
    pub fn sandbox(&self, surroundings: &Surroundings, work: &Work) -> Result<Sandbox> {
        let Surroundings { findings, owners, quarantine, own_tables, events, tables, bindings } =
            surroundings;
        let (session, results) = (self.read(work)?, Results::new(&self.folder));
        let engine = &session.engine;
        engine.use_utc();
        engine.run("CREATE TABLE memory.given (kind VARCHAR, position INTEGER, item JSON)")?;
        let given = [
            ("event", json(events)?),
            ("finding", json(findings)?),
            ("owners", json(owners)?),
            ("quarantine", json(quarantine)?),
        ];
        for (kind, items) in given.iter().filter(|(_, items)| items != "[]") {
            let sql =
                "INSERT INTO memory.given SELECT ?, key::INTEGER + 1, value FROM json_each(?)";
            engine.execute(sql, [kind, items.as_str()]).or_fail()?;
        }
        engine.cancellable(work, || own_tables::add(engine, own_tables))?;
        for (table, result) in tables {
            engine.run(&format!(
                "CREATE OR REPLACE TEMP VIEW {} AS FROM {}",
                identifier(table),
                results.typed(engine, result)?.table()
            ))?;
        }
        for (name, binding) in bindings {
            let kind = match binding.kind {
                ValueType::String | ValueType::Choice => "VARCHAR",
                ValueType::Int => "BIGINT",
                ValueType::Float => "DOUBLE",
                ValueType::Bool => "BOOLEAN",
                ValueType::Date => "DATE",
                ValueType::Datetime => "TIMESTAMP",
            };
            let first = if binding.is_list { "" } else { "[1]" };
            let sql = format!(
                "SET VARIABLE {} = (?::JSON::VARCHAR[]::{kind}[]){first}",
                identifier(name)
            );
            engine.execute(&sql, [json(&binding.values)?]).or_fail()?;
        }
        engine.run(include_str!("findings.sql"))?;
        engine.run(include_str!("events.sql"))?;
        engine.run(&include_str!("tests.sql").replace("$signature", &signature()))?;
        // DuckDB checks both the pattern that it is given and the file that it finds.
        let folder = results.folder.join("");
        let folders = format!("{}, {}", path_literal(&folder), exact_path(&folder));
        engine.run(&format!(include_str!("confine.sql"), folders = folders))?;
        Ok(Sandbox { session, results })
    }
}

impl Sandbox {
    /// The store as the query will see it.
    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn views(&self) -> Result<Vec<View>> {
        let columns: Vec<(String, _, _)> =
            self.session.engine.all(include_str!("columns.sql"), [], |row| row.try_into())?;
        let view = |columns: &[(String, String, String)]| View {
            name: columns[0].0.clone(),
            columns: columns.iter().map(|(_, name, kind)| (name.clone(), kind.clone())).collect(),
        };
        Ok(columns.chunk_by(|one, other| one.0 == other.0).map(view).collect())
    }

    /// Writes one of [`Self::views`] as Parquet.
    pub fn write_view(&self, name: &str, out: &mut dyn Write, work: &Work) -> Result<()> {
        let name = Vec::from_iter(name.splitn(2, '.').map(identifier)).join(".");
        let (engine, query) = (&self.session.engine, format!("FROM {name}"));
        let file = self
            .results
            .write_query(engine, &query, work, &|cause, before| explain(cause, before, &query))?;
        File::open(&file)
            .and_then(|mut own| io::copy(&mut own, out))
            .map(drop)
            .cannot("copy", &file)
    }

    /// Runs one query to its end, and gives the name of its result.
    pub fn run(&self, sql: &str, work: &Work) -> Result<String> {
        let engine = &self.session.engine;
        let query = statement::single_query(engine, sql)?;
        self.results.keep_query(engine, query, work, &|cause, before| explain(cause, before, query))
    }
}

/// DuckDB's complaint about `query`, which ran with `before` in front of it.
fn explain(cause: &duckdb::Error, before: &str, query: &str) -> Error {
    let text = cause.to_string();
    let details =
        text.find('{').and_then(|start| serde_json::from_str::<Value>(&text[start..]).ok());
    let Some(details) = details else { return Error::input(text) };
    let field = |name| details[name].as_str().unwrap_or_default();
    let offset =
        field("position").parse::<usize>().ok().and_then(|at| at.checked_sub(before.len()));
    let position = offset.and_then(|offset| Some(query.get(..offset)?.chars().count()));
    let message = field("exception_message");
    match field("exception_type") {
        "Permission" => statement::reaches_outside("this query"),
        "IO" | "INTERNAL" | "FATAL" => Error::other(message),
        "Out of Memory" => Error::input(message.lines().next().unwrap_or_default())
            .help("the query went over its memory limit; filter or group earlier"),
        _ => Error::input(message),
    }
    .at(position)
}
