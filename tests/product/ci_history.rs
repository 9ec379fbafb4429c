//! CI runs, from their services and folders to findings.

use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::{
    samples::junit,
    stand_in::{
        Reply,
        ci_services::{Actions, Bucket, bucket, github, prow_run, zipped},
        serve,
    },
    workspace::{Workspace, column},
};

pub fn with_github(runs: u64) -> (Workspace, Arc<Mutex<Actions>>) {
    let (mut workspace, state) =
        (Workspace::new(), Arc::new(Mutex::new(Actions { runs, ..Actions::default() })));
    workspace.variables.push(("DRIFTBOOK_TOKEN_GH", "sesame".into()));
    workspace
        .line(&format!("source add github gh --repo shop/app --url {}", github(state.clone())))
        .exits(0);
    (workspace, state)
}

#[test]
fn github_artifacts_arrive_with_their_run_and_a_fetch_carries_on_and_repeats_nothing() {
    let (mut workspace, state) = with_github(5);
    workspace.line("source test gh").exits(0);
    state.lock().unwrap().broken = Some(3);
    workspace.line("fetch gh").exits(4).says("2 runs were stored first");
    state.lock().unwrap().broken = None;
    state.lock().unwrap().limited = (2, 1);
    workspace
        .line("fetch gh")
        .exits(0)
        .says("Imported 2 runs")
        .says("Expired, and so missing: 2 artifacts")
        .says("Not finished yet: 1 workflow run");
    let runs = workspace.sql("SELECT signal, items, branch, job, url, tags['attempt'] AS attempt, tags['artifact'] AS artifact FROM runs WHERE commit_sha LIKE '%03' ORDER BY 1");
    let run = |signal: &str, items: u32| json!({"signal": signal, "items": items, "branch": "main", "job": "CI", "url": "https://example.com/shop/app/actions/runs/3", "attempt": "1", "artifact": "results-linux"});
    assert_eq!(runs, json!([run("benchmark", 1), run("test", 2)]));
    workspace.line("fetch gh").exits(0).says("Imported 0 runs. Fetched before: 4 workflow runs");
    assert_eq!(state.lock().unwrap().downloads, 2);

    state.lock().unwrap().limited = (1, 3000);
    workspace.line("fetch gh").exits(4).says("try again then");
    workspace.line("fetch gh --offline").exits(4);
    workspace.variables.clear();
    workspace.line("fetch gh").exits(4).says("source login gh");
}

#[test]
fn a_run_that_passed_when_run_again_keeps_its_failed_attempt() {
    let (workspace, state) = with_github(5);
    state.lock().unwrap().rerun = Some(4);
    workspace.line("fetch gh").exits(0);
    let attempts = workspace.sql(
        "SELECT r.job, r.tags['attempt'] AS attempt, r.state, t.outcome FROM test_results t JOIN runs r USING (run_id)
         WHERE t.test = 't' AND r.commit_sha LIKE '%04' ORDER BY 2",
    );
    assert_eq!(
        attempts,
        json!([{"job": "CI", "attempt": "1", "state": "failure", "outcome": "fail"}, {"job": "CI", "attempt": "2", "state": "success", "outcome": "pass"}])
    );
    assert_eq!(workspace.value("SELECT count(*) FROM workflow_runs WHERE state = 'failure'"), 1);
    workspace.line("fetch gh").exits(0).says("Imported 0 runs. Fetched before: 4 workflow runs");
}

#[test]
fn prow_has_the_public_bucket_by_default_and_says_that_the_old_one_is_closed() {
    let origin = serve(|request| match request.path.contains("/test-platform-results-public/") {
        true => Reply::json(200, &json!({})),
        false => Reply::json(401, &json!({"error": {"message": "Anonymous caller has no access"}})),
    });
    let workspace = Workspace::new();
    workspace.line(&format!("source add prow new --url {origin}")).exits(0);
    workspace.line("source test new").exits(0);
    workspace
        .line(&format!("source add prow old --bucket test-platform-results --url {origin}"))
        .exits(0);
    workspace
        .line("fetch old --job aws")
        .exits(4)
        .says("New runs are in the bucket test-platform-results-public");
}

#[test]
fn more_workflow_runs_than_one_list_holds_are_all_fetched() {
    let (workspace, _) = with_github(1150);
    workspace.line("fetch gh --artifact none").exits(0);
    assert_eq!(
        workspace.sql("SELECT count(DISTINCT url) AS n FROM workflow_runs"),
        json!([{"n": 1149}])
    );
}

/// `pay` fails on one job from day 30 on. Day 33 broke down, and left a report in which all failed.
pub fn nightly(job: &str, days: std::ops::Range<u64>, mended: u64) -> Vec<(String, String)> {
    let run = |day: u64| {
        let fails = job == "aws" && (30..mended).contains(&day) || day == 33;
        let report = junit(&[("pay", !fails), ("browse", day != 33)])
            .replace("\"no\"", &format!("\"dial 10.0.0.{day}:443: timed out after {day}s\""));
        prow_run(
            job,
            day,
            Some(if day == 33 {
                "error"
            } else if fails {
                "FAILURE"
            } else {
                "SUCCESS"
            }),
            Some(report),
        )
    };
    days.flat_map(run).collect()
}

#[test]
fn a_prow_job_is_fetched_from_its_bucket_once() {
    let objects = [
        nightly("aws", 0..5, 99),
        prow_run("aws", 5, Some("ABORTED"), None),
        prow_run("aws", 6, None, None),
    ]
    .concat();
    let (workspace, state) = (
        Workspace::new(),
        Arc::new(Mutex::new(Bucket { objects: objects.into_iter().collect(), reads: 0 })),
    );
    workspace
        .line(&format!("source add prow ci --bucket runs --url {}", bucket(state.clone())))
        .exits(0);
    workspace.line("fetch ci").exits(2).says("--job");
    workspace.line("fetch ci --job gcp").exits(2).says("no run of the job gcp");
    workspace
        .line("fetch ci --job aws --since 2026-05-04")
        .exits(0)
        .says("Imported 3 runs")
        .says("Not finished yet: 1 run");
    state.lock().unwrap().objects.extend(prow_run("aws", 6, Some("SUCCESS"), None));
    workspace.line("fetch ci --job aws").exits(0).says("Imported 4 runs. Fetched before: 3 runs");
    let reads = state.lock().unwrap().reads;
    workspace.line("fetch ci --job aws").exits(0).says("Imported 0 runs");
    assert_eq!(state.lock().unwrap().reads, reads);
    let runs = workspace.sql("SELECT job, state, branch, url, items FROM runs WHERE commit_sha IN ('c4', 'c5') ORDER BY started_at");
    let run = |state: &str, day: u32, items: u32| json!({"job": "aws", "state": state, "branch": "main", "url": format!("https://example.com/view/aws/{day}"), "items": items});
    assert_eq!(runs, json!([run("success", 4, 2), run("aborted", 5, 0)]));
    assert_eq!(
        workspace
            .sql("SELECT job, duration_s, queued_s, count(*) AS runs FROM ci_jobs GROUP BY ALL"),
        json!([{"job": "aws", "duration_s": 600.0, "queued_s": null, "runs": 7}])
    );
}

pub fn import_nightly(workspace: &Workspace, days: std::ops::Range<u64>, mended: u64) {
    for job in ["aws", "gcp", "aggregated-aws"] {
        let files = nightly(job, days.clone(), mended);
        workspace.write(
            "runs.zip",
            zipped(
                &files.iter().map(|(name, text)| (name.as_str(), text.clone())).collect::<Vec<_>>(),
            ),
        );
        workspace.line(&format!("import runs.zip --tag Platform={job}")).exits(0);
    }
}

#[test]
fn a_regression_is_placed_dated_and_explained_and_is_marked_when_it_recovers() {
    let workspace = Workspace::new();
    import_nightly(&workspace, 0..37, 99);
    let scanned = workspace
        .line("scan --fail-on critical --format json")
        .exits(1)
        .says("aborted or aggregated: 39 runs")
        .json();
    assert_eq!(column(&scanned["findings"], "title"), json!(["aws", "pay (Platform=aws)"]));
    let (job, test) = (&scanned["findings"][0], &scanned["findings"][1]);
    assert_eq!(
        (&test["at"]["range"], &test["group"], &job["kind"]),
        (&json!({"from": "c29", "to": "c30"}), &job["group"], &json!("job_failing"))
    );
    assert!(test["evidence"].to_string().contains(r#"6 × \"dial <address>: timed out after <duration>\", as in https://example.com/view/aws/36"#), "{test}");
    workspace
        .line("trend pay --by Platform")
        .exits(0)
        .says("····FFFFFF")
        .says("6 times: dial <address>");
    assert_eq!(workspace.json("scan --until 2026-05-29 --job gcp")["findings"], json!([]));

    workspace
        .line(&format!("findings triage {} acknowledged --note mine", test["id"].as_str().unwrap()))
        .exits(0);
    import_nightly(&workspace, 37..50, 40);
    workspace.line("scan --fail-on warning").exits(0);
    let kept = workspace.json(&format!("findings show {}", test["id"].as_str().unwrap()));
    assert_eq!((&kept["recovered"], &kept["triage_note"]), (&json!(true), &json!("mine")));
}

#[test]
fn another_release_can_be_the_base() {
    let workspace = Workspace::new();
    for (release, days) in [("4.21", 0..20), ("4.22", 40..52)] {
        for (name, text) in nightly("aws", days, 99) {
            workspace.write(format!("{release}/{name}"), text);
        }
        workspace
            .line(&format!("import {release} --job e2e-{release} --tag release={release}"))
            .exits(0);
    }
    assert_eq!(workspace.json("scan")["findings"], json!([]));
    let found =
        workspace.json("scan --tag release=4.22 --base-tag Release=4.21")["findings"].clone();
    assert_eq!(
        (column(&found, "title"), &found[0]["levels_text"]),
        (json!(["pay"]), &json!("100% → 0%"))
    );
    workspace
        .line("scan --base-tag release=4.2")
        .exits(2)
        .says("no run of tests has the base's tags");
}

/// Two platforms run daily. From day 33, `pay` fails on aws for a week, and `fresh` is there and always fails.
fn import_platforms(workspace: &Workspace, days: std::ops::Range<u64>, flags: &str) {
    for platform in ["aws", "gcp"] {
        let folder = format!("{platform}{}", days.start);
        for day in days.clone() {
            let pay = ("pay", platform != "aws" || !(33..40).contains(&day));
            let tests = [pay, ("browse", true), ("fresh", false)];
            let report = junit(&tests[..if day < 33 { 2 } else { 3 }]);
            for (name, text) in prow_run(platform, day, Some("SUCCESS"), Some(report)) {
                workspace.write(format!("{folder}/{name}"), text);
            }
        }
        workspace.line(&format!("import {folder} --tag Platform={platform}{flags}")).exits(0);
    }
}

#[test]
fn a_first_scan_finds_a_test_that_came_within_the_base_and_never_passed() {
    let workspace = Workspace::new();
    import_platforms(&workspace, 0..52, "");
    let found = &workspace.json("scan")["findings"][0];
    assert_eq!(
        [&found["title"], &found["kind"], &found["severity"], &found["at"]["commit"]],
        ["fresh", "new_failing_test", "critical", "c33"]
    );
}

#[test]
fn a_few_failures_on_one_variant_are_put_there_and_a_look_at_the_past_changes_nothing() {
    let workspace = Workspace::new();
    import_platforms(&workspace, 0..37, "");
    workspace.line("scan").says("pay (Platform=aws)");
    import_platforms(&workspace, 37..52, "");
    workspace.line("scan").says("Recovered since: 1");
    let inbox = workspace.json("findings --all");
    workspace.line("scan --until 2026-06-08 --fail-on critical").exits(1).says("pay");
    workspace.line("scan --until 2026-05-20 --fail-on critical").exits(0).says("Found 0 changes");
    assert_eq!(workspace.json("findings --all"), inbox);
}

#[test]
fn tests_that_always_fail_in_a_release_are_not_flaky_and_are_placed_against_the_one_before() {
    let workspace = Workspace::new();
    import_platforms(&workspace, 22..33, " --tag release=4.21");
    import_platforms(&workspace, 33..40, " --tag release=4.22");
    let flags = "--tag release=4.22 --base-tag release=4.21";
    let scanned =
        workspace.line("scan --format json").says("in 3 tests").says("no change: 2 tests");
    assert_eq!(scanned.says(flags).json()["always_flaky"], json!([]));
    workspace.line(&format!("scan {flags}")).says("pay (Platform=aws)");
}

/// Imports these days of two jobs. `fails` is given a job and a day.
fn import_jobs(workspace: &Workspace, days: std::ops::Range<u64>, fails: fn(&str, u64) -> bool) {
    let folder = format!("from{}", days.start);
    for (day, job) in days.flat_map(|day| [(day, "aws"), (day, "gcp")]) {
        let report = junit(&[("pay", !fails(job, day)), ("browse", true)]);
        for (name, text) in prow_run(job, day, Some("SUCCESS"), Some(report)) {
            workspace.write(format!("{folder}/{name}"), text);
        }
    }
    workspace.line(&format!("import {folder}")).exits(0);
}

fn only_finding(workspace: &Workspace, line: &str) -> serde_json::Value {
    let findings = workspace.json(line)["findings"].take();
    assert_eq!(findings.as_array().unwrap().len(), 1, "{findings}");
    findings[0].clone()
}

fn triage(workspace: &Workspace, finding: &serde_json::Value, state: &str) {
    workspace
        .line(&format!("findings triage {} {state}", finding["id"].as_str().unwrap()))
        .exits(0);
}

#[test]
fn a_decision_on_one_job_does_not_hide_the_failures_spreading_to_another() {
    let (workspace, fails) =
        (Workspace::new(), |job: &str, day| day >= if job == "aws" { 30 } else { 44 });
    import_jobs(&workspace, 0..36, fails);
    triage(&workspace, &only_finding(&workspace, "scan"), "expected");
    for days in [36..48, 48..53, 53..60] {
        import_jobs(&workspace, days, fails);
        workspace.line("scan --fail-on warning").exits(1).says("pay (job=aws)");
        let open = only_finding(&workspace, "findings");
        assert_eq!([&open["title"], &open["at"]["commit"]], ["pay (job=gcp)", "c44"]);
    }
}

#[test]
fn a_test_that_breaks_again_is_a_new_finding_and_the_old_one_stays_recovered() {
    let (workspace, fails) =
        (Workspace::new(), |job: &str, day| job == "aws" && matches!(day, 30..37 | 45..));
    import_jobs(&workspace, 0..37, fails);
    let first = only_finding(&workspace, "scan");
    assert!(first["compared"].as_str().unwrap().starts_with("7 runs from"), "{first}");
    triage(&workspace, &first, "fixed");
    for (days, status) in [(37..45, 0), (45..47, 0), (47..48, 1)] {
        import_jobs(&workspace, days, fails);
        workspace.line("scan --fail-on warning").exits(status).says("(recovered)");
    }
    assert_eq!(only_finding(&workspace, "findings")["at"]["commit"], "c45");
}

#[test]
fn a_scan_of_one_job_shows_that_job_and_leaves_the_inbox_what_all_jobs_show() {
    let workspace = Workspace::new();
    import_jobs(&workspace, 0..37, |_, day| day >= 30);
    let whole = only_finding(&workspace, "scan");
    let part = only_finding(&workspace, "scan --job gcp");
    assert_eq!((&part["id"], &part["tags"]["job"]), (&whole["id"], &json!("gcp")));
    assert_eq!(only_finding(&workspace, "findings")["tags"], whole["tags"]);
}

#[test]
fn against_another_release_what_is_older_than_the_window_has_no_range_and_keeps_its_id() {
    let workspace = Workspace::new();
    import_platforms(&workspace, 10..30, " --tag release=4.21");
    let scan = "scan --tag release=4.22 --base-tag release=4.21";
    let found = [33..45, 45..50].map(|days| {
        import_platforms(&workspace, days, " --tag release=4.22");
        let findings = workspace.json(scan)["findings"].take();
        let fresh = findings.as_array().unwrap().iter().filter(|one| one["title"] == "fresh");
        fresh.map(|one| json!([one["id"], one["at"]["range"]])).collect::<Vec<_>>()
    });
    assert_eq!((&found[0], &found[0][0][1]), (&found[1], &json!(null)));
}

#[test]
fn fetching_again_brings_back_a_removed_run_and_a_fetch_is_undone_as_a_whole() {
    let (workspace, state) = with_github(5);
    workspace.line("fetch gh").exits(0).says("Imported 4 runs");
    workspace.line(&format!("runs rm {:040}", 3)).exits(0).says("Removed 2 runs");
    workspace.line("fetch gh").exits(0).says("Imported 2 runs");
    workspace.line("fetch gh").exits(0).says("Imported 0 runs. Fetched before: 4 workflow runs");
    assert_eq!(state.lock().unwrap().downloads, 2);

    (0..3).for_each(|_| _ = workspace.line("undo").exits(0));
    assert_eq!((workspace.count_runs(), workspace.sql("FROM workflow_runs")), (0, json!([])));
    workspace.line("fetch gh").exits(0).says("Imported 4 runs");
}
