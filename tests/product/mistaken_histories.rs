//! Histories that would mislead if they were taken as they come.

use serde_json::json;

use crate::{
    samples::go,
    scanning::{history, with_history},
    workspace::{Workspace, column},
};

fn wobble(run: usize) -> f64 {
    1.0 + (run * 7 % 11) as f64 / 1000.0
}

/// A file for each commit, `a_day` of them under each date.
fn with_results(commits: usize, a_day: usize, text: impl Fn(usize) -> String) -> Workspace {
    let workspace = Workspace::new();
    for commit in 0..commits {
        let day = commit / a_day;
        let (month, day) = (1 + day / 28, 1 + day % 28);
        workspace.write(format!("r/2026-{month:02}-{day:02}-abcd{commit:03}/b.txt"), text(commit));
    }
    workspace.line("import r --branch main").exits(0);
    workspace
}

fn parse(nanoseconds: f64) -> String {
    go(&[("Parse", nanoseconds)])
}

#[test]
fn a_result_is_no_part_of_its_own_history() {
    let workspace = with_results(30, 1, |run| parse(1000.0 * wobble(run)));
    workspace.write("new.txt", parse(1500.0));
    workspace.line("import new.txt --commit abcdef1 --branch main").exits(0);
    workspace.line("compare new.txt --history main --fail-on warning").exits(1);
}

#[test]
fn a_drift_is_not_taken_for_noise() {
    let workspace = with_results(100, 1, |run| parse((1000 + 2 * run) as f64 * wobble(run)));
    for (nanoseconds, status) in [(1280.0, 1), (1210.0, 0)] {
        workspace.write("new.txt", parse(nanoseconds));
        workspace.line("compare new.txt --history main --fail-on warning").exits(status);
    }
}

#[test]
fn a_result_from_another_machine_says_so() {
    let workspace =
        with_results(10, 1, |run| format!("cpu: Xeon\n{}", parse(1000.0 * wobble(run))));
    workspace.write("new.txt", format!("cpu: EPYC\n{}", parse(1500.0)));
    let compare = "compare new.txt --history main --fail-on warning";
    workspace.line(compare).exits(2).says("has cpu=EPYC").says("--tag 'cpu=Xeon'");
    workspace.line(&format!("{compare} --tag cpu=Xeon")).exits(1);
}

#[test]
fn commits_that_have_only_their_day_are_in_a_range_together() {
    let workspace =
        with_results(40, 4, |run| parse(if run < 22 { 1000.0 } else { 1300.0 } * wobble(run)));
    let scanned = workspace.line("scan --format json").says("within their day is unknown").json();
    assert_eq!(scanned["findings"][0]["at"]["range"], json!({"from": "abcd019", "to": "abcd024"}));
}

#[test]
fn two_machines_in_one_series_are_pointed_out() {
    let workspace = Workspace::new();
    workspace.write("history.csv", history(30));
    workspace.line("import history.csv --column machine=tag --label one").exits(0);
    assert!(!workspace.line("scan").err.contains("far apart"));
    for (machine, level) in [("linux", 1000.0), ("macos", 3000.0)] {
        for day in 1..9 {
            let name = format!("r/2026-01-0{day}-abcdef{day}/{machine}.txt");
            workspace.write(name, parse(level * wobble(day)));
        }
    }
    workspace.line("import r").exits(0);
    workspace.line("scan").says("far apart in 1 series, such as BenchmarkParse");
}

#[test]
fn namesakes_in_a_published_history_are_pointed_out() {
    let workspace = Workspace::new();
    for (second, is_warned) in [(11, false), (1000, true)] {
        let benches =
            [10, second].map(|value| json!({"name": "New", "value": value, "unit": "ns/op"}));
        let entry =
            json!({"date": 1_777_000_000_000_u64 + second, "tool": "go", "benches": benches});
        let data = json!({"lastUpdate": 1, "entries": {"suite": [entry]}});
        workspace.write("data.js", format!("window.BENCHMARK_DATA = {data}"));
        assert_eq!(workspace.line("import data.js").exits(0).err.contains("far apart"), is_warned);
    }
}

#[test]
fn a_column_of_settings_is_no_measurement_and_a_rate_is_better_when_higher() {
    let workspace = Workspace::new();
    let row = |run: usize| {
        let value = if run < 40 { 100.0 } else { 50.0 } * wobble(run);
        format!("c{},{},{value},{value},{value}\n", run / 2, [1, 16][run % 2])
    };
    let rows: String = (0..60).map(row).collect();
    workspace
        .write("t.csv", format!("commit,threads,net (Mbps),ops_per_sec,p99 at 100 rps\n{rows}"));
    workspace.line("import t.csv").exits(2).says("--column threads=tag");
    workspace.line("import t.csv --column threads=tag").exits(0);
    let findings = &workspace.json("scan --tag threads=16")["findings"];
    let [subjects, changes] = ["subject", "change"].map(|key| column(findings, key));
    assert_eq!(changes, json!(["regression", "regression", "improvement"]));
    assert_eq!(subjects[2], "p99 at 100 rps");
}

#[test]
fn two_versions_of_java_are_two_series() {
    let workspace = Workspace::new();
    for version in ["1.8.0_392", "21.0.1"] {
        let metric = json!({"score": 1.0, "scoreUnit": "ops/s"});
        let result = json!({"benchmark": "a", "mode": "thrpt", "jdkVersion": version, "primaryMetric": metric});
        workspace.write(format!("r/{version}.json"), json!([result]).to_string());
    }
    workspace.line("import r").exits(0);
    let versions = workspace.sql("SELECT tags['jdk'] AS jdk FROM runs ORDER BY jdk");
    assert_eq!(column(&versions, "jdk"), json!(["21", "8"]));
}

#[test]
fn a_scan_says_what_it_takes_out_of_the_inbox() {
    let workspace = with_history(30);
    assert!(!workspace.line("scan").err.contains("Taken out"));
    workspace.line("scan --min-effect 70 --critical-effect 80").says("the same again: 2 findings");
}
