//! Findings from what is stored: steps in profiles across commits, and the rows that imported ClickHouse reports mark as changed.

use std::collections::{BTreeMap, BTreeSet};

use driftbook_analysis::{
    Side, Thresholds,
    review::{Dossier, judge},
    scan_profiles,
};
use driftbook_model::{
    Finding, Result, RunId, RunInfo, Signal, Tags, Time, Work,
    perf_ci::{PerfRow, PrRun, unit_of},
    units::count,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Selection, TriagedFinding, Workbench};

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct ScanRequest {
    pub since: Option<Time>,
    pub signal: Option<Signal>,
    pub branch: Option<String>,
    pub job: Option<String>,
    pub tags: Tags,
}

impl ScanRequest {
    fn admits(&self, run: &RunInfo) -> bool {
        self.since.is_none_or(|since| run.order().0 >= since)
            && self.signal.is_none_or(|signal| signal == run.signal)
            && [(&self.branch, &run.branch), (&self.job, &run.job)]
                .iter()
                .all(|(wanted, own)| wanted.is_none() || wanted == own)
            && self.tags.iter().all(|(name, value)| run.tags.get(name) == Some(value))
    }
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Scanned {
    /// Worst first.
    pub findings: Vec<TriagedFinding>,
    pub summary: String,
}

impl Workbench {
    /// A series never mixes branches, jobs, tags, formats or sample types. Gives how many there were.
    fn scan_profiles(
        &self,
        request: &ScanRequest,
        thresholds: &Thresholds,
        findings: &mut Vec<Finding>,
        work: &Work,
    ) -> Result<usize> {
        let mut series = BTreeMap::<String, Vec<RunId>>::new();
        // A ClickHouse job's profiles are two sides of one comparison, and no history.
        let is_history = |run: &RunInfo| {
            run.signal == Signal::Profile
                && run.commit_sha.is_some()
                && !run.tags.contains_key("side")
        };
        for run in self.runs(work)?.into_iter().filter(|run| is_history(run) && request.admits(run))
        {
            series
                .entry(serde_json::json!([run.branch, run.job, run.tags, run.format]).to_string())
                .or_default()
                .push(run.run_id);
        }
        series.retain(|_, runs| runs.len() > 1);
        for (name, runs) in &series {
            let side = Side {
                label: name.clone(),
                ..self.stored_side(&Selection::Runs(runs.clone()), work)?
            };
            work.doing("Following functions across commits");
            let found = scan_profiles(&side, thresholds);
            // A scan of part of the history must not take away what a scan of all of it found.
            let scan = format!("scan {name} {:?}", request.since);
            self.store().write(work, |session| {
                session.save_findings(&scan, &runs.iter().collect::<Vec<_>>(), &found)
            })?;
            findings.extend(found.into_iter().map(|(finding, _)| finding));
        }
        Ok(series.len())
    }

    pub fn scan(&self, request: &ScanRequest, work: &Work) -> Result<Scanned> {
        let (thresholds, decisions) = (self.settings()?.thresholds, self.decisions()?);
        let (mut findings, reports) = self.store().write(work, |session| {
            let mut rows = BTreeMap::<_, Vec<PerfRow>>::new();
            session
                .records("artifact_row", None)?
                .into_iter()
                .for_each(|(run, row)| rows.entry(run).or_default().push(row));
            let mut runs = session.runs()?;
            // A review has judged its own artifacts, with the dashboard to overrule them.
            runs.retain(|run| {
                request.admits(run)
                    && rows.contains_key(&run.run_id.0)
                    && !(run.tags.contains_key("pr") && run.job.is_some())
            });
            // The metrics file has the job's last word on a query that perf.py also judged.
            runs.sort_by_key(|run| run.format != "clickhouse-metrics");
            let (mut findings, mut seen) = (Vec::new(), BTreeSet::new());
            for run in &runs {
                let scope = session
                    .files(&run.run_id)?
                    .into_iter()
                    .map(|file| file.digest)
                    .collect::<String>();
                let place = PrRun {
                    run_id: run.run_id.0.clone(),
                    old_sha: None,
                    new_sha: run.commit_sha.clone(),
                    time: Some(run.order().0),
                    arches: Vec::new(),
                };
                let tags: Tags =
                    run.tags.clone().into_iter().filter(|(name, _)| name != "side").collect();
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
                        && (row.is_changed
                            || (row.is_unstable && !unit_of(&row.key.metric).is_empty()))
                    {
                        let other_metrics = Ok(rows.iter().filter(is_sibling).cloned().collect());
                        let judged = judge(
                            &Dossier {
                                other_metrics,
                                ..Dossier::local(scope.clone(), tags.clone(), place.clone(), row)
                            },
                            &thresholds,
                        );
                        own.push((judged.finding, judged.chart));
                    }
                }
                session.save_findings(&format!("scan {}", run.run_id), &[&run.run_id], &own)?;
                findings.extend(own.into_iter().map(|(finding, _)| finding));
            }
            Ok((findings, runs.len()))
        })?;
        let histories = self.scan_profiles(request, &thresholds, &mut findings, work)?;
        findings.sort_by(|one, other| one.worst_first(other));
        findings.dedup_by(|one, other| one.id == other.id);
        let summary = format!(
            "Found {} in {} and {}. Benchmarks and tests are not scanned: compare them.",
            count(findings.len(), "change"),
            count(histories, "set") + " of profiles across commits",
            count(reports, "imported ClickHouse report"),
        );
        Ok(Scanned {
            findings: findings
                .into_iter()
                .map(|finding| TriagedFinding::new(finding, &decisions))
                .collect(),
            summary,
        })
    }
}
