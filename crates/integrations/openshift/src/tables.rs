//! What is known of the OpenShift CI tables in BigQuery.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use ts_rs::TS;

pub const PROJECT: &str = "openshift-gce-devel";
pub const DATASETS: [&str; 2] = ["ci_analysis_us", "ci_analysis_qe"];

/// The tests of presubmit jobs, with the columns of `junit`.
pub(crate) const JUNIT_PR: &str = "junit_pr";

/// By the names that OpenShift gives the jobs of pull requests.
pub(crate) fn is_presubmit(job: &str) -> bool {
    job.starts_with("pull-") || job.starts_with("rehearse-")
}

/// Columns of `junit` that are unmaintained and often wrong.
pub const LEGACY_COLUMNS: [&str; 5] = ["branch", "platform", "arch", "network", "upgrade"];

/// How much is mirrored. From `Rows` on, each holds the one before, and costs more.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    TS,
    Display,
    EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Detail {
    /// Runs, labels and variants, and no test.
    Jobs,
    /// Each test's passes, failures and flakes by day and job, reduced in BigQuery.
    Counts,
    /// The columns of `junit` that counting needs.
    #[default]
    Rows,
    /// Also `failure_message` and `failure_content`. OpenShift's loader puts the text in the second.
    Messages,
    /// Every column.
    All,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    TS,
    Display,
    EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CiTable {
    Junit,
    Jobs,
    JobVariants,
    JobLabels,
    /// Only in the mirror.
    JunitDaily,
}

impl CiTable {
    /// With whether it is the presubmits' table of that kind.
    pub(crate) fn named(name: &str) -> Option<(Self, bool)> {
        if name == JUNIT_PR { Some((Self::Junit, true)) } else { Some((name.parse().ok()?, false)) }
    }

    pub(crate) fn name(self, of_presubmits: bool) -> String {
        if of_presubmits { JUNIT_PR.into() } else { self.to_string() }
    }

    pub fn partition_column(self) -> Option<&'static str> {
        match self {
            Self::Junit => Some("modified_time"),
            Self::Jobs | Self::JobLabels => Some("prowjob_start"),
            Self::JunitDaily => Some("day"),
            Self::JobVariants => None,
        }
    }

    /// The columns of the release, the job and the test, where a part of the table can be mirrored.
    pub fn filter_columns(self) -> Option<[&'static str; 3]> {
        match self {
            Self::Junit | Self::JunitDaily => Some(["release", "prowjob_name", "test_name"]),
            _ => None,
        }
    }

    pub fn columns(self) -> impl Iterator<Item = &'static str> {
        let names = match self {
            Self::Junit => {
                "prowjob_build_id prowjob_name file_path testsuite test_name test_id release success_val
                 flake_count duration_ms success skipped modified_time start_time end_time
                 failure_message failure_content branch platform arch network upgrade"
            }
            Self::Jobs => {
                "prowjob_build_id prowjob_job_name prowjob_url prowjob_state prowjob_type org repo
                 pr_number base_ref prowjob_start prowjob_completion is_release_verify"
            }
            Self::JobVariants => "job_name variant_name variant_value",
            Self::JobLabels => "prowjob_build_id label symptom_id prowjob_start",
            Self::JunitDaily => "day release prowjob_name testsuite test_name test_id passes failures flakes",
        };
        names.split_whitespace()
    }

    /// The least detail at which this column is mirrored.
    pub fn detail_of(self, column: &str) -> Detail {
        match (self, column) {
            (Self::Junit, "failure_message" | "failure_content") => Detail::Messages,
            (Self::Junit, "start_time" | "end_time") => Detail::All,
            (Self::Junit, _) if LEGACY_COLUMNS.contains(&column) => Detail::All,
            (Self::Junit, _) => Detail::Rows,
            (Self::JunitDaily, _) => Detail::Counts,
            _ => Detail::Jobs,
        }
    }
}
