//! Stored runs that an import repeats. They are never removed for that, since another file may have had the same name.

use std::collections::HashSet;

use driftbook_model::{Result, RunId, RunInfo, Tags, Time, Work, units::count};

use super::ImportReport;
use crate::Workbench;

fn removal(runs: &[RunId]) -> String {
    const MAX_NAMED: usize = 100;
    let ids = runs.iter().take(MAX_NAMED).map(|id| format!(" run:{}", &id.0[..8]));
    format!("To keep only the new: driftbook runs rm{}", ids.collect::<String>())
}

pub fn counted_twice(earlier: &[RunId]) -> Option<String> {
    (!earlier.is_empty()).then(|| {
        format!(
            "the same measurements are stored already with other details, in {}, and now count twice. {}",
            count(earlier.len(), "run"),
            removal(earlier)
        )
    })
}

/// What tells the rows of a history apart, whatever their values.
fn row(run: &RunInfo) -> (&str, [&Option<String>; 2], Option<Time>, Tags) {
    let time = run.commit_sha.is_none().then_some(run.started_at);
    (&run.source, [&run.commit_sha, &run.label], time, run.place())
}

impl Workbench {
    /// A warning, if a history was edited since it was last imported.
    pub(super) fn outdated(&self, report: &ImportReport, work: &Work) -> Result<Option<String>> {
        let read = || report.imported.iter().chain(&report.already_stored);
        let is_history = |run: &&RunInfo| ["table", "data-js"].contains(&run.format.as_str());
        let rows: HashSet<_> = report.imported.iter().filter(is_history).map(row).collect();
        if rows.is_empty() || read().filter(is_history).count() < 2 {
            return Ok(None);
        }
        let ids: HashSet<_> = read().map(|run| &run.run_id).collect();
        let stored = self.store().read(work)?.runs()?;
        let old =
            stored.iter().filter(|run| !ids.contains(&run.run_id) && rows.contains(&row(run)));
        let old: Vec<_> = old.map(|run| run.run_id.clone()).collect();
        Ok((!old.is_empty()).then(|| {
            format!(
                "a file of the same name gave other values for the same rows before, in {}, and both now count. {}",
                count(old.len(), "run"),
                removal(&old)
            )
        }))
    }
}
