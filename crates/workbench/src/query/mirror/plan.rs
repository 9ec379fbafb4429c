//! What filling the mirror would cost. Nothing here is billed.

use driftbook_model::{Day, ErrorKind, Ledger, Result, Work, units::count};
use driftbook_remote::{Estimate, Price, Source};
use driftbook_sql::{GoogleSql, Level};
use serde::Serialize;
use ts_rs::TS;

use super::{FetchRequest, FetchSize, side_by_side::side_by_side};
use crate::{MirrorOffer, Workbench};
use driftbook_openshift::{Portion, described, portions, query_for};

#[derive(Clone, Debug, Serialize, TS)]
pub struct FetchPlan {
    /// Its advice ends with the size, in words.
    #[serde(flatten)]
    pub price: Price,
    /// What is missing. A part of a table of tests takes a job for each day.
    pub parts: Vec<String>,
    pub warnings: Vec<String>,
    pub size: Option<FetchSize>,
    /// As it is sent. The days and the filters are bound values.
    pub sql: Vec<String>,
}

impl Workbench {
    /// For the `jobs` that are still to be paid for of the `missing` parts. There is an estimate for each job.
    pub(super) fn plan(
        &self,
        name: &str,
        source: &Source,
        missing: &[Portion],
        jobs: &[Portion],
        work: &Work,
    ) -> Result<(FetchPlan, Vec<Estimate>)> {
        let priced = side_by_side(jobs.iter().collect(), |job| {
            let (query, mut remarks) = (self.part(name, source, job).query, Vec::new());
            Ok((self.checked_estimate(name, source, query, false, &mut remarks, work)?, remarks))
        })?;
        let (estimates, remarks): (Vec<_>, Vec<_>) = priced.into_iter().unzip();
        let remarks = remarks.into_iter().flatten().filter(|remark| remark.level == Level::Warn);
        let mut warnings: Vec<_> = remarks.map(|remark| remark.message).collect();
        warnings.dedup();
        let policy = self.policy()?;
        let mut price = if missing.is_empty() {
            Price::free("Nothing to fetch", "The mirror holds all of it.")
        } else if jobs.is_empty() {
            Price::free("Paid for already", "Fetching downloads it.")
        } else {
            policy.price(&estimates)
        };
        let (size, too_large) = self.fetch_size(name, source, jobs, &estimates, work)?.unzip();
        if let Some(size) = size {
            price.advice = format!("{} {}", price.advice, size.sentence()).trim().into();
        }
        warnings.extend(too_large.flatten());
        warnings.extend(
            policy
                .within_budget(
                    self.spent_but_for(name, source, jobs, work)?,
                    price.usd.unwrap_or(0.0),
                )
                .err()
                .map(|error| error.message),
        );
        warnings.extend(self.last_day_alone(name, source, missing, &price, work)?);
        let mut sql: Vec<_> = jobs.iter().map(|job| query_for(job).0).collect();
        sql.dedup();
        let parts = missing.iter().map(described).collect();
        Ok((FetchPlan { price, parts, warnings, size, sql }, estimates))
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
        let (catalog, mut unpaid) = (self.workspace.catalog(work)?, Vec::new());
        let missing = self.holdings(work)?.missing(&wanted);
        for job in missing.iter().flat_map(Portion::jobs) {
            let key = self.part(&request.source, &source, &job).query.key;
            let is_paid = catalog.cached(&key)?.is_some()
                || catalog.open_charge(&key)?.is_some_and(|charge| charge.billed_bytes.is_some());
            unpaid.extend((!is_paid).then_some(job));
        }
        Ok(self.plan(&request.source, &source, &missing, &unpaid, work)?.0)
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
        let Ok(wanted) = portions(query) else { return Ok(None) };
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
        let jobs: Vec<_> = missing.iter().flat_map(Portion::jobs).collect();
        match self.plan(name, source, &missing, &jobs, work) {
            Ok((plan, _)) => {
                Ok(Some(MirrorOffer { sentence, missing_days, price: Some(plan.price) }))
            }
            Err(error) if error.kind == ErrorKind::Cancelled => Err(error),
            // The query has its own price, with or without this offer.
            Err(_) => Ok(None),
        }
    }
}
