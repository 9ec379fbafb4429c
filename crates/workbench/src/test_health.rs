//! The answers that the window's Tests place shows. They are the saved queries under `tests/`, so the two always agree.

use driftbook_model::{Column, Result, Row, Work};
use serde::Serialize;
use ts_rs::TS;

use crate::{Ask, Question, Workbench};

const MAX_ROWS: usize = 500;

#[derive(Clone, Debug, Serialize, TS)]
pub struct HealthRows {
    pub columns: Vec<Column>,
    /// The first of them.
    pub rows: Vec<Row>,
    pub total: usize,
}

impl Workbench {
    /// Runs `tests/QUERY` on the store, with those of the parameters that it takes. It adds nothing to the history of queries.
    pub fn test_health(
        &self,
        query: &str,
        parameters: &[(String, String)],
        work: &Work,
    ) -> Result<HealthRows> {
        let mut ask = Ask::new(Question::Saved { name: format!("tests/{query}") });
        let taken = self.whole_query(&ask.question)?.parameters;
        let is_taken = |(name, _): &&(String, String)| taken.iter().any(|own| own.name == *name);
        (ask.on, ask.parameters) =
            (Some("local".into()), parameters.iter().filter(is_taken).cloned().collect());
        let answer = self.ask_locally(&self.prepare(&ask)?, Vec::new(), work)?;
        let rows = self.page(&answer.result, &(0..MAX_ROWS), work)?;
        Ok(HealthRows { columns: answer.columns, rows, total: answer.rows })
    }
}
