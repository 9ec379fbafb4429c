use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Instant,
};

use serde::Serialize;
use ts_rs::TS;

use crate::{Error, Result};

/// What an operation is doing now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Progress {
    pub activity: String,
    /// Steps done and steps in all, where they can be counted.
    pub steps: Option<(usize, usize)>,
    /// Nothing advances until another process lets go of something.
    pub waiting: bool,
}

/// One running operation, as its caller sees it: it reports progress and can be cancelled.
#[derive(Clone)]
pub struct Work {
    cancelled: Arc<AtomicBool>,
    deadline: Option<Instant>,
    listener: Arc<dyn Fn(Progress) + Send + Sync>,
}

impl Work {
    pub fn new(listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { cancelled: Arc::default(), deadline: None, listener: Arc::new(listener) }
    }

    pub fn unwatched() -> Self {
        Self::new(|_| ())
    }

    /// Unwatched work that cancels itself.
    pub fn until(deadline: Instant) -> Self {
        Self { deadline: Some(deadline), ..Self::unwatched() }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
            || self.deadline.is_some_and(|end| Instant::now() > end)
    }

    /// Fails once the work has been cancelled.
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    }

    pub fn doing(&self, activity: &str) {
        (self.listener)(Progress { activity: activity.into(), steps: None, waiting: false });
    }

    pub fn advanced(&self, activity: &str, done: usize, total: usize) {
        let steps = Some((done, total));
        (self.listener)(Progress { activity: activity.into(), steps, waiting: false });
    }

    pub fn waiting(&self, activity: &str) {
        (self.listener)(Progress { activity: activity.into(), steps: None, waiting: true });
    }
}
