//! How much each table holds.

use std::collections::BTreeMap;

use driftbook_model::{Result, Work};

use crate::{Ask, Question, Workbench};

impl Workbench {
    /// By the name of each view. It leaves nothing in the history of queries.
    pub fn row_counts(&self, work: &Work) -> Result<BTreeMap<String, u64>> {
        let views = self.views(work)?;
        let counts = views.iter().map(|view| {
            let parts = view.name.splitn(2, '.').map(as_identifier);
            format!("(SELECT count(*) FROM {})", Vec::from_iter(parts).join("."))
        });
        let sql = format!("SELECT unnest([{}]) AS n", Vec::from_iter(counts).join(", "));
        let ask = Ask { on: Some("local".into()), ..Ask::new(Question::Text { sql }) };
        let answer = self.ask_locally(&self.prepare(&ask)?, Vec::new(), work)?;
        let rows = self.page(&answer.result, &(0..answer.rows), work)?;
        let counted = views.into_iter().zip(rows);
        Ok(counted
            .filter_map(|(view, row)| Some((view.name, row.first()?.as_ref()?.parse().ok()?)))
            .collect())
    }
}

fn as_identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
