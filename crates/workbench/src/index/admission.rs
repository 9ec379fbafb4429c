//! Taking in entries that were written elsewhere. One that the store refuses must not stay, or no command would work.

use driftbook_archive::{Action, Contents, Entry, Packed};
use driftbook_model::{Error, ErrorKind, Result, Time, Work};

use super::{Index, Lacking};

/// An entry, and its bytes as its writer left them.
pub struct Arrival {
    pub entry: Entry,
    pub packed: Packed,
}

impl Index {
    /// Their objects must have been kept first. Gives the places of those that were refused, each with the cause.
    pub fn admit(&self, arrivals: &[Arrival], work: &Work) -> Result<Vec<(usize, Error)>> {
        if arrivals.is_empty() {
            return Ok(Vec::new());
        }
        self.catch_up(work)?;
        let _turn = self.workspace.take_turn("index", work)?;
        self.archive.mark_pulled(&arrivals.iter().map(|own| &own.entry.change).collect())?;
        let (mut refused, mut pending) = (Vec::new(), vec![(0, arrivals)]);
        while let Some((start, some)) = pending.pop() {
            let Err(cause) = self.try_to_admit(some, work)? else { continue };
            match some.split_at(some.len() / 2) {
                ([], _) => refused.push((start, cause)),
                (older, newer) => pending.extend([(start + older.len(), newer), (start, older)]),
            }
        }
        Ok(refused)
    }

    /// Plain imports of new runs that are later than all else need none of the other entries, which spares reading them.
    fn index_arrivals(&self, arrivals: &[Arrival], work: &Work) -> Result<()> {
        let session = self.store.read(work)?;
        let (until, mut lacking) = (session.indexed_until()?, Lacking::of(&session)?);
        let stored = session.run_ids()?;
        drop(session);
        let is_plain = |action: &Action| match action {
            Action::Import(own) => own.runs.iter().all(|run| !stored.contains(run.described.id())),
            other => matches!(other, Action::Commits(_)),
        };
        let follows = |entry: &Entry| Some(entry.at) > until && entry.actions.iter().all(is_plain);
        if !arrivals.iter().all(|own| follows(&own.entry)) {
            return self.index_all(work).map(drop);
        }
        let entries = arrivals.iter().map(|own| (own.packed.id.clone(), own.entry.clone()));
        let contents = Contents::new(entries.collect(), Vec::new());
        let wanted = contents.runs().into_values().flatten().collect();
        let (_, last_batch) = self.restore(wanted, &mut lacking, work)?;
        let ids: Vec<_> = arrivals.iter().map(|own| own.packed.id.as_str()).collect();
        self.store.write(work, |session| {
            session.add_runs(&last_batch)?;
            session.add_commits(&Vec::from_iter(contents.commits().cloned()))?;
            lacking.save(session)?;
            session.add_indexed(&ids, contents.latest().unwrap_or(Time::EPOCH))
        })
    }

    /// After an inner error, the archive and the store are as they were.
    fn try_to_admit(&self, arrivals: &[Arrival], work: &Work) -> Result<Result<()>> {
        arrivals.iter().try_for_each(|own| self.archive.append_packed(&own.packed))?;
        let cause = match self.index_arrivals(arrivals, work) {
            Ok(()) => return Ok(Ok(())),
            Err(cause) if cause.kind == ErrorKind::Cancelled => return Err(cause),
            Err(cause) => cause,
        };
        arrivals.iter().try_for_each(|own| self.archive.retract(&own.packed.id))?;
        let mut runs = Vec::new();
        for action in arrivals.iter().flat_map(|own| &own.entry.actions) {
            if let Action::Import(import) = action {
                runs.extend(import.runs.iter().map(|run| run.described.id().clone()));
            }
        }
        self.store.write(work, |session| session.remove_runs(&runs))?;
        self.index_all(work).map(|_| Err(cause))
    }
}
