//! Every client against every way in which a service misbehaves.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
    time::Duration,
};

use serde_json::json;

use crate::{
    stand_in::{
        Reply,
        bigquery::{BigQuery, Fault, Step},
        serve,
    },
    workspace::Workspace,
};

/// How each source is added, and a command that asks it. `URL` stands for the server.
const CLIENTS: [(&str, &str); 9] = [
    ("bigquery s --project payer --auth none", "sql SELECT(1) --on s"),
    ("clickhouse s", "sql SELECT(1) --on s"),
    ("perf-ci s", "review 7"),
    ("zstack s", "fetch s --baseline b"),
    ("pyroscope s", "fetch s --selector {}"),
    ("github s --repo shop/app", "fetch s"),
    ("gitlab s --repo shop/app", "fetch s"),
    ("prow s --bucket runs", "fetch s --job aws"),
    ("clickhouse unused", "import URL/data.js"),
];

/// Each gives up after at most `most_requests`, says `words`, and keeps nothing.
fn every_client_gives_up(words: &str, most_requests: usize, reply: fn() -> Reply) {
    let try_one = |(source, command): (&str, &str)| {
        let requests = Arc::new(AtomicUsize::new(0));
        let counted = requests.clone();
        let origin = serve(move |_| {
            counted.fetch_add(1, Ordering::Relaxed);
            reply()
        });
        let mut workspace = Workspace::new();
        workspace.variables.push(("DRIFTBOOK_HTTP_TIMEOUT", "2".into()));
        workspace.line(&format!("source add {source} --url {origin}")).exits(0);
        let ran = workspace.line(&command.replace("URL", &origin));
        let requests = requests.load(Ordering::Relaxed);
        assert!(ran.status == 4 && ran.err.contains(words), "{source}: {ran:?}");
        assert!((1..=most_requests).contains(&requests), "{source}: {requests} requests");
        assert_eq!([workspace.json("runs"), workspace.json("cache")], [json!([]), json!([])]);
    };
    thread::scope(|scope| CLIENTS.map(|client| scope.spawn(move || try_one(client))).len());
}

#[test]
fn a_service_that_hangs_is_tried_twice() {
    every_client_gives_up("was silent for 2 s", 2, || {
        thread::sleep(Duration::from_secs(60));
        Reply(Vec::new())
    });
}

#[test]
fn a_service_that_drops_the_connection_is_tried_five_times() {
    every_client_gives_up("cannot reach 127.0.0.1", 5, || Reply(Vec::new()));
}

#[test]
fn a_reply_that_is_cut_short_is_not_taken_for_whole() {
    every_client_gives_up("cannot reach 127.0.0.1", 5, || {
        Reply(b"HTTP/1.1 200 OK\r\ncontent-length: 500\r\n\r\n{}".into())
    });
}

#[test]
fn a_rate_limit_that_never_lifts_is_reported() {
    every_client_gives_up("429", 5, || Reply::new(429, "retry-after: 0\r\n", "slow down"));
    every_client_gives_up("left alone for 3600 s", 1, || {
        Reply::new(429, "retry-after: 3600\r\n", "")
    });
}

#[test]
fn a_login_page_is_called_one() {
    every_client_gives_up("a web page, perhaps to sign in", 1, || {
        Reply::new(200, "", "\n<!DOCTYPE html><title>Sign in</title>")
    });
}

#[test]
fn a_missing_page_is_not_blamed_on_a_proxy_and_a_later_fetch_outdates_the_failure() {
    let bigquery = BigQuery::start(1000);
    let workspace = bigquery.workspace();
    let page = Fault::Raw(404, "", "<html><h1>Not Found</h1></html>");
    bigquery.state().faults.push((Step::DryRun, page));
    let failed = workspace.line("source test ci").says("HTTP 404: nothing is at this address");
    assert!(!failed.err.contains("proxy"), "{failed:?}");
    assert!(workspace.json("source list")[0]["problem"].is_string());
    workspace.line("sql SELECT(1) --on ci").exits(0);
    assert!(workspace.json("source list")[0]["problem"].is_null());
}

#[test]
fn a_reply_over_the_limit_is_refused_before_it_is_read() {
    every_client_gives_up("over the limit of", 1, || {
        Reply(b"HTTP/1.1 200 OK\r\ncontent-length: 9000000000\r\n\r\n".into())
    });
}
