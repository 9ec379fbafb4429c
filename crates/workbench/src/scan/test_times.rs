//! What a scan of tests reads of times: those of tests, of their jobs' pace, and of the jobs themselves.

use std::collections::{HashMap, HashSet};

use driftbook_analysis::ci::{self, MIN_RATIO, MIN_SECONDS, MIN_TOGETHER, Timed, Times, Windows};
use driftbook_model::{Chart, CiJob, Finding, FindingKind, Result, RunInfo, TestSubject};
use driftbook_store::{CiHistory, RunKey};

/// `keys` are those of the windows' runs.
pub(super) fn of_tests(history: &CiHistory, windows: &Windows, keys: &[RunKey]) -> Result<Times> {
    let sides =
        windows.cell_of.iter().enumerate().map(|(run, cell)| (*cell, run >= windows.first_recent));
    let tests = history.times_of_slower(keys, sides, MIN_RATIO, MIN_SECONDS)?;
    let paces = match tests.len() {
        MIN_TOGETHER.. => history.paces(keys, &windows.cell_of, MIN_TOGETHER)?,
        _ => Vec::new(),
    };
    Ok(Times {
        tests: tests.into_iter().map(|(name, seconds)| Timed { name, seconds }).collect(),
        paces,
    })
}

/// Marks those of the `carried` findings as recovered whose time is back.
pub(super) fn recover(
    history: &CiHistory,
    (search, windows, keys): (&ci::Search, &Windows, &[RunKey]),
    carried: &mut [Finding],
) -> Result<()> {
    let slower = carried.iter_mut().filter(|own| own.kind == FindingKind::Slower && !own.recovered);
    let slower: Vec<_> = slower.filter_map(|own| Some((own.test.clone()?, own))).collect();
    let tests = slower.iter().filter(|(facts, _)| facts.about == TestSubject::Test);
    let times: HashMap<_, _> = history
        .times(keys, &Vec::from_iter(tests.map(|(facts, _)| &facts.name)))?
        .into_iter()
        .collect();
    let has_pace = slower.iter().any(|(facts, _)| facts.about == TestSubject::Job);
    let paces =
        if has_pace { history.paces(keys, &windows.cell_of, MIN_TOGETHER)? } else { Vec::new() };
    for (facts, finding) in slower {
        let seconds =
            if facts.about == TestSubject::Job { Some(&paces) } else { times.get(&facts.name) };
        search.recover_if_faster(finding, seconds.map_or(&[], Vec::as_slice));
    }
    Ok(())
}

fn words(name: &str) -> HashSet<String> {
    name.split(|letter: char| !letter.is_alphanumeric())
        .map(str::to_lowercase)
        .filter(|word| !word.is_empty())
        .collect()
}

/// GitHub does not say which of a workflow's jobs made an artifact. It is taken to be those whose names share most with the job's.
fn reports_of(job: &CiJob, of_attempt: &[&(RunKey, RunInfo)]) -> Vec<RunKey> {
    let own = words(&job.name);
    let shared = |run: &RunInfo| {
        run.tags.get("artifact").map_or(0, |name| words(name).intersection(&own).count())
    };
    let most = of_attempt.iter().map(|(_, run)| shared(run)).max();
    of_attempt.iter().filter(|(_, run)| Some(shared(run)) == most).map(|(key, _)| *key).collect()
}

/// `jobs` are of any line.
pub(super) fn of_jobs(
    history: &CiHistory,
    windows: &Windows,
    jobs: &[CiJob],
) -> Result<Vec<(Finding, Chart)>> {
    let jobs: Vec<_> = jobs.iter().filter(|job| job.run.series().line() == windows.line).collect();
    let mut reports = HashMap::<_, Vec<_>>::new();
    for own in history.runs.iter().filter(|(key, _)| !jobs.is_empty() && *key != RunKey::NONE) {
        own.1
            .attempt()
            .into_iter()
            .for_each(|attempt| reports.entry(attempt).or_default().push(own));
    }
    let growth = |sides: [&[&CiJob]; 2]| {
        let of_job = |job: &&CiJob| Some(reports_of(job, reports.get(&job.run.attempt()?)?));
        let [before, after] =
            sides.map(|jobs| Vec::from_iter(jobs.iter().filter_map(of_job).flatten()));
        if before.is_empty() || after.is_empty() {
            Ok(Vec::new())
        } else {
            history.growth(&before, &after)
        }
    };
    ci::job_times(&windows.line, &jobs, &growth)
}
