//! Bringing back what the journal has and the store lacks. It sends nothing, and can be stopped and begun again.

use std::collections::{HashMap, HashSet};

use driftbook_formats::Format;
use driftbook_model::{Error, ErrorKind, Result, Run, RunId, RunInfo, Work};

use super::{Imported, Step, answers::ANSWERED};
use crate::{ReviewRequest, Workbench, import::Reader, mirror::LOADED};

/// What the store should have, and does not.
#[derive(Default)]
pub struct Lacking<'a> {
    pub runs: HashMap<&'a RunId, &'a RunInfo>,
    /// Fetches into the mirror, reviews and answers.
    pub others: Vec<&'a Step>,
}

impl Lacking<'_> {
    pub fn len(&self) -> usize {
        self.runs.len() + self.others.len()
    }
}

impl Workbench {
    pub(super) fn lacking<'a>(&self, steps: &'a [Step], work: &Work) -> Result<Lacking<'a>> {
        let (session, mut lacking) = (self.store().read(work)?, Lacking::default());
        let (mut stored, mut known) = (HashSet::new(), HashSet::new());
        for kind in [LOADED, ANSWERED, "review"] {
            stored.extend(
                session
                    .records::<serde::de::IgnoredAny>(kind, None)?
                    .into_iter()
                    .map(|(owner, _)| owner),
            );
        }
        for step in steps {
            match step {
                Step::Imported(imported) => {
                    lacking.runs.extend(imported.runs.iter().map(|run| (&run.run_id, run)))
                }
                Step::Removed { runs } => runs.iter().for_each(|id| _ = lacking.runs.remove(id)),
                Step::GivenUp { keys } => {
                    keys.iter().for_each(|key| _ = known.remove(key));
                    lacking.others.retain(|step| step.key().is_none_or(|key| !keys.contains(&key)));
                }
                Step::Mirrored { .. } | Step::Reviewed { .. } | Step::Answered(_) => {
                    let is_new =
                        step.key().is_some_and(|key| !stored.contains(&key) && known.insert(key));
                    lacking.others.extend(is_new.then_some(step));
                }
            }
        }
        session.runs()?.iter().for_each(|run| _ = lacking.runs.remove(&run.run_id));
        Ok(lacking)
    }

    /// A file that has changed gives runs of other ids, and those are left out.
    fn import_again(
        &self,
        imported: &Imported,
        wanted: &mut HashMap<&RunId, &RunInfo>,
        work: &Work,
    ) -> Result<()> {
        if imported.runs.iter().all(|run| !wanted.contains_key(&run.run_id)) {
            return Ok(());
        }
        let paths: Vec<_> = imported
            .paths
            .iter()
            .map(|path| self.root().join(path))
            .filter(|path| path.is_file() || path.is_dir())
            .collect();
        let reader = Reader {
            format: imported.format.as_deref().map(Format::named).transpose()?,
            details: imported.details.clone(),
            table: imported.table.clone(),
            ci: imported.ci.clone().map(|known| ("the journal", known)),
            seeks_clues: false,
        };
        let take = |runs: Vec<Run>| {
            let as_it_was =
                |run: Run| Some(Run { info: wanted.remove(&run.info.run_id)?.clone(), ..run });
            let runs: Vec<_> = runs.into_iter().filter_map(as_it_was).collect();
            self.store().write(work, |session| session.add_runs(&runs).map(drop))
        };
        if paths.is_empty() { Ok(()) } else { reader.read(&paths, work, take).map(drop) }
    }

    /// Gives why each step that failed did so.
    pub(super) fn replay(
        &self,
        steps: &[Step],
        Lacking { mut runs, others }: Lacking,
        work: &Work,
    ) -> Result<Vec<Error>> {
        let offline = Self::open(Some(self.root()))?;
        offline.set_offline(true);
        let imports = steps.iter().filter(|step| matches!(step, Step::Imported(_)));
        let (wanted, mut failures): (Vec<_>, _) = (imports.chain(others).collect(), Vec::new());
        for (done, step) in wanted.iter().enumerate() {
            work.advanced("Rebuilding the store", done, wanted.len());
            let outcome = match step {
                Step::Imported(imported) => self.import_again(imported, &mut runs, work),
                Step::Mirrored { portion, file, fetched_at } => {
                    self.fill_mirror(portion, file, *fetched_at, work)
                }
                Step::Reviewed { pr, options } => {
                    offline.review(&ReviewRequest::of_cell(*pr, options), work).map(drop)
                }
                Step::Answered(answer) => self.store().write(work, |session| answer.store(session)),
                Step::Removed { .. } | Step::GivenUp { .. } => Ok(()),
            };
            match outcome {
                Err(error) if error.kind == ErrorKind::Cancelled => return Err(error),
                other => failures.extend(other.err()),
            }
        }
        Ok(failures)
    }
}
