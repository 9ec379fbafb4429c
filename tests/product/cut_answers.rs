//! A ClickHouse answer that is not whole is an error, and is never cached.

use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::{
    stand_in::{Reply, Request, serve},
    workspace::{Ran, Workspace},
};

const ROWS: &str = "[\"n\"]\n[\"String\"]\n[\"a\"]\n";
const FRAMED: &str = "\r\n__exception__\r\ntag\r\nCode: 241. DB::Exception: Memory limit\n38 tag\r\n__exception__\r\n";

/// A server with these settings as the source `db`, and the queries that it has run.
fn server(
    settings: &[(&str, &str)],
    answer: fn(&Request) -> Reply,
) -> (Workspace, Arc<Mutex<Vec<Request>>>) {
    let rows: String =
        settings.iter().map(|(name, value)| format!("{}\n", json!([name, value, "0"]))).collect();
    let asked = Arc::new(Mutex::new(Vec::new()));
    let noted = asked.clone();
    let origin = serve(move |request| {
        if request.body.contains("system.settings") {
            return Reply::new(
                200,
                "",
                &format!("[\"a\",\"b\",\"c\"]\n[\"String\",\"String\",\"String\"]\n{rows}"),
            );
        } else if request.body.starts_with("EXPLAIN") {
            return Reply::new(200, "", ROWS);
        }
        noted.lock().unwrap().push(request.clone());
        answer(&request)
    });
    let workspace = Workspace::new();
    workspace.line(&format!("source add clickhouse db --url {origin}")).exits(0);
    (workspace, asked)
}

fn select(workspace: &Workspace, rest: &str) -> Ran {
    workspace.run(&["sql", &format!("SELECT {rest}"), "--on", "db"])
}

#[test]
fn an_error_after_the_first_rows_is_shown_and_the_query_is_not_run_again() {
    let (workspace, asked) = server(&[], |request| match request.body.as_str() {
        "SELECT plain" => {
            Reply::new(200, "", &format!("{ROWS}Code: 241. DB::Exception: Memory limit\n"))
        }
        "SELECT framed" => Reply::new(200, "", &format!("{ROWS}{FRAMED}")),
        "SELECT last_row" => {
            Reply::new(200, "", &format!("{ROWS}[\"Code: 241. DB::Exception: Memory limit\"]\n"))
        }
        // The server leaves out the last chunk on purpose.
        _ => {
            let chunk = format!("{:x}\r\n{ROWS}{FRAMED}\r\n", ROWS.len() + FRAMED.len());
            Reply(format!("HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n{chunk}").into())
        }
    });
    for column in ["plain", "framed", "last_row", "unfinished"] {
        assert_eq!(select(&workspace, column).exits(2).says("Memory limit").out, "");
    }
    assert_eq!((workspace.json("cache"), asked.lock().unwrap().len()), (json!([]), 4));
}

#[test]
fn an_answer_that_reaches_any_silent_limit_is_refused() {
    for (mode, value, limit) in [
        ("result_overflow_mode", "break", "max_result_rows"),
        ("read_overflow_mode", "break", "max_rows_to_read"),
        ("group_by_overflow_mode", "any", "max_rows_to_group_by"),
    ] {
        let (workspace, _) = server(&[("readonly", "1"), (mode, value), (limit, "2")], |request| {
            let (read, more) =
                if request.body == "SELECT many" { (2, "[\"b\"]\n") } else { (1, "") };
            let summary = format!("x-clickhouse-summary: {{\"read_rows\":\"{read}\"}}\r\n");
            Reply::new(200, &summary, &format!("{ROWS}{more}"))
        });
        select(&workspace, "many")
            .exits(2)
            .says(&format!("may have reached its limit {limit} = 2"));
        assert_eq!(workspace.json("cache"), json!([]));
        select(&workspace, "few").exits(0).says("1 row");
    }
}

#[test]
fn a_server_that_allows_it_is_told_to_fail_at_its_limits_and_a_query_cannot_undo_that() {
    let settings =
        [("readonly", "2"), ("timeout_overflow_mode", "break"), ("max_execution_time", "60")];
    let (workspace, asked) = server(&settings, |_| Reply::new(200, "", ROWS));
    select(&workspace, "n").exits(0);
    select(&workspace, "n SETTINGS read_overflow_mode = 'break'")
        .exits(2)
        .says("read_overflow_mode");
    let asked = asked.lock().unwrap();
    assert_eq!((asked.len(), asked[0].query["timeout_overflow_mode"].as_str()), (1, "throw"));
}
