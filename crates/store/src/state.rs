//! What the store knows of itself: which entries of the archive it holds, and what it was last searched with.

use std::collections::{BTreeMap, BTreeSet};

use driftbook_model::{Result, Signal, Time};
use duckdb::params;
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    Session,
    engine::{OrFail, json},
    runs::unreadable,
};

/// The key of the digests that were remembered by the last write, if it did so.
const INPUTS: &str = "input digests";

impl Session {
    pub fn indexed(&self) -> Result<BTreeSet<String>> {
        Ok(self
            .engine
            .all("SELECT entry FROM internal.indexed", [], |row| row.get(0))?
            .into_iter()
            .collect())
    }

    /// The time of the newest entry that it holds.
    pub fn indexed_until(&self) -> Result<Option<Time>> {
        let sql = r#"SELECT epoch_us(max("at")) FROM internal.indexed"#;
        let micros: Option<i64> = self.engine.query_row(sql, [], |row| row.get(0)).or_fail()?;
        Ok(micros.and_then(Time::from_micros))
    }

    /// `at` is the time of the newest of them.
    pub fn add_indexed(&self, entries: &[&str], at: Time) -> Result<()> {
        let sql = "INSERT INTO internal.indexed SELECT unnest(?::JSON::VARCHAR[]), make_timestamp(?::BIGINT)";
        self.engine.execute(sql, params![json(entries)?, at.micros()]).map(drop).or_fail()
    }

    pub fn clear_indexed(&self) -> Result<()> {
        self.engine.run("DELETE FROM internal.indexed")
    }

    /// The default where it was never set.
    pub fn state<T: DeserializeOwned + Default>(&self, key: &str) -> Result<T> {
        let read = |row: &duckdb::Row| {
            Ok(serde_json::from_str(&row.get::<_, String>(0)?).map_err(unreadable)?)
        };
        Ok(self
            .engine
            .all("SELECT value FROM internal.state WHERE key = ?", [key], read)?
            .pop()
            .unwrap_or_default())
    }

    pub fn set_state(&self, key: &str, value: &impl Serialize) -> Result<()> {
        self.remove_state(key)?;
        self.engine
            .execute("INSERT INTO internal.state VALUES (?, ?)", [key, &json(value)?])
            .map(drop)
            .or_fail()
    }

    fn remove_state(&self, key: &str) -> Result<()> {
        self.engine.execute("DELETE FROM internal.state WHERE key = ?", [key]).map(drop).or_fail()
    }

    /// Spares readers a pass over all runs until the next write. No run may change after this in the same transaction.
    pub fn remember_input_digests(&self) -> Result<()> {
        self.forget_input_digests()?;
        self.set_state(INPUTS, &self.input_digests()?)
    }

    pub(crate) fn forget_input_digests(&self) -> Result<()> {
        self.remove_state(INPUTS)
    }

    /// For each signal that has runs, a text that changes whenever they do.
    pub fn input_digests(&self) -> Result<BTreeMap<Signal, String>> {
        if let Some(remembered) = self.state(INPUTS)? {
            return Ok(remembered);
        }

        let read = |row: &duckdb::Row| {
            Ok((row.get::<_, String>(0)?.parse().map_err(unreadable)?, row.get(1)?))
        };
        Ok(self.engine.all(include_str!("inputs.sql"), [], read)?.into_iter().collect())
    }
}
