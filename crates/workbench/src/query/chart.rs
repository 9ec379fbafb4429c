//! A chart of a result, as a notebook's cell would draw it.

use driftbook_model::{Error, Result, Work, units::count};
use driftbook_notebook::{ChartSpec, DrawnChart, draw_chart};

use crate::Workbench;

const MAX_ROWS: usize = 200_000;

pub(crate) fn check_chart_rows(rows: usize, name: &str) -> Result<()> {
    if rows > MAX_ROWS {
        let message = format!("a chart takes {}, and {name} has more", count(MAX_ROWS, "row"));
        return Err(Error::input(message).help("group or sample them in SQL"));
    }
    Ok(())
}

impl Workbench {
    /// What `spec` leaves out is guessed from the columns.
    pub fn chart_result(&self, result: &str, spec: &ChartSpec, work: &Work) -> Result<DrawnChart> {
        let file = self.workspace.results().open(result)?;
        check_chart_rows(file.rows, "this result")?;
        draw_chart(spec, &file.columns, &self.page(result, &(0..file.rows), work)?)
    }
}
