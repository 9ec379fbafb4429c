//! GitLab CI: each attempt of a pipeline's jobs, with its archive of artifacts and its tests.
//!
//! A job's tests can come twice: as JUnit files in its archive, and in the pipeline's test report. The files say more,
//! so they come first. Whichever is stored keeps the other out.

use std::io::{Cursor, Read};

use driftbook_model::{CiJob, Result};
use driftbook_remote::{
    Connection, Download, GitLab, GitLabJob, Pipeline, PipelineFilter, ReportSuite, ServiceKind,
};
use wildmatch::WildMatch;
use zip::{ZipArchive, ZipWriter, result::ZipResult};

use super::{
    FetchOptions, FetchOutcome, Flag, Service, Visit, ci_runs::RunFetch, forge, job_records,
};
use crate::{Confirm, FetchPlan, RunDetails};

/// A JUnit file names its suite within so many bytes.
const HEAD_BYTES: u64 = 4096;

pub(super) struct GitLabService;

impl Service for GitLabService {
    fn settings(&self) -> &'static [Flag] {
        &[Flag::Repo, Flag::Project]
    }

    fn options(&self) -> &'static [Flag] {
        &[
            Flag::Since,
            Flag::Until,
            Flag::Job,
            Flag::Branch,
            Flag::Event,
            Flag::Artifact,
            Flag::MaxMegabytes,
            Flag::Limit,
        ]
    }

    fn probe(&self, visit: &Visit) -> Result<Option<String>> {
        let newest = PipelineFilter { limit: Some(1), ..PipelineFilter::default() };
        visit.probe(|connection| GitLab(connection).pipelines(&newest, visit.work).map(drop))
    }

    fn fetch(
        &self,
        visit: &Visit,
        options: &FetchOptions,
        _: Confirm<FetchPlan>,
    ) -> Result<FetchOutcome> {
        RunFetch::run(visit, options, |fetching, connection| {
            fetch(fetching, connection, visit.source.repository()?)
        })
    }
}

#[derive(Default)]
struct Tally {
    known: usize,
    running: usize,
    expired: usize,
    large: usize,
    forbidden: usize,
    superseded: usize,
}

struct PipelineFetch<'a, 'b> {
    fetching: &'a mut RunFetch<'b>,
    gitlab: GitLab,
    repository: &'a str,
    /// What every key starts with.
    place: String,
    tally: Tally,
}

fn fetch(fetching: &mut RunFetch, connection: Connection, repository: &str) -> Result<()> {
    let (gitlab, request, work) = (GitLab(connection), fetching.request, fetching.work);
    let mut filter = PipelineFilter {
        branch: request.branch.clone(),
        source: request.event.clone(),
        since: fetching.since,
        until: fetching.until,
        limit: request.limit,
    };
    if filter.since.is_none() {
        let newest =
            gitlab.pipelines(&PipelineFilter { limit: Some(1), ..filter.clone() }, work)?;
        filter.since = newest.first().and_then(|own| fetching.default_since(own.created_at));
    }
    let pipelines = gitlab.pipelines(&filter, work)?;

    let place = format!("{}/{repository}", gitlab.0.origin()?);
    let mut own = PipelineFetch { fetching, gitlab, repository, place, tally: Tally::default() };
    for (done, pipeline) in pipelines.iter().enumerate() {
        work.advanced("Fetching pipelines", done, pipelines.len());
        own.pipeline(pipeline)?;
    }
    let PipelineFetch { fetching, tally, .. } = own;
    fetching.remark(tally.known, "Fetched before", "pipeline");
    fetching.remark(tally.running, "Not finished yet", "pipeline");
    fetching.remark(tally.expired, "Expired, and so missing", "artifact");
    fetching.remark(tally.forbidden, "Closed to these credentials, and so missing", "artifact");
    fetching.remark(tally.superseded, "Hidden by a retry, and so missing", "test report");
    fetching.remark(tally.large, "Left as too large, until --max-megabytes is raised", "artifact");
    Ok(())
}

impl PipelineFetch<'_, '_> {
    fn pipeline(&mut self, pipeline: &Pipeline) -> Result<()> {
        if !pipeline.is_finished {
            self.tally.running += 1;
            return Ok(());
        }
        let request = self.fetching.request;
        let version = format!("{}/pipelines/{}/{}", self.place, pipeline.id, pipeline.updated_at);
        let pattern = request.artifact.as_deref().unwrap_or("*");
        let key = format!("{version}/{pattern}/{}", request.jobs.join(","));
        if self.fetching.has(&key, &pipeline.id.to_string()) {
            self.tally.known += 1;
        } else if self.jobs(pipeline)? {
            self.fetching.remember(key, None)?;
        }

        // A child can go on, or be run again, while its parent stays as it was. So a parent is asked each time.
        let childless = format!("{version} has no child");
        if self.fetching.had(&childless) {
            return Ok(());
        }
        let children = self.gitlab.children(pipeline, self.fetching.work)?;
        if children.is_empty() {
            self.fetching.remember(childless, None)?;
        }
        children.iter().try_for_each(|child| self.pipeline(child))
    }

    fn key(&self, job: &GitLabJob, part: &str) -> String {
        format!("{}/jobs/{}/{part}", self.place, job.id)
    }

    /// Says whether nothing is left for a later fetch.
    fn jobs(&mut self, pipeline: &Pipeline) -> Result<bool> {
        let (patterns, mut is_whole) = (&self.fetching.request.jobs, true);
        let all = self.gitlab.jobs(pipeline.id, self.fetching.work)?;
        let is_wanted = |job: &&GitLabJob| {
            patterns.is_empty() || patterns.iter().any(|own| WildMatch::new(own).matches(&job.name))
        };
        let mut reported = Vec::new();
        for job in all.iter().filter(is_wanted) {
            if job.state.is_none() {
                is_whole = false;
                continue;
            }
            is_whole &= self.archive(pipeline, job)?;
            let report_key = self.key(job, "report");
            let file = self.fetching.kept_file(&report_key, "test report");
            if file.exists() && !self.fetching.has(&report_key, &pipeline.id.to_string()) {
                self.import_report(pipeline, job, &all)?;
            } else if job.has_test_report && !self.has_tests(job) && !job.is_newest_attempt {
                self.tally.superseded += 1;
            } else if job.has_test_report && !self.has_tests(job) {
                reported.push(job);
            }
            let key = self.key(job, "state");
            let run = job_records::attempt(&key, ServiceKind::GitLab, self.details(pipeline, job));
            let GitLabJob { name, duration_s, queued_s, runner, .. } = job.clone();
            let job = CiJob { run, name, duration_s, queued_s, runner };
            self.fetching
                .remember(key, [job_records::ending(&job.run), job_records::timing(&job)])?;
        }
        if !reported.is_empty() {
            self.test_report(pipeline, &reported, &all)?;
        }
        Ok(is_whole)
    }

    fn has_report(&self, job: &GitLabJob) -> bool {
        let key = self.key(job, "report");
        self.fetching.had(&key) || self.fetching.kept_file(&key, "test report").exists()
    }

    fn has_tests(&self, job: &GitLabJob) -> bool {
        self.has_report(job) || self.fetching.had(&self.key(job, "archived tests"))
    }

    fn details(&self, pipeline: &Pipeline, job: &GitLabJob) -> RunDetails {
        RunDetails {
            commit: pipeline.commit.clone(),
            commit_time: job.commit.as_ref().and_then(|commit| commit.time),
            branch: pipeline.branch.clone(),
            time: Some(job.started_at),
            label: None,
            job: Some(job.name.clone()),
            url: job.url.clone(),
            state: job.state,
            tags: forge::tags(self.repository, pipeline.id, job.attempt, pipeline.pull.as_ref()),
        }
    }

    /// False when it is left for a fetch with other options or credentials.
    fn archive(&mut self, pipeline: &Pipeline, job: &GitLabJob) -> Result<bool> {
        let key = self.key(job, "archive");
        let pattern = WildMatch::new(self.fetching.request.artifact.as_deref().unwrap_or("*"));
        let is_wanted = pattern.matches(&job.name)
            || job.archive.as_ref().is_some_and(|archive| pattern.matches(&archive.name));
        if !is_wanted || self.fetching.has(&key, &pipeline.id.to_string()) {
            return Ok(true);
        }
        let file = self.fetching.kept_file(&key, "artifacts");
        if !file.exists() {
            let download = match &job.archive {
                None if job.has_expired => Download::Expired,
                None => return Ok(true),
                Some(archive) if self.fetching.is_too_large(archive.bytes) => {
                    self.tally.large += 1;
                    return Ok(false);
                }
                Some(_) => self.gitlab.archive(job.id, self.fetching.work)?,
            };
            match download {
                Download::Forbidden => {
                    self.tally.forbidden += 1;
                    return Ok(false);
                }
                Download::Expired => {
                    self.tally.expired += 1;
                    return self.fetching.remember(key, None).map(|()| true);
                }
                // An archive that cannot be read is reported by the import.
                Download::Bytes(bytes) if self.has_report(job) => {
                    file.write(&without_junit(&bytes).unwrap_or(bytes))?
                }
                Download::Bytes(bytes) => file.write(&bytes)?,
            }
        }
        let details = self.details(pipeline, job);
        if self.fetching.import_kept(file, details, job.commit.as_slice())?.has_tests {
            self.fetching.remember(self.key(job, "archived tests"), None)?;
        }
        self.fetching.remember(key, None).map(|()| true)
    }

    fn test_report(
        &mut self,
        pipeline: &Pipeline,
        wanted: &[&GitLabJob],
        all: &[GitLabJob],
    ) -> Result<()> {
        let suites = self.gitlab.test_report(pipeline.id, self.fetching.work)?;
        let suite_of = |job: &GitLabJob| {
            suites
                .iter()
                .filter(|suite| suite.covers(&job.name))
                .max_by_key(|suite| suite.name.len())
        };
        for job in wanted {
            let Some(ReportSuite { name, junit }) = suite_of(job) else {
                self.tally.expired += 1;
                continue;
            };
            let is_part = |other: &&GitLabJob| suite_of(other).is_some_and(|own| own.name == *name);
            // The parts of a parallel job have one report, so taking it again would count the others' tests twice.
            let parts: Vec<_> = all.iter().filter(is_part).collect();
            let is_shared = parts.iter().any(|part| part.name != job.name);
            if is_shared && parts.iter().any(|part| self.has_tests(part)) {
                self.tally.superseded += usize::from(job.attempt > 1 && !self.has_tests(job));
                continue;
            }
            match junit {
                Ok(junit) => {
                    let key = self.key(job, "report");
                    self.fetching.kept_file(&key, "test report").write(junit.as_bytes())?;
                    self.import_report(pipeline, job, all)?;
                    for part in parts.iter().filter(|part| part.is_newest_attempt) {
                        self.fetching.remember(self.key(part, "report"), None)?;
                    }
                }
                Err(cause) => self.fetching.warn(format!(
                    "GitLab could not read the tests of {} in pipeline {}: {cause}",
                    job.name, pipeline.id
                )),
            }
        }
        Ok(())
    }

    /// The parts of a parallel job are one run, under the name that they share. It has no state, since they may differ.
    fn import_report(
        &mut self,
        pipeline: &Pipeline,
        job: &GitLabJob,
        all: &[GitLabJob],
    ) -> Result<()> {
        let (key, mut details) = (self.key(job, "report"), self.details(pipeline, job));
        let name = job.group();
        if all.iter().any(|other| other.name != job.name && other.group() == name) {
            (details.job, details.state) = (Some(name.into()), None);
        }
        let file = self.fetching.kept_file(&key, "test report");
        self.fetching.import_kept(file, details, job.commit.as_slice())?;
        self.fetching.remember(key, None)
    }
}

fn without_junit(archive: &[u8]) -> ZipResult<Vec<u8>> {
    let mut archive = ZipArchive::new(Cursor::new(archive))?;
    let mut rest = ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..archive.len() {
        let mut head = Vec::new();
        archive.by_index(index)?.take(HEAD_BYTES).read_to_end(&mut head)?;
        if !String::from_utf8_lossy(&head).contains("<testsuite") {
            rest.raw_copy_file(archive.by_index_raw(index)?)?;
        }
    }
    Ok(rest.finish()?.into_inner())
}
