//! A bisection and the event of its change.

use std::fs;

use serde_json::{Value, json};

use super::{commits, history};
use crate::workspace::Workspace;

/// Imports a result for every fourth commit, from the text that `result` gives for its index.
pub(super) fn import_every_fourth(
    workspace: &Workspace,
    hashes: &[String],
    result: impl Fn(usize) -> String,
) {
    for (index, hash) in hashes.iter().enumerate().step_by(4) {
        let file = workspace.home().join("result");
        fs::write(&file, result(index)).unwrap();
        let time = format!("2026-05-01T10:{index:02}:00Z");
        let details = ["--commit", hash, "--branch", "main", "--time", &time];
        workspace.run(&[&["import", file.to_str().unwrap()], &details[..]].concat()).exits(0);
    }
}

/// The history shows a step after the commit 24. From the commit 26 on, the code costs `slow`.
pub fn with_event(slow: &str) -> (Workspace, Vec<String>) {
    let (workspace, hashes) = history(&[&["6000"; 26][..], &[slow; 27]].concat());
    import_every_fourth(&workspace, &hashes, |index| {
        let level = if index < 26 { 6000 } else { 7200 };
        format!("BenchmarkParse-64 100 {} ns/op\n", level + index % 7 * 5)
    });
    (workspace, hashes)
}

fn only_event(workspace: &Workspace) -> Value {
    let events = workspace.json("findings list --all")["events"].take();
    assert_eq!(events.as_array().unwrap().len(), 1, "{events}");
    events[0].clone()
}

#[test]
fn the_result_joins_the_event_survives_a_rebuild_and_can_be_undone() {
    let (workspace, hashes) = with_event("7200");
    let before = only_event(&workspace);
    assert_eq!(before["commits"].as_array().unwrap().len(), 4);
    let (id, short) = (before["id"].as_str().unwrap(), &hashes[26][..7]);
    let ran = workspace.line(&format!("bisect {id} -- sh bench.sh")).exits(0);
    ran.says(&format!("Bisecting found {short} (Change cost)")).says("% slower");

    let event = only_event(&workspace);
    assert_eq!((&event["id"], commits(&event, "commits")), (&before["id"], json!([hashes[26]])));
    assert!(event["summary"].as_str().unwrap().contains(short), "{event}");
    assert_eq!(event["cause_text"], format!("{short}, found by bisecting"));
    assert!(event["subtitle"].as_str().unwrap().ends_with(&format!("{short} Change cost")));
    assert_eq!(workspace.json("scan")["events"][0]["summary"], event["summary"]);
    fs::remove_file(workspace.root().join(".driftbook/store.duckdb")).unwrap();
    assert_eq!(only_event(&workspace), event);
    workspace.line("undo").exits(0);
    assert_eq!(only_event(&workspace), before);

    let range = format!("bisect {}..{} -- sh bench.sh", hashes[20], hashes[30]);
    workspace.line(&range).exits(0);
    assert_eq!(commits(&only_event(&workspace), "commits"), json!([hashes[26]]));
}

#[test]
fn a_change_that_is_not_reproduced_points_to_the_machine() {
    let (workspace, _) = with_event("6000");
    let before = only_event(&workspace);
    assert_eq!(before["section"], "attention");
    let id = before["findings"][0].as_str().unwrap();
    let result =
        workspace.run(&["bisect", id, "--format", "json", "--", "sh bench.sh"]).exits(0).json();
    assert_eq!(result["outcome"], "not_reproduced");
    assert_eq!((&result["culprits"], &result["candidates"]), (&json!([]), &json!([])));
    let event = only_event(&workspace);
    assert_eq!(event["section"], "machine");
    assert!(event["summary"].as_str().unwrap().contains("points to the machine"), "{event}");
}

#[test]
fn a_failing_tests_finding_leads_to_its_commit() {
    let report = |failure: &str| {
        format!(
            "<testsuite name='shop'><testcase name='steady'/><testcase classname='auth' name='login'>{failure}</testcase></testsuite>"
        )
    };
    let [passing, failing] = ["", "<failure message='refused'/>"].map(report);
    let (workspace, hashes) =
        history(&[&[passing.as_str(); 42][..], &[failing.as_str(); 18]].concat());
    import_every_fourth(&workspace, &hashes, |index| {
        format!("{}<!-- {index} -->", if index < 42 { &passing } else { &failing })
    });
    let id = only_event(&workspace)["findings"][0].take();
    let ran = workspace.run(&["bisect", id.as_str().unwrap(), "--", "cat cost"]).exits(0);
    ran.says("login fails in");
    assert_eq!(commits(&only_event(&workspace), "commits"), json!([hashes[42]]));
}
