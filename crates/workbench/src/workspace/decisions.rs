//! `triage/`: a file for each finding that someone has decided on, so that two people's decisions never meet in a merge.
//!
//! Format 1 had them all in `triage.toml`. That is still read and never written, and a finding's own file comes first.

use std::{collections::BTreeMap, path::PathBuf};

use driftbook_analysis::{Earlier, events};
use driftbook_model::{Finding, Result, Time, Triage, TriageState};
use serde::Deserialize;
use toml_edit::{DocumentMut, value};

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
    /// The id of the event with which it was decided, and what was said of that. The finding's own note comes first.
    event: Option<String>,
    event_note: Option<String>,
    event_link: Option<String>,
    /// These three make it an [`Acceptance`].
    movement: Option<String>,
    delta: Option<f64>,
    branch: Option<String>,
}

/// A decision that closes a finding, and says what moved and how far.
pub struct Acceptance {
    /// Within the workspace.
    pub file: String,
    pub triage: Triage,
    pub movement: String,
    pub delta: Option<f64>,
    /// That of the finding's runs.
    pub branch: Option<String>,
}

impl From<Decision> for events::Decision {
    fn from(decision: Decision) -> Self {
        let Decision { triage: Triage { state, note, link }, event_note, event_link, .. } =
            decision;
        Self {
            triage: Triage {
                state,
                note: note.or(event_note.clone()),
                link: link.or(event_link.clone()),
            },
            of_event: decision.event.map(|_| Triage { state, note: event_note, link: event_link }),
        }
    }
}

/// No text, or an empty one, removes the key.
pub(super) fn set_text(document: &mut DocumentMut, key: &str, text: Option<&String>) {
    match text.filter(|text| !text.is_empty()) {
        Some(text) => document[key] = value(text),
        None => _ = document.remove(key),
    }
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
        Ok(self.decisions_in_full()?.into_iter().map(|(id, own)| (id, own.triage)).collect())
    }

    /// With which of them were made on an event.
    pub fn decisions_in_full(&self) -> Result<BTreeMap<String, events::Decision>> {
        Ok(self.all_decisions()?.into_iter().map(|(id, own)| (id, own.into())).collect())
    }

    pub fn acceptances(&self) -> Result<Vec<Acceptance>> {
        let acceptance = |(id, own): (String, Decision)| {
            let (movement, delta, branch) = (own.movement.clone()?, own.delta, own.branch.clone());
            let (file, triage) = (format!("triage/{id}.toml"), events::Decision::from(own).triage);
            triage.state.is_closed().then_some(Acceptance { file, triage, movement, delta, branch })
        };
        Ok(self.all_decisions()?.into_iter().filter_map(acceptance).collect())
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
        self.revise(findings, Some(triage.state), triage)
    }

    /// Takes only the note and the link of `triage`. Without a `state`, each finding keeps the one that it has by then.
    pub fn revise(
        &self,
        findings: &[Finding],
        state: Option<TriageState>,
        triage: &Triage,
    ) -> Result<()> {
        self.editing(|| {
            let earlier = self.decisions()?;
            findings.iter().try_for_each(|finding| {
                let old = earlier.get(&finding.id).cloned().unwrap_or_default();
                self.write_decision(finding, state.unwrap_or(old.state), |document| {
                    set_text(document, "note", triage.note.as_ref().or(old.note.as_ref()));
                    set_text(document, "link", triage.link.as_ref().or(old.link.as_ref()));
                    for key in ["event", "event_note", "event_link"] {
                        document.remove(key);
                    }
                })
            })
        })
    }

    /// Decides on those of an event's findings that this covers, and gives their ids. Their own notes and links
    /// stay, and so do the event's unless there are new ones.
    pub fn decide_event(
        &self,
        event: &str,
        findings: &[Finding],
        triage: &Triage,
    ) -> Result<Vec<String>> {
        self.editing(|| {
            let ids: Vec<_> = findings.iter().map(|finding| finding.id.clone()).collect();
            let is_reopening = triage.state == TriageState::Open;
            let covered = events::covered(&ids, &self.decisions_in_full()?, is_reopening);
            let earlier = self.all_decisions()?;
            for finding in findings.iter().filter(|finding| covered.contains(&finding.id)) {
                let old = earlier.get(&finding.id);
                self.write_decision(finding, triage.state, |document| {
                    // They may so far be only in `triage.toml`.
                    set_text(document, "note", old.and_then(|old| old.triage.note.as_ref()));
                    set_text(document, "link", old.and_then(|old| old.triage.link.as_ref()));
                    document["event"] = value(event);
                    for (key, new) in [("event_note", &triage.note), ("event_link", &triage.link)] {
                        if new.is_some() {
                            set_text(document, key, new.as_ref());
                        }
                    }
                })?;
            }
            Ok(covered)
        })
    }

    fn write_decision(
        &self,
        finding: &Finding,
        state: TriageState,
        annotate: impl Fn(&mut DocumentMut),
    ) -> Result<()> {
        files::edit_toml::<BTreeMap<String, serde::de::IgnoredAny>>(
            &files::named(&self.root().join("triage"), &finding.id, "toml")?,
            |document| {
                // For whoever reviews the diff, since an id says nothing.
                document["finding"] = value(&finding.summary);
                document["state"] = value(state.to_string());
                annotate(document);
                document["change"] = value(finding.change_key());
                document["since"] = value(finding.at.time.to_string());
                document["movement"] = value(finding.movement_key());
                if let Some(delta) = finding.delta {
                    document["delta"] = value((delta * 100.0).round() / 100.0);
                }
                set_text(document, "branch", finding.tags.get("branch"));
                if let Some(start) = finding.start_key() {
                    document["start"] = value(start);
                }
            },
        )
    }
}
