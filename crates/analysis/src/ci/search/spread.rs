//! Failures that began in one place and later in another. They are two findings, so that a decision on the first hides no second.

use std::collections::BTreeSet;

use driftbook_model::{Tags, Tried};

use super::{Basis, Counted, Suspect, examine};
use crate::{
    ci::{Windows, episode::Episode, places::OR, sippy::PITY},
    stats::fisher_greater,
};

/// A place may have been the first when it has all but one of so many first failures, of all or of the episode.
const FIRST_FAILURES: usize = 5;
/// The chance under which the other places had not begun yet.
const NOT_BY_CHANCE: f64 = 1e-3;
/// The other places are named while they are so few.
const MAX_NAMED: usize = 3;

/// The suspect in the place where it began, and what the other places show by themselves.
/// `tests` is how many were tried.
pub fn told_apart(
    windows: &Windows,
    results: &[Tried],
    suspect: Suspect,
    (alpha, tests): (f64, usize),
) -> Vec<Suspect> {
    if windows.has_own_base || suspect.basis != Basis::Base || suspect.counted != Counted::Failures
    {
        return vec![suspect];
    }
    let first = where_it_began(windows, results, &suspect).unwrap_or_else(|| suspect.clone());
    let (inside, outside) = first.split(windows, results);
    let Some(second) = elsewhere(windows, &outside, &first.terms, alpha, tests) else {
        return vec![suspect];
    };
    // It may have failed there all along.
    let is_change = examine(windows, &inside, Counted::Failures, alpha).flatten().is_some();
    is_change.then_some(first).into_iter().chain([second]).collect()
}

/// The run of the first failure of their episode.
fn onset(results: &[Tried]) -> Option<usize> {
    let hits: Vec<_> = results.iter().map(|tried| Counted::Failures.is(*tried)).collect();
    hits.get(1..)?.contains(&true).then(|| results[Episode::find(&hits, 1).results.start].run())
}

fn where_it_began(windows: &Windows, results: &[Tried], suspect: &Suspect) -> Option<Suspect> {
    let (cell, failures) = (|tried: &Tried| windows.cell_of[tried.run()], Counted::Failures);
    let (own, _) = suspect.split(windows, results);
    let firsts = [0, onset(&own)?].map(|from| {
        let since = own.iter().filter(|tried| tried.run() >= from && failures.is(**tried));
        since.take(FIRST_FAILURES).map(cell).collect::<Vec<_>>()
    });
    let places = windows.subsets.iter().filter(|place| {
        let others = |first: &Vec<_>| first.iter().filter(|own| !place.cells.contains(own)).count();
        place.terms.len() == 1 && firsts.iter().any(|first| others(first) <= 1)
    });
    let tried = places.filter_map(|place| {
        let (inside, outside): (Vec<Tried>, Vec<Tried>) =
            own.iter().partition(|tried| place.cells.contains(&cell(tried)));
        let lead = onset(&inside)?..onset(&outside)?;
        let [inside_lead, outside_lead] = [&inside, &outside]
            .map(|own| failures.rate(own.iter().filter(|tried| lead.contains(&tried.run()))));
        let usual = failures.rate(outside.iter().filter(|tried| tried.run() < lead.start));
        let p = fisher_greater(inside_lead, outside_lead);
        (p < NOT_BY_CHANCE && outside_lead.percent() <= usual.percent() + PITY)
            .then_some((p, place))
    });
    let (_, place) = tried.min_by(|one, other| one.0.total_cmp(&other.0))?;
    let cells = suspect.cells.iter().enumerate();
    Some(Suspect {
        terms: suspect.terms.clone().into_iter().chain(place.terms.clone()).collect(),
        cells: cells.map(|(cell, is_own)| *is_own && place.cells.contains(&cell)).collect(),
        ..suspect.clone()
    })
}

/// It must stand alone among all the tests.
fn elsewhere(
    windows: &Windows,
    others: &[Tried],
    first: &Tags,
    alpha: f64,
    tests: usize,
) -> Option<Suspect> {
    let mut second = examine(windows, others, Counted::Failures, alpha)??;
    if second.terms.is_empty() {
        second.terms = other_values(windows, first, &second.cells);
    }
    let q = second.adjusted * tests as f64;
    (q <= alpha).then_some(Suspect { rate: Some((q, tests)), ..second })
}

/// What these cells have in place of a single term.
fn other_values(windows: &Windows, terms: &Tags, cells: &[bool]) -> Tags {
    let named = terms.keys().filter(|_| terms.len() == 1).filter_map(|key| {
        let own = windows.cells.iter().zip(cells).filter(|(_, is_own)| **is_own);
        let values = own.map(|(cell, _)| cell.get(key).map(String::as_str));
        let values = Vec::from_iter(values.collect::<Option<BTreeSet<_>>>()?);
        (values.len() <= MAX_NAMED).then(|| (key.clone(), values.join(OR)))
    });
    named.collect()
}
