//! GitHub Actions: a repository's workflow runs, and their artifacts.

use std::{
    cmp::Reverse,
    io::{self, Write},
};

use driftbook_model::{Commit, Error, JobState, Result, Time, Work};
use serde_json::Value;
use url::Url;

use crate::{
    Connection,
    http::{Reply, Request, check_private, refused, unreachable},
    source::below,
};

/// A filtered list ends after so many runs.
const MAX_LISTED: u64 = 1000;
const SECOND: i64 = 1_000_000;
const DAY: i64 = 24 * 60 * 60 * SECOND;

pub struct GitHub(pub Connection);

#[derive(Clone, Debug, Default)]
pub struct RunFilter {
    /// A workflow's file name.
    pub workflow: Option<String>,
    pub branch: Option<String>,
    pub event: Option<String>,
}

#[derive(Clone, Debug)]
pub struct WorkflowRun {
    pub id: u64,
    pub number: Option<u64>,
    pub attempt: u64,
    pub workflow: String,
    pub commit: Option<String>,
    pub commit_time: Option<Time>,
    pub commit_details: Option<Commit>,
    /// A fork's is `owner:branch`, as GitHub shows it.
    pub branch: Option<String>,
    /// The pull request that it tested, by its number where that is told.
    pub pull: Option<String>,
    pub started_at: Time,
    pub url: Option<String>,
    /// None while it runs.
    pub state: Option<JobState>,
}

#[derive(Clone, Debug)]
pub struct WorkflowArtifact {
    pub id: u64,
    pub name: String,
    pub bytes: u64,
    pub is_expired: bool,
}

struct Page {
    items: Vec<Value>,
    /// On all pages together.
    total: u64,
    next: Option<Url>,
}

fn workflow_run(run: &Value) -> Option<WorkflowRun> {
    let text = |value: &Value| value.as_str().map(String::from);
    let time = |value: &Value| value.as_str()?.parse().ok();
    let state = match run["conclusion"].as_str() {
        Some("success") => JobState::Success,
        Some("failure" | "timed_out") => JobState::Failure,
        Some("startup_failure") => JobState::Error,
        _ => JobState::Aborted,
    };
    let is_of_pull = run["event"].as_str().is_some_and(|event| event.starts_with("pull_request"));
    let [own, head] = ["repository", "head_repository"].map(|key| run[key]["full_name"].as_str());
    // Where the fork has been deleted, only the event tells that the branch is not this repository's.
    let fork = match own.zip(head) {
        Some((own, head)) => head.split('/').next().filter(|_| own != head),
        None => (is_of_pull && run["pull_requests"][0].is_null()).then_some("fork"),
    };
    let commit = &run["head_commit"];
    let commit_details = text(&run["head_sha"]).map(|id| Commit {
        parents: None,
        time: time(&commit["timestamp"]),
        subject: commit["message"].as_str().and_then(Commit::subject_of),
        author: text(&commit["author"]["name"]),
        url: run["repository"]["html_url"].as_str().map(|page| format!("{page}/commit/{id}")),
        id,
    });
    Some(WorkflowRun {
        id: run["id"].as_u64()?,
        number: run["run_number"].as_u64(),
        attempt: run["run_attempt"].as_u64().unwrap_or(1),
        workflow: text(&run["name"]).unwrap_or("workflow".into()),
        commit: text(&run["head_sha"]),
        commit_time: time(&run["head_commit"]["timestamp"]),
        commit_details,
        branch: text(&run["head_branch"])
            .map(|name| fork.map_or(name.clone(), |owner| format!("{owner}:{name}"))),
        pull: is_of_pull.then(|| {
            run["pull_requests"][0]["number"]
                .as_u64()
                .map_or("unknown".into(), |number| number.to_string())
        }),
        started_at: time(&run["run_started_at"]).or(time(&run["created_at"]))?,
        url: text(&run["html_url"]),
        state: (run["status"] == "completed").then_some(state),
    })
}

fn not_found(name: &str) -> Error {
    let message =
        format!("{name} has no such repository or workflow, or hides it from these credentials");
    let login = format!("`driftbook source login {name}`, with read access to Actions");
    unreachable(message).help(format!("check the names; a private repository needs {login}"))
}

fn is_transient(reply: &mut Reply) -> bool {
    let is_limited = |reply: &mut Reply| {
        reply.header("retry-after").is_some()
            || reply.header("x-ratelimit-remaining") == Some("0")
            || reply.described().contains("rate limit")
    };
    reply.is_transient() || reply.status == 403 && is_limited(reply)
}

impl GitHub {
    fn address(&self, path: &[&str]) -> Result<Url> {
        let (base, repository) = (self.0.source.base()?, self.0.source.repository()?);
        let actions = ["repos"].into_iter().chain(repository.split('/')).chain(["actions"]);
        Ok(below(base, actions.chain(path.iter().copied())))
    }

    fn get(&self, url: Url, work: &Work) -> Result<Reply> {
        let request = Request {
            headers: vec![("accept", "application/vnd.github+json".into())],
            ..Request::get(url)
        };
        self.0.send(&request, is_transient, work)
    }

    fn page(&self, url: Url, list: &str, work: &Work) -> Result<Page> {
        let (name, mut reply) = (&self.0.name, self.get(url.clone(), work)?);
        let body = reply.json().filter(|body| reply.is_success() && body[list].is_array());
        let body = body.ok_or_else(|| match reply.status {
            404 => not_found(name),
            _ => refused(name, &mut reply),
        })?;
        let links = reply
            .header("link")
            .unwrap_or_default()
            .split('<')
            .filter_map(|link| link.split_once('>'));
        let next = links
            .filter(|(_, about)| about.contains("rel=\"next\""))
            .find_map(|(address, _)| url.join(address).ok());
        if next.as_ref().is_some_and(|next| next.origin() != url.origin() || *next == url) {
            return Err(unreachable(format!(
                "{name} puts the next page on another host or at the same address, so it is not followed"
            )));
        }
        Ok(Page {
            items: body[list].as_array().cloned().unwrap_or_default(),
            total: body["total_count"].as_u64().unwrap_or(0),
            next,
        })
    }

    fn rest(
        &self,
        Page { mut items, mut next, .. }: Page,
        list: &str,
        work: &Work,
    ) -> Result<Vec<Value>> {
        const MAX_PAGES: usize = 200;
        for _ in 0..MAX_PAGES {
            let Some(url) = next else { return Ok(items) };
            let page = self.page(url, list, work)?;
            items.extend(page.items);
            next = page.next;
        }
        Err(unreachable(format!("{} has more than {MAX_PAGES} pages of {list}", self.0.name)))
    }

    fn first_page(&self, filter: &RunFilter, created: Option<String>, work: &Work) -> Result<Page> {
        let mut url = match &filter.workflow {
            Some(file) => self.address(&["workflows", file, "runs"])?,
            None => self.address(&["runs"])?,
        };
        let asked = [
            ("per_page", &Some("100".into())),
            ("branch", &filter.branch),
            ("event", &filter.event),
            ("created", &created),
        ];
        url.query_pairs_mut().extend_pairs(
            asked.into_iter().filter_map(|(key, value)| Some((key, value.as_ref()?))),
        );
        self.page(url, "workflow_runs", work)
    }

    pub fn newest_run(&self, filter: &RunFilter, work: &Work) -> Result<Option<Time>> {
        Ok(self
            .first_page(filter, None, work)?
            .items
            .iter()
            .filter_map(workflow_run)
            .map(|run| run.started_at)
            .max())
    }

    /// The runs that were made on these days, newest first.
    pub fn runs(
        &self,
        filter: &RunFilter,
        [since, until]: [Time; 2],
        work: &Work,
    ) -> Result<Vec<WorkflowRun>> {
        let day_of = |time: Time| time.micros().div_euclid(DAY) * DAY;
        // Each range is from its first second to before its end.
        let (mut ranges, mut runs) = (vec![(day_of(since), day_of(until) + DAY)], Vec::new());
        while let Some((start, end)) = ranges.pop() {
            work.doing(&format!("Listing workflow runs: {} so far", runs.len()));
            let is_days = start % DAY == 0 && end % DAY == 0;
            let spelled = |micros| {
                Time::from_micros(micros)
                    .map(|time| if is_days { time.day().to_string() } else { time.to_string() })
                    .unwrap_or_default()
            };
            let page = self.first_page(
                filter,
                Some(format!("{}..{}", spelled(start), spelled(end - SECOND))),
                work,
            )?;
            let unit = if end - start > DAY { DAY } else { SECOND };
            let middle = start + (end - start) / unit / 2 * unit;
            if page.total <= MAX_LISTED {
                let listed = self
                    .rest(page, "workflow_runs", work)?
                    .iter()
                    .map(workflow_run)
                    .collect::<Option<Vec<_>>>();
                runs.extend(listed.ok_or_else(|| {
                    unreachable(format!("{} lists a run without its id or its time", self.0.name))
                })?);
            } else if middle > start {
                ranges.extend([(start, middle), (middle, end)]);
            } else {
                return Err(unreachable(format!(
                    "{} has more than {MAX_LISTED} runs in one second",
                    self.0.name
                )));
            }
        }
        runs.sort_by_key(|run| Reverse(run.id));
        runs.dedup_by_key(|run| run.id);
        Ok(runs)
    }

    pub fn artifacts(&self, run: u64, work: &Work) -> Result<Vec<WorkflowArtifact>> {
        let mut url = self.address(&["runs", &run.to_string(), "artifacts"])?;
        url.set_query(Some("per_page=100"));
        let artifact = |item: &Value| {
            Some(WorkflowArtifact {
                id: item["id"].as_u64()?,
                name: item["name"].as_str()?.into(),
                bytes: item["size_in_bytes"].as_u64().unwrap_or(0),
                is_expired: item["expired"] == true,
            })
        };
        let listed = self.rest(self.page(url, "artifacts", work)?, "artifacts", work)?;
        listed.iter().map(artifact).collect::<Option<_>>().ok_or_else(|| {
            unreachable(format!("{} lists an artifact without its id or its name", self.0.name))
        })
    }

    /// False when it has expired. The file lies on another host, which gets no credentials.
    pub fn download(&self, artifact: u64, out: &mut dyn Write, work: &Work) -> Result<bool> {
        let url = self.address(&["artifacts", &artifact.to_string(), "zip"])?;
        let mut reply = self.get(url.clone(), work)?;
        if let Some(place) = reply
            .header("location")
            .filter(|_| (300..400).contains(&reply.status))
            .and_then(|place| url.join(place).ok())
        {
            // The address is signed, and so is a secret for a minute.
            check_private(&place)?;
            reply =
                self.0.http.send(&Request::download(place), |reply| reply.is_transient(), work)?;
        }
        match reply.status {
            404 | 410 => Ok(false),
            200 => io::copy(&mut reply.reader(), out).map(|_| true).map_err(Error::other),
            _ => Err(refused(&self.0.name, &mut reply)),
        }
    }
}
