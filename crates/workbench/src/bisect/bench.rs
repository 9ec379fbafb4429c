//! The search's commits as real checkouts.

use std::time::{Duration, Instant};

use driftbook_model::{Error, ErrorKind, Result, Work, short_commit, units::count};
use driftbook_runner::{
    Ending,
    bisect::{Bench, Entry, Readings, Stage, Status},
};

use super::{journal::Journal, readings::Wanted, target::Commits, wording::roughly};
use crate::execution::{Built, Execution, Executor, Prepared};

/// Beyond so many, the checkout that has been idle longest is removed.
const MAX_CHECKOUTS: usize = 16;
/// An end that fails may be flaky, so it gets so many tries.
const TRIES_OF_AN_END: usize = 3;

/// How often something was done, and how long that took in all.
#[derive(Default)]
pub(super) struct Spent {
    pub times: usize,
    total: Duration,
}

impl Spent {
    fn add(&mut self, since: Instant) {
        (self.times, self.total) = (self.times + 1, self.total + since.elapsed());
    }

    fn expected(&self, times: usize) -> Duration {
        self.total.mul_f64(times as f64 / self.times.max(1) as f64)
    }
}

pub(super) struct Checkouts<'a> {
    pub executor: &'a Executor,
    pub wanted: Wanted<'a>,
    pub journal: Journal,
    pub work: &'a Work,
    pub executions: Spent,
    pub notes: Vec<String>,
    /// Why the latest commit that gave no result did not.
    pub last_failure: Option<Error>,
    commits: &'a Commits,
    deadline: Option<Instant>,
    /// The one that was last asked for is at the end.
    built: Vec<(String, Box<Built>)>,
    builds: Spent,
    /// The end of each line of progress.
    time_left: String,
}

impl<'a> Checkouts<'a> {
    pub fn new(
        executor: &'a Executor,
        commits: &'a Commits,
        (wanted, journal): (Wanted<'a>, Journal),
        deadline: Option<Instant>,
        work: &'a Work,
    ) -> Self {
        Self {
            executor,
            wanted,
            journal,
            work,
            executions: Spent::default(),
            notes: Vec::new(),
            last_failure: None,
            commits,
            deadline,
            built: Vec::new(),
            builds: Spent::default(),
            time_left: String::new(),
        }
    }

    /// Builds and tries both ends, which must work, and learns from them what there is to follow.
    pub fn start(&mut self) -> Result<()> {
        let (ends, mut tried) = (self.commits.ends(), Vec::new());
        for end in ends {
            self.build(end, "")??;
            self.work.doing(&format!("Warming up {}", short_commit(end)));
            let mut tries = 1;
            tried.push(loop {
                let execution = self.run(end).map_err(|error| error.within(short_commit(end)))?;
                let is_quick_failure = matches!(execution.finished.ending, Ending::Exited(_));
                if !execution.runs.is_empty() || !is_quick_failure || tries == TRIES_OF_AN_END {
                    break execution;
                }
                tries += 1;
            });
        }
        let failure = |side: usize| tried[side].finished.error().within(short_commit(ends[side]));
        if tried.iter().all(|own| own.runs.is_empty()) {
            return Err(failure(0));
        }
        let note = self.wanted.choose(&Vec::from_iter(&tried))?;
        self.notes.extend(note);
        for (side, execution) in tried.iter().enumerate() {
            match (self.wanted.read(execution).is_empty(), execution.finished.succeeded()) {
                (true, false) => return Err(failure(side)),
                (true, true) => {
                    let (end, [name, _]) = (short_commit(ends[side]), self.wanted.key());
                    return Err(Error::input(format!(
                        "at {end}, the command does not report {name}"
                    ))
                    .help("bisect a range in which it exists at both ends"));
                }
                (false, _) => (),
            }
        }
        Ok(())
    }

    pub fn checkout(&self, commit: &str) -> Result<&Built> {
        let built = self.built.iter().find(|(id, _)| id == commit).map(|(_, built)| &**built);
        built.ok_or_else(|| Error::other(format!("{commit} has not been built")))
    }

    /// It gives whether the checkout is new, or why the commit does not build.
    pub fn build(&mut self, commit: &str, keep: &str) -> Result<Result<bool>> {
        if let Some(at) = self.built.iter().position(|(id, _)| id == commit) {
            self.built[at..].rotate_left(1);
            return Ok(Ok(false));
        }
        if self.built.len() >= MAX_CHECKOUTS {
            self.built.remove(usize::from(self.built[0].0 == keep));
        }
        let (started, revision) = (Instant::now(), self.commits.get(commit).into());
        let prepared = self.executor.prepare(&revision, self.work);
        self.work.check()?;
        self.builds.add(started);
        Ok(match prepared? {
            Prepared::DoesNotBuild(error) => Err(error),
            Prepared::Built(built) => {
                self.notes
                    .extend(built.notes.iter().take(usize::from(self.built.is_empty())).cloned());
                self.built.push((commit.into(), built));
                Ok(true)
            }
        })
    }

    fn run(&mut self, commit: &str) -> Result<Execution> {
        let started = Instant::now();
        let execution = self.executor.run(self.checkout(commit)?, self.work);
        self.work.check()?;
        self.executions.add(started);
        execution
    }
}

impl Bench for Checkouts<'_> {
    fn prepare(&mut self, commit: &str, other: &str) -> Result<bool> {
        match self.build(commit, other)? {
            Ok(true) => {
                self.work.doing(&format!("Measuring {}{}", short_commit(commit), self.time_left));
                self.execute(commit).map(|_| true)
            }
            Ok(false) => Ok(true),
            Err(error) => {
                self.last_failure = Some(error);
                Ok(false)
            }
        }
    }

    fn execute(&mut self, commit: &str) -> Result<Option<Readings>> {
        let failure = match self.run(commit) {
            Ok(execution) => match self.wanted.read(&execution) {
                readings if !readings.is_empty() => return Ok(Some(readings)),
                _ if execution.finished.succeeded() => {
                    Error::input("the command does not report it")
                }
                _ => execution.finished.error(),
            },
            Err(error) if error.kind == ErrorKind::Input => error,
            Err(error) => return Err(error),
        };
        self.last_failure = Some(failure.within(short_commit(commit)));
        Ok(None)
    }

    fn keep(&mut self, entry: &Entry) -> Result<()> {
        if let Entry::Unusable(commit) = entry {
            self.journal.unusable.push(commit.clone());
        }
        self.journal.append(entry)
    }

    fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn report(&mut self, Status { stage, pairs_left, builds_left }: &Status) {
        let activity = match stage {
            Stage::Reproducing => "Reproducing the change".into(),
            Stage::Narrowing(commits) => format!("Narrowing down {}", count(*commits, "commit")),
            Stage::Confirming(commit) => format!("Confirming {}", short_commit(commit)),
            Stage::EnteringMerge(commit) => format!("Entering the merge {}", short_commit(commit)),
            Stage::CheckingTheRest => "Looking for a second step".into(),
        };
        let runs_left = 2 * pairs_left + builds_left;
        let left = self.executions.expected(runs_left) + self.builds.expected(*builds_left);
        let allowed = self.deadline.map(|end| end.saturating_duration_since(Instant::now()));
        self.time_left = format!(", about {} left", roughly(left.min(allowed.unwrap_or(left))));
        let done = self.executions.times + 2 * self.journal.resumed_pairs;
        self.work.advanced(&format!("{activity}{}. Runs", self.time_left), done, done + runs_left);
    }
}
