use std::env;

use driftbook_model::{Engine, Error, Remedy, Result};
use serde::{Deserialize, Serialize};
use strum::{Display, VariantNames};
use ts_rs::TS;
use url::Url;

use crate::{ServiceKind, SourceSettings};

/// Each segment is escaped, so none can lead elsewhere.
pub fn below(mut base: Url, segments: impl IntoIterator<Item: AsRef<str>>) -> Url {
    if let Ok(mut path) = base.path_segments_mut() {
        path.pop_if_empty().extend(segments);
    }
    base
}

/// It is released and matched whole, so it gains no variant. [`ServiceKind`] has every service.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS, Display, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum SourceKind {
    BigQuery,
    ClickHouse,
    /// ClickHouse's performance dashboard.
    #[serde(rename = "perf-ci", alias = "perf_ci")]
    #[ts(rename = "perf-ci")]
    #[strum(serialize = "perf-ci")]
    PerfCi,
    ZStack,
    Pyroscope,
    /// Also GitLab, which [`Source::service`] tells apart.
    GitHub,
    Prow,
}

impl SourceKind {
    pub const NAMES: &'static [&'static str] = <Self as VariantNames>::VARIANTS;

    /// None for a source that takes no SQL.
    pub fn engine(self) -> Option<Engine> {
        match self {
            Self::BigQuery => Some(Engine::BigQuery),
            Self::ClickHouse => Some(Engine::ClickHouse),
            _ => None,
        }
    }
}

/// Where to sign in from, when not from the first place that has credentials.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Auth {
    /// Google's application default credentials.
    Adc,
    Gcloud,
    None,
}

/// As `driftbook.toml` has it, which anyone may have written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(from = "SourceSettings", into = "SourceSettings")]
pub struct Source {
    #[ts(as = "ServiceKind")]
    pub kind: SourceKind,
    /// The whole base.
    pub url: Option<String>,
    /// The Google project that pays.
    pub project: Option<String>,
    pub location: Option<String>,
    pub user: Option<String>,
    pub auth: Option<Auth>,
    /// Where a dashboard's jobs leave their files.
    pub artifacts_url: Option<String>,
    pub tenant: Option<String>,
    /// On GitHub `owner/name`. On GitLab the project's whole path, or its id.
    pub repo: Option<String>,
    /// Where Prow leaves its runs.
    pub bucket: Option<String>,
}

impl Source {
    /// The kind's public service, which needs no credentials.
    pub fn usual(kind: SourceKind) -> Self {
        Self {
            kind,
            url: None,
            project: None,
            location: None,
            user: None,
            auth: Some(Auth::None),
            artifacts_url: None,
            tenant: None,
            repo: None,
            bucket: None,
        }
    }

    pub fn base(&self) -> Result<Url> {
        let url = Url::parse(self.url.as_deref().unwrap_or(self.service().usual_url()));
        // The address is not repeated, since it may hold a password.
        let url = url.ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let url = url.ok_or_else(|| {
            Error::input("the url is not a web address")
                .help(format!("write the whole base, as in {}", self.service().usual_url()))
        })?;
        let is_secret = |name: &str| {
            ["password", "key", "token", "secret"]
                .iter()
                .any(|word| name.to_lowercase().contains(word))
        };
        if url.password().is_some()
            || !url.username().is_empty()
            || url.query_pairs().any(|(name, _)| is_secret(&name))
        {
            return Err(Error::input(
                "the url holds credentials, and driftbook.toml belongs in git",
            )
            .help(Remedy::MoveCredentials));
        }
        Ok(url)
    }

    pub fn repository(&self) -> Result<&str> {
        let is_name = |name: &str| {
            name.contains(|letter| letter != '.')
                && name
                    .chars()
                    .all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
        };
        let repository = self.repo.as_deref().or(self.project.as_deref());
        let (lengths, help) = match self.service() {
            ServiceKind::GitLab => (2..=usize::MAX, Remedy::GiveGitLabProject),
            _ => (2..=2, Remedy::GiveRepository),
        };
        let is_id =
            |text: &str| self.service() == ServiceKind::GitLab && text.parse::<u64>().is_ok();
        let is_path =
            |text: &str| lengths.contains(&text.split('/').count()) && text.split('/').all(is_name);
        repository.filter(|repository| is_path(repository) || is_id(repository)).ok_or_else(|| {
            Error::input(format!("a {} source needs its repository", self.service())).help(help)
        })
    }

    /// Scheme, host and port.
    pub fn origin(&self) -> Result<String> {
        Ok(self.base()?.origin().ascii_serialization())
    }

    /// At the usual host of its [`SourceKind`], and so never for GitLab: GitHub's token must not go there.
    pub fn is_at_usual_host(&self) -> bool {
        Self { url: None, ..self.clone() }.origin() == self.origin()
    }

    /// Whether credentials may go to its host. `is_approved` says that this user has named it.
    pub fn is_trusted(&self, is_approved: bool) -> Result<bool> {
        let base = self.base()?;
        let host = base.host_str().unwrap_or_default();
        let names = [
            host.into(),
            format!("{host}:{}", base.port_or_known_default().unwrap_or(0)),
            self.origin()?,
        ];
        let listed = env::var("DRIFTBOOK_TRUSTED_HOSTS").unwrap_or_default().to_lowercase();
        let is_listed = listed
            .split([',', ' '])
            .any(|entry| names.iter().any(|name| name == entry.trim_end_matches('/')));
        let is_usual = Url::parse(self.service().usual_url())
            .is_ok_and(|usual| usual.origin() == base.origin());
        Ok(is_approved || is_listed || is_usual)
    }

    pub fn check(&self) -> Result<()> {
        self.base()?;
        self.artifacts_url
            .iter()
            .try_for_each(|url| Self { url: Some(url.clone()), ..self.clone() }.base().map(drop))?;
        if matches!(self.kind, SourceKind::ZStack | SourceKind::Pyroscope) && self.url.is_none() {
            return Err(Error::input(format!("a {} source needs its address", self.kind))
                .help(Remedy::GiveAddress));
        }
        if self.kind == SourceKind::GitHub {
            self.repository()?;
        }
        let is_project = |name: &String| {
            name.starts_with(|first: char| first.is_ascii_alphanumeric())
                && name
                    .chars()
                    .all(|letter| letter.is_ascii_alphanumeric() || "-_.:".contains(letter))
        };
        if self.kind == SourceKind::BigQuery && !self.project.as_ref().is_some_and(is_project) {
            return Err(Error::input("a BigQuery source needs the id of the project that pays")
                .help(Remedy::GiveProject));
        }
        Ok(())
    }
}
