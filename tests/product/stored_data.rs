//! What the window asks of the stored runs, tables and decisions.

use driftbook_workbench::{Export, Work, Workbench};
use serde_json::json;

use crate::{samples::go, scanning::with_history, workspace::Workspace};

#[test]
fn an_imports_runs_are_listed_and_exported_alone_with_the_columns_of_all_runs() {
    let workspace = Workspace::new();
    for (name, time) in [("a.txt", 1.0), ("it's, b.txt", 2.0)] {
        workspace.write(name, go(&[("Sort", time)]));
        workspace.run(&["import", name]).exits(0);
    }
    let call = workspace.operations();
    let ids = call("runs_of_change", json!({"id": call("changes", json!({}))[0]["id"]}));
    let result = call("runs_as_result", json!({"ids": ids})).as_str().unwrap().into();

    let workbench = Workbench::open(Some(&workspace.root())).unwrap();
    let picked = Export::Result { result, name: "runs".into(), as_parquet: false };
    let [picked, all] = [picked, Export::Runs].map(|export| {
        workbench.export(&export, &workspace.root().join("runs.csv"), &Work::unwatched()).unwrap();
        workspace.read("runs.csv")
    });
    let expected = Vec::from_iter(all.lines().filter(|line| !line.contains("a.txt")));
    assert_eq!((Vec::from_iter(picked.lines()), expected.len()), (expected, 2));
}

#[test]
fn rows_are_counted_and_a_note_leaves_the_state_as_it_is() {
    let workspace = with_history(30);
    let call = workspace.operations();
    let counts = call("row_counts", json!({}));
    assert_eq!([&counts["runs"], &counts["test_cases"]], [60, 0]);
    let listed = workspace.json("findings");
    for name in ["findings", "events"] {
        assert_eq!(counts[name], listed[name].as_array().unwrap().len());
    }
    assert_eq!(call("history", json!({})), json!([]));

    let id = &listed["findings"][0]["id"];
    call(
        "triage",
        json!({"ids": [id], "triage": {"state": "expected", "link": "https://example.com/1"}}),
    );
    call("annotate", json!({"id": id, "note": "agreed"}));
    assert_eq!(
        workspace
            .sql("SELECT triage, triage_note, triage_link FROM findings WHERE triage != 'open'"),
        json!([{"triage": "expected", "triage_note": "agreed", "triage_link": "https://example.com/1"}])
    );
}

#[test]
fn a_narrow_normal_band_has_two_different_ends() {
    let workspace = Workspace::new();
    let rows =
        (1..=20).map(|day| format!("2026-05-{day:02},parse,{},s\n", [1.041, 1.043][day % 2]));
    workspace
        .write("history.csv", format!("time,benchmark,value,unit\n{}", String::from_iter(rows)));
    workspace.line("import history.csv").exits(0);
    workspace.line("trend parse").exits(0).says("normally 1.041 s to 1.043 s");
}
