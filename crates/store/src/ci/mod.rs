//! Test results across runs, from imported files and the mirror alike.

mod spans;

use std::collections::{HashMap, HashSet};

use driftbook_model::{
    Digest, Outcome, Result, RunId, RunInfo, Signal, Tags, TestName, TestRecords, Time, Tried,
};
use duckdb::{
    arrow::{
        array::AsArray,
        datatypes::{Int32Type, UInt8Type},
    },
    named_params,
    types::FromSqlError,
};

use spans::Spans;

use crate::{
    RunKey, Session,
    engine::{OrFail, json},
    runs::unreadable,
};

/// The kind of record that says how a run of a CI job ended, whether or not it left a report.
pub const JOB_RECORD: &str = "job_run";

/// A test's times, each with the position of its run.
type Seconds = Vec<(usize, f64)>;

pub struct CiHistory<'a> {
    session: &'a Session,
    names: HashMap<i32, TestName>,
    pub runs: Vec<(RunKey, RunInfo)>,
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
        let mut of_mirror = self.engine.all("FROM mirror_runs", [], mirrored)?;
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
        })
    }
}

impl CiHistory<'_> {
    pub fn names(&self) -> impl Iterator<Item = &TestName> {
        self.names.values()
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
            let sql = "SELECT test_key, position, min(message[:2000]) FROM all_cases JOIN chosen USING (run_key)
                       WHERE message <> '' AND test_key IN (SELECT unnest(?::JSON::INTEGER[])) GROUP BY ALL ORDER BY position";
            self.session.engine.all(sql, [json(&self.keys(tests))?], |row| {
                said.entry(self.names[&row.get(0)?].clone())
                    .or_default()
                    .push((row.get(1)?, row.get(2)?));
                Ok(())
            })?;
        }
        Ok(said)
    }

    /// The times of the tests that may have got slower by `ratio` and `seconds`. `sides` has each run's job, as a number, and whether it is recent.
    pub fn times_of_slower(
        &self,
        runs: &[RunKey],
        sides: impl Iterator<Item = (usize, bool)>,
        ratio: f64,
        seconds: f64,
    ) -> Result<Vec<(TestName, Seconds)>> {
        self.session
            .choose(runs, sides.map(|(job, is_recent)| 2 * job as i32 + i32::from(is_recent)))?;
        let mut times = std::collections::BTreeMap::<i32, Vec<(usize, f64)>>::new();
        self.session.engine.all(
            include_str!("slower.sql"),
            named_params! { "ratio": ratio, "seconds": seconds },
            |row| {
                times.entry(row.get(0)?).or_default().push((row.get(1)?, row.get(2)?));
                Ok(())
            },
        )?;
        times.values_mut().for_each(|own| {
            own.sort_by(|one, other| one.0.cmp(&other.0).then(one.1.total_cmp(&other.1)))
        });
        Ok(times.into_iter().map(|(key, times)| (self.names[&key].clone(), times)).collect())
    }
}
