//! GitHub Actions: workflow runs and their artifacts.

use driftbook_model::{CiJob, Record, Result, Time};
use driftbook_remote::{
    Connection, Download, GitHub, RunFilter, ServiceKind, WorkflowArtifact, WorkflowJob,
    WorkflowRun,
};
use wildmatch::WildMatch;

use super::{
    FetchOptions, FetchOutcome, Flag, Service, Visit, ci_runs::RunFetch, forge, job_records,
};
use crate::{Confirm, FetchPlan, RunDetails};

pub(super) struct GitHubService;

impl Service for GitHubService {
    fn settings(&self) -> &'static [Flag] {
        &[Flag::Repo, Flag::Project]
    }

    fn options(&self) -> &'static [Flag] {
        &[
            Flag::Since,
            Flag::Until,
            Flag::Workflow,
            Flag::Job,
            Flag::Branch,
            Flag::Event,
            Flag::Artifact,
            Flag::MaxMegabytes,
            Flag::Limit,
        ]
    }

    fn probe(&self, visit: &Visit) -> Result<Option<String>> {
        visit.probe(|connection| {
            GitHub(connection).newest_run(&RunFilter::default(), visit.work).map(drop)
        })
    }

    fn fetch(
        &self,
        visit: &Visit,
        options: &FetchOptions,
        _: Confirm<FetchPlan>,
    ) -> Result<FetchOutcome> {
        RunFetch::run(visit, options, |fetching, connection| {
            fetch(fetching, connection, visit.source.repository()?)
        })
    }
}

fn list(fetching: &RunFetch, github: &GitHub) -> Result<Vec<WorkflowRun>> {
    let (request, work, mut runs) = (fetching.request, fetching.work, Vec::new());
    for workflow in
        request.jobs.iter().cloned().map(Some).chain(request.jobs.is_empty().then_some(None))
    {
        let filter =
            RunFilter { workflow, branch: request.branch.clone(), event: request.event.clone() };
        let newest =
            if fetching.since.is_some() { None } else { github.newest_run(&filter, work)? };
        let usual = newest.and_then(|newest| fetching.default_since(newest));
        let Some(since) = fetching.since.or(usual) else { continue };
        let until = fetching.until.unwrap_or(Time::now().max(newest.unwrap_or(since)));
        let listed = github.runs(&filter, [since, until], work)?;
        runs.extend(listed.into_iter().take(request.limit.unwrap_or(usize::MAX)));
    }
    Ok(runs)
}

fn fetch(fetching: &mut RunFetch, connection: Connection, repository: &str) -> Result<()> {
    let (github, request, work) = (GitHub(connection), fetching.request, fetching.work);
    let place = format!("{}/{repository}", github.0.origin()?);
    let runs = list(fetching, &github)?;

    let pattern = request.artifact.as_deref().unwrap_or("*");
    let (mut known, mut running, mut expired, mut large, mut lost) = (0, 0, 0, 0, 0);
    let mut untimed = 0;
    for (done, run) in runs.iter().enumerate() {
        work.advanced("Fetching workflow runs", done, runs.len());
        let build = run.id.to_string();
        let attempt_key = |attempt: u64| format!("{place}/runs/{build}/{attempt}");
        let run_key = format!("{}/{pattern}", attempt_key(run.attempt));
        if run.state.is_none() {
            running += 1;
            continue;
        }
        // The records of all attempts are renewed together, when another attempt has come.
        let (jobs_key, timed_key) =
            (format!("{place}/runs/{build}/jobs"), attempt_key(run.attempt) + " timed");
        if !fetching.had(&timed_key) {
            match github.jobs(run.id, work)? {
                Some(jobs) => {
                    let records =
                        jobs.into_iter().map(|job| timing(&jobs_key, job, run, repository));
                    fetching.remember(jobs_key.clone(), records)?;
                }
                None => untimed += 1,
            }
            fetching.remember(timed_key, None)?;
        }
        if fetching.has(&run_key, &build)
            && (1..run.attempt).all(|attempt| fetching.had(&attempt_key(attempt)))
        {
            known += 1;
            continue;
        }
        let mut attempts = Vec::new();
        for number in 1..run.attempt {
            match github.attempt(run, number, work)? {
                Some(attempt) => attempts.push(attempt),
                None if fetching.had(&attempt_key(number)) => (),
                None => {
                    lost += 1;
                    fetching.remember(attempt_key(number), None)?;
                }
            }
        }
        attempts.push(run.clone());

        let mut is_whole = true;
        for artifact in &github.artifacts(run.id, work)? {
            let key = format!("{place}/artifacts/{}", artifact.id);
            if !WildMatch::new(pattern).matches(&artifact.name) || fetching.has(&key, &build) {
                continue;
            } else if !artifact.is_expired && fetching.is_too_large(artifact.bytes) {
                (large, is_whole) = (large + 1, false);
                continue;
            }
            // GitHub does not say which attempt made it, but it says when.
            let had_started =
                |own: &&WorkflowRun| artifact.created_at.is_none_or(|made| own.started_at <= made);
            let attempt = attempts.iter().rfind(had_started).unwrap_or(&attempts[0]);
            expired += usize::from(!bring(fetching, &github, &key, attempt, artifact, repository)?);
            fetching.remember(key, None)?;
        }
        for attempt in &attempts {
            let key = attempt_key(attempt.attempt);
            let attempt =
                job_records::attempt(&key, ServiceKind::GitHub, details(attempt, repository));
            fetching.remember(key, [job_records::ending(&attempt)])?;
        }
        if is_whole {
            fetching.remember(run_key, None)?;
        }
    }
    fetching.remark(known, "Fetched before", "workflow run");
    fetching.remark(running, "Not finished yet", "workflow run");
    fetching.remark(expired, "Expired, and so missing", "artifact");
    fetching.remark(lost, "No longer on GitHub, and so missing", "earlier attempt");
    fetching.remark(
        untimed,
        "Without their jobs' times, which GitHub no longer has",
        "workflow run",
    );
    fetching.remark(large, "Left as too large, until --max-megabytes is raised", "artifact");
    Ok(())
}

fn details(run: &WorkflowRun, repository: &str) -> RunDetails {
    RunDetails {
        commit: run.commit.clone(),
        commit_time: run.commit_time,
        branch: run.branch.clone(),
        time: Some(run.started_at),
        label: None,
        job: Some(run.workflow.clone()),
        url: run.url.clone(),
        state: run.state,
        tags: forge::tags(repository, run.id, run.attempt, run.pull.as_ref()),
    }
}

fn timing(key: &str, job: WorkflowJob, run: &WorkflowRun, repository: &str) -> Record {
    let WorkflowJob { id, name, attempt, started_at, duration_s, queued_s, runner, url, state } =
        job;
    let details = RunDetails {
        time: Some(started_at),
        url,
        state: Some(state),
        tags: forge::tags(repository, run.id, attempt, run.pull.as_ref()),
        ..details(run, repository)
    };
    let run = job_records::attempt(&format!("{key}/{id}"), ServiceKind::GitHub, details);
    job_records::timing(&CiJob { run, name, duration_s, queued_s, runner })
}

/// The artifact's name tells a matrix's jobs apart, once it is without what names this run.
fn variant(run: &WorkflowRun, artifact: &WorkflowArtifact) -> String {
    let numbers = [Some(run.id), run.number.filter(|number| *number > 100)]
        .map(|number| number.map(|number| number.to_string()));
    let names_run = |word: &&str| {
        numbers.contains(&Some(word.to_string()))
            || word.len() >= 7 && run.commit.as_ref().is_some_and(|commit| commit.starts_with(word))
    };
    let words: Vec<_> = artifact.name.split(['-', '_']).filter(|word| !names_run(word)).collect();
    if words.len() == artifact.name.split(['-', '_']).count() {
        artifact.name.clone()
    } else {
        words.join("-")
    }
}

/// False when it has expired.
fn bring(
    fetching: &mut RunFetch,
    github: &GitHub,
    key: &str,
    run: &WorkflowRun,
    artifact: &WorkflowArtifact,
    repository: &str,
) -> Result<bool> {
    let file = fetching.kept_file(key, &artifact.name);
    if !file.exists() {
        if artifact.is_expired {
            return Ok(false);
        }
        let Download::Bytes(bytes) = github.download(artifact.id, fetching.work)? else {
            return Ok(false);
        };
        file.write(&bytes)?;
    }
    let mut details = details(run, repository);
    details.tags.insert("artifact".into(), variant(run, artifact));
    fetching.import_kept(file, details, run.commit_details.as_slice()).map(|_| true)
}
