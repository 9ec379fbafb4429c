use driftbook_model::{Result, Time};
use rusqlite::params;
use serde::Serialize;
use ts_rs::TS;

use super::{Catalog, pairs, time};
use crate::engine::json;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct PastQuery {
    pub ran_at: Time,
    /// Of a saved query.
    pub name: Option<String>,
    pub sql: String,
    /// Where it was asked to run.
    pub on: Option<String>,
    pub parameters: Vec<(String, String)>,
    pub rows: usize,
    pub usd: f64,
    /// What its relative days meant when it ran, by parameter. The catalog leaves that to its reader.
    pub days: Vec<(String, String)>,
}

impl Catalog {
    pub fn record_query(&self, query: &PastQuery) -> Result<()> {
        let PastQuery { ran_at, name, sql, on, parameters, rows, usd, .. } = query;
        self.run(
            "INSERT INTO query_history (ran_at, name, sql, source, parameters, rows, usd) VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![ran_at.micros(), name, sql, on, json(parameters)?, *rows as i64, usd],
        )
    }

    pub fn rename_query(&self, from: &str, to: &str) -> Result<()> {
        self.run("UPDATE query_history SET name = ?2 WHERE name IN (?1, ?1 || '.sql')", [from, to])
    }

    /// The latest run of each distinct query on each day, with what that day's runs cost, newest first.
    pub fn query_history(&self, most: u32) -> Result<Vec<PastQuery>> {
        let sql =
            "SELECT max(ran_at), name, sql, source, parameters, rows, sum(usd) FROM query_history
                   GROUP BY name, sql, source, parameters, ran_at / 86400000000 ORDER BY 1 DESC LIMIT ?";
        self.all(sql, [most], |row| {
            Ok(PastQuery {
                ran_at: time(row.get(0)?),
                name: row.get(1)?,
                sql: row.get(2)?,
                on: row.get(3)?,
                parameters: pairs(&row.get::<_, String>(4)?),
                rows: row.get::<_, i64>(5)? as usize,
                usd: row.get(6)?,
                days: Vec::new(),
            })
        })
    }
}
