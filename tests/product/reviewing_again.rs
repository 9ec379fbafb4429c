//! Reviews of a pull request that moves on: runs that fill up, later commits, and fetching again.

use serde_json::{Value, json};

use crate::{
    reviewing::{evidence, well_founded},
    stand_in::dashboard::{Dashboard, row},
    workspace::{Workspace, column},
};

/// A shard of the run `id` uploads these slowdowns.
fn upload(dashboard: &Dashboard, id: &str, slowdowns: &[Value]) {
    dashboard.put(&format!("/runs/{id}"), json!({"run": {"runId": id}, "slowdowns": slowdowns}));
    let mut state = dashboard.state();
    let items = state.replies.get_mut("/runs").unwrap()["items"].as_array_mut().unwrap();
    let item = items.iter_mut().find(|item| item["identity"]["runId"] == id).unwrap();
    item["reportCount"] = (item["reportCount"].as_u64().unwrap_or(0) + 1).into();
}

fn verdicts(workspace: &Workspace) -> Value {
    column(&workspace.json("review 7")["findings"], "verdict")
}

#[test]
fn a_regression_in_a_shard_that_uploads_later_fails_the_gate() {
    let dashboard = Dashboard::start();
    dashboard.run("r2", "b", "arm", &[]);
    upload(&dashboard, "r2", &[]);
    let workspace = dashboard.workspace();
    workspace.line("review 7 --fail-on warning").exits(0);

    upload(&dashboard, "r2", &[row("t", 22.62)]);
    dashboard.tier("r2", "t", json!({"tier": "confirmed_regression"}));
    dashboard.history("t", &[1.0; 11]);
    workspace.line("review 7 --fail-on warning").exits(1).says("+2262.0%");
}

#[test]
fn a_query_that_the_newest_run_has_not_measured_is_not_gone() {
    let dashboard = well_founded();
    upload(&dashboard, "r2", &[row("t", 0.3)]);
    upload(&dashboard, "r2", &[row("t", 0.3)]);
    dashboard.run("r3", "c", "arm", &[]);
    upload(&dashboard, "r3", &[]);
    let review =
        dashboard.workspace().line("review 7 --fail-on warning --format json").exits(1).json();
    assert_eq!(column(&review["findings"], "verdict"), json!(["real regression"]));
    let missing = review["review"]["missing"].to_string();
    for part in ["has no result yet for t #0", "shards may still be uploading"] {
        assert!(missing.contains(part), "{missing}");
    }
}

#[test]
fn a_regression_that_a_later_commit_mends_is_fixed_and_one_that_a_rerun_lacks_is_noise() {
    for (commit, verdict) in [("c", "fixed by a later commit"), ("b", "likely noise")] {
        let dashboard = well_founded();
        dashboard.run("r3", commit, "arm", &[row("t", 0.0)]);
        let workspace = dashboard.workspace();
        assert_eq!(verdicts(&workspace), json!([verdict]));
        workspace.line("review 7 --fail-on warning").exits(0);
    }
}

#[test]
fn a_likely_regression_is_a_signal() {
    let dashboard = well_founded();
    dashboard.tier("r2", "t", json!({"tier": "likely_regression"}));
    let review = dashboard.workspace().json("review 7");
    assert_eq!(evidence(&review["findings"][0], "confidence")[0], "supports");
}

#[test]
fn period_comparisons_reports_and_assets_are_shown() {
    let dashboard = well_founded();
    for (path, field, value) in [
        (
            "/history/t/0",
            "periodComparisons",
            json!([{"direction": "slowdown", "magnitude": 0.4, "leadingSha": "feed123"}]),
        ),
        (
            "/runs/r2",
            "reports",
            json!([{"name": "Shard 1", "url": "https://example.com/report.html"}]),
        ),
        ("/runs/r2", "assets", json!(["https://example.com/logs.tar.zst", "javascript:alert(1)"])),
        (
            "/runs/r2/tests/t/queries/0",
            "flamegraphAssets",
            json!([{"traceType": "CPU", "url": "https://example.com/t.svg"}]),
        ),
    ] {
        dashboard.state().replies.get_mut(path).unwrap()[field] = value;
    }
    let comment = dashboard.workspace().line("review 7 --format md").exits(0).out;
    for part in [
        "slowdown feed123, magnitude 0.4",
        "| Shard 1 | [",
        "(<https://example.com/logs.tar.zst>)",
        "(<https://example.com/t.svg>)",
    ] {
        assert!(
            comment.contains(part) && !comment.contains("javascript"),
            "no {part} in {comment}"
        );
    }
}

#[test]
fn a_review_that_is_made_again_offline_keeps_its_age() {
    let workspace = well_founded().workspace();
    let made_at = workspace.json("review 7")["review"]["made_at"].take();
    let offline = workspace.json("--offline review 7 --refresh");
    assert_eq!(offline["review"]["made_at"], made_at);
    assert!(offline["review"]["notes"].to_string().contains("offline, so this is as of"));
}

#[test]
fn two_dashboards_reviews_of_one_number_are_kept_apart() {
    let (workspace, fork) = (well_founded().workspace(), Dashboard::start());
    fork.run("r2", "f", "arm", &[row("t", 0.9)]);
    workspace.line("review 7").exits(0);
    workspace.line(&format!("source add perf-ci fork --url {}/api/v1", fork.origin)).exits(0);
    let name = workspace.json("review 7 --source fork")["investigation"].take();

    workspace.line("notebook run pr-7").exits(0).says("(+30.0%): real regression");
    workspace.line(&format!("notebook run {}", name.as_str().unwrap())).exits(0).says("+90.0%");
    assert_eq!(column(&workspace.findings(), "delta_text"), json!(["+30.0%", "+90.0%"]));
}
