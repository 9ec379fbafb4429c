//! Bringing the store in line with the archive. It sends nothing, and can be stopped and begun again: the store counts
//! as current only after the last step.

use std::collections::{BTreeSet, HashMap};

use driftbook_archive::{Action, ContentId, Contents, LiveRun};
use driftbook_model::{Commit, ErrorKind, Result, RunInfo, Scope, Time, Work, units::count};
use driftbook_store::{Results, Session};

use super::{Index, Lacking, Searched, facts::LatestFacts, restore::load_download};

/// What indexing added to the store.
#[derive(Clone, Copy, Default)]
pub struct Restored {
    pub runs: usize,
    /// How many were loaded, and how many were tried.
    pub downloads: (usize, usize),
    /// Services' answers and saved searches.
    pub facts: usize,
}

/// Removes and amends runs as the archive says, and gives those that have to be read.
fn align_runs<'a>(session: &Session, contents: &'a Contents) -> Result<Vec<LiveRun<'a>>> {
    session.add_commits(&contents.commits().cloned().collect::<Vec<Commit>>())?;
    let (stored, timeline) = (session.runs()?, session.timeline()?);
    let stored: HashMap<_, _> = stored.iter().map(|run| (&run.run_id, run)).collect();
    let (mut removed, mut amended, mut wanted) = (Vec::new(), Vec::new(), Vec::new());
    for (id, live) in contents.runs() {
        let archived = live.map(|live| live.described.info());
        match (stored.get(id), archived) {
            // A run of format 1 has no digest of its content until it is amended here.
            (Some(old), Some(mut new))
                if old.identity.content.is_empty()
                    || old.identity.content == new.identity.content =>
            {
                timeline.place(&mut new);
                let new = RunInfo { items: old.items, ..new };
                let old = RunInfo { position: new.position, ..(*old).clone() };
                amended.extend((new != old).then_some(new));
            }
            (old, _) => {
                removed.extend(old.map(|_| id.clone()));
                wanted.extend(live);
            }
        }
    }
    session.remove_runs(&removed)?;
    session.amend_runs(&amended)?;
    Ok(wanted)
}

impl Index {
    pub(super) fn catch_up(&self, work: &Work) -> Result<()> {
        if self.is_current(&self.store.read(work)?)? {
            return Ok(());
        }
        // Whoever had the turn before may have done it all.
        let _turn = self.workspace.take_turn("index", work)?;
        let session = self.store.read(work)?;
        if self.is_current(&session)? {
            return Ok(());
        }
        let was_empty = session.indexed()?.is_empty();
        drop(session);
        let restored = self.index_all(work).map_err(|error| match error.kind {
            ErrorKind::Cancelled => error,
            _ => error.within("the store is behind the archive, and cannot be brought up to date"),
        })?;
        if was_empty && restored.runs > 0 {
            self.notice(format!(
                "The store was rebuilt from the archive, with {}.",
                count(restored.runs, "run")
            ));
        }
        Ok(())
    }

    /// Also tries again what was lacking, and copies to the archive what only the store has whole.
    pub fn repair(&self, work: &Work) -> Result<Restored> {
        let _turn = self.workspace.take_turn("index", work)?;
        let session = self.store.read(work)?;
        let (indexed, lacked) = (session.indexed()?, Lacking::of(&session)?);
        drop(session);
        let restored = self.index_all(work)?;
        let has_copied = self.adopt(work)?;
        // The store holds what such an entry said, and has just given it back.
        let damaged = self.archive.contents()?.unreadable.into_iter().map(|(id, _)| id);
        let held: Vec<_> = damaged
            .filter(|id| indexed.contains(id.as_str()) && !lacked.unreadable.contains(id))
            .collect();
        held.iter().try_for_each(|id| self.archive.set_aside(id))?;
        if has_copied || !held.is_empty() {
            self.index_all(work)?;
        }
        Ok(restored)
    }

    pub(super) fn index_all(&self, work: &Work) -> Result<Restored> {
        let session = self.store.read(work)?;
        let (indexed, lacked) = (session.indexed()?, Lacking::of(&session)?);
        drop(session);
        let entries = self.archive.entry_ids()?;
        let is_ahead = !indexed
            .iter()
            .all(|id| ContentId::try_from(id.clone()).is_ok_and(|id| entries.contains(&id)));
        let is_of_format1 = indexed.contains(super::format1::MARK);
        if is_ahead {
            self.adopt(work)?;
        }
        let mut indexed: BTreeSet<_> =
            indexed.into_iter().filter_map(|id| ContentId::try_from(id).ok()).collect();
        indexed.extend(self.convert_journal(is_of_format1, work)?);
        indexed.retain(|id| {
            !lacked.downloads.contains(id)
                && !lacked.facts.contains(id)
                && !lacked.unreadable.contains(id)
        });

        let (contents, mut lacking) = (self.archive.contents()?, Lacking::default());
        for (id, lost) in contents.unreadable.iter().filter(|(id, _)| !indexed.contains(id)) {
            lacking.unreadable.insert(id.clone());
            lacking.causes.insert(lost.to_string());
        }
        let wanted = self.store.write(work, |session| align_runs(session, &contents))?;
        let (runs, last_batch) = self.restore(wanted, &mut lacking, work)?;
        let downloads = self.load_downloads(&contents, &indexed, &mut lacking, work)?;
        let facts = self.store.write(work, |session| {
            session.add_runs(&last_batch)?;
            session.add_commits(&[])?;
            let facts = self.store_facts(session, &contents, &indexed, &mut lacking)?;
            if is_of_format1 {
                self.finish_upgrade(session)?;
            }
            lacking.save(session)?;
            let ids = contents
                .entries
                .iter()
                .map(|(id, _)| id)
                .chain(contents.unreadable.iter().map(|(id, _)| id));
            session.clear_indexed()?;
            let ids: Vec<_> = ids.map(ContentId::as_str).collect();
            session.add_indexed(&ids, contents.latest().unwrap_or(Time::EPOCH)).map(|()| facts)
        })?;
        self.retire_journal()?;
        Ok(Restored { runs, downloads, facts })
    }

    /// Oldest first, since a later one replaces rows.
    fn load_downloads(
        &self,
        contents: &Contents,
        indexed: &BTreeSet<ContentId>,
        lacking: &mut Lacking,
        work: &Work,
    ) -> Result<(usize, usize)> {
        let (results, given_up, mut tried) = (self.workspace.results(), contents.given_up(), 0);
        let paths = results.lasting();
        for (entry, action) in contents
            .actions()
            .filter(|(entry, _)| !indexed.contains(entry) && !given_up.contains(entry))
        {
            let Action::Download(download) = action else { continue };
            tried += 1;
            work.doing("Filling the mirror");
            let path = paths
                .iter()
                .find(|path| path.file_stem().is_some_and(|stem| *stem == *download.file));
            if path.map_or(Ok(false), |path| Results::is_intact(path))? {
                self.store.write(work, |session| load_download(session, &results, download))?;
            } else {
                lacking.downloads.insert(entry.clone());
                lacking.causes.insert("downloads of the mirror were removed or are damaged".into());
            }
        }
        Ok((tried - lacking.downloads.len(), tried))
    }

    /// Gives how many it stored.
    fn store_facts(
        &self,
        session: &Session,
        contents: &Contents,
        indexed: &BTreeSet<ContentId>,
        lacking: &mut Lacking,
    ) -> Result<usize> {
        let (latest, mut stored) = (LatestFacts::of(contents), 0);
        let has_undo = contents
            .all_actions()
            .any(|(id, _, action)| matches!(action, Action::Undo(_)) && !indexed.contains(id));
        if has_undo {
            latest.emptied(contents).store(session)?;
        }
        for (entry, facts) in
            latest.all.iter().filter(|(entry, _)| has_undo || !indexed.contains(entry))
        {
            match latest.read(facts, &self.archive)? {
                Ok(mut set) => {
                    // A scan's own findings are newer than any copy of them that the store has seen.
                    let is_fixed = |scope: &Scope| {
                        matches!(scope, Scope::Comparison { .. } | Scope::Service { .. })
                    };
                    set.findings.retain(|(scope, _)| is_fixed(scope) || !indexed.contains(entry));
                    set.store(session)?;
                    stored += 1;
                }
                Err(_) if indexed.contains(entry) => (),
                Err(cause) => {
                    lacking.facts.insert((*entry).clone());
                    lacking.causes.insert(cause);
                }
            }
        }
        if stored > 0 || has_undo {
            Searched::forget(session)?;
        }
        Ok(stored)
    }
}
