//! Taking a question from Queries to an investigation.

use driftbook_model::{Day, Engine, Error, Result, Work};
use driftbook_notebook::{Cell, ChartSpec, Investigation};

use crate::{
    Ask, OpenInvestigation, Question, Workbench,
    query::{Prepared, Target, query_name},
};

impl Workbench {
    /// Adds a cell that asks the same, in the same place, to the end of an investigation or else of a new one.
    /// A source's answer is cached by its question, so the cell shows it for nothing.
    pub fn add_to_investigation(
        &self,
        name: &Option<String>,
        ask: &Ask,
        chart: &Option<ChartSpec>,
        work: &Work,
    ) -> Result<OpenInvestigation> {
        let prepared = self.prepare(ask)?;
        let open = name.as_ref().map(|name| self.investigation(name, work)).transpose()?;
        let mut investigation = open.as_ref().map_or_else(
            || {
                let title = Some(prepared.query.title.as_str()).filter(|own| !own.is_empty());
                Investigation { title: title.unwrap_or("Untitled").into(), ..Default::default() }
            },
            |open| open.investigation.clone(),
        );
        let cell = self.cell_asking(ask, &prepared, &investigation)?;
        let of = cell.name().unwrap_or_default().to_owned();
        let chart = chart.clone().map(|spec| ChartSpec { of, ..spec });
        investigation.cells.push(cell);
        investigation.cells.extend(chart.map(|spec| Cell::Chart { spec, options: Vec::new() }));
        let Some(OpenInvestigation { name, revision, .. }) = open else {
            return self.add_investigation(&investigation, work);
        };
        self.save_investigation(&name, &investigation, &Some(revision), work)?;
        self.investigation(&name, work)
    }

    fn cell_asking(&self, ask: &Ask, prepared: &Prepared, within: &Investigation) -> Result<Cell> {
        let on = match &prepared.target {
            Target::Source { name, .. } => Some(name.as_str()),
            Target::Mirror | Target::Local => (prepared.engine != Engine::Local).then_some("local"),
        };
        let free_name = |stem: &str| {
            let is_free = |own: &String| {
                within
                    .cells
                    .iter()
                    .filter_map(Cell::name)
                    .all(|name| !name.eq_ignore_ascii_case(own))
            };
            [stem.to_owned()]
                .into_iter()
                .chain((2..).map(|number| format!("{stem}_{number}")))
                .find(is_free)
        };
        // An investigation's parameter would otherwise take the place of the value that was asked with.
        let is_shared =
            |name: &str| within.parameters.iter().any(|own| own.name.eq_ignore_ascii_case(name));
        let cell = match &ask.question {
            Question::Saved { name } => {
                let mut parameters = prepared.given.clone();
                for own in prepared.query.parameters.iter().filter(|own| is_shared(&own.name)) {
                    if parameters.iter().all(|(name, _)| *name != own.name) {
                        parameters
                            .push((own.name.clone(), own.default.clone().unwrap_or_default()));
                    }
                }
                let (name, query) = (free_name("answer"), query_name(name).into());
                Cell::Query { name, query, parameters, options: Vec::new() }
            }
            Question::Text { sql } => {
                let today = Day::today();
                for own in &within.parameters {
                    let mut asked = prepared.bindings.iter();
                    let asked = asked.find(|(name, _)| name.eq_ignore_ascii_case(&own.name));
                    if let Some((name, asked)) = asked
                        && own.bind(&[], today).is_ok_and(|its| its.values != asked.values)
                    {
                        let message = format!(
                            "the investigation has another value for @{name}, which its cells would use"
                        );
                        return Err(Error::input(message).help(
                            "use that value here, rename the parameter, or save the query first",
                        ));
                    }
                }
                let has_values = !ask.parameters.is_empty();
                let sql = if has_values { self.with_defaults(ask)?.to_text() } else { sql.clone() };
                Cell::Sql {
                    name: free_name("result"),
                    sql: sql.trim_end().into(),
                    options: Vec::new(),
                }
            }
        };
        Ok(cell.with_option("on", on))
    }
}
