//! Damage, and what `doctor` and `cache` do about a workspace.

use std::{fs, path::PathBuf};

use serde_json::{Value, json};

use crate::{
    cells::{cell, write_notes},
    ci_history::with_github,
    mirroring::daily_failures,
    reviewing::well_founded,
    scanning::{history, with_history},
    stand_in::{
        Reply,
        bigquery::{BigQuery, DOLLAR},
        serve,
    },
    workspace::{Ran, Workspace, column},
};

pub fn store(workspace: &Workspace) -> PathBuf {
    workspace.root().join(".driftbook/store.duckdb")
}

pub fn damage(workspace: &Workspace, change: impl Fn(&mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = fs::read(store(workspace)).unwrap();
    change(&mut bytes);
    fs::write(store(workspace), &bytes).unwrap();
    bytes
}

pub fn contents(workspace: &Workspace) -> [Value; 3] {
    [
        workspace.sql("FROM runs ORDER BY run_id"),
        workspace.sql("FROM benchmark_samples ORDER BY ALL"),
        workspace.json("findings --all"),
    ]
}

#[test]
fn a_damaged_store_is_rebuilt_as_it_was_and_kept_aside() {
    let workspace = with_history(30);
    for name in ["kept", "removed"] {
        workspace.write(
            format!("{name}.txt"),
            format!("Benchmark{}-8 1 5 ns/op\n", name.to_uppercase()),
        );
        workspace.line(&format!("import {name}.txt --label {name}")).exits(0);
    }
    workspace.line("runs rm removed").exits(0);
    let id = workspace.json("scan")["findings"][0]["id"].as_str().unwrap().to_owned();
    workspace.line(&format!("findings triage {id} expected")).exits(0);
    // The history has grown since, and the other file has a new time.
    workspace.write("history.csv", history(31));
    workspace.write("kept.txt", workspace.read("kept.txt"));
    let (before, triage) = (contents(&workspace), workspace.decisions());

    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes.truncate(20_000),
        |bytes| bytes.clear(),
        |bytes| bytes[..64].fill(7),
        |bytes| bytes.iter_mut().skip(16_384).step_by(50_000).for_each(|byte| *byte ^= 1),
    ];
    for (round, change) in damages.into_iter().enumerate() {
        let damaged = damage(&workspace, change);
        workspace.line("runs").exits(5).says("driftbook doctor");
        workspace.line("doctor --check").exits(5).says("the store is damaged");
        assert!(fs::read(store(&workspace)).unwrap() == damaged);
        workspace.line("doctor").exits(0).says("Brought back 61 runs");
        assert_eq!((contents(&workspace), workspace.decisions()), (before.clone(), triage.clone()));
        let names = fs::read_dir(workspace.root().join(".driftbook"))
            .unwrap()
            .map(|entry| entry.unwrap().file_name());
        assert_eq!(
            names.filter(|name| name.to_string_lossy().starts_with("damaged-")).count(),
            round + 1
        );
    }
    workspace.line("doctor --check").exits(0).says("No damage found");
}

#[test]
fn the_mirror_comes_back_with_no_request_and_the_ledger_is_untouched() {
    let bigquery = daily_failures(0.1);
    let workspace = bigquery.workspace();
    workspace.line("fetch ci --release 4.22 --since -5d").exits(0);
    let state = || {
        let rows = workspace.json("query run ci/test-summary -p test=t -p since=-5d --on local");
        (
            rows,
            workspace.json("mirror"),
            workspace.json("spend")["charges"].clone(),
            bigquery.state().requests.len(),
        )
    };
    let before = state();
    damage(&workspace, Vec::clear);
    workspace.line("doctor").exits(0).says("8 of 8 downloads");
    assert_eq!(state(), before);
}

#[test]
fn a_review_comes_back_from_its_downloads() {
    let dashboard = well_founded();
    let workspace = dashboard.workspace();
    workspace.line("review 7").exits(0);
    let state = || {
        (
            workspace.sql("FROM review_rows ORDER BY ALL"),
            column(&workspace.json("findings")["findings"], "id"),
        )
    };
    let before = state();
    assert_ne!(before.0, json!([]));
    damage(&workspace, Vec::clear);
    workspace.line("doctor").exits(0);
    assert_eq!(state(), before);
}

#[test]
fn other_damage_is_named_and_left_as_it_is() {
    let workspace = Workspace::new();
    write_notes(&workspace, &[cell("sql name=a", "SELECT 1")]);
    workspace.line("notebook pin notes").exits(0);
    let files = fs::read_dir(workspace.root().join(".driftbook/results"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pinned = files.into_iter().find(|path| path.to_string_lossy().contains("pinned-")).unwrap();
    for file in [pinned.to_str().unwrap(), ".driftbook/catalog.sqlite", "triage.toml"] {
        workspace.write(file, "not what it was ".repeat(20));
    }
    let ran = workspace.line("doctor").exits(5);
    ran.says(".parquet is damaged")
        .says("nothing else holds the ledger")
        .says("triage.toml, line 1");
    assert!(workspace.read(".driftbook/catalog.sqlite").starts_with("not what"));
}

#[test]
fn the_cache_is_freed_by_age_or_source_after_a_yes_and_a_pin_outlives_it() {
    let bigquery = BigQuery::start(DOLLAR / 2);
    let workspace = bigquery.workspace();
    write_notes(&workspace, &[cell("sql name=paid on=ci", "SELECT n FROM shop.small")]);
    workspace.line("notebook run notes").exits(0);
    workspace.line("notebook pin notes").exits(0);
    workspace.line("cache space").exits(0).says("cached answers").says("pinned results");
    workspace.line("cache rm").exits(2);
    workspace.line("cache rm --older-than 1d").exits(0).says("Removed 0 answers");
    workspace.line("cache rm --source other").exits(0).says("Removed 0 answers");
    workspace.line("cache rm --source ci").exits(3).says("1 answer, which cost $0.50");
    workspace.line("cache rm --source ci --older-than 0 --yes").exits(0).says("Removed 1 answer");
    assert_eq!(workspace.json("cache"), json!([]));
    workspace.line("--offline notebook run notes").exits(0).says("| 5 |");
}

#[test]
#[cfg(unix)]
fn a_write_that_finds_no_room_fails_clearly_and_damages_nothing() {
    let workspace = with_history(3);
    let lines: String = (0..50_000).map(|n| format!("BenchmarkN{n}-8 1 {n}.5 ns/op\n")).collect();
    workspace.write("large.txt", lines);
    let notes = "Words. ".repeat(50_000) + "\n\n" + &cell("sql name=a", "SELECT 1");
    write_notes(&workspace, std::slice::from_ref(&notes));
    workspace.write("report.md", "The old report.");
    let before = contents(&workspace);
    for line in ["import large.txt", "notebook pin notes", "notebook export notes --to report.md"] {
        workspace.with_little_room(200, line).exits(5).says("File too large");
    }
    assert_eq!(contents(&workspace), before);
    assert!(
        workspace.read("investigations/notes.md") == notes
            && workspace.read("report.md") == "The old report."
    );
    workspace.line("import large.txt").exits(0);
    workspace.line("doctor --check").exits(0);
}

#[test]
fn downloads_are_freed_by_age_or_source_after_a_yes_and_the_store_keeps_their_data() {
    let bigquery = daily_failures(0.1);
    let workspace = bigquery.workspace();
    workspace.line("fetch ci --release 4.22 --since -5d").exits(0);
    let address = serve(|_| Reply::bytes(b"BenchmarkA-8 1 5 ns/op\n"));
    workspace.line(&format!("import {address}/a.txt")).exits(0);
    let state = || (workspace.json("mirror"), workspace.sql("FROM benchmark_samples"));
    let before = state();

    workspace.line("cache space").exits(0).says("cache rm --downloads");
    workspace.line("cache rm --downloads --older-than 1d").exits(0).says("Removed 0 downloads");
    workspace.line("cache rm --downloads").exits(3).says("would remove 9 downloads");
    workspace.line("cache rm --downloads --source ci --yes").exits(0).says("Removed 8 downloads");
    assert_eq!(state(), before);
    workspace.line("doctor").exits(0);

    damage(&workspace, Vec::clear);
    workspace.line("doctor").exits(5).says("lacks 8 parts of the mirror");
    workspace.line("doctor --forget-lost").exits(0);
    workspace.line("doctor --check").exits(0).says("has 1 run");
}

#[test]
fn a_store_from_a_newer_version_is_refused_untouched_even_by_doctor() {
    let workspace = with_history(3);
    let connection = duckdb::Connection::open(store(&workspace)).unwrap();
    connection.execute_batch("UPDATE internal.format SET version = 99").unwrap();
    drop(connection);
    let before = fs::read(store(&workspace)).unwrap();
    for line in ["runs", "import history.csv --label again", "scan", "sql VALUES(1)", "doctor"] {
        workspace.line(line).exits(5).says("format version 99").says("use a newer Driftbook");
    }
    assert!(fs::read(store(&workspace)).unwrap() == before);
}

/// Root obeys permissions once it has given up the capability to pass over them.
#[test]
#[cfg(target_os = "linux")]
fn a_read_only_workspace_is_read_and_says_why_it_cannot_be_written() {
    use std::os::unix::fs::MetadataExt;
    let workspace = with_history(30);
    workspace.line("scan").exits(0);
    let before = contents(&workspace);
    let chmod = |mode| workspace.program("chmod").args(["-R", mode, "."]).status().unwrap();
    let is_root = fs::metadata(workspace.root()).unwrap().uid() == 0;
    let run = |line: &str| {
        let mut command = workspace.program("setpriv");
        if is_root {
            command.args(["--bounding-set=-dac_override", "--inh-caps=-dac_override"]);
        }
        command.arg(env!("CARGO_BIN_EXE_driftbook")).args(line.split(' '));
        Ran::from(command.output().unwrap())
    };
    chmod("a-w");
    let read = run("findings --all --format json");
    let refused = [
        "import history.csv --label again",
        "scan --min-effect 3",
        "notebook new x",
        "sql VALUES(1)",
    ]
    .map(run);
    chmod("u+w");
    assert_eq!(read.exits(0).json(), before[2]);
    for ran in refused {
        ran.exits(5).says("shop-perf").says("the folder is read-only for you");
    }
    assert_eq!(contents(&workspace), before);
}

#[test]
fn what_github_sent_comes_back_with_the_states_of_its_jobs() {
    let (workspace, _) = with_github(5);
    workspace.line("fetch gh").exits(0);
    let state = || {
        ["runs", "workflow_runs"].map(|view| workspace.sql(&format!("FROM {view} ORDER BY ALL")))
    };
    let before = state();
    assert_ne!(before[1], json!([]));
    damage(&workspace, Vec::clear);
    workspace.line("--offline doctor").exits(0);
    assert_eq!(state(), before);
    workspace.line("fetch gh").exits(0).says("Imported 0 runs");
    assert_eq!(state(), before);
}

#[test]
fn a_run_that_a_ci_job_imported_comes_back_elsewhere() {
    let mut workspace = Workspace::new();
    workspace.write("bench.txt", "BenchmarkA-8 1 5 ns/op\n");
    workspace.variables.push(("GITHUB_SHA", "9f3c1ab".into()));
    workspace.line("import bench.txt").exits(0);
    workspace.variables.clear();
    let before = contents(&workspace);
    damage(&workspace, Vec::clear);
    workspace.line("doctor").exits(0);
    assert_eq!(contents(&workspace), before);
}
