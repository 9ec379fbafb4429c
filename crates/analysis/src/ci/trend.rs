//! One test over time: its pass rate by day, its runs by job or variant, and what its failures said.

use std::collections::{BTreeMap, BTreeSet};

use driftbook_model::{
    Outcome, RunInfo, RunLink, TestDay, TestRow, TestTrend, TrendOf, Tried,
    units::{count, number, quantity},
};

use super::messages::{FailureMessage, grouped};
use crate::stats::median;

const MAX_IN_A_ROW: usize = 60;

fn tally(results: &[Tried], outcome: Outcome) -> usize {
    results.iter().filter(|tried| tried.outcome() == outcome).count()
}

fn pass_rate(results: &[Tried]) -> f64 {
    100.0 - 100.0 * tally(results, Outcome::Fail) as f64 / results.len() as f64
}

/// `runs` are in order, and there is at least one result.
pub fn trend(
    of: TrendOf,
    runs: &[&RunInfo],
    results: &[Tried],
    said: &[FailureMessage],
    seconds: &[(usize, f64)],
    by: Option<&str>,
) -> TestTrend {
    let day = |tried: &Tried| runs[tried.run()].time().day();
    let mut times = BTreeMap::<_, Vec<_>>::new();
    seconds
        .iter()
        .for_each(|(run, own)| times.entry(runs[*run].time().day()).or_default().push(*own));
    let days: Vec<_> = (results.chunk_by(|one, other| day(one) == day(other)))
        .map(|own| TestDay {
            day: day(&own[0]),
            runs: own.len(),
            failures: tally(own, Outcome::Fail),
            flakes: tally(own, Outcome::Flake),
            pass_rate: pass_rate(own),
            duration_s: times.get(&day(&own[0])).map(|times| median(times)),
        })
        .collect();
    let places: Vec<_> = results.iter().map(|tried| runs[tried.run()].place()).collect();
    let mut values = BTreeMap::<_, BTreeSet<_>>::new();
    for (key, value) in places.iter().flatten() {
        values.entry(key).or_default().insert(value);
    }
    let mut choices: Vec<_> = values
        .into_iter()
        .filter(|(key, values)| *key == "job" || values.len() > 1)
        .map(|(key, _)| key.clone())
        .collect();
    choices.sort_by_key(|key| key != "job");
    let by = by.map(String::from).or(choices.first().cloned()).unwrap_or("job".into());

    let mut rows = BTreeMap::<_, Vec<_>>::new();
    for (tried, place) in results.iter().zip(&places) {
        rows.entry(place.get(&by)).or_default().push(*tried);
    }
    let is_one_row = rows.len() == 1;
    let row = |(name, own): (Option<&String>, Vec<Tried>)| TestRow {
        name: name
            .cloned()
            .unwrap_or_else(|| if is_one_row { "all runs".into() } else { format!("no {by}") }),
        runs: own.len(),
        pass_rate: pass_rate(&own),
        results: own[own.len().saturating_sub(MAX_IN_A_ROW)..]
            .iter()
            .map(|tried| (tried.outcome(), RunLink::of(runs[tried.run()])))
            .collect(),
    };
    let mut rows: Vec<_> = rows.into_iter().map(row).collect();
    rows.sort_by(|one, other| one.pass_rate.total_cmp(&other.pass_rate));
    let period = days
        .first()
        .zip(days.last())
        .map(|(first, last)| format!(" from {} to {}", first.day, last.day))
        .unwrap_or_default();
    let [failed, flaked] = [Outcome::Fail, Outcome::Flake].map(|outcome| tally(results, outcome));
    let timed = || days.iter().filter_map(|day| Some(quantity(day.duration_s?, "s")));
    let duration = match (timed().next(), timed().next_back()) {
        (Some(first), Some(last)) if first != last => {
            format!(" It took {first} on its first day, and {last} on its last.")
        }
        (only, _) => only.map(|time| format!(" It takes {time}.")).unwrap_or_default(),
    };
    TestTrend {
        of,
        summary: format!(
            "It passed {}% of {}{period}: {failed} failed, and {flaked} flaked.{duration}",
            number(pass_rate(results)),
            count(results.len(), "run")
        ),
        days,
        by,
        choices,
        rows,
        messages: grouped(said.iter(), runs),
    }
}
