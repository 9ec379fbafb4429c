//! A check of everything in a workspace. Only the store is ever mended, since only it can be made again.

use driftbook_model::{Error, ErrorKind, Result, Work, units::count};
use driftbook_store::Results;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Step, rebuild::Lacking};
use crate::{ScanRequest, Workbench, files};

const MAX_NAMED: usize = 5;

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

fn described(Lacking { runs, others }: &Lacking) -> String {
    let mut sources: Vec<_> = runs.values().map(|run| run.source.as_str()).collect();
    sources.sort_unstable();
    sources.dedup();
    let more = if sources.len() > MAX_NAMED { " and more" } else { "" };
    sources.truncate(MAX_NAMED);
    let number = |is: fn(&Step) -> bool| others.iter().filter(|step| is(step)).count();
    let mirrored = number(|step| matches!(step, Step::Mirrored { .. }));
    let reviews = number(|step| matches!(step, Step::Reviewed { .. }));
    let answers = others.len() - mirrored - reviews;
    let parts = [
        (runs.len(), format!("{} (from {}{more})", count(runs.len(), "run"), sources.join(", "))),
        (mirrored, format!("{} of the mirror", count(mirrored, "part"))),
        (reviews, count(reviews, "review")),
        (answers, format!("{} of services", count(answers, "answer"))),
    ];
    parts
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(_, words)| words)
        .collect::<Vec<_>>()
        .join(", ")
}

impl Workbench {
    pub fn doctor(&self, treatment: &Treatment, work: &Work) -> Result<Checkup> {
        let _turn = self.take_turn("doctor", work)?;
        let mut checkup = Checkup::default();
        let store = self.treat_store(*treatment, &mut checkup, work);
        checkup.add(store)?;
        checkup.add(self.check_catalog(work))?;
        let results = self.results().lasting();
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
            "Kept results that are whole: {}.",
            results.len() + problems - checkup.problems.len()
        ));
        checkup.problems.extend(self.broken_pins());
        checkup.add(
            self.settings()
                .and(self.decisions())
                .map(|_| "The settings and the triage can be read.".into()),
        )?;
        let texts = [
            files::list(&self.investigations_folder(), "md"),
            files::list(&self.queries_folder(), "sql"),
        ];
        checkup
            .problems
            .extend(texts.iter().flatten().filter_map(|(_, path)| files::read(path).err()));
        Ok(checkup)
    }

    fn check_catalog(&self, work: &Work) -> Result<String> {
        let help = "nothing else holds the ledger: restore the file from a backup, or move it away to start an empty one";
        match self.catalog(work).and_then(|catalog| catalog.damage()) {
            Ok(None) => Ok("The catalog, with the ledger, is whole.".into()),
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
        if let Some(damage) = self.store().damage(work)? {
            if treatment == Treatment::Check {
                return Err(Error::other(format!("the store is damaged: {damage}"))
                    .help("`driftbook doctor` rebuilds it"));
            }
            let aside = self.store().set_aside(work)?;
            checkup.notes.extend(
                aside.map(|path| {
                    format!("The store was damaged, and is kept as {}.", path.display())
                }),
            );
        }
        let (steps, unreadable) = self.steps();
        checkup.problems.extend(unreadable);
        let mut lacking = self.lacking(&steps, work)?;
        if treatment != Treatment::Check && lacking.len() > 0 {
            let (runs, others) = (lacking.runs.len(), lacking.others.len());
            let failures = self.replay(&steps, lacking, work)?;
            checkup
                .problems
                .extend(failures.into_iter().filter(|_| treatment != Treatment::ForgetLost));
            lacking = self.lacking(&steps, work)?;
            if lacking.len() < runs + others {
                let findings = self.scan(&ScanRequest::default(), work)?.findings.len();
                checkup.notes.push(format!(
                    "Brought back {} and {} of {}. A new scan has {}; repeat any other scan or comparison that you had saved.",
                    count(runs - lacking.runs.len(), "run"),
                    others - lacking.others.len(),
                    count(others, "download"),
                    count(findings, "finding"),
                ));
            }
        }
        if treatment == Treatment::ForgetLost && lacking.len() > 0 {
            let Lacking { runs, others } = std::mem::take(&mut lacking);
            let steps = [
                Step::Removed { runs: runs.into_keys().cloned().collect() },
                Step::GivenUp { keys: others.into_iter().filter_map(Step::key).collect() },
            ];
            self.store().write(work, |_| steps.iter().try_for_each(|step| self.note_step(step)))?;
        }
        let help = match treatment {
            Treatment::Check => "`driftbook doctor` brings back what it can",
            _ => {
                "their files are gone or have changed. Put them back and run this again, or give them up with --forget-lost"
            }
        };
        match lacking.len() {
            0 => Ok(format!("The store is whole, with {}.", count(self.runs(work)?.len(), "run"))),
            _ => Err(Error::input(format!("the store lacks {}", described(&lacking))).help(help)),
        }
    }
}
