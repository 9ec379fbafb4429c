//! What one user's jobs cost, in whichever workspace. It holds amounts, and nothing of the queries.

use std::path::Path;

use driftbook_model::{Charge, Result, Spent, Work};
use rusqlite::{Transaction, TransactionBehavior, params};

use super::{Catalog, ledger::period_starts};
use crate::{
    engine::{OrFail, json},
    migration::Scripts,
};

const SCRIPTS: Scripts = &[include_str!("../../migrations/user_ledger/1.sql")];

pub struct UserLedger(Catalog);

impl UserLedger {
    pub fn open(path: &Path, work: &Work) -> Result<Self> {
        Catalog::open_with(path.into(), SCRIPTS, work).map(Self)
    }

    /// Jobs are told apart by their ids, so those of a workspace that was moved or copied count once.
    pub fn spent_outside(&self, workspace: &Catalog) -> Result<Spent> {
        let own: Vec<_> =
            workspace.charges_this_month()?.into_iter().map(|charge| charge.job_id).collect();
        let sql = "SELECT total(usd) FILTER (WHERE started_at >= ?), total(usd) FROM charges
                   WHERE started_at >= ? AND job_id NOT IN (SELECT value FROM json_each(?))";
        let [today, month] = period_starts()?;
        let spent = |row: &rusqlite::Row| Ok(Spent { today: row.get(0)?, month: row.get(1)? });
        self.0.connection.query_row(sql, params![today, month, json(&own)?], spent).or_fail()
    }

    /// Makes a change to the workspace's ledger, and copies this month's amounts from it. No other process
    /// does so in between.
    pub fn follow(&self, workspace: &Catalog, change: impl FnOnce() -> Result<()>) -> Result<()> {
        let transaction =
            Transaction::new_unchecked(&self.0.connection, TransactionBehavior::Immediate)
                .or_fail()?;
        change()?;
        for Charge { job_id, started_at, usd, .. } in workspace.charges_this_month()? {
            self.0.run(
                "INSERT INTO charges VALUES (?1, ?2, max(?3, 0.0))
                 ON CONFLICT DO UPDATE SET started_at = ?2, usd = excluded.usd
                 WHERE started_at <> ?2 OR usd <> excluded.usd",
                params![job_id, started_at.micros(), usd],
            )?;
        }
        transaction.commit().or_fail()
    }
}
