//! The cost gate. A job takes an [`Approval`], which only [`Policy::approve`] makes, from an
//! [`Estimate`], which only a dry run makes.

use driftbook_model::{
    Bindings, Error, ErrorKind, Remedy, Result, Spent,
    units::{dollars, quantity},
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

const MIB: u64 = 1 << 20;
/// Prices are binary fractions, and a dollar must not come out as more than a dollar.
pub const ROUNDING: f64 = 1e-9;

#[derive(Clone, Debug)]
pub struct BoundQuery {
    /// The same for the same source, SQL and parameters.
    pub key: String,
    /// What the ledger calls it.
    pub title: String,
    pub sql: String,
    pub bindings: Bindings,
}

/// A dry run's answer, for a `SELECT`.
pub struct Estimate {
    pub(crate) query: BoundQuery,
    /// The most that it reads, or the least when `is_bounded` is false.
    pub(crate) bytes: u64,
    pub(crate) is_bounded: bool,
    pub(crate) tables: u64,
    pub(crate) location: Option<String>,
}

impl Estimate {
    /// The most that it reads. None when BigQuery cannot tell.
    pub fn bytes(&self) -> Option<u64> {
        self.is_bounded.then_some(self.bytes)
    }
}

/// Leave to run one query once, for at most `max_bytes`.
pub struct Approval {
    pub(crate) estimate: Estimate,
    pub(crate) max_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub enum PriceUnit {
    TB,
    TiB,
}

impl PriceUnit {
    pub fn bytes(self) -> f64 {
        if self == Self::TB { 1e12 } else { (1_u64 << 40) as f64 }
    }
}

/// In dollars.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
pub struct Policy {
    pub price: f64,
    pub per: PriceUnit,
    pub approve_above: f64,
    pub narrow_above: f64,
    /// The lower of the user's and the workspace's, as is the next.
    pub daily_budget: Option<f64>,
    pub monthly_budget: Option<f64>,
    /// The user's own budgets, which count the spending in every workspace.
    pub user_daily_budget: Option<f64>,
    pub user_monthly_budget: Option<f64>,
    /// What this user has spent in other workspaces.
    pub spent_elsewhere: Spent,
}

/// One budget, and what counts against it.
struct Budget {
    period: &'static str,
    usd: f64,
    spent: f64,
    /// The part of `spent` that other workspaces have.
    elsewhere: f64,
}

impl Default for Policy {
    /// Google's price is per TiB, so this errs a tenth on the safe side.
    fn default() -> Self {
        Self {
            price: 6.25,
            per: PriceUnit::TB,
            approve_above: 1.0,
            narrow_above: 10.0,
            daily_budget: None,
            monthly_budget: None,
            user_daily_budget: None,
            user_monthly_budget: None,
            spent_elsewhere: Spent::default(),
        }
    }
}

/// What some queries would cost together.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Price {
    /// None, as is `usd`, when BigQuery cannot tell.
    pub bytes: Option<u64>,
    pub usd: Option<f64>,
    pub needs_approval: bool,
    /// What a yes agrees to.
    pub consent_usd: f64,
    /// As `312 GB · $1.95`.
    pub headline: String,
    pub advice: String,
}

impl Price {
    /// For a query that has not reached its dry run.
    pub fn not_known() -> Self {
        Self { bytes: None, usd: None, ..Self::free("Not priced", "") }
    }

    pub fn free(headline: &str, advice: impl Into<String>) -> Self {
        Self {
            bytes: Some(0),
            usd: Some(0.0),
            needs_approval: false,
            consent_usd: 0.0,
            headline: headline.into(),
            advice: advice.into(),
        }
    }
}

fn cents_up(usd: f64) -> f64 {
    ((usd - ROUNDING) * 100.0).ceil().max(0.0) / 100.0
}

impl Policy {
    pub fn usd(&self, bytes: u64) -> f64 {
        bytes as f64 * self.price / self.per.bytes()
    }

    pub fn urges_narrowing(&self, price: &Price) -> bool {
        price.usd.is_some_and(|usd| usd > self.narrow_above + ROUNDING)
    }

    pub fn price(&self, estimates: &[Estimate]) -> Price {
        let bytes =
            estimates.iter().fold(0, |sum: u64, estimate| sum.saturating_add(estimate.bytes));
        let (usd, size) = (self.usd(bytes), quantity(bytes as f64, "B"));
        if !estimates.iter().all(|estimate| estimate.is_bounded) {
            let consent_usd = cents_up(usd + 1.0);
            let least = if bytes > 0 {
                format!(" It is at least {size}, or {}.", dollars(usd))
            } else {
                String::new()
            };
            let advice = format!(
                "BigQuery cannot tell what this reads, so it needs your approval.{least} \
                 The job is capped at what you approve."
            );
            return Price {
                bytes: None,
                usd: None,
                needs_approval: true,
                consent_usd,
                headline: "Unknown cost".into(),
                advice,
            };
        }
        let needs_approval = usd > self.approve_above + ROUNDING;
        let headline = format!("{size} · {}", dollars(usd));
        let mut price = Price {
            bytes: Some(bytes),
            usd: Some(usd),
            needs_approval,
            consent_usd: cents_up(usd),
            headline,
            advice: String::new(),
        };
        let advice = [
            needs_approval.then(|| {
                format!("Over {}, so it needs your approval.", dollars(self.approve_above))
            }),
            self.urges_narrowing(&price).then(|| {
                format!(
                    "That is more than {}: narrow the dates, or add a filter.",
                    dollars(self.narrow_above)
                )
            }),
        ];
        price.advice = advice.into_iter().flatten().collect::<Vec<_>>().join(" ");
        price
    }

    /// The budget with the least left. `spent` is this workspace's.
    fn tightest_budget(&self, spent: Spent) -> Option<Budget> {
        let others = self.spent_elsewhere;
        let budgets = [
            ("daily", self.daily_budget, spent.today, 0.0),
            ("daily", self.user_daily_budget, spent.today, others.today),
            ("monthly", self.monthly_budget, spent.month, 0.0),
            ("monthly", self.user_monthly_budget, spent.month, others.month),
        ];
        let budgets = budgets.into_iter().filter_map(|(period, usd, here, elsewhere)| {
            Some(Budget { period, usd: usd?, spent: here + elsewhere, elsewhere })
        });
        budgets.min_by(|one, other| (one.usd - one.spent).total_cmp(&(other.usd - other.spent)))
    }

    /// No consent lifts a budget.
    pub fn within_budget(&self, spent: Spent, usd: f64) -> Result<()> {
        let is_exceeded = |budget: &Budget| budget.spent + usd > budget.usd + ROUNDING;
        let Some(budget) = self.tightest_budget(spent).filter(is_exceeded) else { return Ok(()) };
        let Budget { period, elsewhere, .. } = budget;
        let mut message = format!(
            "{} would go over the {period} budget of {}, of which {} is spent",
            dollars(usd),
            dollars(budget.usd),
            dollars(budget.spent)
        );
        if elsewhere > 0.0 {
            message += &format!(" ({} in your other workspaces)", dollars(elsewhere));
        }
        Err(Error::new(ErrorKind::Budget, message).help(Remedy::RaiseBudget.of(period)))
    }

    /// `consent` is the most that the user has agreed to pay for all of them together.
    pub fn approve(
        &self,
        estimates: Vec<Estimate>,
        consent: Option<f64>,
        spent: Spent,
    ) -> Result<Vec<Approval>> {
        let price = self.price(&estimates);
        let least = estimates.iter().map(|estimate| self.usd(estimate.bytes)).sum::<f64>();
        self.within_budget(spent, price.usd.or(consent).unwrap_or(least))?;
        let unbounded = estimates.iter().filter(|estimate| !estimate.is_bounded).count();
        // What was agreed beyond the estimates goes to the jobs of unknown cost, or else to all alike.
        let left = self.tightest_budget(spent).map_or(f64::MAX, |budget| budget.usd - budget.spent);
        let sharers = if unbounded > 0 { unbounded } else { estimates.len().max(1) };
        let spare_bytes = (consent.unwrap_or(0.0).min(left) - least) / self.usd(1) / sharers as f64;
        let refusal = match consent {
            Some(most) if !(most.is_finite() && most >= 0.0) => {
                return Err(Error::input(format!("{most} is not an amount of dollars")));
            }
            // BigQuery may take a cap of 0 for no cap.
            Some(most) if least > most + ROUNDING || (unbounded > 0 && spare_bytes < 1.0) => {
                Some(format!("That is more than the {} that you allowed.", dollars(most)))
            }
            None if price.needs_approval => Some(price.advice.clone()),
            _ => None,
        };
        if let Some(reason) = refusal {
            let help = Remedy::Agree.of(format_args!("{:.2}", price.consent_usd));
            return Err(
                Error::new(ErrorKind::Approval, format!("{}. {reason}", price.headline)).help(help)
            );
        }
        let approve = |estimate: Estimate| {
            // BigQuery rounds up to a MiB, and bills at least 10 for each table.
            let rounding = MIB * (10 * estimate.tables.max(1)) + (MIB - estimate.bytes % MIB) % MIB;
            let allowance = match estimate.is_bounded {
                true if unbounded > 0 => rounding,
                true => rounding.max(spare_bytes as u64),
                false => spare_bytes as u64,
            };
            Approval {
                max_bytes: estimate.bytes.saturating_add(allowance).min(i64::MAX as u64),
                estimate,
            }
        };
        Ok(estimates.into_iter().map(approve).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn caps(estimates: &[(u64, bool)], consent: Option<f64>) -> Result<Vec<u64>, ErrorKind> {
        let query = BoundQuery {
            key: String::new(),
            title: String::new(),
            sql: String::new(),
            bindings: Bindings::new(),
        };
        let estimate = |&(bytes, is_bounded)| Estimate {
            query: query.clone(),
            bytes,
            is_bounded,
            tables: 2,
            location: None,
        };
        let policy = Policy { daily_budget: Some(50.0), ..Policy::default() };
        let approvals = policy.approve(
            estimates.iter().map(estimate).collect(),
            consent,
            Spent { today: 40.0, month: 40.0 },
        );
        Ok(approvals
            .map_err(|error| error.kind)?
            .iter()
            .map(|approval| approval.max_bytes)
            .collect())
    }

    const DOLLAR: u64 = 160_000_000_000;

    #[test]
    fn exactly_a_dollar_runs_and_more_needs_a_yes_even_when_split() {
        assert!(caps(&[(DOLLAR, true)], None).is_ok());
        assert_eq!(caps(&[(DOLLAR + 1000, true)], None), Err(ErrorKind::Approval));
        assert_eq!(caps(&[(DOLLAR, true), (DOLLAR, true)], Some(1.99)), Err(ErrorKind::Approval));
        assert_eq!(caps(&[(DOLLAR / 2, true)], Some(0.25)), Err(ErrorKind::Approval));
    }

    #[test]
    fn the_cap_allows_for_rounding_and_is_never_zero() {
        assert_eq!(
            caps(&[(163_595_928, true), (0, true)], None),
            Ok(vec![164_626_432 + 20 * MIB, 20 * MIB])
        );
        assert_eq!(caps(&[(0, false)], Some(0.0)), Err(ErrorKind::Approval));
    }

    #[test]
    fn the_caps_rise_to_what_was_agreed_but_not_past_a_budget() {
        let dollars = |consent| {
            let caps = caps(&[(DOLLAR, true), (2 * DOLLAR, true)], Some(consent)).unwrap();
            caps.iter().map(|cap| (cap + 9) / (DOLLAR / 10)).collect::<Vec<_>>()
        };
        assert_eq!((dollars(4.0), dollars(99.0)), (vec![15, 25], vec![45, 55]));
    }

    #[test]
    fn an_unknown_cost_is_capped_at_the_consent_and_no_consent_lifts_a_budget() {
        assert_eq!(caps(&[(0, false)], None), Err(ErrorKind::Approval));
        assert!(caps(&[(0, false)], Some(2.0)).is_ok_and(|caps| caps[0].abs_diff(2 * DOLLAR) < 2));
        assert_eq!(caps(&[(0, false)], Some(11.0)), Err(ErrorKind::Budget));
        assert_eq!(caps(&[(11 * DOLLAR, true)], Some(100.0)), Err(ErrorKind::Budget));
        assert_eq!(caps(&[(1, true)], Some(f64::NAN)), Err(ErrorKind::Input));
    }
}
