//! What OpenShift's names say of a run.

use driftbook_model::{RunInfo, RunRole, Tags};

use crate::DATASETS;

/// The role of a Prow job's run, by the names and the variants that OpenShift gives its jobs.
pub fn role_of(job: Option<&str>, tags: &Tags) -> RunRole {
    let is_aggregate = job
        .is_some_and(|job| job.contains("aggregated") || job.starts_with("aggregator-"))
        || tags
            .iter()
            .any(|(key, value)| key.eq_ignore_ascii_case("aggregation") && value == "aggregated");
    match tags.contains_key("pr") {
        _ if is_aggregate => RunRole::Aggregate,
        true => RunRole::PullRequest,
        false => RunRole::MainLine,
    }
}

/// Completes a run that was made from the mirror's rows. The usual dataset goes without saying.
pub fn describe_mirrored(run: &mut RunInfo) {
    run.tags.retain(|key, value| key != "dataset" || value != DATASETS[0]);
    run.role = role_of(run.job.as_deref(), &run.tags);
}
