//! What a run is: importing it again never counts twice, and two runs are never taken for one.

use serde_json::json;

use crate::{
    samples::{go, hash, junit},
    scanning::{history, with_history},
    workspace::{Workspace, column},
};

/// A folder for each of 20 commits. The reports are equal but for the last five, in which `pay` fails.
fn with_reports() -> (Workspace, String) {
    let workspace = Workspace::new();
    let write = |day: usize| {
        let name = format!("g/2026-05-{:02}-{}/junit.xml", day + 1, hash(day));
        workspace.write(&name, junit(&[("pay", day < 15), ("browse", true)]));
        name
    };
    let names: Vec<_> = (0..20).map(write).collect();
    (workspace, names.join(" "))
}

#[test]
fn equal_reports_of_twenty_commits_are_twenty_runs_however_they_are_reached() {
    for first in ["GLOB", "g", "g --job nightly", "GLOB --job nightly"] {
        let (workspace, glob) = with_reports();
        workspace
            .line(&format!("import {}", first.replace("GLOB", &glob)))
            .exits(0)
            .says("Imported 20 runs");
        workspace.line("scan --fail-on warning").exits(1).says(&hash(15));
        for again in [&glob, "g", "g --job nightly", glob.split(' ').nth(3).unwrap()] {
            workspace.line(&format!("import {again}")).exits(0).says("Imported 0 runs");
        }
        assert_eq!(
            workspace.value("SELECT count(DISTINCT commit_sha) FROM runs WHERE job = 'nightly'"),
            20
        );
    }
}

#[test]
fn equal_reports_of_other_ci_runs_are_other_runs() {
    let (mut workspace, glob) = with_reports();
    glob.split(' ').take(3).for_each(|path| _ = workspace.line(&format!("import {path}")).exits(0));
    assert_eq!(workspace.count_runs(), 3);
    workspace.write("junit.xml", junit(&[("pay", true)]));
    for flags in [
        "--commit a --time 2026-05-01",
        "--commit a --time 2026-05-02",
        "--commit b --tag os=linux",
        "--commit b --tag os=mac",
    ] {
        for imported in ["Imported 1 run", "Imported 0 runs"] {
            workspace.line(&format!("import junit.xml {flags}")).exits(0).says(imported);
        }
    }
    for (attempt, imported) in
        [("1", "Imported 1 run"), ("1", "Imported 0 runs"), ("2", "Imported 1 run")]
    {
        workspace.variables = vec![
            ("GITHUB_SHA", hash(99)),
            ("GITHUB_RUN_ID", "7".into()),
            ("GITHUB_RUN_ATTEMPT", attempt.into()),
        ];
        workspace.line("import junit.xml").exits(0).says(imported);
    }
}

#[test]
fn the_reports_of_a_job_take_the_place_of_those_that_were_imported_one_by_one() {
    let workspace = Workspace::new();
    for name in ["a", "b", "c"] {
        workspace.write(format!("job/{name}.xml"), junit(&[(name, true)]));
    }
    workspace.line("import job").exits(0).says("Imported 3 runs");
    workspace.line("import job --job nightly").exits(0).says("Replaced an earlier version: 1 run");
    workspace.line("import job").exits(0).says("Imported 0 runs");
    assert_eq!(
        (workspace.count_runs(), workspace.value("SELECT count(*) FROM test_results")),
        (1, json!(3))
    );
}

#[test]
fn a_run_has_one_id_whatever_its_file_is_called_and_other_flags_amend_it() {
    let [here, there] = [Workspace::new(), Workspace::new()];
    let text = go(&[("Sort", 100.0)]);
    here.write("bench.txt", &text);
    there.write(
        "deep/other.zst",
        zstd::encode_all(text.replace('\n', "\r\n").as_bytes(), 1).unwrap(),
    );
    let id = &here.json("import bench.txt --commit abcdef1")["imported"][0]["run_id"];
    assert_eq!(
        &there.json("import deep --commit abcdef1 --branch main")["imported"][0]["run_id"],
        id
    );

    for flags in [
        "--branch mian --tag os=linx",
        "--branch main --tag os=linux --label one",
        "--commit abcdef1 --label two --job nightly",
    ] {
        assert_eq!(here.json(&format!("import bench.txt {flags}"))["amended"], json!([id]));
    }
    assert_eq!(
        here.sql("SELECT run_id, commit_sha, branch, label, job, tags['os'] AS os FROM runs"),
        json!([{"run_id": id, "commit_sha": "abcdef1", "branch": "main", "label": "two", "job": "nightly", "os": "linux"}])
    );
    here.line("import bench.txt --commit abcdef2")
        .exits(0)
        .says("Imported 1 run")
        .says("both count");
}

#[test]
fn a_history_counts_once_with_or_without_its_branch_and_with_either_reading_of_its_dates() {
    for (has_commits, fraction) in [(true, ".5"), (false, ".5"), (true, ""), (false, "")] {
        let workspace = Workspace::new();
        let commit = |text: String| if has_commits { text + "," } else { String::new() };
        let rows: String = (2..12)
            .map(|day| {
                format!("{day:02}/01/2026,{}{}{fraction}\n", commit(hash(day)), 100 + day % 3)
            })
            .collect();
        workspace.write("h.csv", format!("date,{}size\n{rows}", commit("commit".into())));
        for flags in [
            "--dates mdy --branch mian",
            "--dates mdy --branch main --label a",
            "--dates mdy",
            "--dates dmy",
            "--dates dmy --label b",
        ] {
            workspace.line(&format!("import h.csv {flags}")).exits(0);
            assert_eq!(workspace.count_runs(), 10, "{flags}");
        }
        assert_eq!(
            workspace.sql("SELECT branch, max(started_at) AS newest FROM runs GROUP BY ALL"),
            json!([{"branch": "main", "newest": "2026-01-11 00:00:00"}])
        );
    }
}

#[test]
fn an_edited_row_takes_the_place_of_the_old_one() {
    let workspace = with_history(30);
    let ids = column(&workspace.json("runs"), "run_id");
    let edits = [
        (",130,", ",131,", "history.csv", 2),
        (",c7,", ",c77,", "history (1).csv", 2),
        ("(ns)", "(µs)", "history.csv", 60),
    ];
    let mut text = history(30);
    for (old, new, name, runs) in edits {
        text = text.replace(old, new);
        workspace.write(name, &text);
        let report = workspace.run(&["import", name, "--format", "json"]).exits(0).json();
        assert_eq!(report["replaced"].as_array().unwrap().len(), runs, "{new}");
        assert_eq!(column(&workspace.json("runs"), "run_id"), ids);
    }
    let value = "SELECT round(min(value) * 1e6) FROM benchmark_samples JOIN runs USING (run_id) WHERE commit_sha = 'c20' AND name = 'parse'";
    assert_eq!(workspace.value(value), 131.0);
}

#[test]
fn another_history_of_the_same_name_replaces_nothing() {
    let workspace = Workspace::new();
    let table = |name: &str, value: &str| {
        format!(
            "date,commit,{name} (ms)\n2026-05-01,abcdef1,{value}.1\n2026-05-02,abcdef2,{value}.2\n"
        )
    };
    for (path, name, value) in
        [("a/r.csv", "parse", "1"), ("b/r.csv", "parse", "2"), ("a/r.csv", "render", "3")]
    {
        workspace.write(path, table(name, value));
        let report = workspace.json(&format!("import {path}"));
        let is_warned = report["warnings"].to_string().contains("other values for 2 rows");
        assert_eq!((&report["replaced"], is_warned), (&json!([]), path == "b/r.csv"));
    }
    assert_eq!(workspace.count_runs(), 6);
}

#[test]
fn a_file_that_is_compared_and_saved_is_the_run_that_was_imported() {
    let workspace = Workspace::new();
    for (name, nanoseconds) in [("old", 100.0), ("new", 130.0)] {
        workspace.write(format!("{name}.txt"), go(&[("Sort", nanoseconds)]));
    }
    let id = workspace.json("import new.txt --commit abcdef1")["imported"][0]["run_id"].take();
    workspace.line("compare old.txt new.txt --save").exits(0);
    assert_eq!((workspace.count_runs(), &workspace.findings()[0]["at"]["run_id"]), (2, &id));
}

#[test]
fn a_history_counts_once_when_two_things_about_it_change_together() {
    let workspace = Workspace::new();
    workspace.write("q.csv", "time;commit;parse (ms)\n01/02/2026;a1;1,500\n01/03/2026;a2;1,600\n");
    workspace.line("import q.csv --dates mdy --decimal point").exits(0);
    workspace.line("import q.csv --dates dmy --decimal comma").exits(0);
    assert_eq!(workspace.count_runs(), 2);

    let nightly = |last| format!("time,commit,load (ms)\n2026-05-01,b1,10\n2026-05-02,b2,{last}\n");
    workspace.write("nightly.csv", nightly(11));
    workspace.line("import nightly.csv --branch main").exits(0);
    workspace.write("nightly.csv", nightly(12));
    workspace.line("import nightly.csv --branch dev").exits(0);
    assert_eq!(workspace.count_runs(), 4);
    assert_eq!(workspace.value("SELECT count(*) FROM runs WHERE branch = 'dev'"), 2);
}
