//! Stored profiles across commits, and the steps in them.

use std::collections::BTreeMap;

use driftbook_analysis::{Side, history::ScanConfig, scan_profiles};
use driftbook_model::{Result, Signal, Work, units::count};
use driftbook_store::Session;

use super::{Batch, Found, ScanRequest};

/// A series never mixes branches, jobs, tags, formats or sample types.
pub(super) fn scan(
    session: &Session,
    request: &ScanRequest,
    judge: ScanConfig,
    found: &mut Found,
    work: &Work,
) -> Result<()> {
    let mut series = BTreeMap::<String, Vec<_>>::new();
    for (_, run) in session.keyed_runs(Signal::Profile)? {
        // A ClickHouse job's profiles are two sides of one comparison, and no history.
        if run.commit_sha.is_some() && !run.tags.contains_key("side") && request.admits(&run) {
            series
                .entry(serde_json::json!([run.place(), run.format]).to_string())
                .or_default()
                .push(run);
        }
    }
    series.retain(|_, runs| runs.len() > 1);
    found
        .searched
        .extend((!series.is_empty()).then(|| count(series.len(), "set") + " of profiles"));
    for (label, infos) in series {
        work.doing("Following functions across commits");
        let (comparison, ids) = (
            format!("scan of profiles {label}"),
            infos.iter().map(|run| run.run_id.clone()).collect(),
        );
        let runs = infos
            .into_iter()
            .map(|info| work.check().and_then(|()| session.load(info)))
            .collect::<Result<_>>()?;
        found.replace(|stored| stored.comparison == comparison);
        found.add(Batch {
            comparison,
            runs: ids,
            findings: scan_profiles(&Side { label, runs }, judge.thresholds),
        });
    }
    Ok(())
}
