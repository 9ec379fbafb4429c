//! Rows of a history that were corrected since it was last imported, or are now read in another way.

use std::collections::{HashMap, HashSet};

use driftbook_model::{
    Benchmark, Measurements, Result, Run, RunId, RunInfo, Series, Time, is_same_commit,
};
use driftbook_store::Session;

use super::matching::{Match, StoredRun, differ_in_job_or_tag, differ_in_place, given_time};

fn has_same_commit(new: &RunInfo, old: &RunInfo) -> bool {
    match (&new.commit_sha, &old.commit_sha) {
        (Some(one), Some(other)) => is_same_commit(one, other),
        (one, other) => one == other,
    }
}

/// The same time of day on the date with day and month changed round.
fn swapped_time(run: &RunInfo) -> Option<i64> {
    let text = run.started_at.to_string();
    let swapped =
        format!("{}{}-{}{}", text.get(..5)?, text.get(8..10)?, text.get(5..7)?, text.get(10..)?);
    given_time(&RunInfo { started_at: swapped.parse::<Time>().ok()?, ..run.clone() })
}

/// The name under which earlier releases stored the runs of `go test -cpu 1,2,4` in a `data.js` as one.
fn pooled(benchmark: &Benchmark) -> Option<Benchmark> {
    let (own, added) =
        benchmark.name.split_at(benchmark.name.find(' ').unwrap_or(benchmark.name.len()));
    let (name, cpus) = own.rsplit_once('-')?;
    (name.starts_with("Benchmark") && cpus.parse::<u32>().is_ok())
        .then(|| Benchmark { scope: benchmark.scope.clone(), name: [name, added].concat() })
}

fn share_a_benchmark(new: &Measurements, old: &[Series]) -> bool {
    let names: HashSet<_> = old.iter().map(|series| &series.measure.benchmark).collect();
    let is_stored = |own: &Benchmark| {
        names.contains(own) || pooled(own).is_some_and(|own| names.contains(&own))
    };
    matches!(new, Measurements::Benchmarks(all) if all.iter().any(|series| is_stored(&series.measure.benchmark)))
}

/// Turns new rows into replacements of the stored ones that they correct. A row has a commit, a time and values, and
/// a correction changes one of the three. The file must be the stored history's: it has one of its rows unchanged, or
/// lies where that lay. A name alone is enough only where the values are the same, since two files may share it.
/// Gives the number of rows that are left as new though only that speaks against it.
pub fn find(
    imported: &[&Run],
    stored: &[StoredRun],
    matches: &mut [Match],
    claimed: &mut HashSet<RunId>,
    session: &Session,
) -> Result<usize> {
    let mut same_history = HashSet::new();
    for (run, matched) in imported.iter().zip(&*matches) {
        if let Match::Same(at) = matched {
            same_history.insert((&run.info.source, &stored[*at].info.source));
        }
    }
    let (mut by_time, mut by_content) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for (at, StoredRun { info, .. }) in stored.iter().enumerate() {
        if info.identity.is_row && !claimed.contains(&info.run_id) {
            by_time.entry(given_time(info)).or_default().push(at);
            by_content.entry(&info.identity.content).or_default().push(at);
        }
    }

    let (mut moved, mut edited) = (Vec::new(), Vec::new());
    for (position, Run { info: new, .. }) in imported.iter().enumerate() {
        if !new.identity.is_row || matches[position] != Match::New {
            continue;
        }
        let is_same_file =
            |old: &RunInfo| new.identity.path.is_some() && new.identity.path == old.identity.path;
        let shares_a_row = |old: &RunInfo| same_history.contains(&(&new.source, &old.source));
        let alike = |found: Option<&'_ Vec<usize>>| {
            let all = found.cloned().into_iter().flatten().map(|at| (at, &stored[at].info));
            // The file's other rows are being amended, so this one may have another branch or label too.
            let is_amended = |old: &RunInfo| {
                is_same_file(old) && shares_a_row(old) && !differ_in_job_or_tag(new, old)
            };
            all.filter(move |(_, old)| {
                old.format == new.format && (!differ_in_place(new, old) || is_amended(old))
            })
        };
        let (time, swapped) = (given_time(new), swapped_time(new));
        let is_moved = |old: &RunInfo| match has_same_commit(new, old) {
            true => {
                (new.commit_sha.is_some() || swapped.is_some() && swapped == given_time(old))
                    && (new.source == old.source || is_same_file(old) || shares_a_row(old))
            }
            false => time.is_some() && time == given_time(old) && shares_a_row(old),
        };
        // Without a time, other values for a commit may as well be a second measurement of it.
        let is_sure = |old: &RunInfo| shares_a_row(old) || time.is_some() && is_same_file(old);
        let is_edited = |old: &RunInfo| {
            has_same_commit(new, old)
                && (is_sure(old) || time.is_some() && new.source == old.source)
        };
        moved.extend(
            alike(by_content.get(&new.identity.content))
                .filter(|(_, old)| is_moved(old))
                .map(|(at, _)| (position, at, true)),
        );
        // The same file and commit, with both the dates and the numbers read in the other way.
        let is_reread = |old: &RunInfo| {
            new.commit_sha.is_some() && has_same_commit(new, old) && is_same_file(old)
        };
        let reread = alike(
            swapped.filter(|swapped| Some(*swapped) != time).and_then(|_| by_time.get(&swapped)),
        );
        edited.extend(reread.filter(|(_, old)| is_reread(old)).map(|(at, _)| (position, at, true)));
        edited.extend(
            alike(by_time.get(&time))
                .filter(|(_, old)| is_edited(old))
                .map(|(at, old)| (position, at, is_sure(old))),
        );
    }
    if !edited.is_empty() {
        let samples = session.benchmarks_of(&Vec::from_iter(
            edited.iter().map(|(_, at, _)| &stored[*at].info.run_id),
        ))?;
        let of = |at: usize| samples.get(&stored[at].info.run_id).map_or(&[][..], Vec::as_slice);
        edited.retain(|(position, at, _)| share_a_benchmark(&imported[*position].data, of(*at)));
    }
    for &(position, at, is_sure) in moved.iter().chain(&edited) {
        if is_sure
            && matches[position] == Match::New
            && claimed.insert(stored[at].info.run_id.clone())
        {
            matches[position] = Match::Replaces(vec![at]);
        }
    }
    let rivals = edited
        .iter()
        .map(|(position, ..)| *position)
        .filter(|position| matches[*position] == Match::New);
    Ok(rivals.collect::<HashSet<_>>().len())
}
