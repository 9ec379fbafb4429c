//! The cost gate, against a stand-in that counts what it bills.

use std::{io::Write, process::Stdio, time::Instant};

use driftbook_model::Day;
use serde_json::{Value, json};

use crate::{
    processes::eventually,
    stand_in::bigquery::{BigQuery, DOLLAR, Fault, Step, Table, parameter},
    workspace::{Ran, Workspace, column},
};

pub const ASK: [&str; 6] = ["sql", "SELECT n FROM shop.small", "--on", "ci", "--format", "json"];
const JUNIT: &str = "`openshift-gce-devel.ci_analysis_us.junit`";

pub fn ask(workspace: &Workspace, more: &[&str]) -> Ran {
    workspace.run(&[&ASK, more].concat())
}

#[track_caller]
pub fn is_whole(ran: Ran) {
    assert_eq!(column(&ran.exits(0).json(), "n"), json!([1, 2, 3, 4, 5]));
}

/// A cost is billed on the bytes rounded up to a MiB.
#[track_caller]
pub fn is_about(usd: &Value, expected: f64) {
    assert!((usd.as_f64().unwrap() - expected).abs() < 1e-4, "{usd}");
}

/// A dollar for each day from `@since` to yesterday, times `factor`.
pub fn priced_by_days(bigquery: &BigQuery, factor: f64) {
    bigquery.state().bytes = Box::new(move |query| {
        let day = |name| {
            parameter(query, name)
                .map(|value| value["value"].as_str().unwrap().parse::<Day>().unwrap())
        };
        let end = day("end_day").or(day("until").map(|until| until.plus(1)));
        let days = day("since").map_or(0, |since| end.unwrap_or(Day::today()).days_since(since));
        if query["query"].as_str().unwrap().contains(".junit`") {
            ((days as u64 * DOLLAR) as f64 * factor) as u64
        } else {
            1000
        }
    });
}

#[test]
fn a_cheap_query_is_paid_once_and_is_then_free_offline_and_a_local_table() {
    let bigquery = BigQuery::start(DOLLAR / 2);
    let workspace = bigquery.workspace();
    assert_eq!(bigquery.state().requests.len(), 0);
    is_whole(ask(&workspace, &[]).says(ASK[1]).says("5 rows · ci · billed 80 GB, $0.50"));

    let requests = bigquery.state().requests.len();
    is_whole(ask(&workspace, &["--offline"]).says("cached, free · from just now"));
    is_whole(workspace.run(&[
        "sql",
        "select  n\nfrom shop.small; -- again",
        "--on",
        "ci",
        "--format",
        "json",
    ]));
    ask(&workspace, &["--offline", "--refresh"]).exits(4);
    workspace.run(&["--offline", "sql", "SELECT 2", "--on", "ci"]).exits(4).says("not cached");
    workspace.line("--offline source test ci").exits(4);
    assert_eq!(bigquery.state().requests.len(), requests);

    let name = workspace.json("cache list")[0]["name"].as_str().unwrap().to_owned();
    assert!(name.starts_with("sql_on_small_"), "{name}");
    assert_eq!(
        workspace.sql(&format!("SELECT sum(n) AS total FROM {name}")),
        json!([{"total": 15}])
    );

    is_whole(ask(&workspace, &["--refresh"]));
    let spending = workspace.json("spend");
    is_about(&spending["spent"]["month"], 1.0);
    is_about(&spending["saved_usd"], 1.0);
    assert_eq!(column(&spending["charges"], "estimated_bytes"), json!([DOLLAR / 2, DOLLAR / 2]));
    workspace.line(&format!("cache rm {name} --yes")).exits(0);
    ask(&workspace, &["--offline"]).exits(4);
    assert_eq!(
        (bigquery.billed_jobs(), workspace.json("query history")[0]["rows"].clone()),
        (2, json!(5))
    );
}

#[test]
fn a_dear_query_needs_a_yes_for_at_least_its_price() {
    let bigquery = BigQuery::start(312_000_000_000);
    let workspace = bigquery.workspace();
    let cost = ask(&workspace, &["--dry-run"]).exits(0).json();
    assert_eq!(
        [&cost["bytes"], &cost["usd"], &cost["needs_approval"]],
        [&json!(312_000_000_000_u64), &json!(1.95), &json!(true)]
    );
    ask(&workspace, &[]).exits(3).says("312 GB · $1.95").says("--max-cost 1.95");
    ask(&workspace, &["--max-cost", "1.94"]).exits(3);
    workspace.with_input(&ASK, "y\n").exits(3);
    assert_eq!(bigquery.asked(Step::Insert), 0);
    is_whole(ask(&workspace, &["--max-cost", "1.95"]));
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_shows_the_sql_and_the_price_and_waits_for_a_yes() {
    let bigquery = BigQuery::start(2 * DOLLAR);
    let workspace = bigquery.workspace();
    let answering = |answer: &str| {
        let mut terminal = workspace.program("script");
        terminal
            .args(["-qec", "\"$PROGRAM\" sql 'SELECT n FROM shop.small' --on ci", "/dev/null"])
            .env("PROGRAM", env!("CARGO_BIN_EXE_driftbook"));
        let mut child = terminal.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut keyboard = child.stdin.take().unwrap();
        keyboard.write_all(answer.as_bytes()).unwrap();
        Ran::from(child.wait_with_output().unwrap())
    };
    answering("\n").exits(3).says("SELECT n FROM shop.small").says("Run for $2.00? [y/N]");
    assert_eq!(bigquery.billed_jobs(), 0);
    assert_eq!(answering("y\n").exits(0).says("billed 320 GB").out.matches(ASK[1]).count(), 1);
}

#[test]
fn a_very_dear_query_is_shown_the_price_of_a_shorter_range() {
    let bigquery = BigQuery::start(0);
    priced_by_days(&bigquery, 3.0);
    let since = Day::today().plus(-3);
    let refused = bigquery.workspace().line("query run ci/most-failing-tests").exits(3);
    refused
        .says("$21.00")
        .says("narrow the dates")
        .says(&format!("The last 3 days (-p since={since}) would be 1.44 TB · $9.00."));
}

#[test]
fn an_unknown_cost_is_not_free_and_is_capped_at_what_was_agreed() {
    for statistics in [
        json!({"totalBytesProcessed": null}),
        json!({"totalBytesProcessedAccuracy": "LOWER_BOUND"}),
        json!({"totalBytesProcessedAccuracy": "UNKNOWN"}),
    ] {
        let bigquery = BigQuery::start(0);
        let workspace = bigquery.workspace();
        bigquery.state().statistics = statistics;
        bigquery.state().growth = 3 * DOLLAR;
        ask(&workspace, &[]).exits(3).says("Unknown cost");
        ask(&workspace, &["--max-cost", "2"]).exits(3).says("bytesBilledLimitExceeded");
        assert_eq!(
            (bigquery.billed_jobs(), workspace.json("spend")["spent"]["month"].as_f64()),
            (0, Some(0.0))
        );
        is_whole(ask(&workspace, &["--max-cost", "4"]));
    }
}

#[test]
fn a_refusal_has_its_place_and_its_fix_and_an_override_lifts_only_the_checks() {
    let bigquery = BigQuery::start(1000);
    let workspace = bigquery.workspace();
    let run =
        |sql: &str, more: &[&str]| workspace.run(&[&["sql", sql, "--on", "ci"], more].concat());
    let unfiltered =
        format!("SELECT test_name\nFROM {JUNIT} -- WHERE modified_time > '2026-01-01'");
    run(&unfiltered, &[]).exits(2).says("refused: line 2, column 6").says("add modified_time >=");
    run("SELECT 1 FROM shop.events", &[]).exits(2).says("partition column happened");
    run("DELETE FROM shop.small WHERE TRUE", &["--override-checks"]).exits(2);
    assert_eq!(bigquery.asked(Step::DryRun), 0);

    let strange = "SELECT n FROM shop.small WINDOW ((";
    bigquery.state().statistics = json!({"statementType": "SCRIPT"});
    run(strange, &["--override-checks", "--max-cost", "9"]).exits(2).says("takes this for SCRIPT");
    assert_eq!(bigquery.asked(Step::Insert), 0);
    bigquery.state().statistics = json!({});
    run(strange, &[]).exits(0).says("this SQL is unchecked").says("billed");
    run(&unfiltered, &["--override-checks"]).exits(0);
    run("SELECT 1 FROM shop.events WHERE happened = CURRENT_DATE()", &[]).exits(0);
}

#[test]
fn a_passing_fault_at_any_step_ends_with_one_billed_job() {
    let not_yet = Fault::Raw(200, "", r#"{"jobComplete": false}"#);
    let cases: [&[_]; 8] = [
        &[(Step::Insert, Fault::LostReply)],
        &[(Step::Insert, Fault::LostRequest)],
        &[(Step::Insert, Fault::FailsAfter(503, "backendError"))],
        &[(Step::Insert, Fault::LostReply), (Step::Poll, Fault::Fails(404, "notFound"))],
        &[(Step::Insert, Fault::LostReply), (Step::Insert, Fault::Fails(403, "quotaExceeded"))],
        &[(Step::DryRun, Fault::Fails(403, "rateLimitExceeded")), (Step::Poll, Fault::LostReply)],
        &[(Step::FirstPage, not_yet), (Step::LaterPage, Fault::CutShort)],
        &[(Step::LaterPage, Fault::Raw(502, "", "<html>"))],
    ];
    for faults in cases {
        let bigquery = BigQuery::start(DOLLAR / 2);
        bigquery.state().faults = faults.into();
        is_whole(ask(&bigquery.workspace(), &[]));
        assert_eq!((bigquery.billed_jobs(), bigquery.state().faults.len()), (1, 0), "{faults:?}");
    }
}

#[test]
fn after_a_lasting_fault_nothing_is_cached_and_asking_again_takes_over_the_job() {
    let too_few = Fault::Raw(200, "", r#"{"jobComplete": true, "totalRows": "5"}"#);
    for faults in [
        vec![(Step::Insert, Fault::LostReply); 5],
        vec![(Step::Poll, Fault::Fails(403, "accessDenied"))],
        vec![(Step::LaterPage, Fault::Fails(404, "notFound"))],
        vec![(Step::LaterPage, Fault::Raw(200, "", "<html>Sign in</html>"))],
        vec![(Step::LaterPage, too_few)],
    ] {
        let bigquery = BigQuery::start(2 * DOLLAR);
        let workspace = bigquery.workspace();
        bigquery.state().faults = faults.clone();
        assert_eq!(ask(&workspace, &["--max-cost", "2"]).exits(4).out, "");
        assert_eq!(workspace.json("cache"), json!([]));
        is_whole(ask(&workspace, &["--refresh"]).says("not billed again"));
        is_about(&workspace.json("spend")["spent"]["today"], 2.0);
        assert_eq!(bigquery.billed_jobs(), 1, "{faults:?}");
    }
}

#[test]
fn a_job_that_never_arrived_is_sent_again_under_the_same_id_and_through_the_gate() {
    let bigquery = BigQuery::start(2 * DOLLAR);
    let workspace = bigquery.workspace();
    bigquery.state().faults = vec![(Step::Insert, Fault::LostRequest); 5];
    ask(&workspace, &["--max-cost", "2"]).exits(4);
    let ids = column(&workspace.json("spend")["charges"], "job_id");
    ask(&workspace, &[]).exits(3);
    is_whole(ask(&workspace, &["--max-cost", "2"]));
    assert_eq!(bigquery.state().jobs.keys().cloned().collect::<Value>(), ids);
}

#[test]
fn a_crash_and_then_several_processes_at_once_share_one_job() {
    let bigquery = BigQuery::start(DOLLAR / 2);
    let workspace = bigquery.workspace();
    bigquery.state().is_slow = true;
    let mut crashing = workspace.start(&ASK);
    eventually("the job", || (bigquery.asked(Step::Poll) > 0).then_some(()));
    let others = [(); 3].map(|()| workspace.start(&ASK));
    crashing.kill().unwrap();
    crashing.wait().unwrap();
    bigquery.state().is_slow = false;
    others.into_iter().for_each(|other| is_whole(other.wait_with_output().unwrap().into()));
    assert_eq!((bigquery.billed_jobs(), bigquery.asked(Step::Insert)), (1, 1));
}

#[test]
#[cfg(unix)]
fn ctrl_c_cancels_the_job_and_the_ledger_has_what_it_cost() {
    let bigquery = BigQuery::start(DOLLAR / 2);
    let workspace = bigquery.workspace();
    bigquery.state().is_slow = true;
    let running = workspace.start(&ASK);
    eventually("the job", || (bigquery.asked(Step::Poll) > 0).then_some(()));
    crate::processes::interrupt(running).exits(5).says("cancelled");
    let billed = bigquery.state().jobs.values().map(|job| (job.error, job.billed)).next().unwrap();
    assert_eq!(
        (billed.0, workspace.json("spend")["charges"][0]["billed_bytes"].as_u64()),
        (Some("stopped"), Some(billed.1))
    );
}

#[test]
fn a_job_that_fails_is_free_and_is_not_repeated() {
    let bigquery = BigQuery::start(DOLLAR / 2);
    let workspace = bigquery.workspace();
    bigquery.state().next_job_fails = Some("jobBackendError");
    ask(&workspace, &[]).exits(4).says("ask again");
    bigquery.state().faults = vec![(Step::Insert, Fault::Fails(500, "bytesBilledLimitExceeded"))];
    ask(&workspace, &[]).exits(3);
    bigquery.state().faults = vec![(Step::DryRun, Fault::Fails(403, "accessNotConfigured"))];
    ask(&workspace, &[]).exits(4).says("the project billed is payer");
    assert_eq!(
        (bigquery.asked(Step::Insert), workspace.json("spend")["spent"]["month"].as_f64()),
        (2, Some(0.0))
    );
    is_whole(ask(&workspace, &[]));
}

#[test]
fn a_pause_that_the_server_asks_for_is_kept_and_a_long_one_is_reported() {
    let bigquery = BigQuery::start(1000);
    let workspace = bigquery.workspace();
    bigquery.state().faults = vec![(Step::DryRun, Fault::Raw(429, "retry-after: 2\r\n", ""))];
    let started = Instant::now();
    workspace.line("source test ci").exits(0).says("again in 2 s");
    assert!(started.elapsed().as_secs() >= 2);
    bigquery.state().faults = vec![(Step::DryRun, Fault::Raw(429, "retry-after: 3600\r\n", ""))];
    workspace.line("source test ci").exits(4).says("3600 s");
    assert_eq!(bigquery.asked(Step::DryRun), 3);
}

#[test]
fn no_yes_lifts_a_budget_and_a_workspace_can_only_tighten_the_limits() {
    let bigquery = BigQuery::start(2 * DOLLAR);
    let workspace = bigquery.workspace();
    workspace.line("spend --daily-budget 3 --monthly-budget 50").exits(0).says("of $50.00");
    let sources = workspace.read("driftbook.toml");
    workspace.write(
        "driftbook.toml",
        format!(
            "{sources}[cost]\nprice = 0.01\nper = 'TiB'\napprove_above = 99\ndaily_budget = 99\n"
        ),
    );
    ask(&workspace, &[]).exits(3).says("$2.00");
    is_whole(ask(&workspace, &["--max-cost", "99"]));
    ask(&workspace, &["--max-cost", "99", "--refresh"])
        .exits(3)
        .says("over the daily budget of $3.00, of which $2.00 is spent");

    workspace.line("spend --daily-budget none").exits(0);
    workspace.write("driftbook.toml", format!("{sources}[cost]\nmonthly_budget = 3.5\n"));
    ask(&workspace, &["--max-cost", "99", "--refresh"]).exits(3).says("monthly budget of $3.50");
    assert_eq!(bigquery.billed_jobs(), 1);
}

#[test]
fn every_type_arrives_as_itself() {
    let bigquery = BigQuery::start(1000);
    let columns = [
        ("big", "INT64", json!("9007199254740993"), json!(9_007_199_254_740_993_u64)),
        ("float", "FLOAT", json!("1.5E3"), json!(1500.0)),
        ("odd", "FLOAT", json!("-Infinity"), json!("-inf")),
        ("yes", "BOOLEAN", json!("true"), json!(true)),
        ("exact", "NUMERIC", json!("0.25"), json!(0.25)),
        ("huge", "BIGNUMERIC", json!("1".repeat(50)), json!("1".repeat(50))),
        ("text", "STRING", json!("2026-05-01\n\"é\""), json!("2026-05-01\n\"é\"")),
        ("nothing", "STRING", Value::Null, Value::Null),
        ("bytes", "BYTES", json!("AEH/"), json!("\\x00A\\xFF")),
        ("document", "JSON", json!(r#"{"a":[1]}"#), json!({"a": [1]})),
        ("instant", "TIMESTAMP", json!("1777593600000001"), json!("2026-05-01 00:00:00.000001")),
        ("moment", "DATETIME", json!("2026-05-01T01:02:03"), json!("2026-05-01 01:02:03")),
        ("day", "DATE", json!("2026-05-01"), json!("2026-05-01")),
        ("clock", "TIME", json!("01:02:03.5"), json!("01:02:03.5")),
        ("records", "RECORD", json!([{"v": {"f": [{"v": "7"}]}}]), json!([{"x": 7}])),
    ];
    let expected: Value =
        columns.iter().map(|(name, _, _, value)| (*name, value.clone())).collect();
    bigquery.state().table = Box::new(move |_| {
        let mut table = Table::new(
            &columns.each_ref().map(|(name, kind, ..)| (*name, *kind)),
            &[columns.iter().map(|column| column.2.clone()).collect()],
        );
        table.fields[14]["mode"] = "REPEATED".into();
        table.fields[14]["fields"] = json!([{"name": "x", "type": "INTEGER"}]);
        table
    });
    let workspace = bigquery.workspace();
    assert_eq!(ask(&workspace, &[]).exits(0).json(), json!([expected]));

    bigquery.state().table = Box::new(|_| Table::new(&[("n", "INTEGER")], &[]));
    assert_eq!(
        workspace.run(&["sql", "SELECT 0", "--on", "ci", "--format", "csv"]).exits(0).out,
        "n\r\n"
    );
}

#[test]
fn offline_an_answer_for_other_values_is_named() {
    let workspace = BigQuery::start(DOLLAR / 10).workspace();
    let ask = |more: &[&str]| {
        workspace.run(
            &[&["sql", "SELECT n FROM shop.small WHERE day > @since", "--on", "ci"], more].concat(),
        )
    };
    ask(&["-p", "since=2026-05-01"]).exits(0);
    ask(&["-p", "since=2026-05-02", "--offline"])
        .exits(4)
        .says("its answer for since=2026-05-01 is cached");
}
