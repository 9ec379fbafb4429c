//! The answers that are kept.

use driftbook_model::{Error, Result, Work};
use driftbook_store::Cached;

use crate::Workbench;

impl Workbench {
    /// Newest first. One whose file has been removed by hand is not cached.
    pub fn cached_results(&self, work: &Work) -> Result<Vec<Cached>> {
        let mut entries = self.catalog(work)?.all_cached()?;
        entries.retain(|entry| self.results().size(&entry.file).is_some());
        Ok(entries)
    }

    pub(crate) fn cached(&self, key: &str, work: &Work) -> Result<Option<Cached>> {
        Ok(self
            .catalog(work)?
            .cached(key)?
            .filter(|entry| self.results().size(&entry.file).is_some()))
    }

    /// Removes nothing unless every name is found. The ledger keeps what they cost.
    pub fn remove_cached(&self, names: &[String], work: &Work) -> Result<Vec<Cached>> {
        let all = self.catalog(work)?.all_cached()?;
        let find = |name: &String| {
            let unknown = || {
                Error::input(format!("nothing is cached as {name}"))
                    .help("`driftbook cache` lists what is")
            };
            all.iter().find(|entry| entry.name == *name).cloned().ok_or_else(unknown)
        };
        let entries = names.iter().map(find).collect::<Result<Vec<_>>>()?;
        entries.iter().try_for_each(|entry| self.forget(entry, work))?;
        Ok(entries)
    }

    pub(crate) fn forget(&self, entry: &Cached, work: &Work) -> Result<()> {
        self.catalog(work)?.forget(&entry.key)?;
        self.results().remove(&entry.file)
    }
}
