#![allow(clippy::unwrap_used)]

use driftbook_analysis::{Comparison, Side, Thresholds, compare};
use driftbook_model::{Change::*, FindingKind::*, Severity::*, *};

fn run(data: Measurements) -> Run {
    let digest = Digest::of("test").and(format!("{data:?}")).id();
    let info = RunInfo {
        items: data.items(),
        ..RunInfo::new(RunId(digest.clone()), data.signal(), "test", "file", Time::EPOCH)
    };
    Run { info, files: vec![RunFile { name: "file".into(), digest }], data, records: Vec::new() }
}

fn at_commit(number: usize, mut run: Run) -> Run {
    run.info.commit_sha = Some(format!("c{number}"));
    run.info.commit_time = Time::from_micros(number as i64);
    run.info.run_id = RunId(format!("r{number}"));
    run
}

fn compared(base: Vec<Run>, new: Vec<Run>) -> Comparison {
    let side = |label: &str, runs| Side { label: label.into(), runs };
    compare(&side("base", base), &side("new", new), &Thresholds::default(), &Default::default())
        .unwrap()
}

fn only(comparison: Comparison) -> Finding {
    let [(finding, _)] = comparison.findings.try_into().expect("exactly one finding");
    finding
}

fn series(name: &str, values: Vec<f64>) -> Series {
    let benchmark = Benchmark { scope: String::new(), name: name.into() };
    let measure = Measure { benchmark, metric: "time".into(), unit: "s".into() };
    Series { higher_is_better: Some(false), ..Series::new(measure, values) }
}

/// `count` samples, 0.01 apart, whose median is `level`.
fn around(level: f64, count: u8) -> Vec<f64> {
    (0..count).map(|i| level + (f64::from(i) - f64::from(count - 1) / 2.0) / 100.0).collect()
}

fn benchmarks(all: Vec<Series>) -> Vec<Run> {
    vec![run(Measurements::Benchmarks(all))]
}

fn benchmark(values: Vec<f64>) -> Vec<Run> {
    benchmarks(vec![series("sum", values)])
}

#[test]
fn a_benchmark_must_move_two_percent_and_is_critical_from_twenty() {
    let judged = |level| {
        let findings =
            compared(benchmark(around(100.0, 10)), benchmark(around(level, 10))).findings;
        findings.first().map(|(finding, _)| (finding.change, finding.severity))
    };
    assert_eq!(judged(101.9), None);
    assert_eq!(judged(102.0), Some((Regression, Warning)));
    assert_eq!(judged(120.0), Some((Regression, Critical)));
    assert_eq!(judged(70.0), Some((Improvement, Info)));
}

#[test]
fn the_direction_of_a_metric_decides_what_a_rise_is() {
    for (higher_is_better, change) in [(Some(true), Improvement), (None, Changed)] {
        let side =
            |level| benchmarks(vec![Series { higher_is_better, ..series("a", around(level, 8)) }]);
        assert_eq!(only(compared(side(100.0), side(110.0))).change, change);
    }
}

#[test]
fn three_samples_are_too_few_unless_the_metric_is_exact() {
    let finding = only(compared(benchmark(around(100.0, 3)), benchmark(around(200.0, 3))));
    assert_eq!((finding.change, finding.severity), (Inconclusive, Info));
    assert!(
        finding
            .evidence
            .iter()
            .any(|e| e.effect == Effect::Missing && e.detail.contains("too few samples"))
    );

    let exact = |value| benchmarks(vec![Series { exact: true, ..series("size", vec![value]) }]);
    assert_eq!(only(compared(exact(100.0), exact(103.0))).change, Regression);
}

#[test]
fn a_difference_within_the_scatter_is_noise() {
    let scattered =
        |shift: f64| benchmark((0..10).map(|i| 60.0 + shift + 10.0 * f64::from(i)).collect());
    assert_eq!(only(compared(scattered(0.0), scattered(6.0))).change, Noise);
}

#[test]
fn what_is_significant_alone_is_inconclusive_among_many() {
    let suite = |level, others| {
        let quiet = (0..others).map(|i| series(&format!("quiet{i}"), around(50.0, 4)));
        benchmarks(quiet.chain([series("moved", around(level, 4))]).collect())
    };
    assert_eq!(only(compared(suite(100.0, 0), suite(110.0, 0))).change, Regression);
    assert_eq!(only(compared(suite(100.0, 30), suite(110.0, 30))).change, Inconclusive);
}

#[test]
fn a_rise_from_zero_is_critical_and_has_no_percentage() {
    let finding = only(compared(benchmark(vec![0.0; 6]), benchmark(vec![2.0; 6])));
    assert_eq!((finding.severity, finding.delta), (Critical, None));
}

#[test]
fn benchmarks_on_one_side_only_are_listed() {
    let side =
        |name| benchmarks(vec![series("kept", around(1.0, 6)), series(name, around(1.0, 6))]);
    let comparison = compared(side("old"), side("fresh"));
    assert_eq!(comparison.added.first().unwrap().subject, "fresh");
    assert_eq!(comparison.removed.first().unwrap().subject, "old");
    assert!(comparison.findings.is_empty());
}

#[test]
fn runs_of_different_machines_are_not_pooled() {
    let on = |arch: &str, level| {
        let mut run = benchmark(around(level, 8)).remove(0);
        run.info.tags.insert("arch".into(), arch.into());
        run
    };
    let finding = only(compared(
        vec![on("x86", 100.0), on("arm", 300.0)],
        vec![on("x86", 100.0), on("arm", 330.0)],
    ));
    assert_eq!((finding.tags["arch"].as_str(), finding.delta), ("arm", Some(10.0)));
}

#[test]
fn a_change_is_placed_at_the_first_commit_that_shows_it() {
    let history = |first: usize, levels: &[f64]| -> Vec<Run> {
        let runs = levels.iter().map(|&level| benchmark(around(level, 6)).remove(0));
        (first..).zip(runs).map(|(number, run)| at_commit(number, run)).collect()
    };
    let finding =
        only(compared(history(1, &[100.0; 3]), history(4, &[100.0, 130.0, 130.0, 130.0])));
    assert_eq!(finding.at.range, Some(CommitRange { from: "c4".into(), to: "c5".into() }));
}

#[test]
fn an_id_survives_more_runs_of_the_same_commits() {
    let side = |commit, levels: &[f64]| -> Vec<Run> {
        levels
            .iter()
            .map(|&level| at_commit(commit, benchmark(around(level, 6)).remove(0)))
            .collect()
    };
    let first = only(compared(side(1, &[100.0]), side(2, &[130.0])));
    assert_eq!(first.id, only(compared(side(1, &[100.0, 101.0]), side(2, &[130.0]))).id);
    assert_ne!(first.id, only(compared(side(1, &[100.0]), side(3, &[130.0]))).id);
}

/// Function `f` costs `own` of 10,000 samples; a hundred small functions share the rest.
fn profile(own: f64) -> Vec<Run> {
    profile_of(own, 10_000.0 - own)
}

fn profile_of(own: f64, rest: f64) -> Vec<Run> {
    let mut builder = ProfileBuilder::new(vec![SampleType::new("samples", "count")]);
    let others = (0..100).map(|i| (format!("other{i}"), rest / 100.0));
    for (name, value) in others.chain([("f".into(), own)]) {
        let stack = [builder.function("main"), builder.function(&name)];
        builder.add(&stack, Tags::new(), &[value]);
    }
    vec![run(Measurements::Profile(builder.finish(0)))]
}

#[test]
fn a_function_that_grows_by_five_and_a_half_points_is_a_warning() {
    let finding = only(compared(profile(320.0), profile(870.0)));
    assert_eq!((finding.before, finding.after, finding.delta), (Some(3.2), Some(8.7), Some(5.5)));
    assert_eq!((finding.change, finding.severity), (Regression, Warning));
    assert_eq!(finding.summary, "f went from 3.2% to 8.7% of samples (+5.5 pt).");
}

#[test]
fn reaching_each_profile_threshold_counts() {
    for (before, after, expected) in [
        (320.0, 819.0, None),
        (320.0, 820.0, Some((ShareChanged, Warning))),
        (320.0, 2319.0, Some((ShareChanged, Warning))),
        (320.0, 2320.0, Some((ShareChanged, Critical))),
        (0.0, 199.0, None),
        (0.0, 200.0, Some((NewHotspot, Warning))),
        (0.0, 1000.0, Some((NewHotspot, Critical))),
        (200.0, 0.0, Some((DisappearedHotspot, Info))),
        (900.0, 400.0, Some((ShareChanged, Info))),
    ] {
        let findings = compared(profile(before), profile(after)).findings;
        let found = findings.first().map(|(finding, _)| (finding.kind, finding.severity));
        assert_eq!(found, expected, "{before} to {after}");
    }
}

#[test]
fn a_share_that_rose_only_because_the_rest_fell_is_no_regression() {
    let finding = only(compared(profile_of(1000.0, 9000.0), profile_of(1000.0, 4000.0)));
    assert_eq!(finding.change, Noise);
    assert!(
        finding.evidence.iter().any(|e| e.check == "absolute_cost" && e.effect == Effect::Weakens)
    );
}

/// A run for each letter: pass, fail, flake (`k`) or skip.
fn results(first_commit: usize, letters: &str) -> Vec<Run> {
    let one = |letter| {
        let outcome = match letter {
            'p' => Outcome::Pass,
            'f' => Outcome::Fail,
            'k' => Outcome::Flake,
            _ => Outcome::Skip,
        };
        let test = TestName { suite: "s".into(), class: String::new(), name: "t".into() };
        let results = vec![TestResult { test, outcome }];
        run(Measurements::Tests(vec![TestReport { results, cases: Vec::new() }]))
    };
    (first_commit..)
        .zip(letters.chars())
        .map(|(number, letter)| at_commit(number, one(letter)))
        .collect()
}

#[test]
fn a_tests_results_decide_what_happened_to_it() {
    for (base, new, expected) in [
        ("p", "f", Some((NewlyFailing, Regression, Critical))),
        ("k", "f", Some((NewlyFailing, Regression, Critical))),
        ("pppp", "ppfff", Some((NewlyFailing, Regression, Critical))),
        ("p", "k", Some((NewlyFlaky, Unstable, Warning))),
        ("pppp", "pfpp", Some((NewlyFlaky, Unstable, Warning))),
        ("pppppppppppp", "fpfpfpfp", Some((NewlyFlaky, Regression, Critical))),
        ("f", "p", Some((Fixed, Improvement, Info))),
        ("s", "f", Some((NewFailingTest, Regression, Critical))),
        ("pfpp", "f", Some((FailingMore, Inconclusive, Info))),
        ("pppppppppf", "fffff", Some((FailingMore, Regression, Critical))),
        ("f", "f", None),
        ("k", "k", None),
        ("k", "p", None),
        ("f", "s", None),
        ("pfpp", "ppfp", None),
    ] {
        let findings = compared(results(0, base), results(100, new)).findings;
        let found =
            findings.first().map(|(finding, _)| (finding.kind, finding.change, finding.severity));
        assert_eq!(found, expected, "{base} then {new}");
    }
}

#[test]
fn sides_with_no_signal_in_common_are_refused() {
    let side = |runs| Side { label: "x".into(), runs };
    let error = compare(
        &side(profile(1.0)),
        &side(results(0, "p")),
        &Thresholds::default(),
        &Default::default(),
    )
    .unwrap_err();
    assert!(error.help.unwrap().contains("1 profile run, and the other side has none"));
}

proptest::proptest! {
    #[test]
    fn a_functions_change_is_real_well_beyond_sampling_and_never_within_it(
        own in 100..3000_u32, deviations in -1.5..1.5_f64, is_swapped: bool,
    ) {
        let own = f64::from(own);
        let real = |other: f64| {
            let [base, new] = if is_swapped { [other, own] } else { [own, other] }.map(profile);
            let findings = compared(base, new).findings.into_iter().map(|(finding, _)| finding);
            findings.filter(|finding| finding.subject == "f").map(|finding| finding.change)
                .find(|change| matches!(change, Regression | Improvement))
        };
        // Poisson's deviation, for the difference of two counts.
        proptest::prop_assert_eq!(real((own + deviations * (2.0 * own).sqrt()).round()), None);
        proptest::prop_assert_eq!(real(2.0 * own + 500.0), Some(if is_swapped { Improvement } else { Regression }));
    }
}
