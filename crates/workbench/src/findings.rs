//! The inbox.

use std::collections::HashMap;

use driftbook_model::{Chart, Error, Finding, Result, Severity, Triage, TriageState, Work};
use driftbook_notebook::Report;
use driftbook_store::Session;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Workbench, triage::Decisions};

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

#[derive(Clone, Debug, Serialize, TS)]
pub struct ListedFinding {
    pub finding: TriagedFinding,
    /// Whether triage has taken it out of the inbox.
    pub closed: bool,
    pub spark: Vec<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ChartedFinding {
    pub finding: TriagedFinding,
    pub chart: Chart,
}

impl Workbench {
    /// Every stored finding that no rule mutes, worst first.
    pub fn findings(&self, work: &Work) -> Result<Vec<ListedFinding>> {
        let decisions = self.decisions()?;
        let stored = self.store().read(work)?.findings()?;
        let rules = self.settings()?.rules;
        let listed =
            stored.into_iter().filter(|stored| !rules.mutes(&stored.finding)).map(|stored| {
                let finding = TriagedFinding::new(stored.finding, &decisions);
                ListedFinding { closed: finding.triage.is_closed(), finding, spark: stored.spark }
            });
        Ok(listed.collect())
    }

    /// `id` may be cut short, as long as it fits one finding alone.
    pub fn finding(&self, id: &str, work: &Work) -> Result<ChartedFinding> {
        self.finding_in(&self.store().read(work)?, id)
    }

    pub(crate) fn finding_in(&self, session: &Session, id: &str) -> Result<ChartedFinding> {
        let mut matches = session.findings_starting(id)?;
        let Some((finding, chart)) = matches.pop() else {
            let help = "`driftbook findings list --all` shows those that are; \
                        `compare --save` stores more";
            return Err(Error::input(format!("finding {id} is not in this store")).help(help));
        };
        if id.is_empty() || !matches.is_empty() {
            let message = format!("more than one finding's id starts with \"{id}\"");
            return Err(Error::input(message).help("give more of the id"));
        }
        Ok(ChartedFinding { finding: TriagedFinding::new(finding, &self.decisions()?), chart })
    }

    /// Ready to paste into a review.
    pub fn finding_markdown(&self, id: &str, work: &Work) -> Result<String> {
        let found = self.finding(id, work)?.finding;
        let mut report = Report::short();
        report.finding(&found.finding, &found.decision());
        Ok(report.into_text())
    }

    /// The findings at the same commits as this one, itself first.
    pub fn companions(&self, id: &str, work: &Work) -> Result<Vec<Finding>> {
        let own = self.finding(id, work)?.finding.finding;
        let others = self.findings(work)?.into_iter().map(|listed| listed.finding.finding);
        let others: Vec<_> =
            others.filter(|other| other.group == own.group && other.id != own.id).collect();
        Ok([own].into_iter().chain(others).collect())
    }

    /// Decides on all of them, or on none if one is not found.
    pub fn triage(
        &self,
        ids: &[String],
        triage: &Triage,
        work: &Work,
    ) -> Result<Vec<TriagedFinding>> {
        if triage.link.as_ref().is_some_and(|link| {
            !link.is_empty() && !link.starts_with("https://") && !link.starts_with("http://")
        }) {
            return Err(Error::input("the link is not a web address")
                .help("it starts with https://; anything else can go in the note"));
        }
        let stored = self.store().read(work)?.findings()?;
        let by_id: HashMap<_, _> =
            stored.iter().map(|stored| (&stored.finding.id, &stored.finding)).collect();
        let find = |id: &String| {
            by_id.get(id).map_or_else(
                || Ok(self.finding(id, work)?.finding.finding),
                |finding| Ok((*finding).clone()),
            )
        };
        let findings = ids.iter().map(find).collect::<Result<Vec<_>>>()?;
        self.decide(&findings, triage)?;
        let decisions = self.decisions()?;
        Ok(findings.into_iter().map(|finding| TriagedFinding::new(finding, &decisions)).collect())
    }
}
