//! GitHub Actions: workflow runs and their artifacts.

use std::fs;

use driftbook_model::{
    Digest, IoContext, Record, Result, RunId, RunInfo, RunRole, Signal, Tags, Time,
};
use driftbook_remote::{Connection, GitHub, RunFilter, WorkflowArtifact, WorkflowRun};
use driftbook_store::JOB_RECORD;
use wildmatch::WildMatch;

use super::{FetchOptions, FetchOutcome, Flag, Service, Visit, ci_runs::RunFetch};
use crate::{Confirm, FetchPlan, RunDetails, workspace::files};

/// Artifacts are usually kept for so long.
const DEFAULT_DAYS: i64 = 90;
const DEFAULT_MEGABYTES: u64 = 200;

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

fn fetch(fetching: &mut RunFetch, connection: Connection, repository: &str) -> Result<()> {
    let (github, request, work) = (GitHub(connection), fetching.request, fetching.work);
    let place = format!("{}/{repository}", github.0.origin()?);
    let mut runs = Vec::new();
    for workflow in
        request.jobs.iter().cloned().map(Some).chain(request.jobs.is_empty().then_some(None))
    {
        let filter =
            RunFilter { workflow, branch: request.branch.clone(), event: request.event.clone() };
        let newest =
            if fetching.since.is_some() { None } else { github.newest_run(&filter, work)? };
        let usual = newest.and_then(|newest| {
            Time::from_micros(
                newest.min(fetching.until.unwrap_or(newest)).micros()
                    - DEFAULT_DAYS * Time::MICROS_A_DAY,
            )
        });
        let Some(since) = fetching.since.or(usual) else { continue };
        let until = fetching.until.unwrap_or(Time::now().max(newest.unwrap_or(since)));
        runs.extend(
            github
                .runs(&filter, [since, until], work)?
                .into_iter()
                .take(request.limit.unwrap_or(usize::MAX)),
        );
    }

    let pattern = request.artifact.as_deref().unwrap_or("*");
    let (mut known, mut running, mut expired, mut large) = (0, 0, 0, 0);
    for (done, run) in runs.iter().enumerate() {
        work.advanced("Fetching workflow runs", done, runs.len());
        let job_key = format!("{place}/runs/{}/{}", run.id, run.attempt);
        let run_key = format!("{job_key}/{pattern}");
        if run.state.is_none() || fetching.has(&run_key, &run.id.to_string()) {
            *if run.state.is_none() { &mut running } else { &mut known } += 1;
            continue;
        }
        let (mut is_whole, details) = (true, details(run, repository));
        for artifact in github
            .artifacts(run.id, work)?
            .iter()
            .filter(|artifact| WildMatch::new(pattern).matches(&artifact.name))
        {
            let key = format!("{place}/artifacts/{}", artifact.id);
            if fetching.has(&key, &run.id.to_string()) {
                continue;
            } else if !artifact.is_expired
                && artifact.bytes
                    > request.max_megabytes.unwrap_or(DEFAULT_MEGABYTES).saturating_mul(1_000_000)
            {
                (large, is_whole) = (large + 1, false);
                continue;
            }
            expired +=
                usize::from(!bring(fetching, &github, &key, run, artifact, details.clone())?);
            fetching.remember(key, None)?;
        }
        let job = Record::of(JOB_RECORD, &job_run(&job_key, run, details));
        fetching.remember(job_key, Some(job))?;
        if is_whole {
            fetching.remember(run_key, None)?;
        }
    }
    fetching.remark(known, "Fetched before", "workflow run");
    fetching.remark(running, "Not finished yet", "workflow run");
    fetching.remark(expired, "Expired, and so missing", "artifact");
    fetching.remark(large, "Left as too large, until --max-megabytes is raised", "artifact");
    Ok(())
}

fn details(run: &WorkflowRun, repository: &str) -> RunDetails {
    let tags = [
        ("repo", Some(repository.into())),
        ("build_id", Some(run.id.to_string())),
        ("attempt", Some(run.attempt.to_string())),
        ("pr", run.pull.clone()),
    ];
    RunDetails {
        commit: run.commit.clone(),
        commit_time: run.commit_time,
        branch: run.branch.clone(),
        time: Some(run.started_at),
        label: None,
        job: Some(run.workflow.clone()),
        url: run.url.clone(),
        state: run.state,
        tags: tags
            .into_iter()
            .filter_map(|(key, value)| Some((key.into(), value?)))
            .collect::<Tags>(),
    }
}

fn job_run(
    key: &str,
    run: &WorkflowRun,
    RunDetails { commit, commit_time, branch, job, url, state, tags, .. }: RunDetails,
) -> RunInfo {
    let (id, source) =
        (RunId(Digest::of("job run").and(key).id()), format!("{} {}", run.workflow, run.id));
    RunInfo {
        role: if run.pull.is_some() { RunRole::PullRequest } else { RunRole::MainLine },
        commit_sha: commit,
        commit_time,
        branch,
        job,
        url,
        state,
        tags,
        ..RunInfo::new(id, Signal::Test, "github", &source, run.started_at)
    }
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

/// False when it has expired. It is kept only if it holds results.
fn bring(
    fetching: &mut RunFetch,
    github: &GitHub,
    key: &str,
    run: &WorkflowRun,
    artifact: &WorkflowArtifact,
    mut details: RunDetails,
) -> Result<bool> {
    let folder = fetching
        .workbench
        .workspace
        .originals(&fetching.request.source)
        .join(Digest::of("artifact").and(key).id());
    // A folder, so that an artifact which is no result is skipped, and no error.
    let path = folder.join(
        Some(files::slug(&artifact.name, "-"))
            .filter(|name| !name.is_empty())
            .unwrap_or("artifact".into()),
    );
    if !path.exists() {
        let mut bytes = Vec::new();
        if artifact.is_expired || !github.download(artifact.id, &mut bytes, fetching.work)? {
            return Ok(false);
        }
        files::replace_with(&path, |out| out.write_all(&bytes).cannot("write", &path))?;
    }
    details.tags.insert("artifact".into(), variant(run, artifact));
    if !fetching.import(folder.clone(), details, run.commit_details.as_slice())? {
        fs::remove_dir_all(&folder).cannot("remove", &folder)?;
    }
    Ok(true)
}
