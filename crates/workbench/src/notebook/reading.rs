//! What each cell asks, with the investigation's parameters, and which cells it reads.

use std::{cell::OnceCell, iter};

use driftbook_model::{Digest, Engine, Error, Parameter, Remedy, Result, Work};
use driftbook_notebook::{Cell, Investigation, SavedQuery};
use driftbook_sql::SqlText;
use serde::Serialize;
use serde_json::json;
use ts_rs::TS;

use super::CellResult;
use crate::{
    Ask, Question, Workbench,
    query::{Prepared, Target},
};

/// What the window needs to know of a cell before it runs.
#[derive(Clone, Debug, Serialize, TS)]
pub struct CellPlan {
    /// Changes when the cell, a parameter that it uses, or a cell that it reads does.
    pub key: String,
    pub reads: Vec<String>,
    /// The source that it asks, at a click.
    pub source: Option<String>,
    /// With the value of each parameter that it names, unless one has none.
    pub resolved: Option<Cell>,
    /// The parameters without a value for which it, or a cell that it reads, waits.
    pub needs: Vec<String>,
}

pub(super) struct Reading<'a> {
    pub workbench: &'a Workbench,
    pub cells: &'a [Cell],
    pub parameters: &'a [Parameter],
    /// For each cell, the others that it names.
    reads: Vec<Vec<usize>>,
    /// For each cell, its query with those that it reads, once that is wanted.
    queries: Vec<OnceCell<Result<SavedQuery>>>,
    /// A cell on the mirror goes back to the days that it holds.
    pub takes_earlier_days: bool,
    /// The local cells that run again, though they have a result.
    pub anew: Vec<usize>,
    /// For each cell, the one result that all its readers get.
    pub results: Vec<OnceCell<Result<CellResult>>>,
    /// The state of the store when the first cell ran.
    pub stamp: OnceCell<Result<String>>,
    pub work: &'a Work,
}

pub(super) fn tables(cell: &Cell) -> Vec<String> {
    match cell {
        Cell::Sql { sql, .. } if cell.option("on").is_none_or(|on| on == "local") => {
            SqlText::new(sql, Engine::Local).tables()
        }
        Cell::Chart { spec, .. } => vec![spec.of.to_lowercase()],
        _ => Vec::new(),
    }
}

impl<'a> Reading<'a> {
    pub fn new(
        workbench: &'a Workbench,
        Investigation { cells, parameters, .. }: &'a Investigation,
        work: &'a Work,
    ) -> Self {
        let named = |table: &String| {
            cells
                .iter()
                .position(|cell| cell.name().is_some_and(|name| name.to_lowercase() == *table))
        };
        let reads = cells.iter().enumerate().map(|(index, cell)| {
            tables(cell).iter().filter_map(named).filter(|other| *other != index).collect()
        });
        let queries = vec![OnceCell::new(); cells.len()];
        let (reads, takes_earlier_days) = (reads.collect(), workbench.allows_stale);
        Self {
            workbench,
            cells,
            parameters,
            reads,
            queries,
            takes_earlier_days,
            anew: Vec::new(),
            results: vec![OnceCell::new(); cells.len()],
            stamp: OnceCell::new(),
            work,
        }
    }

    pub fn checked(&self, index: usize) -> Result<usize> {
        (index < self.cells.len())
            .then_some(index)
            .ok_or_else(|| Error::input(format!("there is no cell {}", index + 1)))
    }

    /// Its name, else its number.
    pub fn label(&self, index: usize) -> String {
        self.cells[index].name().map_or((index + 1).to_string(), String::from)
    }

    pub fn named(&self, name: &str) -> Option<usize> {
        let name = Some(name.to_lowercase());
        self.cells.iter().position(|cell| cell.name().map(str::to_lowercase) == name)
    }

    /// The cells that have a result.
    pub fn runnable(&self) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(|index| match &self.cells[*index] {
            Cell::Prose { .. } => false,
            Cell::Sql { sql, .. } => !sql.trim().is_empty(),
            _ => true,
        })
    }

    /// Every cell that this one reads, at any remove, each with the one that reads it.
    fn upstream(&self, index: usize) -> Vec<(usize, usize)> {
        let (mut found, mut done): (Vec<_>, _) =
            (self.reads[index].iter().map(|other| (*other, index)).collect(), 0);
        while let Some(&(cell, _)) = found.get(done) {
            let more: Vec<_> = self.reads[cell]
                .iter()
                .filter(|other| found.iter().all(|(known, _)| known != *other))
                .map(|other| (*other, cell))
                .collect();
            found.extend(more);
            done += 1;
        }
        found
    }

    pub fn with_upstream(&self, index: usize) -> impl Iterator<Item = usize> + use<> {
        iter::once(index).chain(self.upstream(index).into_iter().map(|(cell, _)| cell))
    }

    /// The cells that it reads, unless that leads back to itself or its name is taken.
    pub fn inputs(&self, index: usize) -> Result<&[usize]> {
        let name = self.cells[index].name().map(str::to_lowercase);
        if name.is_some()
            && self.cells[..index].iter().any(|other| other.name().map(str::to_lowercase) == name)
        {
            return Err(
                Error::input("an earlier cell has the same name").help("rename one of them")
            );
        }
        let upstream = self.upstream(index);
        let reader_of =
            |cell: &usize| upstream.iter().find(|(own, _)| own == cell).map(|(_, reader)| *reader);
        if reader_of(&index).is_some() {
            let mut circle: Vec<_> = iter::successors(reader_of(&index), |cell| {
                reader_of(cell).filter(|_| *cell != index)
            })
            .map(|cell| self.label(cell))
            .collect();
            circle.reverse();
            return Err(Error::input(format!(
                "these cells read each other in a cycle: {} → {}",
                circle.join(" → "),
                self.label(index)
            ))
            .help("make one of them read something else"));
        }
        Ok(&self.reads[index])
    }

    /// A cell may have the name of a view that it reads, so reading itself shows only in DuckDB's complaint.
    pub fn explained(&self, index: usize, error: Error) -> Error {
        match self.cells[index].name().filter(|name| {
            error
                .message
                .to_lowercase()
                .contains(&format!("with name {} does not exist", name.to_lowercase()))
        }) {
            Some(name) => Error {
                message: format!("the cell reads itself, which is a cycle: {name} → {name}"),
                ..error
            },
            None => error,
        }
    }

    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().find(|own| own.name.eq_ignore_ascii_case(name))
    }

    /// `@name` is that parameter's value, and any other text is itself.
    pub fn value(&self, text: &str) -> Result<String> {
        match text.strip_prefix('@').and_then(|name| self.parameter(name)) {
            Some(Parameter { default: Some(value), .. }) => Ok(value.clone()),
            Some(Parameter { name, .. }) => {
                Err(Error::input(format!("the parameter {name} needs a value"))
                    .help(Remedy::GiveParameter.of(name)))
            }
            None => Ok(text.into()),
        }
    }

    pub fn resolved(&self, index: usize) -> Result<Cell> {
        let mut cell = self.cells[index].clone();
        let texts = match &mut cell {
            Cell::Profile { base, new, .. } => vec![base, new],
            Cell::Trend { of, .. } => [&mut of.subject]
                .into_iter()
                .chain(&mut of.metric)
                .chain(of.place.values_mut())
                .collect(),
            Cell::Review { pr, .. } => vec![pr],
            Cell::Query { parameters, .. } => {
                parameters.iter_mut().map(|(_, value)| value).collect()
            }
            Cell::Findings { options, .. } => {
                for word in options {
                    if let Some((key, value)) = word.split_once('=') {
                        *word = format!("{key}={}", self.value(value)?);
                    }
                }
                Vec::new()
            }
            _ => Vec::new(),
        };
        for text in texts {
            *text = self.value(text)?;
        }
        Ok(cell)
    }

    /// Its files are read once, so that all that is said of a cell is of one text.
    fn whole_query(&self, index: usize, question: &Question) -> Result<SavedQuery> {
        self.queries[index].get_or_init(|| self.workbench.whole_query(question)).clone()
    }

    /// For a SQL or a query cell. A query takes from the investigation the parameters that its cell does not set.
    pub fn prepared(&self, index: usize) -> Result<(Ask, Prepared)> {
        let cell = self.resolved(index)?;
        let on = cell.option("on").map(String::from);
        let mut ask = match cell {
            Cell::Sql { sql, .. } => {
                Ask { on: on.or(Some("local".into())), ..Ask::new(Question::Text { sql }) }
            }
            Cell::Query { query, parameters, .. } => {
                Ask { on, parameters, ..Ask::new(Question::Saved { name: query }) }
            }
            _ => return Err(Error::input("this cell asks nothing")),
        };
        let query = self.whole_query(index, &ask.question)?;
        let unset = Ask { parameters: Vec::new(), ..ask.clone() };
        for wanted in self.workbench.declared(query.clone(), &unset)?.0.parameters {
            let is_set =
                ask.parameters.iter().any(|(name, _)| name.eq_ignore_ascii_case(&wanted.name));
            let own = self.parameter(&wanted.name).filter(|_| !is_set);
            ask.parameters.extend(own.and_then(|own| {
                Some((format!("{}:{}", wanted.name, own.written_type()), own.default.clone()?))
            }));
        }
        let prepared = self.workbench.prepare_whole(query, &ask, None)?;
        Ok((ask, prepared))
    }

    /// The values of the parameters that the question's SQL names.
    fn values_for(&self, index: usize, question: &Question) -> Vec<(&str, &Option<String>)> {
        let sql = self
            .whole_query(index, question)
            .map(|query| query.sql.to_lowercase())
            .unwrap_or_default();
        let uses = SqlText::new(&sql, Engine::Local).parameter_uses();
        let used = self
            .parameters
            .iter()
            .filter(|own| uses.iter().any(|(name, _)| *name == own.name.to_lowercase()));
        used.map(|own| (own.name.as_str(), &own.default)).collect()
    }

    /// The same while the cell, those that it reads and their parameters are, whatever its name, its pin, its place
    /// and the workspace's sources.
    pub fn question(&self, index: usize) -> String {
        Digest::of("question").and_all(self.with_upstream(index).map(|cell| self.asked(cell))).id()
    }

    fn asked(&self, index: usize) -> String {
        let asked = match self.resolved(index).unwrap_or_else(|_| self.cells[index].clone()) {
            Cell::Sql { sql, .. } => {
                json!([sql.trim(), self.values_for(index, &Question::Text { sql: sql.clone() })])
            }
            Cell::Query { query, parameters, .. } => {
                json!([
                    query,
                    parameters,
                    self.values_for(index, &Question::Saved { name: query.clone() })
                ])
            }
            cell => {
                let limit = matches!(cell, Cell::Profile { .. }).then_some("limit");
                let only_shown = ["pin", "hide", "fold"].into_iter().chain(limit);
                json!(only_shown.fold(cell, |cell, key| cell.with_option(key, None)))
            }
        };
        asked.to_string()
    }

    /// The investigation's parameters that a cell itself names.
    pub fn parameters_of(&self, index: usize) -> Vec<&Parameter> {
        let through_sql = match &self.cells[index] {
            Cell::Sql { sql, .. } => self.values_for(index, &Question::Text { sql: sql.clone() }),
            Cell::Query { query, .. } => {
                self.values_for(index, &Question::Saved { name: query.clone() })
            }
            _ => Vec::new(),
        };
        let written = json!(self.cells[index]).to_string().to_lowercase();
        let is_named = |own: &&Parameter| {
            through_sql.iter().any(|(name, _)| *name == own.name)
                || written.contains(&format!("@{}\"", own.name.to_lowercase()))
        };
        self.parameters.iter().filter(is_named).collect()
    }
}

impl Workbench {
    pub fn plan_cells(&self, investigation: &Investigation, work: &Work) -> Result<Vec<CellPlan>> {
        let reading = Reading::new(self, investigation, work);
        // A saved query's file may change under a cell that does not.
        let prepared: Vec<_> = (0..reading.cells.len())
            .map(|index| reading.prepared(index).ok().map(|(_, prepared)| prepared))
            .collect();
        let own_key = |index: usize| {
            let (cell, sql) = (
                &reading.cells[index],
                prepared[index].as_ref().map(|prepared| (&prepared.sql, &prepared.bindings)),
            );
            format!(
                "{} {sql:?} {:?} {:?}",
                reading.asked(index),
                ["on", "pin", "format"].map(|key| cell.option(key)),
                reading.inputs(index).err()
            )
        };
        let own_keys: Vec<_> = (0..reading.cells.len()).map(own_key).collect();
        let is_blocked = |index: &usize| match &reading.cells[*index] {
            Cell::Sql { .. } | Cell::Query { .. } => prepared[*index].is_none(),
            _ => reading.resolved(*index).is_err(),
        };
        let needs = |index: usize| {
            let used = reading.with_upstream(index).filter(is_blocked);
            let used: Vec<_> = used.flat_map(|cell| reading.parameters_of(cell)).collect();
            let lacking = reading.parameters.iter().filter(|own| own.default.is_none());
            lacking.filter(|own| used.contains(own)).map(|own| own.name.clone()).collect()
        };
        let plan = |index: usize| CellPlan {
            key: Digest::of("plan")
                .and(&own_keys[index])
                .and_all(reading.upstream(index).iter().map(|(other, _)| &own_keys[*other]))
                .id(),
            reads: reading.reads[index].iter().map(|other| reading.label(*other)).collect(),
            source: prepared[index].as_ref().and_then(|prepared| match &prepared.target {
                Target::Source { name, .. } => Some(name.clone()),
                _ => None,
            }),
            resolved: reading.resolved(index).ok(),
            needs: needs(index),
        };
        Ok((0..reading.cells.len()).map(plan).collect())
    }
}
