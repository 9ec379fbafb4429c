use driftbook_model::{Event, Finding, Result, Severity, Triage, TriageState};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Workbench,
    owners::Owners,
    workspace::{Decisions, quarantine::QuarantineEntry},
};

/// A finding, and what people decided about it.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct TriagedFinding {
    #[serde(flatten)]
    pub finding: Finding,
    pub triage: TriageState,
    pub triage_note: Option<String>,
    pub triage_link: Option<String>,
    #[serde(default)]
    pub owners: Vec<String>,
    /// That of its test, unless it has expired.
    #[serde(default)]
    pub quarantine: Option<QuarantineEntry>,
}

/// What the files that people keep say of findings.
pub(crate) struct Annotations {
    decisions: Decisions,
    quarantine: Vec<QuarantineEntry>,
    owners: Owners,
}

impl Annotations {
    fn quarantine_of(&self, finding: &Finding) -> Option<&QuarantineEntry> {
        self.quarantine.iter().find(|entry| entry.covers_finding(finding))
    }

    /// `findings` are the event's.
    pub fn assign<'a>(
        &self,
        event: &mut Event,
        findings: impl Iterator<Item = &'a Finding> + Clone,
    ) {
        let owners: IndexSet<_> =
            findings.clone().flat_map(|own| self.owners.of_finding(own)).collect();
        event.assign(
            Vec::from_iter(owners),
            findings.filter_map(|own| self.quarantine_of(own)).count(),
        );
    }
}

impl Workbench {
    pub(crate) fn annotations(&self) -> Result<Annotations> {
        let entries = self.workspace.quarantine()?.into_iter().map(|(_, entry)| entry);
        Ok(Annotations {
            decisions: self.workspace.decisions()?,
            quarantine: entries.filter(|entry| !entry.is_expired()).collect(),
            owners: self.owners()?,
        })
    }
}

impl TriagedFinding {
    pub(crate) fn new(finding: Finding, known: &Annotations) -> Self {
        let Triage { state, note, link } =
            known.decisions.get(&finding.id).cloned().unwrap_or_default();
        Self {
            owners: known.owners.of_finding(&finding),
            quarantine: known.quarantine_of(&finding).cloned(),
            finding,
            triage: state,
            triage_note: note,
            triage_link: link,
        }
    }

    pub fn decision(&self) -> Triage {
        Triage {
            state: self.triage,
            note: self.triage_note.clone(),
            link: self.triage_link.clone(),
        }
    }

    /// In any letter case, and with or without the `@`.
    pub fn belongs_to(&self, owner: &str) -> bool {
        let owner = owner.trim_start_matches('@');
        self.owners.iter().any(|own| own.trim_start_matches('@').eq_ignore_ascii_case(owner))
    }

    /// [`Finding::facts`], and whose it is and why it is in quarantine.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let mut facts = self.finding.facts(&self.decision());
        facts.extend((!self.owners.is_empty()).then(|| ("Owner", self.owners.join(", "))));
        facts.extend(self.quarantine.iter().map(
            |QuarantineEntry { until, reason, link, .. }| {
                let parts = [format!("until {until}")]
                    .into_iter()
                    .chain(reason.clone())
                    .chain(link.clone());
                ("Quarantine", Vec::from_iter(parts).join("; "))
            },
        ));
        facts
    }

    /// Whether it stops a CI job. One that was triaged away, has recovered or is on a quarantined test does not.
    pub fn fails(&self, least: Severity) -> bool {
        self.finding.is_regression_of(least)
            && !self.triage.is_closed()
            && self.quarantine.is_none()
    }
}
