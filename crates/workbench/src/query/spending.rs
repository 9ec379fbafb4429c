//! The limits on spending, and the ledger.

use std::time::{Duration, Instant};

use driftbook_model::{Charge, Error, Ledger, Result, Spent, Work, units::dollars};
use driftbook_remote::{BigQuery, Policy, SourceKind};
use serde::{Deserialize, Serialize};
use toml_edit::value;
use ts_rs::TS;

use super::ledgers::Ledgers;
use crate::{Workbench, workspace::user_settings::UserSettings};

/// How long BigQuery is waited for when it is asked for bills that nobody has seen.
const RECONCILE_PATIENCE: Duration = Duration::from_secs(8);

#[derive(Clone, Copy, Debug, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Period {
    Daily,
    Monthly,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Spending {
    /// As `BigQuery this month $6.40 of $50.00`.
    pub headline: String,
    /// In this workspace. The policy has what was spent in others.
    pub spent: Spent,
    /// This month, by answers from the cache.
    pub saved_bytes: u64,
    pub saved_usd: f64,
    pub policy: Policy,
    /// Newest first.
    pub charges: Vec<Charge>,
}

impl Workbench {
    /// The user's own limits, where the workspace's are not tighter.
    pub(crate) fn limits(&self) -> Result<Policy> {
        let own = UserSettings::read()?.cost.over(Policy::default());
        let wished = self.workspace.settings()?.cost.over(own);
        let dearer = if wished.usd(1) > own.usd(1) { wished } else { own };
        let least = |one: Option<f64>, other| one.into_iter().chain(other).reduce(f64::min);
        Ok(Policy {
            approve_above: own.approve_above.min(wished.approve_above),
            narrow_above: own.narrow_above.min(wished.narrow_above),
            daily_budget: least(own.daily_budget, wished.daily_budget),
            monthly_budget: least(own.monthly_budget, wished.monthly_budget),
            user_daily_budget: own.daily_budget,
            user_monthly_budget: own.monthly_budget,
            ..dearer
        })
    }

    /// The limits, ready for a budget to be checked: a job that BigQuery never accepted no longer counts against one,
    /// and what other workspaces spent does.
    pub(crate) fn policy(&self) -> Result<Policy> {
        let limits = self.limits()?;
        if limits.daily_budget.or(limits.monthly_budget).is_none() {
            return Ok(limits);
        }
        self.reconciled(limits, |charge| charge.usd > 0.0, &Work::unwatched())
    }

    pub(super) fn ledgers(&self, work: &Work) -> Result<Ledgers> {
        Ledgers::open(&self.workspace, self.limits()?, work)
    }

    /// Asks BigQuery for the `wanted` jobs among those that were not seen to end. One that it cannot be asked for
    /// goes on counting at its estimate.
    fn reconciled(
        &self,
        limits: Policy,
        wanted: fn(&Charge) -> bool,
        work: &Work,
    ) -> Result<Policy> {
        let ledgers = Ledgers::open(&self.workspace, limits, work)?;
        let brief = Work::until(Instant::now() + RECONCILE_PATIENCE);
        let reconcile = |Charge { key, source: name, .. }: Charge| -> Result<()> {
            let source = self.source_of_kind(&name, SourceKind::BigQuery)?;
            // Whoever has the turn is sending or collecting that job.
            let _turn = self.workspace.take_turn(&key, &Work::until(Instant::now()))?;
            let Some(charge) = ledgers.open_charge(&key)?.filter(|now| now.billed_bytes.is_none())
            else {
                return Ok(());
            };
            BigQuery(self.connect(&name, &source, &brief)?)
                .reconcile(charge, &limits, &ledgers, &brief)
        };
        // A key names a lock file, and a cloned ledger may hold any.
        let has_plain_key =
            |charge: &Charge| charge.key.chars().all(|digit| digit.is_ascii_hexdigit());
        for charge in
            ledgers.workspace.unsettled()?.into_iter().filter(wanted).filter(has_plain_key)
        {
            work.check()?;
            reconcile(charge).ok();
        }
        ledgers.policy()
    }

    /// Unless Driftbook is offline, it first asks BigQuery for the bills that are not known, which is free.
    pub fn spending(&self, work: &Work) -> Result<Spending> {
        let policy = self.reconciled(self.limits()?, |_| true, work)?;
        let catalog = self.workspace.catalog(work)?;
        let (spent, (saved_bytes, saved_usd)) = (catalog.spent(&[])?, catalog.saved()?);
        let budget = policy
            .monthly_budget
            .map(|budget| format!(" of {}", dollars(budget)))
            .unwrap_or_default();
        let elsewhere = Some(policy.spent_elsewhere.month)
            .filter(|usd| *usd > 0.0)
            .map(|usd| format!(", and {} in other workspaces", dollars(usd)))
            .unwrap_or_default();
        let headline = format!("BigQuery this month {}{budget}{elsewhere}", dollars(spent.month));
        Ok(Spending {
            headline,
            spent,
            saved_bytes,
            saved_usd,
            policy,
            charges: catalog.charges()?,
        })
    }

    /// Sets or lifts one of the user's own budgets, which hold for all workspaces together.
    pub fn set_budget(&self, period: &Period, usd: &Option<f64>, _: &Work) -> Result<()> {
        if let Some(usd) = usd.filter(|usd| !(usd.is_finite() && *usd >= 0.0)) {
            return Err(Error::input(format!("{usd} is not an amount of dollars")));
        }
        let key = match period {
            Period::Daily => "daily_budget",
            Period::Monthly => "monthly_budget",
        };
        UserSettings::edit(|document| {
            let cost = document.entry("cost").or_insert_with(toml_edit::table).as_table_like_mut();
            cost.into_iter().for_each(|cost| {
                drop(if let Some(usd) = usd {
                    cost.insert(key, value(*usd))
                } else {
                    cost.remove(key)
                })
            });
        })
    }
}
