use std::path::PathBuf;

use clap::{Args, Subcommand};
use driftbook_workbench::{Result, TableEntry, units::count};

use crate::{
    Context,
    output::{Output, words},
};

#[derive(Args)]
pub struct Tables {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// List the tables and their columns (the default)
    List,
    /// Copy a file into tables/, where SQL reads it as tables.NAME
    Add {
        /// A CSV, TSV, JSON Lines or Parquet file
        file: PathBuf,
        /// The table's name in SQL [default: taken from the file name]
        #[arg(long)]
        name: Option<String>,
    },
}

#[derive(Args)]
pub struct ExportFolder {
    /// The folder to write to. It is created if needed, and files with the same names are overwritten
    folder: PathBuf,
    /// Only this view, table or cached query result; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
}

/// Also tells of what is wrong with it.
fn columns(table: &TableEntry, out: &Output) -> String {
    let problem = table.problem.iter().map(|error| &error.message);
    table.notes.iter().chain(problem).for_each(|note| out.note(format!("warning: {note}")));
    Vec::from_iter(table.columns.iter().map(|(name, kind)| format!("{name} {kind}"))).join(", ")
}

impl Tables {
    pub fn run(self, Context { workbench, work, out }: &Context) -> Result<()> {
        if let Some(Action::Add { file, name }) = self.action {
            let table = workbench.add_table(&file, &name, work)?;
            return out.outcome(
                &table,
                format!("{} is {} in SQL: {}", table.file, table.name, columns(&table, out)),
            );
        }
        let tables = workbench.tables(work)?;
        let rows = tables
            .iter()
            .map(|table| [table.name.clone(), table.file.clone(), columns(table, out)]);
        out.list(
            &tables,
            &words(["name", "file", "columns"], rows),
            "No tables yet. Try: driftbook tables add FILE",
        )
    }
}

impl ExportFolder {
    pub fn run(self, Context { workbench, work, out }: &Context) -> Result<()> {
        let written = workbench.export_parquet(&self.folder, &self.only, work)?;
        out.outcome(
            &written,
            format!("Wrote {} to {}.", count(written.len(), "Parquet file"), self.folder.display()),
        )
    }
}
