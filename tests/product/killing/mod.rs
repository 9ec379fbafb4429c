//! The process is killed in the middle of its writes. `DRIFTBOOK_KILLS` sets how often, in all.
#![cfg(unix)]

mod blows;

use std::{
    fs, thread,
    time::{Duration, Instant},
};

use blows::{Killer, kill_within_file, moments, time_of_writing};
use serde_json::json;

use crate::{
    bisecting::one_step,
    cells::{cell, write_notes},
    mending::damage,
    mirroring::daily_failures,
    stand_in::bigquery::{BigQuery, DOLLAR},
    syncing::site,
    workspace::{Workspace, column, files},
};

fn timed(workspace: &Workspace, arguments: &[&str]) -> Duration {
    let started = Instant::now();
    workspace.run(arguments).exits(0);
    started.elapsed()
}

/// For work whose risk lies between its writes, as while a job runs.
fn kill_after(workspace: &Workspace, arguments: &[&str], after: Duration) {
    let mut child = workspace.start(arguments);
    thread::sleep(after);
    child.kill().unwrap();
    child.wait().unwrap();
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
    workspace.line("import bench.txt --label first").exits(0);
    let time = time_of_writing(&workspace, &["import", "bench.txt", "--label", "second"]);
    let mut killer = Killer::default();
    for (round, share) in moments() {
        let label = format!("round{round}");
        reported.extend(
            killer
                .kill(&workspace, &["import", "bench.txt", "--label", &label], time.mul_f64(share))
                .then_some(label),
        );
        let stored = whole_runs(&workspace);
        assert!(reported.iter().all(|label| stored.contains(label)), "{stored:?}");
    }
    killer.has_landed();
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
    let (time, mut killer) = (time_of_writing(&fresh(), &import), Killer::default());
    for (round, share) in moments() {
        let workspace = fresh();
        if round % 2 == 0 {
            workspace.run(&import).exits(0);
            damage(&workspace, Vec::clear);
            killer.kill(&workspace, &["doctor"], time.mul_f64(share));
            workspace.line("doctor").exits(0);
        } else {
            killer.kill(&workspace, &import, time.mul_f64(share));
            workspace.run(&import).exits(0);
        }
        assert_eq!(whole_runs(&workspace), ["only"]);
    }
    killer.has_landed();
}

#[test]
fn a_fetch_that_is_taken_up_again_bills_nothing_twice() {
    let fetch = ["fetch", "ci", "--release", "4.22", "--since", "-3d"];
    let calm = daily_failures(0.1);
    let time = timed(&calm.workspace(), &fetch);
    let jobs = calm.billed_jobs();
    let (writing, mut killer) = (time_of_writing(&calm.workspace(), &fetch), Killer::default());
    for (round, share) in moments() {
        let bigquery = daily_failures(0.1);
        let workspace = bigquery.workspace();
        match round % 2 {
            0 => kill_after(&workspace, &fetch, time.mul_f64(share)),
            _ => _ = killer.kill(&workspace, &fetch, writing.mul_f64(share)),
        }
        workspace.run(&fetch).exits(0);
        let answer = workspace.json("query run ci/test-summary -p test=t -p since=-3d --on local");
        assert_eq!((&answer[0]["failures"], bigquery.billed_jobs()), (&json!(3), jobs));
    }
    killer.has_landed();
}

#[test]
fn a_file_that_is_being_saved_is_the_old_one_or_the_new() {
    let workspace = Workspace::new();
    let parts = ["Words. ".repeat(100_000) + "\n\n", cell("sql name=a", "SELECT 42 AS n")];
    write_notes(&workspace, &parts);
    assert_eq!(workspace.count_runs(), 0);
    let (old, pin) = (workspace.read("investigations/notes.md"), ["notebook", "pin", "notes"]);
    for (_, share) in moments() {
        let blocks = (1200.0 * share) as u32;
        kill_within_file(&workspace, &pin, blocks, &workspace.root().join("investigations"));
        assert!(workspace.read("investigations/notes.md") == old);
    }
    assert_eq!(column(&workspace.json("notebook list"), "name"), json!(["notes"]));
    workspace.run(&pin).exits(0);
    let report = workspace.json("notebook run notes")["report"].as_str().unwrap().to_owned();
    assert!(report.contains("| 42 |") && report.contains("Pinned, as of"));
}

/// Results with so much other output that their file in the archive is about 500 KB.
fn write_long_log(workspace: &Workspace) {
    write_results(workspace);
    let mut random = fastrand::Rng::with_seed(1);
    let noise: String = (0..30_000).map(|_| format!("{:032x}\n", random.u128(..))).collect();
    workspace.write("bench.txt", workspace.read("bench.txt") + &noise);
}

#[test]
fn a_file_that_was_cut_short_in_the_archive_is_never_taken_for_a_whole_one() {
    let (workspace, import) = (Workspace::new(), ["import", "bench.txt", "--label", "only"]);
    write_long_log(&workspace);
    assert_eq!(workspace.count_runs(), 0);
    for (_, share) in moments() {
        let archive = workspace.root().join(".driftbook/archive");
        kill_within_file(&workspace, &import, 100 + (700.0 * share) as u32, &archive);
        assert_eq!(workspace.count_runs(), 0);
    }
    workspace.run(&import).exits(0);
    damage(&workspace, Vec::clear);
    workspace.line("doctor").exits(0);
    assert_eq!(whole_runs(&workspace), ["only"]);
}

#[test]
fn a_push_or_a_pull_that_was_killed_shares_no_half_and_can_be_repeated() {
    let one = Workspace::new();
    write_long_log(&one);
    one.line("import bench.txt --label only").exits(0);
    let (remote, mut killer) = (one.home().join("team"), Killer::default());
    let [push, pull] = ["push", "pull"].map(|verb| ["history", verb, remote.to_str().unwrap()]);
    let early = Workspace::new();
    kill_within_file(&one, &push, 400, &remote);
    early.run(&pull).exits(0);
    assert_eq!(early.count_runs(), 0);

    one.run(&push).exits(0);
    let time = time_of_writing(&early, &pull);
    for (round, share) in moments() {
        let other = Workspace::new();
        assert_eq!(other.count_runs(), 0);
        match round % 2 {
            0 => kill_within_file(&other, &pull, 400, &other.root().join(".driftbook")),
            _ => _ = killer.kill(&other, &pull, time.mul_f64(share)),
        }
        assert!(whole_runs(&other).len() <= 1);
        other.run(&pull).exits(0);
        assert_eq!(whole_runs(&other), ["only"]);
    }
    killer.has_landed();
}

#[test]
fn a_sync_that_was_killed_is_completed_by_the_next() {
    let ((url, site), workspace) = (site(5), Workspace::new());
    workspace.line(&format!("import {url} --remember")).exits(0);
    let grow = || {
        let mut site = site.lock().unwrap();
        site.days += 3;
        site.days
    };
    grow();
    let (time, mut killer) = (time_of_writing(&workspace, &["sync"]), Killer::default());
    for (_, share) in moments() {
        let days = grow();
        killer.kill(&workspace, &["sync"], time.mul_f64(share));
        assert!([days - 3, days].contains(&workspace.count_runs()));
        workspace.line("sync").exits(0);
        assert_eq!(workspace.count_runs(), days);
    }
    killer.has_landed();
    workspace.line("doctor --check").exits(0);
}

#[test]
fn a_bisection_that_was_killed_in_its_journal_or_while_it_saved_names_the_same_commit() {
    let ((workspace, hashes), mut killer) = (one_step(), Killer::default());
    let range = format!("{}..HEAD", hashes[0]);
    let bisect = ["bisect", &range, "--format", "json", "--", "sh bench.sh"];
    assert_eq!(workspace.count_runs(), 0);
    killer.kill(&workspace, &bisect, Duration::from_millis(80));
    killer.has_landed();

    let journals = files(&workspace.root().join(".driftbook/bisecting"));
    let [journal] = &journals[..] else { panic!("{journals:?}") };
    let lines = fs::read(journal).unwrap();
    fs::write(journal, &lines[..lines.len() - 10]).unwrap();
    let result = workspace.run(&bisect).exits(0).json();
    assert_eq!(column(&result["culprits"], "commit"), json!([hashes[6]]));
    workspace.line("doctor --check").exits(0);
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
        kill_after(&workspace, &remove, time.mul_f64(share));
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
