use clap::Args;
use driftbook_workbench::{
    Ask, Error, FetchPlan, FetchRequest, Fetched, HarvestRequest, Question, Result, SourceKind,
    Wanted, WantedDays, mirror_table,
    openshift::{DATASETS, Detail},
};

use super::fetch_profiles::ProfileOptions;
use crate::{
    Context, Exit, cost,
    values::{amount, key_and_value, word},
};

#[derive(Args)]
pub struct Fetch {
    /// A BigQuery, GitHub, Prow, Pyroscope or ZStack source
    source: String,
    #[command(flatten)]
    days: Days,
    /// Fetch what this saved query needs, in place of chosen days
    #[arg(long = "for", value_name = "QUERY", conflicts_with = "Days")]
    query: Option<String>,
    /// A parameter of that query
    #[arg(short, long = "param", value_name = "KEY=VALUE", value_parser = key_and_value, requires = "query")]
    parameters: Vec<(String, String)>,
    /// Agree to pay up to this many dollars, and no more
    #[arg(long, value_name = "USD", value_parser = amount)]
    max_cost: Option<f64>,
    /// Show what is missing and its price, and fetch nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten, next_help_heading = "Profiling services")]
    profiles: ProfileOptions,
    #[command(flatten, next_help_heading = "GitHub and Prow")]
    runs: RunOptions,
}

#[derive(Args)]
struct RunOptions {
    /// Only this workflow, by its file's name; may be repeated
    #[arg(long = "workflow", value_name = "FILE")]
    workflows: Vec<String>,
    /// Only workflow runs of this branch
    #[arg(long)]
    branch: Option<String>,
    /// Only workflow runs for this event, such as push or schedule
    #[arg(long)]
    event: Option<String>,
    /// Only artifacts whose names fit, as in 'junit-*'
    #[arg(long, value_name = "PATTERN")]
    artifact: Option<String>,
    /// Leave larger artifacts [default: 200]
    #[arg(long, value_name = "MB")]
    max_megabytes: Option<u64>,
    /// Only so many of the newest runs [default: for Prow without --since, 200 of each job]
    #[arg(long, value_name = "RUNS")]
    limit: Option<usize>,
}

#[derive(Args)]
struct Days {
    /// The first day: a date, or days ago [default: -7d; for Pyroscope -1h; for GitHub 90 days before its newest run]
    #[arg(long, allow_hyphen_values = true, value_name = "DAY")]
    since: Option<String>,
    /// The last day. One that is not over is fetched again next time [default: -1d; for Pyroscope now]
    #[arg(long, allow_hyphen_values = true, value_name = "DAY")]
    until: Option<String>,
    /// Only these releases, which costs less
    #[arg(long = "release", value_delimiter = ',', value_name = "RELEASE")]
    releases: Vec<String>,
    /// Only this job; may be repeated. Prow needs one. On BigQuery it downloads less, and costs the same
    #[arg(long = "job", value_name = "JOB")]
    jobs: Vec<String>,
    /// Only this test; likewise
    #[arg(long = "test", value_name = "TEST")]
    tests: Vec<String>,
    /// jobs (no tests), counts (by day, reduced in BigQuery), rows, messages (rows with failure_message) or all
    #[arg(long, default_value = "rows", value_parser = word::<Detail>)]
    detail: Detail,
    /// ci_analysis_us or ci_analysis_qe
    #[arg(long, default_value = DATASETS[0])]
    dataset: String,
}

impl Fetch {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let Days { since, until, releases, jobs, tests, detail, dataset } = self.days;
        let kind = context.workbench.source_kind(&self.source)?;
        match kind {
            SourceKind::Pyroscope | SourceKind::ZStack | SourceKind::GitHub | SourceKind::Prow
                if self.dry_run =>
            {
                return Err(Error::input(format!(
                    "a {kind} source costs nothing, so it has no dry run"
                )));
            }
            SourceKind::Pyroscope => {
                return self.profiles.pyroscope(self.source, [since, until], context);
            }
            SourceKind::ZStack => return self.profiles.zstack(&self.source, context),
            SourceKind::GitHub | SourceKind::Prow => {
                let RunOptions { workflows, branch, event, artifact, max_megabytes, limit } =
                    self.runs;
                let request = HarvestRequest {
                    source: self.source,
                    since,
                    until,
                    jobs: [jobs, workflows].concat(),
                    branch,
                    event,
                    artifact,
                    limit,
                    max_megabytes,
                };
                return super::import::print(
                    &context.workbench.fetch_runs(&request, &context.work)?,
                    &context.out,
                );
            }
            _ => (),
        }
        let (since, until) = (since.unwrap_or("-7d".into()), until.unwrap_or("-1d".into()));
        let wanted = match self.query {
            Some(name) => Wanted::Query {
                ask: Ask { parameters: self.parameters, ..Ask::new(Question::Saved { name }) },
            },
            None => {
                Wanted::Days(WantedDays { dataset, since, until, releases, jobs, tests, detail })
            }
        };
        let request = FetchRequest { source: self.source, wanted, max_cost: self.max_cost };
        if self.dry_run {
            return print_plan(&request, context).map(|()| Exit::Done);
        }
        let fetched = confirmed(&request, context)?;
        context.out.outcome(&fetched, &fetched.summary).map(|()| Exit::Done)
    }
}

pub fn print_plan(
    request: &FetchRequest,
    Context { workbench, work, out }: &Context,
) -> Result<()> {
    let plan = workbench.plan_fetch(request, work)?;
    out.outcome(&plan, format!("{}{}", listed(&plan), cost::sentence(&plan.price)))
}

fn listed(plan: &FetchPlan) -> String {
    let parts = plan.parts.iter().map(|part| format!("Missing: {part}\n"));
    parts.chain(plan.warnings.iter().map(|warning| format!("warning: {warning}\n"))).collect()
}

pub fn confirmed(
    request: &FetchRequest,
    Context { workbench, work, out }: &Context,
) -> Result<Fetched> {
    let confirm = |plan: &FetchPlan| {
        out.note(format!("{}{}", listed(plan), plan.price.headline));
        cost::consent(&plan.price, request.max_cost, out)
    };
    workbench.fetch_confirming(request, &confirm, work)
}

pub fn list_mirror(Context { workbench, work, out }: &Context) -> Result<()> {
    let held = workbench.mirrored(work)?;
    out.list(
        &held,
        &mirror_table(&held),
        "The mirror is empty. Try: driftbook fetch SOURCE --release 4.22 --dry-run",
    )
}
