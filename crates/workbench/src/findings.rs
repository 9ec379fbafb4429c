//! The inbox.

use driftbook_model::{Chart, Error, Finding, Result, Severity, Triage, TriageState, Work};
use driftbook_notebook::Report;
use serde::Serialize;
use ts_rs::TS;

use crate::{Workbench, triage::Decisions};

/// A finding, and what people decided about it.
#[derive(Clone, Debug, Serialize, TS)]
pub struct TriagedFinding {
    #[serde(flatten)]
    pub finding: Finding,
    pub triage: TriageState,
    pub triage_note: Option<String>,
}

impl TriagedFinding {
    pub(crate) fn new(finding: Finding, decisions: &Decisions) -> Self {
        let Triage { state, note } = decisions.get(&finding.id).cloned().unwrap_or_default();
        Self { finding, triage: state, triage_note: note }
    }

    pub fn decision(&self) -> Triage {
        Triage { state: self.triage, note: self.triage_note.clone() }
    }

    /// Whether it stops a CI job. One that people have accepted does not.
    pub fn fails(&self, least: Severity) -> bool {
        let is_accepted = matches!(self.triage, TriageState::Expected | TriageState::FalseAlarm);
        self.finding.is_regression_of(least) && !is_accepted
    }
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ListedFinding {
    pub finding: TriagedFinding,
    /// Whether triage has taken it out of the inbox.
    pub closed: bool,
    pub spark: Vec<f64>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ChartedFinding {
    pub finding: TriagedFinding,
    pub chart: Chart,
}

impl Workbench {
    /// Every stored finding, worst first.
    pub fn findings(&self, work: &Work) -> Result<Vec<ListedFinding>> {
        let decisions = self.decisions()?;
        let stored = self.store().read(work)?.findings()?;
        let listed = stored.into_iter().map(|stored| {
            let finding = TriagedFinding::new(stored.finding, &decisions);
            ListedFinding { closed: finding.triage.is_closed(), finding, spark: stored.spark }
        });
        Ok(listed.collect())
    }

    /// `id` may be cut short, as long as it fits one finding alone.
    pub fn finding(&self, id: &str, work: &Work) -> Result<ChartedFinding> {
        let mut matches = self.store().read(work)?.findings_starting(id)?;
        match (matches.pop(), matches.len()) {
            (Some((finding, chart)), 0) if !id.is_empty() => {
                Ok(ChartedFinding { finding: TriagedFinding::new(finding, &self.decisions()?), chart })
            }
            (Some(_), _) => Err(Error::input(format!("more than one finding's id starts with \"{id}\""))
                .help("give more of the id")),
            (None, _) => Err(Error::input(format!("finding {id} is not in this store"))
                .help("`driftbook findings list --all` shows those that are; `compare --save` stores more")),
        }
    }

    /// Ready to paste into a review.
    pub fn finding_markdown(&self, id: &str, work: &Work) -> Result<String> {
        let found = self.finding(id, work)?.finding;
        let mut report = Report::default();
        report.finding(&found.finding, &found.decision());
        Ok(report.into_text())
    }

    pub fn triage(&self, id: &str, triage: &Triage, work: &Work) -> Result<TriagedFinding> {
        let finding = self.finding(id, work)?.finding.finding;
        self.decide(&finding, triage)?;
        Ok(TriagedFinding::new(finding, &self.decisions()?))
    }
}
