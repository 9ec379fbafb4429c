//! `bisect`, on real repositories with small shell commands for benchmarks.
#![cfg(unix)]

mod events;
mod real_program;

use std::fs;

use serde_json::{Value, json};

use crate::{
    measuring::{commit, repository},
    processes::{eventually, interrupt},
    workspace::{Ran, Workspace, column},
};

pub use events::with_event;

/// A commit for each text of the file `cost`, and their hashes.
fn history(costs: &[&str]) -> (Workspace, Vec<String>) {
    let workspace = repository();
    workspace.write(".gitignore", ".driftbook\n");
    let hashes = costs.iter().map(|cost| commit(&workspace, "cost", cost)).collect();
    (workspace, hashes)
}

/// Of ten commits, the one with the index 6 is 20% slower.
pub fn one_step() -> (Workspace, Vec<String>) {
    history(&[&["6000"; 6][..], &["7200"; 4]].concat())
}

fn bisect(workspace: &Workspace, hashes: &[String], options: &[&str], command: &str) -> Ran {
    let range = format!("{}..HEAD", hashes[0]);
    workspace.run(&[&["bisect", &range, "--format", "json"], options, &["--", command]].concat())
}

fn commits(result: &Value, list: &str) -> Value {
    column(&result[list], "commit")
}

fn logged(workspace: &Workspace) -> usize {
    fs::read_to_string(workspace.home().join("log")).unwrap_or_default().lines().count()
}

#[test]
fn the_culprit_is_named_with_its_size_and_the_repository_is_left_alone() {
    let (workspace, hashes) = one_step();
    workspace.write("cost", "edited");
    let state = || {
        ["status --short", "for-each-ref", "worktree list"]
            .map(|line| workspace.git(&Vec::from_iter(line.split(' '))))
    };
    let before = state();
    let ran = bisect(&workspace, &hashes, &["--fail-on", "warning"], "echo >> ~/log; sh bench.sh");
    let result = ran.exits(1).json();
    assert_eq!((&result["outcome"], &result["candidates"]), (&json!("found"), &json!([])));
    assert_eq!(commits(&result, "culprits"), json!([hashes[6]]));
    let culprit = &result["culprits"][0];
    assert_eq!(
        (&culprit["subject"], &culprit["author"]),
        (&json!("Change cost"), &json!("Test Author"))
    );
    assert!((culprit["delta"].as_f64().unwrap() - 20.0).abs() < 1.5, "{culprit}");
    assert_eq!(result["executions"], logged(&workspace));
    assert_eq!(state(), before);
}

#[test]
fn two_steps_are_found_and_commits_that_do_not_build_leave_a_range() {
    let costs =
        ["6000", "6000", "broken", "6000", "7200", "7200", "broken", "broken", "9000", "9000"];
    let (workspace, hashes) = history(&costs);
    let build = r#"read cost < cost; [ "$cost" != broken ] || { echo no such symbol; exit 1; }"#;
    let result = bisect(&workspace, &hashes, &["--build", build], "sh bench.sh").exits(0).json();
    assert_eq!(result["outcome"], "range");
    assert_eq!(commits(&result, "culprits"), json!([hashes[4]]));
    assert_eq!(commits(&result, "candidates"), json!(hashes[6..=8]));
    assert!(result["notes"].to_string().contains("no such symbol"), "{result}");
}

#[test]
fn a_merge_is_entered() {
    let (workspace, hashes) = history(&["6000", "6000"]);
    workspace.git(&["switch", "--create", "side"]);
    let side = ["6000", "7200", "7200"].map(|cost| commit(&workspace, "cost", cost));
    workspace.git(&["switch", "main"]);
    commit(&workspace, "notes", "one");
    workspace.git(&["merge", "--no-edit", "side"]);
    commit(&workspace, "notes", "two");
    let result = bisect(&workspace, &hashes, &[], "sh bench.sh").exits(0).json();
    assert_eq!(commits(&result, "culprits"), json!([side[1]]));
}

#[test]
fn one_of_several_benchmarks_is_followed_by_name_or_for_being_worse() {
    let (workspace, hashes) = one_step();
    let command = "sh bench.sh; echo BenchmarkOther-8 100 500 ns/op";
    let any = bisect(&workspace, &hashes, &[], command).exits(0).json();
    assert_eq!(
        (&any["subject"], commits(&any, "culprits")),
        (&json!("BenchmarkParse"), json!([hashes[6]]))
    );
    let other = bisect(&workspace, &hashes, &["--benchmark", "Other"], command).exits(0).json();
    assert_eq!((&other["outcome"], &other["culprits"]), (&json!("not_reproduced"), &json!([])));
    bisect(&workspace, &hashes, &["--benchmark", "Missing"], command)
        .exits(2)
        .says("no benchmark or test \"Missing\"")
        .says("Parse (time)");
}

#[test]
fn a_flaky_test_and_a_failing_command_are_traced_to_their_commit() {
    let (workspace, hashes) = one_step();
    let flaky = r#"read cost < cost; failure=
        if [ $cost = 7200 ] && [ $(($(cat ~/log | awk 'END { srand(NR * 7919); print int(rand() * 1000) }') % 2)) = 0 ]; then failure='<failure/>'; fi
        echo >> ~/log
        echo "<testsuite name='s'><testcase name='steady'/><testcase name='login'>$failure</testcase></testsuite>" > report.xml
        [ -z "$failure" ]"#;
    fs::write(workspace.home().join("log"), "").unwrap();
    let result = bisect(&workspace, &hashes, &["--output", "report.xml"], flaky).exits(0).json();
    assert_eq!(commits(&result, "culprits"), json!([hashes[6]]), "{result}");
    assert!(result["summary"].as_str().unwrap().contains("login fails in"), "{result}");

    let result =
        bisect(&workspace, &hashes, &[], "read cost < cost; [ $cost = 6000 ]").exits(0).json();
    assert_eq!(commits(&result, "culprits"), json!([hashes[6]]), "{result}");
    assert_eq!(result["culprits"][0]["delta"], 100.0);
}

#[test]
fn it_goes_on_after_ctrl_c_and_after_a_kill() {
    let (workspace, hashes) = one_step();
    let command = "echo >> ~/log; read stop < ~/stop; \
                   [ $(awk 'END { print NR }' ~/log) != $stop ] || sleep 60; sh bench.sh";
    let range = format!("{}..HEAD", hashes[0]);
    let stop_at =
        |run: usize| fs::write(workspace.home().join("stop"), format!("{run}\n")).unwrap();
    let started = |run: usize| {
        stop_at(run);
        let child = workspace.start(&["bisect", &range, "--", command]);
        eventually("the run that hangs", || (logged(&workspace) == run).then_some(()));
        child
    };
    assert_ne!(interrupt(started(13)).says("cancelled").status, 0);
    let mut killed = started(22);
    killed.kill().unwrap();
    killed.wait().unwrap();

    stop_at(0);
    let result = bisect(&workspace, &hashes, &[], command).exits(0).json();
    assert_eq!(commits(&result, "culprits"), json!([hashes[6]]));
    // After their warm-ups, the first had made five whole pairs and the second three.
    assert_eq!(result["executions"], logged(&workspace) - 22 + 16, "{result}");
    assert_eq!(fs::read_dir(workspace.root().join(".driftbook/bisecting")).unwrap().count(), 0);
}

#[test]
fn a_search_that_is_out_of_time_blames_no_one() {
    let (workspace, hashes) = one_step();
    let options = ["--max-time", "0.001", "--timeout", "1m"];
    let result = bisect(&workspace, &hashes, &options, "sh bench.sh").exits(0).json();
    assert_eq!((&result["outcome"], &result["is_out_of_time"]), (&json!("range"), &json!(true)));
    assert_eq!(
        (&result["culprits"], commits(&result, "candidates")),
        (&json!([]), json!(hashes[1..]))
    );
}

#[test]
fn what_cannot_be_bisected_is_said_plainly() {
    let (workspace, hashes) = one_step();
    bisect(&workspace, &hashes, &[], "echo out of cheese; exit 3").exits(2).says("out of cheese");
    bisect(&workspace, &hashes, &["--build", "false"], "sh bench.sh")
        .exits(2)
        .says("does not build");
    workspace.line("bisect HEAD..HEAD~3 -- true").exits(2).says("holds no commit");
    workspace.line("bisect nowhere..HEAD -- true").exits(2).says("has no commit nowhere");
    workspace.line("bisect 3fa8 -- true").exits(2).says("BASE..NEW");
    workspace.write("driftbook.toml", "[recipes.all]\ncommand = 'echo >> ~/log'\n");
    assert_ne!(workspace.line("bisect HEAD~3..HEAD --recipe all").says("not approved").status, 0);
    assert_eq!(logged(&workspace), 0);

    let shallow = Workspace::new().with_git();
    bisect(&shallow, &hashes, &[], "true").exits(2).says("no git repository");
    shallow.git(&["init"]);
    shallow.git(&["fetch", "--depth=2", &format!("file://{}", workspace.root().display()), "main"]);
    shallow.git(&["checkout", "--force", "FETCH_HEAD"]);
    bisect(&shallow, &hashes, &[], "true").exits(2).says("shallow clone").says("--unshallow");
}
