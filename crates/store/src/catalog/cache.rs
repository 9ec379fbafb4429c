use driftbook_model::{Result, Time};
use rusqlite::{Row, params};
use serde::Serialize;
use ts_rs::TS;

use super::{Catalog, pairs, time};
use crate::engine::{OrFail, json};

/// A source's answer that is kept.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Cached {
    #[serde(skip)]
    pub key: String,
    /// Says what it holds, and is its name as a table in local SQL.
    pub name: String,
    /// The name of its result.
    pub file: String,
    pub source: String,
    pub sql: String,
    pub parameters: Vec<(String, String)>,
    pub rows: usize,
    /// On disk, in bytes.
    pub size: u64,
    pub billed_bytes: u64,
    pub usd: f64,
    pub ran_at: Time,
}

fn cached(row: &Row) -> rusqlite::Result<Cached> {
    Ok(Cached {
        key: row.get("key")?,
        name: row.get("name")?,
        file: row.get("file")?,
        source: row.get("source")?,
        sql: row.get("sql")?,
        parameters: pairs(&row.get::<_, String>("parameters")?),
        rows: row.get::<_, i64>("rows")? as usize,
        size: row.get::<_, i64>("size")? as u64,
        billed_bytes: row.get::<_, i64>("billed_bytes")? as u64,
        usd: row.get("usd")?,
        ran_at: time(row.get("ran_at")?),
    })
}

impl Catalog {
    pub fn cached(&self, key: &str) -> Result<Option<Cached>> {
        Ok(self.all("SELECT * FROM cached WHERE key = ?", [key], cached)?.pop())
    }

    /// Newest first.
    pub fn all_cached(&self) -> Result<Vec<Cached>> {
        self.all("SELECT * FROM cached ORDER BY ran_at DESC", [], cached)
    }

    /// Also closes the charge that paid for it, in the same transaction.
    pub fn keep(&self, entry: &Cached) -> Result<()> {
        let Cached {
            key,
            name,
            file,
            source,
            sql,
            parameters,
            rows,
            size,
            billed_bytes,
            usd,
            ran_at,
        } = entry;
        let transaction = self.connection.unchecked_transaction().or_fail()?;
        self.run("DELETE FROM cached WHERE key = ?", [key])?;
        self.run(
            "INSERT INTO cached VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                key,
                name,
                file,
                source,
                sql,
                json(parameters)?,
                *rows as i64,
                *size as i64,
                *billed_bytes as i64,
                usd,
                ran_at.micros()
            ],
        )?;
        self.run("UPDATE charges SET is_open = 0 WHERE key = ?", [key])?;
        transaction.commit().or_fail()
    }

    pub fn forget(&self, key: &str) -> Result<()> {
        self.run("DELETE FROM cached WHERE key = ?", [key])
    }
}
