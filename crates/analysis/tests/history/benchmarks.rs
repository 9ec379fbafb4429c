use std::collections::HashSet;

use driftbook_analysis::{
    Earlier, EarlierFindings, Rules, Thresholds,
    history::{History, ScanConfig, Suite, SuiteRuns, scan},
};
use driftbook_model::{
    Benchmark, Change::*, Confidence, Finding, FindingKind::*, Measure, Severity, Tags,
};
use fastrand::Rng;
use proptest::prelude::*;

fn scanned_knowing(values: &[f64], earlier: &[Earlier]) -> Vec<Finding> {
    let runs: Vec<_> = (0..values.len()).map(|day| crate::run(day, day, &[])).collect();
    let measure = Measure {
        benchmark: Benchmark { scope: String::new(), name: "a".into() },
        metric: "time".into(),
        unit: "s".into(),
    };
    let history = History {
        measure: &measure,
        place: &Tags::new(),
        variant: Tags::new(),
        higher_is_better: Some(false),
        runs: runs.iter().collect(),
        values: values.into(),
    };
    let config = ScanConfig { thresholds: &Thresholds::default(), rules: &Rules::default() };
    let own = SuiteRuns {
        place: history.place,
        variant: Tags::new(),
        runs: history.runs.clone(),
        is_retired: false,
    };
    let suite = Suite::fit(own, &[&history], config);
    let mut findings = scan(&[history], &suite, config);
    earlier.iter().cloned().collect::<EarlierFindings>().pass_on_ids(&mut findings);
    findings.into_iter().map(|(finding, _)| finding).collect()
}

fn scanned(values: &[f64]) -> Vec<Finding> {
    scanned_knowing(values, &[])
}

fn position(finding: &Finding) -> usize {
    finding.at.run_id.0[1..].parse().unwrap()
}

fn normal(rng: &mut Rng) -> f64 {
    (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (std::f64::consts::TAU * rng.f64()).cos()
}

/// So many runs at each level, with this much noise.
fn levels(parts: &[(usize, f64, f64)]) -> Vec<f64> {
    let mut rng = Rng::with_seed(1);
    parts
        .iter()
        .flat_map(|(runs, level, noise)| vec![(*level, *noise); *runs])
        .map(|(level, noise)| level + noise * normal(&mut rng))
        .collect()
}

#[test]
fn steps_are_found_under_every_kind_of_noise_and_quiet_histories_stay_quiet() {
    let (mut rng, mut planted, mut found, mut right, mut alarms) =
        (Rng::with_seed(2026), 0, 0, 0, 0);
    for index in 0..600 {
        let (kind, deviation) = (index / 2 % 7, 0.005 + 0.045 * rng.f64());
        let steps: Vec<_> = (0..index % 2 * rng.usize(1..=3))
            .map(|third| 25 + 90 * third + rng.usize(0..65))
            .collect();
        let (mut level, mut carried) = (0.0, 0.0);
        let value = |run: usize| {
            if steps.contains(&run) {
                level += (deviation * (2.0 + 6.0 * rng.f64())).max(0.031)
                    * if rng.bool() { 1.0 } else { -1.0 };
            }
            let draw = normal(&mut rng);
            carried = 0.5 * carried + 0.866 * draw;
            let noise = [
                draw,
                draw + if rng.f64() < 0.03 { 12.0 } else { 0.0 },
                -rng.f64().ln() - 1.0,
                (draw + if rng.f64() < 0.3 { 5.0 } else { 0.0 }) / 2.5,
                carried,
                draw,
                0.0,
            ][kind];
            let value = (level + deviation * noise).exp();
            if kind == 5 { (value / (1.5 * deviation)).round() } else { value }
        };
        let mut findings = scanned(&(0..300).map(value).collect::<Vec<_>>());
        findings.retain(|finding| finding.change != Inconclusive);
        right += steps
            .iter()
            .filter(|step| {
                findings
                    .iter()
                    .any(|finding| finding.kind == Step && position(finding).abs_diff(**step) <= 2)
            })
            .count();
        (planted, found) = (planted + steps.len(), found + findings.len());
        alarms += usize::from(steps.is_empty() && !findings.is_empty());
    }
    let f1 = 2.0 * right as f64 / (planted + found) as f64;
    assert!(f1 >= 0.98 && alarms <= 3, "F1 {f1}, and {alarms} alarms in 300");
}

#[test]
fn an_unusual_newest_run_is_inconclusive_until_later_runs_confirm_it_under_the_same_id() {
    let values = levels(&[(40, 100.0, 1.0), (20, 130.0, 1.0)]);
    let first = scanned(&values[..41]).remove(0);
    for (runs, change) in
        [(41, Inconclusive), (42, Inconclusive), (43, Regression), (60, Regression)]
    {
        let [finding] = scanned(&values[..runs]).try_into().unwrap();
        assert_eq!(
            (finding.change, &finding.id, position(&finding)),
            (change, &first.id, 40),
            "{runs} runs"
        );
    }
    let [step] = scanned(&values).try_into().unwrap();
    let (range, (low, high)) = (step.at.range.unwrap(), step.interval.unwrap());
    assert_eq!(
        (range.from.as_str(), range.to.as_str(), step.severity),
        ("c39", "c40", Severity::Critical)
    );
    assert!(27.0 < low && low < 30.0 && 30.0 < high && high < 33.0, "{low} to {high}");
    assert_eq!(scanned(&levels(&[(40, 100.0, 1.0), (1, 130.0, 0.0), (2, 100.0, 1.0)])), []);
}

#[test]
fn a_known_id_is_kept_when_the_step_moves_by_a_run() {
    let [early, late] = [40, 41].map(|runs| levels(&[(runs, 100.0, 1.0), (60 - runs, 130.0, 1.0)]));
    let id = scanned(&early).remove(0).id;
    assert_ne!(scanned(&late)[0].id, id);
    assert_eq!(
        scanned_knowing(
            &late,
            &[Earlier { id: id.clone(), change: None, start: None, is_decided: true }]
        )[0]
        .id,
        id
    );
}

#[test]
fn a_decision_goes_to_the_same_change_nearby_and_to_no_other() {
    let values = levels(&[(40, 100.0, 1.0), (30, 130.0, 1.0), (30, 170.0, 1.0), (30, 120.0, 1.0)]);
    let own = scanned(&values);
    let decision = |id: &str, like: &Finding, day: usize| Earlier {
        id: id.into(),
        change: Some((like.change_key(), crate::run(0, day, &[]).time())),
        start: None,
        is_decided: true,
    };
    let stored = Earlier { id: own[0].id.clone(), change: None, start: None, is_decided: false };
    let earlier = [
        stored,
        decision("near", &own[0], 42),
        decision("far", &own[0], 55),
        decision("opposite", &own[2], 70),
    ];
    let ids: Vec<_> =
        scanned_knowing(&values, &earlier).into_iter().map(|finding| finding.id).collect();
    assert_eq!(ids, ["near", &own[1].id, &own[2].id]);
}

#[test]
fn a_step_that_was_undone_says_so_and_fails_no_gate() {
    let [up, down] = scanned(&levels(&[(40, 100.0, 1.0), (10, 130.0, 1.0), (20, 100.0, 1.0)]))
        .try_into()
        .unwrap();
    assert!(
        up.recovered
            && up.summary.ends_with("It was undone at c50.")
            && !up.is_regression_of(Severity::Warning)
    );
    assert!(
        down.change == Improvement
            && !down.recovered
            && down.evidence.iter().any(|one| one.detail.contains("undoes the change at c40"))
    );
}

#[test]
fn drift_and_a_rise_in_noise_are_findings_of_their_own() {
    let drifting: Vec<_> = (0..)
        .zip(levels(&[(200, 100.0, 1.0)]))
        .map(|(run, value)| value + f64::from(run) / 10.0)
        .collect();
    let [drift] = scanned(&drifting).try_into().unwrap();
    assert!(
        (drift.kind, drift.change) == (Drift, Regression)
            && (17.0..23.0).contains(&drift.delta.unwrap()),
        "{drift:?}"
    );
    let mut findings = scanned(&levels(&[(100, 100.0, 1.0), (60, 100.0, 6.0)]));
    findings.retain(|finding| finding.change != Inconclusive);
    let [noisier] = findings.try_into().unwrap();
    assert!(
        (noisier.kind, noisier.change) == (NoiseRise, Unstable)
            && position(&noisier).abs_diff(100) < 6,
        "{noisier:?}"
    );
}

#[test]
fn a_step_under_the_minimum_effect_counts_only_once_such_steps_add_up_to_it() {
    assert_eq!(scanned(&levels(&[(20, 100.0, 0.0), (20, 101.5, 0.0)])), []);
    let [second] = scanned(&levels(&[(20, 100.0, 0.0), (20, 101.5, 0.0), (20, 103.0, 0.0)]))
        .try_into()
        .unwrap();
    assert_eq!((position(&second), second.severity), (40, Severity::Info));
}

fn says(finding: &Finding, text: &str) -> bool {
    finding.evidence.iter().any(|one| one.detail.contains(text))
}

#[test]
fn a_step_is_weakened_when_the_newest_runs_are_back() {
    let step = scanned(&levels(&[(30, 100.0, 1.0), (28, 150.0, 1.0), (2, 100.0, 1.0)])).remove(0);
    assert!(says(&step, "level for 28 runs") && says(&step, "newest 2 runs, from c58"), "{step:?}");
    assert_eq!((step.confidence, step.recovered), (Confidence::Medium, false));
}

#[test]
fn one_tick_of_a_coarse_timer_is_doubted() {
    let [tick] = scanned(&levels(&[(20, 4e-9, 0.0), (20, 3e-9, 0.0)])).try_into().unwrap();
    let (low, high) = tick.interval.unwrap();
    assert!(says(&tick, "multiple of 1 ns") && tick.confidence == Confidence::Medium, "{tick:?}");
    // From 4.5 to 2.5, and from 3.5 to 3.5.
    assert!((low + 44.44).abs() < 0.01 && high.abs() < 0.01, "{low} to {high}");
    let [ticks] = scanned(&levels(&[(20, 10e-9, 0.0), (20, 13e-9, 0.0)])).try_into().unwrap();
    assert_eq!(ticks.confidence, Confidence::High);
}

#[test]
fn negative_levels_are_compared_by_their_difference() {
    let [step] = scanned(&levels(&[(20, -10.0, 0.0), (20, 10.0, 0.0)])).try_into().unwrap();
    assert!(says(&step, "is 20 s above their p50 of -10 s"), "{step:?}");
}

#[test]
fn a_far_larger_step_the_other_way_is_no_undoing() {
    let values = levels(&[(30, 100.0, 0.5), (30, 106.0, 0.5), (30, 40.0, 0.2)]);
    let [up, down] = scanned(&values).try_into().unwrap();
    assert!(up.recovered && up.summary.contains("outweighed") && !says(&down, "undoes"));
}

#[test]
fn a_drift_compares_its_two_ends() {
    let values: Vec<_> = (0..60).map(|run| 100.0 * 1.004_f64.powi(run)).collect();
    assert_eq!(scanned(&values)[0].compared, "c0 → c59");
}

proptest! {
    #[test]
    fn any_history_gives_findings_with_ids_of_their_own_and_finite_numbers(
        parts in prop::collection::vec((1..40_usize, prop::sample::select(vec![0.0, 1.0, 1.03, -5.0, 1e-300, 1e300]), prop::sample::select(vec![0.0, 0.01, 2.0])), 1..6),
    ) {
        let findings = scanned(&levels(&parts));
        prop_assert_eq!(findings.iter().map(|finding| &finding.id).collect::<HashSet<_>>().len(), findings.len());
        prop_assert!(findings.iter().flat_map(|finding| [finding.before, finding.after, finding.delta]).flatten().all(f64::is_finite));
    }
}
