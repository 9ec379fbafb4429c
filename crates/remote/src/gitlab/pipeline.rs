//! A pipeline and its jobs, as GitLab's JSON has them.

use std::collections::HashMap;

use driftbook_model::{Commit, JobState, Time};
use serde_json::Value;

/// In these, nothing more runs unless a person starts it.
const AT_REST: [&str; 5] = ["success", "failed", "canceled", "skipped", "manual"];
/// Any other reason for a failure lies with the runner or with GitLab, and says nothing of the code.
const OWN_FAILURES: [&str; 3] = ["script_failure", "job_execution_timeout", "unknown_failure"];

#[derive(Clone, Debug)]
pub struct Pipeline {
    pub id: u64,
    pub project: Option<u64>,
    pub commit: Option<String>,
    pub branch: Option<String>,
    /// The merge request that it tested, by its number where that is told.
    pub pull: Option<String>,
    pub created_at: Time,
    /// It moves when a job is run again.
    pub updated_at: Time,
    pub is_finished: bool,
}

/// One attempt of a job.
#[derive(Clone, Debug)]
pub struct GitLabJob {
    pub id: u64,
    pub name: String,
    /// From 1.
    pub attempt: u64,
    pub is_newest_attempt: bool,
    pub started_at: Time,
    pub duration_s: Option<f64>,
    pub queued_s: Option<f64>,
    pub runner: Option<String>,
    pub url: Option<String>,
    /// None while it runs.
    pub state: Option<JobState>,
    pub commit: Option<Commit>,
    pub archive: Option<JobArchive>,
    pub has_test_report: bool,
    /// It left artifacts, which GitLab has deleted since.
    pub has_expired: bool,
}

/// The files of a job's `artifacts:paths`.
#[derive(Clone, Debug)]
pub struct JobArchive {
    /// Without `.zip`.
    pub name: String,
    pub bytes: u64,
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(String::from)
}

fn time(value: &Value) -> Option<Time> {
    value.as_str()?.parse().ok()
}

impl Pipeline {
    pub(super) fn read(pipeline: &Value) -> Option<Self> {
        let reference = text(&pipeline["ref"]);
        // As in `refs/merge-requests/12/head`.
        let number = reference
            .as_deref()
            .and_then(|name| name.strip_prefix("refs/merge-requests/")?.split('/').next());
        let is_of_pull = ["merge_request_event", "external_pull_request_event"]
            .iter()
            .any(|source| pipeline["source"] == *source);
        let created_at = time(&pipeline["created_at"])?;
        Some(Self {
            id: pipeline["id"].as_u64()?,
            project: pipeline["project_id"].as_u64(),
            commit: text(&pipeline["sha"]),
            branch: number.map(|number| format!("pull/{number}")).or(reference.clone()),
            pull: number.or(is_of_pull.then_some("unknown")).map(String::from),
            created_at,
            updated_at: time(&pipeline["updated_at"]).unwrap_or(created_at),
            is_finished: AT_REST.iter().any(|status| pipeline["status"] == *status),
        })
    }

    /// A trigger can also start a pipeline in another project, or one of its own that is listed like any other.
    pub(super) fn is_parent_of(&self, started: &Value) -> bool {
        started["id"].as_u64() > Some(self.id)
            && started["project_id"].as_u64() == self.project
            && started["source"].as_str().is_none_or(|source| source == "parent_pipeline")
    }
}

fn commit(commit: &Value) -> Option<Commit> {
    Some(Commit {
        id: text(&commit["id"])?,
        parents: commit["parent_ids"].as_array().map(|ids| ids.iter().filter_map(text).collect()),
        time: time(&commit["committed_date"]).or(time(&commit["created_at"])),
        subject: commit["message"]
            .as_str()
            .or(commit["title"].as_str())
            .and_then(Commit::subject_of),
        author: text(&commit["author_name"]),
        url: text(&commit["web_url"]),
    })
}

fn state(job: &Value) -> Option<JobState> {
    let is_own = job["failure_reason"].as_str().is_none_or(|reason| OWN_FAILURES.contains(&reason));
    match job["status"].as_str()? {
        "success" => Some(JobState::Success),
        "failed" if is_own => Some(JobState::Failure),
        "failed" => Some(JobState::Error),
        "canceled" | "skipped" => Some(JobState::Aborted),
        _ => None,
    }
}

impl GitLabJob {
    /// The name that the parts of a `parallel` job share: `rspec` for `rspec 2/3`.
    pub fn group(&self) -> &str {
        let is_number = |text: &str| text.parse::<u32>().is_ok();
        let is_part = |part: &str| {
            part.split_once('/').is_some_and(|(one, all)| is_number(one) && is_number(all))
        };
        self.name
            .rsplit_once(' ')
            .filter(|(_, part)| is_part(part))
            .map_or(&self.name, |(name, _)| name)
    }

    /// A retry is a new job of the same name. Those that never started are left out.
    pub(super) fn read_all(mut listed: Vec<Value>) -> Vec<Self> {
        listed.sort_by_key(|job| job["id"].as_u64());
        listed.dedup_by_key(|job| job["id"].as_u64());
        let newest: HashMap<_, _> =
            listed.iter().map(|job| (job["name"].as_str(), job["id"].as_u64())).collect();
        let mut attempts = HashMap::<_, u64>::new();
        let read = |job: &Value| {
            let (name, started_at) = (text(&job["name"])?, time(&job["started_at"])?);
            let attempt = attempts.entry(name.clone()).or_default();
            *attempt += 1;
            let artifact = |kind: &str| {
                job["artifacts"].as_array()?.iter().find(|artifact| artifact["file_type"] == kind)
            };
            let file =
                artifact("archive").or(job.get("artifacts_file").filter(|own| own.is_object()));
            let archive = file.map(|file| JobArchive {
                name: file["filename"].as_str().unwrap_or_default().trim_end_matches(".zip").into(),
                bytes: file["size"].as_u64().unwrap_or(0),
            });
            let has_test_report = artifact("junit").is_some();
            let is_past = time(&job["artifacts_expire_at"]).is_some_and(|end| end < Time::now());
            Some(Self {
                id: job["id"].as_u64()?,
                attempt: *attempt,
                is_newest_attempt: newest.get(&job["name"].as_str()) == Some(&job["id"].as_u64()),
                name,
                started_at,
                duration_s: job["duration"]
                    .as_f64()
                    .or_else(|| time(&job["finished_at"])?.seconds_since(started_at)),
                queued_s: job["queued_duration"].as_f64(),
                runner: text(&job["runner"]["description"]).filter(|name| !name.is_empty()),
                url: text(&job["web_url"]),
                state: state(job),
                commit: commit(&job["commit"]),
                has_expired: is_past && archive.is_none() && !has_test_report,
                archive,
                has_test_report,
            })
        };
        listed.iter().filter_map(read).collect()
    }
}
