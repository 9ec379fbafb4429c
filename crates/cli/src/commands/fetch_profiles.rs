//! What `fetch` does with a profiling service.

use clap::Args;
use driftbook_workbench::{Error, MergeRequest, Result, Severity, ZStackRequest};

use super::import;
use crate::{Context, Exit, output::Format, thresholds::Thresholds, values, verdicts};

#[derive(Args)]
pub struct ProfileOptions {
    /// Pyroscope: which profiles to merge, as {service_name="shop"}. --since and --until take times, or -2h
    #[arg(long)]
    selector: Option<String>,
    /// Pyroscope's profile type id, or ZStack's cpu, heap or goroutine [default: CPU]
    #[arg(long, value_name = "TYPE")]
    profile_type: Option<String>,
    /// Pyroscope: a name by which to compare the run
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
    /// ZStack: exit with 1 if the check finds a regression this severe
    #[arg(long, value_name = "SEVERITY", value_parser = values::FAIL_ON)]
    fail_on: Option<Severity>,
    #[command(flatten)]
    thresholds: Thresholds,
}

impl ProfileOptions {
    pub fn pyroscope(
        self,
        source: String,
        [since, until]: [Option<String>; 2],
        Context { workbench, work, out }: &Context,
    ) -> Result<Exit> {
        let Self { selector, profile_type, label, commit, .. } = self;
        let selector = selector.ok_or_else(|| {
            Error::input("say which profiles to merge")
                .help("as in --selector '{service_name=\"shop\"}'")
        })?;
        let (since, until) = (since.unwrap_or("-1h".into()), until.unwrap_or("now".into()));
        import::print(
            &workbench.fetch_merged(
                &MergeRequest { source, selector, profile_type, since, until, label, commit },
                work,
            )?,
            out,
        )
    }

    pub fn zstack(self, source: &str, Context { workbench, work, out }: &Context) -> Result<Exit> {
        let request = match (self.check.as_deref(), self.baseline, self.top, self.trend) {
            (Some([baseline, compare]), ..) => ZStackRequest::Check {
                baseline: baseline.clone(),
                compare: compare.clone(),
                thresholds: self.thresholds.into(),
            },
            (_, Some(id), ..) => ZStackRequest::Baseline { id },
            (_, _, Some(session), _) => ZStackRequest::Top { session },
            (.., Some(function)) => ZStackRequest::Trend {
                function,
                profile_type: self.profile_type.unwrap_or("cpu".into()),
            },
            _ => {
                return Err(Error::input("say what to fetch")
                    .help("give --check, --baseline, --top or --trend"));
            }
        };
        let answer = workbench.fetch_zstack(source, &request, work)?;
        if out.format != Format::Json && !answer.findings.is_empty() {
            verdicts::list(&answer.findings, out)?;
        }
        verdicts::gated(&answer.findings, self.fail_on, out.outcome(&answer, &answer.summary))
    }
}
