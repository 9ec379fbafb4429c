//! Sending what the remote lacks.

use std::{collections::BTreeMap, fs};

use driftbook_archive::{ArchiveFile, ContentId, Entry};
use driftbook_model::{IoContext, Result, Work};
use rayon::prelude::*;

use super::{
    Aside, Transfer,
    remote::Remote,
    vetting::{Shared, imports},
};
use crate::index::Index;

pub fn push(index: &Index, aside: &Aside, remote: &mut Remote, work: &Work) -> Result<Transfer> {
    // While the store is open, no import is half way, with an entry that it may take back.
    let session = index.read(work)?;
    let (archive, contents) = (&index.archive, index.archive.contents()?);
    drop(session);
    let mut theirs = remote.files(ArchiveFile::ENTRIES, work)?;
    theirs.extend(remote.files(ArchiveFile::OBJECTS, work)?);

    let parts: Vec<_> = contents.entries.iter().map(|(_, entry)| Shared::of(entry)).collect();
    let mut shared = Vec::new();
    for ((id, entry), part) in contents.entries.iter().zip(&parts) {
        match part {
            Shared::Whole => shared.push((id, ArchiveFile::Entry(id.clone()), entry, archive)),
            Shared::Part(part) => {
                shared.push((id, ArchiveFile::Entry(aside.sent.append(part)?), part, &aside.sent));
            }
            Shared::Nothing => (),
        }
    }

    // Those of entries that the remote has are sent too, which mends a remote that has lost one.
    let objects = shared.iter().flat_map(|(_, _, entry, _)| entry.objects());
    let mut objects: Vec<_> =
        objects.filter(|id| !theirs.contains(&ArchiveFile::Object((*id).clone()))).collect();
    objects.sort();
    objects.dedup();
    work.doing("Checking what the remote lacks");
    let checked = objects.into_par_iter().map(|id| {
        work.check()?;
        Ok((id, archive.object(id)?.err()))
    });
    let objects: BTreeMap<&ContentId, _> = checked.collect::<Result<_>>()?;

    let mut transfer = Transfer::default();
    transfer.problems.extend(contents.unreadable.iter().map(|(_, lost)| lost.to_string()));
    let (runs, given_up) = (contents.runs(), contents.given_up());
    let still_counts = |id: &ContentId, entry: &Entry| {
        let mut own = imports(entry).flat_map(|import| &import.runs).peekable();
        match own.peek() {
            Some(_) => own.any(|run| runs.get(run.described.id()).is_some_and(Option::is_some)),
            None => !given_up.contains(id),
        }
    };
    let mut entries = Vec::new();
    for (id, file, entry, holder) in shared.iter().filter(|(_, file, ..)| !theirs.contains(file)) {
        match entry.objects().into_iter().find_map(|id| objects.get(id)?.as_ref()) {
            Some(lost) if still_counts(id, entry) => {
                transfer.problems.push(format!("{lost}, so \"{}\" was not pushed", entry.title));
            }
            Some(_) => (),
            None => {
                transfer.count(entry);
                entries.push((file.name(), holder.path(file)));
            }
        }
    }
    let whole = objects.into_iter().filter(|(_, lost)| lost.is_none());
    let objects = whole.map(|(id, _)| ArchiveFile::Object(id.clone()));
    let objects: Vec<_> = objects.map(|file| (file.name(), archive.path(&file))).collect();
    transfer.files = objects.len();
    for (_, path) in objects.iter().chain(&entries) {
        transfer.bytes += fs::metadata(path).cannot("read", path)?.len();
    }
    remote.send([objects, entries], &format!("Add {}", transfer.amounts()), work)?;
    Ok(transfer)
}
