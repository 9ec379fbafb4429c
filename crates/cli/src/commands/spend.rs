use clap::Args;
use driftbook_workbench::{
    Charge, Period, Result, charges_table,
    units::{dollars, quantity},
};

use crate::{
    Context,
    output::{Format, words},
    values::amount,
};

/// The terminal lists this many jobs. The other formats list all.
const MAX_LISTED: usize = 20;

#[derive(Args)]
pub struct Spend {
    /// Set your daily budget (UTC) in dollars, shared by all your workspaces. `none` removes it
    #[arg(long, value_name = "USD", value_parser = budget)]
    daily_budget: Option<Budget>,
    /// Set your monthly budget (UTC) in dollars, shared by all your workspaces. `none` removes it
    #[arg(long, value_name = "USD", value_parser = budget)]
    monthly_budget: Option<Budget>,
}

#[derive(Clone)]
struct Budget(Option<f64>);

fn budget(text: &str) -> Result<Budget, &'static str> {
    Ok(Budget(if text == "none" { None } else { Some(amount(text)?) }))
}

impl Spend {
    pub fn run(self, Context { workbench, work, out }: &Context) -> Result<()> {
        let is_set = self.daily_budget.is_some() || self.monthly_budget.is_some();
        for (period, budget) in
            [(Period::Daily, self.daily_budget), (Period::Monthly, self.monthly_budget)]
        {
            budget.map_or(Ok(()), |Budget(usd)| workbench.set_budget(&period, &usd, work))?;
        }
        if is_set {
            out.note("Budgets are your own settings: this holds for all your workspaces together.");
        }
        let spending = workbench.spending(work)?;
        match out.format {
            Format::Json => return out.json(&spending),
            Format::Table => (),
            _ => return out.table(&charges_table(&spending.charges)),
        }
        let size = |bytes: Option<u64>, otherwise: &str| {
            bytes.map_or(otherwise.into(), |bytes| quantity(bytes as f64, "B"))
        };
        let row = |charge: &Charge| {
            let (estimated, billed) = (
                size(charge.estimated_bytes, "unknown"),
                size(charge.billed_bytes, "not yet known"),
            );
            [
                charge.started_at.to_minute(),
                charge.source.clone(),
                charge.query.clone(),
                estimated,
                billed,
                dollars(charge.usd),
            ]
        };
        if !spending.charges.is_empty() {
            out.table(&words(
                ["time (UTC)", "source", "query", "estimated", "billed", "cost"],
                spending.charges.iter().take(MAX_LISTED).map(row),
            ))?;
            let older = spending.charges.len().saturating_sub(MAX_LISTED);
            out.line(if older > 0 {
                format!("And {older} older; --format csv lists all.")
            } else {
                String::new()
            })?;
        }
        let of = |budget: Option<f64>| {
            budget.map_or(", no budget".into(), |budget| format!(" of {}", dollars(budget)))
        };
        let elsewhere = |usd: f64| match usd > 0.0 {
            true => format!(" (and {} in your other workspaces)", dollars(usd)),
            false => String::new(),
        };
        out.line(format!(
            "Today: {}{}{}\nThis month: {}{}{}\nSaved by the cache this month: {}, {}",
            dollars(spending.spent.today),
            of(spending.policy.daily_budget),
            elsewhere(spending.policy.spent_elsewhere.today),
            dollars(spending.spent.month),
            of(spending.policy.monthly_budget),
            elsewhere(spending.policy.spent_elsewhere.month),
            size(Some(spending.saved_bytes), ""),
            dollars(spending.saved_usd),
        ))
    }
}
