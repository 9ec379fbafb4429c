//! Benchmarks across runs, for a scan or a trend.

use driftbook_model::{Benchmark, Measure, Result, RunInfo, Signal};
use duckdb::arrow::{
    array::AsArray,
    datatypes::{Float64Type, Int32Type},
};

use crate::{
    Session,
    columns::{integers, positions},
    engine::OrFail,
};

/// Stands for a run within one session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RunKey(pub(crate) i32);

pub struct StoredMeasure {
    key: i32,
    pub measure: Measure,
    pub samples: usize,
}

/// Each sample comes with the position of its run and the direction that the run gave it. They are in no order.
pub type Samples = Vec<(u32, Option<bool>, f64)>;

impl Session {
    /// In the order of history.
    pub fn keyed_runs(&self, signal: Signal) -> Result<Vec<(RunKey, RunInfo)>> {
        let mut runs =
            self.placed_runs("FROM internal.runs WHERE signal = ?", [signal.to_string()])?;
        runs.sort_by(|one, other| one.1.order().cmp(&other.1.order()));
        Ok(runs)
    }

    /// Those that have samples, by name.
    pub fn measures(&self) -> Result<Vec<StoredMeasure>> {
        let sql = "SELECT key, scope, name, metric, unit, samples FROM internal.measures
                   JOIN (SELECT measure_key AS key, count(*) AS samples FROM internal.samples GROUP BY ALL) USING (key)";
        let mut measures = self.engine.all(sql, [], |row| {
            let benchmark = Benchmark { scope: row.get(1)?, name: row.get(2)? };
            Ok(StoredMeasure {
                key: row.get(0)?,
                measure: Measure { benchmark, metric: row.get(3)?, unit: row.get(4)? },
                samples: row.get(5)?,
            })
        })?;
        measures.sort_by(|one, other| one.measure.cmp(&other.measure));
        Ok(measures)
    }

    /// Makes `chosen` a table of these runs, with the position of each and a number that the caller gives it.
    pub(crate) fn choose(&self, runs: &[RunKey], groups: impl Iterator<Item = i32>) -> Result<()> {
        self.engine.run(
            "CREATE OR REPLACE TEMP TABLE chosen (run_key INTEGER, position INTEGER, part INTEGER)",
        )?;
        let columns = vec![
            integers(runs.iter().map(|run| run.0)),
            integers(0..runs.len() as i32),
            integers(groups.take(runs.len())),
        ];
        self.engine.append_to(["temp", "main", "chosen"], [columns])
    }

    /// Makes `measured` a table of these measures, with the position of each. DuckDB cannot tell the length of a
    /// list that is a parameter, and would then build its hash table of the samples.
    fn choose_measures(&self, measures: &[&StoredMeasure]) -> Result<()> {
        self.engine
            .run("CREATE OR REPLACE TEMP TABLE measured (measure_key INTEGER, nth INTEGER)")?;
        let columns = vec![integers(measures.iter().map(|own| own.key)), positions(measures.len())];
        self.engine.append_to(["temp", "main", "measured"], [columns])
    }

    /// For each measure, its samples in these runs.
    pub fn samples(&self, measures: &[&StoredMeasure], runs: &[RunKey]) -> Result<Vec<Samples>> {
        self.choose(runs, 0..)?;
        self.choose_measures(measures)?;
        let sql = "SELECT nth, position, value, higher_is_better
                   FROM internal.samples JOIN chosen USING (run_key) JOIN measured USING (measure_key)";
        let mut all: Vec<_> =
            measures.iter().map(|measure| Vec::with_capacity(measure.samples)).collect();
        let mut statement = self.engine.prepare(sql).or_fail()?;
        for batch in statement.query_arrow([]).or_fail()? {
            let [places, positions] =
                [0, 1].map(|column| batch.column(column).as_primitive::<Int32Type>().values());
            let (values, directions) = (
                batch.column(2).as_primitive::<Float64Type>().values(),
                batch.column(3).as_boolean(),
            );
            for (((place, position), value), direction) in
                places.iter().zip(positions).zip(values).zip(directions)
            {
                all[*place as usize].push((*position as u32, direction, *value));
            }
        }
        Ok(all)
    }

    /// For each measure and each place that has it: the positions of both, how many runs have it, and the last of those.
    pub fn series(
        &self,
        measures: &[&StoredMeasure],
        runs: &[RunKey],
        places: &[usize],
    ) -> Result<Vec<[usize; 4]>> {
        self.choose(runs, places.iter().map(|place| *place as i32))?;
        self.choose_measures(measures)?;
        let sql = "SELECT nth, part, count(*), max(position)
                   FROM internal.samples JOIN chosen USING (run_key) JOIN measured USING (measure_key)
                   WHERE sample_index = 0 GROUP BY ALL ORDER BY ALL";
        self.engine.all(sql, [], |row| Ok([row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?]))
    }
}
