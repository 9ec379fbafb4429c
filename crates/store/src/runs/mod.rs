//! Adding, listing, loading and removing runs. Each signal's tables have a module of their own.

mod benchmarks;
mod profiles;
mod test_reports;

use std::collections::HashSet;

use driftbook_model::{Measurements, Result, Run, RunFile, RunId, RunInfo, Signal, Time};
use duckdb::{
    Row, params,
    types::{FromSqlError, TimeUnit, Value},
};

use crate::{
    Session,
    columns::{positions, repeated, texts},
    engine::{OrFail, json},
};

/// Every table whose rows belong to a run.
const TABLES: [&str; 8] = [
    "runs",
    "run_files",
    "samples",
    "sample_types",
    "stacks",
    "function_costs",
    "cases",
    "results",
];

impl Session {
    /// Stores the runs that are not stored yet, and says of each whether it was one of those.
    pub fn add_runs(&self, runs: &[Run]) -> Result<Vec<bool>> {
        let ids = json(&runs.iter().map(|run| &run.info.run_id).collect::<Vec<_>>())?;
        let sql =
            "SELECT run_id FROM internal.runs WHERE run_id IN (SELECT unnest(?::JSON::VARCHAR[]))";
        let stored = self.engine.all(sql, [ids], |row| row.get(0).map(RunId))?;
        let mut stored: HashSet<_> = stored.into_iter().collect();
        let is_new: Vec<_> =
            runs.iter().map(|run| stored.insert(run.info.run_id.clone())).collect();

        let sql = "SELECT coalesce(max(run_key), 0) + 1 FROM internal.runs";
        let first_key: i32 = self.engine.query_row(sql, [], |row| row.get(0)).or_fail()?;
        let new_runs = runs.iter().zip(&is_new).filter(|(_, is_new)| **is_new).map(|(run, _)| run);
        let keyed: Vec<_> = (first_key..).zip(new_runs).collect();
        self.add_infos(&keyed)?;

        let (mut series, mut stacks, mut reports) = (Vec::new(), Vec::new(), Vec::new());
        for &(key, run) in &keyed {
            match &run.data {
                Measurements::Benchmarks(all) => series.extend(all.iter().map(|one| (key, one))),
                Measurements::Artifact(_) => (),
                Measurements::Profile(profile) => stacks.push((key, profile)),
                Measurements::Tests(all) => {
                    reports.extend((0..).zip(all).map(|(file, report)| (key, file, report)));
                }
            }
        }
        benchmarks::add(&self.engine, &series)?;
        profiles::add(&self.engine, &stacks)?;
        test_reports::add(&self.engine, &reports)?;
        let with_records = keyed.iter().filter(|(_, run)| !run.records.is_empty());
        self.put_records(
            &with_records
                .map(|(_, run)| (run.info.run_id.0.as_str(), run.records.as_slice()))
                .collect::<Vec<_>>(),
        )?;
        Ok(is_new)
    }

    fn add_infos(&self, runs: &[(i32, &Run)]) -> Result<()> {
        let timestamp = |time: Time| Value::Timestamp(TimeUnit::Microsecond, time.micros());
        let mut appender =
            self.engine.appender_to_catalog_and_db("runs", "store", "internal").or_fail()?;
        for (key, Run { info, .. }) in runs {
            let row = params![
                key,
                info.run_id.0,
                info.signal.to_string(),
                info.format,
                info.source,
                info.label,
                info.commit_sha,
                info.commit_time.map(timestamp),
                info.branch,
                timestamp(info.started_at),
                info.job,
                info.url,
                json(&info.tags)?,
                info.items as i64,
                json(&info.missing_files)?,
                info.state.map(|state| state.to_string()),
            ];
            appender.append_row(row).or_fail()?;
        }
        appender.flush().or_fail()?;
        let files = runs.iter().map(|&(key, Run { files, .. })| {
            vec![
                repeated(key, files.len()),
                positions(files.len()),
                texts(files.iter().map(|file| file.name.as_str())),
                texts(files.iter().map(|file| file.digest.as_str())),
            ]
        });
        self.engine.append("run_files", files)
    }

    /// Newest first.
    pub fn runs(&self) -> Result<Vec<RunInfo>> {
        let mut runs = self.engine.all("FROM internal.runs", [], info)?;
        runs.sort_by(|one, other| other.order().cmp(&one.order()));
        Ok(runs)
    }

    /// The stored runs that have the content of one of these under another id, and no other commit.
    /// Test reports can be alike and both real.
    pub fn copies_of(&self, runs: &[Run]) -> Result<Vec<RunId>> {
        let measured = runs.iter().filter(|run| run.info.signal != Signal::Test);
        let wanted = measured.flat_map(|Run { info, files, .. }| {
            files.iter().map(|file| (&info.run_id, &info.commit_sha, &file.digest))
        });
        let wanted: Vec<_> = wanted.collect();
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        self.engine.all(include_str!("copies.sql"), [json(&wanted)?], |row| row.get(0).map(RunId))
    }

    pub fn runs_of_file(&self, digest: &str) -> Result<Vec<RunId>> {
        let sql =
            "SELECT DISTINCT run_id FROM internal.runs JOIN internal.run_files USING (run_key)
                   WHERE digest = ?";
        self.engine.all(sql, [digest], |row| row.get(0).map(RunId))
    }

    pub fn partial_runs(&self) -> Result<Vec<RunInfo>> {
        self.engine.all("FROM internal.runs WHERE missing_files <> '[]'", [], info)
    }

    pub fn files(&self, run: &RunId) -> Result<Vec<RunFile>> {
        let sql = "SELECT name, digest FROM internal.run_files JOIN internal.runs USING (run_key)
                   WHERE run_id = ? ORDER BY file_index";
        self.engine.all(sql, [&run.0], |row| Ok(RunFile { name: row.get(0)?, digest: row.get(1)? }))
    }

    pub fn load(&self, info: RunInfo) -> Result<Run> {
        let sql = "SELECT run_key FROM internal.runs WHERE run_id = ?";
        let key = self.engine.query_row(sql, [&info.run_id.0], |row| row.get(0)).or_fail()?;
        let files = self.files(&info.run_id)?;
        let data = match info.signal {
            Signal::Benchmark => Measurements::Benchmarks(benchmarks::load(&self.engine, key)?),
            Signal::Profile => Measurements::Profile(profiles::load(&self.engine, key)?),
            Signal::Artifact => Measurements::Artifact(info.items),
            Signal::Test => {
                Measurements::Tests(test_reports::load(&self.engine, key, files.len())?)
            }
        };
        Ok(Run { info, files, data, records: Vec::new() })
    }

    /// Also removes the findings that rest on them, and gives the number of those.
    pub fn remove_runs(&self, runs: &[RunId]) -> Result<usize> {
        let ids = json(runs)?;
        // The keys are looked up in `runs`, so that table goes last.
        for table in TABLES.iter().rev() {
            let sql = format!(
                "DELETE FROM internal.{table} WHERE run_key IN (SELECT run_key FROM internal.runs
                 WHERE run_id IN (SELECT unnest(?::JSON::VARCHAR[])))"
            );
            self.engine.execute(&sql, [&ids]).or_fail()?;
        }
        self.remove_records(&ids)?;
        self.remove_findings_of(&ids)
    }
}

pub(crate) fn info(row: &Row) -> duckdb::Result<RunInfo> {
    let text = |column| row.get::<_, String>(column);
    let time = |column| {
        Ok::<_, duckdb::Error>(row.get::<_, Option<i64>>(column)?.and_then(Time::from_micros))
    };
    Ok(RunInfo {
        run_id: RunId(row.get("run_id")?),
        signal: text("signal")?.parse().map_err(unreadable)?,
        format: row.get("format")?,
        source: row.get("source")?,
        label: row.get("label")?,
        commit_sha: row.get("commit_sha")?,
        commit_time: time("commit_time")?,
        branch: row.get("branch")?,
        started_at: time("started_at")?.ok_or(FromSqlError::InvalidType)?,
        job: row.get("job")?,
        url: row.get("url")?,
        state: row
            .get::<_, Option<String>>("state")?
            .map(|state| state.parse())
            .transpose()
            .map_err(unreadable)?,
        tags: serde_json::from_str(&text("tags")?).map_err(unreadable)?,
        items: row.get("items")?,
        missing_files: serde_json::from_str(&text("missing_files")?).map_err(unreadable)?,
    })
}

pub(crate) fn unreadable(cause: impl std::error::Error + Send + Sync + 'static) -> FromSqlError {
    FromSqlError::Other(Box::new(cause))
}
