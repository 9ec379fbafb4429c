//! Settings for the subjects whose names fit a pattern.

use driftbook_model::{Error, Finding, Measure, Remedy, Result, Signal};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wildmatch::WildMatch;

use crate::Thresholds;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Better {
    Higher,
    Lower,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    /// A pattern too. Without it, the rule holds for every metric.
    pub metric: Option<String>,
    pub min_effect: Option<f64>,
    pub critical_effect: Option<f64>,
    pub better: Option<Better>,
    pub mute: Option<bool>,
}

/// By pattern, in which `*` is any text and `?` one character. Where several fit, the later one decides.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Rules(pub IndexMap<String, Rule>);

impl Rule {
    pub fn over(&self, usual: &Thresholds) -> Thresholds {
        Thresholds {
            min_effect: self.min_effect.unwrap_or(usual.min_effect),
            critical_effect: self.critical_effect.unwrap_or(usual.critical_effect),
            ..*usual
        }
    }

    /// A minimum above the usual critical effect is fine, but a rule's own critical effect must be reachable.
    pub fn check_over(&self, usual: &Thresholds) -> Result<()> {
        let least = self.over(usual).checked()?.min_effect;
        match self.critical_effect.filter(|critical| *critical < least) {
            Some(critical) => Err(Error::input(format!(
                "the critical effect of {critical}% is below the minimum effect of {least}%"
            ))
            .help(Remedy::OrderEffects)),
            None => Ok(()),
        }
    }

    pub(crate) fn higher_is_better(&self, by_file: Option<bool>) -> Option<bool> {
        self.better.map(|better| better == Better::Higher).or(by_file)
    }
}

impl Rules {
    pub fn check(&self) -> Result<()> {
        self.0.iter().try_for_each(|(pattern, rule)| {
            rule.over(&Thresholds::default())
                .checked()
                .map(drop)
                .map_err(|error| error.within(format!("[rules.{pattern:?}]")))
        })
    }

    fn merged(&self, names: &[&str], metric: &str) -> Rule {
        let fits = |(pattern, rule): &(&String, &Rule)| {
            let pattern = WildMatch::new(pattern);
            names.iter().any(|name| pattern.matches(name))
                && rule.metric.as_ref().is_none_or(|own| WildMatch::new(own).matches(metric))
        };
        self.0.iter().filter(fits).fold(Rule::default(), |earlier, (_, rule)| Rule {
            metric: None,
            min_effect: rule.min_effect.or(earlier.min_effect),
            critical_effect: rule.critical_effect.or(earlier.critical_effect),
            better: rule.better.or(earlier.better),
            mute: rule.mute.or(earlier.mute),
        })
    }

    /// A pattern may fit the name with its package or without, and as a finding shows it.
    pub fn of(&self, Measure { benchmark, metric, .. }: &Measure) -> Rule {
        self.merged(&[&benchmark.to_string(), &benchmark.name, benchmark.title()], metric)
    }

    /// For a subject of any signal.
    pub fn mutes(&self, finding: &Finding) -> bool {
        let [own_name, own_title] = [&finding.subject, &finding.title]
            .map(|name| name.rsplit(" › ").next().unwrap_or_default());
        let in_package = finding
            .subject
            .match_indices('.')
            .map(|(at, _)| &finding.subject[at + 1..])
            .filter(|_| finding.signal == Signal::Benchmark);
        let names: Vec<_> = [finding.subject.as_str(), &finding.title, own_name, own_title]
            .into_iter()
            .chain(in_package)
            .collect();
        self.merged(&names, &finding.metric).mute == Some(true)
    }
}
