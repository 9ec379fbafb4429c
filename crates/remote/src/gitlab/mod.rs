//! GitLab CI: a project's pipelines, their jobs, and what those left.

mod pipeline;
mod test_report;

use std::cmp::Reverse;

use driftbook_model::{Error, Remedy, Result, Time, Work};
use serde_json::Value;
use url::Url;

use crate::{
    Connection, Download,
    http::{Reply, Request, refused, unreachable},
    source::below,
};
pub use pipeline::{GitLabJob, JobArchive, Pipeline};
pub use test_report::ReportSuite;

const MAX_PAGES: usize = 500;

pub struct GitLab(pub Connection);

#[derive(Clone, Debug, Default)]
pub struct PipelineFilter {
    pub branch: Option<String>,
    /// What started it, such as `push`, `schedule` or `merge_request_event`.
    pub source: Option<String>,
    /// These two are of the time at which it was made.
    pub since: Option<Time>,
    pub until: Option<Time>,
    /// Only so many of the newest.
    pub limit: Option<usize>,
}

impl GitLab {
    /// The project's path is one segment, with its slashes escaped.
    fn address(&self, path: &[&str]) -> Result<Url> {
        let project = ["projects", self.0.source.repository()?];
        Ok(below(self.0.source.base()?, project.iter().chain(path)))
    }

    fn refusal(&self, reply: &mut Reply) -> Error {
        let name = &self.0.name;
        let login = Remedy::SignInToGitLab.of(name);
        match reply.status {
            404 => unreachable(format!(
                "{name} has no such project, or hides it from these credentials"
            ))
            .help(format!("check its path; a private project needs {login}")),
            401 | 403 => refused(name, reply).help(format!("it needs {login}")),
            _ => refused(name, reply),
        }
    }

    fn send(&self, request: &Request, work: &Work) -> Result<Reply> {
        self.0.send(request, |reply| reply.is_transient(), work)
    }

    /// Hands over each page, until `take` has enough. Pages are asked for by number, since a server behind a proxy
    /// may name another host in its links.
    fn list(
        &self,
        path: &[&str],
        query: &[(&str, Option<String>)],
        mut take: impl FnMut(&[Value]) -> Option<bool>,
        work: &Work,
    ) -> Result<()> {
        let (name, list) = (&self.0.name, path.last().unwrap_or(&""));
        for page in 1..=MAX_PAGES {
            let mut url = self.address(path)?;
            url.query_pairs_mut()
                .extend_pairs(query.iter().filter_map(|(key, value)| Some((key, value.as_ref()?))))
                .extend_pairs([("per_page", "100"), ("page", &page.to_string())]);
            let mut reply = self.send(&Request::get(url), work)?;
            let Some(Value::Array(items)) = reply.json().filter(|_| reply.is_success()) else {
                return Err(self.refusal(&mut reply));
            };
            let has_enough = take(&items).ok_or_else(|| {
                unreachable(format!("{name} lists {list} without an id, a name or a time"))
            })?;
            let has_more = reply.header("x-next-page").is_some_and(|next| !next.is_empty())
                || reply.header("link").is_some_and(|links| links.contains("rel=\"next\""));
            if has_enough || !has_more {
                return Ok(());
            }
        }
        Err(unreachable(format!("{name} has more than {MAX_PAGES} pages of {list}"))
            .help(Remedy::NarrowFetch))
    }

    /// Newest first, and without child pipelines.
    pub fn pipelines(&self, filter: &PipelineFilter, work: &Work) -> Result<Vec<Pipeline>> {
        let [since, until] =
            [filter.since, filter.until].map(|time| time.map(|time| time.to_string()));
        // An older server ignores the two `created` options.
        let query = [
            ("ref", filter.branch.clone()),
            ("source", filter.source.clone()),
            ("updated_after", since.clone()),
            ("created_after", since),
            ("created_before", until),
        ];
        let days = filter.since.unwrap_or(Time::EPOCH)..=filter.until.unwrap_or(Time::LAST);
        let (mut pipelines, limit) = (Vec::new(), filter.limit.unwrap_or(usize::MAX));
        let take = |items: &[Value]| {
            let listed: Vec<_> = items.iter().map(Pipeline::read).collect::<Option<_>>()?;
            pipelines.extend(listed.into_iter().filter(|own| days.contains(&own.created_at)));
            // A new pipeline moves the others on, so one may come on two pages.
            pipelines.sort_by_key(|pipeline: &Pipeline| Reverse(pipeline.id));
            pipelines.dedup_by_key(|pipeline| pipeline.id);
            work.doing(&format!("Listing pipelines: {} so far", pipelines.len()));
            Some(pipelines.len() >= limit)
        };
        self.list(&["pipelines"], &query, take, work)?;
        pipelines.truncate(limit);
        Ok(pipelines)
    }

    /// The pipelines of the same project that this one started. GitLab 19.2 calls the list `trigger_jobs`, but only
    /// its older name is on every server.
    pub fn children(&self, parent: &Pipeline, work: &Work) -> Result<Vec<Pipeline>> {
        let mut children = Vec::new();
        let take = |bridges: &[Value]| {
            let started = bridges.iter().map(|bridge| &bridge["downstream_pipeline"]);
            for child in started.filter(|child| parent.is_parent_of(child)) {
                children.push(Pipeline { pull: parent.pull.clone(), ..Pipeline::read(child)? });
            }
            Some(false)
        };
        self.list(&["pipelines", &parent.id.to_string(), "bridges"], &[], take, work)?;
        Ok(children)
    }

    /// Every attempt of each job that has run, oldest first.
    pub fn jobs(&self, pipeline: u64, work: &Work) -> Result<Vec<GitLabJob>> {
        let mut listed = Vec::new();
        let take = |items: &[Value]| {
            listed.extend_from_slice(items);
            items.iter().all(|job| job["id"].is_u64() && job["name"].is_string()).then_some(false)
        };
        let query = [("include_retried", Some("true".into()))];
        self.list(&["pipelines", &pipeline.to_string(), "jobs"], &query, take, work)?;
        Ok(GitLabJob::read_all(listed))
    }

    /// What GitLab read from the JUnit reports of the newest attempt of each job.
    pub fn test_report(&self, pipeline: u64, work: &Work) -> Result<Vec<ReportSuite>> {
        let url = self.address(&["pipelines", &pipeline.to_string(), "test_report"])?;
        let mut reply = self.send(&Request::get(url), work)?;
        let report = reply.json().filter(|_| reply.is_success());
        let suites = report.as_ref().and_then(|report| report["test_suites"].as_array());
        let suites = suites.ok_or_else(|| self.refusal(&mut reply))?;
        Ok(suites.iter().map(ReportSuite::read).collect())
    }

    pub fn archive(&self, job: u64, work: &Work) -> Result<Download> {
        let request = Request::download(self.address(&["jobs", &job.to_string(), "artifacts"])?);
        match self.send(&request, work)? {
            reply if reply.status == 403 => Ok(Download::Forbidden),
            reply => self.0.artifact(&request, reply, work),
        }
    }
}
