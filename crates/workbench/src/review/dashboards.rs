//! Which dashboard a review asks, and how the reviews of one number on several are kept apart.
//!
//! The first dashboard that is asked about a number has the plain names: `pr-7`, and ids made from the number alone.
//! Those of any other also hold its source's name. So no id changes when a source is added.

use driftbook_clickhouse_review::{dashboard::PerfCi, gathering::runs_address};
use driftbook_model::{Error, Record, Remedy, Result, Work};
use driftbook_remote::{Source, SourceKind};
use serde::{Deserialize, Serialize, de::IgnoredAny};

use crate::Workbench;

/// On all that comes from another dashboard than the first.
pub const DASHBOARD_TAG: &str = "dashboard";
/// Stands for the public dashboard where a name is needed. No source can have it.
const PUBLIC: &str = "performance.ci.clickhouse.com";
const RECORD: &str = "review_dashboard";

pub struct Dashboard {
    pub source: Source,
    pub identity: Identity,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Identity {
    /// Empty for one that format 1 asked.
    pub name: String,
    /// Where it lists the pull request's runs.
    runs_address: String,
}

impl Identity {
    /// A source may be renamed, or move.
    pub fn is_same(&self, other: &Self) -> bool {
        self.name == other.name || self.runs_address == other.runs_address
    }

    /// Says that it is the first.
    pub fn record(&self, pr: u64) -> (String, Vec<Record>) {
        (owner(pr), vec![Record::of(RECORD, self)])
    }
}

fn owner(pr: u64) -> String {
    format!("dashboard of pull request {pr}")
}

impl Workbench {
    /// Without a name, the workspace's only one, or else the public one.
    pub(super) fn dashboard(&self, name: Option<&str>, pr: u64) -> Result<Dashboard> {
        let (name, source) = match (name, self.sole_source(SourceKind::PerfCi, "source")?) {
            (Some(PUBLIC), _) | (None, None) => (PUBLIC.into(), Source::usual(SourceKind::PerfCi)),
            (Some(name), _) => (name.into(), self.source_of_kind(name, SourceKind::PerfCi)?),
            (None, Some(only)) => only?,
        };
        let runs_address = runs_address(&PerfCi::new(&self.http, &source)?, pr);
        Ok(Dashboard { source, identity: Identity { name, runs_address } })
    }

    /// The first that was asked about this number.
    pub(super) fn first_dashboard(&self, pr: u64, work: &Work) -> Result<Option<Identity>> {
        let session = self.index.read(work)?;
        if let Some((_, first)) = session.records(RECORD, Some(&owner(pr)))?.pop() {
            return Ok(Some(first));
        }
        let runs_owner = format!("runs of pull request {pr}");
        if session.records::<IgnoredAny>("review_run", Some(&runs_owner))?.is_empty() {
            return Ok(None);
        }
        // Format 1 has no such record, but its replies are filed under their addresses.
        let addresses =
            session.records::<IgnoredAny>("reply", None)?.into_iter().map(|(own, _)| own);
        let mut lists = addresses.filter(|address| address.contains(&format!("/runs?q={pr}&")));
        Ok(lists.next_back().map(|runs_address| Identity { name: String::new(), runs_address }))
    }

    /// That very one. A review never turns to another because its own is gone.
    pub(super) fn dashboard_again(&self, wanted: &Identity, pr: u64) -> Result<Dashboard> {
        let sources = self.workspace.settings()?.sources;
        let names = sources.iter().filter(|(_, source)| source.kind == SourceKind::PerfCi);
        for name in names.map(|(name, _)| name.as_str()).chain([PUBLIC]) {
            let dashboard = self.dashboard(Some(name), pr)?;
            if dashboard.identity.is_same(wanted) {
                return Ok(dashboard);
            }
        }
        let address = wanted.runs_address.split("/runs?").next().unwrap_or_default();
        let name = if wanted.name.is_empty() { "NAME" } else { &wanted.name };
        Err(Error::input(format!("this review is from {address}, whose source has been removed"))
            .help(Remedy::AddDashboard.with(&[&name, &address])))
    }
}
