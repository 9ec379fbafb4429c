use driftbook_model::{Chart, Finding, Result, RunId};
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
    /// What found it.
    pub comparison: String,
}

impl Session {
    /// Replaces whatever the same comparison found before, in the signals that it covers now, or in
    /// all when it rests on no stored run.
    pub fn save_findings(
        &self,
        comparison: &str,
        runs: &[&RunId],
        findings: &[(Finding, Chart)],
    ) -> Result<()> {
        let sql = "DELETE FROM internal.findings WHERE comparison = $1 AND ($2 = '[]' OR (finding ->> 'signal') IN
                       (SELECT signal FROM internal.runs WHERE run_id IN (SELECT unnest($2::JSON::VARCHAR[]))))";
        self.engine.execute(sql, [comparison, &json(runs)?]).or_fail()?;
        self.add_findings(comparison, runs, findings)
    }

    pub fn remove_findings(&self, ids: &[&String]) -> Result<()> {
        let sql = "DELETE FROM internal.findings WHERE id IN (SELECT unnest(?::JSON::VARCHAR[]))";
        self.engine.execute(sql, [json(ids)?]).map(drop).or_fail()
    }

    /// Their charts stay as they are.
    pub fn update_findings(&self, findings: &[&Finding]) -> Result<()> {
        let written = findings.iter().map(json).collect::<Result<Vec<_>>>()?;
        self.engine.run("CREATE OR REPLACE TEMP TABLE updated (id VARCHAR, finding VARCHAR)")?;
        let columns = vec![
            texts(findings.iter().map(|finding| finding.id.as_str())),
            texts(written.iter().map(String::as_str)),
        ];
        self.engine.append_to(["temp", "main", "updated"], [columns])?;
        self.engine.run("UPDATE internal.findings SET finding = updated.finding FROM updated WHERE findings.id = updated.id")
    }

    /// Each takes the place of one with its id. They go when one of `runs` does.
    pub fn add_findings(
        &self,
        comparison: &str,
        runs: &[&RunId],
        findings: &[(Finding, Chart)],
    ) -> Result<()> {
        self.remove_findings(&findings.iter().map(|(finding, _)| &finding.id).collect::<Vec<_>>())?;
        let sql = "INSERT INTO internal.compared_runs
                   SELECT ?, unnest(?::JSON::VARCHAR[]) EXCEPT FROM internal.compared_runs";
        self.engine.execute(sql, [comparison, &json(runs)?]).or_fail()?;

        let rows = findings.iter().map(|(finding, chart)| {
            Ok([
                finding.id.clone(),
                comparison.into(),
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
        let mut all = self.engine.all(
            "SELECT finding, spark, comparison FROM internal.findings",
            [],
            |row| {
                Ok(StoredFinding {
                    finding: parsed(row, 0)?,
                    spark: parsed(row, 1)?,
                    comparison: row.get(2)?,
                })
            },
        )?;
        all.sort_by(|one, other| one.finding.worst_first(&other.finding));
        Ok(all)
    }

    /// At most two, which is enough to tell whether `id_start` is ambiguous.
    pub fn findings_starting(&self, id_start: &str) -> Result<Vec<(Finding, Chart)>> {
        let sql = "SELECT finding, chart FROM internal.findings WHERE starts_with(id, ?) LIMIT 2";
        self.engine.all(sql, [id_start], |row| Ok((parsed(row, 0)?, parsed(row, 1)?)))
    }

    /// `run_ids` is a JSON array.
    pub(crate) fn remove_findings_of(&self, run_ids: &str) -> Result<usize> {
        let remove = |table| {
            let sql = format!(
                "DELETE FROM internal.{table} WHERE comparison IN (SELECT comparison
                 FROM internal.compared_runs WHERE run_id IN (SELECT unnest(?::JSON::VARCHAR[])))"
            );
            self.engine.execute(&sql, [run_ids]).or_fail()
        };
        let removed = remove("findings")?;
        remove("compared_runs")?;
        Ok(removed)
    }
}

fn parsed<T: DeserializeOwned>(row: &Row, column: usize) -> duckdb::Result<T> {
    Ok(serde_json::from_str(&row.get::<_, String>(column)?).map_err(unreadable)?)
}
