//! Findings from what is stored, for each signal, and their place in the inbox.

mod benchmarks;
mod clickhouse;
mod filters;
pub(crate) mod order;
mod profiles;
mod test_results;

use std::collections::HashSet;

pub(crate) use benchmarks::{BenchmarkRuns, variants};
use driftbook_analysis::{history::ScanConfig, regroup};
use driftbook_model::{
    Chart, Error, Finding, Result, RunId, RunInfo, Signal, Tags, Time, Work, units::count,
};
use driftbook_store::{Session, StoredFinding};
use serde::{Deserialize, Serialize};
pub(crate) use test_results::ci_history;
use ts_rs::TS;

use crate::{ThresholdOverrides, TriagedFinding, Workbench};

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct ScanRequest {
    /// Only changes from this time on. Earlier runs are still their baseline.
    pub since: Option<Time>,
    pub signal: Option<Signal>,
    pub branch: Option<String>,
    pub job: Option<String>,
    pub tags: Tags,
    /// For tests: the runs with these tags are the base, in place of the weeks before.
    pub base_tags: Tags,
    pub recent_days: Option<f64>,
    pub base_days: Option<f64>,
    /// Where the recent window of tests ends.
    pub until: Option<Time>,
    #[serde(skip)]
    pub thresholds: ThresholdOverrides,
}

/// `branch` and `job` are tags here too, and a key is in any letter case.
pub(crate) fn has_tags(run: &RunInfo, tags: &Tags) -> bool {
    tags.iter().all(|(key, value)| {
        let own = [("branch", &run.branch), ("job", &run.job)]
            .into_iter()
            .filter_map(|(key, value)| Some((key, value.as_ref()?)));
        own.chain(run.tags.iter().map(|(key, value)| (key.as_str(), value)))
            .any(|own| own.0.eq_ignore_ascii_case(key) && own.1 == value)
    })
}

impl ScanRequest {
    fn admits(&self, run: &RunInfo) -> bool {
        self.selects(run) && self.reaches(run)
    }

    fn reaches(&self, run: &RunInfo) -> bool {
        self.until.is_none_or(|until| run.time() <= until)
    }

    fn selects(&self, run: &RunInfo) -> bool {
        self.signal.is_none_or(|signal| signal == run.signal)
            && [(&self.branch, &run.branch), (&self.job, &run.job)]
                .iter()
                .all(|(wanted, own)| wanted.is_none() || wanted == own)
            && has_tags(run, &self.tags)
    }
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Scanned {
    /// Worst first.
    pub findings: Vec<TriagedFinding>,
    pub summary: String,
    /// What was searched against what, and what was left out.
    pub notes: Vec<String>,
    pub always_flaky: Vec<AlwaysFlaky>,
}

/// A test that fails or flakes at times, and no more than it did.
#[derive(Clone, Debug, Serialize, TS)]
pub struct AlwaysFlaky {
    pub subject: String,
    /// Of its results.
    pub percent: f64,
    pub tags: Tags,
}

/// The findings that rest on some runs.
struct Batch {
    comparison: String,
    runs: Vec<RunId>,
    findings: Vec<(Finding, Chart)>,
}

/// What a scan has found so far, and what that does to the inbox.
#[derive(Default)]
struct Found {
    stored: Vec<StoredFinding>,
    since: Option<Time>,
    batches: Vec<Batch>,
    /// Earlier findings that stay though they were not made again, and the ids of those that go.
    carried: Vec<Finding>,
    removed: Vec<String>,
    /// As a scan of some runs sees them. The inbox keeps what the scan of all runs made of them.
    in_part: Vec<Finding>,
    /// As `12 tests`.
    searched: Vec<String>,
    notes: Vec<String>,
    always_flaky: Vec<AlwaysFlaky>,
}

impl Found {
    fn covers(&self, finding: &Finding) -> bool {
        self.since.is_none_or(|since| finding.at.time >= since)
    }

    /// These stored findings go, unless they are made again or lie before what was asked for.
    fn replace(&mut self, is_own: impl Fn(&StoredFinding) -> bool) {
        let own: Vec<_> = self
            .stored
            .iter()
            .filter(|stored| is_own(stored) && self.covers(&stored.finding))
            .map(|stored| stored.finding.id.clone())
            .collect();
        self.removed.extend(own);
    }

    /// Takes out the findings that the scan named `whole` has stored.
    fn narrowed(&mut self, whole: &str, findings: &mut Vec<(Finding, Chart)>) {
        let of_whole = self.stored.iter().filter(|stored| stored.comparison == whole);
        let ids: HashSet<_> = of_whole.map(|stored| &stored.finding.id).collect();
        let taken = findings.extract_if(.., |(finding, _)| ids.contains(&finding.id));
        self.in_part.extend(taken.map(|(finding, _)| finding));
    }

    fn add(&mut self, mut batch: Batch) {
        batch.findings.retain(|(finding, _)| self.covers(finding));
        self.batches.push(batch);
    }

    /// Gives all stored findings, worst first.
    fn save(&self, session: &Session) -> Result<Vec<Finding>> {
        session.remove_findings(&self.removed.iter().collect::<Vec<_>>())?;
        session.update_findings(&self.carried.iter().collect::<Vec<_>>())?;
        for Batch { comparison, runs, findings } in
            self.batches.iter().filter(|batch| !batch.findings.is_empty())
        {
            session.add_findings(comparison, &runs.iter().collect::<Vec<_>>(), findings)?;
        }
        regroup_stored(session)
    }

    /// A note on the findings that were stored, and are no longer.
    fn taken_away(&self, saved: &[Finding]) -> Option<String> {
        let ids: HashSet<_> = saved.iter().map(|finding| &finding.id).collect();
        let gone = self.stored.iter().filter(|stored| !ids.contains(&stored.finding.id)).count();
        (gone > 0).then(|| {
            let gone = count(gone, "finding");
            format!("Taken out of the inbox, until a scan finds the same again: {gone}.")
        })
    }

    /// Only what this scan made, worst first. What is stored knows of later runs.
    fn unsaved(&self, runs: &[RunInfo]) -> Vec<Finding> {
        let made = self.batches.iter().flat_map(|batch| &batch.findings);
        let mut findings: Vec<_> = made.map(|(finding, _)| finding.clone()).collect();
        findings.sort_by(Finding::worst_first);
        regroup(&mut findings, runs);
        findings
    }
}

/// Brings the groups of all stored findings up to date, and gives the findings, worst first.
pub(crate) fn regroup_stored(session: &Session) -> Result<Vec<Finding>> {
    let stored: Vec<_> = session.findings()?.into_iter().map(|stored| stored.finding).collect();
    let mut findings = stored.clone();
    regroup(&mut findings, &session.runs()?);
    session.update_findings(
        &findings
            .iter()
            .zip(&stored)
            .filter(|(new, old)| new != old)
            .map(|(new, _)| new)
            .collect::<Vec<_>>(),
    )?;
    Ok(findings)
}

impl Workbench {
    pub(crate) fn known_ids(&self, stored: &[StoredFinding]) -> Result<HashSet<String>> {
        Ok(stored
            .iter()
            .map(|stored| stored.finding.id.clone())
            .chain(self.decisions()?.into_keys())
            .collect())
    }

    pub fn scan(&self, request: &ScanRequest, work: &Work) -> Result<Scanned> {
        if [request.recent_days, request.base_days]
            .into_iter()
            .flatten()
            .any(|days| days.is_nan() || days <= 0.0)
        {
            return Err(Error::input("a window must be longer than nothing"));
        }
        let (thresholds, rules) = request.thresholds.with_rules(self.settings()?)?;
        let session = self.store().read(work)?;
        filters::check(&session, request)?;
        let mut found =
            Found { stored: session.findings()?, since: request.since, ..Found::default() };
        found.notes.extend(order::doubts(session.runs()?.iter().filter(|run| request.admits(run))));
        let judge = ScanConfig {
            thresholds: &thresholds,
            rules: &rules,
            known: &self.known_ids(&found.stored)?,
        };
        session.cancellable(work, || {
            [clickhouse::scan, benchmarks::scan, profiles::scan]
                .iter()
                .try_for_each(|scan| scan(&session, request, judge, &mut found, work))?;
            match request.signal {
                None | Some(Signal::Test) => {
                    test_results::scan(&session, request, judge, &mut found, work)
                }
                _ => Ok(()),
            }
        })?;
        drop(session);

        let (mut ids, mut muted) = (HashSet::new(), 0);
        for batch in &mut found.batches {
            let all = batch.findings.len();
            batch.findings.retain(|(finding, _)| !rules.mutes(finding));
            muted += all - batch.findings.len();
            batch.findings.retain(|(finding, _)| ids.insert(finding.id.clone()));
        }
        ids.extend(
            (found.carried.iter().chain(&found.in_part))
                .filter(|finding| found.covers(finding) && !rules.mutes(finding))
                .map(|finding| finding.id.clone()),
        );
        let mut findings = if let Some(until) = request.until {
            found.notes.push(format!(
                "This is how things stood at {}. Nothing was saved, and the inbox is as it was.",
                until.to_minute()
            ));
            found.unsaved(&self.store().read(work)?.runs()?)
        } else {
            work.doing("Saving findings");
            let mut saved = self.store().write(work, |session| found.save(session))?;
            found.notes.extend(found.taken_away(&saved));
            for own in &found.in_part {
                saved.iter_mut().filter(|one| one.id == own.id).for_each(|one| {
                    *one = Finding { group: one.group.clone(), ..own.clone() };
                });
            }
            saved
        };
        findings.retain(|finding| ids.contains(&finding.id));

        found
            .notes
            .extend((muted > 0).then(|| format!("Muted by a rule: {}.", count(muted, "finding"))));
        let recovered = findings.iter().filter(|finding| finding.recovered).count();
        let recovered =
            if recovered > 0 { format!(" Recovered since: {recovered}.") } else { String::new() };
        let summary = match found.searched.is_empty() {
            true => "There is no history to scan: import several runs of a branch first.".into(),
            false => format!(
                "Found {} in {}.{recovered}",
                count(findings.len(), "change"),
                found.searched.join(", ")
            ),
        };
        let decisions = self.decisions()?;
        let findings =
            findings.into_iter().map(|finding| TriagedFinding::new(finding, &decisions)).collect();
        Ok(Scanned { findings, summary, notes: found.notes, always_flaky: found.always_flaky })
    }
}
