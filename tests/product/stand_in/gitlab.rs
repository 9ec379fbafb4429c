//! GitLab's API for the project `shop/web/app`, with its store of artifacts. Lists have two items to a page.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{Reply, Request, serve};

#[derive(Clone, Default)]
pub struct Job {
    pub name: &'static str,
    pub status: &'static str,
    pub archive: Option<Vec<u8>>,
    /// What GitLab read from its JUnit report: each test's name and status.
    pub tests: Vec<(&'static str, &'static str)>,
    pub has_expired: bool,
    pub is_private: bool,
}

#[derive(Clone, Default)]
pub struct Pipeline {
    pub reference: &'static str,
    pub status: &'static str,
    pub parent: Option<usize>,
    /// A retry is a later job of the same name.
    pub jobs: Vec<Job>,
}

#[derive(Default)]
pub struct Project {
    /// Ids start at 1, and pipeline N was made on May N. Job J of it has the id 100 × N + J.
    pub pipelines: Vec<Pipeline>,
    pub downloads: usize,
}

fn listed(id: usize, pipeline: &Pipeline) -> Value {
    let source = match pipeline.parent {
        Some(_) => "parent_pipeline",
        None if pipeline.reference.starts_with("refs/merge-requests") => "merge_request_event",
        None => "push",
    };
    json!({"id": id, "project_id": 9, "status": pipeline.status, "source": source, "ref": pipeline.reference, "sha": format!("{id:040}"),
        "created_at": format!("2026-05-{id:02}T10:00:00.000Z"), "updated_at": format!("2026-05-{id:02}T11:{:02}:00.000Z", pipeline.jobs.len())})
}

fn job(pipeline: usize, index: usize, job: &Job) -> Value {
    let id = 100 * pipeline + index;
    let archive = job.archive.iter().map(
        |bytes| json!({"file_type": "archive", "filename": "artifacts.zip", "size": bytes.len()}),
    );
    let report = (!job.tests.is_empty())
        .then(|| json!({"file_type": "junit", "filename": "junit.xml.gz", "size": 90}));
    json!({"id": id, "name": job.name, "status": job.status, "web_url": format!("https://example.com/jobs/{id}"),
        "started_at": (job.status != "manual").then(|| format!("2026-05-{pipeline:02}T12:{index:02}:00.000+02:00")),
        "duration": 60.5 + index as f64, "queued_duration": 2.25, "runner": {"description": "small"},
        "artifacts": Vec::from_iter(archive.chain(report)), "artifacts_expire_at": job.has_expired.then_some("2026-05-30T00:00:00.000Z"),
        "commit": {"id": format!("{pipeline:040}"), "title": format!("Change {pipeline}"), "author_name": "Test Author", "created_at": "2026-05-01T09:00:00.000Z"}})
}

/// It has only the newest attempt of each job, and one suite for the parts of a parallel job.
fn test_report(jobs: &[Job]) -> Value {
    let mut suites = std::collections::BTreeMap::<&str, Vec<Value>>::new();
    for (index, job) in jobs.iter().enumerate() {
        if jobs[index + 1..].iter().all(|later| later.name != job.name) {
            let cases = job.tests.iter().map(|(name, status)| {
                json!({"name": name, "classname": "shop", "status": status, "execution_time": 0.5, "system_output": (*status == "failed").then_some("wanted \"a\" <b>\nat 3")})
            });
            suites.entry(job.name.split(' ').next().unwrap()).or_default().extend(cases);
        }
    }
    let suites = suites
        .into_iter()
        .map(|(name, cases)| json!({"name": name, "suite_error": null, "test_cases": cases}));
    json!({"test_suites": Vec::from_iter(suites)})
}

pub fn gitlab(state: Arc<Mutex<Project>>) -> String {
    let stored = state.clone();
    let files = serve(move |Request { path, headers, .. }| {
        assert!(!headers.contains_key("authorization"), "the token left its host");
        let (id, mut project) = (path[1..].parse::<usize>().unwrap(), stored.lock().unwrap());
        project.downloads += 1;
        Reply::bytes(project.pipelines[id / 100 - 1].jobs[id % 100].archive.as_ref().unwrap())
    });
    serve(move |Request { path, query, headers, .. }| {
        let is_signed_in =
            headers.get("authorization").is_some_and(|token| token == "Bearer sesame");
        let Some(path) =
            path.strip_prefix("/api/v4/projects/shop%2Fweb%2Fapp/").filter(|_| is_signed_in)
        else {
            return Reply::json(404, &json!({"message": "404 Project Not Found"}));
        };
        let page = |all: Vec<Value>| {
            let page: usize = query["page"].parse().unwrap();
            let next = if all.len() > 2 * page { (page + 1).to_string() } else { String::new() };
            let items = Value::from_iter(all.into_iter().skip(2 * (page - 1)).take(2));
            Reply::new(200, &format!("x-next-page: {next}\r\n"), &items.to_string())
        };
        let pipelines = &state.lock().unwrap().pipelines;
        let newest_first = || {
            pipelines
                .iter()
                .enumerate()
                .rev()
                .map(|(index, own)| (own.parent, listed(index + 1, own)))
        };
        let parts: Vec<_> = path.split('/').collect();
        let id = parts.get(1).map_or(0, |id| id.parse::<usize>().unwrap());
        match parts[..] {
            ["pipelines"] => {
                let fits = |own: &Value| {
                    ["ref", "source"]
                        .iter()
                        .all(|key| query.get(*key).is_none_or(|wanted| own[key] == **wanted))
                };
                page(
                    newest_first()
                        .filter(|(parent, own)| parent.is_none() && fits(own))
                        .map(|(_, own)| own)
                        .collect(),
                )
            }
            ["pipelines", _, "bridges"] => page(
                newest_first()
                    .filter(|(parent, _)| *parent == Some(id))
                    .map(|(_, own)| json!({"downstream_pipeline": own}))
                    .collect(),
            ),
            ["pipelines", _, "jobs"] => {
                assert_eq!(query["include_retried"], "true");
                page(
                    pipelines[id - 1]
                        .jobs
                        .iter()
                        .enumerate()
                        .rev()
                        .map(|(index, own)| job(id, index, own))
                        .collect(),
                )
            }
            ["pipelines", _, "test_report"] => {
                Reply::json(200, &test_report(&pipelines[id - 1].jobs))
            }
            ["jobs", _, "artifacts"] if pipelines[id / 100 - 1].jobs[id % 100].is_private => {
                Reply::json(403, &json!({"message": "403 Forbidden"}))
            }
            ["jobs", _, "artifacts"] => Reply::new(302, &format!("location: {files}/{id}\r\n"), ""),
            _ => Reply::json(404, &json!({"error": "404 Not Found"})),
        }
    })
}
