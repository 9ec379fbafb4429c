//! What a suite's whole history says of a new failure: whether runs without any change have such failures too.

use std::collections::{BTreeMap, HashMap, HashSet};

use driftbook_model::{
    Evidence, Outcome, RunInfo, TestName, TestRecords, Tried,
    units::{count, number},
};
use statrs::distribution::{DiscreteCDF, Poisson};

use super::side::{History, histories};
use crate::{
    ci::{FailureMessage, signature, sippy::MIN_FAILURES},
    pairing::Pair,
    stats::Rate,
};

/// A shorter record explains nothing.
const MIN_RESULTS: u64 = 10;
/// A test that fails or flakes less often than this, in percent, is steady.
const STEADY: f64 = 2.0;
/// A message that so many tests have failed with is the suite's own, such as a lost connection.
const MIN_TESTS_OF_MESSAGE: usize = 3;
/// Under this chance, a run has more failures than the suite's background explains.
const TOO_MANY: f64 = 0.001;

/// Every stored result of a branch.
pub struct TestHistory<'a> {
    /// In order.
    pub runs: Vec<&'a RunInfo>,
    /// By name.
    pub tests: Vec<TestRecords>,
    pub messages: HashMap<TestName, Vec<FailureMessage>>,
    /// More than one where failures are retried.
    pub tries_per_failure: usize,
}

impl<'a> TestHistory<'a> {
    fn of_base(pair: &Pair<'a>) -> Self {
        let runs: Vec<_> = pair.base.iter().map(|run| &run.info).collect();
        let positions: HashMap<_, _> = runs.iter().map(|run| &run.run_id).zip(0..).collect();
        let (mut tests, mut messages, mut tries) = (Vec::new(), HashMap::new(), Vec::new());
        for (name, History(results)) in histories(&pair.base) {
            let unsteady = results.iter().filter(|own| own.outcome != Outcome::Pass);
            tries.extend(unsteady.clone().map(|own| own.failed_tries()));
            let said = unsteady
                .filter_map(|own| Some((positions[&own.run.run_id], own.failure_text()?.into())));
            messages.insert(name.clone(), said.collect());
            let results =
                results.iter().map(|own| Tried::new(positions[&own.run.run_id], own.outcome));
            tests.push(TestRecords { name: name.clone(), results: results.collect() });
        }
        tries.sort_unstable();
        let tries_per_failure = tries.get(tries.len() / 2).copied().unwrap_or(1);
        Self { runs, tests, messages, tries_per_failure }
    }
}

/// One test's past, without the times when it was plainly broken.
#[derive(Clone, Default)]
struct Past {
    /// The runs in which it flaked, or failed and soon passed again.
    stray: Vec<usize>,
    trials: u64,
    /// One of its newest results is a failure.
    has_just_failed: bool,
}

impl Past {
    /// `place_of` has a number for the place of each run that counts.
    fn of(results: &[Tried], place_of: &[Option<usize>]) -> Self {
        let (mut past, mut places) = (Self::default(), BTreeMap::<_, Vec<_>>::new());
        for tried in results {
            if let Some(place) = place_of[tried.run()] {
                places.entry(place).or_default().push(*tried);
            }
        }
        let has_failed = |tried: &Tried| tried.outcome() == Outcome::Fail;
        for own in places.values() {
            past.has_just_failed |= own.iter().rev().take(MIN_FAILURES as usize).any(has_failed);
            let stretches = own.chunk_by(|one, next| has_failed(one) == has_failed(next));
            let is_broken = |stretch: &&[Tried]| {
                has_failed(&stretch[0]) && stretch.len() as u64 >= MIN_FAILURES
            };
            for tried in stretches.filter(|own| !is_broken(own)).flatten() {
                past.trials += 1;
                past.stray.extend((tried.outcome() != Outcome::Pass).then_some(tried.run()));
            }
        }
        past.stray.sort_unstable();
        past
    }

    fn rate(&self) -> Rate {
        Rate { hits: self.stray.len() as u64, trials: self.trials }
    }

    /// Without bias, the chance that it fails at least `failures` of so many new `tries`. It is an upper bound.
    fn chance(&self, failures: u64, tries: u64) -> f64 {
        let Rate { hits, trials } = self.rate();
        let factor = |done: u64| {
            let ways = (tries - done) as f64 / (done + 1) as f64;
            ways * (hits - done) as f64 / (trials - done) as f64
        };
        if failures > hits { 0.0 } else { (0..failures).map(factor).product::<f64>().min(1.0) }
    }
}

/// The tests that have failed with each message.
#[derive(Default)]
struct Messages(HashMap<String, Vec<usize>>);

impl Messages {
    fn add(&mut self, message: String, test: usize) {
        self.0.entry(message).or_default().push(test);
    }

    /// Whether this test has, and how many have.
    fn seen(&self, message: &str, test: usize) -> (bool, usize) {
        let tests: HashSet<_> = self.0.get(message).into_iter().flatten().collect();
        (tests.contains(&test), tests.len())
    }
}

/// A message's signature without the test's own name, and without any number.
fn outline(text: &str, test: &TestName) -> String {
    let masked =
        signature(&if test.name.len() > 1 { text.replace(&test.name, "") } else { text.into() });
    masked.chars().filter(|letter| !letter.is_ascii_digit()).collect()
}

#[derive(Default)]
pub struct Record {
    tests: HashMap<TestName, (usize, Past)>,
    signatures: Messages,
    outlines: Messages,
    /// The tests whose stray failures left a message.
    with_messages: HashSet<usize>,
    /// New signatures come so often that only a new outline means something.
    are_signatures_loose: bool,
    /// How many stray failures and flakes a run has on average.
    background: f64,
    /// The new side has more failures than that explains.
    is_flooded: bool,
    tries_per_failure: usize,
    /// The share of runs without any change that may fail a gate for known messages.
    tolerance: f64,
}

/// What the record says of one test's new failures.
pub struct Reading {
    /// Runs without any change often have such a failure.
    pub is_explained: bool,
    /// It hardly ever fails, and passed its newest runs.
    pub is_steady: bool,
    pub evidence: Vec<Evidence>,
}

impl Record {
    /// Of the places that the pair's base has. The new side has so many `failures` in all.
    pub fn new(history: Option<&TestHistory>, pair: &Pair, failures: usize, alpha: f64) -> Self {
        let mut record = Self { tolerance: alpha / 2.0, ..Self::default() };
        match history {
            Some(history) => record.learn(history, pair, failures),
            None => record.learn(&TestHistory::of_base(pair), pair, failures),
        }
        record
    }

    fn learn(&mut self, history: &TestHistory, pair: &Pair, failures: usize) {
        let places: HashMap<_, _> = pair.base.iter().map(|run| run.info.place()).zip(0..).collect();
        let place_of: Vec<_> =
            history.runs.iter().map(|run| places.get(&run.place()).copied()).collect();
        let (mut shared, mut in_run) = (HashMap::new(), vec![0; place_of.len()]);
        for (test, TestRecords { name, results }) in history.tests.iter().enumerate() {
            let past =
                shared.entry(results.as_ptr()).or_insert_with(|| Past::of(results, &place_of));
            past.stray.iter().for_each(|run| in_run[*run] += 1);
            let said = history.messages.get(name).into_iter().flatten();
            let said: Vec<_> =
                said.filter(|(run, _)| past.stray.binary_search(run).is_ok()).collect();
            self.with_messages.extend((!said.is_empty()).then_some(test));
            let silent = (said.len()..past.stray.len()).map(|_| "");
            for text in said.iter().map(|(_, text)| text.as_str()).chain(silent) {
                self.signatures.add(signature(text), test);
                self.outlines.add(outline(text, name), test);
            }
            self.tests.insert(name.clone(), (test, past.clone()));
        }
        let runs = place_of.iter().flatten().count().max(1) as f64;
        // What was seen just once tells how often something new comes (Good and Turing).
        let once = self.signatures.0.values().filter(|tests| tests.len() == 1).count();
        self.are_signatures_loose = once as f64 / runs > self.tolerance;
        self.background = in_run.iter().sum::<usize>() as f64 / runs;
        let new_runs = pair.new.len();
        let is_unlikely = Poisson::new(self.background * new_runs as f64)
            .is_ok_and(|usual| failures > 0 && usual.sf(failures as u64 - 1) < TOO_MANY);
        self.is_flooded = is_unlikely && in_run.iter().all(|most| most * new_runs < failures);
        self.tries_per_failure = history.tries_per_failure.max(1);
    }

    /// None where the message is new. Else how it is known.
    fn known(&self, name: &TestName, test: usize, text: &str) -> Option<String> {
        let loosely =
            self.are_signatures_loose.then(|| self.outlines.seen(&outline(text, name), test));
        [self.signatures.seen(&signature(text), test)].into_iter().chain(loosely).find_map(|seen| {
            match seen {
                (true, _) => Some("It has failed with such a message before".into()),
                (_, tests @ MIN_TESTS_OF_MESSAGE..) => Some(format!(
                    "{} have failed with such a message, and then passed again",
                    count(tests, "other test")
                )),
                _ => None,
            }
        })
    }

    /// None for a test with too short a record. `new` has a failure.
    pub fn read(&self, name: &TestName, new: &History) -> Option<Reading> {
        let (test, past) = self.tests.get(name).filter(|(_, past)| past.trials >= MIN_RESULTS)?;
        let (own, failed) = (past.rate(), new.0.iter().filter(|own| own.outcome == Outcome::Fail));
        let is_flaky = own.percent() >= STEADY;
        let known = failed
            .clone()
            .map(|own| self.known(name, *test, own.failure_text().unwrap_or_default()));
        let known = known.collect::<Option<Vec<_>>>().and_then(|mut all| all.pop());
        // Some producers do not say why a try failed that was then repeated.
        let is_unrecorded = is_flaky && !self.with_messages.contains(test);

        // Retries that failed too count as further failures, unless every failure here is retried so.
        let failures: usize =
            failed.map(|own| own.failed_tries().div_ceil(self.tries_per_failure)).sum();
        let (failures, tries) =
            (failures as u64, (new.0.len() + failures - new.count(Outcome::Fail)) as u64);
        // Had the newest runs been the new ones, tests with up to so many failures would have looked as steady as this.
        let alike =
            self.tests.values().filter(|(_, other)| other.rate().hits <= own.hits + failures);
        let expected: f64 = alike.map(|(_, other)| other.chance(failures, tries)).sum();
        let is_likely = expected >= self.tolerance && (is_flaky || !self.is_flooded);

        let runs = count(own.trials as usize, "run");
        let record = format!(
            "Apart from times when it was broken, it failed or flaked in {} of {runs}",
            own.hits
        );
        let mut evidence = vec![Evidence::weighed("record", !is_flaky, record)];
        evidence.extend(match &known {
            Some(how) => Some(Evidence::weakens("known_message", how)),
            None if is_unrecorded => None,
            None => Some(Evidence::supports(
                "known_message",
                "No stray failure of it has had this message",
            )),
        });
        if self.background > 0.0 && !is_flaky {
            let usual = format!(
                "An average run of the suite has {} stray failures and flakes",
                number(self.background)
            );
            evidence.push(match (is_likely, self.is_flooded) {
                (_, true) => Evidence::supports(
                    "background",
                    format!("{usual}, and the new side has far more"),
                ),
                (true, _) => Evidence::weakens(
                    "background",
                    format!("{usual}, also of tests as steady as this one"),
                ),
                _ => Evidence::supports("background", format!("{usual}, but seldom one like this")),
            });
        }
        Some(Reading {
            is_explained: is_likely && (known.is_some() || is_unrecorded),
            is_steady: !is_flaky && !past.has_just_failed,
            evidence,
        })
    }
}
