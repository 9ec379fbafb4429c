//! A check of everything in a workspace. The store and the archive are mended from each other, and nothing else is.

use std::mem;

use driftbook_archive::Action;
use driftbook_model::{Error, ErrorKind, Remedy, Result, Work, units::count};
use driftbook_store::Results;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Workbench,
    index::{Change, Lacking, Restored},
    workspace::files,
};

/// Of the reasons why something is lacking.
const MAX_CAUSES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Treatment {
    /// Changes nothing.
    Check,
    Repair,
    /// Repairs, and stops looking for what cannot be brought back.
    ForgetLost,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Checkup {
    /// What was found whole, and what was mended.
    pub notes: Vec<String>,
    /// What is still wrong.
    pub problems: Vec<Error>,
}

impl Checkup {
    fn add(&mut self, outcome: Result<String>) -> Result<()> {
        match outcome {
            Err(error) if error.kind == ErrorKind::Cancelled => return Err(error),
            Err(error) => self.problems.push(error),
            Ok(note) => self.notes.push(note),
        }
        Ok(())
    }
}

impl Workbench {
    pub fn doctor(&self, treatment: &Treatment, work: &Work) -> Result<Checkup> {
        let _turn = self.workspace.take_turn("doctor", work)?;
        let mut checkup = Checkup::default();
        let store = self.treat_store(*treatment, &mut checkup, work);
        checkup.add(store)?;
        checkup.add(self.check_catalog(work))?;
        let results = self.workspace.results().lasting();
        let problems = checkup.problems.len();
        for path in &results {
            work.check()?;
            if !Results::is_intact(path)? {
                let help = "remove it, and then ask again, fetch again or unpack its bundle again";
                checkup
                    .problems
                    .push(Error::input(format!("{} is damaged", path.display())).help(help));
            }
        }
        checkup.notes.push(format!(
            "Stored query results that are intact: {}.",
            results.len() + problems - checkup.problems.len()
        ));
        checkup.problems.extend(self.broken_pins());
        checkup.add(
            self.workspace
                .settings()
                .and(self.workspace.decisions())
                .and(self.workspace.quarantine())
                .map(|_| "The settings and the triage can be read.".into()),
        )?;
        let texts = [
            files::list(&self.workspace.investigations_folder(), "md"),
            files::list(&self.workspace.queries_folder(), "sql"),
        ];
        checkup
            .problems
            .extend(texts.iter().flatten().filter_map(|(_, path)| files::read(path).err()));
        Ok(checkup)
    }

    fn check_catalog(&self, work: &Work) -> Result<String> {
        let help = "nothing else holds the ledger: restore the file from a backup, or move it away to start an empty one";
        match self.workspace.catalog(work).and_then(|catalog| catalog.damage()) {
            Ok(None) => Ok("No damage found in the catalog or its ledger.".into()),
            Ok(Some(damage)) => {
                Err(Error::other(format!("catalog.sqlite is damaged: {damage}")).help(help))
            }
            Err(error) if error.help.is_none() => Err(error.help(help)),
            Err(error) => Err(error),
        }
    }

    fn treat_store(
        &self,
        treatment: Treatment,
        checkup: &mut Checkup,
        work: &Work,
    ) -> Result<String> {
        if let Some(damage) = self.index.store.damage(work)? {
            if treatment == Treatment::Check {
                return Err(Error::other(format!("the store is damaged: {damage}"))
                    .help(Remedy::RebuildStore));
            }
            let aside = self.index.store.set_aside(work)?;
            checkup.notes.extend(
                aside.map(|path| {
                    format!("The store was damaged, and is kept as {}.", path.display())
                }),
            );
        }
        if treatment != Treatment::Check {
            let Restored { runs, downloads: (loaded, tried), facts } = self.index.repair(work)?;
            let parts = [
                (runs, count(runs, "run")),
                (loaded, format!("{loaded} of {}", count(tried, "download"))),
                (facts, format!("{} of services or saved searches", count(facts, "answer"))),
            ];
            let parts: Vec<_> = parts
                .into_iter()
                .filter(|(number, _)| *number > 0)
                .map(|(_, words)| words)
                .collect();
            checkup
                .notes
                .extend((!parts.is_empty()).then(|| format!("Brought back {}.", parts.join(", "))));
        }
        let mut lacking = self.index.lacking(work)?;
        if treatment == Treatment::ForgetLost
            && let Some(what) = lacking.describe()
        {
            self.give_up(mem::take(&mut lacking), work)?;
            checkup.notes.push(format!("The store {what}, and no longer looks for that."));
        }
        if let Some(what) = lacking.describe() {
            let causes: String = lacking
                .causes
                .iter()
                .take(MAX_CAUSES)
                .map(|cause| format!("\n  {cause}"))
                .collect();
            return Err(Error::input(format!("the store {what}{causes}")).help(Remedy::ForgetLost));
        }
        let contents = self.index.archive.contents()?;
        let at_risk = self.index.runs_at_risk(&contents, work)?;
        let unreadable = contents.unreadable.iter().map(|(_, lost)| lost);
        if let Some(lost) = at_risk.values().chain(unreadable).map(ToString::to_string).min() {
            let runs = count(at_risk.len(), "run");
            return Err(Error::other(format!(
                "the archive is damaged, and could not bring back {runs}: {lost}"
            ))
            .help(Remedy::RefillArchive));
        }
        let runs = count(self.index.read(work)?.run_ids()?.len(), "run");
        Ok(format!("No damage found in the store or the archive. The store has {runs}."))
    }

    fn give_up(&self, lacking: Lacking, work: &Work) -> Result<()> {
        lacking.unreadable.iter().try_for_each(|entry| self.index.archive.set_aside(entry))?;
        let actions = vec![
            Action::Remove(lacking.runs.into_keys().collect()),
            Action::GiveUp(lacking.downloads.into_iter().chain(lacking.facts).collect()),
        ];
        self.index.record(&Change::titled("doctor --forget-lost"), actions, work)
    }
}
