//! Scans of a suite whose runners differ.

use serde_json::{Value, json};

use crate::{
    noisy_suite::{BENCHMARKS, Simulation, commit, subjects, with_change},
    workspace::column,
};

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn a_step_far_smaller_than_the_stripes_is_found_with_both_its_adjusted_and_measured_levels() {
    let workspace = Simulation::striped(80).scaled(3..4, 50..80, 1.06).imported();
    let scanned = workspace.json("scan");
    assert_eq!(column(&scanned["findings"], "title"), json!(["B3"]));
    let finding = &scanned["findings"][0];
    assert_eq!(finding["at"]["commit"], commit(50));
    assert!((number(&finding["delta"]) - 6.0).abs() < 1.0, "{finding}");
    assert!(finding["summary"].as_str().unwrap().contains("adjusted for the machines"));
    assert!(finding["history"]["measured"].is_array());

    let spread = |trend: &Value, field: &str| {
        let values = || trend["points"].as_array().unwrap().iter().map(|own| number(&own[field]));
        values().fold(f64::MIN, f64::max) / values().fold(f64::MAX, f64::min)
    };
    let trend = workspace.json("trend B5");
    assert!(spread(&trend, "value") > 1.5 && spread(&trend, "adjusted") < 1.05);
    let counts = workspace.json("trend B5 --metric allocs/op");
    assert!(counts["points"].as_array().unwrap().iter().all(|own| own["adjusted"].is_null()));
}

#[test]
fn a_step_in_a_third_of_the_suite_is_neither_taken_for_the_machine_nor_passed_to_the_others() {
    let scanned = Simulation::striped(80).scaled(0..5, 40..80, 1.1).imported().json("scan");
    let regressions = with_change(&scanned, "regression");
    assert_eq!(subjects(&regressions), ["B0", "B1", "B2", "B3", "B4"]);
    assert!(regressions.iter().all(|own| (number(&own["delta"]) - 10.0).abs() < 2.0), "{scanned}");
    assert_eq!(
        (scanned["findings"].as_array().unwrap().len(), column(&scanned["events"], "section")),
        (5, json!(["attention"]))
    );
}

#[test]
fn a_slowdown_of_everything_is_one_event_that_needs_a_look() {
    let workspace = Simulation::striped(80).scaled(0..BENCHMARKS, 40..80, 1.6).imported();
    let scanned = workspace.line("scan --fail-on critical --format json").exits(1).json();
    let regressions = with_change(&scanned, "regression");
    assert_eq!(regressions.len(), BENCHMARKS + 1);
    assert!(subjects(&regressions).contains(&"all benchmarks".into()));
    for finding in regressions {
        assert_eq!(
            (&finding["at"]["commit"], &finding["confidence"]),
            (&json!(commit(40)), &json!("medium"))
        );
        assert!(finding["next_step"].as_str().unwrap().starts_with("Measure"));
    }
    assert_eq!(column(&scanned["events"], "section"), json!(["attention"]));
    workspace.run(&["trend", "all benchmarks"]).exits(0).says("80 runs");

    workspace.line("rule Benchmark* --min-effect 90").exits(0);
    assert_eq!(workspace.json("scan")["findings"], json!([]));
}

#[test]
fn a_recorded_change_of_machine_is_taken_out_and_hides_no_regression_that_came_with_it() {
    let changed = Simulation::quiet(60)
        .scaled(0..BENCHMARKS, 30..60, 1.2)
        .recorded(|run| if run < 30 { "Old" } else { "New" });
    let scanned = changed.imported().line("scan --fail-on warning --format json").exits(0).json();
    assert_eq!(column(&scanned["findings"], "title"), json!(["all benchmarks"]));
    assert_eq!(column(&scanned["events"], "section"), json!(["machine"]));

    let workspace = changed.scaled(2..3, 30..60, 1.3).imported();
    let scanned = workspace.line("scan --fail-on warning --format json").exits(1).json();
    let id = scanned["events"][0]["findings"][0].as_str().unwrap();
    workspace.line(&format!("notebook new why --finding {id}")).exits(0);
    workspace.line("notebook export why --to why.md").exits(0);
    assert!(workspace.read("why.md").contains("60 runs"));
    assert_eq!(column(&scanned["events"], "section"), json!(["attention", "machine"]));
    let own =
        with_change(&scanned, "regression").into_iter().find(|own| own["title"] == "B2").unwrap();
    assert!((number(&own["delta"]) - 30.0).abs() < 2.0, "{own}");
}

#[test]
fn recorded_machines_that_take_turns_are_taken_out_of_a_lone_benchmark() {
    let is_slow = |run: usize| run * 5 % 7 < 3;
    let mut lone = Simulation::quiet(60)
        .scaled(0..1, 35..60, 1.05)
        .recorded(|run| if is_slow(run) { "Slow" } else { "Fast" });
    for (run, (_, times)) in lone.runs.iter_mut().enumerate() {
        *times = vec![times[0] * if is_slow(run) { 1.4 } else { 1.0 }];
    }
    let workspace = lone.imported();
    workspace.write("driftbook.toml", "[series]\nignore_tags = ['cpu']");
    let findings = workspace.json("scan")["findings"].take();
    assert_eq!(column(&findings, "change"), json!(["regression"]));
    assert_eq!(
        (&findings[0]["at"]["commit"], &findings[0]["history"]["machine_evidence"]),
        (&json!(commit(35)), &Value::Null)
    );
}

#[test]
fn the_return_from_a_dip_or_from_zeros_is_over_and_fails_no_job() {
    let history = Simulation::quiet(60).scaled(0..1, 20..24, 0.01).scaled(1..2, 30..45, 0.0);
    let scanned = history.imported().line("scan --fail-on warning --format json").exits(0).json();
    let returns = with_change(&scanned, "regression");
    assert_eq!(subjects(&returns), ["B0", "B1"]);
    assert!(returns.iter().all(|own| own["history"]["ending"] == "return"));
    assert!(
        column(&scanned["events"], "section").as_array().unwrap().iter().all(|own| own == "over")
    );
}

#[test]
fn a_return_that_goes_past_the_old_level_is_a_regression_from_that_level() {
    let history = Simulation::quiet(60).scaled(0..1, 20..24, 0.01).scaled(0..1, 24..60, 1.15);
    let scanned = history.imported().json("scan");
    let [finding] = with_change(&scanned, "regression")[..] else { panic!("{scanned}") };
    assert!(
        (number(&finding["delta"]) - 15.0).abs() < 1.0 && finding["recovered"] == false,
        "{finding}"
    );
}

#[test]
fn a_short_dip_does_not_make_a_lasting_regression_recovered() {
    let history = Simulation::quiet(70).scaled(0..1, 20..45, 1.3).scaled(0..1, 49..70, 1.3);
    let scanned = history.imported().json("scan");
    let open =
        with_change(&scanned, "regression").into_iter().filter(|own| own["recovered"] == false);
    assert_eq!(Vec::from_iter(open.map(|own| own["at"]["commit"].clone())), [json!(commit(20))]);
}

#[test]
fn a_regression_of_a_benchmark_that_is_no_longer_run_is_over() {
    let slowed = || Simulation::quiet(60).scaled(0..1, 20..60, 1.3);
    let scanned = slowed()
        .scaled(0..1, 40..60, f64::NAN)
        .imported()
        .line("scan --fail-on warning --format json")
        .exits(0)
        .json();
    assert_eq!(column(&scanned["events"], "section"), json!(["over"]));
    slowed().scaled(0..1, 58..60, f64::NAN).imported().line("scan --fail-on warning").exits(1);
}
