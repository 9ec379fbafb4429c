//! The options that say what counts as a finding.

use clap::Args;
use driftbook_workbench::ThresholdOverrides;

use crate::values::percent;

#[derive(Args)]
pub struct Thresholds {
    /// The smallest change in a benchmark that is reported
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    min_effect: Option<f64>,
    /// The smallest change in a benchmark that counts as critical
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    critical_effect: Option<f64>,
    /// The false discovery rate to accept, such as 0.05
    #[arg(long, value_name = "FRACTION")]
    alpha: Option<f64>,
    /// The smallest change in a function's self share (its part of a profile, without callees) that is reported, in percentage points
    #[arg(long, value_name = "POINTS")]
    function_delta: Option<f64>,
    /// The smallest self share at which a new function is reported as a hotspot
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    new_hotspot: Option<f64>,
    /// The smallest change in a function's self share that counts as critical, in percentage points
    #[arg(long, value_name = "POINTS")]
    critical_delta: Option<f64>,
    /// The smallest self share at which a new hotspot counts as critical
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    critical_hotspot: Option<f64>,
}

impl From<Thresholds> for ThresholdOverrides {
    fn from(given: Thresholds) -> Self {
        let Thresholds {
            min_effect,
            critical_effect,
            alpha,
            function_delta,
            new_hotspot,
            critical_delta,
            critical_hotspot,
        } = given;
        Self {
            min_effect,
            critical_effect,
            alpha,
            function_delta,
            new_hotspot,
            critical_delta,
            critical_hotspot,
        }
    }
}
