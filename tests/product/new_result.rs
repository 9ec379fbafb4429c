//! A pull request's runs against a history with noise.

use serde_json::Value;

use crate::{
    noisy_suite::{BENCHMARKS, Simulation, report, subjects, with_change},
    workspace::Workspace,
};

fn judged(workspace: &Workspace, cpu: Option<&str>, runs: &[Vec<f64>]) -> Value {
    let _ = std::fs::remove_dir_all(workspace.root().join("pr"));
    for (rerun, times) in runs.iter().enumerate() {
        workspace.write(format!("pr/{rerun}.txt"), report(cpu, times));
    }
    workspace.json("compare pr --history main --all")
}

fn regressions(workspace: &Workspace, runs: &[Vec<f64>]) -> Vec<String> {
    subjects(&with_change(&judged(workspace, None, runs), "regression"))
}

fn slowed(mut times: Vec<f64>, benchmarks: std::ops::Range<usize>, factor: f64) -> Vec<f64> {
    times[benchmarks].iter_mut().for_each(|time| *time *= factor);
    times
}

#[test]
fn a_slow_runner_passes_and_a_small_regression_on_a_fast_one_does_not() {
    let mut history = Simulation::striped(60);
    let workspace = history.imported();
    assert_eq!(regressions(&workspace, &[history.run(Some(1.25))]), [""; 0]);
    assert_eq!(regressions(&workspace, &[slowed(history.run(Some(0.8)), 4..5, 1.08)]), ["B4"]);
    assert_eq!(
        regressions(&workspace, &[slowed(history.run(Some(1.0)), 0..4, 1.15)]),
        ["B0", "B1", "B2", "B3"]
    );
}

#[test]
fn a_slowdown_of_everything_fails_unless_the_run_records_a_new_machine() {
    let mut history = Simulation::quiet(40).recorded(|_| "Old");
    let (workspace, slow) = (history.imported(), [slowed(history.run(None), 0..BENCHMARKS, 1.25)]);
    assert_eq!(
        with_change(&judged(&workspace, Some("Old"), &slow), "regression").len(),
        BENCHMARKS + 1
    );
    workspace.write("driftbook.toml", "[series]\nignore_tags = ['cpu']");
    let elsewhere = judged(&workspace, Some("New"), &[slowed(slow[0].clone(), 2..3, 2.0)]);
    assert_eq!(subjects(&with_change(&elsewhere, "regression")), ["B2"]);
}

#[test]
fn a_rerun_clears_a_spike_and_confirms_a_regression() {
    let mut history = Simulation::quiet(40);
    let workspace = history.imported();
    let [spiked, normal, slow] =
        [1.6, 1.0, 1.1].map(|factor| slowed(history.run(None), 0..1, factor));
    assert_eq!(regressions(&workspace, std::slice::from_ref(&spiked)), ["B0"]);

    let cleared = judged(&workspace, None, &[spiked.clone(), normal]);
    assert_eq!(with_change(&cleared, "regression").len(), 0);
    assert_eq!(with_change(&cleared, "noise")[0]["verdict"], "A rerun measured it as normal.");

    let confirmed = judged(&workspace, None, &[spiked, slow]);
    let finding = with_change(&confirmed, "regression")[0];
    assert!((finding["delta"].as_f64().unwrap() - 10.0).abs() < 2.0, "{finding}");
}

#[test]
fn what_the_newest_run_of_main_already_had_is_not_the_pull_requests() {
    let mut history = Simulation::quiet(40).scaled(0..1, 39..40, 1.3);
    let workspace = history.imported();
    let inherited = judged(&workspace, None, &[slowed(history.run(None), 0..1, 1.3)]);
    assert_eq!(with_change(&inherited, "regression").len(), 0);
    assert!(inherited["notes"].to_string().contains("not counted against this change"));

    let worse = judged(&workspace, None, &[slowed(history.run(None), 0..1, 1.3 * 1.2)]);
    let finding = with_change(&worse, "regression")[0];
    assert!((finding["delta"].as_f64().unwrap() - 20.0).abs() < 3.0, "{finding}");
}

#[test]
fn an_old_spike_does_not_blind_a_quiet_machine_and_many_make_one_run_inconclusive() {
    for (spikes, change) in [(&[12, 30][..], "regression"), (&[5, 12, 18, 25, 33], "inconclusive")]
    {
        let spiked = |history: Simulation, run: &usize| history.scaled(0..1, *run..run + 1, 1.5);
        let mut history = spikes.iter().fold(Simulation::quiet(45), spiked);
        let report = judged(&history.imported(), None, &[slowed(history.run(None), 0..1, 1.3)]);
        assert_eq!(subjects(&with_change(&report, change)), ["B0"]);
    }
}

#[test]
fn a_pass_says_what_size_it_could_have_shown_and_that_size_is_then_shown() {
    let mut history = Simulation::striped(60);
    let (workspace, run) = (history.imported(), history.run(None));
    let passed = judged(&workspace, None, std::slice::from_ref(&run));
    assert!(passed["notes"].to_string().contains("could have shown a regression of"), "{passed}");
    let size = passed["detectable"]["most"].as_f64().unwrap();
    assert!((2.0..8.0).contains(&size), "{size}");
    assert_eq!(regressions(&workspace, &[slowed(run, 6..7, 1.0 + 1.3 * size / 100.0)]), ["B6"]);
}
