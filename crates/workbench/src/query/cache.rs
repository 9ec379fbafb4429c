//! The answers that are kept.

use driftbook_model::{Error, Remedy, Result, Time, Work};
use driftbook_store::Cached;
use serde::Deserialize;
use ts_rs::TS;

use crate::Workbench;

/// The answers for which all that is given holds.
#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct CachePick {
    pub names: Vec<String>,
    pub source: Option<String>,
    pub older_than_days: Option<u16>,
}

impl CachePick {
    pub(crate) fn is_old_enough(&self, fetched: Time) -> bool {
        let age = Time::now().micros() - fetched.micros();
        self.older_than_days.is_none_or(|days| age > i64::from(days) * Time::MICROS_A_DAY)
    }
}

impl Workbench {
    /// Newest first. One whose file has been removed by hand is not cached.
    pub fn cached_results(&self, work: &Work) -> Result<Vec<Cached>> {
        let mut entries = self.workspace.catalog(work)?.all_cached()?;
        entries.retain(|entry| self.workspace.results().size(&entry.file).is_some());
        Ok(entries)
    }

    pub(crate) fn cached(&self, key: &str, work: &Work) -> Result<Option<Cached>> {
        Ok(self
            .workspace
            .catalog(work)?
            .cached(key)?
            .filter(|entry| self.workspace.results().size(&entry.file).is_some()))
    }

    /// A name that is not found is an error.
    pub fn pick_cached(&self, pick: &CachePick, work: &Work) -> Result<Vec<Cached>> {
        let (mut all, CachePick { names, source, .. }) =
            (self.workspace.catalog(work)?.all_cached()?, pick);
        if let Some(name) = names.iter().find(|name| all.iter().all(|entry| entry.name != **name)) {
            return Err(
                Error::input(format!("nothing is cached as {name}")).help(Remedy::ListCache)
            );
        }
        all.retain(|entry| {
            (names.is_empty() || names.contains(&entry.name))
                && source.as_ref().is_none_or(|source| entry.source == *source)
                && pick.is_old_enough(entry.ran_at)
        });
        Ok(all)
    }

    /// Removes nothing unless every name is found. The ledger keeps what they cost, and a pin has its own copy.
    pub fn remove_cached(&self, names: &[String], work: &Work) -> Result<Vec<Cached>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let pick = CachePick { names: names.into(), ..CachePick::default() };
        let entries = self.pick_cached(&pick, work)?;
        entries.iter().try_for_each(|entry| self.forget(entry, work))?;
        Ok(entries)
    }

    pub(crate) fn forget(&self, entry: &Cached, work: &Work) -> Result<()> {
        self.workspace.catalog(work)?.forget(&entry.key)?;
        self.workspace.results().remove(&entry.file)
    }
}
