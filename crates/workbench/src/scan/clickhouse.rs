//! The rows that imported ClickHouse reports mark as changed.

use std::collections::{BTreeMap, BTreeSet};

use driftbook_clickhouse_review::perf_ci::{PerfRow, PrRun, unit_of};
use driftbook_clickhouse_review::verdict::{RowEvidence, assess};
use driftbook_model::{Result, Scope, Tags, units::count};

use super::{Found, Search};

pub(super) fn scan(
    &Search { session, request, config, .. }: &Search,
    found: &mut Found,
) -> Result<()> {
    let mut rows = BTreeMap::<_, Vec<PerfRow>>::new();
    session
        .records("artifact_row", None)?
        .into_iter()
        .for_each(|(run, row)| rows.entry(run).or_default().push(row));
    let mut runs = if rows.is_empty() { Vec::new() } else { session.runs()? };
    // A review has judged its own artifacts, with the dashboard to overrule them.
    runs.retain(|run| {
        request.admits(run)
            && rows.contains_key(&run.run_id.0)
            && !(run.tags.contains_key("pr") && run.job.is_some())
    });
    // The metrics file has the job's last word on a query that perf.py also judged.
    runs.sort_by_key(|run| run.format != "clickhouse-metrics");
    let (mut seen, mut files) =
        (BTreeSet::new(), session.files_of(&Vec::from_iter(runs.iter().map(|run| &run.run_id)))?);
    found.replace(|stored| {
        stored.scope == Scope::Reports
            && (request.is_of_all_runs()
                || runs.iter().any(|run| run.run_id == stored.finding.at.run_id))
    });
    for run in &runs {
        let scope = files
            .remove(&run.run_id)
            .into_iter()
            .flatten()
            .map(|file| file.digest)
            .collect::<String>();
        let place = PrRun {
            run_id: run.run_id.0.clone(),
            old_sha: None,
            new_sha: run.commit_sha.clone(),
            time: Some(run.time()),
            arches: Vec::new(),
        };
        let tags: Tags = run.tags.clone().into_iter().filter(|(name, _)| name != "side").collect();
        let mut own = Vec::new();
        let rows = rows.remove(&run.run_id.0).unwrap_or_default();
        for mut row in rows.iter().cloned() {
            let key = row.key.clone();
            let is_sibling = |other: &&PerfRow| {
                (&other.key.test, other.key.query_index) == (&key.test, key.query_index)
                    && other.key != key
                    && !unit_of(&other.key.metric).is_empty()
            };
            row.key.arch = run.tags.get("arch").cloned().unwrap_or(row.key.arch);
            let is_first =
                seen.insert((row.key.clone(), run.commit_sha.clone(), run.label.clone()))
                    || run.format == "clickhouse-metrics";
            if is_first
                && (row.is_changed || (row.is_unstable && !unit_of(&row.key.metric).is_empty()))
            {
                let other_metrics = Ok(rows.iter().filter(is_sibling).cloned().collect());
                let (_, judged) = assess(
                    &RowEvidence {
                        other_metrics,
                        ..RowEvidence::local(scope.clone(), tags.clone(), place.clone(), row)
                    },
                    config.thresholds,
                );
                own.push((judged.finding, judged.chart));
            }
        }
        found.add(Scope::Reports, own);
    }
    found
        .summary
        .searched
        .extend((!runs.is_empty()).then(|| count(runs.len(), "imported ClickHouse report")));
    Ok(())
}
