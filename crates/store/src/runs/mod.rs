//! Adding, listing, loading and removing runs. Each signal's tables have a module of their own.

mod benchmarks;
mod profiles;
pub(crate) mod test_reports;

use std::collections::{HashMap, HashSet};

use driftbook_model::{Measurements, Result, Run, RunFile, RunId, RunInfo, Series, Signal, Time};
use duckdb::{
    Params, Row, params,
    types::{FromSqlError, TimeUnit, Value},
};

use crate::{
    RunKey, Session,
    columns::{integers, texts},
    engine::{OrFail, json},
};

/// Every table whose rows belong to a run.
const TABLES: [&str; 9] = [
    "runs",
    "run_files",
    "samples",
    "sample_types",
    "stacks",
    "function_costs",
    "calls",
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
        self.add_infos(keyed.iter().map(|(key, run)| (*key, &run.info)))?;
        let files = keyed
            .iter()
            .flat_map(|(key, run)| (0..).zip(&run.files).map(|(at, file)| (*key, at, file)));
        let files: Vec<_> = files.collect();
        let columns = vec![
            integers(files.iter().map(|file| file.0)),
            integers(files.iter().map(|file| file.1)),
            texts(files.iter().map(|file| file.2.name.as_str())),
            texts(files.iter().map(|file| file.2.digest.as_str())),
        ];
        self.engine.append("run_files", [columns])?;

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

    /// Gives stored runs these details. Their measurements stay.
    pub fn amend_runs(&self, runs: &[RunInfo]) -> Result<()> {
        if runs.is_empty() {
            return Ok(());
        }
        let sql = "DELETE FROM internal.runs WHERE run_id IN (SELECT unnest(?::JSON::VARCHAR[])) RETURNING run_id, run_key";
        let ids = json(&runs.iter().map(|run| &run.run_id).collect::<Vec<_>>())?;
        let keys = self.engine.all(sql, [ids], |row| Ok((RunId(row.get(0)?), row.get(1)?)))?;
        let mut keys: HashMap<_, i32> = keys.into_iter().collect();
        self.add_infos(runs.iter().filter_map(|run| Some((keys.remove(&run.run_id)?, run))))
    }

    fn add_infos<'a>(&self, runs: impl Iterator<Item = (i32, &'a RunInfo)>) -> Result<()> {
        self.timeline.take();
        let mut appender =
            self.engine.appender_to_catalog_and_db("runs", "store", "internal").or_fail()?;
        for (key, info) in runs {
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
                info.role.to_string(),
                json(&info.machine)?,
                json(&info.identity)?,
            ];
            appender.append_row(row).or_fail()?;
        }
        appender.flush().or_fail()
    }

    /// The rows of `internal.runs` that `sql` gives, each placed on the timeline.
    pub(crate) fn placed_runs(
        &self,
        sql: &str,
        parameters: impl Params,
    ) -> Result<Vec<(RunKey, RunInfo)>> {
        let mut columns = None::<Columns>;
        let mut runs = self.engine.all(sql, parameters, |row| {
            let at = columns
                .get_or_insert_with(|| row.as_ref().column_names().into_iter().zip(0..).collect());
            Ok((RunKey(row.get(at["run_key"])?), info(row, at)?))
        })?;
        if runs.iter().any(|(_, run)| run.commit_sha.is_some()) {
            let timeline = self.timeline()?;
            runs.iter_mut().for_each(|(_, run)| timeline.place(run));
        }
        Ok(runs)
    }

    /// Newest first.
    pub fn runs(&self) -> Result<Vec<RunInfo>> {
        let mut runs: Vec<_> =
            self.placed_runs("FROM internal.runs", [])?.into_iter().map(|(_, run)| run).collect();
        runs.sort_by(|one, other| other.order().cmp(&one.order()));
        Ok(runs)
    }

    pub fn run_ids(&self) -> Result<HashSet<RunId>> {
        Ok(self
            .engine
            .all("SELECT run_id FROM internal.runs", [], |row| row.get(0).map(RunId))?
            .into_iter()
            .collect())
    }

    /// The runs that an import may repeat, oldest first: those with a file of one of these digests or with no
    /// file, and all of these formats.
    pub fn runs_like(&self, digests: &[&String], formats: &[&String]) -> Result<Vec<RunInfo>> {
        let runs = self.placed_runs(include_str!("alike.sql"), [json(digests)?, json(formats)?])?;
        Ok(runs.into_iter().map(|(_, run)| run).collect())
    }

    pub fn runs_of_file(&self, digest: &str) -> Result<Vec<RunId>> {
        let sql =
            "SELECT DISTINCT run_id FROM internal.runs JOIN internal.run_files USING (run_key)
                   WHERE digest = ?";
        self.engine.all(sql, [digest], |row| row.get(0).map(RunId))
    }

    /// A run without files is left out.
    pub fn files_of(&self, runs: &[&RunId]) -> Result<HashMap<RunId, Vec<RunFile>>> {
        let sql =
            "SELECT run_id, name, digest FROM internal.run_files JOIN internal.runs USING (run_key)
        WHERE run_id IN (SELECT unnest(?::JSON::VARCHAR[])) ORDER BY file_index";
        let mut files = HashMap::<_, Vec<_>>::new();
        self.engine.all(sql, [json(runs)?], |row| {
            files
                .entry(RunId(row.get(0)?))
                .or_default()
                .push(RunFile { name: row.get(1)?, digest: row.get(2)? });
            Ok(())
        })?;
        Ok(files)
    }

    /// The samples of these runs of benchmarks.
    pub fn benchmarks_of(&self, runs: &[&RunId]) -> Result<HashMap<RunId, Vec<Series>>> {
        benchmarks::load(&self.engine, runs)
    }

    /// Without their records.
    pub fn load_all(&self, infos: Vec<RunInfo>) -> Result<Vec<Run>> {
        let ids: Vec<_> = infos.iter().map(|info| &info.run_id).collect();
        let has_benchmarks = infos.iter().any(|info| info.signal == Signal::Benchmark);
        let mut benchmarks =
            if has_benchmarks { self.benchmarks_of(&ids)? } else { HashMap::new() };
        let mut files = self.files_of(&ids)?;
        let load = |info: RunInfo| {
            let sql = "SELECT run_key FROM internal.runs WHERE run_id = ?";
            let key = || self.engine.query_row(sql, [&info.run_id.0], |row| row.get(0)).or_fail();
            let files = files.remove(&info.run_id).unwrap_or_default();
            let data = match info.signal {
                Signal::Benchmark => {
                    Measurements::Benchmarks(benchmarks.remove(&info.run_id).unwrap_or_default())
                }
                Signal::Profile => Measurements::Profile(profiles::load(&self.engine, key()?)?),
                Signal::Artifact => Measurements::Artifact(info.items),
                Signal::Test => {
                    Measurements::Tests(test_reports::load(&self.engine, key()?, files.len())?)
                }
            };
            Ok(Run { info, files, data, records: Vec::new() })
        };
        infos.into_iter().map(load).collect()
    }

    pub fn remove_runs(&self, runs: &[RunId]) -> Result<()> {
        if runs.is_empty() {
            return Ok(());
        }
        let ids = json(runs)?;
        // The keys are looked up in `runs`, so that table goes last.
        for table in TABLES.iter().rev() {
            let sql = format!(
                "DELETE FROM internal.{table} WHERE run_key IN (SELECT run_key FROM internal.runs
                    WHERE run_id IN (SELECT unnest(?::JSON::VARCHAR[])))"
            );
            self.engine.execute(&sql, [&ids]).or_fail()?;
        }
        self.timeline.take();
        self.remove_records(&ids)
    }
}

pub(crate) fn timestamp(time: Time) -> Value {
    Value::Timestamp(TimeUnit::Microsecond, time.micros())
}

/// The position of each column. DuckDB's client would search for a name again in each row.
type Columns = HashMap<String, usize>;

fn info(row: &Row, at: &Columns) -> duckdb::Result<RunInfo> {
    let text = |column: &str| row.get::<_, String>(at[column]);
    let time = |column: &str| {
        Ok::<_, duckdb::Error>(row.get::<_, Option<i64>>(at[column])?.and_then(Time::from_micros))
    };
    Ok(RunInfo {
        run_id: RunId(row.get(at["run_id"])?),
        signal: text("signal")?.parse().map_err(unreadable)?,
        format: row.get(at["format"])?,
        source: row.get(at["source"])?,
        label: row.get(at["label"])?,
        commit_sha: row.get(at["commit_sha"])?,
        commit_time: time("commit_time")?,
        branch: row.get(at["branch"])?,
        started_at: time("started_at")?.ok_or(FromSqlError::InvalidType)?,
        job: row.get(at["job"])?,
        url: row.get(at["url"])?,
        state: row
            .get::<_, Option<String>>(at["state"])?
            .map(|state| state.parse())
            .transpose()
            .map_err(unreadable)?,
        tags: serde_json::from_str(&text("tags")?).map_err(unreadable)?,
        items: row.get(at["items"])?,
        missing_files: serde_json::from_str(&text("missing_files")?).map_err(unreadable)?,
        commit: None,
        machine: serde_json::from_str(&text("machine")?).map_err(unreadable)?,
        role: text("role")?.parse().map_err(unreadable)?,
        identity: serde_json::from_str(&text("identity")?).map_err(unreadable)?,
        position: None,
    })
}

pub(crate) fn unreadable(cause: impl std::error::Error + Send + Sync + 'static) -> FromSqlError {
    FromSqlError::Other(Box::new(cause))
}
