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

    /// Keeps the file's comments, and the old note unless there is a new one. An empty note removes it.
    pub(crate) fn decide(&self, finding: &Finding, triage: &Triage) -> Result<()> {
        self.editing(|| {
            files::edit_toml::<Decisions>(&self.triage_path(), |document| {
                let entry = document.entry(&finding.id).or_insert_with(table);
                // For whoever reviews the diff, since an id says nothing.
                entry["finding"] = value(&finding.summary);
                entry["state"] = value(triage.state.to_string());
                match (triage.note.as_deref(), entry.as_table_like_mut()) {
                    (Some(""), Some(entry)) => drop(entry.remove("note")),
                    (Some(note), Some(entry)) => drop(entry.insert("note", value(note))),
                    _ => (),
                }
            })
        })
    }
}
