//! Parquet as a grid, from the rows that the caller's reader sends.

mod footer;
mod thrift;

use driftbook_model::{Error, RowSink};

use super::{
    RECOGNISING_ROWS,
    grid::{Grid, MAX_CELLS},
};
use crate::{Content, Fault, MAX_BYTES};

/// Sends the column names of a Parquet file as the first row, and then its rows as text until the sink fails.
/// It refuses a table with more cells, or more bytes of text, than the two numbers.
pub type ParquetReader = fn(&[u8], usize, u64, &mut dyn RowSink) -> Result<(), Error>;

pub fn is_parquet(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PAR1")
}

/// Refuses a file whose footer would bring a reader down.
pub fn check_parquet(bytes: &[u8]) -> Result<(), Fault> {
    if is_parquet(bytes) { footer::check(bytes) } else { Err(Fault::new("it is not Parquet")) }
}

/// None, and the rest is left unread, where the first rows are not wanted.
pub fn read(content: &Content, is_wanted: &dyn Fn(&Grid) -> bool) -> Result<Option<Grid>, Fault> {
    let reader = content.parquet.ok_or_else(|| Fault::new("Parquet cannot be read here"))?;
    footer::check(content.bytes)?;
    let mut rows = Rows { grid: None, is_wanted, stopped: None };
    let outcome = reader(content.bytes, MAX_CELLS, MAX_BYTES, &mut rows);
    match (rows.stopped, outcome) {
        (Some(Stop::Unwanted), _) => Ok(None),
        (Some(Stop::Refused(fault)), _) => Err(fault),
        (None, Err(error)) => Err(error.into()),
        (None, Ok(())) => {
            Ok(rows.grid.filter(|grid| grid.rows() >= RECOGNISING_ROWS || is_wanted(grid)))
        }
    }
}

enum Stop {
    Unwanted,
    Refused(Fault),
}

struct Rows<'a> {
    grid: Option<Grid>,
    is_wanted: &'a dyn Fn(&Grid) -> bool,
    stopped: Option<Stop>,
}

impl RowSink for Rows<'_> {
    fn row(&mut self, values: &[Option<&str>]) -> Result<(), Error> {
        let cells = values.iter().map(|value| value.unwrap_or_default());
        let Some(grid) = &mut self.grid else {
            self.grid = Some(Grid::new("row", cells.map(String::from).collect()));
            return Ok(());
        };
        self.stopped = match grid.push(grid.rows() + 1, cells) {
            Err(fault) => Some(Stop::Refused(fault)),
            Ok(()) if grid.rows() == RECOGNISING_ROWS && !(self.is_wanted)(grid) => {
                Some(Stop::Unwanted)
            }
            Ok(()) => return Ok(()),
        };
        Err(Error::cancelled())
    }
}
