use driftbook_model::{Chart, Finding, Result, Scope};
use duckdb::Row;
use serde::de::DeserializeOwned;

use crate::{
    Session,
    columns::texts,
    engine::{OrFail, json},
    runs::unreadable,
};

/// A finding, and the few values of its sparkline.
pub struct StoredFinding {
    pub finding: Finding,
    pub spark: Vec<f64>,
    pub scope: Scope,
}

impl Session {
    /// These take the place of all that the scope had.
    pub fn replace_findings(&self, scope: &Scope, findings: &[(Finding, Chart)]) -> Result<()> {
        let read = |row: &Row| Ok((row.get::<_, String>(0)?, parsed::<Scope>(row, 1)?));
        let stored = self.engine.all("SELECT id, scope FROM internal.findings", [], read)?;
        self.remove_findings(&Vec::from_iter(
            stored.iter().filter(|(_, own)| own == scope).map(|(id, _)| id),
        ))?;
        self.add_findings(scope, findings)
    }

    pub fn remove_findings(&self, ids: &[&String]) -> Result<()> {
        let sql = "DELETE FROM internal.findings WHERE id IN (SELECT unnest(?::JSON::VARCHAR[]))";
        self.engine.execute(sql, [json(ids)?]).map(drop).or_fail()
    }

    /// Their charts stay as they are.
    pub fn update_findings(&self, findings: &[&Finding]) -> Result<()> {
        if findings.is_empty() {
            return Ok(());
        }
        let written = findings.iter().map(json).collect::<Result<Vec<_>>>()?;
        self.engine.run("CREATE OR REPLACE TEMP TABLE updated (id VARCHAR, finding VARCHAR)")?;
        let columns = vec![
            texts(findings.iter().map(|finding| finding.id.as_str())),
            texts(written.iter().map(String::as_str)),
        ];
        self.engine.append_to(["temp", "main", "updated"], [columns])?;
        self.engine.run("UPDATE internal.findings SET finding = updated.finding FROM updated WHERE findings.id = updated.id")
    }

    /// Each takes the place of one with its id.
    pub fn add_findings(&self, scope: &Scope, findings: &[(Finding, Chart)]) -> Result<()> {
        if findings.is_empty() {
            return Ok(());
        }
        self.remove_findings(&findings.iter().map(|(finding, _)| &finding.id).collect::<Vec<_>>())?;
        let rows = findings.iter().map(|(finding, chart)| {
            Ok([
                finding.id.clone(),
                json(scope)?,
                json(finding)?,
                json(&chart.spark())?,
                json(chart)?,
            ])
        });
        let rows = rows.collect::<Result<Vec<_>>>()?;
        let columns = (0..5).map(|column| texts(rows.iter().map(|row| row[column].as_str())));
        self.engine.append("findings", [columns.collect()])
    }

    /// Worst first.
    pub fn findings(&self) -> Result<Vec<StoredFinding>> {
        let mut all =
            self.engine.all("SELECT finding, spark, scope FROM internal.findings", [], |row| {
                Ok(StoredFinding {
                    finding: parsed(row, 0)?,
                    spark: parsed(row, 1)?,
                    scope: parsed(row, 2)?,
                })
            })?;
        all.sort_by(|one, other| one.finding.worst_first(&other.finding));
        Ok(all)
    }

    pub fn finding_ids(&self) -> Result<Vec<String>> {
        self.engine.all("SELECT id FROM internal.findings", [], |row| row.get(0))
    }

    /// Those with these ids, each with its chart.
    pub fn charted_findings(&self, ids: &[&String]) -> Result<Vec<(Finding, Chart)>> {
        let sql = "SELECT finding, chart FROM internal.findings WHERE id IN (SELECT unnest(?::JSON::VARCHAR[])) ORDER BY id";
        self.engine.all(sql, [json(ids)?], |row| Ok((parsed(row, 0)?, parsed(row, 1)?)))
    }

    /// At most two, which is enough to tell whether `id_start` is ambiguous.
    pub fn findings_starting(&self, id_start: &str) -> Result<Vec<(Finding, Chart)>> {
        let sql = "SELECT finding, chart FROM internal.findings WHERE starts_with(id, ?) LIMIT 2";
        self.engine.all(sql, [id_start], |row| Ok((parsed(row, 0)?, parsed(row, 1)?)))
    }
}

fn parsed<T: DeserializeOwned>(row: &Row, column: usize) -> duckdb::Result<T> {
    Ok(serde_json::from_str(&row.get::<_, String>(column)?).map_err(unreadable)?)
}
