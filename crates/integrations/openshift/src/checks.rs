//! What is said about a query of these tables before it is priced.

use driftbook_model::Engine;
use driftbook_sql::{
    Habit, KnownTable, Level, Reading, Remark, Scan, SqlText, TableName, TryColumns, Warehouse,
};

use crate::{
    CiTable, DATASETS, LEGACY_COLUMNS, PROJECT,
    tables::{JUNIT_PR, is_presubmit},
};

pub struct OpenShift;

/// Which table it is, in whichever project.
pub(crate) fn ci_table(name: &TableName) -> Option<CiTable> {
    let (table, _) = CiTable::named(&name.table)?;
    DATASETS.contains(&name.dataset.as_str()).then_some(table)
}

/// Whether the SQL names one of these tables between backticks, as only GoogleSQL can.
pub fn names_ci_table(sql: &str) -> bool {
    let is_ours = |name: &str| [PROJECT].iter().chain(&DATASETS).any(|own| name.contains(own));
    SqlText::new(sql, Engine::BigQuery).backticked().any(|name| is_ours(&name))
}

impl Warehouse for OpenShift {
    fn table(&self, name: &TableName) -> Option<KnownTable> {
        let table = ci_table(name)?;
        let tries = TryColumns {
            test_name: "test_name",
            test_id: "test_id",
            run: &["file_path", "prowjob_build_id"],
        };
        Some(KnownTable {
            columns: table.columns().collect(),
            partition_column: table.partition_column(),
            legacy_columns: &LEGACY_COLUMNS,
            tries: (table == CiTable::Junit).then_some(tries),
        })
    }

    fn remarks(&self, reading: &Reading) -> Vec<Remark> {
        let mut remarks: Vec<_> =
            reading.habits.iter().map(|&(habit, position)| of_habit(habit, position)).collect();
        for scan in &reading.scans {
            if scan.known.is_some() && scan.table.project.is_none() {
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
            if ci_table(&scan.table) == Some(CiTable::Junit) {
                remarks.extend(of_junit(scan));
            }
        }
        remarks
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
    let presubmit = scan.values("prowjob_name").into_iter().find(|job| is_presubmit(job));
    let other_table = presubmit.filter(|_| scan.table.table != JUNIT_PR).map(|job| {
        let message = format!("{job} is a presubmit job, and junit does not have their tests");
        let fix = "read junit_pr; in the library's queries, set job_type to presubmit";
        Remark::new(Level::Warn, "presubmit", scan.position, message, fix)
    });
    let reads = |name: &str| scan.columns.iter().any(|column| *column == name);
    let blanks = (reads("failure_message") && !reads("failure_content")).then(|| {
        let message = "OpenShift's loader leaves failure_message empty".into();
        let fix = "read failure_content, which has the text";
        Remark::new(Level::Warn, "failure_message", scan.position, message, fix)
    });
    unfiltered.into_iter().chain(only_jobs).chain(other_table).chain(blanks)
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
