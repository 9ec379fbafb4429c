//! Findings as events, with what the store, the decisions and git add.

use std::collections::HashMap;

use driftbook_analysis::events::{self, Context, EventIds, Found, WithoutGit};
use driftbook_model::{Bisection, Event, Result, RunInfo};
use driftbook_store::{Session, StoredFinding};

use crate::{Workbench, ranges::Ranges};

/// The key in the store's state of the event that each finding was last in.
const EVENT_IDS: &str = "event ids";

pub(crate) fn found(stored: &[StoredFinding]) -> Vec<Found<'_>> {
    stored.iter().map(|stored| (&stored.finding, stored.scope.is_of_history())).collect()
}

/// The kind of record that holds a [`Bisection`], and the start of its owner's name.
pub(crate) const BISECTION_RECORD: &str = "bisection";

pub(crate) fn bisections(session: &Session) -> Result<Vec<Bisection>> {
    Ok(session.records(BISECTION_RECORD, None)?.into_iter().map(|(_, own)| own).collect())
}

pub(crate) fn earlier_ids(session: &Session) -> Result<EventIds> {
    session.state(EVENT_IDS)
}

/// Notes each stored finding's event, so that the event keeps its id when more runs move its start.
pub(crate) fn remember_ids(session: &Session, findings: &[Found], runs: &[RunInfo]) -> Result<()> {
    let earlier_ids = &earlier_ids(session)?;
    let context = Context { runs, git: &WithoutGit, decisions: &Default::default(), earlier_ids };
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
        let git = &Ranges::of(findings, self.workspace.root(), &self.ranges);
        let mut events = events::events(findings, Context { runs, git, decisions, earlier_ids });
        let (known, by_id) = (
            self.annotations()?,
            HashMap::<_, _>::from_iter(findings.iter().map(|(own, _)| (&own.id, *own))),
        );
        for event in &mut events {
            let own: Vec<_> =
                event.findings.iter().filter_map(|id| by_id.get(id).copied()).collect();
            known.assign(event, own.into_iter());
        }
        Ok(events)
    }
}
