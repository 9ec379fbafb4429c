//! The limits on spending, and the ledger.

use driftbook_model::{Charge, Result, Spent, Work, units::dollars};
use driftbook_remote::Policy;
use serde::{Deserialize, Serialize};
use toml_edit::value;
use ts_rs::TS;

use crate::{
    Workbench,
    workspace::{settings::CostSettings, user_settings::UserSettings},
};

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
    pub(crate) fn policy(&self) -> Result<Policy> {
        let own = UserSettings::read()?.cost.over(Policy::default());
        let wished = self.workspace.settings()?.cost.over(own);
        let dearer = if wished.usd(1) > own.usd(1) { wished } else { own };
        let least = |one: Option<f64>, other| one.into_iter().chain(other).reduce(f64::min);
        Ok(Policy {
            approve_above: own.approve_above.min(wished.approve_above),
            narrow_above: own.narrow_above.min(wished.narrow_above),
            daily_budget: least(own.daily_budget, wished.daily_budget),
            monthly_budget: least(own.monthly_budget, wished.monthly_budget),
            ..dearer
        })
    }

    pub fn spending(&self, work: &Work) -> Result<Spending> {
        let (catalog, policy) = (self.workspace.catalog(work)?, self.policy()?);
        let (spent, (saved_bytes, saved_usd)) = (catalog.spent(&[])?, catalog.saved()?);
        let budget = policy
            .monthly_budget
            .map(|budget| format!(" of {}", dollars(budget)))
            .unwrap_or_default();
        let headline = format!("BigQuery this month {}{budget}", dollars(spent.month));
        Ok(Spending {
            headline,
            spent,
            saved_bytes,
            saved_usd,
            policy,
            charges: catalog.charges()?,
        })
    }

    /// Sets or lifts one of the user's own budgets, for every workspace.
    pub fn set_budget(&self, period: &Period, usd: &Option<f64>, _: &Work) -> Result<()> {
        CostSettings { daily_budget: *usd, ..CostSettings::default() }.check()?;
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
