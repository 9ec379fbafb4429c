use driftbook_model::{Error, Result};
use serde::{Deserialize, Serialize};

/// How large a change must be to count. Reaching a threshold counts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Thresholds {
    /// The least change of a benchmark's median that is a finding, in percent.
    pub min_effect: f64,
    /// The change of a benchmark's median that is critical, in percent.
    pub critical_effect: f64,
    /// The share of false discoveries that is tolerated, from 0 to 1.
    pub alpha: f64,
    /// The least change of a function's self share that is a finding, in points.
    pub function_delta: f64,
    /// The least self share of a new hotspot, in percent.
    pub new_hotspot: f64,
    pub critical_delta: f64,
    pub critical_hotspot: f64,
    /// The profiled runs are not comparable in size, so shares decide and absolute costs do not.
    pub by_share: bool,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            min_effect: 2.0,
            critical_effect: 20.0,
            alpha: 0.05,
            function_delta: 5.0,
            new_hotspot: 2.0,
            critical_delta: 20.0,
            critical_hotspot: 10.0,
            by_share: false,
        }
    }
}

impl Thresholds {
    pub fn checked(self) -> Result<Self> {
        for (name, value) in [
            ("min_effect", self.min_effect),
            ("critical_effect", self.critical_effect),
            ("function_delta", self.function_delta),
            ("new_hotspot", self.new_hotspot),
            ("critical_delta", self.critical_delta),
            ("critical_hotspot", self.critical_hotspot),
        ] {
            if !(value.is_finite() && value >= 0.0) {
                return Err(Error::input(format!("{name} must be zero or more, not {value}")));
            }
        }
        if !(self.alpha > 0.0 && self.alpha < 1.0) {
            return Err(Error::input(format!(
                "alpha must lie between 0 and 1, not {}",
                self.alpha
            )));
        }
        Ok(self)
    }
}

/// Removes the error of binary fractions, by which 8.2 − 3.2 would fall short of 5.
pub fn tidy(percent: f64) -> f64 {
    if percent.abs() < 1e6 { (percent * 1e9).round() / 1e9 } else { percent }
}

/// Whether a change of either sign is at least `threshold`. No change reaches any.
pub fn reaches(change: f64, threshold: f64) -> bool {
    tidy(change) != 0.0 && tidy(change).abs() >= threshold
}

/// The change from `before`, in percent of it. Infinite from zero.
pub(crate) fn percent(before: f64, after: f64) -> f64 {
    if before == after { 0.0 } else { tidy((after - before) / before.abs() * 100.0) }
}
