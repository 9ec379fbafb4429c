//! A price in the terminal, and the question that follows it.

use driftbook_workbench::{
    Level, Preview, Price,
    units::{count, dollars},
};

use crate::output::Output;

pub fn print_remarks(preview: &Preview, out: &Output) {
    for remark in &preview.remarks {
        let level = match remark.level {
            Level::Refuse => "refused",
            Level::Warn => "warning",
            Level::Advise => "advice",
        };
        out.remark(
            level,
            &remark.message,
            Some(preview.sql.as_str()).zip(remark.position),
            Some(&remark.fix),
        );
    }
}

pub fn final_sql(preview: &Preview) -> String {
    let values = preview.parameters.iter().map(|(name, value)| format!("\n-- @{name} = {value:?}"));
    format!("{}{}\n", preview.sql.trim_end(), values.collect::<String>())
}

pub fn sentence(price: &Price) -> String {
    format!("{}. {}", price.headline, price.advice).trim_end().into()
}

/// The cheaper ways to an answer.
pub fn offers(preview: &Preview) -> Vec<String> {
    let narrower = preview.narrower.as_ref().map(|narrower| {
        let how = narrower.parameter.as_ref().map_or(format!("from {}", narrower.since), |name| {
            format!("-p {name}={}", narrower.since)
        });
        format!(
            "The last {} ({how}) would be {}.",
            count(narrower.days as usize, "day"),
            narrower.price.headline
        )
    });
    let mirror = preview.mirror.as_ref().map(|offer| match &offer.price {
        None => format!("{} It is free with --on local.", offer.sentence),
        Some(price) => format!(
            "{} Fetching the rest is {}: add --fetch-missing.",
            offer.sentence, price.headline
        ),
    });
    narrower.into_iter().chain(mirror).collect()
}

/// What the person at the terminal agrees to, where the price needs a yes that `--max-cost` has not answered.
pub fn consent(price: &Price, max_cost: Option<f64>, out: &Output) -> Option<f64> {
    let most = if price.usd.is_some() { "" } else { "at most " };
    let question = format!("Run for {most}{}?", dollars(price.consent_usd));
    (price.needs_approval && max_cost.is_none() && out.agrees(&question))
        .then_some(price.consent_usd)
}
