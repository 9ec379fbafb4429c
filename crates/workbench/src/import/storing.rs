//! Storing runs that have been read, so that none counts twice.

use std::collections::{BTreeSet, HashSet};

use driftbook_formats::TableOptions;
use driftbook_model::{Commit, Result, RunId, RunIdentity, RunInfo};

use super::{
    corrections,
    matching::{Match, StoredRun, amended, match_runs},
};
use crate::{
    index::Transaction,
    reading::{Batch, ReadRun, free_id, may_repeat},
};

/// What storing did with a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storing {
    Added,
    /// It took the place of its earlier form.
    Replaced,
    Amended,
    Unchanged,
}

/// One import, across its batches.
#[derive(Default)]
pub struct Importer {
    claimed: HashSet<RunId>,
    /// How many added runs have the very measurements of a stored one, where chance cannot explain that.
    pub repeats: usize,
    /// How many added rows have other values than a stored one that a file of the same name gave.
    pub rivals: usize,
}

fn stored_alike(transaction: &Transaction, runs: &[ReadRun]) -> Result<Vec<StoredRun>> {
    let runs = || runs.iter().map(|read| &read.run);
    let digests = runs().flat_map(|run| {
        run.files.iter().map(|file| &file.digest).chain(&run.info.identity.content)
    });
    let histories = runs().filter(|run| run.info.identity.is_row).map(|run| &run.info.format);
    let [digests, histories] =
        [digests.collect::<BTreeSet<_>>(), histories.collect()].map(Vec::from_iter);
    let infos = transaction.session.runs_like(&digests, &histories)?;
    if infos.is_empty() {
        return Ok(Vec::new());
    }
    let mut files =
        transaction.session.files_of(&Vec::from_iter(infos.iter().map(|run| &run.run_id)))?;
    Ok(infos
        .into_iter()
        .map(|info| StoredRun { files: files.remove(&info.run_id).unwrap_or_default(), info })
        .collect())
}

/// It keeps the id of the run that it corrects, and whatever details it does not give itself.
fn replacing(old: &RunInfo, new: RunInfo) -> RunInfo {
    let kept = amended(old, &new);
    let is_other_commit = new
        .commit_sha
        .as_ref()
        .zip(old.commit_sha.as_ref())
        .is_some_and(|(one, other)| !driftbook_model::is_same_commit(one, other));
    let (commit_sha, anchor) = match is_other_commit {
        true => (new.commit_sha, new.identity.anchor.clone()),
        false => (kept.commit_sha.clone(), kept.identity.anchor.clone()),
    };
    // A row stays with the history that it came in, even if a copy of that file corrects it.
    let (source, path) = match new.identity.is_row {
        true => (old.source.clone(), old.identity.path.clone()),
        false => (new.source, new.identity.path.clone()),
    };
    let identity = RunIdentity { anchor, path, is_dated: kept.identity.is_dated, ..new.identity };
    RunInfo { commit_sha, identity, format: new.format, source, items: new.items, ..kept }
}

impl Importer {
    /// Gives each run as it is now stored, in order.
    pub fn store(
        &mut self,
        transaction: &mut Transaction,
        Batch { runs, mut commits }: Batch,
        options: &TableOptions,
    ) -> Result<Vec<(RunInfo, Storing)>> {
        let (session, stored) = (transaction.session, stored_alike(transaction, &runs)?);
        let imported: Vec<_> = runs.iter().map(|read| &read.run).collect();
        let mut matches = match_runs(&imported, &stored, &mut self.claimed);
        self.rivals +=
            corrections::find(&imported, &stored, &mut matches, &mut self.claimed, session)?;

        let mut taken = session.run_ids()?;
        let unclaimed =
            stored.iter().map(|run| &run.info).filter(|run| !self.claimed.contains(&run.run_id));
        let contents: HashSet<_> =
            unclaimed.filter(|run| !run.identity.is_row).map(|run| &run.identity.content).collect();
        let (mut outcomes, mut added, mut amendments) =
            (Vec::<(RunInfo, Storing)>::new(), Vec::new(), Vec::new());
        let (mut replaced, mut removed) = (Vec::new(), Vec::new());
        for (mut read, matched) in runs.into_iter().zip(matches) {
            let named = read.run.info.commit_sha.as_ref().map(Commit::named);
            commits.extend(read.provenance.commit.take().or(named));
            let outcome = match matched {
                Match::New => {
                    self.repeats += usize::from(
                        contents.contains(&read.run.info.identity.content)
                            && !may_repeat(&read.run),
                    );
                    read.run.info.run_id = free_id(&read.run.info.run_id, &mut taken);
                    (read.run.info.clone(), Storing::Added)
                }
                Match::Replaces(parts) => {
                    read.run.info = replacing(&stored[parts[0]].info, read.run.info);
                    replaced.push(read.run.info.run_id.clone());
                    removed.extend(parts[1..].iter().map(|at| stored[*at].info.run_id.clone()));
                    (read.run.info.clone(), Storing::Replaced)
                }
                Match::Same(at) => {
                    let (old, new) = (&stored[at].info, amended(&stored[at].info, &read.run.info));
                    let shown = RunInfo {
                        identity: old.identity.clone(),
                        machine: old.machine.clone(),
                        ..new.clone()
                    };
                    amendments.extend((new != *old).then(|| new.clone()));
                    (new, if shown == *old { Storing::Unchanged } else { Storing::Amended })
                }
                Match::Within(at) => (stored[at].info.clone(), Storing::Unchanged),
                Match::Copy(position) => (outcomes[position].0.clone(), Storing::Unchanged),
            };
            if matches!(outcome.1, Storing::Added | Storing::Replaced) {
                self.claimed.insert(outcome.0.run_id.clone());
                added.push(read);
            }
            outcomes.push(outcome);
        }
        transaction.remove(&removed)?;
        transaction.amend(&amendments)?;
        transaction.import(added, &replaced, options)?;
        if !commits.is_empty() {
            transaction.add_commits(&commits)?;
            let timeline = session.timeline()?;
            outcomes.iter_mut().for_each(|(run, _)| timeline.place(run));
        }
        Ok(outcomes)
    }
}
