//! Which earlier answer stands in for today's.

use driftbook_model::Day;
use serde_json::json;

use super::{on_day, week_before};
use crate::{mirroring::daily_failures, workspace::column};

const ASK: &str = "query run ci/test-summary -p test=t";

#[test]
fn the_newest_answer_to_the_same_question_is_taken_and_no_other() {
    let bigquery = daily_failures(0.1);
    let workspace = bigquery.workspace();
    for (day, more) in [(-5, ""), (-3, ""), (-1, " -p since=-2d"), (0, " -p release=4.21")] {
        on_day(&workspace, day, &format!("{ASK}{more}")).exits(0);
    }
    let requests = bigquery.state().requests.len();
    let stale = format!("{ASK} --allow-stale");
    workspace.line(&stale).exits(0).says(&week_before(-3)).says("3 days ago");
    for other in [format!("{stale} -p since=2026-05-01"), stale.replace("test=t", "test=u")] {
        assert!(
            !workspace.line(&format!("--offline {other}")).exits(4).err.contains("--allow-stale")
        );
    }
    workspace.line(&format!("{stale} --refresh")).exits(2);
    assert_eq!(bigquery.state().requests.len(), requests);

    workspace.line(&format!("{ASK} --max-cost 0")).exits(3).says("--allow-stale");
    workspace.line(ASK).exits(0);
    assert!(!workspace.line(&stale).exits(0).err.contains("earlier"));
}

#[test]
fn a_report_never_takes_the_answer_for_other_values() {
    let workspace = daily_failures(0.1).workspace();
    on_day(&workspace, -1, ASK).exits(0);
    let cell = "```query on=ci\nquery: ci/test-summary\ntest: u\n```\n";
    workspace.write("investigations/notes.md", cell);
    workspace.line("--offline notebook export notes --to report.md --allow-stale").exits(4);
    assert!(!workspace.read("report.md").contains("from the warehouse"));
}

#[test]
fn sql_that_reads_the_clock_is_held_past_midnight() {
    let workspace = daily_failures(0.1).workspace();
    let line = "sql SELECT(CURRENT_DATE()) --on ci";
    on_day(&workspace, -2, line).exits(0);
    workspace.line(&format!("--offline {line}")).exits(4).says("--allow-stale");
    let from = format!("from {} (2 days ago)", Day::today().plus(-2));
    workspace.line(&format!("--offline {line} --allow-stale")).exits(0).says(&from);
}

#[test]
fn the_history_has_each_range_that_was_paid_for() {
    let workspace = daily_failures(0.1).workspace();
    for day in [-5, -3, -3] {
        on_day(&workspace, day, ASK).exits(0);
        on_day(&workspace, day, "query run benchmarks/slowest").exits(0);
    }
    let day = |days| Day::today().plus(days).to_string();
    let range = |last| json!([["since", day(last - 6)], ["until", day(last)]]);
    assert_eq!(column(&workspace.json("query history"), "days"), json!([[], range(-4), range(-6)]));
    workspace.line("query history").exits(0).says(&format!("test=t since={}", day(-12)));
}
