//! Small facts of many kinds, as JSON. Each belongs to a run or to a fetched reply, and views give them columns.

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
