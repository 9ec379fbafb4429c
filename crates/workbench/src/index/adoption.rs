//! Copying to the archive what only the store has whole: all of a format 1 store, or what a damaged file held.

use std::collections::{BTreeSet, HashMap, HashSet};

use driftbook_archive::{Action, ContentId, Contents, Lost, RunData};
use driftbook_model::{Measurements, Result, Run, RunId, RunInfo, Scope, Work, benchmarks_digest};
use rayon::prelude::*;

use super::{
    Change, Index,
    facts::{FactSet, LatestFacts},
    restore::BATCH_ITEMS,
    transaction::snapshot_of,
};

/// The records by which format 1 compared its store with its journal.
const JOURNAL_KINDS: [&str; 2] = ["loaded", "answered"];

/// The same as an import of its files gives today, unless those were compressed.
fn content_of(run: &Run) -> Vec<String> {
    match &run.data {
        Measurements::Benchmarks(series) => vec![benchmarks_digest(series)],
        _ => run.files.iter().map(|file| file.digest.clone()).collect(),
    }
}

impl Index {
    /// Reads every object that a run needs, and gives the runs that need a lost one.
    pub fn runs_at_risk(&self, contents: &Contents, work: &Work) -> Result<HashMap<RunId, Lost>> {
        let mut needs = HashMap::<&ContentId, Vec<&RunId>>::new();
        let runs = contents.runs();
        let mut by_path = HashMap::new();
        for live in runs.values().flatten() {
            let (id, originals) = (live.described.id(), &live.import.originals);
            let keys = match &live.run.data {
                RunData::Parts(keys) => keys,
                RunData::Snapshot { object, .. } => {
                    needs.entry(object).or_default().push(id);
                    continue;
                }
            };
            let by_path = by_path.entry(std::ptr::from_ref(live.import)).or_insert_with(|| {
                HashMap::<_, _>::from_iter(originals.iter().map(|own| (&own.path, own)))
            });
            let own: Vec<_> =
                keys.iter().filter_map(|key| by_path.get(&key.path).copied()).collect();
            let is_read_with_others = own.iter().any(|original| original.format.is_none());
            let others = originals
                .iter()
                .filter(|_| is_read_with_others)
                .filter(|other| other.format.is_none());
            for original in own.into_iter().chain(others) {
                for object in [&original.object].into_iter().chain(&original.symbols) {
                    needs.entry(object).or_default().push(id);
                }
            }
        }
        work.doing("Checking the archive");
        let lost = needs.into_par_iter().map(|(object, runs)| {
            work.check()?;
            let lost = self.archive.object(object)?.err();
            Ok(Vec::from_iter(
                lost.iter().flat_map(|lost| runs.iter().map(|run| ((*run).clone(), lost.clone()))),
            ))
        });
        Ok(lost.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// Says whether there was anything to copy.
    pub(super) fn adopt(&self, work: &Work) -> Result<bool> {
        let contents = self.archive.contents()?;
        let (archived, at_risk) = (contents.runs(), self.runs_at_risk(&contents, work)?);
        let (change, mut latest, mut has_copied) = (Change::untitled(), contents.latest(), false);
        let mut append = |actions: Vec<Action>| {
            let entry = change.entry(actions, latest);
            if !entry.actions.is_empty() {
                (latest, has_copied) = (Some(entry.at), true);
                self.archive.append(&entry)?;
            }
            Ok(())
        };

        let session = self.store.read(work)?;
        let mut runs: Vec<RunInfo> = session.runs()?;
        runs.retain(|run| !archived.contains_key(&run.run_id) || at_risk.contains_key(&run.run_id));
        runs.reverse();
        let (mut done, mut items) = (0, 0);
        for batch in runs.chunk_by(|last, _| {
            items += last.items + 100;
            items < BATCH_ITEMS / 4 || std::mem::take(&mut items) == 0
        }) {
            work.advanced("Copying runs to the archive", done, runs.len());
            work.check()?;
            done += batch.len();
            let mut loaded = session.load_all(batch.into())?;
            let mut records = session
                .records_of(&Vec::from_iter(batch.iter().map(|run| run.run_id.0.as_str())))?;
            for run in &mut loaded {
                run.records = records.remove(&run.info.run_id.0).unwrap_or_default();
                if run.info.identity.content.is_empty() {
                    run.info.identity.content = content_of(run);
                }
            }
            append(vec![snapshot_of(&self.archive, &Vec::from_iter(&loaded))?])?;
        }

        let known: HashSet<_> = contents.commits().map(|commit| &commit.id).collect();
        let commits: Vec<_> =
            session.commits()?.into_iter().filter(|commit| !known.contains(&commit.id)).collect();
        append(Vec::from_iter((!commits.is_empty()).then_some(Action::Commits(commits))))?;

        let (kept_owners, kept_scopes) = LatestFacts::of(&contents).intact(&self.archive)?;
        let owners = session.other_owners()?;
        let owners: Vec<_> = owners
            .iter()
            .filter(|owner| !kept_owners.contains(owner))
            .map(String::as_str)
            .collect();
        let is_of_format1 = session.indexed()?.contains(super::format1::MARK);
        let saved = session.findings()?.into_iter().map(|stored| stored.scope);
        // Format 1 left nothing but the findings to tie its decisions to their changes. Later ones can be made again.
        let scopes: BTreeSet<_> = saved
            .filter(|scope| {
                is_of_format1 || matches!(scope, Scope::Tests { .. } | Scope::Service { .. })
            })
            .filter(|scope| !kept_scopes.contains(scope))
            .collect();
        let mut facts = FactSet::stored(&session, &owners, &Vec::from_iter(scopes))?;
        for (_, records) in &mut facts.records {
            records.retain(|record| !JOURNAL_KINDS.contains(&record.kind.as_str()));
        }
        append(Vec::from_iter(facts.archive(&self.archive)?))?;
        Ok(has_copied)
    }
}
