use driftbook_model::{Charge, Day, Ledger, Result, Spent, Time};
use rusqlite::{Row, Transaction, TransactionBehavior, params};

use super::{Catalog, time};
use crate::engine::{OrFail, json};

/// The first instant of today and of this month, in microseconds.
pub(super) fn period_starts() -> Result<[i64; 2]> {
    let today = Day::today().to_string();
    Ok([today.parse::<Time>()?.micros(), format!("{}01", &today[..8]).parse::<Time>()?.micros()])
}

fn charge(row: &Row) -> rusqlite::Result<Charge> {
    let bytes =
        |column| row.get::<_, Option<i64>>(column).map(|bytes| bytes.map(|bytes| bytes as u64));
    Ok(Charge {
        job_id: row.get("job_id")?,
        key: row.get("key")?,
        source: row.get("source")?,
        query: row.get("query")?,
        location: row.get("location")?,
        started_at: time(row.get("started_at")?),
        estimated_bytes: bytes("estimated_bytes")?,
        max_bytes: bytes("max_bytes")?.unwrap_or(0),
        billed_bytes: bytes("billed_bytes")?,
        usd: row.get("usd")?,
    })
}

impl Catalog {
    /// Newest first.
    pub fn charges(&self) -> Result<Vec<Charge>> {
        self.all("SELECT * FROM charges ORDER BY started_at DESC", [], charge)
    }

    /// The jobs that have not been seen to end.
    pub fn unsettled(&self) -> Result<Vec<Charge>> {
        self.all("SELECT * FROM charges WHERE is_open AND billed_bytes IS NULL", [], charge)
    }

    pub fn charges_this_month(&self) -> Result<Vec<Charge>> {
        self.all("SELECT * FROM charges WHERE started_at >= ?", [period_starts()?[1]], charge)
    }

    /// Leaves out the open charges of these keys, which are about to be made again.
    pub fn spent(&self, but_for_keys: &[&str]) -> Result<Spent> {
        let sql = "SELECT total(usd) FILTER (WHERE started_at >= ?), total(usd) FROM charges
                   WHERE started_at >= ? AND NOT (is_open AND key IN (SELECT value FROM json_each(?)))";
        let [today, month] = period_starts()?;
        let values = params![today, month, json(but_for_keys)?];
        self.connection
            .query_row(sql, values, |row| Ok(Spent { today: row.get(0)?, month: row.get(1)? }))
            .or_fail()
    }

    pub fn record_saving(&self, bytes: u64, usd: f64) -> Result<()> {
        self.run(
            "INSERT INTO savings VALUES (?, ?, ?)",
            params![Time::now().micros(), bytes as i64, usd],
        )
    }

    /// The bytes and the dollars that answers from the cache saved this month.
    pub fn saved(&self) -> Result<(u64, f64)> {
        let sql = "SELECT total(bytes), total(usd) FROM savings WHERE at >= ?";
        self.connection
            .query_row(sql, [period_starts()?[1]], |row| {
                Ok((row.get::<_, f64>(0)? as u64, row.get(1)?))
            })
            .or_fail()
    }
}

impl Ledger for Catalog {
    fn open_charge(&self, key: &str) -> Result<Option<Charge>> {
        Ok(self.all("SELECT * FROM charges WHERE key = ? AND is_open", [key], charge)?.pop())
    }

    fn reserve(&self, charge: &Charge, allow: &dyn Fn(Spent) -> Result<()>) -> Result<()> {
        let transaction =
            Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)
                .or_fail()?;
        allow(self.spent(&[&charge.key])?)?;
        let Charge { job_id, key, source, query, location, started_at, usd, .. } = charge;
        let [estimated, most] = [charge.estimated_bytes, Some(charge.max_bytes)]
            .map(|bytes| bytes.map(|bytes| bytes as i64));
        self.run("DELETE FROM charges WHERE job_id = ?", [job_id])?;
        self.run(
            "INSERT INTO charges (job_id, key, source, query, location, started_at, estimated_bytes, max_bytes, usd)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![job_id, key, source, query, location, started_at.micros(), estimated, most, usd],
        )?;
        transaction.commit().or_fail()
    }

    fn settle(&self, job_id: &str, billed_bytes: u64, usd: f64) -> Result<()> {
        self.run(
            "UPDATE charges SET billed_bytes = ?, usd = ? WHERE job_id = ?",
            params![billed_bytes as i64, usd, job_id],
        )
    }

    fn close(&self, job_id: &str) -> Result<()> {
        self.run("UPDATE charges SET is_open = 0 WHERE job_id = ?", [job_id])
    }
}
