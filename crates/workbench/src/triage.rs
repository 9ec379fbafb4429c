//! `triage.toml`: a table for each finding that someone has decided on.

use std::{collections::BTreeMap, path::PathBuf};

use driftbook_model::{Finding, Result, Triage};
use toml_edit::{table, value};

use crate::{Workbench, files};

pub type Decisions = BTreeMap<String, Triage>;

impl Workbench {
    pub(crate) fn triage_path(&self) -> PathBuf {
        self.root().join("triage.toml")
    }

    pub(crate) fn decisions(&self) -> Result<Decisions> {
        files::read_toml(&self.triage_path())
    }

    /// Keeps the file's comments, and the old note and link unless there are new ones. An empty one removes it.
    pub(crate) fn decide(&self, findings: &[Finding], triage: &Triage) -> Result<()> {
        self.editing(|| {
            files::edit_toml::<Decisions>(&self.triage_path(), |document| {
                for finding in findings {
                    let entry = document.entry(&finding.id).or_insert_with(table);
                    // For whoever reviews the diff, since an id says nothing.
                    entry["finding"] = value(&finding.summary);
                    entry["state"] = value(triage.state.to_string());
                    for (key, text) in [("note", &triage.note), ("link", &triage.link)] {
                        match (text.as_deref(), entry.as_table_like_mut()) {
                            (Some(""), Some(entry)) => drop(entry.remove(key)),
                            (Some(text), Some(entry)) => drop(entry.insert(key, value(text))),
                            _ => (),
                        }
                    }
                }
                // In the order of their ids, two people's decisions seldom meet on one line in a merge.
                document.sort_values();
                let tables = document.iter_mut().filter_map(|(_, item)| item.as_table_mut());
                (0..).zip(tables).for_each(|(position, table)| table.set_position(Some(position)));
            })
        })
    }
}
