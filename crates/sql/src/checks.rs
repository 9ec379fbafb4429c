//! What is said about a query before it is priced.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use ts_rs::TS;

use crate::{GoogleSql, TableName, reading::Scan};

/// A longer range of days is worth a second thought.
const DEFAULT_DAYS: i64 = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Refuse,
    Warn,
    Advise,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Remark {
    pub level: Level,
    pub check: String,
    pub message: String,
    pub fix: String,
    /// In characters from the start of the SQL.
    pub position: Option<usize>,
}

impl Remark {
    pub fn new(
        level: Level,
        check: &str,
        position: Option<usize>,
        message: String,
        fix: impl Into<String>,
    ) -> Self {
        Self { level, check: check.into(), message, fix: fix.into(), position }
    }

    pub fn unchecked(cause: &str) -> Self {
        let message = format!("this SQL is unchecked, because the parser cannot read it: {cause}");
        Self::new(
            Level::Warn,
            "unchecked",
            None,
            message,
            "look at the price, and at the filters on partition columns, yourself",
        )
    }
}

/// What a table's metadata says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Partitioning {
    None,
    /// A filter on any of these columns will do.
    By(Vec<String>),
    /// With the reason.
    Unknown(String),
}

impl GoogleSql {
    /// Most severe first. `others` covers the tables that the warehouse does not know.
    pub fn check(&self, others: &BTreeMap<&TableName, Partitioning>) -> Vec<Remark> {
        let mut remarks = Vec::new();
        for scan in &self.reading.scans {
            let partitioning = match &scan.known {
                Some(table) => table
                    .partition_column
                    .map_or(Partitioning::None, |column| Partitioning::By(vec![column.into()])),
                None => others
                    .get(&scan.table)
                    .cloned()
                    .unwrap_or(Partitioning::Unknown("its metadata was not read".into())),
            };
            remarks.extend(self.of_range(scan, &partitioning));
        }
        remarks.extend(self.stray_spaces());
        remarks.extend(self.warehouse.remarks(&self.reading));
        remarks.sort_by_key(|remark| (remark.level, remark.position));
        remarks.dedup();
        remarks
    }

    /// A name that was pasted with a space matches nothing, and is billed in full.
    fn stray_spaces(&self) -> impl Iterator<Item = Remark> {
        let conditions = self.reading.scans.iter().flat_map(|scan| &scan.conditions);
        let values: BTreeSet<_> =
            conditions.flat_map(|condition| condition.values.iter().flatten()).collect();
        values.into_iter().filter(|value| value.trim() != *value).map(|value| {
            let side = if value.trim_end() == value { "starts" } else { "ends" };
            let message = format!("{value:?} {side} with a space, so it may match nothing");
            Remark::new(Level::Warn, "stray_space", None, message, "take the space away")
        })
    }

    fn of_range(&self, scan: &Scan, partitioning: &Partitioning) -> Option<Remark> {
        let table = &scan.table.table;
        let remark = |level, check, message, fix: String| {
            Some(Remark::new(level, check, scan.position, message, fix))
        };
        let columns = match partitioning {
            Partitioning::None => return None,
            Partitioning::Unknown(cause) => {
                let message = format!("the partition filter of {table} is unchecked: {cause}");
                return remark(Level::Warn, "unchecked", message, "go by the price".into());
            }
            Partitioning::By(columns) => columns,
        };
        let column = columns.first()?;
        let filters = || {
            columns
                .iter()
                .flat_map(|column| scan.on(column))
                .filter(|one| one.prunes && !one.is_optional)
        };
        let example = match scan.known {
            Some(_) => format!("{column} >= DATETIME('{}')", self.now.day().plus(-DEFAULT_DAYS)),
            None => format!("a comparison of {column} with a constant"),
        };
        if filters().next().is_none() {
            let message = format!(
                "{table} is read without a filter on its partition column {column} \
                 that is sure to count, so all of it may be billed"
            );
            return remark(
                Level::Refuse,
                "partition_filter",
                message,
                format!(
                    "add {example} to the SELECT that reads it, outside any OR; \
                     for separate days use IN"
                ),
            );
        }
        if !filters().any(|filter| filter.has_start) {
            return remark(
                Level::Warn,
                "first_day",
                format!("{table} is read from its very first day"),
                format!("add {example}"),
            );
        }
        // Runs are read from a little before the tests that they ran, and are small.
        let reads_tries = self.reading.scans.iter().any(|other| other.tries().is_some());
        let is_beside_tries = reads_tries && scan.known.is_some() && scan.tries().is_none();
        let (first, last) = scan.days(column);
        if let Some((first, last)) =
            first.zip(last).filter(|(first, last)| first > last && !is_beside_tries)
        {
            let message = format!("{table} is read from {first} to {last}, which is no day at all");
            return remark(
                Level::Refuse,
                "empty_range",
                message,
                "put the first day before the last".into(),
            );
        }
        let days =
            last.unwrap_or(self.now.day().plus(-1)).min(self.now.day()).days_since(first?) + 1;
        if days <= DEFAULT_DAYS || is_beside_tries {
            return None;
        }
        remark(
            Level::Advise,
            "long_range",
            format!("{table} is read over {days} days"),
            format!("start with {DEFAULT_DAYS} days or fewer"),
        )
    }
}
