//! Reading a Parquet file that someone else wrote.

use std::fs;

use driftbook_model::{Error, IoContext, Result, RowSink, Work};

use crate::Results;

/// Sends the names of the columns as the first row, and then at most `max_rows` rows as text.
pub fn read_parquet(bytes: &[u8], max_rows: usize, sink: &mut dyn RowSink) -> Result<()> {
    let folder = tempfile::tempdir().map_err(Error::other)?;
    let results = Results::new(folder.path());
    let scratch = results.scratch()?;
    fs::write(&scratch, bytes).cannot("write", &scratch)?;
    let file = results.open(&results.keep_disposable(scratch)?)?;
    sink.row(&Vec::from_iter(file.columns.iter().map(|column| Some(column.name.as_str()))))?;
    file.send(0..max_rows, sink, &Work::unwatched())
}
