//! A few jobs at a time. They mostly wait for the network, so each has a thread and none takes up a pool's.

use std::{
    sync::{Mutex, PoisonError},
    thread,
};

use driftbook_model::Result;

pub const JOBS_AT_ONCE: usize = 4;

/// Gives the outcomes in the order of `items`. After a failure no further item is started, and those that run are
/// finished, since they are paid for. The failure is that of the earliest item.
pub fn side_by_side<T: Send, R: Send>(
    items: Vec<T>,
    job: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let threads = items.len().min(JOBS_AT_ONCE);
    let state = Mutex::new((items.into_iter().enumerate(), Vec::<(usize, Result<R>)>::new()));
    let locked = || state.lock().unwrap_or_else(PoisonError::into_inner);
    let next = || {
        let (waiting, done) = &mut *locked();
        if done.iter().any(|(_, outcome)| outcome.is_err()) { None } else { waiting.next() }
    };
    thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                while let Some((index, item)) = next() {
                    let outcome = job(item);
                    locked().1.push((index, outcome));
                }
            });
        }
    });
    let (_, mut done) = state.into_inner().unwrap_or_else(PoisonError::into_inner);
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, outcome)| outcome).collect()
}
