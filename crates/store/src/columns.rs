//! Bulk loading: whole columns at a time, through Arrow.

use std::sync::Arc;

use driftbook_model::{NumberedSet, Result};
use duckdb::arrow::{
    array::{ArrayRef, BooleanArray, Float64Array, Int32Array, StringArray, UInt8Array},
    record_batch::RecordBatch,
};

use crate::engine::{Engine, OrFail};

pub(crate) fn integers(values: impl Iterator<Item = i32>) -> ArrayRef {
    Arc::new(Int32Array::from_iter_values(values))
}

/// The same key in every row.
pub(crate) fn repeated(key: i32, rows: usize) -> ArrayRef {
    Arc::new(Int32Array::from_value(key, rows))
}

/// 0, 1, 2 and so on.
pub(crate) fn positions(rows: usize) -> ArrayRef {
    integers(0..rows as i32)
}

pub(crate) fn codes(values: impl Iterator<Item = u8>) -> ArrayRef {
    Arc::new(UInt8Array::from_iter_values(values))
}

pub(crate) fn floats(values: impl Iterator<Item = impl Into<Option<f64>>>) -> ArrayRef {
    Arc::new(values.map(Into::into).collect::<Float64Array>())
}

pub(crate) fn booleans(values: impl Iterator<Item = impl Into<Option<bool>>>) -> ArrayRef {
    Arc::new(values.map(Into::into).collect::<BooleanArray>())
}

pub(crate) fn texts<'a>(values: impl Iterator<Item = impl Into<Option<&'a str>>>) -> ArrayRef {
    Arc::new(values.map(Into::into).collect::<StringArray>())
}

impl Engine {
    /// Appends to a table of the store. Each batch has the table's columns, in order.
    pub fn append(
        &self,
        table: &str,
        batches: impl IntoIterator<Item = Vec<ArrayRef>>,
    ) -> Result<()> {
        self.append_to(["store", "internal", table], batches)
    }

    pub fn append_to(
        &self,
        [catalog, schema, table]: [&str; 3],
        batches: impl IntoIterator<Item = Vec<ArrayRef>>,
    ) -> Result<()> {
        let mut appender = self.appender_to_catalog_and_db(table, catalog, schema).or_fail()?;
        for columns in batches {
            let named =
                columns.into_iter().enumerate().map(|(at, column)| (at.to_string(), column));
            let batch = RecordBatch::try_from_iter(named).or_fail()?;
            if batch.num_rows() > 0 {
                appender.append_record_batch(batch).or_fail()?;
            }
        }
        appender.flush().or_fail()
    }

    /// The key of each name in a table of names, which gains those that it lacks.
    pub fn keys<'a, const N: usize>(
        &self,
        table: &str,
        columns: [&str; N],
        names: impl Iterator<Item = [&'a str; N]>,
    ) -> Result<Vec<i32>> {
        let mut distinct = NumberedSet::default();
        let positions: Vec<_> = names.map(|name| distinct.insert_full(name).0).collect();
        let list = columns.join(", ");
        self.run(&format!("CREATE OR REPLACE TEMP TABLE wanted AS FROM internal.{table} LIMIT 0"))?;
        let parts = (0..N).map(|part| texts(distinct.iter().map(|name| name[part])));
        let batch = [self::positions(distinct.len())].into_iter().chain(parts).collect();
        self.append_to(["temp", "main", "wanted"], [batch])?;
        self.run(&format!(
            "INSERT INTO internal.{table}
             SELECT (SELECT coalesce(max(key), 0) FROM internal.{table})
                    + row_number() OVER (ORDER BY wanted.key), {list}
             FROM wanted ANTI JOIN internal.{table} USING ({list})"
        ))?;
        let sql = format!(
            "SELECT known.key FROM wanted JOIN internal.{table} known USING ({list}) ORDER BY wanted.key"
        );
        let keys: Vec<i32> = self.all(&sql, [], |row| row.get(0))?;
        Ok(positions.into_iter().map(|position| keys[position]).collect())
    }
}
