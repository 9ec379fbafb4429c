//! The archive: whatever happens to the store or to the user's files, nothing is lost and nothing looks whole that is not.

use std::{fs, path::PathBuf};

use serde_json::json;

use crate::{
    ci_history::nightly,
    mending::{contents, damage, store},
    samples::{encode, folded, go, hash, junit, noon},
    scanning::{history, with_history},
    stand_in::ci_services::zipped,
    workspace::{Workspace, column, files},
};

fn archived(workspace: &Workspace, folder: &str) -> Vec<PathBuf> {
    files(&workspace.root().join(".driftbook/archive").join(folder))
}

#[test]
fn runs_that_came_through_one_overwritten_file_come_back_with_their_saved_comparisons() {
    let workspace = Workspace::new();
    for day in 0..14 {
        workspace.write("bench.txt", encode(day, 7));
        let line = format!(
            "import bench.txt --branch main --commit {} --commit-time {}",
            hash(day),
            noon(day)
        );
        workspace.line(&line).exits(0);
    }
    workspace.write("bench.txt", go(&[("Encode", 200.0)]));
    workspace.line(&format!("compare {} {} --save", hash(0), hash(13))).exits(0);
    workspace.line("compare bench.txt --history main --save").exits(0);
    workspace.with_input(&["import", "-", "--label", "piped"], &folded(300)).exits(0);
    fs::remove_file(workspace.root().join("bench.txt")).unwrap();
    let before = contents(&workspace);
    assert_eq!(before[2]["findings"].as_array().unwrap().len(), 3);

    damage(&workspace, |bytes| bytes.truncate(20_000));
    workspace.line("doctor").exits(0).says("Brought back 16 runs");
    assert_eq!(contents(&workspace), before);
}

#[test]
fn runs_of_many_files_come_back_without_them() {
    let workspace = Workspace::new();
    nightly("aws", 1..3, 99)
        .iter()
        .for_each(|(name, text)| _ = workspace.write(format!("in/prow/{name}"), text));
    workspace.write(
        "in/job.zip",
        zipped(&[("a/junit.xml", junit(&[("a", true)])), ("b/junit.xml", junit(&[("b", false)]))]),
    );
    for name in ["sum", "sort"] {
        let id = json!({"group_id": name, "full_id": name, "directory_name": name, "title": name});
        workspace.write(format!("in/criterion/{name}/new/benchmark.json"), id.to_string());
        workspace.write(
            format!("in/criterion/{name}/new/sample.json"),
            json!({"iters": [1.0, 2.0], "times": [5.0, 11.0]}).to_string(),
        );
    }
    workspace.write("in/t.csv", "date;commit;parse\n01/02/2026;abc;1,234\n");
    workspace
        .line("import in --job nightly --dates dmy --decimal comma")
        .exits(0)
        .says("Imported 5 runs");
    fs::remove_dir_all(workspace.root().join("in")).unwrap();
    let state = || (contents(&workspace), workspace.sql("FROM test_cases ORDER BY ALL"));
    let before = state();
    fs::remove_file(store(&workspace)).unwrap();
    assert_eq!(state(), before);
}

#[test]
fn a_missing_store_or_one_that_a_kill_tore_heals_at_the_next_use() {
    let workspace = with_history(30);
    let before = contents(&workspace);
    fs::remove_file(store(&workspace)).unwrap();
    workspace
        .line("scan --fail-on warning")
        .exits(1)
        .says("rebuilt from the archive, with 60 runs");
    damage(&workspace, |bytes| bytes[12_288..20_000].fill(7));
    workspace.write(".driftbook/store.duckdb.checkpointing", "");
    assert_eq!(contents(&workspace), before);
}

#[test]
#[cfg(unix)]
fn on_a_full_disk_no_file_is_blamed_nothing_is_forgotten_and_no_history_looks_empty() {
    let workspace = Workspace::new();
    let lines: String = (0..60_000).map(|n| format!("BenchmarkN{n}-8 1 {n}.5 ns/op\n")).collect();
    workspace.write("large.txt", lines);
    workspace.line("import large.txt").exits(0);
    fs::remove_file(store(&workspace)).unwrap();
    // There is room for an empty store, and none for the run.
    for line in ["doctor", "doctor --forget-lost", "runs", "findings", "scan", "sql 'FROM runs'"] {
        let ran = workspace.with_little_room(2600, line).exits(5).says("File too large");
        assert!(!ran.err.contains("lacks") && !ran.out.contains("0 runs"), "{ran:?}");
    }
    assert_eq!(workspace.value("SELECT count(*) FROM benchmark_samples"), 60_000);
}

#[test]
#[cfg(unix)]
fn a_removal_that_failed_never_takes_effect() {
    let workspace = with_history(300);
    let ids: Vec<String> =
        serde_json::from_value(column(&workspace.json("runs"), "run_id")).unwrap();
    // There is room for the record of the removal, and none for the store's log of it.
    workspace
        .with_little_room(16, &format!("runs rm {}", ids[..400].join(" ")))
        .exits(5)
        .says("store.duckdb");
    fs::remove_file(store(&workspace)).unwrap();
    assert_eq!(workspace.count_runs(), 600);
}

#[test]
fn a_damaged_archive_is_mended_from_the_store() {
    for folder in ["objects", "entries"] {
        let workspace = with_history(30);
        let before = contents(&workspace);
        archived(&workspace, folder)
            .iter()
            .for_each(|path| fs::write(path, "not what it was").unwrap());
        workspace.line("doctor --check").exits(5).says("the archive is damaged");
        workspace.line("doctor").exits(0);
        workspace.line("doctor --check").exits(0);
        fs::remove_file(store(&workspace)).unwrap();
        assert_eq!(contents(&workspace), before);
    }
}

#[test]
fn an_archive_that_was_deleted_is_made_again_and_costs_no_run() {
    let workspace = with_history(30);
    let before = contents(&workspace);
    fs::remove_dir_all(workspace.root().join(".driftbook/archive")).unwrap();
    assert_eq!(contents(&workspace), before);
    fs::remove_file(store(&workspace)).unwrap();
    assert_eq!(contents(&workspace), before);
}

#[test]
fn a_run_that_both_have_lost_is_reported_until_it_is_back_or_given_up() {
    let workspace = Workspace::new();
    for (name, nanoseconds) in [("a.txt", 1.0), ("b.txt", 2.0)] {
        workspace.write(name, go(&[("A", nanoseconds)]));
    }
    workspace.line("import a.txt b.txt").exits(0);
    archived(&workspace, "objects").iter().for_each(|path| fs::remove_file(path).unwrap());
    fs::remove_file(store(&workspace)).unwrap();

    for line in ["runs", "scan", "findings", "sql VALUES(1)"] {
        workspace
            .line(line)
            .says("The history is not whole: the store lacks 2 runs (from a.txt, b.txt)");
    }
    workspace.line("doctor").exits(5).says(".zst is missing");
    workspace.line("import a.txt").exits(0).says("Imported 1 run");
    workspace.line("doctor").exits(5).says("lacks 1 run (from b.txt)");
    workspace
        .line("doctor --forget-lost")
        .exits(0)
        .says("lacks 1 run (from b.txt), and no longer looks");
    assert_eq!(workspace.line("runs").exits(0).err, "");
}

#[test]
fn an_import_is_undone_as_a_whole_and_so_is_a_removal_and_an_undoing() {
    let workspace = with_history(30);
    let original = contents(&workspace);
    workspace.write("history.csv", history(35).replace(",130,", ",131,"));
    let report = workspace.json("import history.csv --label mended");
    let mended = contents(&workspace);
    workspace.line("undo").exits(0).says(
        "Undid \"import history.csv --label mended\", which added 10 runs, replaced 2 runs, amended 58 runs.",
    );
    assert_eq!(contents(&workspace), original);
    let listed = workspace.json("imports");
    assert_eq!(
        (&listed[1]["id"], column(&listed, "is_undone")),
        (&report["change"], json!([false, true, false]))
    );
    workspace
        .line(&format!("undo {}", report["change"].as_str().unwrap()))
        .exits(2)
        .says("is undone already");

    workspace.line(&format!("undo {}", listed[0]["id"].as_str().unwrap())).exits(0);
    assert_eq!(contents(&workspace), mended);
    workspace.line("runs rm c3 c4").exits(0).says("Removed 4 runs");
    workspace.line("undo").exits(0).says("removed 4 runs");
    fs::remove_file(store(&workspace)).unwrap();
    assert_eq!(contents(&workspace), mended);
    (0..2).for_each(|_| _ = workspace.line("undo").exits(0));
    assert_eq!((workspace.json("runs"), workspace.findings()), (json!([]), json!([])));
    workspace.line("undo").exits(2).says("nothing to undo");
}

#[test]
fn the_demo_is_undone_with_its_review() {
    let workspace = Workspace::new();
    workspace.line("demo").exits(0);
    workspace.line("undo").exits(0);
    assert_eq!((workspace.count_runs(), workspace.findings()), (0, json!([])));
}
