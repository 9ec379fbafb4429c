//! One in-memory DuckDB instance, which reaches nothing until a database is attached to it.

use std::{
    ops::Deref,
    path::Path,
    process,
    sync::{
        atomic::{AtomicU64, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use driftbook_model::{Error, Result, Work};
use duckdb::{Config, Connection, Params, Row};
use serde::Serialize;

/// Beyond this, DuckDB spills to disk, or fails where it cannot.
const MEMORY_LIMIT: &str = "1GB";

pub(crate) struct Engine(Connection);

impl Engine {
    /// `folder` is where it may spill.
    pub fn start(folder: &Path) -> Result<Self> {
        // Instances that shared a folder would overwrite each other's spill files.
        static STARTED: AtomicU64 = AtomicU64::new(0);
        let spill = format!("spill-{}-{}", process::id(), STARTED.fetch_add(1, Ordering::Relaxed));
        let open = || {
            let config = Config::default()
                .enable_autoload_extension(false)?
                .max_memory(MEMORY_LIMIT)?
                .with("temp_directory", folder.join(spill).to_string_lossy())?;
            Connection::open_in_memory_with_flags(config)
        };
        Ok(Self(open().or_fail()?))
    }

    /// Makes a database file the one in use, under the name `store`. `mode` is `READ_ONLY` or `READ_WRITE`.
    pub fn attach(&self, path: &Path, mode: &str) -> Result<()> {
        let sql =
            format!("ATTACH {} AS store (TYPE duckdb, {mode}); USE store", path_literal(path));
        self.execute_batch(&sql).map_err(|cause| {
        Error::other(format!("cannot open {}: {cause}", path.display()))
            .help("if another program has it open, close that; if it is damaged, `driftbook doctor` rebuilds it")
    })
    }

    pub fn detach(&self) -> Result<()> {
        self.run("USE memory; DETACH DATABASE IF EXISTS store")
    }

    /// A build of DuckDB without time zones lacks the setting, and is in UTC already.
    pub fn use_utc(&self) {
        self.execute_batch("SET TimeZone = 'UTC'").ok();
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
        &self.0
    }
}

/// For failures that the user did not cause.
pub(crate) trait OrFail<T> {
    fn or_fail(self) -> Result<T>;
}

impl<T, E: std::error::Error> OrFail<T> for std::result::Result<T, E> {
    fn or_fail(self) -> Result<T> {
        self.map_err(|cause| {
            Error::other(format!("the database failed: {cause}"))
                .help("`driftbook doctor` checks the workspace")
        })
    }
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
