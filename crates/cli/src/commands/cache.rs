use clap::{Args, Subcommand};
use driftbook_workbench::{
    Cached, Result, cache_table,
    units::{count, dollars, quantity},
};

use crate::{
    Context,
    output::{Format, words},
};

#[derive(Args)]
pub struct Cache {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// List the cached answers, newest first. Each is a table for local SQL (the default)
    List,
    /// Remove answers. Asking again is then billed again
    Rm {
        #[arg(required = true)]
        names: Vec<String>,
    },
}

impl Cache {
    pub fn run(self, Context { workbench, work, out }: &Context) -> Result<()> {
        match self.action.unwrap_or(Action::List) {
            Action::List => {
                let all = workbench.cached_results(work)?;
                let row = |entry: &Cached| {
                    let size = quantity(entry.size as f64, "B");
                    [
                        entry.name.clone(),
                        entry.source.clone(),
                        entry.rows.to_string(),
                        size,
                        dollars(entry.usd),
                        entry.ran_at.age(),
                    ]
                };
                let table = match out.format {
                    Format::Table => words(
                        ["table", "source", "rows", "size", "cost", "age"],
                        all.iter().map(row),
                    ),
                    _ => cache_table(&all),
                };
                out.list(&all, &table, "Nothing is cached.")
            }
            Action::Rm { names } => {
                let removed = workbench.remove_cached(&names, work)?;
                let cost = dollars(removed.iter().map(|entry| entry.usd).sum());
                out.outcome(
                    &removed,
                    format!("Removed {}, which cost {cost}.", count(removed.len(), "answer")),
                )
            }
        }
    }
}
