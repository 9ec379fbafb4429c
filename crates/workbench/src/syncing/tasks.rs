//! What a remembered request comes to today: the things to fetch and the questions to ask.

use driftbook_model::{Day, Engine, Error, Result, Time, Work, units::count};
use driftbook_remote::{Price, SourceKind};
use driftbook_sql::Level;

use crate::{
    Ask, FetchOptions, FetchOutcome, FetchPlan, FetchRequest, ImportReport, ImportRequest,
    PullRequest, Question, Remembered, Wanted, Workbench,
    query::{Prepared, Target},
};

pub(super) enum Task {
    Fetch {
        source: String,
        options: Box<FetchOptions>,
        may_cost: bool,
    },
    Import(Box<ImportRequest>),
    /// `key` is that of its answer in the cache.
    Ask {
        ask: Ask,
        key: String,
        may_cost: bool,
    },
    /// What a query on the mirror reads.
    Mirror(FetchRequest),
    Pull,
}

/// What a task did.
#[derive(Default)]
pub(super) struct Done {
    pub summary: String,
    pub runs: usize,
    pub usd: f64,
    pub warnings: Vec<String>,
    /// It brought only a part.
    pub failure: Option<Error>,
}

impl From<ImportReport> for Done {
    fn from(ImportReport { summary, imported, leftovers, .. }: ImportReport) -> Self {
        let mut broken = leftovers.broken.into_iter();
        let failure = broken.next();
        let warnings = broken.map(|error| error.message).chain(leftovers.warnings).collect();
        Self { summary, runs: imported.len(), usd: 0.0, warnings, failure }
    }
}

/// Whether an answer is worth paying for again: it is not of today, and its days were not all over when it was made.
fn may_have_changed(prepared: &Prepared, ran_at: Time) -> bool {
    let days = prepared.days();
    let is_closed = days.len() > 1 && days.iter().all(|day| *day < ran_at.day());
    ran_at.day() < Day::today() && !is_closed
}

impl Task {
    pub fn may_cost(&self) -> bool {
        match self {
            Self::Fetch { may_cost, .. } | Self::Ask { may_cost, .. } => *may_cost,
            Self::Mirror(_) => true,
            Self::Import(_) | Self::Pull => false,
        }
    }

    /// Its price and its warnings, if it may cost anything. Nothing is billed.
    pub fn price(
        &self,
        workbench: &Workbench,
        work: &Work,
    ) -> Result<Option<(Price, Vec<String>)>> {
        let of_plan = |plan: FetchPlan| Some((plan.price, plan.warnings));
        match self {
            Self::Fetch { source, options, may_cost: true } => {
                let options = FetchOptions { dry_run: true, ..(**options).clone() };
                match workbench.fetch_from(source, &options, &|_| None, work)? {
                    FetchOutcome::Planned(plan) => Ok(of_plan(plan)),
                    _ => Err(Error::other(format!("{source} gave no price"))),
                }
            }
            Self::Mirror(request) => workbench.plan_fetch(request, work).map(of_plan),
            Self::Ask { ask, may_cost: true, .. } => {
                let preview = workbench.preview(ask, work)?;
                let warnings = preview.remarks.into_iter().filter(|own| own.level == Level::Warn);
                let warnings = warnings.map(|own| own.message).collect();
                preview.obstacle.map_or(Ok(Some((preview.price, warnings))), Err)
            }
            _ => Ok(None),
        }
    }

    /// It spends no more than `max_cost`.
    pub fn run(&self, max_cost: f64, workbench: &Workbench, work: &Work) -> Result<Done> {
        let max_cost = Some(max_cost);
        let paid = |summary, usd| Done { summary, usd, ..Done::default() };
        Ok(match self {
            Self::Fetch { source, options, .. } => {
                let options = FetchOptions { max_cost, ..(**options).clone() };
                match workbench.fetch_from(source, &options, &|_| None, work)? {
                    FetchOutcome::Runs(report) => report.into(),
                    FetchOutcome::Findings(answer) => paid(answer.summary, 0.0),
                    FetchOutcome::Mirrored(fetched) => paid(fetched.summary, fetched.usd),
                    FetchOutcome::Planned(_) => Done::default(),
                }
            }
            Self::Import(request) => workbench.import(request, work)?.into(),
            Self::Ask { ask, .. } => {
                let answer = workbench.ask(&Ask { max_cost, ..ask.clone() }, work)?;
                paid(format!("{} from {}.", count(answer.rows, "row"), answer.origin), answer.usd)
            }
            Self::Mirror(request) => {
                let fetched =
                    workbench.fetch(&FetchRequest { max_cost, ..request.clone() }, work)?;
                paid(fetched.summary, fetched.usd)
            }
            Self::Pull => {
                let transfer = workbench.pull_history(&PullRequest::default(), work)?;
                let mut problems = transfer.problems.into_iter();
                let failure = problems.next().map(Error::input);
                let (summary, runs) = (transfer.summary, transfer.runs);
                Done { summary, runs, usd: 0.0, warnings: problems.collect(), failure }
            }
        })
    }
}

impl Workbench {
    /// Those of a query or of an investigation's cells.
    pub(super) fn kept_questions(
        &self,
        request: &Remembered,
        work: &Work,
    ) -> Result<Vec<(Ask, Prepared)>> {
        match request.clone() {
            Remembered::Query { name, on, parameters } => {
                let ask = Ask { on, parameters, ..Ask::new(Question::Saved { name }) };
                let prepared = self.prepare(&ask)?;
                Ok(vec![(ask, prepared)])
            }
            Remembered::Investigation { name, parameters } => {
                let mut investigation = self.investigation(&name, work)?.investigation;
                for (name, value) in &parameters {
                    investigation.set_parameter(name, value)?;
                }
                self.cell_questions(&investigation, work)
            }
            Remembered::Fetch { .. } | Remembered::Import { .. } => Ok(Vec::new()),
        }
    }

    /// None where what is held is today's answer.
    fn question_task(&self, ask: Ask, prepared: &Prepared, work: &Work) -> Result<Option<Task>> {
        match &prepared.target {
            Target::Local => Ok(None),
            Target::Mirror if self.mirror_answers(prepared, work)? => Ok(None),
            Target::Mirror => Ok(Some(Task::Mirror(FetchRequest {
                source: self.only_source(Engine::BigQuery)?.0,
                wanted: Wanted::Query { ask },
                max_cost: None,
            }))),
            Target::Source { name, source } => {
                let (key, may_cost) =
                    (prepared.bound(name, source).key, source.kind == SourceKind::BigQuery);
                let held = self.cached(&key, work)?;
                let refresh = held.is_some();
                let is_due =
                    held.is_none_or(|held| !may_cost || may_have_changed(prepared, held.ran_at));
                Ok(is_due.then_some(Task::Ask { ask: Ask { refresh, ..ask }, key, may_cost }))
            }
        }
    }

    /// It sends nothing.
    pub(super) fn tasks_of(&self, request: &Remembered, work: &Work) -> Result<Vec<Task>> {
        match request.clone() {
            Remembered::Fetch { source, options } => {
                let may_cost = self.source_kind(&source)? == SourceKind::BigQuery;
                Ok(vec![Task::Fetch { source, options, may_cost }])
            }
            Remembered::Import { url, format, details, table } => {
                Ok(vec![Task::Import(Box::new(ImportRequest {
                    paths: vec![url.into()],
                    format,
                    details: *details,
                    table,
                    reads_ci_variables: false,
                }))])
            }
            Remembered::Query { .. } | Remembered::Investigation { .. } => self
                .kept_questions(request, work)?
                .into_iter()
                .filter_map(|(ask, prepared)| self.question_task(ask, &prepared, work).transpose())
                .collect(),
        }
    }
}
