//! The process is killed at seeded moments. `DRIFTBOOK_KILLS` sets how often, in all.

use std::{
    env, thread,
    time::{Duration, Instant},
};

use serde_json::json;

use crate::{
    cells::{cell, write_notes},
    mending::damage,
    mirroring::daily_failures,
    stand_in::bigquery::{BigQuery, DOLLAR},
    workspace::{Workspace, column},
};

const KINDS_OF_WORK: u32 = 5;

/// For each round, a share of the time that the work takes. They spread evenly, a few beyond its end.
fn moments() -> impl Iterator<Item = (u32, f64)> {
    let kills: u32 = env::var("DRIFTBOOK_KILLS").map_or(25, |text| text.parse().unwrap());
    (1..=kills / KINDS_OF_WORK).map(|round| (round, 0.1 + (f64::from(round) * 0.618_034).fract()))
}

fn timed(workspace: &Workspace, arguments: &[&str]) -> Duration {
    let started = Instant::now();
    workspace.run(arguments).exits(0);
    started.elapsed()
}

/// Says whether it had reported success by then.
fn killed(workspace: &Workspace, arguments: &[&str], after: Duration) -> bool {
    let mut child = workspace.start(arguments);
    thread::sleep(after);
    child.kill().unwrap();
    child.wait().unwrap().success()
}

fn write_results(workspace: &Workspace) {
    let lines: String =
        (0..2000).map(|n| format!("BenchmarkN{}-8 1 {n} ns/op\n", n % 50)).collect();
    workspace.write("bench.txt", lines);
}

#[track_caller]
fn whole_runs(workspace: &Workspace) -> Vec<String> {
    let runs = workspace.sql("SELECT label, count(value) AS samples FROM runs LEFT JOIN benchmark_samples USING (run_id) GROUP BY ALL");
    assert!(runs.as_array().unwrap().iter().all(|run| run["samples"] == 2000), "{runs}");
    serde_json::from_value(column(&runs, "label")).unwrap()
}

#[test]
fn an_import_is_whole_or_absent_and_none_that_was_reported_is_lost() {
    let (workspace, mut reported) = (Workspace::new(), vec!["first".to_owned(), "second".into()]);
    write_results(&workspace);
    timed(&workspace, &["import", "bench.txt", "--label", "first"]);
    let time = timed(&workspace, &["import", "bench.txt", "--label", "second"]);
    for (round, share) in moments() {
        let label = format!("round{round}");
        reported.extend(
            killed(&workspace, &["import", "bench.txt", "--label", &label], time.mul_f64(share))
                .then_some(label),
        );
        let stored = whole_runs(&workspace);
        assert!(reported.iter().all(|label| stored.contains(label)), "{stored:?}");
    }
    workspace.line("doctor").exits(0);
}

#[test]
fn the_migration_that_makes_a_store_and_the_rebuilding_of_one_can_be_begun_again() {
    let import = ["import", "bench.txt", "--label", "only"];
    let fresh = || {
        let workspace = Workspace::new();
        write_results(&workspace);
        workspace
    };
    let time = timed(&fresh(), &import);
    for (round, share) in moments() {
        let workspace = fresh();
        if round % 2 == 0 {
            workspace.run(&import).exits(0);
            damage(&workspace, Vec::clear);
            killed(&workspace, &["doctor"], time.mul_f64(2.0 * share));
            workspace.line("doctor").exits(0);
        } else {
            killed(&workspace, &import, time.mul_f64(share));
            workspace.run(&import).exits(0);
        }
        assert_eq!(whole_runs(&workspace), ["only"]);
    }
}

#[test]
fn a_fetch_that_is_taken_up_again_bills_nothing_twice() {
    let fetch = ["fetch", "ci", "--release", "4.22", "--since", "-3d"];
    let calm = daily_failures(0.1);
    let time = timed(&calm.workspace(), &fetch);
    for (_, share) in moments() {
        let bigquery = daily_failures(0.1);
        let workspace = bigquery.workspace();
        killed(&workspace, &fetch, time.mul_f64(share));
        workspace.run(&fetch).exits(0);
        let answer = workspace.json("query run ci/test-summary -p test=t -p since=-3d --on local");
        assert_eq!(
            (&answer[0]["failures"], bigquery.billed_jobs()),
            (&json!(3), calm.billed_jobs())
        );
    }
}

#[test]
fn a_file_that_is_being_saved_is_the_old_one_or_the_new() {
    let workspace = Workspace::new();
    let parts = ["Words. ".repeat(100_000) + "\n\n", cell("sql name=a", "SELECT 42 AS n")];
    write_notes(&workspace, &parts);
    let time = timed(&workspace, &["notebook", "pin", "notes"]);
    for (_, share) in moments() {
        write_notes(&workspace, &parts);
        let is_reported = killed(&workspace, &["notebook", "pin", "notes"], time.mul_f64(share));
        let text = workspace.read("investigations/notes.md");
        assert!(text.starts_with(&parts[0]) && (text.contains("pin=") || !is_reported));
        let report = workspace.json("notebook run notes")["report"].as_str().unwrap().to_owned();
        assert!(
            report.contains("| 42 |") && report.contains("Pinned, as of") == text.contains("pin=")
        );
    }
}

#[test]
fn an_answer_that_is_being_removed_is_whole_or_gone() {
    let bigquery = BigQuery::start(DOLLAR / 1000);
    let workspace = bigquery.workspace();
    let fill = || {
        (0..3).for_each(|n| {
            drop(
                workspace.run(&["sql", &format!("SELECT n FROM shop.t{n}"), "--on", "ci"]).exits(0),
            )
        })
    };
    let remove = ["cache", "rm", "--source", "ci", "--yes"];
    fill();
    let time = timed(&workspace, &remove);
    for (_, share) in moments() {
        fill();
        killed(&workspace, &remove, time.mul_f64(share));
        for name in column(&workspace.json("cache"), "name").as_array().unwrap() {
            assert_eq!(
                workspace.sql(&format!("SELECT count(*) AS n FROM {}", name.as_str().unwrap())),
                json!([{"n": 5}])
            );
        }
    }
}

/// Input that never ends stands for any work that does not look up.
#[test]
#[cfg(unix)]
fn ctrl_c_ends_a_query_and_an_import_that_would_never_end() {
    use std::{io::Write, process::Stdio};

    use crate::processes::{eventually, interrupt};
    let workspace = Workspace::new();
    let mut import = workspace.command(&["import", "-"]);
    let mut import = import.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut input = import.stdin.take().unwrap();
    // More than a pipe holds, so the import has begun to read.
    input.write_all("BenchmarkA-8 1 5 ns/op\n".repeat(50_000).as_bytes()).unwrap();
    let query = workspace.start(&["sql", "SELECT max(hash(range)) FROM range(1000000000000000)"]);
    eventually("the query", || {
        std::fs::read_dir(workspace.root().join(".driftbook/results")).ok()?.next()
    })
    .unwrap();
    for child in [import, query] {
        interrupt(child).exits(5).says("cancelled");
    }
    assert_eq!(workspace.json("runs"), serde_json::json!([]));
}
