//! The local copy of parts of a warehouse's tables, and the record of which parts those are.

use driftbook_model::{MirrorUpdate, MirroredSlice, Result, Slice, Time};
use duckdb::{params, types::FromSqlError};

use crate::{
    ResultFile, Session,
    engine::{OrFail, identifier, json},
    runs::unreadable,
};

const SLICE_COLUMNS: [&str; 3] = ["release", "job", "test"];

impl Session {
    pub fn held(&self) -> Result<Vec<MirroredSlice>> {
        let sql = "SELECT dataset, ci_table, day::VARCHAR, release, job, test, detail, fetched_at
                   FROM internal.mirror_slices ORDER BY ALL";
        self.engine.all(sql, [], |row| {
            let day = row
                .get::<_, Option<String>>(2)?
                .map(|day| day.parse())
                .transpose()
                .map_err(unreadable)?;
            Ok(MirroredSlice {
                dataset: row.get(0)?,
                table: row.get(1)?,
                slice: Slice { day, only: [row.get(3)?, row.get(4)?, row.get(5)?] },
                detail: row.get(6)?,
                fetched_at: Time::from_micros(row.get(7)?).ok_or(FromSqlError::InvalidType)?,
            })
        })
    }

    pub fn mirror(&self, update: &MirrorUpdate, rows: &ResultFile) -> Result<()> {
        self.replace_rows(update, rows)?;
        self.replace_slices(update)
    }

    /// Leaves the replaced slices as the table `wanted`.
    fn replace_rows(&self, update: &MirrorUpdate, rows: &ResultFile) -> Result<()> {
        let (engine, MirrorUpdate { table, dataset, .. }) = (&self.engine, update);
        let listed = |slices: &[Slice]| {
            json(&slices.iter().map(|slice| (slice.day, &slice.only)).collect::<Vec<_>>())
        };
        for (name, slices) in [("wanted", &update.replaced), ("spared", &update.spared)] {
            let sql = format!(
                "CREATE OR REPLACE TEMP TABLE {name} AS SELECT (value ->> '/0')::DATE AS day,
                 value ->> '/1/0' AS release, value ->> '/1/1' AS job, value ->> '/1/2' AS test FROM json_each(?)"
            );
            engine.execute(&sql, [listed(slices)?]).or_fail()?;
        }
        let day = update.day_column.map(|column| format!("s.day = r.{column}::DATE"));
        let filters = update.filter_columns.into_iter().flatten().zip(SLICE_COLUMNS);
        let filters =
            filters.map(|(column, own)| format!("(s.{own} IS NULL OR s.{own} = r.{column})"));
        let within =
            ["true".into()].into_iter().chain(day).chain(filters).collect::<Vec<_>>().join(" AND ");
        let is_replaced = format!(
            "EXISTS (FROM wanted s WHERE {within}) AND NOT EXISTS (FROM spared s WHERE {within})"
        );
        engine
            .execute(
                &format!("DELETE FROM internal.ci_{table} r WHERE dataset = ? AND {is_replaced}"),
                [dataset],
            )
            .or_fail()?;
        // A column that the source left out fails here, rather than passing for NULL.
        let columns = update.columns.iter().copied().map(identifier).collect::<Vec<_>>().join(", ");
        let sql = format!(
            "INSERT INTO internal.ci_{table} BY NAME SELECT ? AS dataset, {columns} FROM {} r WHERE {is_replaced}",
            rows.source
        );
        engine.execute(&sql, [dataset]).map(drop).or_fail()
    }

    /// Renews the record of what is held on the days of the table `wanted`.
    fn replace_slices(
        &self,
        MirrorUpdate { dataset, table, held, .. }: &MirrorUpdate,
    ) -> Result<()> {
        let engine = &self.engine;
        let sql = "DELETE FROM internal.mirror_slices s WHERE dataset = ? AND ci_table = ?
                   AND EXISTS (FROM wanted w WHERE w.day IS NOT DISTINCT FROM s.day)";
        engine.execute(sql, [dataset, table]).or_fail()?;
        let mut appender =
            engine.appender_to_catalog_and_db("mirror_slices", "store", "internal").or_fail()?;
        for MirroredSlice { slice, detail, fetched_at, .. } in held {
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
                    detail,
                    fetched_at.to_sql()
                ])
                .or_fail()?;
        }
        appender.flush().or_fail()
    }
}
