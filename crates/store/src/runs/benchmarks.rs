use std::{
    collections::{HashMap, hash_map::Entry},
    sync::Arc,
};

use driftbook_model::{Benchmark, Measure, NumberedMap, Result, RunId, Series};

use crate::{
    columns::{booleans, floats, integers},
    engine::{Engine, json},
};

/// Each series comes with its run's key.
pub fn add(engine: &Engine, series: &[(i32, &Series)]) -> Result<()> {
    if series.is_empty() {
        return Ok(());
    }
    // The runs of a history share their measures, so most are known by their address.
    let mut distinct = NumberedMap::default();
    let places: Vec<_> = (series.iter())
        .map(|(_, Series { measure, .. })| distinct.insert_full(Arc::as_ptr(measure), &**measure).0)
        .collect();
    let names = distinct.values().map(|Measure { benchmark, metric, unit }| {
        [&benchmark.scope, &benchmark.name, metric, unit].map(String::as_str)
    });
    let keys = engine.keys("measures", ["scope", "name", "metric", "unit"], names)?;
    let keys: Vec<_> = places.into_iter().map(|place| keys[place]).collect();
    let samples = || {
        series.iter().zip(&keys).flat_map(|(&(run, series), &measure)| {
            (0..)
                .zip(&series.values)
                .map(move |(index, &value)| (run, measure, index, value, series))
        })
    };
    let columns = vec![
        integers(samples().map(|sample| sample.0)),
        integers(samples().map(|sample| sample.1)),
        integers(samples().map(|sample| sample.2)),
        floats(samples().map(|sample| sample.3)),
        booleans(samples().map(|sample| sample.4.higher_is_better)),
        booleans(samples().map(|sample| sample.4.exact)),
        booleans(samples().map(|sample| sample.4.is_summary)),
    ];
    engine.append("samples", [columns])
}

pub fn load(engine: &Engine, runs: &[&RunId]) -> Result<HashMap<RunId, Vec<Series>>> {
    let sql = "SELECT sample_index, value, key, scope, name, metric, unit, higher_is_better, exact, is_summary, run_id
        FROM internal.samples JOIN internal.measures ON key = measure_key JOIN internal.runs USING (run_key)
        WHERE run_id IN (SELECT unnest(?::JSON::VARCHAR[])) ORDER BY run_key, key, samples.rowid";
    let (mut all, mut measures) =
        (Vec::<(RunId, Series)>::new(), HashMap::<i32, Arc<Measure>>::new());
    engine.all(sql, [json(runs)?], |row| {
        match all.last_mut() {
            Some((_, series)) if row.get::<_, i32>(0)? > 0 => series.values.push(row.get(1)?),
            _ => {
                let measure = match measures.entry(row.get(2)?) {
                    Entry::Occupied(known) => known.get().clone(),
                    Entry::Vacant(new) => {
                        let benchmark = Benchmark { scope: row.get(3)?, name: row.get(4)? };
                        new.insert(
                            Measure { benchmark, metric: row.get(5)?, unit: row.get(6)? }.into(),
                        )
                        .clone()
                    }
                };
                let series = Series {
                    measure,
                    higher_is_better: row.get(7)?,
                    exact: row.get(8)?,
                    is_summary: row.get(9)?,
                    values: vec![row.get(1)?],
                };
                all.push((RunId(row.get(10)?), series));
            }
        }
        Ok(())
    })?;
    let mut by_run = HashMap::<_, Vec<_>>::new();
    all.into_iter().for_each(|(run, series)| by_run.entry(run).or_default().push(series));
    Ok(by_run)
}
