//! Stored profiles across commits, and the steps in them.

use std::collections::{BTreeMap, HashSet};

use driftbook_analysis::{Side, scan_profiles};
use driftbook_model::{Result, RunRole, Scope, SeriesKey, Signal, units::count};

use super::{Found, Search};

/// A series never mixes branches, jobs, tags, formats or sample types.
pub(super) fn scan(
    &Search { session, request, config, series, work }: &Search,
    found: &mut Found,
) -> Result<()> {
    let (mut all, mut scanned) = (BTreeMap::<_, Vec<_>>::new(), HashSet::new());
    for (_, run) in session.keyed_runs(Signal::Profile)? {
        if run.commit_sha.is_some() && run.role != RunRole::ComparisonSide && request.admits(&run) {
            scanned.insert(run.run_id.clone());
            all.entry((SeriesKey::of(&run, series), run.format.clone())).or_default().push(run);
        }
    }
    found.replace(|stored| {
        stored.scope == Scope::Profiles
            && (request.is_of_all_runs() || scanned.contains(&stored.finding.at.run_id))
    });
    all.retain(|_, runs| runs.len() > 1);
    found.summary.is_any_searched |= !all.is_empty();
    found
        .summary
        .searched
        .extend((!all.is_empty()).then(|| count(all.len(), "set") + " of profiles"));
    let mut findings = Vec::new();
    for ((SeriesKey(place), format), infos) in all {
        work.doing("Following functions across commits");
        work.check()?;
        // Findings' ids derive from this label.
        let label = serde_json::json!([place, format]).to_string();
        findings.extend(scan_profiles(
            &Side { label, runs: session.load_all(infos)? },
            config.thresholds,
        ));
    }
    found.earlier.pass_on_ids(&mut findings);
    found.add(Scope::Profiles, findings);
    Ok(())
}
