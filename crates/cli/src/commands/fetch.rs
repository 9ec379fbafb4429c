use clap::Args;
use driftbook_workbench::{
    Change, FetchOptions, FetchOutcome, FetchPlan, FetchRequest, Fetched, Remembered, Result,
    mirror_table, openshift::Detail,
};

use super::{fetch_profiles::ProfileOptions, sync};
use crate::{
    Context, Exit, cost,
    gate::Gate,
    output::{Format, Output},
    values::{amount, key_and_value, word},
    verdicts,
};

#[derive(Args)]
pub struct Fetch {
    /// A BigQuery, GitHub, GitLab, Prow, Pyroscope or ZStack source
    source: String,
    #[command(flatten)]
    days: Days,
    /// Fetch the data that this saved query needs, instead of a range of days
    #[arg(long = "for", value_name = "QUERY", conflicts_with = "Days")]
    query: Option<String>,
    /// A parameter of that query
    #[arg(short, long = "param", value_name = "KEY=VALUE", value_parser = key_and_value, requires = "query")]
    parameters: Vec<(String, String)>,
    /// Agree to pay up to this many dollars, and no more
    #[arg(long, value_name = "USD", value_parser = amount)]
    max_cost: Option<f64>,
    /// Show what is missing and what it would cost, without fetching it
    #[arg(long)]
    dry_run: bool,
    /// Also save this request in driftbook.toml, so that `driftbook sync` repeats it
    #[arg(long, conflicts_with = "dry_run")]
    remember: bool,
    #[command(flatten, next_help_heading = "Profiling services")]
    profiles: ProfileOptions,
    #[command(flatten, next_help_heading = "GitHub, GitLab and Prow")]
    runs: RunOptions,
}

#[derive(Args)]
struct RunOptions {
    /// Only the GitHub workflow with this file name; may be repeated
    #[arg(long = "workflow", value_name = "FILE")]
    workflows: Vec<String>,
    /// Only runs of this branch
    #[arg(long)]
    branch: Option<String>,
    /// Only runs triggered by this event, such as push or schedule
    #[arg(long)]
    event: Option<String>,
    /// Only artifacts whose names match this pattern, such as 'junit-*'
    #[arg(long, value_name = "PATTERN")]
    artifact: Option<String>,
    /// Skip artifacts larger than this many megabytes [default: 200]
    #[arg(long, value_name = "MB")]
    max_megabytes: Option<u64>,
    /// Fetch at most this many runs, newest first [default: for Prow without --since, 200 of each job]
    #[arg(long, value_name = "RUNS")]
    limit: Option<usize>,
}

#[derive(Args)]
struct Days {
    /// The first day: a date, or days ago [default: -7d; for Pyroscope -1h; for GitHub 90 days before its newest run]
    #[arg(long, allow_hyphen_values = true, value_name = "DAY")]
    since: Option<String>,
    /// The last day. A day that has not ended is fetched again next time [default: -1d; for Pyroscope now]
    #[arg(long, allow_hyphen_values = true, value_name = "DAY")]
    until: Option<String>,
    /// Only these OpenShift releases. This lowers the cost
    #[arg(long = "release", value_delimiter = ',', value_name = "RELEASE")]
    releases: Vec<String>,
    /// Only this job; may be repeated. Required for Prow. On BigQuery it shrinks the download, but not the cost
    #[arg(long = "job", value_name = "JOB")]
    jobs: Vec<String>,
    /// Only this test; may be repeated. It shrinks the download from BigQuery, but not the cost
    #[arg(long = "test", value_name = "TEST")]
    tests: Vec<String>,
    /// How much to fetch: jobs (no tests), counts (daily totals), rows (each test result), messages (rows with failure messages) or all [default: rows]
    #[arg(long, value_parser = word::<Detail>)]
    detail: Option<Detail>,
    /// The BigQuery dataset: ci_analysis_us or ci_analysis_qe [default: ci_analysis_us]
    #[arg(long)]
    dataset: Option<String>,
}

impl Fetch {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let Context { workbench, work, out } = context;
        let mut options = FetchOptions::default();
        options.since = self.days.since;
        options.until = self.days.until;
        options.releases = self.days.releases;
        options.jobs = self.days.jobs;
        options.tests = self.days.tests;
        options.detail = self.days.detail;
        options.dataset = self.days.dataset;
        options.query = self.query;
        options.parameters = self.parameters;
        options.max_cost = self.max_cost;
        options.dry_run = self.dry_run;
        options.workflows = self.runs.workflows;
        options.branch = self.runs.branch;
        options.event = self.runs.event;
        options.artifact = self.runs.artifact;
        options.max_megabytes = self.runs.max_megabytes;
        options.limit = self.runs.limit;
        let gate: Gate = self.profiles.gate;
        self.profiles.add_to(&mut options);

        let request = self.remember.then(|| Remembered::Fetch {
            source: self.source.clone(),
            options: options.clone().into(),
        });
        let confirm = |plan: &FetchPlan| consent(plan, options.max_cost, out);
        let fetch = || match workbench.fetch_from(&self.source, &options, &confirm, work)? {
            FetchOutcome::Runs(report) => super::import::print(&report, out),
            FetchOutcome::Findings(answer) => {
                if out.format != Format::Json && !answer.findings.is_empty() {
                    verdicts::list(&answer.findings, out)?;
                }
                let open =
                    answer.findings.iter().filter(|own| own.finding.change == Change::Inconclusive);
                let gaps: Vec<_> = open.map(|own| own.finding.summary.clone()).collect();
                gate.on(&answer.findings, &gaps, out.outcome(&answer, &answer.summary))
            }
            FetchOutcome::Mirrored(fetched) => {
                out.outcome(&fetched, &fetched.summary).map(|()| Exit::Done)
            }
            FetchOutcome::Planned(plan) => show_plan(&plan, out).map(|()| Exit::Done),
        };
        sync::remembering(request, context, fetch)
    }
}

pub fn print_plan(
    request: &FetchRequest,
    Context { workbench, work, out }: &Context,
) -> Result<()> {
    show_plan(&workbench.plan_fetch(request, work)?, out)
}

fn show_plan(plan: &FetchPlan, out: &Output) -> Result<()> {
    out.outcome(plan, format!("{}{}", listed(plan), cost::sentence(&plan.price)))
}

fn consent(plan: &FetchPlan, max_cost: Option<f64>, out: &Output) -> Option<f64> {
    out.note(format!("{}{}", listed(plan), cost::sentence(&plan.price)));
    cost::consent(&plan.price, max_cost, out)
}

fn listed(plan: &FetchPlan) -> String {
    let parts = plan.parts.iter().map(|part| format!("Missing: {part}\n"));
    parts.chain(plan.warnings.iter().map(|warning| format!("warning: {warning}\n"))).collect()
}

pub fn confirmed(
    request: &FetchRequest,
    Context { workbench, work, out }: &Context,
) -> Result<Fetched> {
    workbench.fetch_confirming(request, &|plan| consent(plan, request.max_cost, out), work)
}

pub fn list_mirror(Context { workbench, work, out }: &Context) -> Result<()> {
    let held = workbench.mirrored(work)?;
    out.list(
        &held,
        &mirror_table(&held),
        "The mirror is empty. Try: driftbook fetch SOURCE --release 4.22 --dry-run",
    )
}
