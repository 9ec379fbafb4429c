//! `triage/`: a file for each finding that someone has decided on, so that two people's decisions never meet in a merge.
//!
//! Format 1 had them all in `triage.toml`. That is still read and never written, and a finding's own file comes first.

use std::{collections::BTreeMap, path::PathBuf};

use driftbook_analysis::Earlier;
use driftbook_model::{Finding, Result, Time, Triage};
use serde::Deserialize;
use toml_edit::value;

use super::{Workspace, files};

/// By the id of the finding.
pub type Decisions = BTreeMap<String, Triage>;

#[derive(Deserialize)]
struct Decision {
    #[serde(flatten)]
    triage: Triage,
    /// These three let it find its change again under another id.
    change: Option<String>,
    since: Option<Time>,
    start: Option<String>,
}

impl Workspace {
    fn decision_files(&self) -> Vec<(String, PathBuf)> {
        files::list(&self.root().join("triage"), "toml")
    }

    pub fn decision_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.decision_files()
            .into_iter()
            .map(|(_, path)| path)
            .chain([self.root().join("triage.toml")])
    }

    fn all_decisions(&self) -> Result<BTreeMap<String, Decision>> {
        let mut all: BTreeMap<_, _> = files::read_toml(&self.root().join("triage.toml"))?;
        for (id, path) in self.decision_files() {
            all.insert(id, files::read_toml(&path)?);
        }
        Ok(all)
    }

    pub fn decisions(&self) -> Result<Decisions> {
        Ok(self.all_decisions()?.into_iter().map(|(id, decision)| (id, decision.triage)).collect())
    }

    pub fn decided_findings(&self) -> Result<impl Iterator<Item = Earlier> + use<>> {
        let earlier = |(id, Decision { change, since, start, .. })| Earlier {
            id,
            change: change.zip(since),
            start,
            is_decided: true,
        };
        Ok(self.all_decisions()?.into_iter().map(earlier))
    }

    /// Keeps a file's comments, and the old note and link unless there are new ones. An empty one removes it.
    pub fn decide(&self, findings: &[Finding], triage: &Triage) -> Result<()> {
        self.editing(|| {
            let earlier = self.decisions()?;
            findings.iter().try_for_each(|finding| {
                let old = earlier.get(&finding.id).cloned().unwrap_or_default();
                files::edit_toml::<BTreeMap<String, serde::de::IgnoredAny>>(
                    &files::named(&self.root().join("triage"), &finding.id, "toml")?,
                    |document| {
                        // For whoever reviews the diff, since an id says nothing.
                        document["finding"] = value(&finding.summary);
                        document["state"] = value(triage.state.to_string());
                        for (key, new, old) in
                            [("note", &triage.note, old.note), ("link", &triage.link, old.link)]
                        {
                            match new.clone().or(old).filter(|text| !text.is_empty()) {
                                Some(text) => document[key] = value(text),
                                None => _ = document.remove(key),
                            }
                        }
                        document["change"] = value(finding.change_key());
                        document["since"] = value(finding.at.time.to_string());
                        if let Some(start) = finding.start_key() {
                            document["start"] = value(start);
                        }
                    },
                )
            })
        })
    }
}
