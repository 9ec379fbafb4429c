//! Test results across runs, from imported files and the mirror alike.

mod spans;
mod times;

use std::collections::{HashMap, HashSet};

use driftbook_model::{
    CiJob, Digest, Outcome, Result, RunId, RunInfo, Signal, Tags, TestName, TestRecords,
    TestSource, Time, Tried,
};
use duckdb::{
    arrow::{
        array::AsArray,
        datatypes::{Int32Type, UInt8Type},
    },
    types::FromSqlError,
};

use spans::Spans;

use crate::{
    RunKey, Session,
    engine::{OrFail, json},
    runs::{test_reports::properties, unreadable},
    signature::failure_text,
};

/// The kind of record that says how a run of a CI job ended, whether or not it left a report.
pub const JOB_RECORD: &str = "job_run";

/// The kind of record that holds a [`CiJob`].
pub const TIMED_JOB_RECORD: &str = "ci_job";

pub struct CiHistory<'a> {
    session: &'a Session,
    names: HashMap<i32, TestName>,
    pub runs: Vec<(RunKey, RunInfo)>,
    /// How long each of the mirror's runs took.
    durations: HashMap<RunKey, f64>,
}

impl RunKey {
    /// For a run of a job that has no results.
    pub const NONE: Self = Self(0);
}

fn mirrored(row: &duckdb::Row) -> duckdb::Result<(RunKey, RunInfo)> {
    let text = |column: &str| row.get::<_, Option<String>>(column);
    let mut tags: Tags =
        serde_json::from_str(text("variants")?.as_deref().unwrap_or("{}")).map_err(unreadable)?;
    let (build, job, dataset) = (text("build_id")?, text("job")?, row.get::<_, String>("dataset")?);
    let started_at = Time::from_micros(row.get("time")?).ok_or(FromSqlError::InvalidType)?;
    let own = [
        ("Release", text("release")?),
        ("build_id", build.clone()),
        ("pr", text("pr")?),
        ("dataset", Some(dataset)),
    ];
    tags.extend(own.into_iter().filter_map(|(key, value)| Some((key.into(), value?))));
    let source = format!(
        "{}/{}",
        job.as_deref().unwrap_or_default(),
        build.clone().unwrap_or(started_at.day().to_string())
    );
    let run_id = RunId(build.unwrap_or(Digest::of("counts of a day").and(&source).id()));
    let info = RunInfo {
        job,
        url: text("url")?,
        state: text("state")?.and_then(|state| state.parse().ok()),
        tags,
        ..RunInfo::new(run_id, Signal::Test, "mirror", &source, started_at)
    };
    Ok((RunKey(row.get("run_key")?), info))
}

impl Session {
    /// `describe` completes each run that is made from the mirror.
    pub fn ci_history(&self, describe: fn(&mut RunInfo)) -> Result<CiHistory<'_>> {
        self.engine.run(include_str!("views.sql"))?;
        let mut runs = self.keyed_runs(Signal::Test)?;
        let mut of_mirror = self.engine.all("FROM keyed_mirror_runs", [], mirrored)?;
        let sql = "SELECT run_key, duration_s FROM keyed_mirror_runs WHERE duration_s IS NOT NULL";
        let durations = self.engine.all(sql, [], |row| Ok((RunKey(row.get(0)?), row.get(1)?)))?;
        of_mirror.iter_mut().for_each(|(_, run)| describe(run));
        runs.extend(of_mirror);
        let name = |row: &duckdb::Row| {
            Ok((
                row.get(0)?,
                TestName { suite: row.get(1)?, class: row.get(2)?, name: row.get(3)? },
            ))
        };
        Ok(CiHistory {
            session: self,
            names: self.engine.all("FROM all_tests", [], name)?.into_iter().collect(),
            runs,
            durations: durations.into_iter().collect(),
        })
    }
}

impl CiHistory<'_> {
    pub fn names(&self) -> impl Iterator<Item = &TestName> {
        self.names.values()
    }

    /// The jobs whose time was fetched or mirrored, in the order of history.
    pub fn jobs(&self) -> Result<Vec<CiJob>> {
        let mirrored = self.runs.iter().filter_map(|(key, run)| {
            let (duration_s, name) = (Some(*self.durations.get(key)?), run.job.clone()?);
            Some(CiJob { run: run.clone(), name, duration_s, queued_s: None, runner: None })
        });
        let (mut jobs, timeline) = (Vec::from_iter(mirrored), self.session.timeline()?);
        for (_, mut job) in self.session.records::<CiJob>(TIMED_JOB_RECORD, None)? {
            timeline.place(&mut job.run);
            jobs.push(job);
        }
        jobs.sort_by(|one, other| one.run.order().cmp(&other.run.order()));
        Ok(jobs)
    }

    /// Of each of these tests whose reports name a file or have properties, by the newest such report.
    pub fn sources(&self, tests: &[&TestName]) -> Result<HashMap<TestName, TestSource>> {
        if tests.is_empty() {
            return Ok(HashMap::new());
        }
        let sql = "SELECT test_key, arg_max(source_file, time), arg_max(properties, time)
                   FROM internal.cases JOIN (SELECT run_key, coalesce(commit_time, started_at) AS time FROM internal.runs) USING (run_key)
                   WHERE coalesce(source_file, properties) IS NOT NULL AND test_key IN (SELECT unnest(?::JSON::INTEGER[]))
                   GROUP BY test_key";
        let sources = self.session.engine.all(sql, [json(&self.keys(tests))?], |row| {
            let file: Option<String> = row.get(1)?;
            let source = TestSource::new(file.as_deref(), &properties(row, 2)?);
            Ok((self.names[&row.get(0)?].clone(), source))
        })?;
        Ok(sources.into_iter().collect())
    }

    fn keys(&self, tests: &[&TestName]) -> Vec<i32> {
        let wanted: HashSet<_> = tests.iter().collect();
        self.names.iter().filter(|(_, name)| wanted.contains(name)).map(|(key, _)| *key).collect()
    }

    /// Of every test in these runs, or of some. They are in the order of their names.
    pub fn results(&self, runs: &[RunKey], only: Option<&[&TestName]>) -> Result<Vec<TestRecords>> {
        self.session.choose(runs, 0..)?;
        let keys = only.map_or_else(|| self.names.keys().copied().collect(), |own| self.keys(own));
        let keys: HashSet<_> = keys.into_iter().collect();
        let Some((&least, &most)) = keys.iter().min().zip(keys.iter().max()) else {
            return Ok(Vec::new());
        };
        let sql = "SELECT first_key, last_key, position, outcome FROM all_results JOIN chosen USING (run_key)
                   WHERE last_key >= ? AND first_key <= ?";
        let mut spans = Spans::within(least..=most);
        let mut statement = self.session.engine.prepare(sql).or_fail()?;
        drop(statement.stream_arrow([least, most]).or_fail()?);
        while let Some(batch) = statement.step().or_fail()? {
            let [firsts, lasts, positions] =
                [0, 1, 2].map(|column| batch.column(column).as_primitive::<Int32Type>().values());
            let codes = batch.column(3).as_primitive::<UInt8Type>().values();
            for (row, code) in codes.iter().enumerate() {
                let outcome = [Outcome::Pass, Outcome::Fail, Outcome::Flake][usize::from(*code)];
                spans.add(firsts[row], lasts[row], Tried::new(positions[row] as usize, outcome));
            }
        }
        let mut records: Vec<_> = (spans.by_key().filter(|(key, _)| keys.contains(key)))
            .map(|(key, results)| TestRecords { name: self.names[&key].clone(), results })
            .collect();
        records.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(records)
    }

    /// What each of these tests said in each run where it failed or flaked, with the run's position, in order.
    pub fn messages(
        &self,
        runs: &[RunKey],
        tests: &[&TestName],
    ) -> Result<HashMap<TestName, Vec<(usize, String)>>> {
        let mut said = HashMap::<_, Vec<_>>::new();
        if !tests.is_empty() {
            self.session.choose(runs, 0..)?;
            let sql = format!(
                "SELECT test_key, position, min({}) FROM all_cases JOIN chosen USING (run_key)
                 WHERE message <> '' AND test_key IN (SELECT unnest(?::JSON::INTEGER[])) GROUP BY ALL ORDER BY position",
                failure_text()
            );
            self.session.engine.all(&sql, [json(&self.keys(tests))?], |row| {
                said.entry(self.names[&row.get(0)?].clone())
                    .or_default()
                    .push((row.get(1)?, row.get(2)?));
                Ok(())
            })?;
        }
        Ok(said)
    }

    /// How many times a test usually ran where it failed for good: more than once where failures are retried.
    pub fn tries_per_failure(&self, runs: &[RunKey]) -> Result<usize> {
        self.session.choose(runs, 0..)?;
        let sql = "SELECT coalesce(quantile_disc(tries, 0.5), 1) FROM (
                       SELECT count(*) AS tries FROM all_cases JOIN chosen USING (run_key) WHERE NOT has_passed
                       GROUP BY run_key, test_key)";
        self.session.engine.query_row(sql, [], |row| row.get(0)).or_fail()
    }
}
