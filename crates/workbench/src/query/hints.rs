//! What to check when a question about CI finds nothing.

use driftbook_model::{Result, Work};

use super::{Answer, Prepared};
use crate::Workbench;

const NO_ROWS: &str = "No rows: check the test or job name, the dates and the release.";

impl Workbench {
    pub(super) fn hint_if_empty(
        &self,
        prepared: &Prepared,
        answer: &Answer,
        work: &Work,
    ) -> Result<Option<String>> {
        if !prepared.sql.contains("ci_analysis_") || answer.rows > 1 {
            return Ok(None);
        }
        // A summary of no rows is one row of zeros and NULLs.
        let rows = self.page(&answer.result, &(0..1), work)?;
        let is_empty = rows.iter().flatten().flatten().all(|value| value == "0");
        Ok(is_empty.then(|| NO_ROWS.into()))
    }
}
