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
    /// Make a workspace, in the current folder unless another is named
    Init {
        /// It is made if it is not there
        folder: Option<PathBuf>,
        /// Also write a workflow that runs `driftbook ci` on this service
        #[arg(long, value_name = "SERVICE", value_parser = crate::values::CI_SERVICE)]
        ci: Option<CiService>,
    },
    /// Fill the workspace with simulated data and an investigation
    Demo,
    /// Open the window
    Open,
    /// Store benchmark results, profiles and test reports
    Import(import::Import),
    /// List the imports, fetches and removals, newest first
    Imports,
    /// Take back an import, a fetch or a removal as a whole
    Undo(undo::Undo),
    /// Share the history through a folder, a git branch or a bucket
    #[command(subcommand)]
    History(history::History),
    /// List or remove what is stored
    Runs(runs::Runs),
    /// Say what changed between two files, folders, runs, labels, commits or git revisions
    Compare(compare::Compare),
    /// Build two git revisions, and run a benchmark on them in turn until the difference is settled
    Measure(Box<measure::Measure>),
    /// Do a CI job's whole part: add to the team's history on the main line, and judge a pull request by it
    Ci(Box<ci::Ci>),
    /// Find the commit, and with a profiler the function, that made a benchmark slower or a test fail
    Bisect(Box<bisect::Bisect>),
    /// List and approve the commands that driftbook.toml keeps for measuring
    #[command(subcommand)]
    Recipe(recipe::Recipes),
    /// Find what changed in the stored history of benchmarks, profiles and tests, and since when
    Scan(scan::Scan),
    /// List the series, or show one benchmark or test over time
    Trend(trend::ShowTrend),
    /// Set the thresholds, the direction or muting for the names that fit a pattern; or list the rules
    Rule(rule::SetRule),
    /// Judge a ClickHouse pull request: is the slowdown real?
    Review(review::ReviewPr),
    /// List, show and triage events and their findings: the inbox
    Findings(findings::Findings),
    /// Keep the list of tests that fail no gate
    Quarantine(quarantine::Quarantine),
    /// List and add tables of your own, which SQL reads as tables.NAME
    Tables(tables::Tables),
    /// Write every view, table and cached answer to a folder, as Parquet files
    Export(tables::ExportFolder),
    /// Run one query
    Sql(sql::Sql),
    /// List, price and run saved queries
    #[command(subcommand)]
    Query(query::Query),
    /// Add, test and sign in to services
    Source(source::Sources),
    /// Copy OpenShift CI data into the mirror, paying only for what it lacks; or fetch from GitHub, GitLab, Prow, Pyroscope or ZStack
    Fetch(Box<fetch::Fetch>),
    /// Repeat what was remembered and pull the team's history, under one price, and say what is new
    Sync(sync::Sync),
    /// Say how old each synced thing is. It sends nothing
    Status,
    /// List what the mirror holds
    Mirror,
    /// Show the ledger, and set budgets
    Spend(spend::Spend),
    /// List or remove cached answers, and show what takes the space
    Cache(cache::Cache),
    /// Check the workspace, and rebuild a damaged store. It sends nothing
    Doctor(doctor::Doctor),
    /// Make, run and export investigations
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
