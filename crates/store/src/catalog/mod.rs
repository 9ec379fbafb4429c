//! SQLite, for the small records that cannot be rebuilt from anything else.

mod cache;
mod history;
mod ledger;
mod sources;
mod user_ledger;

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use driftbook_model::{Error, IoContext, Result, Time, Work};
use rusqlite::{Connection, Params, Row};

use crate::{
    engine::OrFail,
    lock::{Access, Lock},
    migration::{self, Scripts},
};

pub use cache::Cached;
pub use history::PastQuery;
pub use sources::SourceState;
pub use user_ledger::UserLedger;

const SCRIPTS: Scripts = &[include_str!("../../migrations/catalog/1.sql")];

pub struct Catalog {
    connection: Connection,
}

fn time(micros: i64) -> Time {
    Time::from_micros(micros).unwrap_or_else(Time::now)
}

fn pairs(json: &str) -> Vec<(String, String)> {
    serde_json::from_str(json).unwrap_or_default()
}

impl Catalog {
    pub fn open(folder: &Path, work: &Work) -> Result<Self> {
        Self::open_with(folder.join("catalog.sqlite"), SCRIPTS, work)
    }

    fn open_with(path: PathBuf, scripts: Scripts, work: &Work) -> Result<Self> {
        let failed = |cause| Error::other(format!("cannot open {}: {cause}", path.display()));
        let _migrating = Lock::take(&path.with_extension("lock"), Access::Write, work)?;
        let connection = Connection::open(&path).map_err(failed)?;
        connection.busy_timeout(Duration::from_secs(30)).map_err(failed)?;
        let version =
            connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0));
        let version = version.map_err(failed)? as usize;
        let pending = migration::pending(&path, version, scripts)?;
        if !pending.is_empty() {
            if version > 0 {
                let backup = migration::backup_path(&path, version);
                fs::write(&backup, "").cannot("write", &backup)?;
                connection.execute("VACUUM INTO ?", [backup.to_string_lossy()]).map_err(failed)?;
            }
            let (sql, latest) = (pending.join("\n;"), scripts.len());
            let sql = format!("BEGIN IMMEDIATE; {sql}\n; PRAGMA user_version = {latest}; COMMIT");
            connection.execute_batch(&sql).map_err(failed)?;
        }
        Ok(Self { connection })
    }

    /// What SQLite finds wrong with the file.
    pub fn damage(&self) -> Result<Option<String>> {
        let found: Vec<String> = self.all("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
        Ok(found.into_iter().find(|line| line != "ok"))
    }

    fn run(&self, sql: &str, parameters: impl Params) -> Result<()> {
        self.connection.execute(sql, parameters).map(drop).or_fail()
    }

    fn all<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.connection.prepare(sql).or_fail()?;
        statement.query_map(parameters, read).and_then(Iterator::collect).or_fail()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_older_catalog_migrates_after_a_backup_and_is_then_refused_untouched() {
        const NEWER: Scripts = &[SCRIPTS[0], "CREATE TABLE extra (id INTEGER)"];
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("catalog.sqlite");
        let open =
            |path: &Path, scripts| Catalog::open_with(path.into(), scripts, &Work::unwatched());
        let query = PastQuery {
            ran_at: Time::now(),
            name: None,
            sql: "SELECT 1".into(),
            on: None,
            parameters: Vec::new(),
            rows: 1,
            usd: 0.0,
            days: Vec::new(),
        };
        open(&path, SCRIPTS).unwrap().record_query(&query).unwrap();

        let backup = migration::backup_path(&path, 1);
        for (path, scripts) in [(&path, NEWER), (&backup, SCRIPTS)] {
            assert_eq!(
                open(path, scripts).unwrap().query_history(9).unwrap(),
                std::slice::from_ref(&query)
            );
        }
        let migrated = fs::read(&path).unwrap();
        assert!(open(&path, SCRIPTS).err().unwrap().message.contains("format version 2"));
        assert!(fs::read(&path).unwrap() == migrated);
    }
}
