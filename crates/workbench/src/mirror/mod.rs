//! Copying parts of the OpenShift CI tables into the store, through the cost gate.

mod holdings;
mod wanted;

use driftbook_model::{
    Day, Engine, Error, ErrorKind, Ledger, Record, Result, Time, Work,
    openshift::Portion,
    units::{count, dollars, quantity},
};
use driftbook_remote::{Estimate, Price, Source, SourceKind};
use driftbook_sql::{GoogleSql, Level};
use driftbook_store::Cached;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Ask, Confirm, MirrorOffer, Workbench,
    asking::{Paid, bound, parsed, table_name},
    upkeep::Step,
};
pub use holdings::Held;
pub(crate) use holdings::Holdings;
use holdings::described;
pub use wanted::{Wanted, WantedDays};

/// The kind of record that says that a fetch is in the mirror.
pub(crate) const LOADED: &str = "loaded";

pub(crate) fn load_key(portion: &Portion, file: &str, fetched_at: Time) -> String {
    format!("{file} {} {}", portion.table, fetched_at.micros())
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct FetchRequest {
    pub source: String,
    pub wanted: Wanted,
    /// The most dollars that the user agrees to, for all the parts together.
    pub max_cost: Option<f64>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct FetchPlan {
    #[serde(flatten)]
    pub price: Price,
    /// What is missing. Each is one job.
    pub parts: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Fetched {
    pub summary: String,
    pub parts: Vec<String>,
    pub rows: usize,
    pub billed_bytes: u64,
    pub usd: f64,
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
        Ok(Holdings::new(self.store().read(work)?.held()?))
    }

    fn wanted(&self, request: &FetchRequest) -> Result<(Source, Vec<Portion>)> {
        let source = self.source(&request.source)?;
        if source.kind != SourceKind::BigQuery {
            return Err(Error::input(format!("a {} source has nothing to fetch", source.kind))
                .help("a ClickHouse is asked with `driftbook sql --on`, and a dashboard with `driftbook review`"));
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
                    .and(query.portions())
                    .map_err(|error| error.in_sql(&prepared.sql))?
            }
        };
        Ok((source, portions))
    }

    fn part<'a>(&'a self, name: &'a str, source: &'a Source, portion: &Portion) -> Paid<'a> {
        let ((sql, bindings), title) =
            (wanted::query_for(portion), format!("fetch {}", described(portion)));
        let query = bound(&title, &sql, &bindings, name, source);
        Paid { workbench: self, name, source, table: table_name(&title, &query.key), query }
    }

    fn plan(
        &self,
        name: &str,
        source: &Source,
        missing: &[Portion],
        work: &Work,
    ) -> Result<(FetchPlan, Vec<Estimate>)> {
        let (mut estimates, mut warnings) = (Vec::new(), Vec::new());
        for portion in missing {
            let mut remarks = Vec::new();
            estimates.push(self.checked_estimate(
                name,
                source,
                self.part(name, source, portion).query,
                false,
                &mut remarks,
                work,
            )?);
            warnings.extend(
                remarks
                    .into_iter()
                    .filter(|remark| remark.level == Level::Warn)
                    .map(|remark| remark.message),
            );
        }
        warnings.dedup();
        let price = if missing.is_empty() {
            Price::free("Nothing to fetch", "The mirror holds all of it.")
        } else {
            self.policy()?.price(&estimates)
        };
        warnings.extend(
            self.policy()?
                .within_budget(self.catalog(work)?.spent(&[])?, price.usd.unwrap_or(0.0))
                .err()
                .map(|error| error.message),
        );
        warnings.extend(self.last_day_alone(name, source, missing, &price, work)?);
        Ok((
            FetchPlan { price, parts: missing.iter().map(described).collect(), warnings },
            estimates,
        ))
    }

    /// For a fetch that is dear enough to urge a shorter one.
    fn last_day_alone(
        &self,
        name: &str,
        source: &Source,
        missing: &[Portion],
        price: &Price,
        work: &Work,
    ) -> Result<Option<String>> {
        let policy = self.policy()?;
        let longest = missing
            .iter()
            .filter_map(|portion| Some((portion, portion.days?)))
            .max_by_key(|(portion, (first, last))| (portion.detail, last.days_since(*first)));
        let Some((portion, (_, last))) =
            longest.filter(|(_, (first, last))| first < last && policy.urges_narrowing(price))
        else {
            return Ok(None);
        };
        let query =
            self.part(name, source, &Portion { days: Some((last, last)), ..portion.clone() }).query;
        let estimate = self.checked_estimate(name, source, query, false, &mut Vec::new(), work)?;
        Ok(Some(format!(
            "a shorter range costs less: {last} alone would be {}",
            policy.price(&[estimate]).headline
        )))
    }

    /// Free.
    pub fn plan_fetch(&self, request: &FetchRequest, work: &Work) -> Result<FetchPlan> {
        let (source, wanted) = self.wanted(request)?;
        let (catalog, mut unpaid) = (self.catalog(work)?, Vec::new());
        let missing = self.holdings(work)?.missing(&wanted);
        for portion in &missing {
            let key = self.part(&request.source, &source, portion).query.key;
            let is_paid = catalog.cached(&key)?.is_some()
                || catalog.open_charge(&key)?.is_some_and(|charge| charge.billed_bytes.is_some());
            unpaid.extend((!is_paid).then(|| portion.clone()));
        }
        let plan = self.plan(&request.source, &source, &unpaid, work)?.0;
        let price = if unpaid.is_empty() && !missing.is_empty() {
            Price::free("Paid for already", "Fetching downloads it.")
        } else {
            plan.price
        };
        Ok(FetchPlan { parts: missing.iter().map(described).collect(), price, ..plan })
    }

    pub fn fetch(&self, request: &FetchRequest, work: &Work) -> Result<Fetched> {
        self.fetch_confirming(request, &|_| None, work)
    }

    /// Each part is stored as soon as it has come, so a fetch that stops is taken up where it was.
    pub fn fetch_confirming(
        &self,
        request: &FetchRequest,
        confirm: Confirm<FetchPlan>,
        work: &Work,
    ) -> Result<Fetched> {
        let (name, (source, wanted)) = (&request.source, self.wanted(request)?);
        // Two fetches that overlap would each pay for the days that they share.
        let _turn = self.take_turn("fetch", work)?;
        let (mut fetched, mut unpaid) = (Fetched::default(), Vec::new());
        for portion in self.holdings(work)?.missing(&wanted) {
            let paid = self.part(name, &source, &portion);
            let _turn = self.take_turn(&paid.query.key, work)?;
            let left_behind = self
                .cached(&paid.query.key, work)?
                .map_or_else(|| paid.adopt(work), |cached| Ok(Some(cached)))?;
            match left_behind {
                Some(cached) => self.load(&portion, &cached, &mut fetched, work)?,
                None => unpaid.push(portion),
            }
        }
        if !unpaid.is_empty() {
            let (plan, estimates) = self.plan(name, &source, &unpaid, work)?;
            let parts: Vec<_> =
                unpaid.iter().map(|portion| self.part(name, &source, portion)).collect();
            let spent = self
                .catalog(work)?
                .spent(&parts.iter().map(|paid| paid.query.key.as_str()).collect::<Vec<_>>())?;
            let policy = self.policy()?;
            policy.within_budget(spent, plan.price.usd.unwrap_or(0.0))?;
            let approvals =
                policy.approve(estimates, confirm(&plan).or(request.max_cost), spent)?;
            for ((portion, paid), approval) in unpaid.iter().zip(parts).zip(approvals) {
                let _turn = self.take_turn(&paid.query.key, work)?;
                let cached = paid.pay(approval, work).map_err(|error| error.at(None))?;
                (fetched.billed_bytes, fetched.usd) =
                    (fetched.billed_bytes + cached.billed_bytes, fetched.usd + cached.usd);
                self.load(portion, &cached, &mut fetched, work)?;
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
    fn load(
        &self,
        portion: &Portion,
        cached: &Cached,
        fetched: &mut Fetched,
        work: &Work,
    ) -> Result<()> {
        work.doing("Storing the rows");
        let file = self
            .results()
            .keep_for_mirror(&cached.file, &crate::upkeep::folder_name(&cached.source))?;
        self.fill_mirror(portion, &file, cached.ran_at, work)?;
        fetched.parts.push(described(portion));
        fetched.rows += cached.rows;
        self.forget(cached, work)
    }

    pub(crate) fn fill_mirror(
        &self,
        portion: &Portion,
        file: &str,
        fetched_at: Time,
        work: &Work,
    ) -> Result<()> {
        let rows = self.results().open(file).map_err(|error| error.within(described(portion)))?;
        self.store().write(work, |session| {
            session.mirror(portion, &rows, fetched_at)?;
            session.put_records(&[(
                &load_key(portion, file, fetched_at),
                &[Record::of(LOADED, &true)],
            )])?;
            self.note_step(&Step::Mirrored {
                portion: portion.clone(),
                file: file.into(),
                fetched_at,
            })
        })
    }

    /// None unless the mirror holds some of the query's days. Without `is_online`, only if it holds all.
    pub(crate) fn mirror_offer(
        &self,
        name: &str,
        source: &Source,
        query: &GoogleSql,
        is_online: bool,
        work: &Work,
    ) -> Result<Option<MirrorOffer>> {
        let Ok(wanted) = query.portions() else { return Ok(None) };
        let Some(main) =
            wanted.iter().max_by_key(|portion| (portion.detail, portion.days.is_some()))
        else {
            return Ok(None);
        };
        let missing = self.holdings(work)?.missing(&wanted);
        if missing.is_empty() {
            return Ok(Some(MirrorOffer {
                sentence: "The mirror holds all that this reads.".into(),
                missing_days: 0,
                price: None,
            }));
        }
        let days = |portion: &Portion| {
            portion
                .days
                .into_iter()
                .flat_map(|(first, last)| first.through(last))
                .collect::<Vec<Day>>()
        };
        let lacking: Vec<_> =
            missing.iter().filter(|part| part.table == main.table).flat_map(days).collect();
        let (all, missing_days) =
            (days(main).len(), days(main).iter().filter(|day| lacking.contains(day)).count());
        if missing_days == all || !is_online {
            return Ok(None);
        }
        let sentence =
            format!("{} of these {} are already stored.", all - missing_days, count(all, "day"));
        match self.plan(name, source, &missing, work) {
            Ok((plan, _)) => {
                Ok(Some(MirrorOffer { sentence, missing_days, price: Some(plan.price) }))
            }
            Err(error) if error.kind == ErrorKind::Cancelled => Err(error),
            // The query has its own price, with or without this offer.
            Err(_) => Ok(None),
        }
    }
}
