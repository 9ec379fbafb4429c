//! Findings as events, with what the store, the decisions and git add.

use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use driftbook_analysis::events::{self, Context, EventIds, Found};
use driftbook_git::Repository;
use driftbook_model::{CommitRange, Event, RangeChanges, Result, RunInfo, is_hash};
use driftbook_store::{Session, StoredFinding};

use crate::Workbench;

/// The key in the store's state of the event that each finding was last in.
const EVENT_IDS: &str = "event ids";

/// What git has said of ranges, by their full hashes. That never changes.
#[derive(Clone, Default)]
pub(crate) struct KnownRanges(Arc<Mutex<HashMap<[String; 2], RangeChanges>>>);

/// The repository that has some findings' commits.
struct Checkout {
    repository: Repository,
    web: Option<String>,
    full_hashes: HashMap<String, String>,
}

impl Checkout {
    /// The one around the current folder, or else the one around the workspace.
    fn of(findings: &[Found], root: &Path) -> Option<Self> {
        let ranges = findings.iter().filter_map(|(finding, _)| finding.at.range.as_ref());
        let ends = ranges.flat_map(|range| [range.from.as_str(), range.to.as_str()]);
        let hashes = Vec::from_iter(ends.filter(|end| is_hash(end)).collect::<BTreeSet<_>>());
        [Path::new("."), root].into_iter().filter(|_| !hashes.is_empty()).find_map(|folder| {
            let repository = Repository::around(folder);
            let found = hashes.iter().zip(repository.full_hashes(&hashes));
            let full_hashes: HashMap<_, _> =
                found.filter_map(|(hash, full)| Some(((*hash).to_owned(), full?))).collect();
            (!full_hashes.is_empty()).then(|| Self {
                web: repository.web_address(),
                repository,
                full_hashes,
            })
        })
    }

    fn changes(&self, range: &CommitRange, known: &KnownRanges) -> Option<RangeChanges> {
        let ends = [self.full_hashes.get(&range.from)?, self.full_hashes.get(&range.to)?];
        let (key, [from, to]) = (ends.map(String::clone), ends);
        let mut known = known.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.contains_key(&key) {
            known.insert(key.clone(), self.repository.changes(from, to, self.web.as_deref())?);
        }
        known.get(&key).cloned()
    }
}

pub(crate) fn found(stored: &[StoredFinding]) -> Vec<Found<'_>> {
    stored.iter().map(|stored| (&stored.finding, stored.scope.is_of_history())).collect()
}

pub(crate) fn earlier_ids(session: &Session) -> Result<EventIds> {
    session.state(EVENT_IDS)
}

/// Notes each stored finding's event, so that the event keeps its id when more runs move its start.
pub(crate) fn remember_ids(session: &Session, findings: &[Found], runs: &[RunInfo]) -> Result<()> {
    let earlier_ids = &earlier_ids(session)?;
    let context = Context { runs, git: &|_| None, decisions: &Default::default(), earlier_ids };
    let mut ids = EventIds::new();
    for Event { id, findings, .. } in events::events(findings, context) {
        ids.extend(findings.into_iter().map(|finding| (finding, id.clone())));
    }
    if ids == *earlier_ids { Ok(()) } else { session.set_state(EVENT_IDS, &ids) }
}

impl Workbench {
    pub(crate) fn events_of(
        &self,
        findings: &[Found],
        runs: &[RunInfo],
        earlier_ids: &EventIds,
    ) -> Result<Vec<Event>> {
        let decisions = &self.workspace.decisions_in_full()?;
        let checkout = Checkout::of(findings, self.workspace.root());
        let git = &|range: &CommitRange| checkout.as_ref()?.changes(range, &self.ranges);
        Ok(events::events(findings, Context { runs, git, decisions, earlier_ids }))
    }
}
