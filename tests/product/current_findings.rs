//! Findings follow the runs and the settings by themselves, and decisions follow their changes.

use std::fs;

use serde_json::{Value, json};

use crate::{
    ci_history::nightly,
    mending::store,
    samples::{encode, folded, go, hash, junit, noon},
    scanning::{history, with_history},
    workspace::{Workspace, column},
};

fn decide(workspace: &Workspace, finding: &Value) {
    workspace
        .line(&format!("findings triage {} expected", finding["id"].as_str().unwrap()))
        .exits(0);
}

/// Each finding's id, first commit and state.
fn told(workspace: &Workspace) -> Value {
    let told = |finding: &Value| json!([finding["id"], finding["at"]["commit"], finding["triage"]]);
    workspace.findings().as_array().unwrap().iter().map(told).collect()
}

/// A folder for each of 30 commits, in which a benchmark, a function and a test all get worse on day 20.
pub fn with_three_signals() -> Workspace {
    let workspace = Workspace::new();
    for day in 0..30 {
        let folder = format!("r/2026-05-{:02}-{}", day + 1, hash(day));
        workspace.write(format!("{folder}/bench.txt"), encode(day, 20));
        workspace.write(
            format!("{folder}/cpu.folded"),
            folded(if day < 20 { 1000 } else { 3000 } + 10 * (day as u32 % 7)),
        );
        workspace
            .write(format!("{folder}/junit.xml"), junit(&[("pay", day < 20), ("browse", true)]));
    }
    workspace.line("import r --branch main").exits(0);
    workspace
}

#[test]
fn the_inbox_follows_imports_removals_and_rules_without_a_scan() {
    let workspace = with_history(15);
    assert_eq!(workspace.findings(), json!([]));
    workspace.write("history.csv", history(30));
    workspace.line("import history.csv").exits(0);
    assert_eq!(workspace.value("SELECT count(*) FROM findings"), 2);
    let before = told(&workspace);

    workspace.line("runs rm c3").exits(0).says("Removed 2 runs and 0 findings");
    assert_eq!(told(&workspace), before);
    for (rule, findings) in [("--min-effect 50 --critical-effect 60", 0), ("--min-effect 5", 2)] {
        workspace.line(&format!("rule parse {rule}")).exits(0);
        assert_eq!(workspace.findings().as_array().unwrap().len(), findings);
    }
    let slow: Vec<_> = (20..30).map(|day| format!("c{day}")).collect();
    workspace
        .line(&format!("runs rm {}", slow.join(" ")))
        .exits(0)
        .says("Removed 20 runs and 2 findings");
}

#[test]
fn a_decision_follows_its_change_when_the_first_run_goes_here_and_for_a_colleague() {
    let workspace = with_three_signals();
    let findings = workspace.findings();
    assert_eq!(column(&findings, "signal").as_array().unwrap().len(), 3, "{findings}");
    findings.as_array().unwrap().iter().for_each(|finding| decide(&workspace, finding));
    let expected: Value = findings
        .as_array()
        .unwrap()
        .iter()
        .map(|own| json!([own["id"], hash(21), "expected"]))
        .collect();

    let removal = format!("runs rm {}", hash(20));
    workspace.line(&removal).exits(0);
    assert_eq!(told(&workspace), expected);
    fs::remove_file(store(&workspace)).unwrap();
    assert_eq!(told(&workspace), expected);

    // The colleague never had the run, and has searched before the decisions arrive.
    let colleague = with_three_signals();
    colleague.line(&removal).exits(0);
    colleague.line("scan --fail-on warning").exits(1);
    workspace.decisions().iter().for_each(|(name, text)| _ = colleague.write(name, text));
    assert_eq!(told(&colleague), expected);
    colleague.line("scan --fail-on warning").exits(0);
}

#[test]
fn a_mended_report_leaves_the_inbox_alone_and_removed_failures_take_their_finding_along() {
    let workspace = with_three_signals();
    let import = format!("import job --branch main --commit {} --time {}", hash(30), noon(37));
    workspace.write("job/a.xml", junit(&[("pay", false)]));
    workspace.write("job/b.xml", "<testsuite><testcase name=");
    workspace.line(&import).exits(2);
    let before = told(&workspace);
    workspace.write("job/b.xml", junit(&[("browse", true)]));
    workspace.line(&import).exits(0).says("Replaced an earlier version: 1 run");
    assert_eq!(told(&workspace), before);

    let later: Vec<_> = (21..=30).map(hash).collect();
    workspace.line(&format!("runs rm {}", later.join(" "))).exits(0);
    assert_eq!(workspace.json("findings --signal test")["findings"], json!([]));
}

#[test]
fn a_finding_that_has_aged_out_of_the_windows_outlives_the_store() {
    let workspace = Workspace::new();
    let import = |days| {
        nightly("aws", days, 38)
            .iter()
            .for_each(|(name, text)| _ = workspace.write(format!("ci/{name}"), text));
        workspace.line("import ci").exits(0);
        column(&workspace.findings(), "id")
    };
    let first = import(10..38);
    assert_ne!(first, json!([]));
    let later = import(38..110);
    assert_eq!(later, first);
    fs::remove_file(store(&workspace)).unwrap();
    assert_eq!(column(&workspace.findings(), "id"), later);
}

#[test]
fn a_saved_comparison_follows_its_runs_and_keeps_its_decision() {
    let workspace = Workspace::new();
    for (name, nanoseconds) in [("old/1", 100.0), ("old/2", 101.0), ("new/1", 130.0)] {
        workspace.write(name, go(&[("Sort", nanoseconds)]));
    }
    workspace.line("compare old new --save").exits(0);
    let saved = workspace.findings()[0].take();
    decide(&workspace, &saved);
    let id = |source: &str| {
        workspace.value(&format!("SELECT run_id FROM runs JOIN benchmark_samples USING (run_id) WHERE value = {source}e-9"))
    };
    workspace.line(&format!("runs rm {}", id("101").as_str().unwrap())).exits(0);
    let now = workspace.findings()[0].take();
    assert_eq!(
        (&now["id"], &now["triage"], &now["delta_text"]),
        (&saved["id"], &json!("expected"), &json!("+30.0%"))
    );
    assert_ne!(saved["delta_text"], now["delta_text"]);

    workspace
        .line(&format!("runs rm {}", id("100").as_str().unwrap()))
        .exits(0)
        .says("and 1 finding");
    workspace.line("undo").exits(0);
    assert_eq!(workspace.findings()[0], now);
}

#[test]
fn a_run_on_another_host_changes_no_id() {
    for is_recorded in [true, false] {
        let workspace = Workspace::new();
        let import = |days: std::ops::Range<usize>, host: &str| {
            for day in days {
                let time = if day < 10 { 100.0 } else { 130.0 } + (day * 7 % 11) as f64 / 10.0;
                let context = if is_recorded { json!({"host_name": host}) } else { json!({}) };
                let file = json!({"context": context, "benchmarks": [{"name": "BM_Sum", "real_time": time}]});
                workspace.write(
                    format!("{host}/2026-05-{:02}-{}.json", day + 1, hash(day)),
                    file.to_string(),
                );
            }
            let tag = if is_recorded { String::new() } else { format!(" --tag host={host}") };
            workspace.line(&format!("import {host} --branch main{tag}")).exits(0);
        };
        import(0..20, "first");
        decide(&workspace, &workspace.findings()[0]);
        let before = told(&workspace);
        import(20..24, "second");
        assert_eq!(told(&workspace), before);
        let notes = workspace.line("scan --fail-on warning").exits(0).err;
        assert_eq!(
            notes.contains(r#"[series] hosts = ["first", "second"]"#),
            is_recorded,
            "{notes}"
        );
    }
}

#[test]
fn the_settings_say_which_hosts_and_tags_divide_series() {
    let workspace = Workspace::new();
    for day in 0..12 {
        let host = ["a", "b"][day % 2];
        let file = json!({"context": {"host_name": host}, "benchmarks": [{"name": "BM_Sum", "real_time": 100.5 + day as f64}]});
        workspace.write("r.json", file.to_string());
        workspace.line(&format!("import r.json --time {} --tag runner=r{day}", noon(day))).exits(0);
    }
    workspace.line("scan").says(r#"ignore_tags = ["runner"]"#);
    for (settings, runs) in [("", json!([12])), ("hosts = ['a', 'b']", json!([6, 6]))] {
        workspace
            .write("driftbook.toml", format!("[series]\nignore_tags = ['runner']\n{settings}"));
        assert_eq!(column(&workspace.json("trend"), "runs"), runs);
    }
}

#[test]
#[cfg(unix)]
fn an_inbox_that_cannot_be_brought_up_to_date_says_so() {
    let workspace = with_history(30);
    let listed = workspace
        .with_little_room(1, "findings --format json")
        .exits(0)
        .says("These findings may be out of date")
        .json();
    assert!(listed["notes"][0].as_str().unwrap().contains("File too large"), "{listed}");
    assert_eq!(workspace.json("findings")["notes"], json!([]));
}

#[test]
fn two_people_who_decide_on_different_findings_do_not_conflict_in_git() {
    let workspace = with_history(30);
    let findings = workspace.findings();
    workspace.git(&["init", "--initial-branch=main"]);
    let commit = || {
        workspace.git(&["add", "--all"]);
        workspace.git(&["commit", "--message", "Decide"]);
    };
    commit();
    for (branch, finding) in [("one", &findings[0]), ("other", &findings[1])] {
        workspace.git(&["checkout", "-b", branch, "main"]);
        decide(&workspace, finding);
        commit();
    }
    workspace.git(&["merge", "one", "--message", "Merge"]);
    assert_eq!(column(&workspace.findings(), "triage"), json!(["expected", "expected"]));
}

#[test]
fn a_decision_follows_runs_that_are_amended_into_another_series() {
    let workspace = Workspace::new();
    workspace.write("history.csv", history(30));
    workspace.line("import history.csv").exits(0);
    decide(&workspace, &workspace.findings()[0]);
    let decided = || workspace.sql("SELECT id FROM findings WHERE triage = 'expected'");
    let before = decided();
    assert_eq!(before.as_array().unwrap().len(), 1);
    workspace.line("import history.csv --branch trunk").exits(0).says("Metadata updated");
    assert_eq!(decided(), before);
}
