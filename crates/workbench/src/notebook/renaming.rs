//! Giving a cell or a saved query another name, so that all which read it still do.

use std::{collections::BTreeMap, sync::LazyLock};

use driftbook_model::{Engine, Error, Result, Work};
use driftbook_notebook::{Cell, Investigation, SavedQuery, with_cell_renamed};
use driftbook_sql::SqlText;
use regex_lite::{Captures, Regex};

use super::reading::{Reading, tables};
use crate::{OpenInvestigation, Workbench, query::query_name};

/// The saved queries that this SQL reads.
pub(super) fn read_by(sql: &str) -> Vec<String> {
    let with = SavedQuery::parse(sql).map(|query| query.with).unwrap_or_default();
    with.iter().map(|(_, name)| query_name(name).into()).collect()
}

/// The saved queries that a cell names itself.
pub(crate) fn queries_named_by(cell: &Cell) -> Vec<String> {
    match cell {
        Cell::Query { query, .. } => vec![query_name(query).into()],
        Cell::Sql { sql, .. } => read_by(sql),
        _ => Vec::new(),
    }
}

/// Makes the cells name the new name of each of these saved queries.
pub(super) fn rename_queries(investigation: &mut Investigation, names: &BTreeMap<String, String>) {
    for cell in &mut investigation.cells {
        match cell {
            Cell::Sql { sql, .. } => *sql = with_queries_renamed(sql, names),
            Cell::Query { query, .. } => {
                names.get(query_name(query)).into_iter().for_each(|name| query.clone_from(name))
            }
            _ => (),
        }
    }
}

/// An investigation, and what its cells asked before a saved query was moved.
pub(crate) struct BeforeRename {
    open: OpenInvestigation,
    questions: Vec<String>,
}

/// SQL whose `-- with:` lines name the new name of each of these saved queries.
pub(super) fn with_queries_renamed(sql: &str, names: &BTreeMap<String, String>) -> String {
    static WITH: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)(--\s*with\s*:[^=\r\n]*=[ \t]*)([^\r\n]*)").expect("a valid pattern")
    });
    let renamed = |line: &Captures| match names.get(query_name(line[2].trim())) {
        Some(name) => format!("{}{name}", &line[1]),
        None => line[0].into(),
    };
    WITH.replace_all(sql, renamed).into()
}

impl Workbench {
    pub(crate) fn before_rename(&self, name: &str, work: &Work) -> Result<BeforeRename> {
        let open = self.investigation(name, work)?;
        let questions = {
            let reading = Reading::new(self, &open.investigation, work);
            (0..reading.cells.len()).map(|at| reading.question(at)).collect()
        };
        Ok(BeforeRename { open, questions })
    }

    /// Saves it with the query's new name. Pins stay as current as they were.
    pub(crate) fn follow_in_investigation(
        &self,
        BeforeRename { mut open, questions }: BeforeRename,
        [from, to]: [&str; 2],
        work: &Work,
    ) -> Result<()> {
        let renamed = &mut open.investigation;
        rename_queries(renamed, &[(from.into(), to.into())].into());
        self.carry_pins(renamed, &|at, pinned| pinned.question == questions[at], work)?;
        self.save_investigation(&open.name, renamed, &Some(open.revision), work).map(drop)
    }

    /// The investigation in which this cell has the name `to`, or none if that is empty. Pins stay as current as they were.
    pub fn rename_cell(
        &self,
        investigation: &Investigation,
        index: &usize,
        to: &str,
        work: &Work,
    ) -> Result<Investigation> {
        let reading = Reading::new(self, investigation, work);
        let index = reading.checked(*index)?;
        if to.contains(|own: char| own.is_whitespace() || "`\"/\\".contains(own)) {
            return Err(Error::input(format!("\"{to}\" cannot name a cell"))
                .help("a name has no spaces, quotes or slashes"));
        } else if reading.named(to).is_some_and(|other| other != index) {
            return Err(Error::input(format!("another cell is named {to}")));
        }
        // Of two cells with one name, only the first is read.
        let from = reading.cells[index].name().filter(|name| reading.named(name) == Some(index));
        let mut renamed = investigation.clone();
        for (at, cell) in renamed.cells.iter_mut().enumerate() {
            let is_reader = from.is_some_and(|from| tables(cell).contains(&from.to_lowercase()));
            match (cell, from) {
                (Cell::Sql { name, .. } | Cell::Query { name, .. }, _) if at == index => {
                    *name = Some(to.to_owned()).filter(|to| !to.is_empty());
                }
                _ if at == index => {
                    return Err(Error::input("only SQL and query cells have names"));
                }
                (Cell::Prose { text }, Some(from)) => *text = with_cell_renamed(text, from, to),
                (Cell::Chart { spec, .. }, _) if is_reader => spec.of = to.into(),
                (Cell::Sql { sql, .. }, Some(from)) if is_reader => {
                    *sql = SqlText::new(sql, Engine::Local).with_table_renamed(from, to);
                }
                _ => (),
            }
        }
        let is_changed = |at: &usize| *at != index && renamed.cells[*at] != reading.cells[*at];
        if let Some(reader) = (0..reading.cells.len()).find(is_changed).filter(|_| to.is_empty()) {
            let reader = reading.label(reader);
            return Err(Error::input(format!("it needs a name, since cell {reader} reads it")));
        }
        self.carry_pins(&mut renamed, &|at, pinned| pinned.question == reading.question(at), work)?;
        Ok(renamed)
    }

    /// In the file. `label` is the cell's name or its number.
    pub fn rename_cell_in_file(
        &self,
        open: &OpenInvestigation,
        label: &str,
        to: &str,
        work: &Work,
    ) -> Result<()> {
        let index = Reading::new(self, &open.investigation, work).labelled(label)?;
        let renamed = self.rename_cell(&open.investigation, &index, to, work)?;
        self.write_investigation(&open.path, &renamed, Some(&open.revision)).map(drop)
    }
}
