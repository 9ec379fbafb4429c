//! A workflow run, its jobs and its artifacts, as GitHub's JSON has them.

use std::collections::HashMap;

use driftbook_model::{Commit, JobState, Time};
use serde_json::Value;

#[derive(Clone, Debug)]
pub struct WorkflowRun {
    pub id: u64,
    pub number: Option<u64>,
    pub attempt: u64,
    pub workflow: String,
    workflow_path: Option<String>,
    /// Its name is not its title, so its workflow has no `run-name`.
    is_named_by_workflow: bool,
    pub commit: Option<String>,
    pub commit_time: Option<Time>,
    pub commit_details: Option<Commit>,
    /// A fork's is `owner:branch`, as GitHub shows it.
    pub branch: Option<String>,
    /// The pull request that it tested, by its number where that is told.
    pub pull: Option<String>,
    pub started_at: Time,
    pub url: Option<String>,
    /// None while it runs.
    pub state: Option<JobState>,
}

#[derive(Clone, Debug)]
pub struct WorkflowArtifact {
    pub id: u64,
    pub name: String,
    pub bytes: u64,
    pub is_expired: bool,
    pub created_at: Option<Time>,
}

/// One attempt of one of a run's jobs.
#[derive(Clone, Debug)]
pub struct WorkflowJob {
    pub id: u64,
    pub name: String,
    pub attempt: u64,
    pub started_at: Time,
    pub duration_s: Option<f64>,
    pub queued_s: Option<f64>,
    pub runner: Option<String>,
    pub url: Option<String>,
    pub state: JobState,
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(String::from)
}

fn time(value: &Value) -> Option<Time> {
    value.as_str()?.parse().ok()
}

fn state(run: &Value) -> JobState {
    match run["conclusion"].as_str() {
        Some("success") => JobState::Success,
        Some("failure" | "timed_out") => JobState::Failure,
        Some("startup_failure") => JobState::Error,
        _ => JobState::Aborted,
    }
}

/// Those that ran. When only the failed jobs are run again, the others are listed again with their old times.
pub(super) fn workflow_jobs(listed: &[Value]) -> Vec<WorkflowJob> {
    let job = |job: &Value| {
        let started_at = time(&job["started_at"]).filter(|_| job["conclusion"] != "skipped")?;
        Some(WorkflowJob {
            id: job["id"].as_u64()?,
            name: text(&job["name"])?,
            attempt: job["run_attempt"].as_u64().unwrap_or(1),
            started_at,
            duration_s: time(&job["completed_at"])?.seconds_since(started_at),
            queued_s: time(&job["created_at"]).and_then(|made| started_at.seconds_since(made)),
            runner: text(&job["runner_name"]).filter(|name| !name.is_empty()),
            url: text(&job["html_url"]),
            state: state(job),
        })
    };
    let (mut jobs, mut seen) = (Vec::from_iter(listed.iter().filter_map(job)), HashMap::new());
    jobs.sort_by_key(|job| (job.attempt, job.id));
    jobs.retain(|job| {
        *seen.entry((job.name.clone(), job.started_at.micros())).or_insert(job.attempt)
            == job.attempt
    });
    jobs
}

pub(super) fn workflow_run(run: &Value) -> Option<WorkflowRun> {
    let is_of_pull = run["event"].as_str().is_some_and(|event| event.starts_with("pull_request"));
    let [own, head] = ["repository", "head_repository"].map(|key| run[key]["full_name"].as_str());
    // Where the fork has been deleted, only the event tells that the branch is not this repository's.
    let fork = match own.zip(head) {
        Some((own, head)) => head.split('/').next().filter(|_| own != head),
        None => (is_of_pull && run["pull_requests"][0].is_null()).then_some("fork"),
    };
    let commit = &run["head_commit"];
    let commit_details = text(&run["head_sha"]).map(|id| Commit {
        parents: None,
        time: time(&commit["timestamp"]),
        subject: commit["message"].as_str().and_then(Commit::subject_of),
        author: text(&commit["author"]["name"]),
        url: run["repository"]["html_url"].as_str().map(|page| format!("{page}/commit/{id}")),
        id,
    });
    Some(WorkflowRun {
        id: run["id"].as_u64()?,
        number: run["run_number"].as_u64(),
        attempt: run["run_attempt"].as_u64().unwrap_or(1),
        workflow: text(&run["name"]).unwrap_or("workflow".into()),
        // It may end in the workflow's revision, as in `build.yml@main`.
        workflow_path: run["path"]
            .as_str()
            .and_then(|path| path.split('@').next())
            .map(String::from),
        is_named_by_workflow: run["display_title"].is_string()
            && run["display_title"] != run["name"],
        commit: text(&run["head_sha"]),
        commit_time: time(&run["head_commit"]["timestamp"]),
        commit_details,
        branch: text(&run["head_branch"])
            .map(|name| fork.map_or(name.clone(), |owner| format!("{owner}:{name}"))),
        pull: is_of_pull.then(|| {
            run["pull_requests"][0]["number"]
                .as_u64()
                .map_or("unknown".into(), |number| number.to_string())
        }),
        started_at: time(&run["run_started_at"]).or(time(&run["created_at"]))?,
        url: text(&run["html_url"]),
        state: (run["status"] == "completed").then(|| state(run)),
    })
}

/// Names each run by its workflow, from the repository's list of `workflows`. A run's own `name` will not do, since
/// under `run-name` it is that run's title.
pub(super) fn name_workflows(runs: &mut [WorkflowRun], workflows: &[Value]) {
    let mut names = HashMap::new();
    for run in runs.iter().filter(|run| run.is_named_by_workflow) {
        names.entry(run.workflow_path.clone()).or_insert(run.workflow.clone());
    }
    for workflow in workflows {
        let [path, name] = ["path", "name"].map(|key| workflow[key].as_str().map(String::from));
        names.extend(name.map(|name| (path, name)));
    }
    for run in runs {
        let Some(path) = &run.workflow_path else { continue };
        let is_unique = |name: &&String| {
            workflows.iter().filter(|workflow| workflow["name"] == name.as_str()).count() <= 1
        };
        let file = path.rsplit('/').next().unwrap_or(path);
        run.workflow =
            names.get(&run.workflow_path).filter(is_unique).map_or(file, String::as_str).into();
    }
}
