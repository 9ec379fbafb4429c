//! What all the entries add up to.

use std::collections::HashSet;

use driftbook_model::{Commit, RunId, Time};
use indexmap::IndexMap;

use crate::{Action, ArchivedRun, ChangeId, ContentId, Described, Entry, Import, Lost};

pub struct Contents {
    /// Oldest first.
    pub entries: Vec<(ContentId, Entry)>,
    pub unreadable: Vec<(ContentId, Lost)>,
    pub undone: HashSet<ChangeId>,
}

/// A run that should be in the store.
#[derive(Clone, Copy)]
pub struct LiveRun<'a> {
    /// After any amendments.
    pub described: &'a Described,
    pub run: &'a ArchivedRun,
    pub import: &'a Import,
}

impl Contents {
    pub fn new(mut entries: Vec<(ContentId, Entry)>, unreadable: Vec<(ContentId, Lost)>) -> Self {
        entries.sort_by(|one, other| (one.1.at, &one.0).cmp(&(other.1.at, &other.0)));
        // From the newest back, since an undoing can be undone.
        let mut undone = HashSet::new();
        for (_, entry) in entries.iter().rev() {
            for action in &entry.actions {
                if let Action::Undo(change) = action
                    && !undone.contains(&entry.change)
                {
                    undone.insert(change.clone());
                }
            }
        }
        Self { entries, unreadable, undone }
    }

    pub fn latest(&self) -> Option<Time> {
        self.entries.last().map(|(_, entry)| entry.at)
    }

    /// Oldest first, each with its entry. Those that were undone are among them.
    pub fn all_actions(&self) -> impl DoubleEndedIterator<Item = (&ContentId, &Entry, &Action)> {
        self.entries
            .iter()
            .flat_map(|(id, entry)| entry.actions.iter().map(move |action| (id, entry, action)))
    }

    /// Those that count, oldest first, each with the id of its entry.
    pub fn actions(&self) -> impl DoubleEndedIterator<Item = (&ContentId, &Action)> {
        let counted =
            self.all_actions().filter(|(_, entry, _)| !self.undone.contains(&entry.change));
        counted.map(|(id, _, action)| (id, action))
    }

    /// Every run that an entry has named, in the order in which they came. One that was removed or undone is None.
    pub fn runs(&self) -> IndexMap<&RunId, Option<LiveRun<'_>>> {
        let mut runs = IndexMap::<_, Option<LiveRun>>::new();
        for (_, entry, action) in self.all_actions() {
            let counts = !self.undone.contains(&entry.change);
            match action {
                Action::Import(import) => {
                    for run in &import.runs {
                        let state = runs.entry(run.described.id()).or_default();
                        if counts {
                            *state = Some(LiveRun { described: &run.described, run, import });
                        }
                    }
                }
                Action::Amend(amended) if counts => {
                    for described in amended {
                        if let Some(Some(live)) = runs.get_mut(described.id()) {
                            live.described = described;
                        }
                    }
                }
                Action::Remove(ids) if counts => runs.extend(ids.iter().map(|id| (id, None))),
                _ => (),
            }
        }
        runs
    }

    /// Oldest first.
    pub fn commits(&self) -> impl Iterator<Item = &Commit> {
        self.all_actions().flat_map(|(.., action)| match action {
            Action::Commits(commits) => commits.as_slice(),
            _ => &[],
        })
    }

    /// The entries whose facts and downloads nobody looks for any more.
    pub fn given_up(&self) -> HashSet<&ContentId> {
        let lists = self.actions().flat_map(|(_, action)| match action {
            Action::GiveUp(entries) => entries.as_slice(),
            _ => &[],
        });
        lists.collect()
    }
}
