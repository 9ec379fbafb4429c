//! Every service that a source can be, and how those that are newer than [`SourceKind`] fit into a [`Source`].
//!
//! Neither of those two released types can grow. So a GitLab source has the nearest kind, `GitHub`, and is known by
//! its address, which ends in `/api/v4`. Files, JSON and the command line call it `gitlab`.

use serde::{Deserialize, Serialize};
use strum::{Display, VariantNames};
use ts_rs::TS;

use crate::{Auth, Source, SourceKind};

const GITLAB_API: &str = "/api/v4";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS, Display, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum ServiceKind {
    BigQuery,
    ClickHouse,
    /// ClickHouse's performance dashboard.
    #[serde(rename = "perf-ci", alias = "perf_ci")]
    #[ts(rename = "perf-ci")]
    #[strum(serialize = "perf-ci")]
    PerfCi,
    ZStack,
    Pyroscope,
    GitHub,
    GitLab,
    Prow,
}

impl ServiceKind {
    pub const NAMES: &'static [&'static str] = <Self as VariantNames>::VARIANTS;

    pub(crate) fn usual_url(self) -> &'static str {
        match self {
            Self::BigQuery => "https://bigquery.googleapis.com/bigquery/v2",
            Self::ClickHouse => "https://play.clickhouse.com/?user=explorer",
            Self::PerfCi => "https://performance.ci.clickhouse.com/api/v1",
            Self::GitHub => "https://api.github.com",
            Self::GitLab => "https://gitlab.com/api/v4",
            Self::Prow => "https://storage.googleapis.com/storage/v1",
            // These two are run by their users, so the address is only an example.
            Self::ZStack => "https://zstack.invalid/api/v1/profiling",
            Self::Pyroscope => "https://pyroscope.invalid",
        }
    }

    fn nearest_kind(self) -> SourceKind {
        match self {
            Self::BigQuery => SourceKind::BigQuery,
            Self::ClickHouse => SourceKind::ClickHouse,
            Self::PerfCi => SourceKind::PerfCi,
            Self::ZStack => SourceKind::ZStack,
            Self::Pyroscope => SourceKind::Pyroscope,
            Self::GitHub | Self::GitLab => SourceKind::GitHub,
            Self::Prow => SourceKind::Prow,
        }
    }
}

impl Source {
    pub fn service(&self) -> ServiceKind {
        let is_gitlab = |url: &String| url.trim_end_matches('/').ends_with(GITLAB_API);
        match self.kind {
            SourceKind::BigQuery => ServiceKind::BigQuery,
            SourceKind::ClickHouse => ServiceKind::ClickHouse,
            SourceKind::PerfCi => ServiceKind::PerfCi,
            SourceKind::ZStack => ServiceKind::ZStack,
            SourceKind::Pyroscope => ServiceKind::Pyroscope,
            SourceKind::GitHub if self.url.as_ref().is_some_and(is_gitlab) => ServiceKind::GitLab,
            SourceKind::GitHub => ServiceKind::GitHub,
            SourceKind::Prow => ServiceKind::Prow,
        }
    }
}

/// A [`Source`] as people write it. A GitLab host may be given without `/api/v4`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SourceSettings {
    pub kind: ServiceKind,
    pub url: Option<String>,
    pub project: Option<String>,
    pub location: Option<String>,
    pub user: Option<String>,
    pub auth: Option<Auth>,
    pub artifacts_url: Option<String>,
    pub tenant: Option<String>,
    pub repo: Option<String>,
    pub bucket: Option<String>,
}

impl From<SourceSettings> for Source {
    fn from(settings: SourceSettings) -> Self {
        let url = if settings.kind == ServiceKind::GitLab {
            let given = settings.url.as_deref().unwrap_or(settings.kind.usual_url());
            Some(format!(
                "{}{GITLAB_API}",
                given.trim_end_matches('/').trim_end_matches(GITLAB_API)
            ))
        } else {
            settings.url
        };
        Self {
            kind: settings.kind.nearest_kind(),
            url,
            project: settings.project,
            location: settings.location,
            user: settings.user,
            auth: settings.auth,
            artifacts_url: settings.artifacts_url,
            tenant: settings.tenant,
            repo: settings.repo,
            bucket: settings.bucket,
        }
    }
}

impl From<Source> for SourceSettings {
    fn from(source: Source) -> Self {
        Self {
            kind: source.service(),
            url: source.url,
            project: source.project,
            location: source.location,
            user: source.user,
            auth: source.auth,
            artifacts_url: source.artifacts_url,
            tenant: source.tenant,
            repo: source.repo,
            bucket: source.bucket,
        }
    }
}
