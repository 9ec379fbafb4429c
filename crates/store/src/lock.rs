//! Many readers or one writer, between threads and between processes.
//!
//! DuckDB's own lock belongs to a whole process and fails instead of waiting, so it cannot serve.

use std::{
    fs::{File, TryLockError},
    path::Path,
    thread,
    time::{Duration, Instant},
};

use driftbook_model::{IoContext, Result, Work};

/// A shorter wait is not worth telling of.
const SILENT_WAIT: Duration = Duration::from_millis(500);
const PAUSE: Duration = Duration::from_millis(5);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
}

/// Held until it is dropped, or until its process ends in any way.
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Whoever waits holds the queue, so a writer between two batches cannot jump back in.
    pub(crate) fn store(folder: &Path, access: Access, work: &Work) -> Result<Self> {
        let _queue = Self::take(&folder.join("store.queue"), Access::Write, work)?;
        Self::take(&folder.join("store.lock"), access, work)
    }

    /// For one holder at a time.
    pub fn exclusive(path: &Path, work: &Work) -> Result<Self> {
        Self::take(path, Access::Write, work)
    }

    pub(crate) fn take(path: &Path, access: Access, work: &Work) -> Result<Self> {
        let options = File::options().create(true).append(true).read(true).open(path);
        // A reader needs no leave to write.
        let file =
            options.or_else(|cause| File::open(path).map_err(|_| cause)).cannot("open", path)?;
        let started = Instant::now();
        let mut said = false;
        loop {
            let attempt = match access {
                Access::Read => file.try_lock_shared(),
                Access::Write => file.try_lock(),
            };
            match attempt {
                Ok(()) => return Ok(Self { _file: file }),
                Err(TryLockError::Error(cause)) => return Err(cause).cannot("lock", path),
                Err(TryLockError::WouldBlock) => work.check()?,
            }
            if !said && started.elapsed() > SILENT_WAIT {
                work.waiting("Waiting for other work in this workspace");
                said = true;
            }
            thread::sleep(PAUSE);
        }
    }
}
