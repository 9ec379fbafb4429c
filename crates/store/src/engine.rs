//! One in-memory DuckDB instance, which reaches nothing until a database is attached to it.

mod alias;
mod spill;

use std::{
    cell::RefCell,
    ops::Deref,
    path::Path,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use driftbook_model::{Error, IoContext, Remedy, Result, Work};
use duckdb::{Config, Connection, Params, Row};
use serde::Serialize;

use self::{alias::Alias, spill::SpillFolder};

/// Beyond this, DuckDB spills to disk, or fails where it cannot.
const MEMORY_MB: usize = 1000;
/// Each thread holds data that cannot spill. DuckDB's manual gives 125 MB as the least for one, and writing
/// a result takes a row group for each besides.
const MEMORY_MB_PER_THREAD: usize = 250;

pub(crate) struct Engine {
    // It must close before its files go, and fields drop in this order.
    connection: Connection,
    alias: RefCell<Option<Alias>>,
    _spill: Option<SpillFolder>,
}

impl Engine {
    /// `folder` is where it may spill, unless that cannot be written.
    pub fn start(folder: &Path) -> Result<Self> {
        spill::remove_abandoned(folder);
        // Version 0.1 spills among the results too.
        spill::remove_abandoned(&folder.join(crate::results::FOLDER));
        Self::spilling_to(SpillFolder::reserve(folder).ok())
    }

    /// It fails where another would spill.
    pub fn in_memory() -> Result<Self> {
        Self::spilling_to(None)
    }

    fn spilling_to(spill: Option<SpillFolder>) -> Result<Self> {
        let folder = spill.as_ref().map(SpillFolder::path).unwrap_or_default();
        let open = || {
            let config = Config::default()
                .enable_autoload_extension(false)?
                .max_memory(&format!("{MEMORY_MB}MB"))?
                .with("temp_directory", folder.to_string_lossy())?;
            Connection::open_in_memory_with_flags(config)
        };
        let engine =
            Self { connection: open().or_fail()?, alias: RefCell::default(), _spill: spill };
        // DuckDB's own number heeds the limits of containers and of job schedulers.
        let max_threads = MEMORY_MB / MEMORY_MB_PER_THREAD;
        engine.run(&format!("SET threads = least(current_setting('threads'), {max_threads})"))?;
        Ok(engine)
    }

    /// Makes a database file the one in use, under the name `store`. `mode` is `READ_ONLY` or `READ_WRITE`.
    /// Its write-ahead log is `path` with `.wal` added.
    pub fn attach(&self, path: &Path, mode: &str) -> Result<()> {
        let alias = Alias::of(path).cannot("open", path)?;
        let name = path_literal(alias.as_ref().map_or(path, |alias| &alias.path));
        let sql = format!("ATTACH {name} AS store (TYPE duckdb, {mode}); USE store");
        self.execute_batch(&sql).map_err(|cause| {
            Error::other(format!("cannot open {}: {cause}", path.display()))
                .help(Remedy::CloseOrRebuild)
        })?;
        self.alias.replace(alias);
        Ok(())
    }

    pub fn detach(&self) -> Result<()> {
        self.run("USE memory; DETACH DATABASE IF EXISTS store")
    }

    /// A build of DuckDB without time zones is in UTC already, but lacks the functions that give today's date.
    pub fn use_utc(&self) {
        if self.execute_batch("SET TimeZone = 'UTC'").is_err() {
            self.execute_batch(include_str!("engine/today.sql")).ok();
        }
    }

    pub fn run(&self, sql: &str) -> Result<()> {
        self.execute_batch(sql).or_fail()
    }

    pub fn all<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnMut(&Row) -> duckdb::Result<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.prepare(sql).or_fail()?;
        statement.query_map(parameters, read).and_then(Iterator::collect).or_fail()
    }

    /// Runs `job`, and interrupts its statements once the work is cancelled.
    pub fn cancellable<T>(&self, work: &Work, job: impl FnOnce() -> Result<T>) -> Result<T> {
        let handle = self.interrupt_handle();
        let (running, finished) = mpsc::channel::<()>();
        let result = thread::scope(|scope| {
            scope.spawn(move || {
                let pause = Duration::from_millis(50);
                while finished.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                    if work.is_cancelled() {
                        handle.interrupt();
                    }
                }
            });
            let _running = running;
            job()
        });
        result.map_err(|error| if work.is_cancelled() { Error::cancelled() } else { error })
    }
}

impl Deref for Engine {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection
    }
}

/// For failures that the user did not cause.
pub(crate) trait OrFail<T> {
    fn or_fail(self) -> Result<T>;
}

impl<T, E: std::error::Error> OrFail<T> for std::result::Result<T, E> {
    fn or_fail(self) -> Result<T> {
        self.map_err(|cause| failure(&cause))
    }
}

pub(crate) fn failure(cause: &dyn std::error::Error) -> Error {
    Error::other(format!("the database failed: {cause}")).help(Remedy::CheckWorkspace)
}

/// A string literal, for the few places where SQL takes no parameter.
pub(crate) fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

pub(crate) fn path_literal(path: &Path) -> String {
    literal(&path.to_string_lossy())
}

pub(crate) fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// Lists, maps and findings cross into SQL as JSON text.
pub(crate) fn json<T: Serialize + ?Sized>(value: &T) -> Result<String> {
    serde_json::to_string(value).or_fail()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_log_lies_beside_a_database_whose_path_has_a_question_mark() {
        let folder = tempfile::Builder::new().prefix("what?").tempdir().unwrap();
        let path = folder.path().join("store.duckdb");
        let engine = Engine::start(folder.path()).unwrap();
        engine.run("PRAGMA disable_checkpoint_on_shutdown").unwrap();
        engine.attach(&path, "READ_WRITE").unwrap();
        engine.run("CREATE TABLE t AS SELECT 7").unwrap();
        drop(engine);
        assert!(path.with_added_extension("wal").metadata().unwrap().len() > 0);

        let engine = Engine::start(folder.path()).unwrap();
        engine.attach(&path, "READ_ONLY").unwrap();
        assert_eq!(engine.all("FROM t", [], |row| row.get(0)), Ok(vec![7]));
    }
}
