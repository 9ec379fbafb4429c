//! Questions that the store answers, for nothing and offline.

use driftbook_model::{Bindings, Engine, Error, Result, Time, Work};
use driftbook_openshift::{DATASETS, HeldSlice, Holdings, OpenShift, portions};
use driftbook_sql::{GoogleSql, SqlText};
use driftbook_store::{Surroundings, View};

use super::{Answer, Prepared, Target};
use crate::Workbench;

/// For the mirror, which can take nothing on trust.
pub fn parsed(sql: &str, bindings: &Bindings) -> Result<GoogleSql> {
    GoogleSql::parse(sql, bindings, Time::now(), &OpenShift)?.map_err(|cause| {
        Error::input(format!("this SQL cannot be translated for the local store: {cause}"))
    })
}

impl Workbench {
    /// `cells` are results that it may read as tables, each after its name.
    pub(crate) fn ask_locally(
        &self,
        prepared: &Prepared,
        cells: Vec<(String, String)>,
        work: &Work,
    ) -> Result<Answer> {
        work.doing("Running SQL");
        let ran_at = Time::now();
        let mut surroundings = Surroundings {
            triage: self.workspace.decisions()?,
            events: Vec::new(),
            tables: Vec::new(),
            bindings: prepared.bindings.clone(),
        };
        if matches!(prepared.target, Target::Mirror) {
            let query = parsed(&prepared.sql, &prepared.bindings)?;
            let (portions, sql) = (portions(&query)?, query.to_duckdb()?);
            let sandbox = self.index.sandbox(&surroundings, work)?;
            let notes =
                Holdings::new(HeldSlice::all(sandbox.session().held()?)?).vouch_for(&portions)?;
            let result = sandbox.run(&sql, work).map_err(|error| error.at(None))?;
            return Ok(Answer {
                notes,
                ..self.answer(result, ran_at, "local mirror · free".into())?
            });
        }

        let text = SqlText::new(&prepared.sql, Engine::Local);
        let (words, rewritten) = (text.words(), text.for_duckdb());
        if words.contains("events") {
            surroundings.events = self.listing(work)?.events;
        } else if words.contains("findings") {
            self.current_findings(work)?;
        }
        let mut cached = self.cached_results(work)?;
        cached.retain(|entry| words.contains(&entry.name));
        surroundings.tables = cached
            .iter()
            .map(|entry| (entry.name.clone(), entry.file.clone()))
            .chain(cells)
            .collect();
        let mut notes: Vec<_> = cached
            .iter()
            .map(|entry| {
                format!("{} came from {}, {}.", entry.name, entry.source, entry.ran_at.age())
            })
            .collect();
        let sandbox = self.index.sandbox(&surroundings, work)?;
        for dataset in DATASETS.into_iter().filter(|dataset| words.contains(*dataset)) {
            notes.push(
                Holdings::new(HeldSlice::all(sandbox.session().held()?)?).caveat(dataset, &words),
            );
        }
        let result = sandbox.run(&rewritten.sql, work).map_err(|error| {
            let position = error.position.map(|position| rewritten.original_position(position));
            error.at(position)
        })?;
        Ok(Answer { notes, ..self.answer(result, ran_at, "local store".into())? })
    }

    /// The views, and then the cached results.
    pub fn views(&self, work: &Work) -> Result<Vec<View>> {
        let tables: Vec<_> =
            self.cached_results(work)?.into_iter().map(|entry| (entry.name, entry.file)).collect();
        let is_cached = |view: &View| tables.iter().any(|(name, _)| *name == view.name);
        let mut views = self
            .index
            .sandbox(&Surroundings { tables: tables.clone(), ..Surroundings::default() }, work)?
            .views()?;
        views.sort_by_key(is_cached);
        Ok(views)
    }
}
