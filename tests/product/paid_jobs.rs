//! What becomes of a job after its price was agreed: its cap, its place in the budgets, and its rows.

use serde_json::{Value, json};

use crate::{
    paying::{ask, is_about, is_whole},
    stand_in::bigquery::{BigQuery, DOLLAR, Fault, Step, Table},
    workspace::{Ran, Workspace},
};

fn ask_another(workspace: &Workspace) -> Ran {
    workspace.run(&["sql", "SELECT n FROM shop.other", "--on", "ci", "--max-cost", "2"])
}

#[test]
fn the_cap_rises_to_what_was_agreed_and_no_further_than_the_budget() {
    let bigquery = BigQuery::start(DOLLAR / 2);
    let workspace = bigquery.workspace();
    bigquery.state().growth = 50_000_000;
    ask(&workspace, &[]).exits(3).says("allow more with --max-cost");
    is_whole(ask(&workspace, &["--max-cost", "0.51"]));

    bigquery.state().growth = DOLLAR;
    ask(&workspace, &["--refresh", "--max-cost", "1.49"]).exits(3);
    workspace.line("spend --daily-budget 1.9").exits(0);
    ask(&workspace, &["--refresh", "--max-cost", "99"]).exits(3).says("bytesBilledLimitExceeded");
    assert_eq!(bigquery.billed_jobs(), 1);
}

#[test]
fn a_job_that_never_arrived_leaves_the_budget_and_one_that_did_stays_in_it() {
    for (fault, status) in [(Fault::LostRequest, 0), (Fault::LostReply, 3)] {
        let bigquery = BigQuery::start(2 * DOLLAR);
        let workspace = bigquery.workspace();
        workspace.line("spend --daily-budget 3").exits(0);
        bigquery.state().faults = vec![(Step::Insert, fault); 5];
        ask(&workspace, &["--max-cost", "2"]).exits(4);
        is_about(&workspace.json("--offline spend")["spent"]["today"], 2.0);
        ask_another(&workspace).exits(status);
        is_about(&workspace.json("spend")["spent"]["today"], 2.0);
        assert_eq!(bigquery.billed_jobs(), 1, "{fault:?}");
    }
}

#[test]
fn a_job_is_not_written_off_because_another_project_does_not_know_it() {
    let (bigquery, other) = (BigQuery::start(DOLLAR / 2), BigQuery::start(0));
    let workspace = bigquery.workspace();
    bigquery.state().faults = vec![(Step::Insert, Fault::LostReply); 5];
    ask(&workspace, &[]).exits(4);
    workspace.line("source remove ci").exits(0);
    workspace.line(&format!("source add bigquery ci --project payer --url {}", other.url)).exits(0);
    is_about(&workspace.json("spend")["spent"]["today"], 0.5);
}

#[test]
fn a_users_budget_counts_every_workspace_and_a_workspaces_budget_only_its_own() {
    let bigquery = BigQuery::start(2 * DOLLAR);
    let (one, mut other) = (bigquery.workspace(), bigquery.workspace());
    other.variables.push(("HOME", one.home().display().to_string()));
    other.write("driftbook.toml", other.read("driftbook.toml") + "[cost]\ndaily_budget = 2.5\n");
    ask_another(&one).exits(0);
    std::fs::remove_dir_all(one.root()).unwrap();

    other.line("spend --daily-budget 3").exits(0).says("$2.00 in your other workspaces");
    ask_another(&other).exits(3).says("budget of $3.00, of which $2.00 is spent");
    other.line("spend --daily-budget 5").exits(0);
    ask_another(&other).exits(0);
    let spending = other.json("spend");
    is_about(&spending["spent"]["today"], 2.0);
    is_about(&spending["policy"]["spent_elsewhere"]["today"], 2.0);
}

#[test]
fn another_accounts_open_job_is_given_up_and_the_query_passes_the_gate_again() {
    let bigquery = BigQuery::start(2 * DOLLAR);
    let mut workspace = bigquery.workspace();
    bigquery.state().has_accounts = true;
    bigquery.state().faults = vec![(Step::LaterPage, Fault::Fails(404, "notFound"))];
    ask(&workspace, &["--max-cost", "2"]).exits(4);

    workspace.variables.push(("DRIFTBOOK_TOKEN_CI", "new".into()));
    // An account that may run nothing does not cost the old one its result.
    bigquery.state().faults = vec![(Step::DryRun, Fault::Fails(403, "accessDenied"))];
    ask(&workspace, &["--max-cost", "2"]).exits(4);
    ask(&workspace, &["--dry-run"]).says("Paid for already");

    is_whole(ask(&workspace, &["--max-cost", "2"]).says("could not be taken over"));
    is_about(&workspace.json("spend")["spent"]["today"], 4.0);
}

#[test]
fn a_download_that_broke_goes_on_after_its_last_row() {
    let bigquery = BigQuery::start(1000);
    let workspace = bigquery.workspace();
    bigquery.state().faults = vec![(Step::LaterPage, Fault::Fails(404, "notFound"))];
    ask(&workspace, &[]).exits(4);
    let results = workspace.root().join(".driftbook/results");
    let files = || Vec::from_iter(results.read_dir().unwrap().map(|entry| entry.unwrap().path()));
    // As a kill in the middle of a row leaves it.
    workspace.write(&files()[0], std::fs::read_to_string(&files()[0]).unwrap() + "{\"c0\":\"3");

    bigquery.state().requests.clear();
    is_whole(ask(&workspace, &[]));
    let start = |(step, request): &(Step, crate::stand_in::Request)| {
        (*step == Step::FirstPage).then(|| request.query.get("startIndex").cloned())
    };
    assert_eq!(
        Vec::from_iter(bigquery.state().requests.iter().filter_map(start)),
        [Some("2".into())]
    );
    assert_eq!(files().len(), 1);
}

#[test]
fn wide_rows_are_kept_in_order_and_in_groups_that_are_bounded_in_bytes() {
    let bigquery = BigQuery::start(1000);
    let workspace = bigquery.workspace();
    bigquery.state().page_rows = 5000;
    bigquery.state().table = Box::new(|_| {
        let row = |n: u32| json!([n.to_string(), format!("{n:010}").repeat(1000)]);
        Table::new(&[("n", "INTEGER"), ("text", "STRING")], &Vec::from_iter((0..5000).map(row)))
    });
    workspace.run(&["sql", "SELECT 1", "--on", "ci", "--format", "csv"]).exits(0);
    let name = workspace.json("cache")[0]["file"].as_str().unwrap().to_owned();
    let file = workspace.root().join(format!(".driftbook/results/{name}.parquet"));
    let sql = "SELECT (SELECT max(row_group_num_rows) FROM parquet_metadata($1)),
                      (SELECT count(*) FROM read_parquet($1, file_row_number = true) WHERE n = file_row_number)";
    let engine = duckdb::Connection::open_in_memory().unwrap();
    let (largest, in_place): (u64, u64) =
        engine.query_row(sql, [file.to_str()], |row| row.try_into()).unwrap();
    assert!(largest < 4000 && in_place == 5000, "{largest} {in_place}");
}

#[test]
fn deep_json_and_ranges_of_timestamps_arrive_as_they_are() {
    let bigquery = BigQuery::start(1000);
    let deep = format!("{}1{}", "[".repeat(500), "]".repeat(500));
    let cells =
        json!([deep, "[1777593600000001, UNBOUNDED)", [{"v": "\"text\""}, {"v": "{\"a\":1}"}]]);
    bigquery.state().table = Box::new(move |_| {
        let columns = [("deep", "JSON"), ("span", "RANGE"), ("documents", "JSON")];
        let mut table = Table::new(&columns, std::slice::from_ref(&cells));
        table.fields[1]["rangeElementType"] = json!({"type": "TIMESTAMP"});
        table.fields[2]["mode"] = "REPEATED".into();
        table
    });
    let ran = ask(&bigquery.workspace(), &[]).exits(0);
    let shallow: Value = serde_json::from_str(&ran.out.replace(&deep, "0")).unwrap();
    assert_eq!(
        shallow,
        json!([{"deep": 0, "span": "[2026-05-01 00:00:00.000001, UNBOUNDED)", "documents": ["text", {"a": 1}]}])
    );
}

#[test]
fn a_missing_project_names_the_one_that_openshift_bills() {
    let workspace = Workspace::new();
    for line in ["source add bigquery ci", "query run ci/most-failing-tests"] {
        workspace.line(line).exits(2).says("developers use openshift-gce-devel");
    }
}
