use std::path::PathBuf;

use clap::{Args, Subcommand};
use driftbook_workbench::{Ask, Question, Result, query_name, table_of, units::dollars};
use serde_json::json;

use super::{query_editing as editing, sql::Options, sync};
use crate::{
    Context, Exit,
    output::{Format, words},
};

#[derive(Subcommand)]
pub enum Query {
    /// List the built-in queries and the workspace's own
    List {
        /// Only those with this in their name or title
        search: Option<String>,
    },
    /// Show a query's parameters and SQL
    Show {
        /// The path under queries/, without .sql
        name: String,
    },
    /// Show the final SQL, the checks and the price. It is free
    Cost(Named),
    /// Run a query, after asking if it is dear
    Run {
        #[command(flatten)]
        query: Named,
        /// Also have `driftbook sync` keep this answer ready
        #[arg(long, conflicts_with = "dry_run")]
        remember: bool,
    },
    /// Write a copy to queries/, with the given parameters as its defaults
    Copy {
        #[command(flatten)]
        query: Named,

        /// The name of the copy
        new_name: String,
    },
    /// Change a query's text in your editor. A built-in one gets a copy in queries/, which takes its place
    Edit {
        /// The path under queries/, without .sql
        name: String,
        /// Take the text from this file, or with - from standard input, and open no editor
        #[arg(long, value_name = "FILE")]
        from: Option<PathBuf>,
    },
    /// Rename one of the workspace's queries. The queries, investigations and syncs that use it follow
    Rename {
        /// The path under queries/, without .sql
        name: String,
        /// Its new name
        to: String,
    },
    /// Move one of the workspace's queries to the trash
    Rm {
        /// The path under queries/, without .sql
        name: String,
    },
    /// Bring back a query's text from before it was last removed or edited
    Restore {
        /// The name that it had
        name: String,
    },
    /// List what was asked, newest first
    History,
}

#[derive(Args)]
pub struct Named {
    /// The path under queries/, without .sql
    name: String,
    #[command(flatten)]
    options: Options,
}

impl Query {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let Context { workbench, work, out } = context;
        match self {
            Self::Cost(Named { name, options }) => {
                return options.cost(Question::Saved { name }, context);
            }
            Self::Run { query: Named { name, options }, remember } => {
                let request = remember.then(|| options.remembered(&name));
                let run = || options.run(Question::Saved { name }, context);
                return sync::remembering(request, context, run);
            }
            Self::Copy { query: Named { name, options }, new_name } => {
                return options.save(Question::Saved { name }, &new_name, context);
            }
            Self::List { search } => {
                let search = search.unwrap_or_default().to_lowercase();
                let mut all = workbench.queries(work)?;
                all.retain(|entry| {
                    format!("{} {}", entry.name, entry.query.title).to_lowercase().contains(&search)
                });
                all.iter()
                    .filter_map(|entry| entry.problem.as_ref())
                    .for_each(|problem| out.note(format!("warning: {problem}")));
                out.list(&all, &table_of(&all, "name engine title"), "No query matches.")?;
            }
            Self::Show { name } => {
                let query = workbench.describe(&Ask::new(Question::Saved { name }), work)?;
                // The SQL has those tables written into it.
                out.outcome(
                    &query,
                    driftbook_workbench::SavedQuery { with: Vec::new(), ..query.clone() }.to_text(),
                )?;
            }
            Self::Edit { name, from } => editing::edit(&name, from.as_deref(), context)?,
            Self::Rename { name, to } => {
                let (name, to) = (query_name(&name), workbench.rename_query(&name, &to, work)?);
                let summary = workbench.query_uses(&to, work)?.summary;
                out.outcome(&json!({ "name": to }), format!("Renamed {name} to {to}. {summary}"))?;
            }
            Self::Rm { name } => {
                let uses = workbench.remove_query(&name, work)?;
                let after =
                    if uses.is_built_in { "The built-in query is back." } else { &uses.summary };
                let removed = format!("Removed {}. {after}", uses.name);
                let undoing = format!("To undo that: driftbook query restore {}", uses.name);
                out.outcome(&uses, format!("{} {undoing}", removed.trim_end()))?;
            }
            Self::Restore { name } => {
                editing::print_written(&name, &workbench.restore_query(&name, work)?, out)?;
            }
            Self::History => {
                let history = workbench.history(work)?;
                let rows = history.iter().map(|past| {
                    let is_day = |written: &str| {
                        past.days.iter().any(|(name, _)| written.split(':').next() == Some(name))
                    };
                    let parameters: Vec<_> = (past.parameters.iter())
                        .filter(|(name, _)| !is_day(name))
                        .chain(&past.days)
                        .map(|(name, value)| format!("{name}={value}"))
                        .collect();
                    let query = past.name.clone().unwrap_or_else(|| {
                        past.sql
                            .split_whitespace()
                            .collect::<Vec<_>>()
                            .join(" ")
                            .chars()
                            .take(80)
                            .collect()
                    });
                    [
                        past.ran_at.to_minute(),
                        query,
                        parameters.join(" "),
                        past.on.clone().unwrap_or_default(),
                        past.rows.to_string(),
                        dollars(past.usd),
                    ]
                });
                let table = match out.format {
                    Format::Table => {
                        words(["time (UTC)", "query", "parameters", "on", "rows", "cost"], rows)
                    }
                    _ => table_of(&history, "ran_at name sql on parameters rows usd"),
                };
                out.list(&history, &table, "Nothing has been asked yet.")?;
            }
        }
        Ok(Exit::Done)
    }
}
