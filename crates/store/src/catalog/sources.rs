use driftbook_model::{Result, Time};
use rusqlite::params;
use serde::Serialize;
use ts_rs::TS;

use super::{Catalog, time};

/// What last happened with a source.
#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct SourceState {
    pub tested_at: Option<Time>,
    /// Why that test failed.
    pub problem: Option<String>,
    pub fetched_at: Option<Time>,
}

impl Catalog {
    pub fn source_state(&self, source: &str) -> Result<SourceState> {
        let states = self.all(
            "SELECT tested_at, problem, fetched_at FROM source_states WHERE source = ?",
            [source],
            |row| {
                let when =
                    |column| row.get::<_, Option<i64>>(column).map(|micros| micros.map(time));
                Ok(SourceState { tested_at: when(0)?, problem: row.get(1)?, fetched_at: when(2)? })
            },
        );
        Ok(states?.pop().unwrap_or_default())
    }

    pub fn record_test(&self, source: &str, problem: Option<&str>) -> Result<()> {
        let sql = "INSERT INTO source_states (source, tested_at, problem) VALUES (?1, ?2, ?3)
                   ON CONFLICT DO UPDATE SET tested_at = ?2, problem = ?3";
        self.run(sql, params![source, Time::now().micros(), problem])
    }

    /// It outdates a test that failed.
    pub fn record_fetch(&self, source: &str) -> Result<()> {
        let sql = "INSERT INTO source_states (source, fetched_at) VALUES (?1, ?2)
                   ON CONFLICT DO UPDATE SET fetched_at = ?2, problem = NULL,
                       tested_at = iif(problem IS NULL, tested_at, NULL)";
        self.run(sql, params![source, Time::now().micros()])
    }

    pub fn forget_source(&self, source: &str) -> Result<()> {
        self.run("DELETE FROM source_states WHERE source = ?", [source])
    }
}
