//! Bringing in data from services. Each kind of source is one module with a [`Service`], and one line of [`service`].

mod bigquery;
mod ci_runs;
mod clickhouse;
mod dashboard;
mod forge;
mod github;
mod gitlab;
mod job_records;
mod options;
mod prow;
mod pyroscope;
mod zstack;

use driftbook_model::{Error, ErrorKind, Result, Work};
use driftbook_remote::{Connection, ServiceKind, Source, SourceKind};

use toml_edit::Item;

use crate::{
    Confirm, FetchPlan, Fetched, ImportReport, Workbench,
    workspace::{settings::check_name, user_settings::UserSettings},
};
pub use ci_runs::RunsRequest;
pub use options::FetchOptions;
use options::{Flag, refuse_others};
pub use pyroscope::MergeRequest;
pub use zstack::{ZStackAnswer, ZStackRequest};

/// What one kind of source does.
trait Service {
    /// The options of `source add` that it reads, beside the address and the way to sign in.
    fn settings(&self) -> &'static [Flag];

    /// The options of `fetch` that it reads. Any other is refused before `fetch` is called.
    fn options(&self) -> &'static [Flag];

    /// Asks something that is free. Gives the way in which it signed in, if it did.
    fn probe(&self, visit: &Visit) -> Result<Option<String>>;

    fn fetch(
        &self,
        visit: &Visit,
        options: &FetchOptions,
        confirm: Confirm<FetchPlan>,
    ) -> Result<FetchOutcome>;
}

fn service(source: &Source) -> &'static dyn Service {
    match source.kind {
        SourceKind::BigQuery => &bigquery::BigQueryService,
        SourceKind::ClickHouse => &clickhouse::ClickHouseService,
        SourceKind::PerfCi => &dashboard::DashboardService,
        SourceKind::ZStack => &zstack::ZStackService,
        SourceKind::Pyroscope => &pyroscope::PyroscopeService,
        SourceKind::GitHub if source.service() == ServiceKind::GitLab => &gitlab::GitLabService,
        SourceKind::GitHub => &github::GitHubService,
        SourceKind::Prow => &prow::ProwService,
    }
}

/// One operation on one of the workspace's sources.
struct Visit<'a> {
    workbench: &'a Workbench,
    name: &'a str,
    source: Source,
    work: &'a Work,
}

impl Visit<'_> {
    fn connect(&self) -> Result<Connection> {
        self.workbench.connect(self.name, &self.source, self.work)
    }

    /// For a probe that signs in.
    fn probe(&self, ask: impl FnOnce(Connection) -> Result<()>) -> Result<Option<String>> {
        let connection = self.connect()?;
        let way = connection.signed_in_by.clone();
        ask(connection).map(|()| Some(way))
    }
}

#[derive(Clone, Debug)]
pub enum FetchOutcome {
    Runs(ImportReport),
    Findings(ZStackAnswer),
    Mirrored(Fetched),
    /// What a dry run gives.
    Planned(FetchPlan),
}

impl Workbench {
    fn visit<'a>(&'a self, name: &'a str, work: &'a Work) -> Result<Visit<'a>> {
        Ok(Visit { workbench: self, name, source: self.source(name)?, work })
    }

    /// Fetches from a source of any kind. `confirm` is asked before anything is paid for.
    pub fn fetch_from(
        &self,
        name: &str,
        options: &FetchOptions,
        confirm: Confirm<FetchPlan>,
        work: &Work,
    ) -> Result<FetchOutcome> {
        let visit = self.visit(name, work)?;
        let (kind, service) = (visit.source.service(), service(&visit.source));
        if options.dry_run && !service.options().contains(&Flag::DryRun) {
            return Err(Error::input(format!(
                "a {kind} source costs nothing, so it has no dry run"
            )));
        }
        // A kind that has nothing to fetch says so itself.
        if !service.options().is_empty() {
            refuse_others(kind, options.given(), service.options())?;
        }
        service.fetch(&visit, options, confirm)
    }

    /// Refuses a source that has nothing to fetch, and the options that it does not take.
    pub(crate) fn check_fetch(&self, name: &str, options: &FetchOptions) -> Result<()> {
        let source = self.source(name)?;
        let kind = source.service();
        match service(&source).options() {
            [] => Err(Error::input(format!("a {kind} source has nothing to fetch"))),
            taken => refuse_others(kind, options.given(), taken),
        }
    }

    /// Sends nothing. Naming the host approves it for this user's credentials.
    pub fn add_source(&self, name: &str, source: &Source, _: &Work) -> Result<()> {
        check_name(name)?;
        refuse_others(source.service(), options::settings_of(source), service(source).settings())?;
        source.check()?;
        if self.workspace.settings()?.sources.get(name).is_some_and(|old| old != source) {
            return Err(Error::input(format!("there is a source {name} already"))
                .help("remove it first, or edit driftbook.toml"));
        }
        let entry = toml_edit::ser::to_document(source).map_err(Error::other)?.as_table().clone();
        UserSettings::approve(source)?;
        self.workspace.edit_settings("sources", |sources| {
            drop(sources.insert(name, Item::Table(entry.into_iter().collect())))
        })
    }

    /// Asks something that is free, and says how it signed in.
    pub fn test_source(&self, name: &str, work: &Work) -> Result<String> {
        let visit = self.visit(name, work)?;
        let outcome = service(&visit.source).probe(&visit).map(|way| match way {
            Some(way) => format!("{name} answers, signed in by {way}."),
            None => format!("{name} answers."),
        });
        let problem = outcome.as_ref().err();
        if !self.is_offline() && problem.is_none_or(|error| error.kind != ErrorKind::Cancelled) {
            self.workspace
                .catalog(work)?
                .record_test(name, problem.map(|error| error.message.as_str()))?;
        }
        outcome
    }
}
