//! What each kind of search last read. Its findings are current for as long as that stays the same.

use std::collections::{BTreeMap, HashSet};

use driftbook_model::{Digest, Result, Signal};
use driftbook_store::Session;
use serde::{Deserialize, Serialize};

use crate::workspace::Workspace;

const KEY: &str = "searched";
/// Raise it when the same runs would give other findings, so that stored ones are searched again.
const METHOD_VERSION: &str = "2";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SearchKind {
    Benchmarks,
    Profiles,
    Tests,
    /// Scans of the tests of one job, or against another release.
    TestSelections,
    Comparisons,
}

impl SearchKind {
    const ALL: [Self; 5] =
        [Self::Benchmarks, Self::Profiles, Self::Tests, Self::TestSelections, Self::Comparisons];

    /// None for all of them.
    pub fn signal(self) -> Option<Signal> {
        match self {
            Self::Benchmarks => Some(Signal::Benchmark),
            Self::Profiles => Some(Signal::Profile),
            Self::Tests | Self::TestSelections => Some(Signal::Test),
            Self::Comparisons => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Digests {
    /// Of the runs and the settings.
    inputs: String,
    /// Of the decisions that no stored finding has. One that comes from a colleague may fit a finding under another id.
    loose_decisions: String,
}

/// The runs and the settings as one session saw them.
pub struct Searched(BTreeMap<SearchKind, String>);

fn loose_decisions(session: &Session, workspace: &Workspace) -> Result<String> {
    let (decisions, digest) = (workspace.decisions()?, Digest::of("loose decisions"));
    if decisions.is_empty() {
        return Ok(digest.id());
    }
    let stored: HashSet<_> = session.finding_ids()?.into_iter().collect();
    Ok(digest.and_all(decisions.keys().filter(|id| !stored.contains(*id))).id())
}

impl Searched {
    /// A kind that has no runs is left out.
    pub fn now(session: &Session, workspace: &Workspace) -> Result<Self> {
        let (runs, settings) = (session.input_digests()?, workspace.settings()?.search_digest()?);
        let digest = |kind: SearchKind| {
            let own =
                runs.iter().filter(|(signal, _)| kind.signal().is_none_or(|own| own == **signal));
            let own: Vec<_> = own.map(|(_, digest)| digest).collect();
            (!own.is_empty())
                .then(|| (kind, settings.clone().and(METHOD_VERSION).and_all(own).id()))
        };
        Ok(Self(SearchKind::ALL.into_iter().filter_map(digest).collect()))
    }

    pub fn inputs(&self, kind: SearchKind) -> Option<&str> {
        self.0.get(&kind).map(String::as_str)
    }

    /// The kinds whose stored findings are of other runs, settings or decisions than these.
    pub fn stale(&self, session: &Session, workspace: &Workspace) -> Result<Vec<SearchKind>> {
        let (last, loose) = (
            session.state::<BTreeMap<SearchKind, Digests>>(KEY)?,
            loose_decisions(session, workspace)?,
        );
        let is_stale = |kind: &SearchKind| {
            let last = last.get(kind);
            last.map(|last| &last.inputs) != self.0.get(kind)
                || last.is_some_and(|last| last.loose_decisions != loose)
        };
        Ok(SearchKind::ALL.into_iter().filter(is_stale).collect())
    }

    /// Lets `save` store the findings of these kinds, and notes that they are current.
    pub fn mark<T>(
        &self,
        kinds: &[SearchKind],
        session: &Session,
        workspace: &Workspace,
        save: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let was_loose = loose_decisions(session, workspace)?;
        let saved = save()?;
        let (mut last, loose) = (
            session.state::<BTreeMap<SearchKind, Digests>>(KEY)?,
            loose_decisions(session, workspace)?,
        );
        // What this search did to the decisions is no news to the other kinds.
        for digests in last.values_mut().filter(|digests| digests.loose_decisions == was_loose) {
            digests.loose_decisions.clone_from(&loose);
        }
        last.retain(|kind, _| !kinds.contains(kind));
        let marked = self.0.iter().filter(|(kind, _)| kinds.contains(kind));
        last.extend(marked.map(|(kind, inputs)| {
            (*kind, Digests { inputs: inputs.clone(), loose_decisions: loose.clone() })
        }));
        session.set_state(KEY, &last)?;
        session.remember_input_digests().map(|()| saved)
    }

    /// Takes the stored findings as they are.
    pub(super) fn mark_all(session: &Session, workspace: &Workspace) -> Result<()> {
        Self::now(session, workspace)?.mark(&SearchKind::ALL, session, workspace, || Ok(()))
    }

    /// Makes every kind stale that has runs, or had some.
    pub(super) fn forget(session: &Session) -> Result<()> {
        let unknown = Digests { inputs: String::new(), loose_decisions: String::new() };
        session.set_state(KEY, &BTreeMap::from(SearchKind::ALL.map(|kind| (kind, &unknown))))
    }
}
