//! What was imported and removed, and taking one of those back as a whole.

use std::collections::HashSet;

use driftbook_archive::{Action, ChangeId, Contents};
use driftbook_model::{Error, NumberedMap, Remedy, Result, RunId, Time, Work, units::count};
use serde::Serialize;
use ts_rs::TS;

use crate::{Workbench, events::BISECTION_RECORD, index::Change};

/// An import, a fetch, a saved comparison, a bisection, a removal or an undoing.
#[derive(Clone, Debug, Serialize, TS)]
pub struct PastChange {
    pub id: String,
    pub at: Time,
    /// What was asked for, as `import results/`.
    pub title: String,
    /// Numbers of runs.
    pub added: usize,
    pub replaced: usize,
    pub amended: usize,
    pub removed: usize,
    pub is_undone: bool,
    /// The id of the change that it took back.
    pub undoes: Option<String>,
    /// It was made elsewhere, and came with a pull.
    pub is_pulled: bool,
}

impl PastChange {
    /// As `added 12 runs, amended 1 run`.
    pub fn effect(&self) -> String {
        let counts = [
            ("added", self.added),
            ("replaced", self.replaced),
            ("amended", self.amended),
            ("removed", self.removed),
        ];
        let parts = counts.into_iter().filter(|(_, runs)| *runs > 0);
        Vec::from_iter(parts.map(|(verb, runs)| format!("{verb} {}", count(runs, "run"))))
            .join(", ")
    }
}

/// Newest first.
fn changes(contents: &Contents, pulled: &HashSet<ChangeId>) -> Vec<PastChange> {
    let (mut changes, mut stored) = (NumberedMap::default(), HashSet::new());
    let mut bisections = HashSet::new();
    for (_, entry, action) in contents.all_actions() {
        let is_undone = contents.undone.contains(&entry.change);
        let change = changes.entry(&entry.change).or_insert_with(|| PastChange {
            id: entry.change.to_string(),
            at: entry.at,
            title: entry.title.clone(),
            added: 0,
            replaced: 0,
            amended: 0,
            removed: 0,
            is_undone,
            undoes: None,
            is_pulled: pulled.contains(&entry.change),
        });
        match action {
            Action::Import(import) => {
                for id in import.runs.iter().map(|run| run.described.id()) {
                    *if stored.contains(id) { &mut change.replaced } else { &mut change.added } +=
                        1;
                    stored.extend((!is_undone).then_some(id));
                }
            }
            Action::Amend(runs) => change.amended += runs.len(),
            Action::Remove(runs) => {
                change.removed += runs.len();
                runs.iter().filter(|_| !is_undone).for_each(|id| _ = stored.remove(id));
            }
            Action::Undo(other) => change.undoes = Some(other.to_string()),
            Action::Facts(facts)
                if facts.owners.iter().any(|own| own.starts_with(BISECTION_RECORD)) =>
            {
                bisections.insert(entry.change.to_string());
            }
            _ => (),
        }
    }
    let has_effect = |change: &PastChange| {
        change.undoes.is_some() || !change.effect().is_empty() || bisections.contains(&change.id)
    };
    changes
        .into_values()
        .rev()
        .filter(|change| !change.title.is_empty() && has_effect(change))
        .collect()
}

impl Workbench {
    /// Those that touched a run or kept a bisection, newest first.
    pub fn changes(&self, work: &Work) -> Result<Vec<PastChange>> {
        let _current = self.index.read(work)?;
        Ok(changes(&self.index.archive.contents()?, &self.index.archive.pulled()?))
    }

    /// Those that it added, replaced, amended or removed, whether or not they are stored now.
    pub fn runs_of_change(&self, id: &str, _: &Work) -> Result<Vec<RunId>> {
        let (contents, mut runs) = (self.index.archive.contents()?, Vec::new());
        for (.., action) in contents.all_actions().filter(|(_, entry, _)| entry.change.0 == id) {
            match action {
                Action::Import(import) => {
                    runs.extend(import.runs.iter().map(|run| run.described.id().clone()));
                }
                Action::Amend(amended) => runs.extend(amended.iter().map(|run| run.id().clone())),
                Action::Remove(removed) => runs.extend_from_slice(removed),
                _ => (),
            }
        }
        Ok(runs)
    }

    /// Takes back the change whose id starts so, or else the newest import or removal that was made here and still counts.
    pub fn undo(&self, id: &Option<String>, work: &Work) -> Result<PastChange> {
        let fits = |change: &PastChange| match id {
            Some(id) => !id.is_empty() && change.id.starts_with(id),
            None => !change.is_undone && change.undoes.is_none() && !change.is_pulled,
        };
        let mut found = self.changes(work)?.into_iter().filter(fits);
        let list = Remedy::ListImports;
        let change =
            match (found.next(), id) {
                (None, None) if !self.index.archive.pulled()?.is_empty() => {
                    return Err(Error::input("there is nothing of your own to undo")
                        .help(Remedy::UndoPulled));
                }
                (None, None) => return Err(Error::input("there is nothing to undo")),
                (None, Some(id)) => {
                    return Err(Error::input(format!("no import or removal has the id \"{id}\""))
                        .help(list));
                }
                (Some(_), Some(id)) if found.next().is_some() => {
                    return Err(Error::input(format!("more than one id starts with \"{id}\""))
                        .help("give more of the id"));
                }
                (Some(change), _) if change.is_undone => {
                    return Err(
                        Error::input(format!("\"{}\" is undone already", change.title)).help(list)
                    );
                }
                (Some(change), _) => change,
            };
        let undoing = Change::titled(format!("undo {}", change.title));
        self.index.record(&undoing, vec![Action::Undo(ChangeId(change.id.clone()))], work)?;
        Ok(PastChange { is_undone: true, ..change })
    }
}
