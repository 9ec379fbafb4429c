//! Bringing in a CI service's runs. Each is stored as it arrives, so a fetch that stops carries on next time.

use std::{collections::HashSet, mem, path::PathBuf};

use driftbook_archive::{Action, Contents, Described};
use driftbook_model::{Commit, Error, Record, Result, RunInfo, Signal, Time, Work, units::count};
use driftbook_remote::Connection;
use serde::Deserialize;
use ts_rs::TS;

use super::{FetchOptions, FetchOutcome, Visit};
use crate::{ImportReport, ImportRequest, RunDetails, Workbench, index::Change};

/// The kind of record that says that something was fetched.
const FETCHED: &str = "fetched";
const MAX_UNWRITTEN: usize = 100;

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct RunsRequest {
    pub source: String,
    /// A day, or days ago as in `-7d`.
    pub since: Option<String>,
    pub until: Option<String>,
    /// Prow's jobs, patterns for GitLab's, or the files of GitHub's workflows.
    pub jobs: Vec<String>,
    pub branch: Option<String>,
    pub event: Option<String>,
    /// A pattern for the names of artifacts, on GitHub and GitLab.
    pub artifact: Option<String>,
    /// Only so many of the newest runs of each job.
    pub limit: Option<usize>,
    pub max_megabytes: Option<u64>,
}

/// One fetch, as it goes.
pub(super) struct RunFetch<'a> {
    pub workbench: &'a Workbench,
    pub request: &'a RunsRequest,
    pub since: Option<Time>,
    pub until: Option<Time>,
    change: Change,
    fetched: HashSet<String>,
    /// The builds of which a run was removed. Fetching brings it back, as importing its file would.
    removed: HashSet<String>,
    unwritten: Vec<(String, Vec<Record>)>,
    report: ImportReport,
    /// Sentences for the summary.
    pub remarks: Vec<String>,
    pub work: &'a Work,
}

/// What a download held.
pub(super) struct Imported {
    pub has_results: bool,
    pub has_tests: bool,
}

impl RunFetch<'_> {
    pub fn has(&self, key: &str, build: &str) -> bool {
        self.had(key) && !self.removed.contains(build)
    }

    /// Also if a run of it has been removed since.
    pub fn had(&self, key: &str) -> bool {
        self.fetched.contains(key)
    }

    pub fn import(
        &mut self,
        path: PathBuf,
        details: RunDetails,
        commits: &[Commit],
    ) -> Result<Imported> {
        let request = ImportRequest { paths: vec![path], details, ..ImportRequest::default() };
        let own = self.workbench.import_as_part(&request, &self.change, commits, self.work)?;
        let has_results =
            own.imported.len() + own.already_stored.len() + own.leftovers.broken.len() > 0;
        let has_tests =
            own.imported.iter().chain(&own.already_stored).any(|run| run.signal == Signal::Test);
        self.report.absorb(own);
        Ok(Imported { has_results, has_tests })
    }

    pub fn warn(&mut self, warning: String) {
        self.report.leftovers.warnings.push(warning);
    }

    /// The key comes with what else is to be kept under it. Should it never be written, the next fetch finds
    /// the files in `originals/`.
    pub fn remember(&mut self, key: String, more: impl IntoIterator<Item = Record>) -> Result<()> {
        self.fetched.insert(key.clone());
        self.unwritten.push((key, [Record::of(FETCHED, &true)].into_iter().chain(more).collect()));
        if self.unwritten.len() < MAX_UNWRITTEN { Ok(()) } else { self.write() }
    }

    /// Also after the work was cancelled.
    fn write(&mut self) -> Result<()> {
        let records = mem::take(&mut self.unwritten);
        if records.is_empty() {
            return Ok(());
        }
        self.workbench
            .index
            .write(&self.change, &Work::unwatched(), |transaction| transaction.put_records(records))
    }

    pub fn remark(&mut self, number: usize, what: &str, noun: &str) {
        self.remarks.extend((number > 0).then(|| format!(" {what}: {}.", count(number, noun))));
    }
}

fn removed_builds(contents: &Contents) -> HashSet<String> {
    let build = |run: &Described| {
        let RunInfo { mut tags, identity, .. } = run.info();
        Some((tags.remove("build_id")?, identity.content))
    };
    let runs = contents.runs();
    let stored: HashSet<_> =
        runs.values().flatten().filter_map(|live| build(live.described)).collect();
    let imported = contents.actions().flat_map(|(_, action)| match action {
        Action::Import(import) => import.runs.as_slice(),
        _ => &[],
    });
    let removed = imported.filter(|run| runs.get(run.described.id()).is_some_and(Option::is_none));
    removed
        .filter_map(|run| build(&run.described))
        .filter(|own| !stored.contains(own))
        .map(|(build, _)| build)
        .collect()
}

impl Workbench {
    pub fn fetch_runs(&self, request: &RunsRequest, work: &Work) -> Result<ImportReport> {
        let RunsRequest {
            source,
            since,
            until,
            jobs,
            branch,
            event,
            artifact,
            limit,
            max_megabytes,
        } = request.clone();
        let settings = self.source(&source)?;
        let kind = settings.service();
        let no_runs =
            || Error::input(format!("{source} is a {kind} source, which has no runs to fetch"));
        if !super::service(&settings).options().contains(&super::Flag::Limit) {
            return Err(no_runs());
        }
        let options = FetchOptions {
            since,
            until,
            jobs,
            branch,
            event,
            artifact,
            limit,
            max_megabytes,
            ..FetchOptions::default()
        };
        match self.fetch_from(&source, &options, &|_| None, work)? {
            FetchOutcome::Runs(report) => Ok(report),
            _ => Err(no_runs()),
        }
    }
}

impl RunFetch<'_> {
    /// Keeps the record of what was fetched, while `fetch` brings the runs.
    pub fn run(
        visit: &Visit,
        options: &FetchOptions,
        fetch: impl FnOnce(&mut RunFetch, Connection) -> Result<()>,
    ) -> Result<FetchOutcome> {
        let &Visit { workbench, name, work, .. } = visit;
        let FetchOptions {
            since,
            until,
            jobs,
            workflows,
            branch,
            event,
            artifact,
            limit,
            max_megabytes,
            ..
        } = options.clone();
        let request = &RunsRequest {
            source: name.into(),
            since,
            until,
            jobs: [jobs, workflows].concat(),
            branch,
            event,
            artifact,
            limit,
            max_megabytes,
        };
        let since = request.since.as_deref().map(Time::read_start).transpose()?;
        let until = request.until.as_deref().map(Time::read_end).transpose()?;
        let connection = visit.connect()?;
        let fetched = workbench
            .index
            .read(work)?
            .records::<bool>(FETCHED, None)?
            .into_iter()
            .map(|(key, _)| key)
            .collect();
        let mut fetching = RunFetch {
            workbench,
            request,
            since,
            until,
            change: Change::titled(format!("fetch {}", request.source)),
            fetched,
            removed: removed_builds(&workbench.index.archive.contents()?),
            report: ImportReport::default(),
            remarks: Vec::new(),
            unwritten: Vec::new(),
            work,
        };
        let outcome = fetch(&mut fetching, connection).and(fetching.write());
        let RunFetch { mut report, remarks, .. } = fetching;
        outcome.map_err(|error| match report.imported.len() {
            0 => error,
            done => {
                let help = error.help.iter().map(|help| format!("{help}; ")).collect::<String>();
                error.help(format!(
                    "{help}{done} runs were stored first, and fetching again carries on"
                ))
            }
        })?;
        workbench.workspace.catalog(work)?.record_fetch(&request.source)?;
        report.summary = report.sentence() + &remarks.concat();
        Ok(FetchOutcome::Runs(report))
    }
}
