//! The inbox.

mod events;
mod notes;

use std::collections::HashMap;

use driftbook_analysis::events::join_bisections;
use driftbook_model::{Chart, Error, ErrorKind, Event, Finding, Remedy, Result, Triage, Work};
use driftbook_notebook::Report;
use driftbook_store::{Session, StoredFinding};
pub use events::{EventPage, EventsDecided};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Workbench,
    events::{bisections, earlier_ids, found},
    index::{SearchKind, Searched},
    triaged::TriagedFinding,
};

#[derive(Clone, Debug, Serialize, TS)]
pub struct ListedFinding {
    pub finding: TriagedFinding,
    /// Whether triage has taken it out of the inbox.
    pub closed: bool,
    pub spark: Vec<f64>,
    /// A scan found it, and no comparison of two sides.
    pub is_of_history: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ChartedFinding {
    pub finding: TriagedFinding,
    pub chart: Chart,
}

/// The events, their findings, and what their reader should know first.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Inbox {
    /// In the order of their sections, and there what is recent and still costs most comes first.
    pub events: Vec<Event>,
    pub findings: Vec<ListedFinding>,
    /// That runs are lacking, or that the findings are of older runs, and why.
    pub notes: Vec<String>,
}

pub(crate) fn check_link(link: &Option<String>) -> Result<()> {
    let is_address = |link: &str| link.starts_with("https://") || link.starts_with("http://");
    match link {
        Some(link) if !link.is_empty() && !is_address(link) => {
            Err(Error::input("the link is not a web address")
                .help("it starts with https://; anything else can go in the note"))
        }
        _ => Ok(()),
    }
}

impl Workbench {
    fn stale_searches(&self, session: &Session) -> Result<Vec<SearchKind>> {
        Searched::now(session, &self.workspace)?.stale(session, &self.workspace)
    }

    fn refresh(&self, work: &Work) -> Result<()> {
        // The window asks from several places at once, and only the first need search.
        let _turn = self.workspace.take_turn("search", work)?;
        let stale = self.stale_searches(&self.index.read(work)?)?;
        self.refresh_scans(&stale, work)?;
        if stale.contains(&SearchKind::Comparisons) {
            self.refresh_comparisons(work)
        } else {
            Ok(())
        }
    }

    /// The store, once whatever has changed has been searched again. Where that fails, a notice says why.
    pub(crate) fn current_findings(&self, work: &Work) -> Result<Session> {
        let session = self.index.read(work)?;
        if self.stale_searches(&session)?.is_empty() {
            return Ok(session);
        }
        drop(session);
        match self.refresh(work) {
        Err(error) if error.kind == ErrorKind::Cancelled => return Err(error),
        Err(error) => self.index.notice(format!(
            "These findings may be out of date. Runs or settings have changed, and searching again failed: {error}"
        )),
        Ok(()) => (),
    }
        self.index.read(work)
    }

    pub fn inbox(&self, work: &Work) -> Result<Inbox> {
        let listing = self.listing(work)?;
        Ok(Inbox { notes: self.index.take_notices(), ..listing })
    }

    /// The inbox without its notes, which stay for whoever shows them.
    pub(crate) fn listing(&self, work: &Work) -> Result<Inbox> {
        let session = self.current_findings(work)?;
        let (stored, ids) = (self.unmuted(&session)?, earlier_ids(&session)?);
        let runs = if stored.is_empty() { Vec::new() } else { session.runs()? };
        let bisections = bisections(&session)?;
        drop(session);
        let mut events = self.events_of(&found(&stored), &runs, &ids)?;
        join_bisections(&mut events, &found(&stored), &bisections);
        Ok(Inbox { events, findings: self.listed(stored)?, notes: Vec::new() })
    }

    /// Every finding that no rule mutes, worst first. What has changed since the last search is searched first.
    pub fn findings(&self, work: &Work) -> Result<Vec<ListedFinding>> {
        self.listed(self.unmuted(&self.current_findings(work)?)?)
    }

    fn unmuted(&self, session: &Session) -> Result<Vec<StoredFinding>> {
        let (mut stored, rules) = (session.findings()?, self.workspace.settings()?.rules);
        stored.retain(|stored| !rules.mutes(&stored.finding));
        Ok(stored)
    }

    fn listed(&self, stored: Vec<StoredFinding>) -> Result<Vec<ListedFinding>> {
        let known = self.annotations()?;
        let listed = stored.into_iter().map(|stored| {
            let finding = TriagedFinding::new(stored.finding, &known);
            ListedFinding {
                closed: finding.triage.is_closed(),
                finding,
                spark: stored.spark,
                is_of_history: stored.scope.is_of_history(),
            }
        });
        Ok(listed.collect())
    }

    /// `id` may be cut short, as long as it fits one finding alone.
    pub fn finding(&self, id: &str, work: &Work) -> Result<ChartedFinding> {
        self.finding_in(&self.current_findings(work)?, id)
    }

    pub(crate) fn finding_in(&self, session: &Session, id: &str) -> Result<ChartedFinding> {
        let mut matches = session.findings_starting(id)?;
        let Some((finding, chart)) = matches.pop() else {
            let help = Remedy::ListFindings;
            return Err(Error::input(format!("finding {id} is not in this store")).help(help));
        };
        if id.is_empty() || !matches.is_empty() {
            let message = format!("more than one finding's id starts with \"{id}\"");
            return Err(Error::input(message).help("give more of the id"));
        }
        Ok(ChartedFinding { finding: TriagedFinding::new(finding, &self.annotations()?), chart })
    }

    /// Ready to paste into a review.
    pub fn finding_markdown(&self, id: &str, work: &Work) -> Result<String> {
        let found = self.finding(id, work)?.finding;
        let mut report = Report::short();
        report.finding(&found.finding, &found.decision());
        Ok(report.into_text())
    }

    /// The findings at the same commits as this one, itself first.
    pub fn companions(&self, id: &str, work: &Work) -> Result<Vec<Finding>> {
        let own = self.finding(id, work)?.finding.finding;
        let others = self.findings(work)?.into_iter().map(|listed| listed.finding.finding);
        let others: Vec<_> =
            others.filter(|other| other.group == own.group && other.id != own.id).collect();
        Ok([own].into_iter().chain(others).collect())
    }

    /// Decides on all of them, or on none if one is not found.
    pub fn triage(
        &self,
        ids: &[String],
        triage: &Triage,
        work: &Work,
    ) -> Result<Vec<TriagedFinding>> {
        check_link(&triage.link)?;
        let stored = self.current_findings(work)?.findings()?;
        let by_id: HashMap<_, _> =
            stored.iter().map(|stored| (&stored.finding.id, &stored.finding)).collect();
        let find = |id: &String| {
            by_id.get(id).map_or_else(
                || Ok(self.finding(id, work)?.finding.finding),
                |finding| Ok((*finding).clone()),
            )
        };
        let findings = ids.iter().map(find).collect::<Result<Vec<_>>>()?;
        self.workspace.decide(&findings, triage)?;
        let known = self.annotations()?;
        Ok(findings.into_iter().map(|finding| TriagedFinding::new(finding, &known)).collect())
    }
}
