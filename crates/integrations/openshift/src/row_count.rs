//! Counting rows for nothing. A dry run gives only bytes, but for columns of a known width those tell the rows.

use driftbook_model::Bindings;

use crate::{CiTable, Portion, wanted::selecting};

/// As BigQuery bills them: a `DATETIME`, and a string beyond its letters.
const DATETIME_BYTES: u64 = 8;
const STRING_OVERHEAD_BYTES: u64 = 2;

/// A query that is only ever priced.
pub struct RowCount {
    pub sql: String,
    pub bindings: Bindings,
    /// The fewest bytes that it reads of each row.
    pub row_bytes: u64,
}

/// For the rows of the portion's days and releases, whatever their jobs and tests. None for any table but `junit`.
pub fn row_count(portion: &Portion) -> Option<RowCount> {
    let day_column =
        portion.table.partition_column().filter(|_| portion.table == CiTable::Junit)?;
    let [releases, ..] = &portion.only;
    let scanned = Portion { only: [releases.clone(), Vec::new(), Vec::new()], ..portion.clone() };
    let (sql, bindings) = selecting(&[day_column], &scanned);
    let release = releases.iter().map(|name| name.len() as u64 + STRING_OVERHEAD_BYTES).min();
    Some(RowCount { sql, bindings, row_bytes: DATETIME_BYTES + release.unwrap_or(0) })
}
