//! The local copy of parts of the OpenShift CI tables, and the record of which parts those are.

use driftbook_model::{
    Result, Time,
    openshift::{Detail, HeldSlice, Portion, Slice},
};
use duckdb::{params, types::FromSqlError};

use crate::{
    ResultFile, Session,
    engine::{OrFail, identifier, json},
    runs::unreadable,
};

const SLICE_COLUMNS: [&str; 3] = ["release", "job", "test"];

impl Session {
    pub fn held(&self) -> Result<Vec<HeldSlice>> {
        let sql = "SELECT dataset, ci_table, day::VARCHAR, release, job, test, detail, fetched_at
                   FROM internal.mirror_slices ORDER BY ALL";
        self.engine.all(sql, [], |row| {
            let day = row
                .get::<_, Option<String>>(2)?
                .map(|day| day.parse())
                .transpose()
                .map_err(unreadable)?;
            Ok(HeldSlice {
                dataset: row.get(0)?,
                table: row.get::<_, String>(1)?.parse().map_err(unreadable)?,
                slice: Slice { day, only: [row.get(3)?, row.get(4)?, row.get(5)?] },
                detail: row.get::<_, String>(6)?.parse().map_err(unreadable)?,
                fetched_at: Time::from_micros(row.get(7)?).ok_or(FromSqlError::InvalidType)?,
            })
        })
    }

    /// Puts `rows` in the place of whatever the mirror had of the portion, but for the rows of days
    /// that it holds whole and in more detail: those were paid for too.
    pub fn mirror(&self, portion: &Portion, rows: &ResultFile, fetched_at: Time) -> Result<()> {
        let (slices, dataset) = (portion.slices(), &portion.dataset);
        let is_touched = |held: &HeldSlice| {
            held.dataset == *dataset
                && held.table == portion.table
                && slices.iter().any(|slice| slice.day == held.slice.day)
        };
        let (mut kept, mut finer) = (Vec::new(), Vec::new());
        for held in self.held()?.into_iter().filter(is_touched) {
            let is_whole = held.slice.day.is_some_and(|day| held.fetched_at.day() > day);
            match held.detail > portion.detail {
                true if is_whole => finer.push(held.slice.clone()),
                false if !slices.iter().any(|slice| slice.contains(&held.slice)) => (),
                _ => continue,
            }
            kept.push(held);
        }

        self.replace_rows(portion, rows, &slices, &finer)?;
        let old = kept.iter().map(|held| (&held.slice, held.detail, held.fetched_at));
        let new = slices.iter().map(|slice| (slice, portion.detail, fetched_at));
        self.replace_slices(portion, old.chain(new))
    }

    /// Leaves `wanted` as a table of that name.
    fn replace_rows(
        &self,
        portion: &Portion,
        rows: &ResultFile,
        wanted: &[Slice],
        finer: &[Slice],
    ) -> Result<()> {
        let (engine, Portion { table, dataset, .. }) = (&self.engine, portion);
        let listed = |slices: &[Slice]| {
            json(&slices.iter().map(|slice| (slice.day, &slice.only)).collect::<Vec<_>>())
        };
        for (name, slices) in [("wanted", wanted), ("finer", finer)] {
            let sql = format!(
                "CREATE OR REPLACE TEMP TABLE {name} AS SELECT (value ->> '/0')::DATE AS day,
                 value ->> '/1/0' AS release, value ->> '/1/1' AS job, value ->> '/1/2' AS test FROM json_each(?)"
            );
            engine.execute(&sql, [listed(slices)?]).or_fail()?;
        }
        let day =
            portion.table.partition_column().map(|column| format!("s.day = r.{column}::DATE"));
        let filters = portion.table.filter_columns().into_iter().flatten().zip(SLICE_COLUMNS);
        let filters =
            filters.map(|(column, own)| format!("(s.{own} IS NULL OR s.{own} = r.{column})"));
        let within =
            ["true".into()].into_iter().chain(day).chain(filters).collect::<Vec<_>>().join(" AND ");
        let is_replaced = format!(
            "EXISTS (FROM wanted s WHERE {within}) AND NOT EXISTS (FROM finer s WHERE {within})"
        );
        engine
            .execute(
                &format!("DELETE FROM internal.ci_{table} r WHERE dataset = ? AND {is_replaced}"),
                [dataset],
            )
            .or_fail()?;
        // A column that the source left out fails here, rather than passing for NULL.
        let columns = portion.columns().into_iter().map(identifier).collect::<Vec<_>>().join(", ");
        let sql = format!(
            "INSERT INTO internal.ci_{table} BY NAME SELECT ? AS dataset, {columns} FROM {} r WHERE {is_replaced}",
            rows.source
        );
        engine.execute(&sql, [dataset]).map(drop).or_fail()
    }

    /// Makes these the record of what is held on the days of the table `wanted`.
    fn replace_slices<'a>(
        &self,
        portion: &Portion,
        held: impl Iterator<Item = (&'a Slice, Detail, Time)>,
    ) -> Result<()> {
        let (engine, table, dataset) = (&self.engine, portion.table.to_string(), &portion.dataset);

        let sql = "DELETE FROM internal.mirror_slices s WHERE dataset = ? AND ci_table = ?
                   AND EXISTS (FROM wanted w WHERE w.day IS NOT DISTINCT FROM s.day)";
        engine.execute(sql, [dataset, &table]).or_fail()?;
        let mut appender =
            engine.appender_to_catalog_and_db("mirror_slices", "store", "internal").or_fail()?;
        for (slice, detail, fetched_at) in held {
            let [release, job, test] = &slice.only;
            let day = slice.day.map(String::from);
            appender
                .append_row(params![
                    dataset,
                    table,
                    day,
                    release,
                    job,
                    test,
                    detail.to_string(),
                    fetched_at.to_sql()
                ])
                .or_fail()?;
        }
        appender.flush().or_fail()
    }
}
