//! The performance dashboard, its artifacts and master's counts for PR 7. What it has not been given is a 404.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard},
};

use serde_json::{Value, json};

use super::{Reply, Request, serve};
use crate::workspace::Workspace;

#[derive(Default)]
pub struct State {
    /// By path below `/api/v1`, and after a `?` any one option that the request must have.
    pub replies: BTreeMap<String, Value>,
    /// By path below `/files`.
    pub files: BTreeMap<String, Vec<u8>>,
    /// Each query's name in `checks`, with its runs and its slower, faster and unstable ones.
    pub master: Vec<(String, [u32; 4])>,
    /// The end of a path, and the status and body that it gives instead.
    pub fault: Option<(&'static str, u16, &'static str)>,
    pub requests: Vec<Request>,
}

#[derive(Clone)]
pub struct Dashboard {
    pub origin: String,
    state: Arc<Mutex<State>>,
}

/// Query 0 of `test` on arm, from one second, with a threshold of 10%.
pub fn row(test: &str, diff: f64) -> Value {
    json!({
        "test": test, "queryIndex": 0, "queryDisplayName": "SELECT 1", "metric": "client_time", "arch": "arm",
        "oldValue": 1.0, "newValue": 1.0 + diff, "diffPercent": diff, "statThreshold": 0.1, "somethingNew": [],
    })
}

pub fn with(mut row: Value, more: Value) -> Value {
    row.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    row
}

impl Dashboard {
    pub fn start() -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        let served = state.clone();
        let dashboard =
            Self { origin: serve(move |request| served.lock().unwrap().answer(request)), state };
        dashboard.put("/runs", json!({"items": []}));
        dashboard
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn put(&self, path: &str, reply: Value) {
        self.state().replies.insert(path.into(), reply);
    }

    /// Adds a run that is newer than the others. Its commit is `sha` forty times.
    /// As on the real one, the overview leaves out a row that did not move, and only its query has it.
    pub fn run(&self, id: &str, sha: &str, arch: &str, changed: &[Value]) {
        for row in changed.iter().filter(|row| row["diffPercent"] == 0.0) {
            let path = format!("/runs/{id}/tests/{}/queries/0", row["test"].as_str().unwrap());
            self.put(&path, json!({"metrics": [row]}));
        }
        let going = |sign: f64| {
            changed
                .iter()
                .filter(|row| sign * row["diffPercent"].as_f64().unwrap() > 0.0)
                .cloned()
                .collect::<Value>()
        };
        self.put(
            &format!("/runs/{id}"),
            json!({"run": {"runId": id}, "slowdowns": going(1.0), "speedups": going(-1.0)}),
        );
        let mut state = self.state();
        let items = state.replies.get_mut("/runs").unwrap()["items"].as_array_mut().unwrap();
        let identity = json!({"runId": id, "prNumber": 7, "oldSha": "0".repeat(40), "newSha": sha.repeat(40), "runTime": format!("2026-05-20T0{}:00:00Z", items.len())});
        items.insert(0, json!({"identity": identity, "arches": [arch]}));
    }

    pub fn tier(&self, run: &str, test: &str, confidence: Value) {
        self.put(
            &format!("/runs/{run}/tests/{test}/confidence"),
            json!({"changedMetrics": [with(row(test, 0.3), json!({"confidence": confidence}))]}),
        );
    }

    /// A point for each day from 1 May.
    pub fn history(&self, test: &str, values: &[f64]) {
        let points = (1..).zip(values).map(
            |(day, value)| json!({"time": format!("2026-05-{day:02}T00:00:00Z"), "value": value}),
        );
        self.put(&format!("/history/{test}/0"), json!({"centerTrend": points.collect::<Value>()}));
    }

    /// A workspace in which it is the sources `perf` and `counts`.
    pub fn workspace(&self) -> Workspace {
        let (workspace, origin) = (Workspace::new(), &self.origin);
        workspace
            .line(&format!(
                "source add perf-ci perf --url {origin}/api/v1 --artifacts-url {origin}/files"
            ))
            .exits(0);
        workspace.line(&format!("source add clickhouse counts --url {origin}/sql")).exits(0);
        workspace
    }
}

impl State {
    fn answer(&mut self, request: Request) -> Reply {
        self.requests.push(request.clone());
        if let Some((_, status, body)) = self.fault.filter(|(end, ..)| request.path.ends_with(end))
        {
            return Reply::new(status, "", body);
        }
        if request.path == "/sql" {
            let rows = self
                .master
                .iter()
                .filter(|_| request.body.starts_with("SELECT test_name"))
                .map(|(name, [a, b, c, d])| format!("{}\n", json!([name, a, b, c, d])));
            let head = "[\"test_name\",\"runs\",\"slower\",\"faster\",\"unstable\"]\n[\"String\",\"UInt64\",\"UInt64\",\"UInt64\",\"UInt64\"]\n";
            return Reply::new(200, "", &format!("{head}{}", rows.collect::<String>()));
        }
        if let Some(path) = request.path.strip_prefix("/files") {
            return self
                .files
                .get(path)
                .map_or(Reply::new(403, "", "AccessDenied"), |bytes| Reply::bytes(bytes));
        }
        let path = request.path.strip_prefix("/api/v1").unwrap_or_default();
        let needs: &[_] = match path.rsplit('/').next().unwrap_or_default() {
            "runs" => &["q"],
            "trend" => &["metric", "queryIndex", "arch"],
            "coverage" => &["fileSet"],
            "flamegraph" => &["metric", "arch", "side", "traceType"],
            "flamegraph-diff" => &["metric", "arch", "traceType"],
            _ if path.starts_with("/history") => &["metric", "arch"],
            _ => &["metrics"],
        };
        if needs.iter().any(|name| !request.query.contains_key(*name)) {
            return Reply::new(400, "", "an option is missing");
        }
        let specific = request
            .query
            .iter()
            .find_map(|(name, value)| self.replies.get(&format!("{path}?{name}={value}")));
        specific
            .or(self.replies.get(path))
            .map_or(Reply::new(404, "", ""), |reply| Reply::json(200, reply))
    }
}
