//! The options of every kind of source, and the refusal of those that one kind would ignore.

use driftbook_model::{Error, Result, Severity};
use driftbook_openshift::Detail;
use driftbook_remote::{ServiceKind, Source};
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::ThresholdOverrides;

/// What to fetch. Start from the default, and set what the source's kind takes.
///
/// A remembered fetch keeps these in `driftbook.toml`, but for those that hold for one time only.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct FetchOptions {
    /// A day, or one relative to today. A profiling service also takes times.
    pub since: Option<String>,
    /// A day stands for all of it.
    pub until: Option<String>,
    pub jobs: Vec<String>,
    pub workflows: Vec<String>,
    pub branch: Option<String>,
    pub event: Option<String>,
    pub artifact: Option<String>,
    pub max_megabytes: Option<u64>,
    pub limit: Option<usize>,
    pub releases: Vec<String>,
    pub tests: Vec<String>,
    pub detail: Option<Detail>,
    pub dataset: Option<String>,
    /// A saved query, to fetch what it needs.
    pub query: Option<String>,
    pub parameters: Vec<(String, String)>,
    /// Every kind takes it, since one that is free keeps to any limit.
    #[serde(skip)]
    pub max_cost: Option<f64>,
    #[serde(skip)]
    pub dry_run: bool,
    pub selector: Option<String>,
    pub profile_type: Option<String>,
    pub label: Option<String>,
    pub commit: Option<String>,
    /// A baseline, and what to compare with it.
    pub check: Option<[String; 2]>,
    pub baseline: Option<String>,
    pub top: Option<String>,
    pub trend: Option<String>,
    /// The caller does the gating. It is here so that a kind that gives no findings refuses it.
    #[serde(skip)]
    pub fail_on: Option<Severity>,
    pub thresholds: ThresholdOverrides,
}

/// An option, as the command line spells it.
#[derive(Clone, Copy, PartialEq, Eq, Display)]
#[strum(serialize_all = "kebab-case", prefix = "--")]
pub(super) enum Flag {
    Since,
    Until,
    Job,
    Workflow,
    Branch,
    Event,
    Artifact,
    MaxMegabytes,
    Limit,
    Release,
    Test,
    Detail,
    Dataset,
    For,
    Param,
    DryRun,
    Selector,
    ProfileType,
    Label,
    Commit,
    Check,
    Baseline,
    Top,
    Trend,
    FailOn,
    MinEffect,
    CriticalEffect,
    Alpha,
    FunctionDelta,
    NewHotspot,
    CriticalDelta,
    CriticalHotspot,
    Project,
    Location,
    User,
    ArtifactsUrl,
    Tenant,
    Repo,
    Bucket,
}

impl FetchOptions {
    pub(super) fn given(&self) -> Vec<Flag> {
        those_given([
            (Flag::Since, self.since.is_some()),
            (Flag::Until, self.until.is_some()),
            (Flag::Job, !self.jobs.is_empty()),
            (Flag::Workflow, !self.workflows.is_empty()),
            (Flag::Branch, self.branch.is_some()),
            (Flag::Event, self.event.is_some()),
            (Flag::Artifact, self.artifact.is_some()),
            (Flag::MaxMegabytes, self.max_megabytes.is_some()),
            (Flag::Limit, self.limit.is_some()),
            (Flag::Release, !self.releases.is_empty()),
            (Flag::Test, !self.tests.is_empty()),
            (Flag::Detail, self.detail.is_some()),
            (Flag::Dataset, self.dataset.is_some()),
            (Flag::For, self.query.is_some()),
            (Flag::Param, !self.parameters.is_empty()),
            (Flag::DryRun, self.dry_run),
            (Flag::Selector, self.selector.is_some()),
            (Flag::ProfileType, self.profile_type.is_some()),
            (Flag::Label, self.label.is_some()),
            (Flag::Commit, self.commit.is_some()),
            (Flag::Check, self.check.is_some()),
            (Flag::Baseline, self.baseline.is_some()),
            (Flag::Top, self.top.is_some()),
            (Flag::Trend, self.trend.is_some()),
            (Flag::FailOn, self.fail_on.is_some()),
            (Flag::MinEffect, self.thresholds.min_effect.is_some()),
            (Flag::CriticalEffect, self.thresholds.critical_effect.is_some()),
            (Flag::Alpha, self.thresholds.alpha.is_some()),
            (Flag::FunctionDelta, self.thresholds.function_delta.is_some()),
            (Flag::NewHotspot, self.thresholds.new_hotspot.is_some()),
            (Flag::CriticalDelta, self.thresholds.critical_delta.is_some()),
            (Flag::CriticalHotspot, self.thresholds.critical_hotspot.is_some()),
        ])
    }
}

pub(super) fn settings_of(source: &Source) -> Vec<Flag> {
    those_given([
        (Flag::Project, source.project.is_some()),
        (Flag::Location, source.location.is_some()),
        (Flag::User, source.user.is_some()),
        (Flag::ArtifactsUrl, source.artifacts_url.is_some()),
        (Flag::Tenant, source.tenant.is_some()),
        (Flag::Repo, source.repo.is_some()),
        (Flag::Bucket, source.bucket.is_some()),
    ])
}

fn those_given<const N: usize>(flags: [(Flag, bool); N]) -> Vec<Flag> {
    flags.into_iter().filter_map(|(flag, is_given)| is_given.then_some(flag)).collect()
}

pub(super) fn refuse_others(kind: ServiceKind, mut given: Vec<Flag>, taken: &[Flag]) -> Result<()> {
    let names = |flags: &[Flag]| Vec::from_iter(flags.iter().map(Flag::to_string)).join(", ");
    given.retain(|flag| !taken.contains(flag));
    if given.is_empty() {
        return Ok(());
    }
    Err(Error::input(format!("a {kind} source does not take {}", names(&given)))
        .help(format!("it takes {}", names(taken))))
}
