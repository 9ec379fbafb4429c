//! Tests that fail, and that Sippy's rule cannot see: they have no base, or too few failures yet.

use std::ops::Range;

use driftbook_model::{Outcome, Tags, Tried};

use super::{Basis, Counted, MIN_TO_JOIN, Suspect, Tally};
use crate::{
    ci::{Windows, places::Subset, sippy::MIN_FAILURES, windows::SLICES},
    stats::{Rate, fisher_greater},
    thresholds::tidy,
};

/// A test that has no base fails when it has so many results, and passes less often than this.
const MIN_NEW_RESULTS: u64 = 6;
const NEW_PASS_RATE: f64 = 95.0;

/// A test came later than its jobs when it is absent from so many of their first runs.
const MIN_MISSED: usize = 5;

/// The chance under which a test was not there all along.
const NOT_BY_CHANCE: f64 = 1e-3;

/// A test that first ran within the base, and has mostly failed since: its base is only its own failures.
/// `sizes` has the number of results in each run first.
pub fn failing_since_it_came(
    windows: &Windows,
    results: &[Tried],
    sizes: &[(u32, u32)],
) -> Option<Suspect> {
    let mostly_fails = |results: &[Tried]| {
        2 * results.iter().filter(|tried| Counted::Failures.is(**tried)).count() > results.len()
    };
    let recent = &results[results.partition_point(|tried| tried.run() < windows.first_recent)..];
    if windows.has_own_base
        || (results.len() as u64) < MIN_NEW_RESULTS
        || !(mostly_fails(results) && mostly_fails(recent))
    {
        return None;
    }
    let mut cells = vec![false; windows.cells.len()];
    results.iter().for_each(|tried| cells[windows.cell_of[tried.run()]] = true);
    let chances = |runs: Range<usize>| {
        runs.filter(|run| cells[windows.cell_of[*run]] && sizes[*run].0 > 0).count()
    };
    let first = results.first()?.run();
    let (missed, since) = (chances(0..first), chances(first..sizes.len()));
    // A test that runs only now and then may have been there all along.
    let p = (1.0 - results.len() as f64 / since as f64).max(0.0).powi(missed as i32);
    (missed >= MIN_MISSED && p < NOT_BY_CHANCE).then_some(Suspect {
        counted: Counted::Failures,
        basis: Basis::New,
        terms: Tags::new(),
        cells,
        p,
        adjusted: p,
        rate: None,
    })
}

/// Sippy's rule for a new test, in the places where it has no base. Where it has one elsewhere, it must
/// also fail more than there.
pub fn without_base(windows: &Windows, results: &[Tried], alpha: f64) -> Option<Suspect> {
    let tally = Tally::new(windows, results, Counted::Failures);
    let cells: Vec<_> = tally
        .0
        .iter()
        .map(|cell| cell[SLICES].trials == 0 && cell[SLICES + 1].trials > 0)
        .collect();
    let sum = |is_new: bool| {
        tally
            .0
            .iter()
            .zip(&cells)
            .filter(|(_, own)| **own == is_new)
            .fold(Rate::default(), |sum, (cell, _)| sum + cell[SLICES + 1])
    };
    let (new, known) = (sum(true), sum(false));
    if windows.first_recent == 0
        || new.trials < MIN_NEW_RESULTS
        || tidy(100.0 - new.percent()) >= NEW_PASS_RATE
    {
        return None;
    }
    let p = if known.trials == 0 { 0.0 } else { fisher_greater(new, known) };
    let holds = |subset: &&Subset| {
        (0..cells.len()).all(|cell| {
            cells[cell] == subset.cells.contains(&cell) || tally.0[cell][SLICES + 1].trials == 0
        })
    };
    let terms =
        windows.subsets.iter().find(holds).map(|subset| subset.terms.clone()).unwrap_or_default();
    (p < alpha / 1000.0).then_some(Suspect {
        counted: Counted::Failures,
        basis: Basis::New,
        terms,
        cells,
        p,
        adjusted: p,
        rate: None,
    })
}

/// A test that had never failed, and whose newest results all did.
pub fn streak(windows: &Windows, results: &[Tried]) -> Option<Suspect> {
    let passed = results.iter().rposition(|tried| tried.outcome() != Outcome::Fail)? + 1;
    let (failed, earlier) = ((results.len() - passed) as u64, &results[..passed]);
    let is_streak = failed >= MIN_FAILURES
        && earlier.len() as u64 >= MIN_TO_JOIN
        && earlier.iter().all(|tried| tried.outcome() != Outcome::Fail);
    let p = fisher_greater(
        Rate { hits: failed, trials: failed },
        Rate { hits: 0, trials: passed as u64 },
    );
    is_streak.then(|| Suspect {
        counted: Counted::Failures,
        basis: Basis::Streak,
        terms: Tags::new(),
        cells: vec![true; windows.cells.len()],
        p,
        adjusted: p,
        rate: None,
    })
}
