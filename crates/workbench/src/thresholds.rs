//! Thresholds that are given for one operation.

use driftbook_analysis::{Rules, Thresholds};
use driftbook_model::Result;
use serde::{Deserialize, Serialize};

use crate::workspace::settings::Settings;

/// Takes the place of the workspace's thresholds, for one comparison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ThresholdOverrides {
    pub min_effect: Option<f64>,
    pub critical_effect: Option<f64>,
    pub alpha: Option<f64>,
    pub function_delta: Option<f64>,
    pub new_hotspot: Option<f64>,
    pub critical_delta: Option<f64>,
    pub critical_hotspot: Option<f64>,
}

impl ThresholdOverrides {
    /// What is given here also takes the place of what a rule sets.
    pub(crate) fn with_rules(
        self,
        Settings { thresholds, mut rules, .. }: Settings,
    ) -> Result<(Thresholds, Rules)> {
        for rule in rules.0.values_mut() {
            (rule.min_effect, rule.critical_effect) = (
                self.min_effect.or(rule.min_effect),
                self.critical_effect.or(rule.critical_effect),
            );
        }
        Ok((self.over(thresholds)?, rules))
    }

    pub(crate) fn over(self, usual: Thresholds) -> Result<Thresholds> {
        Thresholds {
            min_effect: self.min_effect.unwrap_or(usual.min_effect),
            critical_effect: self.critical_effect.unwrap_or(usual.critical_effect),
            alpha: self.alpha.unwrap_or(usual.alpha),
            function_delta: self.function_delta.unwrap_or(usual.function_delta),
            new_hotspot: self.new_hotspot.unwrap_or(usual.new_hotspot),
            critical_delta: self.critical_delta.unwrap_or(usual.critical_delta),
            critical_hotspot: self.critical_hotspot.unwrap_or(usual.critical_hotspot),
            ..usual
        }
        .checked()
    }
}
