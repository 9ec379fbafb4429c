use driftbook_model::{Finding, Severity, Triage, TriageState};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::workspace::Decisions;

/// A finding, and what people decided about it.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct TriagedFinding {
    #[serde(flatten)]
    pub finding: Finding,
    pub triage: TriageState,
    pub triage_note: Option<String>,
    pub triage_link: Option<String>,
}

impl TriagedFinding {
    pub(crate) fn new(finding: Finding, decisions: &Decisions) -> Self {
        let Triage { state, note, link } = decisions.get(&finding.id).cloned().unwrap_or_default();
        Self { finding, triage: state, triage_note: note, triage_link: link }
    }

    pub fn decision(&self) -> Triage {
        Triage {
            state: self.triage,
            note: self.triage_note.clone(),
            link: self.triage_link.clone(),
        }
    }

    /// Whether it stops a CI job. One that was triaged away, or has recovered, does not.
    pub fn fails(&self, least: Severity) -> bool {
        self.finding.is_regression_of(least) && !self.triage.is_closed()
    }
}
