//! What local SQL sees besides the store. Each part is made only where the SQL may read it.

use driftbook_model::{Result, Work};
use driftbook_store::Surroundings;
use serde_json::{Value, json};

use crate::{Workbench, scan::ci_history};

impl Workbench {
    /// `is_used` says whether the SQL has a word, in lower case. Also gives notes for the answer.
    pub(crate) fn surroundings(
        &self,
        is_used: &dyn Fn(&str) -> bool,
        work: &Work,
    ) -> Result<(Surroundings, Vec<String>)> {
        let (mut surroundings, mut notes) = (Surroundings::default(), Vec::new());
        let findings = match (is_used("events"), is_used("findings")) {
            (true, _) => {
                let inbox = self.listing(work)?;
                surroundings.events = inbox.events;
                inbox.findings
            }
            (_, true) => self.findings(work)?,
            _ => Vec::new(),
        };
        surroundings.findings = (findings.into_iter().map(|listed| listed.finding))
            .map(|own| {
                json!({
                    "id": own.finding.id, "triage": own.triage, "triage_note": own.triage_note, "triage_link": own.triage_link,
                    "owners": own.owners, "is_quarantined": own.quarantine.is_some(),
                })
            })
            .collect();
        if is_used("test_owners") {
            surroundings.owners = self.owner_rows(work)?;
        }
        if is_used("quarantine") {
            surroundings.quarantine = self.quarantine(work)?.iter().map(|own| json!(own)).collect();
        }
        for entry in self.cached_results(work)?.into_iter().filter(|entry| is_used(&entry.name)) {
            notes.push(format!(
                "{} came from {}, {}.",
                entry.name,
                entry.source,
                entry.ran_at.age()
            ));
            surroundings.tables.push((entry.name, entry.file));
        }
        for table in self.table_files() {
            if is_used("tables") && table.names.iter().any(|name| is_used(name)) {
                let (own, doubts) = self.read_table(&table)?;
                surroundings.own_tables.push(own);
                notes.extend(doubts);
            }
        }
        Ok((surroundings, notes))
    }

    fn owner_rows(&self, work: &Work) -> Result<Vec<Value>> {
        let (owners, session) = (self.owners()?, self.index.read(work)?);
        let history = ci_history(&session)?;
        let names: Vec<_> = history.names().collect();
        let mut sources = history.sources(&names)?;
        let rows = names.into_iter().filter_map(|name| {
            let (owners, named_by) = owners.of_test(name, &sources.remove(name).unwrap_or_default())?;
            Some(json!({ "suite": name.suite, "classname": name.class, "test": name.name, "owners": owners, "named_by": named_by }))
        });
        Ok(rows.collect())
    }
}
