//! What is said about a query before it is priced.

use std::collections::BTreeMap;

use driftbook_model::openshift::{CiTable, LEGACY_COLUMNS, PROJECT};
use serde::Serialize;
use ts_rs::TS;

use crate::{
    GoogleSql, TableName,
    reading::{Habit, Scan},
};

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
    fn new(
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
    /// Most severe first. `others` covers the tables that are not OpenShift CI's.
    pub fn check(&self, others: &BTreeMap<&TableName, Partitioning>) -> Vec<Remark> {
        let mut remarks: Vec<_> = self
            .reading
            .habits
            .iter()
            .map(|&(habit, position)| of_habit(habit, position))
            .collect();
        for scan in &self.reading.scans {
            let partitioning = match scan.table.known() {
                Some(table) => table
                    .partition_column()
                    .map_or(Partitioning::None, |column| Partitioning::By(vec![column.into()])),
                None => others
                    .get(&scan.table)
                    .cloned()
                    .unwrap_or(Partitioning::Unknown("its metadata was not read".into())),
            };
            remarks.extend(self.of_range(scan, &partitioning));
            if scan.table.known().is_some() && scan.table.project.is_none() {
                let message = format!(
                    "{} names no project, so it is looked for in the one that pays",
                    scan.table
                );
                remarks.push(Remark::new(
                    Level::Warn,
                    "project",
                    scan.position,
                    message,
                    format!("write `{PROJECT}.{}`", scan.table),
                ));
            }
            if scan.table.known() == Some(CiTable::Junit) {
                remarks.extend(of_junit(scan));
            }
        }
        remarks.sort_by_key(|remark| (remark.level, remark.position));
        remarks.dedup();
        remarks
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
        let example = match scan.table.known() {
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
        let reads_junit =
            self.reading.scans.iter().any(|other| other.table.known() == Some(CiTable::Junit));
        let is_beside_junit =
            reads_junit && scan.table.known().is_some_and(|table| table != CiTable::Junit);
        let (first, last) = scan.days(column);
        if let Some((first, last)) =
            first.zip(last).filter(|(first, last)| first > last && !is_beside_junit)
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
        if days <= DEFAULT_DAYS || is_beside_junit {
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

fn of_junit(scan: &Scan) -> impl Iterator<Item = Remark> {
    let unfiltered = scan.on("release").all(|condition| condition.is_optional).then(|| {
        let message = "junit is read without a filter on release, which saves 60 to 70%".into();
        Remark::new(
            Level::Warn,
            "release_filter",
            scan.position,
            message,
            "add release = '4.22', or whichever you mean, outside any OR",
        )
    });
    let is_of_job = |column: &&str| {
        column.starts_with("prowjob_")
            || ["modified_time", "release"].contains(column)
            || LEGACY_COLUMNS.contains(column)
    };
    let names_job = scan.columns.iter().any(|column| column.starts_with("prowjob_"));
    let only_jobs = (names_job && scan.columns.iter().all(is_of_job)).then(|| {
        let message = "only job-level columns of junit are used".into();
        Remark::new(
            Level::Advise,
            "jobs_would_do",
            scan.position,
            message,
            "read jobs instead, which is far smaller",
        )
    });
    unfiltered.into_iter().chain(only_jobs)
}

fn of_habit(habit: Habit, position: Option<usize>) -> Remark {
    let (level, check, message, fix) = match habit {
        Habit::FiltersOnLegacy(column) => (
            Level::Refuse,
            "legacy_column",
            format!(
                "junit's legacy column {column} filters or groups, \
                 and it is unmaintained and often wrong"
            ),
            "take the variant from job_variants, by way of jobs, as ci/test-by-variant does",
        ),
        Habit::CountsRetries => (
            Level::Warn,
            "retries",
            "junit is counted without removing retries, \
             so a test that was tried twice counts twice"
                .into(),
            "drop skipped rows and keep one row per (file_path, testsuite, test_name), \
             as ci/results does",
        ),
        Habit::SelectsEverything => (
            Level::Advise,
            "select_star",
            "SELECT * on junit reaches the result, and every column is billed".into(),
            "name the columns; the failure texts are the largest",
        ),
        Habit::SearchesTestNames => (
            Level::Advise,
            "test_name_like",
            "LIKE searches test_name".into(),
            "where one test is meant, filter on its test_id",
        ),
    };
    Remark::new(level, check, position, message, fix)
}
