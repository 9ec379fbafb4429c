//! New test results against a branch, with the whole record of its tests at hand.

use std::collections::{HashMap, HashSet};

use driftbook_analysis::{
    Comparison, Side, TestHistory, ci::is_left_out, compare_signals, history::ScanConfig,
};
use driftbook_model::{Measurements, Outcome, Result, RunId, Signal, TestRecords};
use driftbook_store::Session;

use crate::scan::ci_history;

fn has_failure(side: &Side) -> bool {
    side.runs.iter().any(|run| {
        let Measurements::Tests(reports) = &run.data else { return false };
        reports
            .iter()
            .flat_map(|report| &report.results)
            .any(|result| result.outcome == Outcome::Fail)
    })
}

/// Compares profiles and tests. The runs of `history` are read only where a test fails.
pub(super) fn compare(
    session: &Session,
    [base, new]: [&Side; 2],
    history: &HashSet<&RunId>,
    config: ScanConfig,
) -> Result<Comparison> {
    let signals = [Signal::Profile, Signal::Test];
    if !has_failure(new) {
        return compare_signals(&signals, base, new, None, config);
    }
    let stored = ci_history(session)?;
    let own = stored.runs.iter().filter(|(_, run)| history.contains(&run.run_id));
    let (keys, runs): (Vec<_>, Vec<_>) =
        own.filter(|(_, run)| !is_left_out(run)).map(|(key, run)| (*key, run)).unzip();
    let (tests, mut known) = (stored.results(&keys, None)?, HashMap::new());
    let is_unsteady = |test: &&TestRecords| {
        let has_failed = || test.results.iter().any(|tried| tried.outcome() != Outcome::Pass);
        *known.entry(test.results.as_ptr()).or_insert_with(has_failed)
    };
    let messages = stored.messages(
        &keys,
        &Vec::from_iter(tests.iter().filter(is_unsteady).map(|test| &test.name)),
    )?;
    let record =
        TestHistory { runs, tests, messages, tries_per_failure: stored.tries_per_failure(&keys)? };
    compare_signals(&signals, base, new, Some(&record), config)
}
