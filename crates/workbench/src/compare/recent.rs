//! The part of a branch's benchmarks that a new result is judged by, so that a gate takes no longer as history grows.

use std::collections::{HashMap, HashSet};

use driftbook_model::{Measure, Result, RunId, SeriesKey, SeriesSettings, Signal};
use driftbook_store::{Session, StoredMeasure};

use crate::scan::BenchmarkRuns;

/// Of each place. The statistics look back about half as far.
const COMMITS: usize = 200;
/// A series with fewer values among those commits needs its older ones.
const ENOUGH_VALUES: usize = 100;

/// The runs of `history` to judge by, and what [`Session::series`] says of `measures` in them.
pub(super) fn recent_runs(
    session: &Session,
    settings: &SeriesSettings,
    history: &HashSet<&RunId>,
    measures: &[StoredMeasure],
    wanted: &HashSet<&Measure>,
) -> Result<(BenchmarkRuns, Vec<[usize; 4]>)> {
    let all = session.keyed_runs(Signal::Benchmark)?;
    let (mut commits, mut older) = (HashMap::<_, HashSet<_>>::new(), HashMap::new());
    for (key, run) in all.iter().rev().filter(|(_, run)| history.contains(&run.run_id)) {
        let seen = commits.entry(SeriesKey::of(run, settings)).or_default();
        if seen.len() < COMMITS {
            seen.insert(run.anchor());
        } else if !seen.contains(&run.anchor()) {
            older.insert(run.run_id.clone(), *key);
        }
    }
    let with_series = |runs: BenchmarkRuns| {
        let series = session.series(&Vec::from_iter(measures), &runs.keys, &runs.place_of)?;
        Ok((runs, series))
    };
    let is_recent = |id: &RunId| history.contains(id) && !older.contains_key(id);
    let (runs, series) =
        with_series(BenchmarkRuns::among(all, session, settings, |run| is_recent(&run.run_id))?)?;

    let mut fewest = HashMap::new();
    for [measure, _, values, _] in &series {
        let least = fewest.entry(*measure).or_insert(*values);
        *least = *values.min(least);
    }
    let sparse = measures.iter().enumerate().filter(|(at, stored)| {
        wanted.contains(&stored.measure) && fewest.get(at).is_none_or(|own| *own < ENOUGH_VALUES)
    });
    let (sparse, older) =
        (Vec::from_iter(sparse.map(|own| own.1)), Vec::from_iter(older.into_values()));
    if sparse.is_empty()
        || older.is_empty()
        || session.series(&sparse, &older, &vec![0; older.len()])?.is_empty()
    {
        return Ok((runs, series));
    }
    with_series(BenchmarkRuns::of(session, settings, |run| history.contains(&run.run_id))?)
}
