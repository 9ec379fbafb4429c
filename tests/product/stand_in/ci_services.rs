//! GitHub Actions with its store of artifacts, and a bucket of Prow runs.

use std::{
    collections::BTreeMap,
    io::{Cursor, Write},
    sync::{Arc, Mutex},
};

use driftbook_model::Time;
use serde_json::{Value, json};

use super::{Reply, Request, serve};
use crate::samples::{go, junit};

pub fn zipped(files: &[(&str, String)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[derive(Default)]
pub struct Actions {
    /// One an hour from 2026-05-01, of which the newest is still running.
    pub runs: u64,
    pub downloads: usize,
    /// How many more requests it refuses for its rate limit, and for how many seconds.
    pub limited: (usize, i64),
    /// The artifact whose download fails.
    pub broken: Option<u64>,
    /// The run that tests a pull request from the `main` of a fork.
    pub from_fork: Option<u64>,
    /// The run whose first attempt failed, an hour less a minute before its second. Each left an artifact.
    pub rerun: Option<u64>,
}

/// The id of the artifact in which the test `t` fails.
const FAILED_ATTEMPT: u64 = 9000;

fn minutes_after(run: u64, minutes: i64) -> Time {
    Time::from_micros((1_777_593_600 + run as i64 * 3600 + minutes * 60) * 1_000_000).unwrap()
}

fn started(run: u64) -> Time {
    minutes_after(run, 0)
}

/// The workflow CI sets `run-name`. Runs 1 to 4 have an artifact. That of run 1 is listed as expired, and that of run 2 has just expired.
pub fn github(state: Arc<Mutex<Actions>>) -> String {
    let counted = state.clone();
    let files = serve(move |request| {
        assert!(!request.headers.contains_key("authorization"), "the token left its host");
        counted.lock().unwrap().downloads += 1;
        Reply::bytes(&zipped(&[
            ("a/junit.xml", junit(&[("t", request.path != format!("/{FAILED_ATTEMPT}"))])),
            ("b/junit.xml", junit(&[("u", false)])),
            ("bench.txt", go(&[("A", 5.0)])),
            ("notes.md", "hello".into()),
        ]))
    });
    serve(move |Request { path, query, headers, .. }| {
        let mut state = state.lock().unwrap();
        if headers.get("authorization").is_none_or(|token| token != "Bearer sesame")
            || headers["accept"] != "application/vnd.github+json"
        {
            return Reply::json(404, &json!({"message": "Not Found"}));
        } else if state.limited.0 > 0 {
            state.limited.0 -= 1;
            let reset = Time::now().micros() / 1_000_000 + state.limited.1;
            return Reply::new(
                403,
                &format!("x-ratelimit-remaining: 0\r\nx-ratelimit-reset: {reset}\r\n"),
                "{}",
            );
        }
        match path.strip_prefix("/repos/shop/app/actions/").unwrap().split('/').collect::<Vec<_>>()
            [..]
        {
            ["runs"] => {
                let created = query.get("created").map(|range| range.split_once("..").unwrap());
                let is_within = |run: &u64| {
                    created.is_none_or(|(first, last)| {
                        (first..=last).contains(&&started(*run).to_string()[..first.len()])
                    })
                };
                let all: Vec<_> = (1..=state.runs).rev().filter(is_within).collect();
                let page: usize = query.get("page").map_or(1, |page| page.parse().unwrap());
                let run = |id: &u64| {
                    let (event, owner) = if state.from_fork == Some(*id) {
                        ("pull_request", "other")
                    } else {
                        ("push", "shop")
                    };
                    json!({"id": id, "repository": {"full_name": "shop/app", "html_url": "https://example.com/shop/app"}, "head_repository": {"full_name": format!("{owner}/app")}, "pull_requests": [],
                    "head_commit": {"message": format!("Change {id}\n\nWhy."), "author": {"name": "Test Author"}},
                    "name": format!("Check {id}"), "display_title": format!("Check {id}"), "path": ".github/workflows/ci.yml@main", "run_attempt": 1 + u8::from(state.rerun == Some(*id)), "head_sha": format!("{id:040}"), "head_branch": "main", "event": event,
                    "status": if *id == state.runs { "in_progress" } else { "completed" }, "conclusion": "success", "run_started_at": started(*id), "html_url": format!("https://example.com/shop/app/actions/runs/{id}")})
                };
                let body = json!({"total_count": all.len(), "workflow_runs": all.iter().take(1000).skip(100 * (page - 1)).take(100).map(run).collect::<Vec<_>>()});
                let next = format!(
                    "link: <http://{}{path}?page={}&created={}>; rel=\"next\"\r\n",
                    headers["host"],
                    page + 1,
                    query.get("created").map_or("", String::as_str)
                );
                Reply::new(
                    200,
                    if 100 * page < all.len().min(1000) { &next } else { "" },
                    &body.to_string(),
                )
            }
            ["workflows"] => Reply::json(
                200,
                &json!({"total_count": 1, "workflows": [{"name": "CI", "path": ".github/workflows/ci.yml"}]}),
            ),
            ["runs", run, "attempts", "1"] if state.rerun == run.parse().ok() => {
                let id = state.rerun.unwrap();
                Reply::json(
                    200,
                    &json!({"id": id, "run_attempt": 1, "status": "completed", "conclusion": "failure", "run_started_at": minutes_after(id - 1, 1)}),
                )
            }
            ["runs", run, "artifacts"] if state.rerun == run.parse().ok() => {
                let id = state.rerun.unwrap();
                let artifact = |number: u64, hour| json!({"id": number, "name": "results", "size_in_bytes": 900, "created_at": minutes_after(hour, 5)});
                Reply::json(
                    200,
                    &json!({"total_count": 2, "artifacts": [artifact(id, id), artifact(FAILED_ATTEMPT, id - 1)]}),
                )
            }
            ["runs", run, "artifacts"] => {
                let id: u64 = run.parse().unwrap();
                let artifacts = Vec::from_iter((id <= 4).then(|| json!({"id": id, "name": format!("results-linux-{id:040}"), "size_in_bytes": 900, "expired": id == 1})));
                Reply::json(200, &json!({"total_count": artifacts.len(), "artifacts": artifacts}))
            }
            ["artifacts", "1" | "2", "zip"] => Reply::new(410, "", "{}"),
            ["artifacts", id, "zip"] if state.broken == id.parse().ok() => {
                Reply::new(418, "", "no")
            }
            ["artifacts", id, "zip"] => Reply::new(302, &format!("location: {files}/{id}\r\n"), ""),
            _ => Reply::new(404, "", "{}"),
        }
    })
}

#[derive(Default)]
pub struct Bucket {
    pub objects: BTreeMap<String, String>,
    pub reads: usize,
}

/// The files of the run of a job on a day. Without a result it has not finished.
pub fn prow_run(
    job: &str,
    day: u64,
    result: Option<&str>,
    report: Option<String>,
) -> Vec<(String, String)> {
    let build = 1_900_000_000_000_000_000 + day;
    let described = json!({"spec": {"job": job, "extra_refs": [{"base_ref": "main", "base_sha": format!("c{day}")}]}, "status": {"state": "pending", "build_id": build.to_string(), "url": format!("https://example.com/view/{job}/{day}")}});
    let start = 1_777_593_600 + day * 86_400;
    let finished = result.map(|result| json!({"result": result, "timestamp": start + 600}));
    let files = [
        ("started.json", Some(json!({"timestamp": start}).to_string())),
        ("finished.json", finished.map(|finished| finished.to_string())),
        ("prowjob.json", Some(described.to_string())),
        ("artifacts/junit_operator.xml", Some(junit(&[("a step", false)]))),
        ("artifacts/e2e/finished.json", Some(r#"{"result": "SUCCESS"}"#.into())),
        ("artifacts/e2e/junit/junit_e2e.xml", report),
    ];
    files
        .into_iter()
        .filter_map(|(name, text)| Some((format!("logs/{job}/{build}/{name}"), text?)))
        .collect()
}

/// It lists three names to a page.
pub fn bucket(state: Arc<Mutex<Bucket>>) -> String {
    serve(move |Request { path, query, .. }| {
        let mut state = state.lock().unwrap();
        if let Some(name) = path.strip_prefix("/storage/v1/b/runs/o/") {
            assert!(query["alt"] == "media" && !name.contains('/'));
            state.reads += 1;
            return state
                .objects
                .get(&name.replace("%2F", "/"))
                .map_or(Reply::new(404, "", "{}"), |text| Reply::new(200, "", text));
        }
        let prefix = &query["prefix"];
        let folded = |name: &String| {
            Some(
                name.strip_prefix(prefix)?
                    .split_once('/')
                    .filter(|_| query.contains_key("delimiter"))
                    .map_or(name.clone(), |(folder, _)| format!("{prefix}{folder}/")),
            )
        };
        let mut names: Vec<_> = state.objects.keys().filter_map(folded).collect();
        names.dedup();
        let start: usize = query.get("pageToken").map_or(0, |token| token.parse().unwrap());
        let (folders, items): (Vec<_>, Vec<_>) =
            names.iter().skip(start).take(3).partition(|name| name.ends_with('/'));
        let items: Vec<Value> = items.into_iter().map(|name| json!({"name": name})).collect();
        Reply::json(
            200,
            &json!({"prefixes": folders, "items": items, "nextPageToken": (start + 3 < names.len()).then(|| (start + 3).to_string())}),
        )
    })
}
