//! One `sync` for all that is remembered, and working offline on the days after it.

mod offline;
mod trust;

use std::sync::{Arc, Mutex};

use driftbook_model::Day;
use serde_json::json;

use crate::{
    mirroring::daily_failures,
    samples::{encode, hash, noon},
    stand_in::{
        Reply,
        bigquery::{BigQuery, DOLLAR, Fault, Step},
        ci_services::{Actions, github},
        serve,
    },
    workspace::{Ran, Workspace, column},
};

/// Runs a command on a machine whose clock is so many days ahead.
pub fn on_day(workspace: &Workspace, days: i64, line: &str) -> Ran {
    let mut faketime = workspace.program("faketime");
    faketime.args(["-m", "--exclude-monotonic", "-f", &format!("{days:+}d")]);
    faketime.arg(env!("CARGO_BIN_EXE_driftbook")).args(line.split(' ')).output().unwrap().into()
}

/// The seven whole days before that one.
pub fn week_before(days: i64) -> String {
    format!("{} to {}", Day::today().plus(days - 7), Day::today().plus(days - 1))
}

#[derive(Default)]
pub struct Site {
    /// It has a row for each. From day 20 on, Encode is 30% slower.
    pub days: usize,
    pub is_down: bool,
    pub requests: usize,
}

/// The address of a table of results that grows.
pub fn site(days: usize) -> (String, Arc<Mutex<Site>>) {
    let state = Arc::new(Mutex::new(Site { days, ..Site::default() }));
    let served = state.clone();
    let origin = serve(move |_| {
        let mut site = served.lock().unwrap();
        site.requests += 1;
        let row = |day: usize| {
            let value = if day < 20 { 100.0 } else { 130.0 } + (day * 7 % 11) as f64 / 10.0;
            format!("{},{},Encode,{value},ms\n", noon(day), hash(day))
        };
        let rows: String = (0..site.days).map(row).collect();
        match site.is_down {
            true => Reply::new(418, "", "down"),
            false => Reply::new(200, "", &format!("time,commit,benchmark,value,unit\n{rows}")),
        }
    });
    (format!("{origin}/nightly.csv"), state)
}

fn add_github(workspace: &mut Workspace, runs: u64) -> Arc<Mutex<Actions>> {
    let state = Arc::new(Mutex::new(Actions { runs, ..Actions::default() }));
    workspace.variables.push(("DRIFTBOOK_TOKEN_GH", "sesame".into()));
    let url = github(state.clone());
    workspace.line(&format!("source add github gh --repo shop/app --url {url}")).exits(0);
    state
}

pub fn append_settings(workspace: &Workspace, text: &str) {
    workspace.write("driftbook.toml", workspace.read("driftbook.toml") + "\n" + text);
}

pub const WEEKLY: &str = "---\ntitle: Weekly\n---\n\n\
    ```query name=worst on=ci\nquery: ci/most-failing-tests\n```\n\n\
    ```sql name=doubled\nSELECT 2 * sum(failures) AS twice FROM worst\n```\n\n\
    ```query name=held on=local\nquery: ci/test-summary\ntest: t\n```\n";

#[test]
fn three_kinds_of_source_are_synced_with_one_command_and_serve_offline_three_days_later() {
    let (bigquery, (url, site)) = (daily_failures(0.1), site(15));
    let (mut workspace, colleague) = (bigquery.workspace(), Workspace::new());
    let actions = add_github(&mut workspace, 4);
    workspace.write("investigations/weekly.md", WEEKLY);
    for line in [
        "fetch gh",
        &format!("import {url}"),
        "fetch ci --release 4.22",
        "query run ci/worst-jobs",
        "notebook run weekly",
    ] {
        on_day(&workspace, -13, &format!("{line} --remember")).exits(0).says("Remembered as");
    }
    let team = colleague.home().join("team").display().to_string();
    colleague.write("bench.txt", encode(90, 100));
    on_day(&colleague, -4, "import bench.txt --job other").exits(0);
    colleague.run(&["history", "push", &team]).exits(0);
    append_settings(&workspace, &format!("[history]\nremote = {team:?}"));
    (site.lock().unwrap().days, actions.lock().unwrap().runs) = (32, 5);

    let then = |line: &str| on_day(&workspace, -3, line).exits(0);
    let report = then("sync --max-cost 3 --format json").json();
    let names = json!(["history", "ci", "ci-worst-jobs", "gh", "nightly-csv", "weekly"]);
    assert_eq!(column(&report["steps"], "name"), names);
    assert_eq!(column(&report["steps"], "state"), json!(vec!["done"; 6]));
    assert_eq!(column(&report["steps"], "runs"), json!([1, 0, 0, 2, 17, 0]));
    assert_eq!(column(&report["new_events"], "title"), json!(["Encode got slower"]));
    assert_eq!(
        column(&then("status --format json").json()["items"], "is_old"),
        json!(vec![false; 6])
    );
    assert_eq!(then("findings").err, "");

    let requests = || {
        let others = (site.lock().unwrap().requests, actions.lock().unwrap().downloads);
        (bigquery.state().requests.len(), others)
    };
    let (before, days) = (requests(), format!("It covers {}.", week_before(-3)));
    let later = |line: &str| workspace.line(&format!("--offline {line}"));
    later("findings").exits(0).says("Encode got slower").says("history was last synced 3 days ago");
    later("status").exits(0).says("3 days ago (old)").says(&days);
    later("query run ci/worst-jobs").exits(4).says("--allow-stale");
    later("query run ci/worst-jobs --allow-stale").exits(0).says("from the warehouse").says(&days);
    let mirrored = "query run ci/test-summary -p test=t --on local --format json";
    later(mirrored).exits(2).says("--allow-stale");
    let answer = later(&format!("{mirrored} --allow-stale")).exits(0).says(&days).json();
    assert_eq!(answer[0]["failures"], 7);

    later("notebook export weekly --to report.md").exits(4).says("--allow-stale");
    later("notebook export weekly --to report.md --allow-stale").exits(0).says(&days);
    let text = workspace.read("report.md");
    assert!(text.contains("| 14 |") && text.matches(&days).count() == 2, "{text}");
    later("notebook export weekly --to tables --allow-stale").exits(0).says(&days);
    assert_eq!(workspace.read("tables/doubled.csv"), "twice\r\n14\r\n");
    later("notebook run weekly --allow-stale").exits(0).says("| 14 |");
    assert_eq!(requests(), before);
}

/// Each of its two kept queries costs $0.60, and was last answered yesterday.
fn two_kept_queries() -> (BigQuery, Workspace) {
    let bigquery = BigQuery::start(DOLLAR * 3 / 5);
    let workspace = bigquery.workspace();
    for name in ["one", "two"] {
        let sql = format!("-- engine: bigquery\nSELECT n FROM shop.{name}\n");
        workspace.write(format!("queries/{name}.sql"), sql);
        on_day(&workspace, -1, &format!("query run {name} --remember")).exits(0);
    }
    (bigquery, workspace)
}

#[test]
fn the_total_passes_the_gate_once_and_a_refusal_stops_nothing_that_is_free() {
    let ((bigquery, workspace), (url, site)) = (two_kept_queries(), site(2));
    workspace.line(&format!("import {url} --remember")).exits(0);
    workspace.write("investigations/notes.md", "```query on=ci\nquery: one\n```\n");
    on_day(&workspace, -1, "notebook run notes --remember").exits(0);
    site.lock().unwrap().days = 3;

    workspace.line("sync --dry-run").exits(0).says("In all: 192 GB · $1.20. Over $1.00");
    assert_eq!(workspace.count_runs(), 2);
    workspace
        .line("sync")
        .exits(3)
        .says("--max-cost 1.20")
        .says("Waiting for you: notes, one, two.");
    workspace.line("sync --max-cost 1.10").exits(3);
    workspace.line("spend --daily-budget 1").exits(0);
    workspace.line("sync --max-cost 5").exits(3).says("daily budget");
    assert_eq!((bigquery.billed_jobs(), workspace.count_runs()), (2, 3));

    workspace.line("spend --daily-budget 10").exits(0);
    workspace.line("sync --max-cost 1.20").exits(0).says("Synced 4 of 4.").says("Billed $1.20.");
    workspace.line("sync --max-cost 0").exits(0).says("No new runs or events.");
    assert_eq!(bigquery.billed_jobs(), 4);
}

#[test]
fn days_that_were_over_are_not_paid_for_again() {
    let bigquery = daily_failures(0.1);
    let workspace = bigquery.workspace();
    let line = "query run ci/worst-jobs -p since=2026-05-01 -p until=2026-05-02 --remember";
    workspace.line(&format!("{line} --max-cost 500")).exits(0);
    on_day(&workspace, 1, "sync").exits(0).says("Up to date.");
    assert_eq!(bigquery.billed_jobs(), 1);
}

#[test]
fn a_failing_source_stops_no_other_and_stays_old_until_it_is_mended() {
    let ((bigquery, workspace), (url, site)) = (two_kept_queries(), site(2));
    on_day(&workspace, -5, &format!("import {url} --remember")).exits(0);
    append_settings(&workspace, "[sync.typo]\nkind = \"fetch\"\nsauce = \"ci\"");
    site.lock().unwrap().is_down = true;
    bigquery.state().faults.push((Step::DryRun, Fault::Fails(400, "invalidQuery")));

    let ran = workspace.line("sync --format json").exits(4).says("[sync.typo]");
    assert_eq!(
        column(&ran.json()["steps"], "state"),
        json!(["failed", "failed", "done", "failed"])
    );
    workspace.line("status").exits(0).says("5 days ago (old)").says("HTTP 418");
    workspace.line("findings").exits(0).says("nightly-csv was last synced 5 days ago");

    site.lock().unwrap().is_down = false;
    workspace.line("sync forget typo").exits(0);
    workspace.line("sync").exits(0);
    assert_eq!(
        column(&workspace.json("status")["items"], "problem"),
        json!([null, null, null, null])
    );
    assert_eq!(workspace.json("status")["warning"], json!(null));
}

#[test]
fn a_request_is_remembered_once_with_its_options_and_can_be_forgotten() {
    let mut workspace = Workspace::new();
    workspace.write("driftbook.toml", "# Ours.\n");
    add_github(&mut workspace, 4);
    for line in ["fetch gh --branch main", "fetch gh --branch main", "fetch gh --artifact junit-*"]
    {
        workspace.line(&format!("{line} --remember")).exits(0);
    }
    let requests = json!(["fetch gh (branch=main)", "fetch gh (artifact=junit-*)"]);
    assert_eq!(column(&workspace.json("status")["items"], "request"), requests);
    let kept = "[sync.gh]\nkind = \"fetch\"\nsource = \"gh\"\noptions = { branch = \"main\" }\n";
    assert!(
        workspace.read("driftbook.toml").contains(kept),
        "{}",
        workspace.read("driftbook.toml")
    );

    workspace.line("sync forget gh other").exits(2).says("nothing is remembered as \"other\"");
    workspace.line("source remove gh").exits(0);
    workspace.line("sync").exits(2).says("there is no source \"gh\"");
    workspace.line("sync forget gh gh-2").exits(0);
    workspace.line("sync").exits(0).says("Nothing is remembered yet.");
    assert_eq!((workspace.read("driftbook.toml").trim(), workspace.count_runs()), ("# Ours.", 2));
}

#[test]
fn what_fails_or_would_be_wrong_next_time_is_not_remembered() {
    let (workspace, (url, site)) = (Workspace::new(), site(2));
    for (arguments, cause) in [
        (format!("{url}?private_token=abc"), "credentials"),
        (url.replace("//", "//me:abc@"), "credentials"),
        (format!("{url} --commit 9f3c1ab"), "a commit or a time"),
        (format!("{url} {url}"), "one web address"),
        ("results.csv".into(), "only a web address"),
    ] {
        workspace.line(&format!("import {arguments} --remember")).exits(2).says(cause);
    }
    assert_eq!(site.lock().unwrap().requests, 0);
    site.lock().unwrap().is_down = true;
    workspace.line(&format!("import {url} --remember")).exits(4).says("Nothing was remembered");
    assert_eq!(workspace.read("driftbook.toml"), "");
}

#[test]
fn a_kept_investigation_follows_its_new_name_and_a_removed_answer_shows_as_missing() {
    let bigquery = BigQuery::start(DOLLAR / 10);
    let workspace = bigquery.workspace();
    workspace.write("investigations/notes.md", "```sql on=ci\nSELECT n FROM shop.small\n```\n");
    workspace.line("notebook run investigations/notes.md --remember").exits(0);
    workspace.line("notebook rename notes weekly").exits(0);
    workspace.line("cache rm --source ci --yes").exits(0);
    workspace.line("status").exits(0).says("investigation weekly").says("No answer is cached.");
    workspace.line("sync").exits(0);
    workspace.line("--offline notebook export weekly --to report.md").exits(0);
}
