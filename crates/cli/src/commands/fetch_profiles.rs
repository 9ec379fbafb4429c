//! The options of `fetch` for a profiling service.

use clap::Args;
use driftbook_workbench::FetchOptions;

use crate::{gate::Gate, thresholds::Thresholds};

#[derive(Args)]
pub struct ProfileOptions {
    /// Pyroscope: which profiles to merge, such as {service_name="shop"}. Set the time range with --since and --until, such as --since -2h
    #[arg(long)]
    selector: Option<String>,
    /// Pyroscope's profile type id, or ZStack's cpu, heap or goroutine [default: CPU]
    #[arg(long, value_name = "TYPE")]
    profile_type: Option<String>,
    /// Pyroscope: a name for the run, to use in `driftbook compare`
    #[arg(long)]
    label: Option<String>,
    /// Pyroscope: the commit that was running
    #[arg(long)]
    commit: Option<String>,
    /// ZStack: call CheckRegression, and store its report as findings
    #[arg(long, num_args = 2, value_names = ["BASELINE", "COMPARE"], group = "zstack")]
    check: Option<Vec<String>>,
    /// ZStack: store a baseline's top functions
    #[arg(long, value_name = "ID", group = "zstack")]
    baseline: Option<String>,
    /// ZStack: store a session's top functions
    #[arg(long, value_name = "SESSION", group = "zstack")]
    top: Option<String>,
    /// ZStack: store a function's self share across baselines
    #[arg(long, value_name = "FUNCTION", group = "zstack")]
    trend: Option<String>,
    #[command(flatten)]
    pub gate: Gate,
    #[command(flatten)]
    thresholds: Thresholds,
}

impl ProfileOptions {
    pub fn add_to(self, options: &mut FetchOptions) {
        options.selector = self.selector;
        options.profile_type = self.profile_type;
        options.label = self.label;
        options.commit = self.commit;
        options.baseline = self.baseline;
        options.top = self.top;
        options.trend = self.trend;
        options.fail_on = self.gate.fail_on;
        options.check = self.check.and_then(|sides| sides.try_into().ok());
        options.thresholds = self.thresholds.into();
    }
}
