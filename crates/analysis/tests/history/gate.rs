//! The gate on a simulated suite of 2,000 tests that each fail 0.2% of the time, with 1,500 runs of history.

use std::{collections::HashMap, env};

use driftbook_analysis::{Side, TestHistory, Thresholds, compare_signals, history::ScanConfig};
use driftbook_model::{
    Measurements, Outcome, Run, RunInfo, Severity, Signal, Status, TestCase, TestName, TestRecords,
    TestReport, TestResult, Tried,
};
use fastrand::Rng;

const TESTS: usize = 2000;
const RUNS: usize = 1500;

/// Each failed test's message, by the test's number.
type Failures = HashMap<usize, String>;
type Wording = fn(usize, &mut Rng) -> String;

fn name(test: usize) -> TestName {
    TestName::bare(&format!("case {test:04}"))
}

fn stray(message: Wording, rng: &mut Rng) -> Failures {
    let failed = Vec::from_iter((0..TESTS).filter(|_| rng.f64() < 0.002));
    failed.into_iter().map(|test| (test, message(test, rng))).collect()
}

/// Only these tests are in it, which spares the comparison the others.
fn run(info: RunInfo, tests: &[usize], failures: &Failures) -> Run {
    let mut report = TestReport::default();
    for (position, test) in (0..).zip(tests) {
        let message = failures.get(test).cloned();
        let (status, outcome) = if message.is_some() {
            (Status::Failed, Outcome::Fail)
        } else {
            (Status::Passed, Outcome::Pass)
        };
        report.results.push(TestResult { test: name(*test), outcome });
        report.cases.push(TestCase {
            test: position,
            status,
            duration_s: None,
            message,
            extras: None,
        });
    }
    Run { info, files: Vec::new(), data: Measurements::Tests(vec![report]), records: Vec::new() }
}

fn info(number: usize) -> RunInfo {
    RunInfo { signal: Signal::Test, ..crate::run(number, number, &[]) }
}

fn fails_gate(history: &TestHistory, past: &[Failures], new: &[Failures]) -> bool {
    let mut tests = Vec::from_iter(new.iter().flat_map(|own| own.keys().copied()).chain([0]));
    tests.sort_unstable();
    tests.dedup();
    let side = |first: usize, all: &[Failures]| Side {
        label: String::new(),
        runs: (first..).zip(all).map(|(number, own)| run(info(number), &tests, own)).collect(),
    };
    let (base, new) = (side(RUNS - 30, &past[RUNS - 30..]), side(RUNS, new));
    let config = ScanConfig { thresholds: &Thresholds::default(), rules: &Default::default() };
    let found =
        compare_signals(&[Signal::Test], &base, &new, Some(history), config).unwrap().findings;
    found.iter().any(|(finding, _)| finding.is_regression_of(Severity::Critical))
}

#[test]
fn unchanged_runs_pass_and_a_new_message_a_second_failure_or_a_flood_does_not() {
    let wordings: [Wording; 2] = [
        |_, _| "timed out".into(),
        |test, rng| format!("{} gave up after {} tries", name(test), rng.u32(..500)),
    ];
    let trials = env::var("DRIFTBOOK_GATES").map_or(3, |trials| trials.parse().unwrap());
    let (infos, rng) = (Vec::from_iter((0..RUNS).map(info)), &mut Rng::with_seed(3));
    for wording in wordings {
        let past = Vec::from_iter((0..RUNS).map(|_| stray(wording, rng)));
        let mut results =
            vec![Vec::from_iter((0..RUNS).map(|run| Tried::new(run, Outcome::Pass))); TESTS];
        let mut messages = HashMap::<_, Vec<_>>::new();
        for (run, (test, message)) in
            past.iter().enumerate().flat_map(|(run, own)| own.iter().map(move |own| (run, own)))
        {
            results[*test][run] = Tried::new(run, Outcome::Fail);
            messages.entry(name(*test)).or_default().push((run, message.clone()));
        }
        let tests = (0..)
            .zip(results)
            .map(|(test, own)| TestRecords { name: name(test), results: own.into() })
            .collect();
        let history =
            TestHistory { runs: infos.iter().collect(), tests, messages, tries_per_failure: 1 };
        let fails = |new: &[Failures]| fails_gate(&history, &past, new);

        let false_failures = (0..trials).filter(|_| fails(&[stray(wording, rng)])).count();
        println!("{false_failures} of {trials} unchanged runs failed the gate");
        assert!(false_failures * 20 <= trials);
        // One that has failed within the newest runs, which alone would make it look flaky.
        let steady = *past[RUNS - 20..].iter().find_map(|own| own.keys().min()).unwrap();
        let usual = Failures::from([(steady, wording(steady, rng))]);
        assert!(!fails(std::slice::from_ref(&usual)));
        assert!(fails(&[usual.clone(), usual]));
        assert!(fails(&[Failures::from([(steady, "the total is wrong".into())])]));
        assert!(fails(&[(0..40).map(|test| (test, wording(test, rng))).collect()]));
    }
}
