//! What a CI service says of a job itself, which counts also where the job left no result.

use driftbook_model::{CiJob, Digest, Record, RunId, RunInfo, Signal, Time};
use driftbook_remote::ServiceKind;
use driftbook_store::{JOB_RECORD, TIMED_JOB_RECORD};

use crate::{RunDetails, reading::role_by_tags};

/// `key` names the attempt, and no other.
pub(super) fn attempt(key: &str, service: ServiceKind, details: RunDetails) -> RunInfo {
    let RunDetails { commit, commit_time, branch, time, job, url, state, tags, .. } = details;
    let id = RunId(Digest::of("job run").and(key).id());
    let source = Vec::from_iter(job.iter().chain(tags.get("build_id")).cloned()).join(" ");
    RunInfo {
        role: role_by_tags(&tags),
        commit_sha: commit,
        commit_time,
        branch,
        job,
        url,
        state,
        tags,
        ..RunInfo::new(id, Signal::Test, &service.to_string(), &source, time.unwrap_or(Time::EPOCH))
    }
}

/// How an attempt ended.
pub(super) fn ending(run: &RunInfo) -> Record {
    Record::of(JOB_RECORD, run)
}

/// How long a job ran and waited.
pub(super) fn timing(job: &CiJob) -> Record {
    Record::of(TIMED_JOB_RECORD, job)
}
