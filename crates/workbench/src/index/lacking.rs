//! What the archive names and cannot give, so that the store lacks it.

use std::collections::{BTreeMap, BTreeSet};

use driftbook_archive::ContentId;
use driftbook_model::{Result, RunId, units::count};
use driftbook_store::Session;
use serde::{Deserialize, Serialize};

const KEY: &str = "lacking";
const MAX_NAMED: usize = 5;

#[derive(Default, Serialize, Deserialize)]
pub struct Lacking {
    /// Each with the name of its file.
    pub runs: BTreeMap<RunId, String>,
    /// By their entries, as are the next two.
    pub downloads: BTreeSet<ContentId>,
    pub facts: BTreeSet<ContentId>,
    pub unreadable: BTreeSet<ContentId>,
    pub causes: BTreeSet<String>,
}

impl Lacking {
    /// As indexing last found it, without the runs that have been imported again since.
    pub fn of(session: &Session) -> Result<Self> {
        let mut lacking: Self = session.state(KEY)?;
        if !lacking.runs.is_empty() {
            let stored = session.run_ids()?;
            lacking.runs.retain(|id, _| !stored.contains(id));
        }
        Ok(lacking)
    }

    pub(super) fn save(&self, session: &Session) -> Result<()> {
        session.set_state(KEY, self)
    }

    /// None where nothing is lacking.
    pub fn describe(&self) -> Option<String> {
        let sources: BTreeSet<_> = self.runs.values().map(String::as_str).collect();
        let more = if sources.len() > MAX_NAMED { " and more" } else { "" };
        let sources = Vec::from_iter(sources.into_iter().take(MAX_NAMED)).join(", ");
        let [runs, downloads, facts, unreadable] =
            [self.runs.len(), self.downloads.len(), self.facts.len(), self.unreadable.len()];
        let parts = [
            (runs, format!("{} (from {sources}{more})", count(runs, "run"))),
            (downloads, format!("{} of the mirror", count(downloads, "part"))),
            (facts, format!("{} of services or saved searches", count(facts, "answer"))),
            (
                unreadable,
                format!("whatever {} of the archive said", count(unreadable, "damaged record")),
            ),
        ];
        let parts: Vec<_> =
            parts.into_iter().filter(|(number, _)| *number > 0).map(|(_, words)| words).collect();
        (!parts.is_empty()).then(|| format!("lacks {}", parts.join(", ")))
    }

    pub(super) fn notice(&self) -> Option<String> {
        self.describe().map(|what| {
            format!("The history is not whole: the store {what}. `driftbook doctor` says why.")
        })
    }
}
