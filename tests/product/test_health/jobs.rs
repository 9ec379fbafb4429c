use driftbook_model::Time;
use serde_json::{Value, json};

use super::{case, fields, report};
use crate::{
    stand_in::{Reply, Request, ci_services::zipped, serve},
    workspace::Workspace,
};

const DAYS: i64 = 28;
const SYSTEMS: [&str; 2] = ["linux", "macos"];

fn time(day: i64, seconds: i64) -> Time {
    Time::from_micros((1_777_593_600 + day * 86_400 + seconds) * 1_000_000).unwrap()
}

/// From day 20, `exports` takes 100 s more on linux. From day 22, macos waits 10 minutes more for its runner.
fn job(day: i64, system: usize) -> Value {
    let queued = 10 + day % 3 + if system == 1 && day >= 22 { 600 } else { 0 };
    let took = 300 + day % 5 + if system == 0 && day >= 20 { 100 } else { 0 };
    json!({"id": 2 * day + system as i64, "name": format!("test ({})", SYSTEMS[system]), "run_attempt": 1, "conclusion": "success",
        "created_at": time(day, 0), "started_at": time(day, queued), "completed_at": time(day, queued + took), "runner_name": "r1"})
}

fn github() -> String {
    serve(|Request { path, query, .. }| {
        let run = |day| {
            json!({"id": day, "name": "CI", "head_sha": format!("c{day}"), "head_branch": "main", "event": "push",
                "status": "completed", "conclusion": "success", "run_started_at": time(day, 0)})
        };
        let path = path.strip_prefix("/repos/shop/app/actions/").unwrap();
        match Vec::from_iter(path.split('/'))[..] {
            ["runs"] => Reply::json(
                200,
                &json!({"total_count": DAYS, "workflow_runs": Vec::from_iter((0..DAYS).map(run))}),
            ),
            ["runs", day, "jobs"] => {
                assert_eq!(query["filter"], "all");
                let mut jobs =
                    Vec::from_iter((0..2).map(|system| job(day.parse().unwrap(), system)));
                // A job that was not run again is listed with the later attempt too, and one that was skipped has times.
                jobs.extend([0, 1].map(|_| jobs[0].clone()));
                (jobs[2]["run_attempt"], jobs[3]["name"], jobs[3]["conclusion"]) =
                    (2.into(), "deploy".into(), "skipped".into());
                Reply::json(200, &json!({"total_count": 4, "jobs": jobs}))
            }
            ["runs", day, "artifacts"] => {
                let artifact = |system: usize| json!({"id": 2 * day.parse::<usize>().unwrap() + system, "name": format!("junit-{}", SYSTEMS[system])});
                Reply::json(
                    200,
                    &json!({"total_count": 2, "artifacts": [artifact(0), artifact(1)]}),
                )
            }
            ["artifacts", id, "zip"] => {
                let id: u32 = id.parse().unwrap();
                let seconds = if id >= 40 && id.is_multiple_of(2) { 150.0 } else { 50.0 }
                    + f64::from(id % 7) / 10.0;
                Reply::bytes(&zipped(&[(
                    "junit.xml",
                    report([
                        case("orders", "exports", seconds, None),
                        case("orders", "stores", 9.0, None),
                    ]),
                )]))
            }
            _ => Reply::new(404, "", "{}"),
        }
    })
}

#[test]
fn jobs_are_timed_their_steps_are_found_and_put_down_to_tests_and_each_report_counts_once() {
    let workspace = Workspace::new();
    workspace.line(&format!("source add github gh --repo shop/app --url {}", github())).exits(0);
    workspace.line("fetch gh").exits(0).says("Imported 56 runs");
    assert_eq!(
        fields(
            &workspace.sql("FROM ci_jobs WHERE build_id = '23' ORDER BY job"),
            "workflow job attempt duration_s queued_s runner commit_sha"
        ),
        json!([
            ["CI", "test (linux)", 1, 403.0, 12.0, "r1", "c23"],
            ["CI", "test (macos)", 1, 303.0, 612.0, "r1", "c23"]
        ])
    );
    let scanned = workspace
        .line("scan --format json")
        .says("14 runs from 2026-05-22 to 2026-05-28 against 42 runs")
        .json();
    assert_eq!(
        fields(&scanned["findings"], "title metric change at/commit"),
        json!([
            ["exports (artifact=junit-linux)", "duration", "regression", "c20"],
            ["CI / test (linux)", "job_duration", "regression", "c20"],
            ["CI / test (macos)", "queue_time", "changed", null]
        ])
    );
    let summary = scanned["findings"][1]["summary"].as_str().unwrap();
    assert!(summary.ends_with("The most: orders › exports (+100 s)."), "{summary}");
    let mut titles = Vec::from_iter(
        scanned["events"].as_array().unwrap().iter().map(|event| event["title"].as_str().unwrap()),
    );
    titles.sort_unstable();
    assert_eq!(
        titles,
        [
            "The job CI / test (linux) got slower",
            "The job CI / test (macos) began to wait longer for a runner"
        ]
    );
    let jobs = workspace.json("query run tests/jobs -p since=2026-05-28 -p job=CI");
    assert_eq!(
        fields(&jobs, "job minutes queued_seconds timed_by"),
        json!([
            ["CI / test (linux)", 6.7, 10.0, "service"],
            ["CI / test (macos)", 5.03, 610.0, "service"]
        ])
    );

    workspace.line("undo").exits(0);
    assert_eq!(workspace.sql("FROM ci_jobs"), json!([]));
}
