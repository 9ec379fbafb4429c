//! Small facts of many kinds, as JSON. Each belongs to a run or to a fetched reply, and views give them columns.

use std::collections::BTreeMap;

use driftbook_model::{Record, Result};
use serde::de::DeserializeOwned;

use crate::{
    Session,
    columns::texts,
    engine::{OrFail, json},
    runs::unreadable,
};

impl Session {
    /// Each owner's records take the place of those that it had.
    pub fn put_records(&self, owners: &[(&str, &[Record])]) -> Result<()> {
        if owners.is_empty() {
            return Ok(());
        }
        self.remove_records(&json(&owners.iter().map(|(owner, _)| owner).collect::<Vec<_>>())?)?;
        let batches =
            owners.iter().filter(|(_, records)| !records.is_empty()).map(|(owner, records)| {
                vec![
                    texts(records.iter().map(|_| *owner)),
                    texts(records.iter().map(|record| record.kind.as_str())),
                    texts(records.iter().map(|record| record.json.as_str())),
                ]
            });
        self.engine.append("records", batches)
    }

    /// `owners` is a JSON array.
    pub(crate) fn remove_records(&self, owners: &str) -> Result<()> {
        let sql = "DELETE FROM internal.records WHERE owner IN (SELECT unnest(?::JSON::VARCHAR[]))";
        self.engine.execute(sql, [owners]).map(drop).or_fail()
    }

    /// The records of these owners, by owner.
    pub fn records_of(&self, owners: &[&str]) -> Result<BTreeMap<String, Vec<Record>>> {
        let sql = "SELECT owner, kind, record FROM internal.records
        WHERE owner IN (SELECT unnest(?::JSON::VARCHAR[])) ORDER BY rowid";
        let mut all = BTreeMap::<_, Vec<_>>::new();
        self.engine.all(sql, [json(owners)?], |row| {
            all.entry(row.get(0)?)
                .or_default()
                .push(Record { kind: row.get(1)?, json: row.get(2)? });
            Ok(())
        })?;
        Ok(all)
    }

    /// The owners of records that are no runs.
    pub fn other_owners(&self) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT owner FROM internal.records ANTI JOIN internal.runs ON owner = run_id ORDER BY owner";
        self.engine.all(sql, [], |row| row.get(0))
    }

    /// With their owners: those of one, or of all.
    pub fn records<T: DeserializeOwned>(
        &self,
        kind: &str,
        owner: Option<&str>,
    ) -> Result<Vec<(String, T)>> {
        let sql = "SELECT owner, record FROM internal.records WHERE kind = ? AND owner = coalesce(?, owner)";
        self.engine.all(sql, [Some(kind), owner], |row| {
            Ok((row.get(0)?, serde_json::from_str(&row.get::<_, String>(1)?).map_err(unreadable)?))
        })
    }
}
