use std::{
    cell::Cell,
    fs::{self, File},
    path::{Path, PathBuf},
    rc::Rc,
};

use driftbook_model::{Error, IoContext, Result, Timeline, Work};

use crate::{
    engine::{Engine, OrFail},
    lock::{Access, Lock},
    migration::{self, Scripts},
};

const SCRIPTS: Scripts =
    &[include_str!("../migrations/store/1.sql"), include_str!("../migrations/store/2.sql")];

/// After this, a checkpoint happens only when it is asked for.
const MANUAL_CHECKPOINTS: &str =
    "SET checkpoint_threshold = '1TB'; PRAGMA disable_checkpoint_on_shutdown";

/// Where a workspace's DuckDB store lies. It is made on first use.
#[derive(Clone)]
pub struct Store {
    pub(crate) folder: PathBuf,
    scripts: Scripts,
}

/// The store while it is open. Others may be waiting, so drop it soon.
pub struct Session {
    // The engine must close before the lock is let go, and fields drop in this order.
    pub(crate) engine: Engine,
    _lock: Lock,
    /// Kept until runs or commits change.
    pub(crate) timeline: Cell<Option<Rc<Timeline>>>,
}

impl Session {
    fn new(engine: Engine, lock: Lock) -> Self {
        Self { engine, _lock: lock, timeline: Cell::default() }
    }

    /// Runs `job`, and interrupts its queries once the work is cancelled.
    pub fn cancellable<T>(&self, work: &Work, job: impl FnOnce() -> Result<T>) -> Result<T> {
        self.engine.cancellable(work, job)
    }
}

impl Store {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), scripts: SCRIPTS }
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join("store.duckdb")
    }

    /// Whoever comes first after a checkpoint was interrupted looks for the damage that it may have left.
    pub(crate) fn lock(&self, access: Access, work: &Work) -> Result<Lock> {
        if self.checkpoint_marker().exists() {
            self.recover(work)?;
        }
        Lock::store(&self.folder, access, work)
    }

    pub fn read(&self, work: &Work) -> Result<Session> {
        let engine = Engine::start(&self.folder)?;
        loop {
            let lock = self.lock(Access::Read, work)?;
            if self.attach_read_only(&engine)? == self.scripts.len() {
                return Ok(Session::new(engine, lock));
            }
            engine.detach()?;
            drop(lock);
            self.write(work, |_| Ok(()))?;
        }
    }

    /// Runs `change` in one transaction: all of it is stored, or none. If it is none, what `change` gave is
    /// dropped while the store is still held.
    pub fn write<T>(&self, work: &Work, change: impl FnOnce(&Session) -> Result<T>) -> Result<T> {
        let engine = Engine::start(&self.folder)?;
        let session = Session::new(engine, self.lock(Access::Write, work)?);
        let engine = &session.engine;
        // Opening for writing can change the file, so a newer one has to be recognised before.
        let version = self.attach_read_only(engine)?;
        engine.detach()?;
        if version < self.scripts.len() {
            self.migrate(engine, version)?;
        }
        self.while_writable(engine, || {
            engine.run("BEGIN")?;
            session.forget_input_digests()?;
            let value = engine.cancellable(work, || change(&session))?;
            work.check()?;
            engine.run("COMMIT").map(|()| value)
        })
    }

    /// What `job` commits is in the log. A checkpoint that fails, as on a full disk, is left to the next writer.
    fn while_writable<T>(&self, engine: &Engine, job: impl FnOnce() -> Result<T>) -> Result<T> {
        let path = self.path();
        File::options().append(true).open(&path).cannot("write", &path)?;
        engine.run(MANUAL_CHECKPOINTS)?;
        engine.attach(&path, "READ_WRITE")?;
        let value = job()?;
        let marker = self.checkpoint_marker();
        if File::create(&marker).is_ok() && engine.run("CHECKPOINT store").is_ok() {
            fs::remove_file(marker).ok();
        }
        engine.detach().ok();
        Ok(value)
    }

    /// Gives the format version, which is 0 where there is no store yet.
    pub(crate) fn attach_read_only(&self, engine: &Engine) -> Result<usize> {
        let path = self.path();
        if !path.try_exists().cannot("open", &path)? {
            return Ok(0);
        }
        engine.attach(&path, "READ_ONLY")?;
        let version = engine.query_row("SELECT version FROM internal.format", [], |row| row.get(0));
        let version = version.or_fail().map_err(|error| error.within(path.display()))?;
        migration::pending(&path, version, self.scripts)?;
        Ok(version)
    }

    /// Works on a copy that takes the store's place only when it is whole.
    fn migrate(&self, engine: &Engine, version: usize) -> Result<()> {
        let (path, next) = (self.path(), self.path().with_added_extension("next"));
        for leftover in [&next, &next.with_added_extension("wal")] {
            if leftover.exists() {
                fs::remove_file(leftover).cannot("remove", leftover)?;
            }
        }
        if version > 0 {
            // The copies must hold everything, so the write-ahead log is folded into the file.
            self.while_writable(engine, || Ok(()))?;
            let log = path.with_added_extension("wal");
            if fs::metadata(&log).is_ok_and(|log| log.len() > 0) {
                return Err(Error::other(format!("cannot fold {} into the store", log.display()))
                    .help("make room on the disk, and try again"));
            }
            for copy in [&migration::backup_path(&path, version), &next] {
                fs::copy(&path, copy).cannot("write", copy)?;
            }
        }
        engine.attach(&next, "READ_WRITE")?;
        engine.run(&format!(
            "BEGIN; {}\n; DELETE FROM internal.format; INSERT INTO internal.format VALUES ({});
             COMMIT; CHECKPOINT",
            migration::pending(&path, version, self.scripts)?.join("\n;"),
            self.scripts.len(),
        ))?;
        engine.detach()?;
        fs::rename(&next, &path).cannot("replace", &path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NEWER: Scripts =
        &[SCRIPTS[0], SCRIPTS[1], "ALTER TABLE internal.functions ADD COLUMN extra INTEGER"];

    fn functions(store: &Store) -> Result<usize> {
        let session = store.read(&Work::unwatched())?;
        Ok(session.engine.all("FROM internal.functions", [], |_| Ok(()))?.len())
    }

    fn store_with_a_function(folder: &Path) -> Store {
        let store = Store::new(folder);
        let insert = |session: &Session| {
            session.engine.run("INSERT INTO internal.functions VALUES (1, 'f')")
        };
        store.write(&Work::unwatched(), insert).unwrap();
        store
    }

    #[test]
    fn an_older_store_migrates_after_a_backup_and_is_then_refused_untouched() {
        let folder = tempfile::tempdir().unwrap();
        let old = store_with_a_function(folder.path());
        assert_eq!(functions(&Store { scripts: NEWER, ..old.clone() }), Ok(1));

        let migrated = fs::read(old.path()).unwrap();
        assert!(functions(&old).unwrap_err().message.contains("format version 3"));
        assert!(old.write(&Work::unwatched(), |_| Ok(())).is_err());
        assert!(fs::read(old.path()).unwrap() == migrated);

        fs::rename(migration::backup_path(&old.path(), 2), old.path()).unwrap();
        assert_eq!(functions(&old), Ok(1));
    }

    #[test]
    fn a_migration_that_fails_leaves_the_store_as_it_was() {
        let folder = tempfile::tempdir().unwrap();
        let old = store_with_a_function(folder.path());
        const FAULTY: Scripts =
            &[SCRIPTS[0], SCRIPTS[1], "DELETE FROM internal.functions; SELECT error('no')"];
        assert!(functions(&Store { scripts: FAULTY, ..old.clone() }).is_err());
        assert_eq!(functions(&old), Ok(1));
    }

    #[test]
    fn a_store_that_a_checkpoint_left_torn_is_set_aside_and_a_whole_one_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let store = store_with_a_function(folder.path());
        fs::write(store.checkpoint_marker(), "").unwrap();
        assert_eq!(functions(&store), Ok(1));
        assert!(!store.checkpoint_marker().exists());

        let mut bytes = fs::read(store.path()).unwrap();
        bytes.iter_mut().skip(16_384).step_by(50_000).for_each(|byte| *byte ^= 1);
        fs::write(store.path(), bytes).unwrap();
        assert!(functions(&store).is_err());
        fs::write(store.checkpoint_marker(), "").unwrap();
        assert_eq!(functions(&store), Ok(0));
    }

    #[test]
    fn a_change_that_fails_or_is_cancelled_stores_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let store = store_with_a_function(folder.path());
        let work = Work::unwatched();
        let empty = |session: &Session| session.engine.run("DELETE FROM internal.functions");
        let failed =
            store.write(&work, |session| empty(session).and(Err::<(), _>(Error::other("no"))));
        let cancelled = store.write(&work, |session| empty(session).map(|()| work.cancel()));
        assert_eq!((failed, cancelled), (Err(Error::other("no")), Err(Error::cancelled())));
        assert_eq!(functions(&store), Ok(1));
    }
}
