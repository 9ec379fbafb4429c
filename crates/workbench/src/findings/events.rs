//! One event: its page, its report, and deciding on it.

use std::collections::HashMap;

use driftbook_model::{Error, Event, Finding, Remedy, Result, Triage, Work, units::count};
use driftbook_notebook::Report;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Inbox, check_link};
use crate::{Workbench, triaged::TriagedFinding};

/// An event, with its findings in the order of their ids there.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct EventPage {
    pub event: Event,
    pub findings: Vec<TriagedFinding>,
}

/// What a decision on some events did.
#[derive(Clone, Debug, Serialize, TS)]
pub struct EventsDecided {
    /// As they are now.
    pub events: Vec<Event>,
    /// Those that the decision changed.
    pub findings: Vec<TriagedFinding>,
    /// Those that keep an earlier decision.
    pub kept: Vec<TriagedFinding>,
    /// `Marked 6 findings as expected. 1 keeps its earlier decision.`
    pub summary: String,
}

impl EventPage {
    /// Each event with those of its findings that are given. An event with none of them is left out.
    pub fn all<'a>(
        events: &[Event],
        findings: impl IntoIterator<Item = &'a TriagedFinding>,
    ) -> Vec<Self> {
        let by_id: HashMap<_, _> = findings.into_iter().map(|one| (&one.finding.id, one)).collect();
        let pages = events.iter().map(|event| Self {
            findings: event
                .findings
                .iter()
                .filter_map(|id| by_id.get(id).copied())
                .cloned()
                .collect(),
            event: event.clone(),
        });
        pages.filter(|page| !page.findings.is_empty()).collect()
    }

    /// The event, and a table of what moved.
    pub fn report(&self, report: &mut Report) {
        let findings = self.findings.iter().map(|one| (&one.finding, one.triage));
        report.event(&self.event, &Vec::from_iter(findings));
    }
}

impl Inbox {
    /// The event whose id starts so. It is an error if another event's or a finding's id does too.
    pub fn event(&self, id: &str) -> Result<Option<EventPage>> {
        let events = self.events.iter().filter(|event| event.id.starts_with(id));
        let events: Vec<_> = events.cloned().collect();
        let findings = || self.findings.iter().map(|listed| &listed.finding);
        if events.len() > 1
            || !events.is_empty() && findings().any(|one| one.finding.id.starts_with(id))
        {
            let message = format!("more than one finding's or event's id starts with \"{id}\"");
            return Err(Error::input(message).help("give more of the id"));
        }
        Ok(EventPage::all(&events, findings()).pop())
    }

    fn known_event(&self, id: &str) -> Result<EventPage> {
        self.event(id)?.ok_or_else(|| {
            Error::input(format!("event {id} is not in this store")).help(Remedy::ListEvents)
        })
    }
}

impl Workbench {
    /// `id` may be cut short, as long as it fits one event alone.
    pub fn event(&self, id: &str, work: &Work) -> Result<EventPage> {
        self.listing(work)?.known_event(id)
    }

    /// Ready to paste into a review: the event, and the evidence of its worst finding.
    pub fn event_markdown(&self, id: &str, work: &Work) -> Result<String> {
        let (page, mut report) = (self.event(id, work)?, Report::short());
        page.report(&mut report);
        page.findings.iter().take(1).for_each(|one| report.finding(&one.finding, &one.decision()));
        Ok(report.into_text())
    }

    /// Decides on what each event covers, or on nothing if one is not found.
    pub fn triage_events(
        &self,
        ids: &[String],
        triage: &Triage,
        work: &Work,
    ) -> Result<EventsDecided> {
        check_link(&triage.link)?;
        let inbox = self.listing(work)?;
        let mut pages = Vec::<EventPage>::new();
        for id in ids {
            let page = inbox.known_event(id)?;
            if pages.iter().all(|other| other.event.id != page.event.id) {
                pages.push(page);
            }
        }
        let (mut decided, mut kept) = (Vec::new(), Vec::new());
        for page in &pages {
            let findings: Vec<Finding> =
                page.findings.iter().map(|one| one.finding.clone()).collect();
            let covered = self.workspace.decide_event(&page.event.id, &findings, triage)?;
            for finding in findings {
                if covered.contains(&finding.id) { &mut decided } else { &mut kept }.push(finding);
            }
        }
        let known = self.annotations()?;
        let [findings, kept]: [Vec<_>; 2] = [decided, kept].map(|findings| {
            findings.into_iter().map(|finding| TriagedFinding::new(finding, &known)).collect()
        });
        let others = match kept.len() {
            0 => String::new(),
            1 => " 1 keeps its earlier decision.".into(),
            kept => format!(" {kept} keep their earlier decisions."),
        };
        let (number, state) = (count(findings.len(), "finding"), triage.state.words());
        let mut events = self.listing(work)?.events;
        events.retain(|event| pages.iter().any(|page| page.event.id == event.id));
        let summary = format!("Marked {number} as {state}.{others}");
        Ok(EventsDecided { events, findings, kept, summary })
    }
}
