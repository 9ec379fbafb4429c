//! What is stored, and the names by which people pick runs from it.

use std::collections::BTreeSet;

use driftbook_model::{Error, Result, RunId, RunInfo, Work, short_commit, units::count};
use driftbook_store::Session;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Workbench, upkeep::Step};

/// Some runs.
#[derive(Clone, Debug, PartialEq, Deserialize, TS)]
#[serde(untagged)]
pub enum Selection {
    /// A run id, a label or a commit. `run:`, `label:` or `commit:` in front says which.
    Named(String),
    Runs(Vec<RunId>),
}

/// An id or a commit may be cut this short.
const SHORTEST_PREFIX: usize = 4;

impl Selection {
    /// What to call the runs, and the runs. There is at least one.
    pub(crate) fn pick(&self, stored: &[RunInfo]) -> Result<(String, Vec<RunInfo>)> {
        match self {
            Self::Named(name) => named(name, stored),
            Self::Runs(ids) => {
                let find = |id: &RunId| {
                    stored
                        .iter()
                        .find(|run| run.run_id == *id)
                        .cloned()
                        .ok_or_else(|| unknown(&id.0))
                };
                let runs = ids
                    .iter()
                    .collect::<BTreeSet<_>>()
                    .into_iter()
                    .map(find)
                    .collect::<Result<Vec<_>>>()?;
                match runs.as_slice() {
                    [] => Err(Error::input("no run was picked")),
                    [only] => Ok((only.source.clone(), runs)),
                    _ => Ok((count(runs.len(), "run"), runs)),
                }
            }
        }
    }
}

fn named(text: &str, stored: &[RunInfo]) -> Result<(String, Vec<RunInfo>)> {
    let (kind, name) = match text.split_once(':') {
        Some((kind @ ("run" | "label" | "commit"), name)) => (Some(kind), name),
        _ => (None, text),
    };
    let lower = name.to_lowercase();
    let starts = |whole: &str, start: &str| {
        start.len() >= SHORTEST_PREFIX
            && whole.starts_with(start)
            && whole.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    let id = |run: &RunInfo| Some(run.run_id.0.clone());
    let label = |run: &RunInfo| run.label.clone();
    let commit = |run: &RunInfo| run.commit_sha.clone();
    type Key<'a> = (&'a str, &'a dyn Fn(&RunInfo) -> Option<String>);
    let keys: [Key; 3] = [("run", &id), ("label", &label), ("commit", &commit)];

    // A whole name is taken before one that was cut short.
    for is_whole in [true, false] {
        let mut meanings = Vec::new();
        for (own_kind, key) in keys.iter().filter(|(own, _)| kind.is_none_or(|kind| kind == *own)) {
            let fits = |value: &String| {
                let own = value.to_lowercase();
                value == name
                    || (!is_whole
                        && *own_kind != "label"
                        && (starts(&own, &lower) || starts(&lower, &own)))
            };
            for value in stored.iter().filter_map(key).filter(fits).collect::<BTreeSet<_>>() {
                let runs: Vec<_> = stored
                    .iter()
                    .filter(|run| key(run).as_ref() == Some(&value))
                    .cloned()
                    .collect();
                meanings.push((format!("{own_kind}:{value}"), *own_kind, runs));
            }
        }
        meanings.dedup_by(|one, other| one.2 == other.2);
        if meanings.len() > 1 {
            let names: Vec<_> = meanings.iter().map(|(name, ..)| name.as_str()).collect();
            return Err(Error::input(format!("\"{text}\" could mean {}", names.join(" or ")))
                .help("write one of those"));
        }
        if let Some((_, kind, runs)) = meanings.pop() {
            let shown = match kind {
                "run" => &runs[0].source,
                "commit" => short_commit(name),
                _ => name,
            };
            return Ok((shown.into(), runs));
        }
    }
    Err(unknown(text))
}

fn unknown(name: &str) -> Error {
    Error::input(format!("there is no file, run, label or commit \"{name}\""))
        .help("`driftbook runs` lists what is stored")
}

#[derive(Clone, Copy, Debug, Serialize, TS)]
pub struct Removal {
    pub runs: usize,
    /// Those that rested on the runs.
    pub findings: usize,
}

impl Workbench {
    /// Newest first.
    pub fn runs(&self, work: &Work) -> Result<Vec<RunInfo>> {
        self.store().read(work)?.runs()
    }

    /// A prebuilt flame graph as a `data:` address. As the source of an image, it runs no script.
    pub fn picture(&self, run: &str, work: &Work) -> Result<String> {
        let session = self.store().read(work)?;
        let (_, runs) = Selection::Named(run.into()).pick(&session.runs()?)?;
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

    /// Removes nothing unless every selection is found.
    pub fn remove_runs(&self, selections: &[Selection], work: &Work) -> Result<Removal> {
        self.store().write(work, |session| {
            let stored = session.runs()?;
            let mut ids = BTreeSet::new();
            for selection in selections {
                ids.extend(selection.pick(&stored)?.1.into_iter().map(|run| run.run_id));
            }
            self.remove_in(session, ids.into_iter().collect())
        })
    }

    pub(crate) fn remove_in(&self, session: &Session, runs: Vec<RunId>) -> Result<Removal> {
        if runs.is_empty() {
            return Ok(Removal { runs: 0, findings: 0 });
        }
        let removal = Removal { runs: runs.len(), findings: session.remove_runs(&runs)? };
        self.note_step(&Step::Removed { runs }).map(|()| removal)
    }
}
