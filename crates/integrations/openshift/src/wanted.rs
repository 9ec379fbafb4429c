//! What to mirror, and the queries that fetch it.

use driftbook_model::{Binding, Bindings, Day, Error, Result, ValueType};
use serde::Deserialize;
use ts_rs::TS;

use crate::{
    CiTable, DATASETS, Detail, PROJECT, Portion, holdings::RUN_DAYS, tables::is_presubmit,
};

#[derive(Clone, Debug, Deserialize, TS)]
pub struct WantedDays {
    pub dataset: String,
    /// A day, or one relative to today. Both are included.
    pub since: String,
    pub until: String,
    /// An empty list stands for all, as in the next two.
    pub releases: Vec<String>,
    pub jobs: Vec<String>,
    pub tests: Vec<String>,
    pub detail: Detail,
}

impl WantedDays {
    pub fn portions(&self) -> Result<Vec<Portion>> {
        if !DATASETS.contains(&self.dataset.as_str()) {
            return Err(Error::input(format!("there is no dataset \"{}\"", self.dataset))
                .help(format!("the datasets are {}", DATASETS.join(" and "))));
        }
        let today = Day::today();
        let (first, last) =
            (Day::read(&self.since, today)?, Day::read(&self.until, today)?.min(today));
        if first > last {
            return Err(Error::input(format!("the first day, {first}, is after the last, {last}"))
                .help("the last day is yesterday unless you give it"));
        }
        let portion = |table, days, only, detail| Portion {
            dataset: self.dataset.clone(),
            table,
            of_presubmits: false,
            days,
            only,
            detail,
        };
        let (presubmits, others): (Vec<_>, Vec<_>) =
            self.jobs.iter().cloned().partition(|job| is_presubmit(job));
        if let Some(job) = presubmits.first().filter(|_| self.detail == Detail::Counts) {
            return Err(Error::input(format!(
                "{job} is a presubmit job, and those have no daily counts"
            ))
            .help("fetch its rows"));
        }
        let (tests, earlier) = match self.detail {
            Detail::Jobs => (None, 0),
            Detail::Counts => (Some(CiTable::JunitDaily), RUN_DAYS),
            _ => (Some(CiTable::Junit), RUN_DAYS),
        };
        let of_runs = Some((first.plus(-earlier), last));
        let small =
            [(CiTable::Jobs, of_runs), (CiTable::JobLabels, of_runs), (CiTable::JobVariants, None)];
        // An empty list stands for all jobs only where none was named, and never for presubmits.
        let groups = [(false, others), (true, presubmits)].into_iter();
        let groups = groups.filter(|(of_presubmits, jobs)| {
            !jobs.is_empty() || (self.jobs.is_empty() && !of_presubmits)
        });
        let tests = groups.filter_map(|(of_presubmits, jobs)| {
            let only = [self.releases.clone(), jobs, self.tests.clone()];
            Some(Portion {
                of_presubmits,
                ..portion(tests?, Some((first, last)), only, self.detail)
            })
        });
        Ok(tests
            .chain(
                small.map(|(table, days)| portion(table, days, Default::default(), Detail::Jobs)),
            )
            .collect())
    }
}

/// Only names from our own lists are written into the SQL. The values are bound.
pub fn query_for(portion: &Portion) -> (String, Bindings) {
    selecting(&portion.columns(), portion)
}

pub(crate) fn selecting(columns: &[&str], portion: &Portion) -> (String, Bindings) {
    let read = if portion.table == CiTable::JunitDaily { CiTable::Junit } else { portion.table };
    let (mut conditions, mut bindings) = (Vec::new(), Bindings::new());
    if let Some((column, (first, last))) = read.partition_column().zip(portion.days) {
        conditions.push(format!("{column} >= DATETIME(@since) AND {column} < DATETIME(@end_day)"));
        bindings.extend(
            [("since", first), ("end_day", last.plus(1))]
                .map(|(name, day)| (name.into(), Binding::one(ValueType::Date, day))),
        );
    }
    let filters = read
        .filter_columns()
        .into_iter()
        .flatten()
        .zip(["releases", "jobs", "tests"])
        .zip(&portion.only);
    for ((column, name), values) in filters.filter(|(_, values)| !values.is_empty()) {
        conditions.push(format!("{column} IN UNNEST(@{name})"));
        bindings.insert(
            name.into(),
            Binding { kind: ValueType::String, is_list: true, values: values.clone() },
        );
    }
    let (dataset, filter) = (format!("{PROJECT}.{}", portion.dataset), conditions.join("\n  AND "));
    let select =
        format!("SELECT {}\nFROM `{dataset}.{}`", columns.join(", "), portion.table_name());
    let sql = match portion.table {
        CiTable::JunitDaily => include_str!("daily_counts.sql")
            .replace("{dataset}", &dataset)
            .replace("{filter}", &filter),
        _ if filter.is_empty() => select,
        _ => format!("{select}\nWHERE {filter}"),
    };
    (sql, bindings)
}
