//! GitHub Actions: a repository's workflow runs, and their artifacts.

mod run;

use std::cmp::Reverse;

use driftbook_model::{Error, Remedy, Result, Time, Work};
use serde_json::Value;
use url::Url;

use crate::{
    Connection, Download,
    http::{Reply, Request, refused, unreachable},
    source::below,
};
pub use run::{WorkflowArtifact, WorkflowJob, WorkflowRun};
use run::{name_workflows, workflow_jobs, workflow_run};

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

struct Page {
    items: Vec<Value>,
    /// On all pages together.
    total: u64,
    next: Option<Url>,
}

fn not_found(name: &str) -> Error {
    let message =
        format!("{name} has no such repository or workflow, or hides it from these credentials");
    let login = Remedy::SignInToGitHub.of(name);
    unreachable(message).help(format!("check the names; {login}"))
}

fn is_transient(reply: &mut Reply) -> bool {
    let is_limited = |reply: &mut Reply| {
        reply.header("retry-after").is_some()
            || reply.header("x-ratelimit-remaining") == Some("0")
            || reply.described().contains("rate limit")
    };
    reply.is_transient() || reply.status == 403 && is_limited(reply)
}

fn request(url: Url) -> Request {
    Request { headers: vec![("accept", "application/vnd.github+json".into())], ..Request::get(url) }
}

impl GitHub {
    fn address(&self, path: &[&str]) -> Result<Url> {
        let (base, repository) = (self.0.source.base()?, self.0.source.repository()?);
        let actions = ["repos"].into_iter().chain(repository.split('/')).chain(["actions"]);
        Ok(below(base, actions.chain(path.iter().copied())))
    }

    fn get(&self, url: Url, work: &Work) -> Result<Reply> {
        self.0.send(&request(url), is_transient, work)
    }

    fn page(&self, url: Url, list: &str, work: &Work) -> Result<Page> {
        self.read_page(self.get(url.clone(), work)?, url, list)
    }

    fn read_page(&self, mut reply: Reply, url: Url, list: &str) -> Result<Page> {
        let name = &self.0.name;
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
        name_workflows(&mut runs, &self.workflows(work)?);
        Ok(runs)
    }

    fn workflows(&self, work: &Work) -> Result<Vec<Value>> {
        let mut url = self.address(&["workflows"])?;
        url.set_query(Some("per_page=100"));
        match self.get(url.clone(), work)? {
            reply if reply.status == 404 => Ok(Vec::new()),
            reply => self.rest(self.read_page(reply, url, "workflows")?, "workflows", work),
        }
    }

    /// An earlier attempt of a run that was run again. None when GitHub no longer has it.
    pub fn attempt(
        &self,
        run: &WorkflowRun,
        number: u64,
        work: &Work,
    ) -> Result<Option<WorkflowRun>> {
        let url = self.address(&["runs", &run.id.to_string(), "attempts", &number.to_string()])?;
        let mut reply = self.get(url, work)?;
        if [404, 410].contains(&reply.status) {
            return Ok(None);
        }
        let earlier = reply.json().filter(|_| reply.is_success()).as_ref().and_then(workflow_run);
        let earlier = earlier.ok_or_else(|| refused(&self.0.name, &mut reply))?;
        let mut attempt = run.clone();
        (attempt.attempt, attempt.started_at, attempt.state) =
            (number, earlier.started_at, earlier.state);
        attempt.url = run.url.as_ref().map(|page| format!("{page}/attempts/{number}"));
        Ok(Some(attempt))
    }

    /// Of all its attempts. None when GitHub no longer has them.
    pub fn jobs(&self, run: u64, work: &Work) -> Result<Option<Vec<WorkflowJob>>> {
        let mut url = self.address(&["runs", &run.to_string(), "jobs"])?;
        url.set_query(Some("filter=all&per_page=100"));
        let reply = self.get(url.clone(), work)?;
        if [404, 410].contains(&reply.status) {
            return Ok(None);
        }
        Ok(Some(workflow_jobs(&self.rest(self.read_page(reply, url, "jobs")?, "jobs", work)?)))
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
                created_at: item["created_at"].as_str().and_then(|time| time.parse().ok()),
            })
        };
        let listed = self.rest(self.page(url, "artifacts", work)?, "artifacts", work)?;
        listed.iter().map(artifact).collect::<Option<_>>().ok_or_else(|| {
            unreachable(format!("{} lists an artifact without its id or its name", self.0.name))
        })
    }

    pub fn download(&self, artifact: u64, work: &Work) -> Result<Download> {
        let request = request(self.address(&["artifacts", &artifact.to_string(), "zip"])?);
        self.0.artifact(&request, self.0.send(&request, is_transient, work)?, work)
    }
}
