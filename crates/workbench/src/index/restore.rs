//! Making stored runs and rows from what the archive has.

use std::{
    collections::{HashMap, HashSet},
    mem,
};

use driftbook_archive::{Archive, Download, Import, LiveRun, RunData};
use driftbook_formats::{ParsedRun, name_projects};
use driftbook_model::{
    Error, Measurements, Record, Result, Run, RunInfo, Work, benchmarks_digest, is_same_commit,
};
use driftbook_openshift::Portion;
use driftbook_store::{Results, Session};
use rayon::prelude::*;

use super::{Index, Lacking};
use crate::reading::read_again;

/// A transaction takes about so many benchmarks, stacks and tests, which keeps memory flat.
pub(super) const BATCH_ITEMS: usize = 400_000;

type Snapshot = (Measurements, Vec<Record>);

/// The runs of one archived import that the store lacks.
struct Wanted<'a> {
    import: &'a Import,
    runs: Vec<LiveRun<'a>>,
}

/// The runs that were made, and why any other could not be.
struct Made {
    runs: Vec<Run>,
    failures: Vec<String>,
}

fn stored_run(live: &LiveRun, (data, records): Snapshot) -> Run {
    let info = RunInfo { items: data.items(), ..live.described.info() };
    Run { info, files: live.run.files.clone(), data, records }
}

/// Several parts are the reports of one job, and none is a job that left no report.
fn joined(mut parts: Vec<ParsedRun>) -> Snapshot {
    if parts.len() == 1 {
        let only = parts.remove(0);
        return (only.data, only.records);
    }
    name_projects(parts.iter_mut().map(|part| (&mut part.data, &part.projects)));
    let reports = parts.into_iter().flat_map(|part| match part.data {
        Measurements::Tests(reports) => reports,
        _ => Vec::new(),
    });
    (Measurements::Tests(reports.collect()), Vec::new())
}

impl Wanted<'_> {
    /// `rows` has the rows of histories that are wanted, by their content, and gives up those that this import has.
    fn make(&self, archive: &Archive, rows: &mut HashMap<String, Vec<LiveRun>>) -> Result<Made> {
        let mut reread = read_again(archive, self.import)?;
        let mut made = Made { runs: Vec::new(), failures: reread.failures };
        for part in reread.parts.values().filter(|part| part.is_of_history) {
            if let Measurements::Benchmarks(series) = &part.data {
                let alike = rows.remove(&benchmarks_digest(series)).into_iter().flatten();
                made.runs
                    .extend(alike.map(|live| stored_run(&live, (part.data.clone(), Vec::new()))));
            }
        }
        made.runs.sort_by(|one, other| one.info.order().cmp(&other.info.order()));
        let (done, mut snapshots) = (
            HashSet::<_>::from_iter(made.runs.iter().map(|run| run.info.run_id.clone())),
            HashMap::new(),
        );
        for live in self.runs.iter().filter(|live| !done.contains(live.described.id())) {
            let info = live.described.info();
            // A mended parser may find other rows in a history, so a row's place in it is not enough.
            let fits = |part: &ParsedRun| {
                let commits = part.metadata.commit.as_ref().zip(info.commit_sha.as_ref());
                part.data.signal() == info.signal
                    && (!part.is_of_history
                        || commits.is_none_or(|(one, other)| is_same_commit(one, other)))
            };
            let data = match &live.run.data {
                RunData::Parts(keys) if keys.len() != live.run.files.len() => None,
                RunData::Parts(keys) => keys
                    .iter()
                    .map(|key| reread.parts.remove(key).filter(fits))
                    .collect::<Option<_>>()
                    .map(joined),
                RunData::Snapshot { object, index } => {
                    if !snapshots.contains_key(object) {
                        let bytes = archive
                            .object(object)?
                            .inspect_err(|lost| made.failures.push(lost.to_string()));
                        let all = bytes.ok().and_then(|bytes| {
                            serde_json::from_slice::<Vec<Option<Snapshot>>>(&bytes).ok()
                        });
                        snapshots.insert(object, all.unwrap_or_default());
                    }
                    snapshots.get_mut(object).and_then(|all| all.get_mut(*index)?.take())
                }
            };
            made.runs.extend(data.map(|data| stored_run(live, data)));
        }
        Ok(made)
    }

    fn items(&self) -> usize {
        self.runs.iter().map(|live| live.described.info().items + 100).sum()
    }
}

fn is_row(live: &LiveRun) -> bool {
    live.described.info().identity.is_row && matches!(live.run.data, RunData::Parts(_))
}

impl Index {
    /// Stores these runs, a batch at a time, and gives their number. Those that cannot be made go to `lacking`.
    /// The last batch is given too, for the caller to store in its own transaction: each one costs a checkpoint.
    pub(super) fn restore(
        &self,
        wanted: Vec<LiveRun>,
        lacking: &mut Lacking,
        work: &Work,
    ) -> Result<(usize, Vec<Run>)> {
        let (mut imports, mut places) = (Vec::<Wanted>::new(), HashMap::new());
        let mut rows = HashMap::<_, Vec<_>>::new();
        for live in &wanted {
            let place = *places.entry(std::ptr::from_ref(live.import)).or_insert(imports.len());
            imports.extend(
                (place == imports.len()).then(|| Wanted { import: live.import, runs: Vec::new() }),
            );
            imports[place].runs.push(*live);
            if is_row(live) {
                rows.entry(live.described.info().identity.content.concat())
                    .or_default()
                    .push(*live);
            }
        }
        let (mut done, mut batch) = (HashSet::new(), Vec::new());
        let mut take = |made: Made, done: &mut HashSet<_>| {
            lacking.causes.extend(made.failures);
            batch.extend(made.runs.into_iter().filter(|run| done.insert(run.info.run_id.clone())));
            work.advanced("Rebuilding the store", done.len(), wanted.len());
            let items: usize = batch.iter().map(|run| run.info.items + 100).sum();
            match items >= BATCH_ITEMS / 2 {
                true => self
                    .store
                    .write(work, |session| session.add_runs(&mem::take(&mut batch)).map(drop)),
                false => work.check(),
            }
        };

        // A history that was imported again as it grew is whole in its newest copy, so the older ones are seldom read.
        let (histories, files): (Vec<_>, Vec<_>) =
            imports.into_iter().partition(|own| own.runs.iter().any(is_row));
        for mut history in histories.into_iter().rev() {
            history.runs.retain(|live| !done.contains(live.described.id()));
            if !history.runs.is_empty() {
                take(history.make(&self.archive, &mut rows)?, &mut done)?;
            }
        }
        let mut items = 0;
        for some in files.chunk_by(|last, next| {
            items += last.items();
            items + next.items() < BATCH_ITEMS || mem::take(&mut items) == 0
        }) {
            let all = some.par_iter().map(|own| own.make(&self.archive, &mut HashMap::new()));
            all.collect::<Result<Vec<_>>>()?
                .into_iter()
                .try_for_each(|made| take(made, &mut done))?;
        }

        let lost = wanted.iter().filter(|live| !done.contains(live.described.id()));
        lacking
            .runs
            .extend(lost.map(|live| (live.described.id().clone(), live.described.info().source)));
        Ok((done.len(), batch))
    }
}

pub(super) fn load_download(
    session: &Session,
    results: &Results,
    download: &Download,
) -> Result<()> {
    let portion: Portion =
        serde_json::from_value(download.portion.clone()).map_err(Error::other)?;
    let rows = results.open(&download.file)?;
    session.mirror(&portion.update(session.held()?, &rows.columns, download.fetched_at)?, &rows)
}
