//! A module for each command, with its arguments and its output.

mod bisect;
mod cache;
mod ci;
mod compare;
mod doctor;
mod fetch;
mod fetch_profiles;
mod findings;
mod history;
mod import;
mod measure;
mod notebook;
mod quarantine;
mod query;
mod query_editing;
mod recipe;
mod review;
mod rule;
mod runs;
mod scan;
mod shell;
mod source;
mod spend;
mod sql;
mod sync;
mod tables;
mod trend;
mod undo;
mod workspace;

use std::path::PathBuf;

use clap::Subcommand;
use driftbook_workbench::{CiService, Error, Result, Workbench};

pub use shell::ForShell;

use crate::{Context, Exit};

#[derive(Subcommand)]
pub enum Command {
    /// Create a workspace, by default in the current folder
    Init {
        /// The workspace's folder. It is created if it does not exist
        folder: Option<PathBuf>,
        /// Also write a workflow that runs `driftbook ci` on this service
        #[arg(long, value_name = "SERVICE", value_parser = crate::values::CI_SERVICE)]
        ci: Option<CiService>,
    },
    /// Fill the workspace with simulated data and an investigation
    Demo,
    /// Open the desktop app
    Open,
    /// Store benchmark results, profiles and test reports
    Import(import::Import),
    /// List the imports, fetches and removals, newest first
    Imports,
    /// Undo a whole import, fetch or removal
    Undo(undo::Undo),
    /// Share the history through a folder, a git branch or a bucket
    #[command(subcommand)]
    History(history::History),
    /// List or remove stored runs
    Runs(runs::Runs),
    /// Show what changed between two files, folders, runs, labels, commits or git revisions
    Compare(compare::Compare),
    /// Build two git revisions, and benchmark them alternately until the result is clear
    Measure(Box<measure::Measure>),
    /// Run in CI: add a branch's results to the shared history, or check a pull request against that history
    Ci(Box<ci::Ci>),
    /// Find the commit that made a benchmark slower or a test fail. With a profiler, also find the function
    Bisect(Box<bisect::Bisect>),
    /// List and approve recipes: the build and benchmark commands saved in driftbook.toml
    #[command(subcommand)]
    Recipe(recipe::Recipes),
    /// Find what changed in the stored history of benchmarks, profiles and tests, and since when
    Scan(scan::Scan),
    /// List the series, or show one benchmark or test over time
    Trend(trend::ShowTrend),
    /// List the rules, or set thresholds, direction or muting for the names that match a pattern
    Rule(rule::SetRule),
    /// Check whether the slowdowns reported on a ClickHouse pull request are real
    Review(review::ReviewPr),
    /// List, show and triage events and their findings
    Findings(findings::Findings),
    /// Manage quarantined tests, whose failures do not count for --fail-on
    Quarantine(quarantine::Quarantine),
    /// List and add tables of your own, which SQL reads as tables.NAME
    Tables(tables::Tables),
    /// Write every view, table and cached query result to a folder, as Parquet files
    Export(tables::ExportFolder),
    /// Run a SQL query
    Sql(sql::Sql),
    /// List and run saved queries, or estimate their cost
    #[command(subcommand)]
    Query(query::Query),
    /// Add, test and sign in to services
    Source(source::Sources),
    /// Fetch results from GitHub, GitLab, Prow, Pyroscope or ZStack, or copy missing OpenShift CI data from BigQuery to the local mirror
    Fetch(Box<fetch::Fetch>),
    /// Repeat the requests saved with --remember, pull the shared history, and show what is new. Any cost is approved once, as a total
    Sync(sync::Sync),
    /// Show when each remembered request and the shared history were last synced. Works offline
    Status,
    /// List the OpenShift CI data in the local mirror
    Mirror,
    /// Show what your BigQuery jobs cost, and set budgets
    Spend(spend::Spend),
    /// List or remove cached query results, and show disk usage
    Cache(cache::Cache),
    /// Check the workspace, and rebuild a damaged store. Works offline
    Doctor(doctor::Doctor),
    /// Create, run and export investigations
    #[command(subcommand)]
    Notebook(notebook::Notebook),
}

impl Command {
    /// `init` makes a workspace where it is told to, and never settles for one further up.
    pub fn own_workspace(&self, given: Option<PathBuf>) -> Option<PathBuf> {
        match self {
            Self::Init { folder, .. } => folder
                .clone()
                .or(given)
                .or_else(Workbench::named_by_environment)
                .or(Some(".".into())),
            _ => given,
        }
    }

    pub fn run(self, context: &Context) -> Result<Exit> {
        let done = |()| Exit::Done;
        match self {
            Self::Init { ci, .. } => workspace::init(ci, context).map(done),
            Self::Demo => workspace::demo(context).map(done),
            Self::Open => workspace::open(context).map(done),
            Self::Import(import) => import.run(context),
            Self::Imports => undo::list(context).map(done),
            Self::Undo(undo) => undo.run(context).map(done),
            Self::History(history) => history.run(context),
            Self::Runs(runs) => runs.run(context).map(done),
            Self::Compare(compare) => compare.run(context),
            Self::Measure(measure) => measure.run(context),
            Self::Ci(ci) => ci.run(context),
            Self::Bisect(bisect) => bisect.run(context),
            Self::Recipe(recipes) => recipes.run(context).map(done),
            Self::Scan(scan) => scan.run(context),
            Self::Trend(trend) => trend.run(context).map(done),
            Self::Rule(rule) => rule.run(context).map(done),
            Self::Review(review) => review.run(context),
            Self::Findings(findings) => findings.run(context).map(done),
            Self::Quarantine(quarantine) => quarantine.run(context).map(done),
            Self::Tables(tables) => tables.run(context).map(done),
            Self::Export(export) => export.run(context).map(done),
            Self::Sql(sql) => sql.run(context),
            Self::Query(query) => query.run(context),
            Self::Source(sources) => sources.run(context).map(done),
            Self::Fetch(fetch) => fetch.run(context),
            Self::Sync(sync) => sync.run(context),
            Self::Status => sync::status(context).map(done),
            Self::Mirror => fetch::list_mirror(context).map(done),
            Self::Spend(spend) => spend.run(context).map(done),
            Self::Cache(cache) => cache.run(context).map(done),
            Self::Doctor(doctor) => doctor.run(context),
            Self::Notebook(notebook) => notebook.run(context),
        }
    }
}

fn standard_input() -> Result<String> {
    std::io::read_to_string(std::io::stdin())
        .map_err(|cause| Error::input(format!("cannot read standard input: {cause}")))
}
