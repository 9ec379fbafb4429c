//! Taking what the remote has and the archive lacks.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use driftbook_archive::{Action, ArchiveFile, ChangeId, Described, Entry, Packed};
use driftbook_formats::MAX_BYTES;
use driftbook_model::{Result, RunId, Work};

use super::{
    Aside, PullRequest, Transfer,
    remote::Remote,
    vetting::{self, LEFT_OUT_COMMITS, MAX_ENTRY_BYTES, Shared, imports},
};
use crate::index::{Arrival, Change, Index};

/// Objects are written together, up to so many bytes, since each write waits for the disk.
const BATCH_BYTES: u64 = 32_000_000;

pub struct Pull<'a> {
    pub index: &'a Index,
    pub aside: &'a Aside,
    pub remote: &'a Remote,
    pub work: &'a Work,
    pub transfer: Transfer,
}

/// The runs that it imports or amends.
fn described(entry: &Entry) -> impl Iterator<Item = &Described> {
    let amended = entry.actions.iter().flat_map(|action| match action {
        Action::Amend(runs) => runs.as_slice(),
        _ => &[],
    });
    imports(entry).flat_map(|import| &import.runs).map(|run| &run.described).chain(amended)
}

impl PullRequest {
    fn wants(&self, run: &Described) -> bool {
        let run = run.info();
        self.since.is_none_or(|day| run.time().max(run.started_at).day() >= day)
            && self.branch.as_ref().zip(run.branch.as_ref()).is_none_or(|(one, other)| one == other)
    }
}

impl Pull<'_> {
    /// `theirs` are the remote's entries.
    pub fn run(mut self, theirs: BTreeSet<ArchiveFile>, request: &PullRequest) -> Result<Transfer> {
        let arrivals = self.lacking_entries(theirs)?;
        let arrivals = self.within_limits(arrivals, request)?;
        let arrivals = self.with_objects(arrivals)?;
        let refused = BTreeMap::from_iter(self.index.admit(&arrivals, self.work)?);
        for (at, Arrival { entry, packed }) in arrivals.iter().enumerate() {
            match refused.get(&at) {
                Some(cause) => {
                    self.refuse(
                        &ArchiveFile::Entry(packed.id.clone()),
                        &format!("cannot be stored: {cause}"),
                    );
                }
                None => self.transfer.count(entry),
            }
        }
        Ok(self.transfer)
    }

    fn refuse(&mut self, file: &ArchiveFile, cause: &str) {
        self.transfer.problems.push(format!("{}: {} {cause}", self.remote.name, file.name()));
    }

    /// Oldest first.
    fn lacking_entries(&mut self, theirs: BTreeSet<ArchiveFile>) -> Result<Vec<Arrival>> {
        let (mut held, seen) = (self.index.archive.entry_ids()?, &self.aside.seen);
        held.extend(self.aside.sent.entry_ids()?);
        let (mut received, mut wanted) = (Vec::new(), Vec::new());
        for file in theirs.into_iter().filter(|file| !held.contains(file.id())) {
            let kept = std::fs::read(seen.path(&file)).ok();
            match kept.and_then(|bytes| Packed::checked(file.id(), bytes, MAX_ENTRY_BYTES).ok()) {
                Some(packed) => received.push((file, Ok(packed))),
                None => wanted.push(file),
            }
        }
        let bytes = &mut self.transfer.bytes;
        let take = |file: &ArchiveFile, packed: Result<Packed, String>| {
            *bytes += packed.as_ref().map_or(0, Packed::size);
            received.push((file.clone(), packed));
            Ok(())
        };
        self.remote.receive(&wanted, MAX_ENTRY_BYTES, take, self.work)?;

        let mut arrivals = Vec::new();
        for (file, packed) in received {
            let read = |packed: Packed| {
                Ok(Arrival { entry: vetting::read_entry(&packed.unpack()?)?, packed })
            };
            match packed.and_then(read).map(|own| (Shared::of(&own.entry), own)) {
                Ok((Shared::Whole, arrival)) => arrivals.push(arrival),
                // No push sends these, but a copy of an archive serves as a remote too.
                Ok((Shared::Part(entry), _)) => {
                    let packed = Packed::json(&entry)?;
                    arrivals
                        .extend((!held.contains(&packed.id)).then_some(Arrival { entry, packed }));
                }
                Ok((Shared::Nothing, _)) => (),
                Err(cause) => self.refuse(&file, &cause),
            }
        }
        arrivals.sort_by(|one, other| {
            (one.entry.at, &one.packed.id).cmp(&(other.entry.at, &other.packed.id))
        });
        arrivals.dedup_by(|one, other| one.packed.id == other.packed.id);
        Ok(arrivals)
    }

    /// Only imports are left out. All else is small, and a removal must reach every run that is here.
    fn within_limits(
        &mut self,
        arrivals: Vec<Arrival>,
        request: &PullRequest,
    ) -> Result<Vec<Arrival>> {
        if arrivals.is_empty() || request.since.is_none() && request.branch.is_none() {
            return Ok(arrivals);
        }
        let mut wanted: HashSet<RunId> = self.index.read(self.work)?.run_ids()?;
        let all = arrivals.iter().flat_map(|own| described(&own.entry));
        wanted.extend(all.filter(|run| request.wants(run)).map(|run| run.id().clone()));
        let (taken, left): (Vec<_>, Vec<_>) = arrivals.into_iter().partition(|Arrival { entry, .. }| {
            let removes_one = |action: &Action| matches!(action, Action::Remove(runs) if runs.iter().any(|id| wanted.contains(id)));
            imports(entry).next().is_none()
                || described(entry).any(|run| wanted.contains(run.id()))
                || entry.actions.iter().any(removes_one)
        });
        self.transfer.left_out = left.len();
        // A commit is described once, by the first import that meets it, and the order of the other runs depends on it.
        let mut commits = Vec::new();
        for Arrival { entry, packed } in left {
            self.aside.seen.append_packed(&packed)?;
            for action in entry.actions {
                if let Action::Commits(own) = action {
                    commits.extend(own);
                }
            }
        }
        if !commits.is_empty() {
            let mut change = Change::untitled();
            change.id = ChangeId(LEFT_OUT_COMMITS.into());
            self.index
                .write(&change, self.work, |transaction| transaction.add_commits(&commits))?;
        }
        Ok(taken)
    }

    /// Fetches their objects, and gives those that then have all of them.
    fn with_objects(&mut self, arrivals: Vec<Arrival>) -> Result<Vec<Arrival>> {
        let archive = &self.index.archive;
        let objects: BTreeSet<_> = arrivals.iter().flat_map(|own| own.entry.objects()).collect();
        let objects = objects.into_iter().map(|id| ArchiveFile::Object(id.clone()));
        let lacking: Vec<_> = objects.filter(|file| !archive.path(file).exists()).collect();
        let (mut bad, mut batch, mut kept_bytes) =
            (BTreeMap::new(), Vec::new(), self.transfer.bytes);
        let transfer = &mut self.transfer;
        let take = |file: &ArchiveFile, packed: Result<Packed, String>| {
            match packed {
                Ok(packed) => {
                    transfer.files += 1;
                    transfer.bytes += packed.size();
                    batch.push(packed);
                }
                Err(cause) => _ = bad.insert(file.id().clone(), cause),
            }
            if transfer.bytes - kept_bytes > BATCH_BYTES {
                archive.keep_all(&Vec::from_iter(&batch))?;
                batch.clear();
                kept_bytes = transfer.bytes;
            }
            Ok(())
        };
        self.remote.receive(&lacking, MAX_BYTES, take, self.work)?;
        archive.keep_all(&Vec::from_iter(&batch))?;

        let mut whole = Vec::new();
        for arrival in arrivals {
            let entry = &arrival.entry;
            let fault = match entry.objects().into_iter().find_map(|id| Some((id, bad.get(id)?))) {
                Some((id, cause)) => Some((id, cause.as_str())),
                None => vetting::unsound_object(entry, archive)?
                    .map(|id| (id, "does not hold what its record says")),
            };
            match fault {
                Some((id, cause)) => self.refuse(
                    &ArchiveFile::Object(id.clone()),
                    &format!("{cause}, so \"{}\" was not pulled", entry.title),
                ),
                None => whole.push(arrival),
            }
        }
        Ok(whole)
    }
}
