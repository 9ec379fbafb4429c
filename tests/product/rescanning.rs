//! Daily use adds a little to a lot, so work that is already done is not done again.

use std::sync::{Arc, Mutex};

use driftbook_workbench::{ScanRequest, Work, Workbench};
use serde_json::{Value, json};

use crate::{
    current_findings::with_three_signals,
    samples::{encode, hash, noon},
    workspace::{Workspace, column},
};

const SEARCHES: [&str; 3] =
    ["Scanning benchmarks", "Following functions across commits", "Reading test results"];

/// Whether it searched the benchmarks, the profiles and the tests, and its answer.
fn scan(workspace: &Workspace) -> ([bool; 3], Value) {
    let said = Arc::new(Mutex::new(Vec::new()));
    let heard = said.clone();
    let work = Work::new(move |progress| heard.lock().unwrap().push(progress.activity));
    let workbench = Workbench::open(Some(&workspace.root())).unwrap();
    let scanned = workbench.scan(&ScanRequest::default(), &work).unwrap();
    let said = said.lock().unwrap();
    (SEARCHES.map(|own| said.iter().any(|activity| activity == own)), json!(scanned))
}

#[test]
fn only_a_signal_with_something_new_is_searched_and_the_answer_is_that_of_a_full_scan() {
    let workspace = with_three_signals();
    let (searched, first) = scan(&workspace);
    assert_eq!((searched, first["findings"].as_array().unwrap().len()), ([true; 3], 3));
    workspace.line("import r --branch main").exits(0).says("Imported 0 runs");
    assert_eq!(scan(&workspace), ([false; 3], first));

    workspace.write("new.txt", encode(30, 20));
    let import = format!("import new.txt --branch main --commit {} --time {}", hash(30), noon(37));
    workspace.line(&import).exits(0);
    let (searched, second) = scan(&workspace);
    assert_eq!(searched, [true, false, false]);

    // Each of these leaves other findings or notes than a plain scan would.
    for line in ["scan --min-effect 50 --critical-effect 60", "scan --since 2026-05-28"] {
        workspace.line(line).exits(0);
        assert_eq!(scan(&workspace), ([true; 3], second.clone()), "after {line}");
    }
    workspace.line("rule * --mute").exits(0);
    assert!(scan(&workspace).1["notes"].to_string().contains("Muted by a rule"));
    assert!(scan(&workspace).1["notes"].to_string().contains("Muted by a rule"));
}

#[test]
fn a_scan_that_searches_nothing_still_follows_decisions() {
    let workspace = with_three_signals();
    let findings = workspace.findings();
    assert_eq!(scan(&workspace).0, [false; 3], "the inbox has just searched");
    workspace.line("scan --fail-on warning").exits(1);
    for id in column(&findings, "id").as_array().unwrap() {
        workspace.line(&format!("findings triage {} expected", id.as_str().unwrap())).exits(0);
    }
    for _ in 0..2 {
        workspace.line("scan --fail-on warning").exits(0);
    }
}

#[test]
fn the_gate_reads_a_long_historys_newest_commits_unless_a_benchmark_is_rare_in_them() {
    let workspace = Workspace::new();
    let row = |day: usize| {
        let value = 100.0 + (day * 7 % 11) as f64 / 10.0;
        let rare = if day < 20 || day == 250 { value.to_string() } else { String::new() };
        format!("{},{},{value},{rare}\n", noon(day), hash(day))
    };
    let rows: String = (0..300).map(row).collect();
    workspace.write("history.csv", format!("time,commit,daily (ms),rare (ms)\n{rows}"));
    workspace.line("import history.csv --branch main").exits(0);
    let judged = |name: &str| {
        workspace.write("new.csv", format!("time,{name} (ms)\n{},150\n", noon(400)));
        let findings = workspace.json("compare new.csv --history main")["findings"].clone();
        assert_eq!(column(&findings, "change"), json!(["regression"]), "{name}");
    };
    judged("daily");
    judged("rare");
}
