//! CI history: which test or job regressed, where, and since when.
//!
//! [`Windows`] picks the runs. Their results are searched, and only the messages and times of what was
//! found are asked for afterwards.

mod absences;
mod durations;
mod episode;
mod job_times;
mod messages;
mod places;
mod placing;
mod search;
pub(crate) mod sippy;
mod time_steps;
mod trend;
mod windows;
mod wording;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    ops::Range,
};

use driftbook_model::{
    Change, Chart, Finding, FindingKind, JobState, Outcome, TestFacts, TestName, TestRecords,
    TestSubject, Tried,
};
pub use durations::{MIN_TOGETHER, Timed, Times};
pub use job_times::job_times;
pub use messages::{FailureMessage, signature};
use rayon::prelude::*;
use search::{Counted, Suspect};
pub use sippy::{Verdict, sippy};
pub use time_steps::{MIN_RATIO, MIN_SECONDS};
pub use trend::trend;
pub use windows::{WindowOptions, Windows, is_left_out, without_repeats};

use crate::stats::false_discovery_rates;

/// A run is one event, and no evidence on any test, when this share of at least so many tests fail in it.
const MASS_SHARE: f64 = 0.8;
const MASS_TESTS: u32 = 10;

/// Stands for the job of runs that name none, or several.
pub(crate) const WHOLE_SUITE: &str = "The test suite";

/// What a search showed, before it is put into words.
pub struct Search<'a> {
    windows: &'a Windows<'a>,
    tests: Vec<TestRecords>,
    /// The number of results and of failures in each run.
    sizes: Vec<(u32, u32)>,
    /// Each with its test's position, or that of its job after all the tests.
    suspects: Vec<(usize, Suspect)>,
    jobs: usize,
    /// Tests that fail or flake at times in both windows, with the percentage of such results.
    pub always_flaky: Vec<(String, f64)>,
    /// Tests that fail every run, everywhere or in some places, and so show no change.
    pub always_failing: Vec<String>,
    /// How many tests Sippy's rule flags that chance explains in a suite of this size.
    pub by_chance: usize,
}

impl<'a> Search<'a> {
    pub fn new(windows: &'a Windows<'a>, mut tests: Vec<TestRecords>, alpha: f64) -> Self {
        let mut search = Self {
            windows,
            tests: Vec::new(),
            sizes: sizes(windows, &tests),
            suspects: Vec::new(),
            jobs: 0,
            always_flaky: Vec::new(),
            always_failing: Vec::new(),
            by_chance: 0,
        };
        if (0..windows.runs.len()).any(|run| search.is_mass_failure(run)) {
            tests.par_iter_mut().for_each(|test| {
                let results = test.results.iter().copied();
                test.results =
                    results.filter(|tried| !search.is_mass_failure(tried.run())).collect();
            });
        }
        let jobs = job_records(windows);
        search.jobs = jobs.len();
        search.tests = tests.into_iter().chain(jobs).collect();
        let tests = search.tests.len() - search.jobs;
        for counted in [Counted::Failures, Counted::Flakes, Counted::Passes] {
            search.discover(0..tests, counted, alpha);
        }
        search.discover(tests..search.tests.len(), Counted::Failures, alpha);
        search.drop_parents();
        search.note_the_unchanged();
        search
    }

    pub fn tests(&self) -> usize {
        self.tests.len() - self.jobs
    }

    pub fn names(&self) -> impl Iterator<Item = &TestName> {
        self.tests[..self.tests()].iter().map(|test| &test.name)
    }

    fn is_mass_failure(&self, run: usize) -> bool {
        let (all, failed) = self.sizes[run];
        all >= MASS_TESTS && f64::from(failed) >= MASS_SHARE * f64::from(all)
    }

    /// Adds the suspects that stand once all these tests are allowed for. A test has those of one kind at most.
    fn discover(&mut self, tests: Range<usize>, counted: Counted, alpha: f64) {
        let tried: Vec<_> = tests
            .into_par_iter()
            .filter_map(|test| {
                Some((
                    test,
                    search::examine(self.windows, &self.tests[test].results, counted, alpha)?,
                ))
            })
            .collect();
        let p_values: Vec<_> = tried
            .iter()
            .map(|(_, suspect)| suspect.as_ref().map_or(1.0, |suspect| suspect.adjusted))
            .collect();
        let named: BTreeSet<_> = self.suspects.iter().map(|(test, _)| *test).collect();
        for ((test, suspect), q) in tried
            .into_iter()
            .zip(false_discovery_rates(&p_values))
            .filter(|((test, _), _)| !named.contains(test))
        {
            let is_doubted =
                suspect.as_ref().is_some_and(|suspect| q > alpha && suspect.terms.is_empty());
            let found = suspect
                .filter(|_| q <= alpha)
                .map(|suspect| Suspect { rate: Some((q, p_values.len())), ..suspect });
            let found = match found {
                None if counted == Counted::Failures => self.failing_plainly(test, alpha),
                found => found,
            };
            self.by_chance +=
                usize::from(is_doubted && found.is_none() && counted == Counted::Failures);
            let (results, tried) = (&self.tests[test].results, (alpha, p_values.len()));
            let apart = found.map(|found| search::told_apart(self.windows, results, found, tried));
            self.suspects.extend(apart.into_iter().flatten().map(|suspect| (test, suspect)));
        }
    }

    /// Failures that need no comparison with a base to count. A job has only its streaks.
    fn failing_plainly(&self, test: usize, alpha: f64) -> Option<Suspect> {
        let results = &self.tests[test].results;
        search::without_base(self.windows, results, alpha)
            .or_else(|| search::failing_since_it_came(self.windows, results, &self.sizes))
            .filter(|_| test < self.tests())
            .or_else(|| search::streak(self.windows, results))
    }

    /// Of the tests that are no suspects, those that always fail and those that always flake.
    fn note_the_unchanged(&mut self) {
        let named: BTreeSet<_> = self.suspects.iter().map(|(test, _)| *test).collect();
        let others = self.tests[..self.tests()]
            .iter()
            .enumerate()
            .filter(|(index, _)| !named.contains(index));
        let (failing, others): (Vec<_>, Vec<_>) =
            others.partition(|(_, test)| always_fails(self.windows, &test.results));
        self.always_failing = failing.iter().map(|(_, test)| test.name.to_string()).collect();
        self.always_flaky = others
            .into_iter()
            .filter_map(|(_, test)| {
                Some((
                    test.name.to_string(),
                    always_flaky(&test.results, self.windows.first_recent)?,
                ))
            })
            .collect();
    }

    /// In Go, a subtest that fails also fails the tests above it.
    fn drop_parents(&mut self) {
        let key = |test: usize, suspect: &Suspect, name: &str| {
            (self.tests[test].name.class.clone(), name.to_owned(), suspect.counted as u8)
        };
        let parents: BTreeSet<_> = (self.suspects.iter())
            .flat_map(|(test, suspect)| {
                let name = &self.tests[*test].name.name;
                name.match_indices('/')
                    .filter(|_| name.starts_with("Test"))
                    .map(move |(at, _)| key(*test, suspect, &name[..at]))
            })
            .collect();
        self.suspects.retain(|(test, suspect)| {
            !parents.contains(&key(*test, suspect, &self.tests[*test].name.name))
        });
    }

    /// The tests whose messages [`Self::findings`] wants.
    pub fn failing(&self) -> Vec<&TestName> {
        let tests: BTreeSet<_> = self.suspects.iter().map(|(test, _)| *test).collect();
        tests.range(..self.tests()).map(|test| &self.tests[*test].name).collect()
    }

    pub fn findings(
        &self,
        said: &HashMap<TestName, Vec<FailureMessage>>,
        times: &Times,
    ) -> Vec<(Finding, Chart)> {
        let of_suspects = self.suspects.iter().map(|(test, suspect)| {
            let records = &self.tests[*test];
            self.finding(
                records,
                *test >= self.tests(),
                suspect,
                said.get(&records.name).map_or(&[], Vec::as_slice),
            )
        });
        of_suspects
            .chain(self.slower(times))
            .chain(self.stopped())
            .chain(self.mass_failures())
            .collect()
    }

    /// Whether a run is in the finding's place, and from its start on.
    fn is_since(&self, finding: &Finding, run: usize) -> bool {
        self.windows.runs[run].time() >= finding.at.time
            && places::fits(&finding.tags, &self.windows.cells[self.windows.cell_of[run]])
    }

    /// What to do with an earlier finding that this search does not make again. It has aged into the base, or it is over,
    /// or the runs that showed it were removed.
    pub fn carry_over(&self, mut finding: Finding) -> Option<Finding> {
        // The whole history of a job's times is searched each time.
        let is_timed = |own: &TestFacts| {
            [TestSubject::JobDuration, TestSubject::JobQueue].contains(&own.about)
        };
        if finding.change == Change::Inconclusive || finding.test.as_ref().is_some_and(is_timed) {
            return None;
        }
        let is_job = finding.kind == FindingKind::JobFailing;
        let (tests, jobs) = self.tests.split_at(self.tests());
        let test = if is_job { jobs } else { tests }.iter().find(|test| {
            finding.subject.ends_with(&test.name.name) && test.name.to_string() == finding.subject
        });
        let is_since = |tried: &&Tried| self.is_since(&finding, tried.run());
        let since: Vec<_> =
            test.into_iter().flat_map(|test| test.results.iter()).filter(is_since).collect();
        let is_in_view = self.windows.runs[0].time() <= finding.at.time;
        let is_of_failures = finding.change != Change::Improvement
            && ![FindingKind::Slower, FindingKind::StoppedRunning, FindingKind::MassFailure]
                .contains(&finding.kind);
        let unsteady = since.iter().filter(|tried| tried.outcome() != Outcome::Pass).count();
        if is_in_view && is_of_failures && (unsteady as u64) < sippy::MIN_FAILURES {
            return None;
        }
        let recent = since.iter().filter(|tried| tried.run() >= self.windows.first_recent);
        let recent: Vec<_> = recent.map(|tried| tried.outcome()).collect();
        let share = |outcome| {
            100.0 * recent.iter().filter(|own| **own == outcome).count() as f64
                / recent.len() as f64
        };
        let is_back = match finding.metric.as_str() {
            "pass_rate" if finding.change == Change::Regression => {
                100.0 - share(Outcome::Fail) >= finding.before.unwrap_or(100.0) - sippy::PITY
            }
            "flake_rate" => share(Outcome::Flake) <= finding.before.unwrap_or(0.0) + sippy::PITY,
            _ => finding.kind == FindingKind::StoppedRunning,
        };
        if is_back && recent.len() >= 2 * sippy::MIN_FAILURES as usize {
            finding.recover(&format!("Its last {} runs are back to normal", recent.len()));
        }
        Some(finding)
    }
}

/// The number of results and of failures in each run. Tests that share their results are counted together.
fn sizes(windows: &Windows, tests: &[TestRecords]) -> Vec<(u32, u32)> {
    let mut sizes = vec![(0, 0); windows.runs.len()];
    let mut sharers = HashMap::<_, (&[Tried], u32)>::new();
    for TestRecords { results, .. } in tests {
        sharers.entry(results.as_ptr()).or_insert((results, 0)).1 += 1;
    }
    for (results, tests) in sharers.into_values() {
        for tried in results {
            let (all, failed) = &mut sizes[tried.run()];
            *all += tests;
            *failed += tests * u32::from(tried.outcome() == Outcome::Fail);
        }
    }
    sizes
}

/// Each job as a test, of the runs that say how they ended.
fn job_records(windows: &Windows) -> Vec<TestRecords> {
    let (mut jobs, mut seen) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
    for (index, run) in windows.runs.iter().enumerate() {
        // One run of a job may have left several reports.
        if let Some((job, state)) = run.job.as_ref().zip(run.state)
            && run.attempt().is_none_or(|attempt| seen.insert(attempt))
        {
            jobs.entry(job).or_default().push(Tried::new(
                index,
                if state == JobState::Success { Outcome::Pass } else { Outcome::Fail },
            ));
        }
    }
    jobs.into_iter()
        .map(|(job, results)| TestRecords { name: TestName::bare(job), results: results.into() })
        .collect()
}

/// Whether it still fails, and in each place either fails every run or passes every run.
fn always_fails(windows: &Windows, results: &[Tried]) -> bool {
    let mut recent = results.iter().rev().take_while(|tried| tried.run() >= windows.first_recent);
    if !recent.any(|tried| tried.outcome() == Outcome::Fail) {
        return false;
    }
    let mut cells = HashMap::<usize, (Outcome, u64)>::new();
    let is_steady = results.iter().all(|tried| {
        let (outcome, runs) =
            cells.entry(windows.cell_of[tried.run()]).or_insert((tried.outcome(), 0));
        *runs += 1;
        *outcome == tried.outcome()
    });
    is_steady
        && (cells.values())
            .any(|(outcome, runs)| *outcome == Outcome::Fail && *runs >= sippy::MIN_FAILURES)
}

/// The percentage of results that failed or flaked, if both windows have some of those and some passes.
fn always_flaky(results: &[Tried], first_recent: usize) -> Option<f64> {
    const MIN_RESULTS: usize = 3;
    const MIN_PERCENT: f64 = 2.0;
    let (base, recent) =
        results.split_at(results.partition_point(|tried| tried.run() < first_recent));
    let unsteady =
        |results: &[Tried]| results.iter().filter(|tried| tried.outcome() != Outcome::Pass).count();
    let is_mixed = |results: &[Tried]| {
        unsteady(results) > 0 && results.iter().any(|tried| tried.outcome() != Outcome::Fail)
    };
    let share = 100.0 * unsteady(results) as f64 / results.len() as f64;
    (is_mixed(base) && is_mixed(recent) && unsteady(results) >= MIN_RESULTS && share >= MIN_PERCENT)
        .then_some(share)
}
