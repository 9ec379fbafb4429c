//! What a query needs of the mirror.

use driftbook_model::{Day, Error, Result};
use driftbook_sql::{GoogleSql, Scan};

use crate::{Detail, PROJECT, Portion, checks::ci_table, tables::JUNIT_PR};

/// What a mirror must hold for the query to give its whole answer there.
pub fn portions(query: &GoogleSql) -> Result<Vec<Portion>> {
    query
        .scans()
        .iter()
        .map(|scan| portion(scan, query.today()).map_err(|error| error.at(scan.position)))
        .collect()
}

fn portion(scan: &Scan, today: Day) -> Result<Portion> {
    let name = &scan.table;
    let is_mirrored = name.project.as_deref().is_none_or(|project| project == PROJECT);
    let table = ci_table(name).filter(|_| is_mirrored).ok_or_else(|| {
        Error::input(format!("the mirror does not hold {name}"))
            .help("it holds only the OpenShift CI tables")
    })?;
    if let Some(column) = &scan.unknown_column {
        return Err(Error::input(format!("the mirror has no column {column} in {table}")));
    }
    let days = table.partition_column().map(|column| match scan.days(column) {
        (Some(first), Some(last)) if first > last => Err(Error::input(format!(
            "{table} is read from {first} to {last}, which is no day at all"
        ))),
        (Some(first), last) => Ok((first, last.unwrap_or(today).min(today))),
        (None, _) => {
            Err(Error::input(format!("the mirror cannot tell from which day on {table} is read"))
                .help(format!(
                    "compare {column} with a date, as in {column} >= DATETIME('2026-05-01')"
                )))
        }
    });
    let least = table.detail_of("");
    Ok(Portion {
        dataset: name.dataset.clone(),
        table,
        of_presubmits: name.table == JUNIT_PR,
        days: days.transpose()?,
        only: table
            .filter_columns()
            .map(|columns| columns.map(|column| scan.values(column)))
            .unwrap_or_default(),
        detail: scan.columns.iter().map(|column| table.detail_of(column)).fold(least, Detail::max),
    })
}
