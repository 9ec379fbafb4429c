//! How long tests took, across runs.

use std::collections::BTreeMap;

use driftbook_model::{Result, TestName};
use duckdb::{Params, named_params};

use super::CiHistory;
use crate::{RunKey, engine::json};

/// Times in order, each with the position of its run.
type Seconds = Vec<(usize, f64)>;

impl CiHistory<'_> {
    /// `sql` gives a test's key, a run's position and a time.
    fn by_test(&self, sql: &str, parameters: impl Params) -> Result<Vec<(TestName, Seconds)>> {
        let mut times = BTreeMap::<i32, Seconds>::new();
        self.session.engine.all(sql, parameters, |row| {
            times.entry(row.get(0)?).or_default().push((row.get(1)?, row.get(2)?));
            Ok(())
        })?;
        times.values_mut().for_each(|own| {
            own.sort_by(|one, other| one.0.cmp(&other.0).then(one.1.total_cmp(&other.1)))
        });
        Ok(times.into_iter().map(|(key, times)| (self.names[&key].clone(), times)).collect())
    }

    /// Of the tries of these tests that passed.
    pub fn times(&self, runs: &[RunKey], tests: &[&TestName]) -> Result<Vec<(TestName, Seconds)>> {
        if tests.is_empty() {
            return Ok(Vec::new());
        }
        self.session.choose(runs, 0..)?;
        let sql = "SELECT test_key, position, duration_s FROM all_cases JOIN chosen USING (run_key)
                   WHERE has_passed AND duration_s >= 0 AND test_key IN (SELECT unnest(?::JSON::INTEGER[]))";
        self.by_test(sql, [json(&self.keys(tests))?])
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
        self.by_test(
            include_str!("slower.sql"),
            named_params! { "ratio": ratio, "seconds": seconds },
        )
    }

    /// For each run that timed at least `tests` tests: how long all of its job's tests take at that run's pace,
    /// which is that of its median test. `jobs` has each run's job, as a number.
    pub fn paces(&self, runs: &[RunKey], jobs: &[usize], tests: usize) -> Result<Seconds> {
        self.session.choose(runs, jobs.iter().map(|job| *job as i32))?;
        self.session.engine.all(include_str!("paces.sql"), [tests], |row| row.try_into())
    }

    /// How many seconds more each test takes in a run of `after` than in one of `before`, the largest first.
    /// It is of the tests' medians, and a test that one side lacks takes no time there.
    pub fn growth(&self, before: &[RunKey], after: &[RunKey]) -> Result<Vec<(TestName, f64)>> {
        let sides = before.iter().map(|_| -1).chain(after.iter().map(|_| 1));
        self.session.choose(&[before, after].concat(), sides)?;
        let mut growth = self.session.engine.all(include_str!("growth.sql"), [], |row| {
            Ok((self.names[&row.get(0)?].clone(), row.get::<_, f64>(1)?))
        })?;
        growth.sort_by(|one, other| other.1.total_cmp(&one.1).then_with(|| one.0.cmp(&other.0)));
        Ok(growth)
    }
}
