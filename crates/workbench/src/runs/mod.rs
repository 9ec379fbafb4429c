//! What is stored, removing some of it, and undoing imports and removals.

mod undo;

use std::collections::BTreeSet;

use driftbook_model::{Binding, Error, Result, RunId, RunInfo, ValueType, Work};
use driftbook_store::Surroundings;
use serde::Serialize;
use ts_rs::TS;
pub use undo::PastChange;

use crate::{Workbench, index::Change, records::runs_table, selection::Selection};

#[derive(Clone, Copy, Debug, Serialize, TS)]
pub struct Removal {
    pub runs: usize,
    /// Those that are gone with the runs. All others are searched for again.
    pub findings: usize,
}

impl Workbench {
    /// Newest first.
    pub fn runs(&self, work: &Work) -> Result<Vec<RunInfo>> {
        self.index.read(work)?.runs()
    }

    /// Keeps the table of these runs as a result, which can be exported, and gives its name.
    pub fn runs_as_result(&self, ids: &[RunId], work: &Work) -> Result<String> {
        let (mut runs, ids) = (self.runs(work)?, BTreeSet::from_iter(ids));
        runs.retain(|run| ids.contains(&run.run_id));
        let table = runs_table(&runs);
        let rows = Binding {
            kind: ValueType::String,
            is_list: false,
            values: vec![serde_json::to_string(&table.rows).map_err(Error::other)?],
        };
        let columns =
            (1..).zip(&table.columns).map(|(at, own)| format!("r[{at}] AS \"{}\"", own.name));
        let sql = format!(
            "SELECT {} FROM unnest(getvariable('listed')::JSON::VARCHAR[][]) AS listed(r)",
            Vec::from_iter(columns).join(", ")
        );
        let bindings = [("listed".into(), rows)].into();
        self.index
            .sandbox(&Surroundings { bindings, ..Surroundings::default() }, work)?
            .run(&sql, work)
    }

    /// A prebuilt flame graph as a `data:` address. As the source of an image, it runs no script.
    pub fn picture(&self, run: &str, work: &Work) -> Result<String> {
        let session = self.index.read(work)?;
        let (_, runs) = Selection::Named(run.into()).pick(&session.runs()?, self.root())?;
        let picture = session
            .records::<String>("picture", runs.first().map(|run| run.run_id.0.as_str()))?
            .pop();
        let (_, svg) = picture.ok_or_else(|| Error::input(format!("run {run} is no picture")))?;
        let escaped = |byte: u8| {
            if byte.is_ascii_alphanumeric() {
                char::from(byte).into()
            } else {
                format!("%{byte:02X}")
            }
        };
        Ok(format!("data:image/svg+xml,{}", svg.bytes().map(escaped).collect::<String>()))
    }

    /// Removes nothing unless every selection is found. The archive keeps the runs, so it can be undone.
    pub fn remove_runs(&self, selections: &[Selection], work: &Work) -> Result<Removal> {
        let session = self.index.read(work)?;
        let (stored, before) = (session.runs()?, session.finding_ids()?);
        drop(session);
        let (mut names, mut ids) = (Vec::new(), BTreeSet::new());
        for selection in selections {
            let (name, runs) = selection.pick(&stored, self.root())?;
            names.push(name);
            ids.extend(runs.into_iter().map(|run| run.run_id));
        }
        let (ids, change) =
            (Vec::from_iter(ids), Change::titled(format!("remove {}", names.join(", "))));
        self.index.write(&change, work, |transaction| transaction.remove(&ids))?;
        // The runs are gone by now, so nothing that fails from here on may be taken for a failure to remove them.
        let after = match before.is_empty() {
            true => Ok(Vec::new()),
            false => self.current_findings(work).and_then(|session| session.finding_ids()),
        };
        let gone = after.map_or(0, |after| {
            BTreeSet::from_iter(&before).difference(&BTreeSet::from_iter(&after)).count()
        });
        Ok(Removal { runs: ids.len(), findings: gone })
    }
}
