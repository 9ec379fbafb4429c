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
        let bindings = prepared.bindings.clone();
        if matches!(prepared.target, Target::Mirror) {
            let query = parsed(&prepared.sql, &prepared.bindings)?;
            let (portions, sql) = (portions(&query)?, query.to_duckdb()?);
            let sandbox =
                self.index.sandbox(&Surroundings { bindings, ..Surroundings::default() }, work)?;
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
        let (mut surroundings, mut notes) =
            self.surroundings(&|word| words.contains(word), work)?;
        surroundings.tables.extend(cells);
        surroundings.bindings = bindings;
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

    /// The views and the workspace's tables that can be read, and then the cached results.
    pub fn views(&self, work: &Work) -> Result<Vec<View>> {
        let tables: Vec<_> =
            self.cached_results(work)?.into_iter().map(|entry| (entry.name, entry.file)).collect();
        let is_cached = |view: &View| tables.iter().any(|(name, _)| *name == view.name);
        let mut views = self
            .index
            .sandbox(&Surroundings { tables: tables.clone(), ..Surroundings::default() }, work)?
            .views()?;
        let own = self.tables(work)?.into_iter().filter(|table| table.problem.is_none());
        views.extend(own.map(|table| View { name: table.name, columns: table.columns }));
        views.sort_by_key(is_cached);
        Ok(views)
    }
}
