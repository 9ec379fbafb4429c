//! One change to the store and the archive together.
//!
//! The entry is written while the store's transaction is open, and taken back if that fails. After a kill in between,
//! the archive has an entry that the store lacks, and the next use indexes it.

use std::{collections::HashSet, slice, sync::Arc, thread};

use driftbook_archive::{
    Action, Archive, ArchivedRun, ChangeId, ContentId, Described, Download, Entry, Import, Packed,
    RunData,
};
use driftbook_formats::TableOptions;
use driftbook_model::{
    Chart, Commit, Error, Finding, Record, Result, Run, RunId, RunInfo, Scope, Time, Work,
};
use driftbook_store::Session;

use super::{Index, facts::FactSet, restore};
use crate::reading::{KeptFile, Provenance, ReadRun};

/// What the user did, which may take many transactions and is undone as a whole.
#[derive(Clone)]
pub struct Change {
    pub id: ChangeId,
    title: String,
}

impl Change {
    pub fn titled(title: impl Into<String>) -> Self {
        Self { id: ChangeId::fresh(), title: title.into() }
    }

    /// The product's own, which nobody is offered to undo.
    pub fn untitled() -> Self {
        Self::titled("")
    }

    /// `latest` is the time of the newest entry that there is.
    pub(super) fn entry(&self, actions: Vec<Action>, latest: Option<Time>) -> Entry {
        let next = latest.and_then(|time| Time::from_micros(time.micros() + 1));
        let at = next.map_or(Time::now(), |next| next.max(Time::now()));
        Entry {
            version: Entry::VERSION,
            at,
            change: self.id.clone(),
            title: self.title.clone(),
            actions,
        }
    }
}

/// What is done through `session` alone is derived, and gone when the store is rebuilt. The methods here archive too.
pub struct Transaction<'a> {
    pub session: &'a Session,
    index: &'a Index,
    actions: Vec<Action>,
}

/// An entry that goes again unless its transaction commits.
struct Pending<'a> {
    archive: &'a Archive,
    entry: Option<ContentId>,
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        if let Some(entry) = &self.entry {
            self.archive.retract(entry).ok();
        }
    }
}

impl Index {
    pub fn write<T>(
        &self,
        change: &Change,
        work: &Work,
        job: impl FnOnce(&mut Transaction) -> Result<T>,
    ) -> Result<T> {
        let mut job = Some(job);
        loop {
            let done = self.store.write(work, |session| {
                let is_current = self.is_current(session)?;
                let Some(job) = job.take_if(|_| is_current) else { return Ok(None) };
                let mut transaction = Transaction { session, index: self, actions: Vec::new() };
                let value = job(&mut transaction)?;
                let mut pending = Pending { archive: &self.archive, entry: None };
                if !transaction.actions.is_empty() {
                    let entry = change.entry(transaction.actions, session.indexed_until()?);
                    let id = pending.entry.insert(self.archive.append(&entry)?);
                    session.add_indexed(&[id.as_str()], entry.at)?;
                }
                Ok(Some((value, pending)))
            })?;
            if let Some((value, mut pending)) = done {
                pending.entry = None;
                return Ok(value);
            }
            self.catch_up(work)?;
        }
    }

    /// For what only indexing can carry out. It counts once it is in the archive, even if indexing then fails.
    pub fn record(&self, change: &Change, actions: Vec<Action>, work: &Work) -> Result<()> {
        self.store.write(work, |session| {
            self.archive.append(&change.entry(actions, session.indexed_until()?))
        })?;
        self.catch_up(work).map_err(|error| {
            error.help("the change is recorded, and takes effect once the store can be written")
        })
    }
}

/// The action that archives these runs, and the files that it needs.
pub(super) fn import_of(
    runs: &[Run],
    provenances: &[Provenance],
    options: &TableOptions,
) -> Result<(Action, Vec<Arc<KeptFile>>)> {
    let (mut lists, mut seen) = (HashSet::new(), HashSet::new());
    let originals = provenances.iter().flat_map(|own| &own.originals);
    let files = originals.filter(|list| lists.insert(list.as_ptr())).flat_map(|list| list.iter());
    let files: Vec<_> = files.filter(|file| seen.insert(Arc::as_ptr(file))).cloned().collect();
    let archived = runs.iter().zip(provenances).map(|(run, provenance)| ArchivedRun {
        described: Described::new(&run.info),
        files: run.files.clone(),
        data: RunData::Parts(provenance.parts.clone()),
    });
    let import = Import {
        options: serde_json::to_value(options).map_err(Error::other)?,
        originals: files.iter().map(|file| file.original.clone()).collect(),
        runs: archived.collect(),
    };
    Ok((Action::Import(import), files))
}

pub(super) fn keep_files(archive: &Archive, files: &[Arc<KeptFile>]) -> Result<()> {
    let mut seen = HashSet::new();
    let objects: Vec<_> =
        files.iter().flat_map(|file| &file.objects).filter(|own| seen.insert(&own.id)).collect();
    archive.keep_all(&objects)
}

/// Keeps the measurements of runs that have no originals, and gives the action that archives them.
pub(super) fn snapshot_of(archive: &Archive, runs: &[&Run]) -> Result<Action> {
    let object = Packed::json(&Vec::from_iter(runs.iter().map(|run| (&run.data, &run.records))))?;
    archive.keep(&object)?;
    let archived = runs.iter().enumerate().map(|(index, run)| ArchivedRun {
        described: Described::new(&run.info),
        files: run.files.clone(),
        data: RunData::Snapshot { object: object.id.clone(), index },
    });
    Ok(Action::Import(Import { runs: archived.collect(), ..Import::default() }))
}

impl Transaction<'_> {
    /// `replaced` are the ids among them that stored runs have, whose places they take.
    pub fn import(
        &mut self,
        read: Vec<ReadRun>,
        replaced: &[RunId],
        options: &TableOptions,
    ) -> Result<()> {
        if read.is_empty() {
            return Ok(());
        }
        let (runs, provenances): (Vec<_>, Vec<_>) =
            read.into_iter().map(|read| (read.run, read.provenance)).unzip();
        let ((action, files), archive) =
            (import_of(&runs, &provenances, options)?, &self.index.archive);
        // The disk works on the originals while DuckDB takes the rows.
        thread::scope(|scope| {
            let keeping = scope.spawn(|| keep_files(archive, &files));
            self.session.remove_runs(replaced)?;
            self.session.add_runs(&runs)?;
            keeping.join().map_err(|_| Error::other("archiving the files failed"))?
        })?;
        self.actions.push(action);
        Ok(())
    }

    /// For runs that were made from a service's answers. One whose id is stored is left out.
    pub fn add_derived_runs(&mut self, runs: &[Run]) -> Result<()> {
        let are_new = self.session.add_runs(runs)?;
        let new: Vec<_> =
            runs.iter().zip(are_new).filter(|(_, is_new)| *is_new).map(|(run, _)| run).collect();
        if !new.is_empty() {
            self.actions.push(snapshot_of(&self.index.archive, &new)?);
        }
        self.add_commits(&[])
    }

    pub fn amend(&mut self, runs: &[RunInfo]) -> Result<()> {
        self.actions.extend(
            (!runs.is_empty()).then(|| Action::Amend(runs.iter().map(Described::new).collect())),
        );
        self.session.amend_runs(runs)
    }

    pub fn remove(&mut self, runs: &[RunId]) -> Result<()> {
        self.actions.extend((!runs.is_empty()).then(|| Action::Remove(runs.into())));
        self.session.remove_runs(runs)
    }

    /// Call it after adding runs, even with none: it also resolves their short hashes.
    pub fn add_commits(&mut self, commits: &[Commit]) -> Result<()> {
        let new = self.session.add_commits(commits)?;
        self.actions.extend((!new.is_empty()).then_some(Action::Commits(new)));
        Ok(())
    }

    /// Each owner's records take the place of those that it had.
    pub fn put_records(&mut self, records: Vec<(String, Vec<Record>)>) -> Result<()> {
        let facts = FactSet { records, findings: Vec::new() };
        facts.store(self.session)?;
        self.archive_facts(&facts)
    }

    /// For findings that no search can make again. They take the place of those that the scope had.
    pub fn put_findings(&mut self, scope: &Scope, findings: &[(Finding, Chart)]) -> Result<()> {
        self.session.replace_findings(scope, findings)?;
        self.archive_findings(scope)
    }

    /// Keeps the scope's findings as they are stored now.
    pub fn archive_findings(&mut self, scope: &Scope) -> Result<()> {
        self.archive_facts(&FactSet::stored(self.session, &[], slice::from_ref(scope))?)
    }

    fn archive_facts(&mut self, facts: &FactSet) -> Result<()> {
        self.actions.extend(facts.archive(&self.index.archive)?);
        Ok(())
    }

    pub fn load_download(&mut self, download: Download) -> Result<()> {
        restore::load_download(self.session, &self.index.workspace.results(), &download)?;
        self.actions.push(Action::Download(download));
        Ok(())
    }
}
