//! Copying parts of the OpenShift CI tables into the store, through the cost gate.

mod plan;
mod side_by_side;
mod size;

use driftbook_archive::Download;
use driftbook_model::{
    Engine, Error, ErrorKind, Remedy, Result, Spent, Work,
    units::{count, dollars, quantity},
};
use driftbook_openshift::{
    Held, HeldSlice, Holdings, Portion, WantedDays, described, portions, query_for,
};
use driftbook_remote::{Source, SourceKind};
use driftbook_store::Cached;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Ask, Confirm, Workbench,
    index::Change,
    query::{Paid, bound, parsed, table_name},
    workspace::folder_name,
};
pub use plan::FetchPlan;
use side_by_side::side_by_side;
pub use size::FetchSize;

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Wanted {
    Days(WantedDays),
    /// Whatever this query needs in order to run on the mirror.
    Query {
        ask: Ask,
    },
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct FetchRequest {
    pub source: String,
    pub wanted: Wanted,
    /// The most dollars that the user agrees to, for all the parts together.
    pub max_cost: Option<f64>,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Fetched {
    pub summary: String,
    pub parts: Vec<String>,
    pub rows: usize,
    pub billed_bytes: u64,
    pub usd: f64,
}

/// Tells one job of a fetch from the others, as `junit 2026-05-01`.
fn label(job: &Portion) -> String {
    let day = job.days.filter(|(first, last)| first == last).map(|(day, _)| format!(" {day}"));
    job.table_name() + &day.unwrap_or_default()
}

impl Workbench {
    pub fn mirrored(&self, work: &Work) -> Result<Vec<Held>> {
        Ok(self.holdings(work)?.listed())
    }

    /// The source that `on` names, or else the only one that can fill the mirror.
    pub fn fetch_source(&self, on: Option<&str>) -> Result<String> {
        on.filter(|name| *name != "local")
            .map_or_else(|| Ok(self.only_source(Engine::BigQuery)?.0), |name| Ok(name.into()))
    }

    fn holdings(&self, work: &Work) -> Result<Holdings> {
        Ok(Holdings::new(HeldSlice::all(self.index.read(work)?.held()?)?))
    }

    fn wanted(&self, request: &FetchRequest) -> Result<(Source, Vec<Portion>)> {
        let source = self.source(&request.source)?;
        if source.kind != SourceKind::BigQuery {
            return Err(Error::input(format!(
                "a {} source has nothing to fetch",
                source.service()
            ))
            .help(Remedy::AskOrReview));
        }
        let portions = match &request.wanted {
            Wanted::Days(days) => days.portions()?,
            Wanted::Query { ask } => {
                let prepared = self.prepare(&Ask { on: Some("local".into()), ..ask.clone() })?;
                if prepared.engine != Engine::BigQuery {
                    return Err(Error::input("this query does not read the OpenShift CI tables"));
                }
                let query = parsed(&prepared.sql, &prepared.bindings)?;
                query
                    .to_duckdb()
                    .and(portions(&query))
                    .map_err(|error| error.in_sql(&prepared.sql))?
            }
        };
        Ok((source, portions))
    }

    fn part<'a>(&'a self, name: &'a str, source: &'a Source, portion: &Portion) -> Paid<'a> {
        let ((sql, bindings), title) =
            (query_for(portion), format!("fetch {}", described(portion)));
        let query = bound(&title, &sql, &bindings, name, source);
        Paid { workbench: self, name, source, table: table_name(&title, &query.key), query }
    }

    /// Without what the ledger has reserved for these jobs, which are about to be reserved again.
    fn spent_but_for(
        &self,
        name: &str,
        source: &Source,
        jobs: &[Portion],
        work: &Work,
    ) -> Result<Spent> {
        let keys: Vec<_> = jobs.iter().map(|job| self.part(name, source, job).query.key).collect();
        self.workspace.catalog(work)?.spent(&keys.iter().map(String::as_str).collect::<Vec<_>>())
    }

    pub fn fetch(&self, request: &FetchRequest, work: &Work) -> Result<Fetched> {
        self.fetch_confirming(request, &|_| None, work)
    }

    /// Each day is stored as soon as it has come, so a fetch that stops is taken up where it was.
    pub fn fetch_confirming(
        &self,
        request: &FetchRequest,
        confirm: Confirm<FetchPlan>,
        work: &Work,
    ) -> Result<Fetched> {
        let (name, (source, wanted)) = (&request.source, self.wanted(request)?);
        // Two fetches that overlap would each pay for the days that they share.
        let _turn = self.workspace.take_turn("fetch", work)?;
        let missing = self.holdings(work)?.missing(&wanted);
        let mut fetched =
            Fetched { parts: missing.iter().map(described).collect(), ..Fetched::default() };
        let jobs: Vec<_> = missing.iter().flat_map(Portion::jobs).collect();

        let left_behind = side_by_side(jobs.iter().collect(), |job| {
            let (paid, work) = (self.part(name, &source, job), &work.part(label(job)));
            let _turn = self.workspace.take_turn(&paid.query.key, work)?;
            let cached = self.cached(&paid.query.key, work)?;
            let cached = cached.map_or_else(|| paid.adopt(work), |cached| Ok(Some(cached)))?;
            cached.map(|cached| self.load(job, &cached, work).map(|()| cached.rows)).transpose()
        })?;
        fetched.rows = left_behind.iter().flatten().sum();
        let unpaid = jobs.into_iter().zip(left_behind).filter(|(_, rows)| rows.is_none());
        let unpaid: Vec<_> = unpaid.map(|(job, _)| job).collect();

        if !unpaid.is_empty() {
            let still_missing = self.holdings(work)?.missing(&wanted);
            let (plan, estimates) = self.plan(name, &source, &still_missing, &unpaid, work)?;
            let (policy, spent) =
                (self.policy()?, self.spent_but_for(name, &source, &unpaid, work)?);
            policy.within_budget(spent, plan.price.usd.unwrap_or(0.0))?;
            let approvals =
                policy.approve(estimates, confirm(&plan).or(request.max_cost), spent)?;
            let bought =
                side_by_side(unpaid.iter().zip(approvals).collect(), |(job, approval)| {
                    let (paid, work) = (self.part(name, &source, job), &work.part(label(job)));
                    let _turn = self.workspace.take_turn(&paid.query.key, work)?;
                    let cached = paid.pay(approval, work).map_err(|error| match error.kind {
                        ErrorKind::Cancelled => error,
                        _ => error.at(None).within(label(job)),
                    })?;
                    self.load(job, &cached, work).map(|()| cached)
                })?;
            for cached in bought {
                fetched.rows += cached.rows;
                fetched.billed_bytes += cached.billed_bytes;
                fetched.usd += cached.usd;
            }
        }
        let Fetched { parts, rows, billed_bytes, usd, .. } = &fetched;
        fetched.summary = match parts.len() {
            0 => "Nothing to fetch: the mirror holds all of it.".into(),
            parts => format!(
                "Fetched {} in {}. Billed {}, {}.",
                count(*rows, "row"),
                count(parts, "part"),
                quantity(*billed_bytes as f64, "B"),
                dollars(*usd)
            ),
        };
        Ok(fetched)
    }

    /// The result stays cached until the store has it, so a crash in between costs nothing.
    fn load(&self, portion: &Portion, cached: &Cached, work: &Work) -> Result<()> {
        work.doing("Storing the rows");
        let file =
            self.workspace.results().keep_for_mirror(&cached.file, &folder_name(&cached.source))?;
        let download = Download {
            file,
            fetched_at: cached.ran_at,
            portion: serde_json::to_value(portion).map_err(Error::other)?,
        };
        self.index
            .write(&Change::untitled(), work, |transaction| transaction.load_download(download))
            .map_err(|error| error.within(described(portion)))?;
        self.forget(cached, work)
    }
}
