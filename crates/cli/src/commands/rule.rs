use clap::Args;
use driftbook_workbench::{Better, Error, Result, Rule, table_of};
use serde_json::json;

use crate::{
    Context,
    output::Format,
    values::{percent, word},
};

#[derive(Args)]
pub struct SetRule {
    /// The names that the rule applies to: * matches any text and ? one character. Omit it to list the rules
    pattern: Option<String>,
    /// Apply the rule only to metrics that match this pattern
    #[arg(long, value_name = "PATTERN", requires = "pattern")]
    metric: Option<String>,
    /// The smallest change in a benchmark that is reported
    #[arg(long, value_name = "PERCENT", value_parser = percent, requires = "pattern")]
    min_effect: Option<f64>,
    /// The smallest change in a benchmark that counts as critical
    #[arg(long, value_name = "PERCENT", value_parser = percent, requires = "pattern")]
    critical_effect: Option<f64>,
    /// Which direction is an improvement: higher or lower
    #[arg(long, value_parser = word::<Better>, requires = "pattern")]
    better: Option<Better>,
    /// Report no findings for these names. --mute=false makes an exception to an earlier rule
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", requires = "pattern")]
    mute: Option<bool>,
    /// The benchmark's previous name, so that it keeps its history after a rename
    #[arg(long, value_name = "NAME", requires = "pattern", conflicts_with_all = ["metric", "min_effect", "critical_effect", "better", "mute"])]
    was: Option<String>,
    /// Remove the pattern's rule
    #[arg(long, requires = "pattern", conflicts_with_all = ["metric", "min_effect", "critical_effect", "better", "mute"])]
    remove: bool,
}

impl SetRule {
    pub fn run(self, Context { workbench, work, out }: &Context) -> Result<()> {
        if let Some((new, old)) = self.pattern.as_deref().zip(self.was.as_deref()) {
            workbench.set_renamed(old, Some(new).filter(|_| !self.remove), work)?;
            let words = if self.remove { "no longer" } else { "now" };
            return out.outcome(
                &json!({ "name": new, "was": old }),
                format!("{new} {words} continues the history of {old}."),
            );
        }
        if let Some(pattern) = &self.pattern {
            let old = workbench
                .rules(work)?
                .into_iter()
                .find(|(own, _)| own == pattern)
                .map(|(_, rule)| rule);
            if self.remove && old.is_none() {
                return Err(Error::input(format!("there is no rule for {pattern}"))
                    .help("`driftbook rule` lists them"));
            }
            let old = old.filter(|_| !self.remove).unwrap_or_default();
            let rule = Rule {
                metric: self.metric.or(old.metric),
                min_effect: self.min_effect.or(old.min_effect),
                critical_effect: self.critical_effect.or(old.critical_effect),
                better: self.better.or(old.better),
                mute: self.mute.or(old.mute),
            };
            workbench.set_rule(pattern, &rule, work)?;
            out.note("The next scan or comparison will use it.");
        }
        let record = |(pattern, Rule { metric, min_effect, critical_effect, better, mute })| json!({ "pattern": pattern, "metric": metric, "min_effect": min_effect, "critical_effect": critical_effect, "better": better, "mute": mute });
        let rules: Vec<_> = workbench.rules(work)?.into_iter().map(record).collect();
        let mut table = table_of(&rules, "pattern metric min_effect critical_effect better mute");
        if out.format != Format::Csv {
            for cell in table.rows.iter_mut().flatten() {
                cell.get_or_insert_default();
            }
        }
        out.list(&rules, &table, "There are no rules.")
    }
}
