//! GitLab CI as a source, against a stand-in written from GitLab's documentation.

use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::{
    samples::{go, junit},
    stand_in::{
        ci_services::zipped,
        gitlab::{Job, Pipeline, Project, gitlab},
    },
    workspace::{Workspace, column},
};

fn job(name: &'static str, status: &'static str) -> Job {
    Job { name, status, ..Job::default() }
}

fn reporting(name: &'static str, test: &'static str, status: &'static str) -> Job {
    Job { tests: vec![(test, status)], ..job(name, status) }
}

pub fn benchmarking(value: f64) -> Job {
    Job { archive: Some(zipped(&[("bench.txt", go(&[("A", value)]))])), ..job("bench", "success") }
}

pub fn on_main(jobs: Vec<Job>) -> Pipeline {
    Pipeline { reference: "main", status: "success", parent: None, jobs }
}

/// The project as the source `gl`.
pub fn with_gitlab(pipelines: Vec<Pipeline>) -> (Workspace, Arc<Mutex<Project>>) {
    let (mut workspace, state) =
        (Workspace::new(), Arc::new(Mutex::new(Project { pipelines, downloads: 0 })));
    workspace.variables.push(("DRIFTBOOK_TOKEN_GL", "sesame".into()));
    let url = gitlab(state.clone());
    workspace.line(&format!("source add gitlab gl --repo shop/web/app --url {url}")).exits(0);
    (workspace, state)
}

const OUTCOMES: &str = "SELECT list(concat_ws(' ', r.job, r.tags['attempt'], t.test, t.outcome) ORDER BY r.started_at, t.test)
                        FROM test_results t JOIN runs r USING (run_id)";

#[test]
fn artifacts_and_test_reports_arrive_with_their_job_and_commit_and_only_once() {
    let pipeline = |value| {
        on_main(vec![
            benchmarking(value),
            reporting("unit", "pays", "failed"),
            job("deploy", "manual"),
        ])
    };
    let running = Pipeline { status: "running", ..pipeline(8.0) };
    let (mut workspace, state) =
        with_gitlab(vec![pipeline(5.0), pipeline(6.0), pipeline(7.0), running]);
    assert!(workspace.read("driftbook.toml").contains("kind = \"gitlab\""));
    assert_eq!(column(&workspace.json("source list"), "kind"), json!(["gitlab"]));
    workspace.line("source test gl").exits(0);

    workspace
        .line("fetch gl")
        .exits(0)
        .says("Imported 6 runs")
        .says("Not finished yet: 1 pipeline");
    let runs = workspace.sql("SELECT signal, job, state, branch, url, started_at FROM runs WHERE commit_sha LIKE '%02' ORDER BY 1");
    let run = |signal: &str, job: &str, state: &str, index: u8| json!({"signal": signal, "job": job, "state": state, "branch": "main", "url": format!("https://example.com/jobs/20{index}"), "started_at": format!("2026-05-02 10:0{index}:00")});
    assert_eq!(
        runs,
        json!([run("benchmark", "bench", "success", 0), run("test", "unit", "failure", 1)])
    );
    assert_eq!(workspace.value("SELECT min(message) FROM test_cases"), "wanted \"a\" <b>\nat 3");
    workspace.line("runs").exits(0).says("Change 2");
    let timed = "SELECT list(concat_ws(' ', job, duration_s, queued_s, runner) ORDER BY job)
                 FROM ci_jobs WHERE commit_sha LIKE '%02'";
    assert_eq!(workspace.value(timed), json!(["bench 60.5 2.25 small", "unit 61.5 2.25 small"]));

    state.lock().unwrap().pipelines[3].status = "failed";
    workspace.line("fetch gl").exits(0).says("Imported 2 runs. Fetched before: 3 pipelines");
    assert_eq!(state.lock().unwrap().downloads, 4);
    workspace.variables.clear();
    workspace.line("fetch gl").exits(4).says("source login gl");
}

#[test]
fn a_retry_keeps_the_failed_attempt_and_no_test_is_counted_twice() {
    let archived = |passes| Job {
        archive: Some(zipped(&[("junit.xml", junit(&[("pays", passes)]))])),
        ..reporting("e2e", "pays", if passes { "success" } else { "failed" })
    };
    let first = vec![
        archived(false),
        reporting("unit 1/2", "adds", "success"),
        reporting("unit 2/2", "sorts", "success"),
    ];
    let (workspace, state) = with_gitlab(vec![on_main(first)]);
    workspace.line("fetch gl").exits(0);
    state.lock().unwrap().pipelines[0].jobs.push(archived(true));
    workspace.line("fetch gl").exits(0).says("Imported 1 run");
    assert_eq!(
        workspace.value(OUTCOMES),
        json!(["e2e 1 pays fail", "unit 1 adds pass", "unit 1 sorts pass", "e2e 2 pays pass"])
    );
    assert_eq!(
        workspace
            .value("SELECT list(state ORDER BY started_at) FROM workflow_runs WHERE job = 'e2e'"),
        json!(["failure", "success"])
    );
}

#[test]
fn what_cannot_be_had_is_counted_as_missing() {
    let jobs = vec![
        Job { has_expired: true, ..job("old", "success") },
        Job { is_private: true, ..benchmarking(5.0) },
        reporting("unit", "pays", "failed"),
        reporting("unit", "pays", "success"),
    ];
    let (workspace, state) = with_gitlab(vec![on_main(jobs)]);
    workspace
        .line("fetch gl")
        .exits(0)
        .says("Expired, and so missing: 1 artifact")
        .says("Closed to these credentials, and so missing: 1 artifact")
        .says("Hidden by a retry, and so missing: 1 test report");
    state.lock().unwrap().pipelines[0].jobs[1].is_private = false;
    workspace.line("fetch gl").exits(0).says("Imported 1 run");
}

#[test]
fn merge_requests_stay_off_the_main_line_and_child_pipelines_come_with_their_parent() {
    let proposed =
        Pipeline { reference: "refs/merge-requests/12/head", ..on_main(vec![benchmarking(9.0)]) };
    let child = Pipeline { parent: Some(1), ..on_main(vec![benchmarking(5.0)]) };
    let (workspace, _) =
        with_gitlab(vec![on_main(vec![reporting("unit", "pays", "success")]), proposed, child]);
    workspace.line("fetch gl --branch main --job ben*").exits(0).says("Imported 1 run");
    workspace.line("fetch gl --since 2026-05-02").exits(0).says("Imported 1 run");
    assert_eq!(
        workspace.sql("SELECT role, branch, tags['pr'] AS pr FROM runs ORDER BY started_at"),
        json!([{"role": "pull_request", "branch": "pull/12", "pr": "12"}, {"role": "main_line", "branch": "main", "pr": null}])
    );
}

#[test]
fn githubs_token_is_never_sent_to_gitlab() {
    let (mut workspace, _) = with_gitlab(vec![on_main(vec![benchmarking(5.0)])]);
    workspace.variables = vec![("GITHUB_TOKEN", "sesame".into())];
    workspace.line("fetch gl").exits(4).says("hides it from these credentials");
    workspace.line("source add gitlab com --repo 42").exits(0);
    workspace.line("source list").exits(0).says("https://gitlab.com/api/v4");
}
