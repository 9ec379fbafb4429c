//! The filters of the `ci/` queries, and what is said before and after they are paid for.

use serde_json::json;

use crate::{
    stand_in::bigquery::{BigQuery, Table},
    workspace::{Workspace, column},
};

#[test]
fn a_filter_is_in_the_sql_only_when_it_is_given_and_then_outside_any_or() {
    let bigquery = BigQuery::start(1000);
    let workspace = bigquery.workspace();
    let cost = |values: &str| workspace.json(&format!("query cost ci/test-summary {values}"));
    let plain = cost("-p test=a");
    let sql = plain["sql"].as_str().unwrap();
    assert!(sql.contains("\n    AND release = @release\n"), "{sql}");
    for absent in ["/*", "@test_id", "prowjob_type", "@variants", "junit_pr"] {
        assert!(!sql.contains(absent), "{absent} in {sql}");
    }
    let by_id = cost("-p test_id=e2e:1f");
    assert!(by_id["sql"].as_str().unwrap().contains("\n    AND test_id = @test_id\n"));
    assert_eq!(by_id["remarks"], json!([]));
    assert_eq!(
        column(&cost("-p test=a -p release=")["remarks"], "check"),
        json!(["release_filter"])
    );
    let presubmits = cost("-p test=a -p job_type=presubmit");
    assert!(presubmits["sql"].as_str().unwrap().contains(".junit_pr`"));
    assert_eq!(presubmits["remarks"], json!([]));
    workspace
        .line("query cost ci/test-summary -p test_id=")
        .exits(2)
        .says("test (Test name) needs");
}

#[test]
fn a_mark_in_a_string_is_text_and_one_for_no_parameter_is_an_error() {
    let workspace = Workspace::new();
    let header = "-- param: x string = \"\"\n";
    workspace.write(
        "queries/a.sql",
        format!("{header}SELECT 'é\n/* if @x */' AS text\n/* if @x */ , @x AS x"),
    );
    assert_eq!(workspace.json("query run a"), json!([{"text": "é\n/* if @x */"}]));
    assert_eq!(workspace.json("query run a -p x=1")[0]["x"], "1");
    workspace.write("queries/b.sql", format!("{header}SELECT 1\n/* if @y */ , 2"));
    workspace.line("query run b").exits(2).says("no parameter y");
}

#[test]
fn a_name_with_a_space_at_its_end_is_warned_of_before_billing() {
    let bigquery = BigQuery::start(1000);
    let workspace = bigquery.workspace();
    let cost =
        workspace.run(&["query", "cost", "ci/failure-messages", "-p", "test=slow "]).exits(0);
    assert_eq!(cost.err.matches("\"slow \" ends with a space").count(), 1, "{}", cost.err);
    assert!(bigquery.state().jobs.is_empty());
}

#[test]
fn a_summary_of_zeros_gets_the_hint_for_no_rows() {
    let bigquery = BigQuery::start(1000);
    let workspace = bigquery.workspace();
    for (runs, is_hinted) in [("0", true), ("3", false)] {
        bigquery.state().table = Box::new(move |_| {
            Table::new(&[("runs", "INTEGER"), ("pass_percent", "FLOAT")], &[json!([runs, null])])
        });
        let asked = workspace.line(&format!("query run ci/test-summary -p test=t{runs}")).exits(0);
        assert_eq!(asked.err.contains("No rows: check the test or job name"), is_hinted);
    }
}
