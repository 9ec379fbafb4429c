//! The reasons for and against a suspect.

use driftbook_model::{
    Evidence, MessageGroup, RunInfo,
    units::{count, probability},
};

use super::STEADY;
use crate::{
    ci::{
        episode::Episode,
        search::{Basis, Counted, Suspect},
        sippy::PITY,
    },
    stats::Rate,
};

const MAX_MESSAGES: usize = 3;

pub fn verb(counted: Counted) -> &'static str {
    match counted {
        Counted::Failures => "failed",
        Counted::Flakes => "flaked",
        Counted::Passes => "passed",
    }
}

pub fn tally(counted: Counted, rate: Rate) -> String {
    format!("{} in {} of {}", verb(counted), rate.hits, count(rate.trials as usize, "run"))
}

/// What it did in the episode, and before. `runs` has the run of each result.
pub fn both_sides(counted: Counted, episode: &Episode, runs: &[&RunInfo]) -> [Evidence; 2] {
    let Episode { results, before, during, .. } = episode;
    let [earliest, first, last] =
        [0, results.start, results.end - 1].map(|result| runs[result].time().day());
    let new = format!("From {first} to {last} it {}", tally(counted, *during));
    let base = if before.trials == 0 {
        Evidence::weakens("base_results", "It has no earlier results here")
    } else {
        let was_steady = counted == Counted::Passes || before.percent() < STEADY;
        let detail = format!("Before, from {earliest}, it {}", tally(counted, *before));
        Evidence::weighed("base_results", was_steady, detail)
    };
    [Evidence::supports("new_results", new), base]
}

pub fn significance(suspect: &Suspect, is_job: bool) -> Vec<Evidence> {
    match (suspect.rate, suspect.basis) {
        (Some((q, tests)), _) => {
            let (p, q) = (probability("p", suspect.p), probability("q", q));
            let tests = count(tests, if is_job { "job" } else { "flaky or failing test" });
            let alone = format!(
                "Fisher's exact test gives {p}, and the rate moved by more than {PITY} points"
            );
            let together = format!(
                "{q} after allowing for {tests} and every job, variant and start date that was tried"
            );
            vec![
                Evidence::supports("significance", alone),
                Evidence::supports("false_discovery", together),
            ]
        }
        (None, Basis::Streak) => {
            let detail =
                format!("Too few runs yet to move the recent pass rate by more than {PITY} points");
            vec![Evidence::missing("significance", detail)]
        }
        _ => Vec::new(),
    }
}

pub fn messages(groups: &[MessageGroup]) -> Vec<Evidence> {
    let evidence = groups.iter().take(MAX_MESSAGES).map(|group| {
        let example = group
            .examples
            .first()
            .map(|run| run.url.clone().unwrap_or_else(|| format!("run {}", run.run_id)))
            .unwrap_or_default();
        Evidence::supports(
            "message",
            format!("{} × \"{}\", as in {example}", group.count, group.message),
        )
    });
    evidence.collect()
}
