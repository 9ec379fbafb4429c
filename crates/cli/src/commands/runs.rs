use clap::{Args, Subcommand};
use driftbook_workbench::{Commit, Excerpt, Result, RunInfo, Selection, runs_table, units::count};

use crate::{
    Context,
    output::{Format, words},
};

#[derive(Args)]
pub struct Runs {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// List the runs, newest first (the default)
    List,
    /// Print an HTML page that shows an imported flame graph as an image, without running its scripts
    Picture {
        /// The id of the flame graph's run
        run: String,
    },
    /// Remove runs. `driftbook undo` brings them back
    Rm {
        /// Run ids, labels, commits, or git revisions and ranges
        #[arg(required = true)]
        runs: Vec<String>,
    },
}

impl Runs {
    pub fn run(self, Context { workbench, work, out }: &Context) -> Result<()> {
        match self.action.unwrap_or(Action::List) {
            Action::List => {
                let runs = workbench.runs(work)?;
                let table = if out.format == Format::Table {
                    short_table(&runs)
                } else {
                    runs_table(&runs)
                };
                out.list(
                    &runs,
                    &table,
                    "No runs yet. Try: driftbook import PATH, or driftbook demo",
                )
            }
            Action::Picture { run } => out.line(format!(
                "<!doctype html>\n<img alt=\"Flame graph\" src=\"{}\">",
                workbench.picture(&run, work)?
            )),
            Action::Rm { runs } => {
                let selections: Vec<_> = runs.into_iter().map(Selection::Named).collect();
                let removed = workbench.remove_runs(&selections, work)?;
                out.outcome(
                    &removed,
                    format!(
                        "Removed {} and {}. `driftbook undo` brings them back.",
                        count(removed.runs, "run"),
                        count(removed.findings, "finding")
                    ),
                )
            }
        }
    }
}

pub fn short_table(runs: &[RunInfo]) -> Excerpt {
    let row = |run: &RunInfo| {
        [
            run.run_id.to_string(),
            run.time().to_minute(),
            run.format.clone(),
            run.holds(),
            run.label.clone().unwrap_or_default(),
            run.commit.as_ref().map(Commit::headline).unwrap_or_default(),
            run.source.clone(),
        ]
    };
    words(
        ["run", "time (UTC)", "format", "holds", "label", "commit", "source"],
        runs.iter().map(row),
    )
}
