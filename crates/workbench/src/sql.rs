//! People's SQL on the local store.

use std::{ops::Range, time::Instant};

use driftbook_model::{Column, Result, Row, RowSink, Time, Work};
use driftbook_store::{PastQuery, View};
use serde::Serialize;
use ts_rs::TS;

use crate::Workbench;

/// A whole result, whose rows are read by its name.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Answer {
    pub result: String,
    pub columns: Vec<Column>,
    pub rows: usize,
    pub ran_at: Time,
    pub seconds: f64,
}

impl Workbench {
    /// Runs a query that someone asked, and remembers it in the history.
    pub fn sql(&self, sql: &str, work: &Work) -> Result<Answer> {
        let answer = self.run_cell(sql, work)?;
        let past = PastQuery { ran_at: answer.ran_at, sql: sql.into(), rows: answer.rows };
        self.catalog(work)?.record_query(&past)?;
        Ok(answer)
    }

    /// Runs a query that an investigation holds.
    pub fn run_cell(&self, sql: &str, work: &Work) -> Result<Answer> {
        work.doing("Running SQL");
        let (ran_at, started) = (Time::now(), Instant::now());
        let result = self.store().sandbox(&self.decisions()?, work)?.run(sql, work)?;
        let file = self.results().open(&result)?;
        let seconds = started.elapsed().as_secs_f64();
        Ok(Answer { result, columns: file.columns, rows: file.rows, ran_at, seconds })
    }

    pub fn page(&self, result: &str, rows: &Range<usize>, work: &Work) -> Result<Vec<Row>> {
        let mut page = Vec::new();
        self.results().open(result)?.send(rows.clone(), &mut page, work)?;
        Ok(page)
    }

    pub fn stream(&self, result: &str, sink: &mut dyn RowSink, work: &Work) -> Result<()> {
        self.results().open(result)?.send(0..usize::MAX, sink, work)
    }

    pub fn views(&self, work: &Work) -> Result<Vec<View>> {
        self.store().sandbox(&self.decisions()?, work)?.views()
    }

    /// Newest first.
    pub fn history(&self, work: &Work) -> Result<Vec<PastQuery>> {
        self.catalog(work)?.query_history(100)
    }
}
