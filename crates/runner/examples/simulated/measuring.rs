//! `measure` on the simulated machine: a warm-up, and then random pairs until its rule is satisfied.

use driftbook_analysis::{
    Thresholds,
    paired::{MAX_PAIRS, Sequence, Verdict, log_ratio},
};
use driftbook_runner::simulation::NoisyMachine;

const TRIALS: u64 = 1000;

/// In percent of the trials, and the mean number of executions.
struct Score {
    failed: f64,
    unsettled: f64,
    executions: f64,
}

/// Whether a gate would fail, whether every benchmark was settled, and the executions. The first benchmark changes.
fn trial(seed: u64, slowdown: f64, benchmarks: usize) -> (bool, bool, usize) {
    let Thresholds { min_effect, alpha, .. } = Thresholds::default();
    let mut order = fastrand::Rng::with_seed(!seed);
    let mut all = Vec::from_iter(
        (0..benchmarks as u64).map(|own| (NoisyMachine::new(seed + own * TRIALS), Vec::new())),
    );
    loop {
        let (first, mut fails, mut is_settled) = (usize::from(order.bool()), false, true);
        for (index, (machine, log_ratios)) in all.iter_mut().enumerate() {
            let mut times = [1.0, if index == 0 { 1.0 + slowdown / 100.0 } else { 1.0 }];
            if log_ratios.is_empty() {
                times.iter().for_each(|cost| _ = machine.run(*cost));
            }
            for side in [first, 1 - first] {
                times[side] = machine.run(times[side]);
            }
            log_ratios.push(log_ratio(times[0], times[1]));
            let sequence = Sequence { log_ratios, min_effect, alpha: alpha / benchmarks as f64 };
            let verdict = sequence.verdict();
            fails |= matches!(verdict, Verdict::Changed { .. }) && sequence.estimate() > 0.0;
            is_settled &= verdict.is_final();
        }
        if is_settled || all[0].1.len() == MAX_PAIRS {
            return (fails, is_settled, all[0].0.executions);
        }
    }
}

fn score(slowdown: f64, benchmarks: usize, trials: u64) -> Score {
    let all: Vec<_> = (0..trials).map(|seed| trial(seed, slowdown, benchmarks)).collect();
    let mean = |of: fn(&(bool, bool, usize)) -> usize| {
        all.iter().map(of).sum::<usize>() as f64 / trials as f64
    };
    Score {
        failed: 100.0 * mean(|own| own.0.into()),
        unsettled: 100.0 * mean(|own| (!own.1).into()),
        executions: mean(|own| own.2),
    }
}

pub fn print() {
    println!("| `measure`, simulated | Fails the gate | Not settled | Mean executions |");
    println!("| --- | --: | --: | --: |");
    for (name, slowdown, benchmarks) in [
        ("no change", 0.0, 1),
        ("3% slower", 3.0, 1),
        ("5% slower", 5.0, 1),
        ("10% slower", 10.0, 1),
        ("no change in 20 benchmarks", 0.0, 20),
        ("one of 20 benchmarks 5% slower", 5.0, 20),
    ] {
        let Score { failed, unsettled, executions } =
            score(slowdown, benchmarks, TRIALS / benchmarks as u64);
        println!("| {name} | {failed:.1}% | {unsettled:.1}% | {executions:.0} |");
    }
}

#[test]
fn measuring_catches_95_in_100_slowdowns_of_5_percent() {
    let caught = score(5.0, 1, TRIALS).failed;
    assert!(caught >= 95.0, "{caught}");
}

#[test]
fn measuring_fails_at_most_5_in_100_equal_pairs_of_one_benchmark_or_several() {
    for (benchmarks, trials) in [(1, 300), (5, 40)] {
        let Score { failed, unsettled, .. } = score(0.0, benchmarks, trials);
        assert!(failed <= 5.0 && unsettled <= 10.0, "{benchmarks}: {failed}, {unsettled}");
    }
}
