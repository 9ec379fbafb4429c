//! What a service said that is no file: the journal holds it whole.

use driftbook_model::{Chart, Finding, Record, Result, Time, Work};
use driftbook_store::Session;
use serde::{Deserialize, Serialize};

use super::Step;
use crate::Workbench;

/// The kind of record by which the store shows that it has an answer.
pub(super) const ANSWERED: &str = "answered";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answered {
    at: Time,
    /// Each owner's, which replace those that it had.
    records: Vec<(String, Vec<Record>)>,
    /// After the name of their comparison.
    findings: Option<(String, Vec<(Finding, Chart)>)>,
}

impl Answered {
    pub fn records(records: Vec<(String, Vec<Record>)>) -> Self {
        Self { at: Time::now(), records, findings: None }
    }

    pub fn findings(comparison: &str, findings: &[(Finding, Chart)]) -> Self {
        Self { findings: Some((comparison.into(), findings.into())), ..Self::records(Vec::new()) }
    }

    pub(super) fn key(&self) -> String {
        format!("answer of {}", self.at.micros())
    }

    pub(super) fn store(&self, session: &Session) -> Result<()> {
        let (key, mark) = (self.key(), [Record::of(ANSWERED, &true)]);
        let own = self.records.iter().map(|(owner, records)| (owner.as_str(), records.as_slice()));
        session.put_records(&own.chain([(key.as_str(), &mark[..])]).collect::<Vec<_>>())?;
        match &self.findings {
            Some((comparison, findings)) => session.save_findings(comparison, &[], findings),
            None => Ok(()),
        }
    }
}

impl Workbench {
    pub(crate) fn keep_answer(&self, answer: Answered, work: &Work) -> Result<()> {
        self.store().write(work, |session| {
            answer.store(session)?;
            self.note_step(&Step::Answered(Box::new(answer)))
        })
    }
}
