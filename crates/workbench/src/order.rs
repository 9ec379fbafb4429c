//! Whether a history's order can be believed.

use std::collections::BTreeMap;

use driftbook_model::{RunInfo, RunRole, Signal, Time, units::count};

/// Results of two commits are not made within a second of each other, but files are copied so.
const AT_ONCE_MICROS: i64 = 1_000_000;
const MIN_DOUBTFUL: usize = 4;

pub(crate) fn doubts<'a>(runs: impl Iterator<Item = &'a RunInfo>) -> impl Iterator<Item = String> {
    let mut histories = BTreeMap::<_, Vec<_>>::new();
    // The rows of a history have an order of their own, and a comparison's sides are no history.
    let stands_in_history = |run: &&RunInfo| {
        run.signal != Signal::Artifact
            && !run.identity.is_row
            && run.role != RunRole::ComparisonSide
    };
    for run in runs.filter(stands_in_history) {
        histories.entry((run.signal.to_string(), run.place())).or_default().push(run);
    }
    let mut histories: Vec<_> = histories.into_values().collect();
    for runs in &mut histories {
        runs.sort_by_key(|run| run.order());
        runs.dedup_by(|one, other| one.commit_sha.is_some() && one.commit_sha == other.commit_sha);
    }
    copied(&histories).into_iter().chain(tied(&histories))
}

/// A note, if most runs of some history have only the time at which they were copied or imported.
fn copied(histories: &[Vec<&RunInfo>]) -> Option<String> {
    let doubtful = histories.iter().map(|runs| {
        let is_doubtful = |pair: &&[&RunInfo]| {
            let gap = pair[1].time().micros() - pair[0].time().micros();
            pair[1].commit_time.is_none() && pair[1].position.is_none() && gap < AT_ONCE_MICROS
        };
        let close = runs.windows(2).filter(is_doubtful).count() + 1;
        if close >= MIN_DOUBTFUL && 2 * close > runs.len() { close } else { 0 }
    });
    let doubtful: usize = doubtful.sum();
    (doubtful > 0).then(|| {
        format!(
            "The order of {} is in doubt, and so is what a scan finds in them: they are dated within a second of each other, as copied files are. \
             Import them again with --commit-time, or with --commit from within their git repository.",
            count(doubtful, "run")
        )
    })
}

/// A note, if some commits share a time and nothing else orders them.
fn tied(histories: &[Vec<&RunInfo>]) -> Option<String> {
    let ties =
        histories.iter().flat_map(|runs| runs.chunk_by(|one, other| one.is_tied_with(other)));
    let tied: Vec<_> = ties.filter(|runs| runs.len() > 1).flatten().collect();
    let (when, other_way) =
        match tied.iter().all(|run| run.time().micros() % Time::MICROS_A_DAY == 0) {
            true => ("within their day", ", or with the time of day in their paths"),
            false => ("whose commits share a time, as rebased ones do,", ""),
        };
    (!tied.is_empty()).then(|| {
        format!(
            "The order of {} {when} is unknown, so a finding may name the wrong commit, and its range covers them all. \
             Import or scan them from within their git repository{other_way}.",
            count(tied.len(), "run")
        )
    })
}
