//! Stored and mirrored test results, and the regressions in them.

use std::collections::{BTreeSet, HashMap, HashSet};

use driftbook_analysis::ci::{self, WindowOptions, Windows, is_left_out, without_repeats};
use driftbook_model::{
    Chart, Finding, Result, RunInfo, RunRole, Scope, Tags, TestSelection, units::count,
};
use driftbook_store::{CiHistory, JOB_RECORD, RunKey, Session};

use super::{AlwaysFlaky, Found, Search, has_tags, test_times};
use crate::reading::PULL_REQUEST_TAG;

/// With the runs of jobs that were fetched and left no test report.
pub(crate) fn ci_history(session: &Session) -> Result<CiHistory<'_>> {
    let mut history = session.ci_history(driftbook_openshift::describe_mirrored)?;
    history.runs.retain(|(_, run)| run.role != RunRole::ComparisonSide);
    for (_, mut run) in session.records::<RunInfo>(JOB_RECORD, None)? {
        // Those of format 1 have only the tag.
        if run.tags.contains_key(PULL_REQUEST_TAG) {
            run.role = RunRole::PullRequest;
        }
        session.timeline()?.place(&mut run);
        history.runs.push((RunKey::NONE, run));
    }
    history.runs.sort_by(|one, other| one.1.order().cmp(&other.1.order()));
    Ok(history)
}

/// The flags that judge a line against the newest run before it of another release or branch.
fn other_base(windows: &Windows, runs: &[&RunInfo]) -> Option<String> {
    let first = windows.runs.first()?.order();
    let keys = ["release", "branch"];
    let own = keys
        .iter()
        .filter_map(|key| windows.line.iter().find(|(own, _)| own.eq_ignore_ascii_case(key)));
    own.into_iter().find_map(|(key, value)| {
        let earlier = runs.iter().rev().filter(|run| run.order() < first);
        let other =
            earlier.filter_map(|run| run.place().remove(key)).find(|other| other != value)?;
        Some(format!("--tag {key}={value} --base-tag {key}={other}"))
    })
}

fn always_failing_note(names: &BTreeSet<String>, flags: Option<String>) -> Option<String> {
    const MAX_NAMES: usize = 3;
    let shown: Vec<_> = names.iter().take(MAX_NAMES).map(String::as_str).collect();
    let more = if names.len() > MAX_NAMES { ", …" } else { "" };
    let flags = flags.unwrap_or_else(|| "a longer --base".into());
    (!names.is_empty()).then(|| {
        format!(
            "Always failing, everywhere or on some variant, and so no change: {} ({}{more}). To see since when, try {flags}.",
            count(names.len(), "test"),
            shown.join(", ")
        )
    })
}

/// What their owners are told from.
fn add_sources(history: &CiHistory, findings: &mut [(Finding, Chart)]) -> Result<()> {
    let facts: Vec<_> = findings.iter_mut().filter_map(|(own, _)| own.test.as_mut()).collect();
    let sources = history.sources(&Vec::from_iter(facts.iter().map(|own| &own.name)))?;
    facts
        .into_iter()
        .for_each(|own| own.source = sources.get(&own.name).cloned().unwrap_or_default());
    Ok(())
}

pub(super) fn scan(
    &Search { session, request, config, work, .. }: &Search,
    found: &mut Found,
) -> Result<()> {
    work.doing("Reading test results");
    let history = ci_history(session)?;
    let keys: HashMap<_, _> = history.runs.iter().map(|(key, run)| (&run.run_id, *key)).collect();
    let (left_out, runs): (Vec<_>, Vec<_>) =
        history.runs.iter().map(|(_, run)| run).partition(|run| is_left_out(run));
    // A pull request's failures are its author's, and no history of the branch.
    let is_pull = |run: &RunInfo| {
        run.role == RunRole::PullRequest
            && request.job.is_none()
            && !request.tags.contains_key(PULL_REQUEST_TAG)
    };
    let (pulls, runs): (Vec<_>, Vec<_>) = runs.into_iter().partition(|run| is_pull(run));
    let mut jobs = history.jobs()?;
    jobs.retain(|job| request.admits(&job.run) && !is_left_out(&job.run) && !is_pull(&job.run));
    let is_base =
        |run: &RunInfo| !request.base_tags.is_empty() && has_tags(run, &request.base_tags);
    let own_base = (!request.base_tags.is_empty()).then(|| {
        let is_other =
            |key: &String| !request.base_tags.keys().any(|own| own.eq_ignore_ascii_case(key));
        let others: Tags =
            request.tags.clone().into_iter().filter(|(key, _)| is_other(key)).collect();
        runs.iter()
            .copied()
            .filter(|run| is_base(run) && has_tags(run, &others) && request.reaches(run))
            .collect::<Vec<_>>()
    });
    if own_base.as_ref().is_some_and(Vec::is_empty) {
        found.replace(|stored| matches!(&stored.scope, Scope::Tests { selection, .. } if *selection == request.selection()));
        found.lacks_base = true;
        return Ok(());
    }
    let admitted: Vec<_> =
        runs.iter().copied().filter(|run| request.admits(run) && !is_base(run)).collect();
    let options = WindowOptions {
        recent_days: request.recent_days,
        base_days: request.base_days,
        until: request.until,
    };
    let (all, unused) = Windows::all(admitted, own_base, &options);

    // A line that has too few runs left to search has no findings either.
    found.replace(|stored| {
    matches!(&stored.scope, Scope::Tests { line, selection } if *selection == request.selection()
        && request.branch.is_none() && request.recent_days.is_none()
        && all.iter().all(|windows| windows.line != *line))
});
    let (mut tests, mut by_chance) = (HashSet::new(), 0);
    let (mut always_failing, mut flags) = (BTreeSet::new(), None);
    for (done, windows) in all.iter().enumerate() {
        work.advanced("Scanning tests", done, all.len());
        let own_keys: Vec<_> = windows.runs.iter().map(|run| keys[&run.run_id]).collect();
        let search =
            ci::Search::new(windows, history.results(&own_keys, None)?, config.thresholds.alpha);
        work.check()?;
        let times = test_times::of_tests(&history, windows, &own_keys)?;
        let mut findings =
            search.findings(&history.messages(&own_keys, &search.failing())?, &times);
        findings.extend(test_times::of_jobs(&history, windows, &jobs)?);
        add_sources(&history, &mut findings)?;
        for (finding, _) in &mut findings {
            finding.tags.extend(
                request
                    .tags
                    .clone()
                    .into_iter()
                    .chain(request.job.clone().map(|job| ("job".into(), job))),
            );
        }

        found.earlier.pass_on_ids(&mut findings);
        let scope_of = |selection| Scope::Tests { line: windows.line.clone(), selection };
        let scope = scope_of(request.selection());
        let whole = scope_of(TestSelection {
            base_tags: request.base_tags.clone(),
            ..TestSelection::default()
        });
        if scope != whole && request.until.is_none() {
            found.narrowed(&whole, &mut findings);
        }
        let made: HashSet<_> = findings.iter().map(|(finding, _)| &finding.id).collect();
        let first_carried = found.carried.len();
        for stored in found
            .stored
            .iter()
            .filter(|stored| stored.scope == scope && !made.contains(&stored.finding.id))
        {
            let has_its_run = keys.contains_key(&stored.finding.at.run_id);
            let is_renamed =
                findings.iter().any(|(finding, _)| finding.supersedes(&stored.finding));
            match search.carry_over(stored.finding.clone()).filter(|_| has_its_run && !is_renamed) {
                Some(kept) => found.carried.push(kept),
                None => found.removed.push(stored.finding.id.clone()),
            }
        }
        test_times::recover(
            &history,
            (&search, windows, &own_keys),
            &mut found.carried[first_carried..],
        )?;
        found.add(scope, findings);
        tests.extend(search.names().cloned());
        by_chance += search.by_chance;
        always_failing.extend(search.always_failing.iter().cloned());
        if !search.always_failing.is_empty() && request.base_tags.is_empty() {
            flags = other_base(windows, &runs).or(flags);
        }
        found.summary.always_flaky.extend(search.always_flaky.iter().map(|(subject, percent)| {
            AlwaysFlaky { subject: subject.clone(), percent: *percent, tags: windows.line.clone() }
        }));
        let line: Vec<_> =
            windows.line.iter().map(|(key, value)| format!(" {key}={value}")).collect();
        found.summary.notes.push(format!(
            "Tests{}{}: {}.",
            if line.is_empty() { "" } else { " of" },
            line.concat(),
            windows.describe()
        ));
    }
    found.summary.is_any_searched |= !tests.is_empty();
    found.summary.searched.extend((!tests.is_empty()).then(|| count(tests.len(), "test")));
    found.summary.notes.extend(always_failing_note(&always_failing, flags));
    let flaky: HashSet<_> = found.summary.always_flaky.iter().map(|test| &test.subject).collect();
    let admitted =
        |runs: &[&RunInfo]| without_repeats(runs).iter().filter(|run| request.admits(run)).count();
    let remarks = [
        (flaky.len(), "Always flaky, and so no finding", "test"),
        (by_chance, "Past Sippy's rule, but within chance in a suite of this size", "test"),
        (admitted(&left_out), "Left out as infrastructure failures, aborted or aggregated", "run"),
        (admitted(&pulls), "Left out as pull requests, unless --job names them", "run"),
        (unused, "Too few on their branch to search", "test run"),
    ];
    found.summary.notes.extend(
        remarks
            .into_iter()
            .filter(|(number, ..)| *number > 0)
            .map(|(number, what, noun)| format!("{what}: {}.", count(number, noun))),
    );
    Ok(())
}
