//! A price in the terminal, and the question that follows it.

use std::sync::{Mutex, PoisonError};

use driftbook_workbench::{
    Level, Preview, Price, Work,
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

type Values = Vec<(String, String)>;

/// The SQL that this command has shown, each with its values in order of their names.
static SHOWN: Mutex<Vec<(String, Values)>> = Mutex::new(Vec::new());

/// Gives the SQL and its values as text, less what has been shown already: a prompt shows a query before it is sent,
/// and a fetch sends the same SQL for each day.
fn not_yet_shown(sql: &str, values: &[(String, String)]) -> String {
    let mut shown = SHOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let mut own = (sql.to_owned(), values.to_vec());
    own.1.sort();
    if shown.contains(&own) {
        return String::new();
    }
    let values = values.iter().map(|(name, value)| format!("@{name} = {value:?}"));
    let text = if shown.last().is_some_and(|(last, _)| last == sql) {
        format!("-- Again, with {}", values.collect::<Vec<_>>().join(", "))
    } else {
        let lines: String = values.map(|value| format!("\n-- {value}")).collect();
        format!("{}{lines}\n", sql.trim_end())
    };
    shown.push(own);
    text
}

pub fn final_sql(preview: &Preview) -> String {
    not_yet_shown(&preview.sql, &preview.parameters)
}

/// Whichever command spends money prints the SQL first, on standard error.
pub fn printing_paid_sql(work: Work, out: &Output) -> Work {
    let out = Mutex::new(out.clone());
    work.on_payment(move |sql, bindings| {
        let values: Values =
            bindings.iter().map(|(name, value)| (name.clone(), value.to_string())).collect();
        // Jobs that start side by side print in the order in which they are recorded.
        let out = out.lock().unwrap_or_else(PoisonError::into_inner);
        let text = not_yet_shown(sql, &values);
        if !text.is_empty() {
            out.note(text);
        }
    })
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
            "{} Fetching the rest is {}: add --fetch-missing. {}",
            offer.sentence, price.headline, price.advice
        )
        .trim_end()
        .into(),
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
