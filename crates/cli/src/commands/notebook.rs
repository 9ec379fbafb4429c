use std::path::PathBuf;

use clap::Subcommand;
use driftbook_workbench::{Error, Result, table_of};
use serde_json::json;

use crate::{Context, Exit, output::Output};

#[derive(Subcommand)]
pub enum Notebook {
    /// Start an investigation
    New {
        title: Option<String>,
        /// Start from this finding; may be repeated
        #[arg(long = "finding", value_name = "ID")]
        findings: Vec<String>,
    },
    /// List the workspace's investigations
    List,
    /// Run every cell, and print the report
    Run {
        /// A path, or the name of one of the workspace's investigations
        file: String,
    },
    /// Run every cell, and write the report or the tables
    Export {
        /// A path, or the name of one of the workspace's investigations
        file: String,
        /// A .md file, or a folder that gets a CELL.csv for each named cell
        #[arg(long, value_name = "OUT")]
        to: PathBuf,
    },
}

impl Notebook {
    pub fn run(self, Context { workbench, work, out }: &Context) -> Result<Exit> {
        match self {
            Self::New { title, findings } => {
                let made = workbench.new_investigation(&title, &findings, work)?;
                out.outcome(
                    &json!({ "name": made.name, "path": made.path }),
                    made.path.to_string_lossy(),
                )?;
            }
            Self::List => {
                let all = workbench.investigations(work)?;
                out.list(
                    &all,
                    &table_of(&all, "name title modified"),
                    "No investigations yet. Try: driftbook notebook new TITLE",
                )?;
            }
            Self::Run { file } => {
                let (report, failures) =
                    workbench.report(&workbench.find_investigation(&file, work)?, work)?;
                out.outcome(&json!({ "report": report, "failures": failures }), &report)?;
                return Ok(after(&failures, out));
            }
            Self::Export { file, to } => {
                let exported = workbench.export_investigation(
                    &workbench.find_investigation(&file, work)?,
                    &to,
                    work,
                )?;
                let paths: Vec<_> =
                    exported.files.iter().map(|path| path.to_string_lossy()).collect();
                out.outcome(&exported, paths.join("\n"))?;
                return Ok(after(&exported.failures, out));
            }
        }
        Ok(Exit::Done)
    }
}

fn after(failures: &[Error], out: &Output) -> Exit {
    failures.iter().for_each(|failure| out.error(failure));
    failures.first().map_or(Exit::Done, Exit::of)
}
