//! What the last scan of each signal said, so that a signal with nothing new is not searched again.

use std::collections::{BTreeMap, BTreeSet};

use driftbook_analysis::Earlier;
use driftbook_model::{Digest, Finding, Result, RunInfo, Signal};
use driftbook_store::{Session, StoredFinding};
use serde::{Deserialize, Serialize};

use super::{AlwaysFlaky, ScanRequest};
use crate::index::{SearchKind, Searched};

const KEY: &str = "last scans";

/// All that a search gives, besides the findings themselves.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Summary {
    /// Of the findings that the request covers.
    pub ids: Vec<String>,
    /// As `12 tests`.
    pub searched: Vec<String>,
    /// Some series had enough runs to show a change.
    pub is_any_searched: bool,
    pub notes: Vec<String>,
    pub always_flaky: Vec<AlwaysFlaky>,
    /// How many findings a rule has muted.
    pub muted: usize,
}

impl Summary {
    pub fn add(&mut self, other: Self) {
        self.ids.extend(other.ids);
        self.searched.extend(other.searched);
        self.is_any_searched |= other.is_any_searched;
        self.notes.extend(other.notes);
        self.always_flaky.extend(other.always_flaky);
        self.muted += other.muted;
    }
}

#[derive(Serialize, Deserialize)]
struct LastScan {
    inputs: String,
    /// Of the signal's findings, as it left them.
    stored: String,
    summary: Summary,
}

fn stored_digest<'a>(signal: Signal, stored: impl Iterator<Item = &'a Finding>) -> String {
    let mut ids = Vec::from_iter(stored.filter(|own| own.signal == signal).map(|own| &own.id));
    ids.sort();
    Digest::of("stored findings").and_all(ids).id()
}

/// For each signal that a request searches whole, a digest of all that its search depends on.
#[derive(Default)]
pub(super) struct Inputs(BTreeMap<Signal, String>);

impl Inputs {
    pub fn of(
        request: &ScanRequest,
        searched: &Searched,
        runs: &[RunInfo],
        decided: &[Earlier],
    ) -> Self {
        let options = (request.recent_days, request.base_days, request.thresholds, decided);
        let options = Digest::of("scan").and(format!("{options:?}"));
        let digest = |kind: SearchKind| {
            let signal = kind.signal()?;
            // Commits that have no run can still move those that have.
            let own = runs.iter().filter(|run| run.signal == signal);
            let order = format!("{:?}", Vec::from_iter(own.map(|run| run.position)));
            Some((
                signal,
                options.clone().and(searched.inputs(kind).unwrap_or_default()).and(order).id(),
            ))
        };
        Self(request.completes().into_iter().filter_map(digest).collect())
    }

    /// What the last scans said of the signals that have nothing new. `stale` kinds have to be searched anyway.
    pub fn unchanged(
        &self,
        session: &Session,
        stored: &[StoredFinding],
        stale: &[SearchKind],
    ) -> Result<BTreeMap<Signal, Summary>> {
        let stale: BTreeSet<_> = (stale.iter())
            .filter(|kind| **kind != SearchKind::TestSelections)
            .filter_map(|kind| kind.signal())
            .collect();
        let mut last = session.state::<BTreeMap<Signal, LastScan>>(KEY)?;
        last.retain(|signal, last| {
            !stale.contains(signal)
                && self.0.get(signal) == Some(&last.inputs)
                && last.stored == stored_digest(*signal, stored.iter().map(|own| &own.finding))
        });
        Ok(last.into_iter().map(|(signal, last)| (signal, last.summary)).collect())
    }

    /// Call it once the findings of these searches are saved. A search of some runs only makes it forget.
    pub fn remember(
        &self,
        session: &Session,
        stored: &[Finding],
        summaries: &BTreeMap<Signal, Summary>,
    ) -> Result<()> {
        let mut last = session.state::<BTreeMap<Signal, LastScan>>(KEY)?;
        last.retain(|signal, _| !summaries.contains_key(signal));
        last.extend(summaries.iter().filter_map(|(signal, summary)| {
            let (inputs, stored) =
                (self.0.get(signal)?.clone(), stored_digest(*signal, stored.iter()));
            Some((*signal, LastScan { inputs, stored, summary: summary.clone() }))
        }));
        session.set_state(KEY, &last)
    }
}
