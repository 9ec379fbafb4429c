//! One price for all that a sync would pay for, and one decision on it.

use driftbook_model::{
    Error, ErrorKind, Remedy, Result, Spent,
    units::{dollars, quantity},
};
use driftbook_remote::{Policy, Price, ROUNDING};

fn known_usd(prices: &[&Price]) -> f64 {
    prices.iter().filter_map(|price| price.usd).fold(0.0, |sum, usd| sum + usd)
}

/// Many cheap parts need the same approval as one dear one.
pub(super) fn total(prices: &[&Price], policy: &Policy) -> Price {
    let (usd, is_known) = (known_usd(prices), prices.iter().all(|price| price.usd.is_some()));
    if is_known && usd == 0.0 {
        return Price::free("Free", "");
    }
    let bytes: u64 = prices.iter().filter_map(|price| price.bytes).sum();
    let most: f64 = prices.iter().map(|price| price.usd.unwrap_or(price.consent_usd)).sum();
    let needs_approval = !is_known || usd > policy.approve_above + ROUNDING;
    let advice = match (is_known, needs_approval) {
        (false, _) => "BigQuery cannot tell what a part of this reads, so it needs your approval. \
                       The jobs are capped at what you approve."
            .into(),
        (true, true) => {
            format!("Over {}, so it needs your approval.", dollars(policy.approve_above))
        }
        (true, false) => String::new(),
    };
    Price {
        bytes: is_known.then_some(bytes),
        usd: is_known.then_some(usd),
        needs_approval,
        consent_usd: ((most - ROUNDING) * 100.0).ceil() / 100.0,
        headline: match is_known {
            true => format!("{} · {}", quantity(bytes as f64, "B"), dollars(usd)),
            false => "Unknown cost".into(),
        },
        advice,
    }
}

/// What was agreed to, shared out so that the parts together cannot pass it.
pub(super) struct Allowance {
    /// What each part that takes any may spend beyond its estimate.
    spare: f64,
    /// Then the parts of unknown cost take all that is spare.
    has_unknown: bool,
}

impl Allowance {
    /// `consent` is the most that the user has agreed to pay for all of them together.
    pub fn agreed(
        prices: &[&Price],
        consent: Option<f64>,
        policy: &Policy,
        spent: Spent,
    ) -> Result<Self> {
        let (total, known) = (total(prices, policy), known_usd(prices));
        let refuse = |reason: &str| {
            let help = Remedy::Agree.of(format_args!("{:.2}", total.consent_usd));
            Err(Error::new(ErrorKind::Approval, format!("{}. {reason}", total.headline)).help(help))
        };
        if total.usd != Some(0.0) {
            policy.within_budget(spent, total.usd.or(consent).unwrap_or(known))?;
        }
        let most = match consent {
            Some(most) if !(most.is_finite() && most >= 0.0) => {
                return Err(Error::input(format!("{most} is not an amount of dollars")));
            }
            Some(most) if known > most + ROUNDING => {
                return refuse(&format!(
                    "That is more than the {} that you allowed.",
                    dollars(most)
                ));
            }
            None if total.needs_approval => return refuse(&total.advice),
            Some(most) => most,
            None => policy.approve_above,
        };
        let mut allowance = Self { spare: 0.0, has_unknown: total.usd.is_none() };
        let takers = prices.iter().filter(|price| allowance.takes_spare(price)).count();
        allowance.spare = (most - known).max(0.0) / takers.max(1) as f64;
        Ok(allowance)
    }

    fn takes_spare(&self, price: &Price) -> bool {
        price.usd.is_none_or(|usd| usd > 0.0 && !self.has_unknown)
    }

    /// The most that the part with this price may spend.
    pub fn share(&self, price: &Price) -> f64 {
        price.usd.unwrap_or(0.0) + if self.takes_spare(price) { self.spare } else { 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shares(usd: &[Option<f64>], consent: Option<f64>) -> Result<Vec<f64>, ErrorKind> {
        let price =
            |usd: &Option<f64>| Price { usd: *usd, consent_usd: 1.0, ..Price::free("", "") };
        let prices: Vec<_> = usd.iter().map(price).collect();
        let policy = Policy { daily_budget: Some(10.0), ..Policy::default() };
        let spent = Spent { today: 5.0, month: 5.0 };
        let allowance = Allowance::agreed(&Vec::from_iter(&prices), consent, &policy, spent);
        let allowance = allowance.map_err(|error| error.kind)?;
        Ok(prices.iter().map(|price| allowance.share(price)).collect())
    }

    #[test]
    fn the_shares_add_up_to_what_was_agreed_and_what_is_free_gets_none() {
        assert_eq!(shares(&[Some(0.25), Some(0.5), Some(0.0)], None), Ok(vec![0.375, 0.625, 0.0]));
        assert_eq!(shares(&[Some(1.0), None, None], Some(4.0)), Ok(vec![1.0, 1.5, 1.5]));
    }

    #[test]
    fn the_total_needs_the_approval_and_must_fit_the_budget() {
        assert_eq!(shares(&[Some(0.75), Some(0.75)], None), Err(ErrorKind::Approval));
        assert_eq!(shares(&[Some(0.75), Some(0.75)], Some(1.0)), Err(ErrorKind::Approval));
        assert_eq!(shares(&[None], None), Err(ErrorKind::Approval));
        assert_eq!(shares(&[Some(3.0), Some(3.0)], Some(100.0)), Err(ErrorKind::Budget));
    }
}
