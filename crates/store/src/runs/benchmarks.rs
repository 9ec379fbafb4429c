use std::sync::Arc;

use driftbook_model::{Benchmark, Measure, NumberedMap, Result, Series};

use crate::{
    columns::{booleans, floats, integers},
    engine::Engine,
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

pub fn load(engine: &Engine, run_key: i32) -> Result<Vec<Series>> {
    let sql =
        "SELECT sample_index, value, scope, name, metric, unit, higher_is_better, exact, is_summary
               FROM internal.samples JOIN internal.measures ON key = measure_key
               WHERE run_key = ? ORDER BY key, samples.rowid";
    let mut all = Vec::<Series>::new();
    engine.all(sql, [run_key], |row| {
        match all.last_mut() {
            Some(series) if row.get::<_, i32>(0)? > 0 => series.values.push(row.get(1)?),
            _ => {
                let benchmark = Benchmark { scope: row.get(2)?, name: row.get(3)? };
                all.push(Series {
                    measure: Measure { benchmark, metric: row.get(4)?, unit: row.get(5)? }.into(),
                    is_summary: row.get(8)?,
                    higher_is_better: row.get(6)?,
                    exact: row.get(7)?,
                    values: vec![row.get(1)?],
                });
            }
        }
        Ok(())
    })?;
    Ok(all)
}
