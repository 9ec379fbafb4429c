//! `measure`, on real repositories with small shell commands for benchmarks.
#![cfg(unix)]

mod recipes;
mod safety;

use std::{env, fs, os::unix::fs::symlink};

use serde_json::{Value, json};

use crate::workspace::{Ran, Workspace, column};

/// Prints the time in the file `cost` as Go does, with a noise of 1% that the number of the process picks.
const BENCH: &str =
    r#"read cost < cost; echo "BenchmarkParse 100 $((cost + $$ % 7 * cost / 600)) ns/op""#;

/// An empty repository, in which the product finds git and a few small tools.
pub fn repository() -> Workspace {
    let workspace = Workspace::new().with_git();
    for tool in ["sh", "cat", "awk", "sleep", "cp", "mkdir", "timeout", "dd", "uname", "sed"] {
        let places = env::split_paths(&env::var_os("PATH").unwrap()).collect::<Vec<_>>();
        if let Some(path) = places.iter().map(|own| own.join(tool)).find(|path| path.is_file()) {
            symlink(path, workspace.home().join(tool)).unwrap();
        }
    }
    workspace.git(&["init", "--initial-branch=main"]);
    workspace.write("bench.sh", BENCH);
    workspace
}

pub fn commit(workspace: &Workspace, file: &str, text: &str) -> String {
    workspace.write(file, format!("{text}\n"));
    workspace.git(&["add", "--all"]);
    workspace.git(&["commit", "--allow-empty", "--message", &format!("Change {file}")]);
    workspace.git(&["rev-parse", "HEAD"])
}

/// Its last commit is 10% slower than the one before.
pub fn slowed() -> Workspace {
    let workspace = repository();
    commit(&workspace, "cost", "6000");
    commit(&workspace, "cost", "6600");
    workspace
}

/// Of the last commit against its parent.
fn measure(workspace: &Workspace, options: &[&str], command: &str) -> Ran {
    let start = ["measure", "HEAD~1", "HEAD", "--format", "json"];
    workspace.run(&[&start, options, &["--", command]].concat())
}

fn notes(report: &Value) -> String {
    report["notes"].as_array().unwrap().iter().map(|note| note.as_str().unwrap()).collect()
}

#[test]
fn a_slowdown_fails_the_gate_is_saved_and_stays_so_after_a_rebuild() {
    let workspace = slowed();
    let report = measure(&workspace, &["--fail-on", "warning"], "sh bench.sh").exits(1).json();
    let found = &report["findings"];
    assert_eq!(column(found, "change"), json!(["regression"]));
    assert!((found[0]["delta"].as_f64().unwrap() - 10.0).abs() < 1.2, "{found}");
    assert_eq!(report["events"][0]["commits"][0]["commit"], workspace.git(&["rev-parse", "HEAD"]));
    assert_eq!(report["base"]["runs"], report["new"]["runs"]);

    let judged = |all: &Value| ["id", "delta", "change", "evidence"].map(|key| column(all, key));
    assert_eq!(judged(&workspace.findings()), judged(found));
    workspace.write("driftbook.toml", "[thresholds]\nnew_hotspot = 3\n");
    assert_eq!(judged(&workspace.findings()), judged(found));
    fs::remove_file(workspace.root().join(".driftbook/store.duckdb")).unwrap();
    assert_eq!(judged(&workspace.findings()), judged(found));

    assert_eq!(workspace.json("trend"), json!([]), "its runs are no history");
    measure(&workspace, &[], "sh bench.sh").exits(0);
    assert_eq!(column(&workspace.findings(), "id"), column(found, "id"));
}

#[test]
fn a_revision_is_the_same_as_itself_in_a_repository_without_a_workspace() {
    let workspace = slowed();
    fs::remove_file(workspace.root().join("driftbook.toml")).unwrap();
    let ran = workspace.line("measure HEAD HEAD --fail-on warning -- sh bench.sh").exits(0);
    ran.says("no findings").says("The same within the minimum effect: Parse time");
    assert!(!workspace.root().join(".driftbook").exists());
}

#[test]
fn each_revision_is_built_once_and_the_sides_run_in_pairs_of_either_order() {
    let workspace = slowed();
    let build = "cp cost built; echo build >> ~/log";
    let command = "cat built >> ~/log; echo BenchmarkParse 1 5 ns/op";
    measure(&workspace, &["--build", build, "--alpha", "0.000001"], command).exits(0);
    let log = fs::read_to_string(workspace.home().join("log")).unwrap();
    let lines: Vec<_> = log.lines().collect();
    assert_eq!(lines[..4], ["build", "build", "6000", "6600"]);
    let orders = std::collections::BTreeSet::from_iter(lines[4..].chunks(2));
    assert_eq!(Vec::from_iter(orders), [["6000", "6600"], ["6600", "6000"]]);
}

#[test]
fn exact_counts_settle_at_once() {
    let workspace = slowed();
    let count = r#"echo "BenchmarkParse 1 $(cat cost) allocs/op""#;
    let declared = format!("echo Unit allocs/op assume=exact; {count}");
    for (command, pairs) in [(declared.as_str(), 1), (count, 3)] {
        let report = measure(&workspace, &["--fail-on", "warning"], command).exits(1).json();
        assert_eq!(report["new"]["runs"], pairs);
        assert_eq!(
            column(&report["findings"], "levels_text"),
            json!(["6,000 allocs/op → 6,600 allocs/op"])
        );
    }
}

#[test]
fn what_is_unsettled_when_the_time_is_up_is_said_to_be_and_fails_no_gate() {
    let options = ["--max-time", "1ms", "--timeout", "5m", "--fail-on", "warning"];
    let report = measure(&slowed(), &options, "sh bench.sh")
        .exits(0)
        .says("could not be confirmed or ruled out")
        .json();
    assert_eq!(column(&report["findings"], "change"), json!(["inconclusive"]));
    assert!(notes(&report).contains("stopped at the --max-time of 1ms.Not settled: Parse time"));
}

#[test]
fn results_come_from_the_output_and_never_from_an_earlier_run() {
    let workspace = slowed();
    commit(&workspace, "out.txt", "BenchmarkOld 1 5 ns/op");
    commit(&workspace, "cost", "9000");
    for (output, command) in
        [("out.txt", "sh bench.sh >> out.txt"), ("out", "mkdir -p out; sh bench.sh > out/$$.txt")]
    {
        let report = measure(&workspace, &["--output", output], command).exits(0).json();
        assert_eq!(report["summary"], "Compared 1 benchmark metric: 1 regression.");
    }
    let outside = workspace.write("old.txt", "BenchmarkOld 1 5 ns/op\n");
    for output in ["out.txt", outside.to_str().unwrap()] {
        measure(&workspace, &["--output", output], "true").exits(2).says("wrote no results to");
    }
    assert!(outside.exists());
}

#[test]
#[cfg(target_os = "linux")]
fn a_command_that_prints_no_results_is_timed_with_its_own_memory() {
    let workspace = repository();
    commit(&workspace, "size", "4M");
    commit(&workspace, "size", "64M");
    let command = "echo took 5; dd if=/dev/zero of=/dev/null count=1 bs=$(cat size)";
    let report = measure(&workspace, &[], command).exits(0).json();
    assert_eq!(report["compared"]["benchmark_metrics"], 3);
    let findings = report["findings"].as_array().unwrap();
    let memory = findings.iter().find(|finding| finding["metric"] == "memory").unwrap();
    let [before, after] = ["before", "after"].map(|side| memory[side].as_f64().unwrap() / 1e6);
    assert!((4.0..12.0).contains(&before) && (64.0..80.0).contains(&after), "{memory}");
}

#[test]
fn profiles_of_both_sides_name_the_function_wherever_the_profiler_puts_them() {
    let workspace = repository();
    workspace.write("cost", "6000\n");
    commit(&workspace, "stacks", "main;parse 1000\nmain;print 3000");
    workspace.write("cost", "9000\n");
    commit(&workspace, "stacks", "main;parse 3000\nmain;print 3000");
    for profiler in ["cat stacks", r#"cp stacks "$DRIFTBOOK_PROFILE""#, "cp stacks cpu.folded"] {
        let report = measure(&workspace, &["--profile", profiler], "sh bench.sh").exits(0).json();
        let findings = report["findings"].as_array().unwrap().iter();
        let named =
            findings.filter(|own| own["signal"] == "profile" && own["change"] == "regression");
        assert_eq!(Vec::from_iter(named.map(|own| &own["subject"])), ["parse"], "{profiler}");
        assert_eq!(report["events"].as_array().unwrap().len(), 1);
    }
    measure(&workspace, &["--profile", "true"], "sh bench.sh").exits(2).says("recorded no profile");
}

#[test]
fn a_test_that_begins_to_fail_is_a_finding_and_no_failure_of_the_command() {
    let workspace = repository();
    let report = |body| {
        format!(r#"<testsuite name="s"><testcase name="adds">{body}</testcase></testsuite>"#)
    };
    commit(&workspace, "test.sh", &format!("echo '{}'", report("")));
    commit(&workspace, "test.sh", &format!("echo '{}'; exit 1", report("<failure/>")));
    let report = measure(&workspace, &["--fail-on", "warning"], "sh test.sh").exits(1).json();
    assert_eq!(column(&report["findings"], "title"), json!(["adds"]));
    assert_eq!(workspace.json("scan")["findings"], json!([]));
}

#[test]
fn failures_name_the_revision_show_the_output_and_save_nothing() {
    let workspace = slowed();
    let fails = "read cost < cost; [ $cost = 6000 ] || { echo too costly >&2; exit 7; }";
    measure(&workspace, &["--build", fails], "true").exits(2).says("HEAD does not build");
    let ran = measure(&workspace, &[], &format!("sh bench.sh; {fails}")).exits(2);
    ran.says("error: HEAD: ").says("exited with 7").says("\n  too costly");
    workspace.line("measure nowhere . -- true").exits(2).says("no revision \"nowhere\"");
    workspace.line("measure HEAD . --max-time soon -- true").exits(2).says("90s, 10m");
    assert_eq!(workspace.count_runs(), 0);
    let elsewhere = Workspace::new().with_git();
    elsewhere.line("measure HEAD . -- true").exits(2).says("no git repository");
}
