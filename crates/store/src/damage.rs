//! Telling a damaged store from one that is busy, newer or out of reach.

use std::{fs, path::PathBuf};

use driftbook_model::{Error, IoContext, Result, Time, Work};

use crate::{
    Store,
    engine::{Engine, identifier},
    lock::{Access, Lock},
};

/// DuckDB gives no code for damage, only these words. Any other failure leaves the store where it is.
const SIGNS: [&str; 7] = [
    "corrupt",
    "checksum",
    "not a valid duckdb database",
    "could not read enough bytes",
    "could not read all bytes",
    "serialization error",
    "failure while replaying wal",
];

impl Store {
    /// DuckDB checks a block's checksum when it reads it, so this reads every value.
    fn read_everything(&self, work: &Work) -> Result<()> {
        let engine = Engine::start(&self.folder)?;
        self.attach_read_only(&engine)?;
        let sql = "SELECT table_name FROM duckdb_tables() WHERE schema_name = 'internal'";
        let tables: Vec<String> = engine.all(sql, [], |row| row.get(0))?;
        engine.cancellable(work, || {
            tables.iter().enumerate().try_for_each(|(done, table)| {
                work.advanced("Checking the store", done, tables.len());
                engine.run(&format!(
                    "SELECT max(hash(COLUMNS(*))) FROM internal.{}",
                    identifier(table)
                ))
            })
        })
    }

    fn damage_under_lock(&self, work: &Work) -> Result<Option<String>> {
        let folder = self.folder.to_string_lossy();
        let is_damage = |error: &Error| {
            let words = error.message.replace(&*folder, "").to_lowercase();
            SIGNS.iter().any(|sign| words.contains(sign))
        };
        match self.read_everything(work) {
            Err(error) if is_damage(&error) => Ok(Some(error.message)),
            other => other.map(|()| None),
        }
    }

    /// What is wrong with the file, if anything. It changes nothing.
    pub fn damage(&self, work: &Work) -> Result<Option<String>> {
        let _lock = Lock::store(&self.folder, Access::Read, work)?;
        self.damage_under_lock(work)
    }

    /// It is there during a checkpoint. DuckDB rewrites blocks in place then, and a kill can tear one.
    pub(crate) fn checkpoint_marker(&self) -> PathBuf {
        self.path().with_added_extension("checkpointing")
    }

    /// A torn store is set aside, and the next one is filled from the archive.
    pub(crate) fn recover(&self, work: &Work) -> Result<()> {
        let _lock = Lock::store(&self.folder, Access::Write, work)?;
        if self.checkpoint_marker().exists() {
            self.set_aside_under_lock(work)?;
            // In a read-only folder it stays, and the store is checked each time.
            fs::remove_file(self.checkpoint_marker()).ok();
        }
        Ok(())
    }

    /// Gives a damaged store another name, so that the next use makes an empty one. None if it is whole by now.
    pub fn set_aside(&self, work: &Work) -> Result<Option<PathBuf>> {
        let _lock = Lock::store(&self.folder, Access::Write, work)?;
        self.set_aside_under_lock(work)
    }

    fn set_aside_under_lock(&self, work: &Work) -> Result<Option<PathBuf>> {
        if self.damage_under_lock(work)?.is_none() {
            return Ok(None);
        }
        let aside = self.folder.join(format!("damaged-{}.duckdb", Time::now().micros()));
        // The log goes first, so that it never meets a new store.
        let [log, its_place] =
            [self.path(), aside.clone()].map(|path| path.with_added_extension("wal"));
        if log.exists() {
            fs::rename(&log, its_place).cannot("move", &log)?;
        }
        fs::rename(self.path(), &aside).cannot("move", &self.path()).map(|()| Some(aside))
    }
}
