//! What a search has found, and what that does to the stored findings.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    mem,
};

use driftbook_analysis::{Earlier, EarlierFindings, Rules, regroup};
use driftbook_model::{Chart, Finding, Result, RunInfo, Scope, Signal, Time, units::count};
use driftbook_store::{Session, StoredFinding};

use super::remembered::{Inputs, Summary};
use crate::{events, index::Transaction};

#[derive(Default)]
pub(super) struct Found {
    pub stored: Vec<StoredFinding>,
    pub earlier: EarlierFindings,
    pub since: Option<Time>,
    pub batches: Vec<(Scope, Vec<(Finding, Chart)>)>,
    /// Earlier findings that stay though they were not made again, and the ids of those that go.
    pub carried: Vec<Finding>,
    pub removed: Vec<String>,
    /// As a scan of some runs sees them. The inbox keeps what the scan of all runs made of them.
    pub in_part: Vec<Finding>,
    /// Of the search that is going on, and in the end of all of them.
    pub summary: Summary,
    /// Of each signal that was searched, and not only remembered.
    pub fresh: BTreeMap<Signal, Summary>,
    pub inputs: Inputs,
    /// No run of tests has the tags that were given for the base.
    pub lacks_base: bool,
}

/// The stored findings and the decisions, whose ids new findings take over.
pub(crate) fn earlier_findings(
    stored: &[StoredFinding],
    decided: impl IntoIterator<Item = Earlier>,
) -> EarlierFindings {
    let of_history = stored.iter().filter(|stored| stored.scope.is_of_history());
    let earlier = of_history.map(|StoredFinding { finding, .. }| Earlier {
        id: finding.id.clone(),
        change: Some((finding.change_key(), finding.at.time)),
        start: None,
        is_decided: false,
    });
    earlier.chain(decided).collect()
}

/// Brings the groups of all stored findings up to date, and gives the findings, worst first.
pub(crate) fn regroup_stored(session: &Session) -> Result<Vec<Finding>> {
    let stored = session.findings()?;
    let mut findings: Vec<_> = stored.iter().map(|stored| stored.finding.clone()).collect();
    let runs = if findings.is_empty() { Vec::new() } else { session.runs()? };
    regroup(&mut findings, &runs);
    let changed = findings.iter().zip(&stored).filter(|(new, old)| **new != old.finding);
    session.update_findings(&changed.map(|(new, _)| new).collect::<Vec<_>>())?;
    events::remember_ids(session, &events::found(&stored), &runs)?;
    Ok(findings)
}

/// The ids of the findings in each scope of tests.
fn of_tests<'a>(
    findings: impl Iterator<Item = (&'a Scope, &'a String)>,
) -> BTreeMap<&'a Scope, BTreeSet<&'a String>> {
    let mut ids = BTreeMap::<_, BTreeSet<_>>::new();
    for (scope, id) in findings.filter(|(scope, _)| matches!(scope, Scope::Tests { .. })) {
        ids.entry(scope).or_default().insert(id);
    }
    ids
}

impl Found {
    pub fn covers(&self, finding: &Finding) -> bool {
        self.since.is_none_or(|since| finding.at.time >= since)
    }

    /// These stored findings go, unless they are made again or lie before what was asked for.
    pub fn replace(&mut self, is_own: impl Fn(&StoredFinding) -> bool) {
        let own =
            self.stored.iter().filter(|stored| is_own(stored) && self.covers(&stored.finding));
        let own: Vec<_> = own.map(|stored| stored.finding.id.clone()).collect();
        self.removed.extend(own);
    }

    /// Takes out the findings that the scope `whole` has stored.
    pub fn narrowed(&mut self, whole: &Scope, findings: &mut Vec<(Finding, Chart)>) {
        let of_whole = self.stored.iter().filter(|stored| stored.scope == *whole);
        let ids: HashSet<_> = of_whole.map(|stored| &stored.finding.id).collect();
        let taken = findings.extract_if(.., |(finding, _)| ids.contains(&finding.id));
        self.in_part.extend(taken.map(|(finding, _)| finding));
    }

    pub fn add(&mut self, scope: Scope, mut findings: Vec<(Finding, Chart)>) {
        findings.retain(|(finding, _)| self.covers(finding));
        self.batches.push((scope, findings));
    }

    /// Runs one search, takes out what is muted or made twice, and gives what it said.
    pub fn summarised(
        &mut self,
        rules: &Rules,
        search: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Summary> {
        let (batches, carried, in_part) =
            (self.batches.len(), self.carried.len(), self.in_part.len());
        search(self)?;
        let (mut summary, mut ids) = (mem::take(&mut self.summary), BTreeSet::new());
        for (_, findings) in &mut self.batches[batches..] {
            summary.muted += findings.extract_if(.., |(finding, _)| rules.mutes(finding)).count();
            findings.retain(|(finding, _)| ids.insert(finding.id.clone()));
        }
        let others = self.carried[carried..].iter().chain(&self.in_part[in_part..]);
        ids.extend(
            others.filter(|own| self.covers(own) && !rules.mutes(own)).map(|own| own.id.clone()),
        );
        Ok(Summary { ids: ids.into_iter().collect(), ..summary })
    }

    /// Whether saving it would change nothing.
    pub fn is_known(&self) -> bool {
        self.fresh.is_empty() && self.batches.is_empty() && self.removed.is_empty()
    }

    /// Gives all stored findings, worst first.
    pub fn save(&self, transaction: &mut Transaction) -> Result<Vec<Finding>> {
        let session = transaction.session;
        session.remove_findings(&self.removed.iter().collect::<Vec<_>>())?;
        session.update_findings(&self.carried.iter().collect::<Vec<_>>())?;
        self.batches
            .iter()
            .try_for_each(|(scope, findings)| session.add_findings(scope, findings))?;
        let findings = regroup_stored(session)?;
        self.inputs.remember(session, &findings, &self.fresh)?;

        // A test's finding stays when its runs have left the windows, so no later search could make it again.
        let removed: HashSet<_> = self.removed.iter().collect();
        let old = || self.stored.iter().map(|stored| (&stored.scope, &stored.finding.id));
        let made = self
            .batches
            .iter()
            .flat_map(|(scope, own)| own.iter().map(move |(finding, _)| (scope, &finding.id)));
        let (before, after) =
            (of_tests(old()), of_tests(old().filter(|(_, id)| !removed.contains(id)).chain(made)));
        for scope in BTreeSet::from_iter(before.keys().chain(after.keys())) {
            if before.get(scope) != after.get(scope) {
                transaction.archive_findings(scope)?;
            }
        }
        Ok(findings)
    }

    /// A note on the findings that were stored, and are no longer.
    pub fn taken_away(&self, saved: &[Finding]) -> Option<String> {
        let ids: HashSet<_> = saved.iter().map(|finding| &finding.id).collect();
        let gone = self.stored.iter().filter(|stored| !ids.contains(&stored.finding.id)).count();
        (gone > 0).then(|| {
            format!(
                "Taken out of the inbox, until a scan finds the same again: {}.",
                count(gone, "finding")
            )
        })
    }

    /// Only what this scan made, worst first. What is stored knows of later runs.
    pub fn unsaved(&self, runs: &[RunInfo]) -> Vec<Finding> {
        let made = self.batches.iter().flat_map(|(_, findings)| findings);
        let mut findings: Vec<_> = made.map(|(finding, _)| finding.clone()).collect();
        findings.sort_by(Finding::worst_first);
        regroup(&mut findings, runs);
        findings
    }
}
