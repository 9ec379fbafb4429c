use std::collections::HashMap;

use driftbook_analysis::{
    ci::{Search, Timed, Times, Verdict, WindowOptions, Windows, sippy},
    stats::Rate,
};
use driftbook_model::{
    Change::*,
    Finding,
    FindingKind::*,
    JobState,
    Outcome::{self, Fail, Flake, Pass, Skip},
    RunInfo, TestName, TestRecords, Tried,
};
use fastrand::Rng;
use proptest::prelude::*;

const DAYS: usize = 37;
const PLATFORMS: [&str; 5] = ["aws", "gcp", "azure", "metal", "vsphere"];

#[test]
fn sippys_worked_cases() {
    let judged = |(failed, passed), (base_failed, base_passed)| {
        sippy(
            Rate { hits: failed, trials: failed + passed },
            Rate { hits: base_failed, trials: base_failed + base_passed },
            0.05,
        )
    };
    let is_near = |p: f64, scipy: f64| (p - scipy).abs() < 1e-8;
    assert!(matches!(judged((5, 15), (2, 98)), Verdict::Extreme(p) if is_near(p, 0.00135656)));
    assert!(matches!(judged((3, 27), (0, 100)), Verdict::Significant(p) if is_near(p, 0.01134839)));
    assert!(
        matches!(judged((3, 17), (5, 95)), Verdict::NotSignificant(p) if is_near(p, 0.12797539))
    );
    assert_eq!(judged((40, 960), (0, 1000)), Verdict::TooSmall);
    assert_eq!(judged((2, 0), (0, 100)), Verdict::TooFewFailures);
    assert_eq!(judged((5, 95), (0, 100)), Verdict::TooSmall);
}

/// Each job runs once a day.
fn runs(jobs: usize) -> Vec<RunInfo> {
    let run = |number: usize| {
        let job = number % jobs;
        let tags = [
            ("Platform", PLATFORMS[job % 5].into()),
            ("Arch", ["amd64", "arm64"][job / 5 % 2].into()),
        ];
        RunInfo { job: Some(format!("job{job}")), ..crate::run(number, number / jobs, &tags) }
    };
    (0..jobs * DAYS).map(run).collect()
}

fn name(test: usize) -> TestName {
    TestName { suite: String::new(), class: String::new(), name: format!("t{test}") }
}

/// `outcome` is given a test's number, a day and a job's number.
fn scanned(
    runs: &[RunInfo],
    tests: usize,
    timed: Vec<Timed>,
    mut outcome: impl FnMut(usize, usize, usize) -> Outcome,
) -> (Vec<Finding>, usize) {
    let (windows, jobs) = (
        Windows::all(runs.iter().collect(), None, &WindowOptions::default()).0.remove(0),
        runs.len() / DAYS,
    );
    assert_eq!((windows.runs.len(), windows.first_recent), (runs.len(), 30 * jobs));
    let records = (0..tests).map(|test| {
        let results =
            (0..runs.len()).map(|run| Tried::new(run, outcome(test, run / jobs, run % jobs)));
        TestRecords {
            name: name(test),
            results: results.filter(|tried| tried.outcome() != Skip).collect(),
        }
    });
    let search = Search::new(&windows, records.collect(), 0.05);
    (
        search
            .findings(&HashMap::new(), &Times { tests: timed, paces: Vec::new() })
            .into_iter()
            .map(|(finding, _)| finding)
            .collect(),
        search.always_flaky.len(),
    )
}

#[test]
fn planted_regressions_are_found_and_placed_among_always_flaky_tests() {
    let mut rng = Rng::with_seed(7);
    let usual: Vec<_> = (0..3000)
        .map(|test| if test % 10 == 0 { 0.03 + 0.25 * rng.f64() } else { 0.002 })
        .collect();
    // Each has its rise, its first day and its platform, and at least 40 runs since.
    let planted: HashMap<_, _> = (0..3000)
        .step_by(29)
        .map(|test| {
            (
                test,
                (0.15 + 0.35 * rng.f64(), rng.usize(20..=33), rng.bool().then(|| rng.usize(0..5))),
            )
        })
        .collect();
    let (findings, flaky) = scanned(&runs(50), 3000, Vec::new(), |test, day, job| {
        let rise = planted.get(&test).filter(|(_, from, platform)| {
            day >= *from && platform.is_none_or(|own| own == job % 5)
        });
        if rng.f64() < usual[test] + rise.map_or(0.0, |rise| rise.0) { Fail } else { Pass }
    });
    let truth = |finding: &Finding| {
        planted.get(&finding.subject[1..].parse().unwrap()).filter(|_| finding.change == Regression)
    };
    let found = findings.iter().filter_map(truth).count();
    let is_placed = |finding: &&Finding| {
        truth(finding).is_some_and(|(.., platform)| {
            Vec::from_iter(finding.tags.values())
                == Vec::from_iter(platform.map(|own| PLATFORMS[own]))
        })
    };
    let placed = findings.iter().filter(is_placed).count();
    let figures = format!(
        "{} planted, {found} found, {placed} placed, {} findings, {flaky} flaky",
        planted.len(),
        findings.len()
    );
    assert!(
        10 * found >= 9 * planted.len()
            && 10 * placed >= 9 * found
            && 20 * (findings.len() - found) <= findings.len()
            && flaky > 250,
        "{figures}"
    );
}

#[test]
fn each_kind_of_change_is_told_apart_and_a_run_where_all_fails_is_one_event() {
    let mut runs = runs(10);
    for (number, run) in runs.iter_mut().enumerate() {
        run.state = Some(if number % 10 == 9 && number / 10 >= 31 {
            JobState::Failure
        } else {
            JobState::Success
        });
    }
    let seconds = (0..runs.len()).map(|run| {
        (
            run,
            (1.0 + (run % 10) as f64)
                * (1.0 + (run % 7) as f64 / 100.0)
                * if run / 10 >= 32 { 1.5 } else { 1.0 },
        )
    });
    let timed = vec![Timed { name: name(20), seconds: seconds.collect() }];
    let (findings, flaky) = scanned(&runs, 40, timed, |test, day, job| match test {
        _ if (day, job) == (34, 3) => Fail,
        1 if day >= 32 && job % 5 == 0 => Fail,
        2 if (day + job) % 5 == 0 => Fail,
        3 if day >= 31 && (day + job) % 2 == 0 => Flake,
        4 if day < 33 => Skip,
        4 => Fail,
        5 if day < 28 => Fail,
        6 if day >= 33 => Skip,
        7 if (30..33).contains(&day) => Fail,
        8 if day >= 31 && job % 5 < 2 => Fail,
        _ => Pass,
    });
    let mut told: Vec<_> = findings
        .iter()
        .map(|one| {
            (
                one.title.as_str(),
                one.kind,
                one.change,
                one.at.commit.as_deref().unwrap(),
                one.recovered,
            )
        })
        .collect();
    told.sort_by_key(|one| one.0);
    let expected = [
        ("job3", MassFailure, Inconclusive, "c34", true),
        ("job9", JobFailing, Regression, "c31", false),
        ("t1 (Platform=aws)", NewlyFailing, Regression, "c32", false),
        ("t20", Slower, Regression, "c32", false),
        ("t3", NewlyFlaky, Unstable, "c31", false),
        ("t4", NewFailingTest, Regression, "c33", false),
        ("t5", Fixed, Improvement, "c28", false),
        ("t6", StoppedRunning, Changed, "c33", false),
        ("t7", NewlyFailing, Regression, "c30", true),
        ("t8 (Platform=aws or gcp)", NewlyFailing, Regression, "c31", false),
    ];
    assert_eq!((told.as_slice(), flaky), (&expected[..], 1));
    let range =
        findings.iter().find(|finding| finding.subject == "t1").unwrap().at.range.clone().unwrap();
    assert_eq!([range.from, range.to], ["c31", "c32"]);
}

proptest! {
    #[test]
    fn one_more_failure_never_clears_a_regression(
        failed in 0..30_u64, passed in 1..60_u64, base_failed in 0..20_u64, base_passed in 1..200_u64,
    ) {
        let base = Rate { hits: base_failed, trials: base_failed + base_passed };
        let regressed = |hits| sippy(Rate { hits, trials: failed + passed }, base, 0.05).is_regression();
        prop_assert!(regressed(failed) <= regressed(failed + 1));
    }

    #[test]
    fn a_test_that_breaks_for_good_is_placed_on_its_day_and_its_platform(
        first_day in 20..34_usize, platform in prop::option::of(0..5_usize), broken in 0..3_usize,
    ) {
        let (findings, _) = scanned(&runs(20), 3, Vec::new(), |test, day, job| {
            let fails = test == broken && day >= first_day && platform.is_none_or(|own| own == job % 5);
            if fails { Fail } else { Pass }
        });
        let [finding] = &findings[..] else { panic!("{findings:?}") };
        prop_assert_eq!((&finding.subject, finding.change), (&name(broken).name, Regression));
        prop_assert_eq!(finding.at.run_id.0[1..].parse::<usize>().unwrap() / 20, first_day);
        prop_assert_eq!(finding.tags.get("Platform").map(String::as_str), platform.map(|own| PLATFORMS[own]));
    }
}
