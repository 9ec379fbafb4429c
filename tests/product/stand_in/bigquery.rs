//! BigQuery's jobs, strictly: it refuses what the real one would, bills what it runs, and runs no SQL.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard},
};

use serde_json::{Value, json};

use super::{Reply, Request, serve};
use crate::workspace::Workspace;

pub const DOLLAR: u64 = 160_000_000_000;
const MIB: u64 = 1 << 20;
/// Outside US and EU, so that every call has to name it.
const LOCATION: &str = "europe-west3";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    DryRun,
    Insert,
    Poll,
    FirstPage,
    LaterPage,
    Cancel,
    Table,
}

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// The request has its effect, and its reply never comes.
    LostReply,
    LostRequest,
    CutShort,
    /// The request has its effect, and is answered with this status and reason.
    FailsAfter(u16, &'static str),
    Fails(u16, &'static str),
    Raw(u16, &'static str, &'static str),
}

pub struct Table {
    /// Names and types, or whole fields.
    pub fields: Value,
    pub rows: Vec<Value>,
}

impl Table {
    pub fn new(columns: &[(&str, &str)], rows: &[Value]) -> Self {
        let fields =
            columns.iter().map(|(name, kind)| json!({"name": name, "type": kind})).collect();
        let row = |row: &Value| json!({"f": row.as_array().unwrap().iter().map(|value| json!({"v": value})).collect::<Value>()});
        Self { fields, rows: rows.iter().map(row).collect() }
    }
}

pub struct Job {
    pub query: Value,
    pub billed: u64,
    pub error: Option<&'static str>,
    /// The authorization that sent it.
    pub owner: String,
}

type OfQuery<T> = Box<dyn Fn(&Value) -> T + Send>;

pub struct State {
    pub bytes: OfQuery<u64>,
    pub table: OfQuery<Table>,
    /// Written over a dry run's statistics.
    pub statistics: Value,
    /// How much more a job reads than its dry run said.
    pub growth: u64,
    pub page_rows: usize,
    /// Stands for the limit of 10 GB on a result.
    pub max_result_rows: usize,
    /// Each token is an account of its own, which sees no other's jobs.
    pub has_accounts: bool,
    /// While this holds, no job ends.
    pub is_slow: bool,
    pub next_job_fails: Option<&'static str>,
    /// The tokens that it takes. With none, it asks for none.
    pub tokens: Vec<String>,
    /// Each happens once, to the next request of its step.
    pub faults: Vec<(Step, Fault)>,
    pub jobs: BTreeMap<String, Job>,
    pub requests: Vec<(Step, Request)>,
}

#[derive(Clone)]
pub struct BigQuery {
    pub url: String,
    state: Arc<Mutex<State>>,
}

pub fn parameter<'a>(query: &'a Value, name: &str) -> Option<&'a Value> {
    Some(
        &query["queryParameters"].as_array()?.iter().find(|parameter| parameter["name"] == name)?["parameterValue"],
    )
}

impl BigQuery {
    /// Every query reads `bytes`, and gives the numbers 1 to 5 as `n`.
    pub fn start(bytes: u64) -> Self {
        let state = Arc::new(Mutex::new(State {
            bytes: Box::new(move |_| bytes),
            table: Box::new(|_| {
                Table::new(&[("n", "INTEGER")], &["1", "2", "3", "4", "5"].map(|n| json!([n])))
            }),
            statistics: json!({}),
            growth: 0,
            page_rows: 2,
            max_result_rows: usize::MAX,
            has_accounts: false,
            is_slow: false,
            next_job_fails: None,
            tokens: Vec::new(),
            faults: Vec::new(),
            jobs: BTreeMap::new(),
            requests: Vec::new(),
        }));
        let served = state.clone();
        Self {
            url: format!(
                "{}/bigquery/v2",
                serve(move |request| served.lock().unwrap().answer(request))
            ),
            state,
        }
    }

    /// A workspace in which it is the source `ci`.
    pub fn workspace(&self) -> Workspace {
        let mut workspace = Workspace::new();
        workspace.variables.push(("DRIFTBOOK_TOKEN_CI", "token".into()));
        workspace
            .line(&format!("source add bigquery ci --project payer --url {}", self.url))
            .exits(0);
        workspace
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn billed_jobs(&self) -> usize {
        self.state().jobs.values().filter(|job| job.billed > 0).count()
    }

    pub fn asked(&self, step: Step) -> usize {
        self.state().requests.iter().filter(|(own, _)| *own == step).count()
    }
}

fn failure(status: u16, reason: &str, message: &str) -> Reply {
    Reply::json(
        status,
        &json!({"error": {"code": status, "message": message, "errors": [{"reason": reason, "message": message}]}}),
    )
}

impl State {
    fn answer(&mut self, request: Request) -> Reply {
        let body: Value = serde_json::from_str(&request.body).unwrap_or_default();
        let path: Vec<_> = request
            .path
            .split_once("/bigquery/v2/projects/")
            .map_or(vec![], |(_, rest)| rest.split('/').collect());
        let (step, id) = match path[..] {
            ["payer", "jobs"] if body["configuration"]["dryRun"] == true => (Step::DryRun, ""),
            ["payer", "jobs"] => (Step::Insert, ""),
            ["payer", "jobs", id] => (Step::Poll, id),
            ["payer", "jobs", id, "cancel"] => (Step::Cancel, id),
            ["payer", "queries", id] if request.query.contains_key("pageToken") => {
                (Step::LaterPage, id)
            }
            ["payer", "queries", id] => (Step::FirstPage, id),
            [_, "datasets", _, "tables", table] => (Step::Table, table),
            _ => return failure(404, "notFound", "no such path"),
        };
        self.requests.push((step, request.clone()));
        let token = request.headers.get("authorization").cloned().unwrap_or_default();
        if !self.tokens.is_empty()
            && !self.tokens.iter().any(|known| token == format!("Bearer {known}"))
        {
            return failure(401, "authError", &format!("Invalid credentials: {token}"));
        }
        match self
            .faults
            .iter()
            .position(|(own, _)| *own == step)
            .map(|at| self.faults.remove(at).1)
        {
            Some(Fault::LostRequest) => Reply(Vec::new()),
            Some(Fault::Fails(status, reason)) => failure(status, reason, reason),
            Some(Fault::Raw(status, headers, body)) => Reply::new(status, headers, body),
            fault => match (self.act(step, id, &body, &request), fault) {
                (_, Some(Fault::LostReply)) => Reply(Vec::new()),
                (_, Some(Fault::FailsAfter(status, reason))) => failure(status, reason, reason),
                (Reply(bytes), Some(Fault::CutShort)) => Reply(bytes[..bytes.len() - 9].into()),
                (reply, _) => reply,
            },
        }
    }

    fn act(&mut self, step: Step, id: &str, body: &Value, request: &Request) -> Reply {
        let query = &body["configuration"]["query"];
        let is_found = self.jobs.contains_key(id)
            && request.query.get("location").is_some_and(|location| location == LOCATION);
        let account = request.headers.get("authorization").cloned().unwrap_or_default();
        match step {
            Step::DryRun | Step::Insert if query["useLegacySql"] != false => {
                failure(400, "invalidQuery", "legacy SQL")
            }
            Step::DryRun => self.dry_run(query),
            Step::Insert => self.insert(
                body["jobReference"]["jobId"].as_str().unwrap_or_default(),
                query,
                account,
            ),
            Step::Table if id == "events" => {
                Reply::json(200, &json!({"timePartitioning": {"type": "DAY", "field": "happened"}}))
            }
            Step::Table => Reply::json(200, &json!({"type": "TABLE"})),
            _ if !is_found => failure(404, "notFound", "no such job"),
            _ if self.has_accounts && self.jobs[id].owner != account => failure(
                403,
                "accessDenied",
                "Access Denied: Permission bigquery.jobs.get denied on job",
            ),
            Step::Cancel => {
                self.jobs
                    .entry(id.into())
                    .and_modify(|job| job.error = job.error.or(self.is_slow.then_some("stopped")));
                Reply::json(200, &json!({"job": self.job(id)}))
            }
            Step::Poll => Reply::json(200, &self.job(id)),
            Step::FirstPage | Step::LaterPage => {
                let Table { fields, rows } = (self.table)(&self.jobs[id].query);
                let start = request.query.get("pageToken").or(request.query.get("startIndex"));
                let start: usize = start.map_or(0, |index| index.parse().unwrap());
                let end = (start + self.page_rows).min(rows.len());
                let mut page = json!({"jobComplete": true, "schema": {"fields": fields}, "totalRows": rows.len().to_string()});
                page.as_object_mut()
                    .unwrap()
                    .extend((end > start).then(|| ("rows".into(), rows[start..end].into())));
                page.as_object_mut().unwrap().extend(
                    (end < rows.len()).then(|| ("pageToken".into(), end.to_string().into())),
                );
                Reply::json(200, &page)
            }
        }
    }

    fn dry_run(&self, query: &Value) -> Reply {
        let used = query["query"]
            .as_str()
            .unwrap()
            .split('@')
            .skip(1)
            .map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap());
        if let Some(name) = used.into_iter().find(|name| parameter(query, name).is_none()) {
            return failure(
                400,
                "invalidQuery",
                &format!("Query parameter '{name}' not found at [1:1]"),
            );
        }
        let bytes = (self.bytes)(query).to_string();
        let mut statistics = json!({"totalBytesProcessed": bytes, "totalBytesBilled": "0", "totalBytesProcessedAccuracy": "UPPER_BOUND", "statementType": "SELECT", "referencedTables": [{}]});
        statistics.as_object_mut().unwrap().extend(self.statistics.as_object().unwrap().clone());
        Reply::json(
            200,
            &json!({"jobReference": {"location": LOCATION}, "status": {"state": "DONE"}, "statistics": {"query": statistics}}),
        )
    }

    fn insert(&mut self, id: &str, query: &Value, owner: String) -> Reply {
        let cap = query["maximumBytesBilled"]
            .as_str()
            .and_then(|cap| cap.parse::<u64>().ok())
            .filter(|cap| *cap > 0);
        let is_id = !id.is_empty()
            && id.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
        let Some(cap) = cap.filter(|_| is_id) else {
            return failure(400, "invalid", "a job needs an id and a cap");
        };
        if self.jobs.contains_key(id) {
            return failure(409, "duplicate", "Already Exists");
        }
        let bill = ((self.bytes)(query) + self.growth).next_multiple_of(MIB).max(10 * MIB);
        let is_too_large = (self.table)(query).rows.len() > self.max_result_rows;
        let error = (self.next_job_fails.take())
            .or((bill > cap).then_some("bytesBilledLimitExceeded"))
            .or(is_too_large.then_some("responseTooLarge"));
        self.jobs.insert(
            id.into(),
            Job {
                query: query.clone(),
                billed: if error.is_some() { 0 } else { bill },
                error,
                owner,
            },
        );
        Reply::json(
            200,
            &json!({"jobReference": {"jobId": id, "location": LOCATION}, "status": {"state": "PENDING"}}),
        )
    }

    fn job(&self, id: &str) -> Value {
        let Job { billed, error, .. } = &self.jobs[id];
        let status = match error {
            Some(reason) => {
                json!({"state": "DONE", "errorResult": {"reason": reason, "message": reason}})
            }
            None if self.is_slow => return json!({"status": {"state": "RUNNING"}}),
            None => json!({"state": "DONE", "errors": [{"reason": "warning"}]}),
        };
        json!({"status": status, "statistics": {"query": {"totalBytesBilled": billed.to_string()}}})
    }
}
