//! What the mirror pays for, and what it refuses to answer.

use driftbook_model::Day;
use serde_json::{Value, json};

use crate::{
    paying::priced_by_days,
    processes::eventually,
    stand_in::bigquery::{BigQuery, Fault, Step, Table, parameter},
    workspace::{Ran, Workspace, column},
};

const JUNIT: &str = "`openshift-gce-devel.ci_analysis_us.junit`";

/// Each day has one failure of the test `t` in release 4.22, and one of `p` in a presubmit job. It costs `usd`.
pub fn daily_failures(usd: f64) -> BigQuery {
    with_rows(usd, |table, day| {
        let test = if table == "junit_pr" { "p" } else { "t" };
        let row = json!({"test_name": test, "prowjob_name": (test == "p").then_some("pull-e2e"), "release": "4.22", "success_val": "0", "file_path": day, "modified_time": format!("{day}T10:00:00"), "failure_message": "", "failure_content": "boom"});
        Vec::from_iter(table.starts_with("junit").then_some(row))
    })
}

/// `of_day` gives a table's rows on one day, which costs `usd`.
pub fn with_rows(usd: f64, of_day: fn(&str, Day) -> Vec<Value>) -> BigQuery {
    let bigquery = BigQuery::start(0);
    priced_by_days(&bigquery, usd);
    bigquery.state().table = Box::new(move |query| {
        let sql = query["query"].as_str().unwrap();
        let Some((list, table)) =
            sql.strip_prefix("SELECT ").and_then(|rest| rest.split_once("\nFROM "))
        else {
            return Table::new(
                &[("test_name", "STRING"), ("failures", "INTEGER")],
                &[json!(["from the warehouse", "7"])],
            );
        };
        let kind = |name| match name {
            "success_val" | "flake_count" | "duration_ms" => "INTEGER",
            "success" | "skipped" | "is_release_verify" => "BOOLEAN",
            "modified_time" | "prowjob_start" | "prowjob_completion" => "DATETIME",
            _ => "STRING",
        };
        let columns: Vec<_> = list.split(", ").map(|name| (name, kind(name))).collect();
        let day = |name| {
            parameter(query, name).unwrap()["value"].as_str().unwrap().parse::<Day>().unwrap()
        };
        let table =
            table.split('`').nth(1).and_then(|name| name.rsplit('.').next()).unwrap_or_default();
        let days = parameter(query, "since").map(|_| day("since").through(day("end_day").plus(-1)));
        let row = |known: Value| columns.iter().map(|(name, _)| known[name].clone()).collect();
        let rows: Vec<Value> =
            days.into_iter().flatten().flat_map(|day| of_day(table, day)).map(row).collect();
        Table::new(&columns, &rows)
    });
    bigquery
}

fn failures(workspace: &Workspace, range: &str) -> Value {
    workspace.json(&format!("--offline query run ci/test-summary -p test=t --on local {range}"))[0]
        ["failures"]
        .clone()
}

#[test]
fn a_fetch_goes_through_the_gate_and_pays_only_for_what_is_missing() {
    let bigquery = daily_failures(0.4);
    let workspace = bigquery.workspace();
    workspace.line("fetch ci --release 4.22 --since -5d").exits(3).says("$2.00");
    assert_eq!(bigquery.billed_jobs(), 0);
    workspace
        .line("fetch ci --release 4.22 --since -5d --max-cost 2.01")
        .exits(0)
        .says("Fetched 5 rows in 4 parts.");
    assert_eq!(failures(&workspace, "-p since=-5d"), 5);

    let requests = bigquery.state().requests.len();
    workspace
        .line("fetch ci --release 4.22 --since -4d --test t")
        .exits(0)
        .says("Nothing to fetch");
    assert_eq!(bigquery.state().requests.len(), requests);

    let offer = &workspace.json("query cost ci/test-summary -p test=t")["mirror"];
    assert_eq!(
        [&offer["sentence"], &offer["price"]["headline"]],
        ["5 of these 7 days are already stored.", "128 GB · $0.80"]
    );
    let answer = workspace.json("query run ci/test-summary -p test=t --fetch-missing");
    assert_eq!((answer[0]["failures"].as_u64(), workspace.json("cache")), (Some(7), json!([])));
    assert!((workspace.json("spend")["spent"]["month"].as_f64().unwrap() - 2.8).abs() < 0.001);
}

#[test]
fn a_range_a_filter_or_a_column_that_the_mirror_lacks_is_an_error() {
    let bigquery = daily_failures(0.01);
    let workspace = bigquery.workspace();
    workspace.line("fetch ci --release 4.22 --since -3d --test t").exits(0);
    let local = |rest: &str| workspace.line(&format!("query run {rest} --on local")).exits(2);
    local("ci/test-summary -p test=t -p since=-4d").says(&format!(
        "lacks ci_analysis_us.junit for {} (release 4.22; test t)",
        Day::today().plus(-4)
    ));
    local("ci/test-summary -p test=t -p since=-3d -p release=4.21").says("release 4.21");
    local("ci/test-summary -p test=t -p since=-3d -p dataset=ci_analysis_qe")
        .says("lacks ci_analysis_qe.junit");
    local("ci/most-failing-tests -p since=-3d").says("(release 4.22)");
    local("ci/failure-messages -p test=t -p since=-3d").says("with failure_message");
    local("ci/daily-counts -p test=t -p since=-3d").says("junit_daily");

    let held = format!(
        "FROM {JUNIT} WHERE DATE(modified_time) = DATE_SUB(CURRENT_DATE(), INTERVAL 1 DAY) AND release = \"4.22\" AND test_name = 't'"
    );
    assert_eq!(workspace.sql(&format!("SELECT COUNT(*) {held}")), json!([{"f0_": 1}]));
    workspace
        .run(&["sql", &format!("SELECT FARM_FINGERPRINT(test_name) {held}")])
        .exits(2)
        .says("column 8: this use of FARM_FINGERPRINT cannot be translated");
    workspace
        .run(&["sql", &format!("SELECT COUNT(*) FROM {JUNIT}")])
        .exits(2)
        .says("from which day");
    workspace
        .run(&["sql", "SELECT count(*) FROM ci_analysis_us.junit"])
        .exits(0)
        .says("only what the mirror holds")
        .says("release 4.22; test t");
}

#[test]
fn today_is_answered_with_a_note_and_is_fetched_again() {
    let bigquery = daily_failures(0.01);
    let workspace = bigquery.workspace();
    let fetch = "fetch ci --release 4.22 --since -2d --until today";
    workspace.line(fetch).exits(0).says("Fetched 3 rows");
    workspace
        .line("query run ci/test-summary -p test=t -p since=-2d -p until=today --on local")
        .exits(0)
        .says("Today is not over");
    workspace.line(fetch).exits(0).says("Fetched 1 row ");
    assert_eq!(failures(&workspace, "-p since=-2d -p until=today"), 3);
}

#[test]
fn a_wider_fetch_repeats_no_row_and_loses_no_column_that_was_paid_for() {
    let bigquery = daily_failures(0.01);
    let workspace = bigquery.workspace();
    workspace.line("fetch ci --release 4.22 --since -2d --detail messages").exits(0);
    workspace.line("fetch ci --since -3d").exits(0).says("without a filter on release");
    assert_eq!(
        column(
            &workspace.sql("FROM ci_analysis_us.junit ORDER BY modified_time"),
            "failure_content"
        ),
        json!([null, "boom", "boom"])
    );
    assert_eq!(
        column(
            &workspace.json("query run ci/failure-messages -p test=t -p since=-2d --on local"),
            "pattern"
        ),
        json!(["boom"])
    );
}

#[test]
fn a_week_beyond_the_limit_on_a_result_comes_by_day_and_side_by_side() {
    let bigquery = daily_failures(0.1);
    let workspace = bigquery.workspace();
    bigquery.state().max_result_rows = 1;
    bigquery.state().is_slow = true;
    let fetching = workspace.start(&["fetch", "ci", "--release", "4.22"]);
    eventually("four jobs at once", || (bigquery.state().jobs.len() == 4).then_some(()));
    bigquery.state().is_slow = false;
    let fetched = Ran::from(fetching.wait_with_output().unwrap()).exits(0);
    assert_eq!(fetched.err.matches(JUNIT).count(), 1, "{}", fetched.err);
    assert_eq!(fetched.err.matches("-- Again, with @end_day").count(), 6, "{}", fetched.err);
    assert_eq!((failures(&workspace, "-p since=-7d"), bigquery.billed_jobs()), (json!(7), 10));

    bigquery.state().max_result_rows = 0;
    workspace.line("fetch ci --release 4.22 --since -8d").exits(2).says("--detail counts");
}

#[test]
fn a_fetch_that_breaks_keeps_its_other_days_and_resumes_without_paying_again() {
    let bigquery = daily_failures(0.1);
    let workspace = bigquery.workspace();
    bigquery.state().faults = vec![(Step::FirstPage, Fault::Fails(404, "notFound"))];
    workspace.line("fetch ci --release 4.22").exits(4);
    let held = workspace.value("SELECT count(*) FROM ci_analysis_us.junit");
    assert_eq!(
        held,
        bigquery.state().jobs.values().filter(|job| job.query.to_string().contains(JUNIT)).count()
            - 1
    );
    workspace.line("query run ci/test-summary -p test=t --on local").exits(2).says("lacks");
    workspace.line("fetch ci --release 4.22").exits(0);
    assert_eq!((failures(&workspace, "-p since=-7d"), bigquery.billed_jobs()), (json!(7), 10));
}

#[test]
fn the_price_comes_with_rows_download_and_disk_and_too_many_rows_lead_to_counts() {
    let bigquery = daily_failures(0.0);
    let workspace = bigquery.workspace();
    // A row has 500 bytes, of which its time and the release "4.22" take 8 and 6.
    let rows_a_day = |rows: u64| {
        bigquery.state().bytes = Box::new(move |query| match query["query"].as_str().unwrap() {
            sql if sql.starts_with("SELECT modified_time\n") => rows * 14,
            sql if sql.contains(JUNIT) => rows * 500,
            _ => 1000,
        });
    };
    let plan = "fetch ci --release 4.22 --dry-run";
    rows_a_day(10_000);
    // Its 13 values take 9 bytes more each as JSON. The disk holds four such days, and a fifth of 35 MB.
    workspace
        .line(plan)
        .exits(0)
        .says("About 70,000 rows: 43.2 MB to download, and 31.7 MB of disk.");
    assert_eq!(workspace.json(plan)["warnings"], json!([]));

    rows_a_day(90_000_000);
    workspace
        .line("fetch ci --release 4.22")
        .exits(3)
        .says("one day is 45 GB")
        .says("--detail counts");
    let filtered = workspace.json(&format!("{plan} --test t"));
    assert_eq!(
        [&filtered["size"]["rows"], &filtered["warnings"]],
        [&json!(630_000_000), &json!([])]
    );
    assert_eq!(bigquery.asked(Step::Insert), 0);
}

#[test]
fn the_tests_of_presubmits_are_checked_and_mirrored_apart_from_the_others() {
    let bigquery = daily_failures(0.01);
    let workspace = bigquery.workspace();
    let presubmits = "`openshift-gce-devel.ci_analysis_us.junit_pr`";
    let yesterday =
        "DATE(modified_time) = DATE_SUB(CURRENT_DATE(), INTERVAL 1 DAY) AND release = '4.22'";
    let of = |table| {
        format!("SELECT test_name FROM {table} WHERE {yesterday} AND prowjob_name = 'pull-e2e'")
    };
    let priced = |sql: &str| workspace.run(&["sql", sql, "--on", "ci", "--dry-run"]);
    priced(&format!("SELECT test_name FROM {presubmits}")).exits(2).says("partition column");
    priced(&of(JUNIT)).exits(0).says("pull-e2e is a presubmit job");
    priced(&of(JUNIT).replace("test_name", "failure_message")).says("read failure_content");

    workspace.line("fetch ci --release 4.22 --since -1d").exits(0);
    workspace.run(&["sql", &of(presubmits)]).exits(2).says("lacks ci_analysis_us.junit_pr");
    workspace.line("fetch ci --release 4.22 --since -1d --job pull-e2e").exits(0);
    assert_eq!(workspace.sql(&of(presubmits)), json!([{"test_name": "p"}]));
    assert_eq!(workspace.value("SELECT string_agg(test_name) FROM ci_analysis_us.junit"), "t");
    workspace.line("fetch ci --job pull-e2e --detail counts").exits(2).says("no daily counts");
}

#[test]
fn a_scan_finds_a_test_that_began_to_fail_in_the_mirror() {
    let bigquery = daily_failures(0.001);
    let one_a_day =
        std::mem::replace(&mut bigquery.state().table, Box::new(|_| Table::new(&[], &[])));
    let first_bad = Day::today().plus(-4).to_string();
    let since = first_bad.clone();
    bigquery.state().table = Box::new(move |query| {
        let Table { fields, rows } = one_a_day(query);
        let place = |name| {
            fields.as_array().unwrap().iter().position(|field| field["name"] == name).unwrap()
        };
        let result = |mut row: Value, number: usize| {
            let day = row["f"][place("file_path")]["v"].as_str().unwrap().to_owned();
            let passes = u8::from(day < since || number >= 4).to_string();
            for (name, value) in [
                ("prowjob_name", "e2e".into()),
                ("prowjob_build_id", format!("{day}-{}", number % 4)),
                ("test_name", ["t", "steady"][number / 4].into()),
                ("success_val", passes),
            ] {
                row["f"][place(name)]["v"] = value.into();
            }
            row
        };
        let rows =
            rows.iter().flat_map(|row| (0..8).map(|number| result(row.clone(), number))).collect();
        Table { fields, rows }
    });
    let workspace = bigquery.workspace();
    workspace.line("fetch ci --release 4.22 --since -20d").exits(0);
    let findings = workspace.json("--offline scan")["findings"].clone();
    assert_eq!(column(&findings, "subject"), json!(["t"]));
    assert!(findings[0].to_string().contains(&first_bad), "{findings}");
}
