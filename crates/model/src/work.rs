use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use serde::Serialize;
use ts_rs::TS;

use crate::{Bindings, Error, Result};

/// What an operation is doing now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Progress {
    pub activity: String,
    /// Steps done and steps in all, where they can be counted.
    pub steps: Option<(usize, usize)>,
    /// Nothing advances until another process lets go of something.
    pub waiting: bool,
}

/// Is told the SQL and the values of a job that may be billed.
type PaymentListener = dyn Fn(&str, &Bindings) + Send + Sync;

/// One running operation, as its caller sees it: it reports progress and can be cancelled.
#[derive(Clone)]
pub struct Work {
    cancelled: Arc<AtomicBool>,
    deadline: Option<Instant>,
    listener: Arc<dyn Fn(Progress) + Send + Sync>,
    on_payment: Arc<PaymentListener>,
}

impl Work {
    /// How long cancelled work gets to tidy up. Leaving it then is safe too: every write is atomic.
    pub const GRACE: Duration = Duration::from_millis(900);

    pub fn new(listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self {
            cancelled: Arc::default(),
            deadline: None,
            listener: Arc::new(listener),
            on_payment: Arc::new(|_, _| ()),
        }
    }

    /// `listener` is told the SQL and the values of each job that may be billed, before it is sent.
    #[must_use]
    pub fn on_payment(self, listener: impl Fn(&str, &Bindings) + Send + Sync + 'static) -> Self {
        Self { on_payment: Arc::new(listener), ..self }
    }

    /// The same work, for one of several parts that run side by side. Its progress starts with `name`.
    #[must_use]
    pub fn part(&self, name: String) -> Self {
        let whole = self.listener.clone();
        let listener = move |progress: Progress| {
            whole(Progress { activity: format!("{name}: {}", progress.activity), ..progress });
        };
        Self { listener: Arc::new(listener), ..self.clone() }
    }

    pub fn paying(&self, sql: &str, values: &Bindings) {
        (self.on_payment)(sql, values);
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

    /// Runs `job` on a thread of its own. Once it is cancelled, it is waited for no longer than [`Self::GRACE`].
    pub fn supervise<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        const PAUSE: Duration = Duration::from_millis(20);
        let ((sender, outcome), work) = (mpsc::channel(), self.clone());
        thread::spawn(move || sender.send(job(&work)));
        loop {
            let is_cancelled = self.is_cancelled();
            match outcome.recv_timeout(if is_cancelled { Self::GRACE } else { PAUSE }) {
                Ok(result) => return result,
                Err(RecvTimeoutError::Timeout) if is_cancelled => return Err(Error::cancelled()),
                Err(RecvTimeoutError::Timeout) => (),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::other("the work ended without a result"));
                }
            }
        }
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
