use std::{io, path::PathBuf};

use clap::{Args, Subcommand};
use driftbook_workbench::{
    Error, Excerpt, Exported, Investigation, NotebookPrice, OpenInvestigation, PinChange,
    Remembered, RemoteCells, ReportOptions, Result, Template, table_of,
};
use serde_json::json;

use super::{sql::offering_stale, sync};
use crate::{
    Context, Exit, cost,
    output::{Format, Output},
    values::{self, amount, key_and_value},
};

#[derive(Subcommand)]
pub enum Notebook {
    /// Start an investigation
    New {
        /// Its title, from which its name is made
        title: Option<String>,
        /// Start from this finding and those at the same commits; may be repeated
        #[arg(long = "finding", value_name = "ID")]
        findings: Vec<String>,
        /// Start from a template
        #[arg(long, value_parser = values::TEMPLATE, conflicts_with = "findings")]
        template: Option<Template>,
        /// A value for one of the template's parameters
        #[arg(short, long = "param", value_name = "KEY=VALUE", value_parser = key_and_value, requires = "template")]
        parameters: Vec<(String, String)>,
    },
    /// List the investigations, or those whose text has these words
    #[command(alias = "search")]
    List {
        /// Words to look for
        words: Vec<String>,
        /// List those that were removed
        #[arg(long, conflicts_with = "words")]
        removed: bool,
    },
    /// Run every cell, and print the report. Remote cells are priced together first
    Run {
        #[command(flatten)]
        file: File,
        /// Agree to pay up to this many dollars for all cells together
        #[arg(long, value_name = "USD", value_parser = amount)]
        max_cost: Option<f64>,
        /// Show the price, and run nothing
        #[arg(long)]
        dry_run: bool,
        /// Run every cell anew, though its answer is kept. Pinned cells stay as they are
        #[arg(long)]
        refresh: bool,
        /// Fit a GitHub comment
        #[arg(long)]
        short: bool,
        /// Take a cell's newest held answer if today's is not held, and say which days it covers
        #[arg(long, conflicts_with = "refresh")]
        allow_stale: bool,
        /// Also have `driftbook sync` keep its answers ready
        #[arg(long, conflicts_with = "dry_run")]
        remember: bool,
    },
    /// Run the local cells, and write the report or the tables. It never pays
    Export {
        #[command(flatten)]
        file: File,
        /// A .md file, with its pictures beside it; a .html file; or a folder that gets a CELL.csv for each named cell
        #[arg(long, value_name = "OUT")]
        to: PathBuf,
        /// Fit a GitHub comment
        #[arg(long)]
        short: bool,
        /// Fill the folder with Parquet files
        #[arg(long)]
        parquet: bool,
        /// Take a cell's newest held answer if today's is not held, and say which days it covers
        #[arg(long)]
        allow_stale: bool,
    },
    /// Freeze what cells show now
    Pin(Cells),
    /// Let cells follow the data again
    Unpin {
        #[command(flatten)]
        cells: Cells,
        /// Give them back the pins that they last had
        #[arg(long)]
        undo: bool,
    },
    /// Run pinned cells again, and show what changed
    Diff {
        #[command(flatten)]
        cells: Cells,
        /// First ask anew the sources that they read
        #[arg(long)]
        refresh: bool,
        /// Agree to pay up to this many dollars for that
        #[arg(long, value_name = "USD", value_parser = amount, requires = "refresh")]
        max_cost: Option<f64>,
    },
    /// Make one file with the text, its queries and every cell's result
    Pack {
        #[command(flatten)]
        file: File,
        /// [default: the investigation's name, with .driftbook]
        #[arg(long, value_name = "BUNDLE")]
        to: Option<PathBuf>,
    },
    /// Add a bundle's investigation to the workspace. It overwrites nothing
    Unpack {
        /// A .driftbook file
        bundle: PathBuf,
    },
    /// Give an investigation's file another name
    Rename {
        /// The name of one of the workspace's investigations
        name: String,
        /// Its new name
        to: String,
    },
    /// Give a cell another name, also in the cells and the prose that read it
    RenameCell {
        /// A path, or the name of one of the workspace's investigations
        file: String,
        /// The cell's name or its number
        cell: String,
        /// Its new name
        to: String,
    },
    /// Duplicate an investigation
    Copy {
        /// The name of one of the workspace's investigations
        name: String,
    },
    /// Move an investigation to the workspace's trash
    #[command(alias = "remove")]
    Rm {
        /// The name of one of the workspace's investigations
        name: String,
    },
    /// Bring back one that was removed
    Restore {
        /// The name that it had, or its id in `notebook list --removed`
        name: String,
    },
}

#[derive(Args)]
pub struct File {
    /// A path, or the name of one of the workspace's investigations
    file: String,
    /// A parameter's value, for this time only
    #[arg(short, long = "param", value_name = "KEY=VALUE", value_parser = key_and_value)]
    parameters: Vec<(String, String)>,
}

#[derive(Args)]
pub struct Cells {
    /// A path, or the name of one of the workspace's investigations
    file: String,
    /// Each by its name or its number [default: all]
    cells: Vec<String>,
}

impl File {
    fn open(&self, Context { workbench, work, .. }: &Context) -> Result<OpenInvestigation> {
        let mut open = workbench.find_investigation(&self.file, work)?;
        self.parameters
            .iter()
            .try_for_each(|(name, value)| open.investigation.set_parameter(name, value))?;
        Ok(open)
    }

    fn remembered(&self, open: &OpenInvestigation, context: &Context) -> Result<Remembered> {
        let name = context.workbench.name_in_workspace(&open.path)?;
        Ok(Remembered::Investigation { name, parameters: self.parameters.clone() })
    }
}

/// Says which cells show an earlier answer. Without leave to take those, a failure names the option.
fn with_earlier_answers(
    open: &OpenInvestigation,
    is_allowed: bool,
    context: &Context,
    command: impl FnOnce(&Context) -> Result<Exit>,
) -> Result<Exit> {
    let Context { workbench, work, out } = context;
    let exit = command(&context.allowing_stale(is_allowed));
    if !is_allowed && exit == Ok(Exit::Done) {
        return exit;
    }
    let cells = workbench.earlier_cells(&open.investigation, work).unwrap_or_default();
    match exit {
        _ if is_allowed => cells.iter().for_each(|cell| out.note(cell)),
        _ if cells.is_empty() => (),
        Ok(_) => {
            out.note(" help: answers for earlier days are held: add --allow-stale to take them")
        }
        Err(error) => return Err(offering_stale(error)),
    }
    exit
}

impl Notebook {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let Context { workbench, work, out } = context;
        let made = |made: OpenInvestigation| {
            out.outcome(
                &json!({ "name": made.name, "path": made.path }),
                made.path.to_string_lossy(),
            )
        };
        let pinned = |verb: &str, cells: Vec<String>| {
            let names = if cells.is_empty() { "no cell".into() } else { cells.join(", ") };
            out.outcome(&json!({ "cells": cells }), format!("{verb}: {names}."))
        };
        match self {
            Self::New { title, template: Some(template), mut parameters, .. } => {
                ask_for_parameters(template, &mut parameters, out);
                made(workbench.start_from(&template, &title, &parameters, work)?)
            }
            Self::New { title, findings, .. } => {
                made(workbench.new_investigation(&title, &findings, work)?)
            }
            Self::List { removed: true, .. } => {
                let all = workbench.removed_investigations(work)?;
                out.list(&all, &table_of(&all, "id title removed"), "No investigation was removed.")
            }
            Self::List { words, .. } => {
                let all = workbench.investigations(&words.join(" "), work)?;
                match words.is_empty() {
                    true => out.list(
                        &all,
                        &table_of(&all, "name title modified"),
                        "No investigations yet. Try: driftbook notebook new TITLE",
                    ),
                    false => out.list(
                        &all,
                        &table_of(&all, "name title line"),
                        "No investigation has these words.",
                    ),
                }
            }
            Self::Run { file, max_cost, dry_run, refresh, short, allow_stale, remember } => {
                let open = file.open(context)?;
                let request = remember.then(|| file.remembered(&open, context)).transpose()?;
                let wanted = RemoteCells { only: None, refresh, max_cost };
                let run = |context: &Context| run(&open, &wanted, dry_run, short, context);
                return sync::remembering(request, context, || {
                    with_earlier_answers(&open, allow_stale, context, run)
                });
            }
            Self::Export { file, to, short, parquet, allow_stale } => {
                let open = file.open(context)?;
                let options = ReportOptions { is_short: short, as_parquet: parquet };
                return with_earlier_answers(
                    &open,
                    allow_stale,
                    context,
                    |Context { workbench, .. }| {
                        let for_excel = out.is_for_excel.then(|| workbench.for_excel());
                        let workbench = for_excel.as_ref().unwrap_or(workbench);
                        written(&workbench.export_investigation(&open, &to, options, work)?, out)
                    },
                );
            }
            Self::Pack { file, to } => {
                let open = file.open(context)?;
                let to = to
                    .unwrap_or_else(|| format!("{}.driftbook", open.name.replace('/', "-")).into());
                return written(&workbench.pack(&open, &to, work)?, out);
            }
            Self::Unpack { bundle } => {
                let unpacked = workbench.unpack(&bundle, work)?;
                unpacked.notes.iter().for_each(|note| out.note(note));
                out.outcome(&unpacked, unpacked.path.to_string_lossy())
            }
            Self::Pin(Cells { file, cells }) => {
                let open = workbench.find_investigation(&file, work)?;
                pinned("Pinned", workbench.set_pins(&open, &cells, true, work)?)
            }
            Self::Unpin { cells: Cells { file, cells }, undo } => {
                let open = workbench.find_investigation(&file, work)?;
                match undo {
                    true => pinned("Pinned again", workbench.restore_pins(&open, &cells, work)?),
                    false => pinned("Unpinned", workbench.set_pins(&open, &cells, false, work)?),
                }
            }
            Self::Diff { cells: Cells { file, cells }, refresh, max_cost } => {
                let open = workbench.find_investigation(&file, work)?;
                if refresh {
                    let behind = workbench.behind_pins(&open.investigation, &cells, work)?;
                    ask(&behind, &RemoteCells { only: None, refresh, max_cost }, context)?;
                }
                let changes = workbench.pin_changes(&open.investigation, &cells, work)?;
                print_changes(&changes, context)?;
                return Ok(after(
                    &changes.into_iter().filter_map(|change| change.failure).collect::<Vec<_>>(),
                    out,
                ));
            }
            Self::Rename { name, to } => made(workbench.rename_investigation(&name, &to, work)?),
            Self::RenameCell { file, cell, to } => {
                let open = workbench.find_investigation(&file, work)?;
                workbench.rename_cell_in_file(&open, &cell, &to, work)?;
                out.outcome(&json!({ "name": to }), format!("Cell {cell} is now {to}."))
            }
            Self::Copy { name } => made(workbench.copy_investigation(&name, work)?),
            Self::Rm { name } => {
                workbench.remove_investigation(&name, work)?;
                out.outcome(
                    &json!({ "name": name }),
                    format!("Removed {name}. To undo that: driftbook notebook restore {name}"),
                )
            }
            Self::Restore { name } => made(workbench.restore_investigation(&name, work)?),
        }
        .map(|()| Exit::Done)
    }
}

/// For those that have no value. Where nobody is there to answer, it names them.
fn ask_for_parameters(template: Template, given: &mut Vec<(String, String)>, out: &Output) {
    for own in template.investigation().parameters {
        let name = &own.name;
        if own.default.is_some() || given.iter().any(|(given, _)| given.eq_ignore_ascii_case(name))
        {
            continue;
        }
        let mut answer = String::new();
        if out.is_attended() {
            out.clear_progress();
            eprint!("{} ({name}): ", own.label);
            io::stdin().read_line(&mut answer).ok();
        }
        match answer.trim() {
            "" => out.note(format!("It needs {name} ({}): give it with -p {name}=…", own.label)),
            value => given.push((own.name, value.into())),
        }
    }
}

fn listed(price: &NotebookPrice) -> String {
    format!(
        "{}In all: {}",
        price.cells.iter().map(|cell| format!("{cell}\n")).collect::<String>(),
        cost::sentence(&price.total)
    )
}

fn ask(
    investigation: &Investigation,
    wanted: &RemoteCells,
    Context { workbench, work, out }: &Context,
) -> Result<()> {
    let confirm = |price: &NotebookPrice| {
        out.note(listed(price));
        cost::consent(&price.total, wanted.max_cost, out)
    };
    workbench.ask_cells_confirming(investigation, wanted, &confirm, work)
}

fn run(
    open: &OpenInvestigation,
    wanted: &RemoteCells,
    is_dry: bool,
    is_short: bool,
    context: &Context,
) -> Result<Exit> {
    let Context { workbench, work, out } = context;
    if is_dry {
        let price = workbench.price_cells(&open.investigation, wanted, work)?;
        return out.outcome(&price, listed(&price)).map(|()| Exit::Done);
    }
    // Offline, the report says which cells have no answer, and shows the rest.
    if !workbench.is_offline() || wanted.refresh {
        ask(&open.investigation, wanted, context)?;
    }
    if wanted.refresh {
        workbench.run_cells_anew(&open.investigation, work)?;
    }
    let (report, failures) = workbench.report(open, is_short, work)?;
    out.outcome(&json!({ "report": report, "failures": failures }), &report)?;
    Ok(after(&failures, out))
}

fn print_changes(changes: &[PinChange], Context { workbench, work, out }: &Context) -> Result<()> {
    if out.format == Format::Json {
        return out.json(&changes);
    } else if changes.is_empty() {
        return out.line("No cell is pinned.");
    }
    changes.iter().try_for_each(|change| {
        out.line(
            [format!("{}: {}", change.cell, change.summary)]
                .into_iter()
                .chain(change.lines.clone())
                .collect::<Vec<_>>()
                .join("\n"),
        )?;
        let Some(answer) = &change.rows else { return Ok(()) };
        out.table(&Excerpt {
            columns: answer.columns.clone(),
            rows: workbench.page(&answer.result, &(0..Excerpt::MAX_ROWS), work)?,
            total: answer.rows,
        })?;
        if answer.rows > Excerpt::MAX_ROWS {
            out.note(format!("These are the first {}.", Excerpt::MAX_ROWS));
        }
        Ok(())
    })
}

fn written(exported: &Exported, out: &Output) -> Result<Exit> {
    let paths: Vec<_> = exported.files.iter().map(|path| path.to_string_lossy()).collect();
    out.outcome(exported, paths.join("\n"))?;
    Ok(after(&exported.failures, out))
}

fn after(failures: &[Error], out: &Output) -> Exit {
    failures.iter().for_each(|failure| out.error(failure));
    failures.first().map_or(Exit::Done, Exit::of)
}
