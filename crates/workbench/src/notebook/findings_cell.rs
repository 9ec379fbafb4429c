//! What a findings cell shows: the findings that it names, or the events that its options pick.

use std::collections::HashMap;

use driftbook_model::{
    Error, ErrorKind, Event, EventSection, Result, Severity, Signal, Time, TriageState,
    units::count,
};
use driftbook_notebook::{Cell, FindingRef};
use serde::de::DeserializeOwned;

use super::{Shown, reading::Reading};
use crate::{EventPage, TriagedFinding};

const DEFAULT_LIMIT: usize = 10;
/// Of those behind a table of events.
const MAX_FINDINGS: usize = 50;
const FILTERS: [&str; 7] = ["section", "signal", "severity", "state", "since", "owner", "match"];

/// An empty list takes any.
struct Filter {
    sections: Vec<EventSection>,
    signals: Vec<Signal>,
    severities: Vec<Severity>,
    states: Vec<TriageState>,
    since: Option<Time>,
    owner: Option<String>,
    words: Vec<String>,
}

/// The values of an option, which has commas between them.
fn chosen<T: DeserializeOwned>(cell: &Cell, key: &str, choices: &str) -> Result<Vec<T>> {
    let read = |word: &str| {
        serde_json::from_value(word.trim().to_lowercase().replace('-', "_").into()).map_err(|_| {
            Error::input(format!("there is no {key} \"{word}\""))
                .help(format!("there are {choices}"))
        })
    };
    let text = cell.option(key).filter(|text| *text != "all").unwrap_or_default();
    text.split(',').filter(|word| !word.is_empty()).map(read).collect()
}

fn allows<T: PartialEq>(wanted: &[T], own: T) -> bool {
    wanted.is_empty() || wanted.contains(&own)
}

impl Filter {
    fn of(cell: &Cell) -> Result<Self> {
        let since = cell.option("since").map(Time::read_start).transpose();
        let words = cell.option("match").unwrap_or_default().split_whitespace();
        Ok(Self {
            sections: chosen(
                cell,
                "section",
                "attention, machine, unconfirmed, improvement and over",
            )?,
            signals: chosen(cell, "signal", "benchmark, profile and test")?,
            severities: chosen(cell, "severity", "info, warning and critical")?,
            states: chosen(
                cell,
                "state",
                "open, acknowledged, expected, false-alarm, fixed and all",
            )?,
            since: since.map_err(|error| error.within("since"))?,
            owner: cell.option("owner").filter(|own| !own.is_empty()).map(String::from),
            words: words.map(str::to_lowercase).collect(),
        })
    }

    fn keeps(&self, event: &Event, triaged: &TriagedFinding) -> bool {
        let TriagedFinding { finding, triage, .. } = triaged;
        let tags = finding.tags.iter().map(|(key, value)| format!(" {key}={value}"));
        let text = format!("{} {}{}", finding.subject, finding.metric, tags.collect::<String>());
        allows(&self.sections, event.section)
            && allows(&self.signals, finding.signal)
            && allows(&self.states, *triage)
            && self.severities.iter().min().is_none_or(|least| finding.severity >= *least)
            && self.since.is_none_or(|since| finding.at.time >= since)
            && self.owner.as_ref().is_none_or(|owner| triaged.belongs_to(owner))
            && self.words.iter().all(|word| text.to_lowercase().contains(word))
    }

    /// As ` (signal test, since 2026-05-11)`.
    fn in_words(&self, cell: &Cell) -> String {
        let part = |key: &&str| match self.since {
            Some(since) if *key == "since" => Some(format!("since {}", since.day())),
            _ => Some(format!(
                "{key} {}",
                cell.option(key).filter(|own| !own.is_empty())?.replace(',', " or ")
            )),
        };
        let parts: Vec<_> = FILTERS.iter().filter_map(part).collect();
        if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) }
    }
}

fn refer(id: &String) -> FindingRef {
    FindingRef { id: id.to_owned(), note: String::new() }
}

impl Reading<'_> {
    /// A cell may name an event, which stands for its findings. `cell` has its parameters' values.
    pub(super) fn findings(&self, cell: &Cell, named: &[FindingRef]) -> Result<Shown> {
        let (filter, limit) = (Filter::of(cell)?, cell.limit()?.unwrap_or(DEFAULT_LIMIT));
        let inbox = self.workbench.listing(self.work)?;
        let by_id: HashMap<_, _> =
            inbox.findings.iter().map(|own| (&own.finding.finding.id, own)).collect();
        let only_open = named.is_empty() && cell.option("state").is_none();
        let kept = |event: &Event| -> Vec<_> {
            let is_kept = |id: &&String| {
                let listed = by_id.get(id).filter(|listed| !(only_open && listed.closed));
                listed.is_some_and(|listed| filter.keeps(event, &listed.finding))
            };
            event.findings.iter().filter(is_kept).map(refer).collect()
        };
        let (mut wanted, mut events, mut open, mut caption) = (Vec::new(), Vec::new(), None, None);
        if named.is_empty() {
            let all = inbox.events.iter().map(|event| (event, kept(event)));
            let all: Vec<_> = all.filter(|(_, kept)| !kept.is_empty()).collect();
            let total = all.iter().map(|(_, kept)| kept.len()).sum();
            let cut = (all.len() > limit).then(|| format!(" These are the first {limit}."));
            open = Some(total);
            caption = Some(format!(
                "{}, with {}{}.{}",
                count(all.len(), "event"),
                count(total, if only_open { "open finding" } else { "finding" }),
                filter.in_words(cell),
                cut.unwrap_or_default()
            ));
            // Every event gets its worst finding in before any gets its second.
            let mut ranked = Vec::new();
            for (event, kept) in all.into_iter().take(limit) {
                events.push(event.clone());
                ranked.extend(kept.into_iter().enumerate());
            }
            ranked.sort_by_key(|(rank, _)| *rank);
            wanted.extend(ranked.into_iter().take(MAX_FINDINGS).map(|(_, own)| own));
        }
        for reference in named {
            match inbox.event(&reference.id) {
                Ok(Some(page)) => wanted.extend(kept(&page.event).into_iter().take(limit)),
                Ok(None) | Err(_) => wanted.push(reference.clone()),
            }
        }
        let session = self.workbench.current_findings(self.work)?;
        let (mut findings, mut missing) = (Vec::new(), Vec::new());
        for reference in wanted {
            match self.workbench.finding_in(&session, &reference.id) {
                Ok(found) => findings.push(found),
                Err(error) if error.kind == ErrorKind::Input => missing.push(reference),
                Err(error) => return Err(error),
            }
        }
        if !named.is_empty() {
            let pages = EventPage::all(&inbox.events, findings.iter().map(|own| &own.finding));
            events.extend(pages.into_iter().map(|page| page.event));
        }
        Ok(Shown::Findings { findings, missing, open, events, caption })
    }
}
