//! The options that say what counts as a finding.

use clap::Args;
use driftbook_workbench::ThresholdOverrides;

use crate::values::percent;

#[derive(Args)]
pub struct Thresholds {
    /// The least change of a benchmark that is a finding
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    min_effect: Option<f64>,
    /// The change of a benchmark that is critical
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    critical_effect: Option<f64>,
    /// The share of false discoveries that is tolerated
    #[arg(long, value_name = "FRACTION")]
    alpha: Option<f64>,
    /// The least change of a function's self share that is a finding
    #[arg(long, value_name = "POINTS")]
    function_delta: Option<f64>,
    /// The least self share of a new hotspot
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    new_hotspot: Option<f64>,
    /// The change of self share that is critical
    #[arg(long, value_name = "POINTS")]
    critical_delta: Option<f64>,
    /// The self share of a new hotspot that is critical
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
