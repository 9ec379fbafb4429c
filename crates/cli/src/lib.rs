//! The command line: it reads arguments, calls the workbench, and prints.

mod commands;
mod cost;
mod events;
mod examples;
mod gate;
mod headings;
mod output;
mod progress;
mod recipe;
mod terminal;
mod thresholds;
mod values;
mod verdicts;

use std::{path::PathBuf, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use driftbook_workbench::{Error, ErrorKind, Result, Work, Workbench};

use commands::{Command, ForShell};
use output::{Format, Output};

/// What got worse, since when, whether it is real, and why.
#[derive(Parser)]
#[command(name = "driftbook", version)]
struct Arguments {
    /// The workspace [default: $DRIFTBOOK_WORKSPACE, else the nearest folder with a driftbook.toml, else your own]
    #[arg(short, long, global = true, value_name = "DIR", help_heading = "Global options")]
    workspace: Option<PathBuf>,
    /// Open no network connection
    #[arg(long, global = true, help_heading = "Global options")]
    offline: bool,
    /// How to print results
    #[arg(
        long,
        global = true,
        value_enum,
        ignore_case = true,
        default_value_t,
        help_heading = "Global options"
    )]
    format: Format,
    /// Write CSV that starts with a byte-order mark, as Excel needs
    #[arg(long, global = true, help_heading = "Global options")]
    excel: bool,
    #[command(subcommand)]
    command: Any,
}

#[derive(Subcommand)]
enum Any {
    #[command(flatten)]
    InWorkspace(Box<Command>),
    #[command(flatten)]
    ForShell(ForShell),
}

/// Every command and option, with its help.
pub fn usage() -> clap::Command {
    headings::with_headings(examples::with_examples(Arguments::command()))
}

/// What every command is given.
struct Context {
    workbench: Workbench,
    work: Work,
    out: Output,
}

impl Context {
    /// For `--allow-stale`.
    fn allowing_stale(&self, is_allowed: bool) -> Self {
        let Self { workbench, work, out } = self;
        let workbench = if is_allowed { workbench.allowing_stale() } else { workbench.clone() };
        Self { workbench, work: work.clone(), out: out.clone() }
    }
}

/// How a command ended. The numbers are a contract.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Done = 0,
    Regression = 1,
    BadInput = 2,
    Cost = 3,
    Unreachable = 4,
    Other = 5,
}

impl Exit {
    fn of(error: &Error) -> Self {
        match error.kind {
            ErrorKind::Input | ErrorKind::Conflict => Self::BadInput,
            ErrorKind::Approval | ErrorKind::Budget => Self::Cost,
            ErrorKind::Unreachable => Self::Unreachable,
            ErrorKind::Cancelled | ErrorKind::Other => Self::Other,
        }
    }
}

pub fn main() -> ExitCode {
    let Arguments { workspace, format, excel, command, offline } =
        Arguments::from_arg_matches(&usage().get_matches()).unwrap_or_else(|cause| cause.exit());
    let (work, bar) = progress::watch();
    let mut out =
        Output::new(if excel && format == Format::Table { Format::Csv } else { format }, bar);
    out.is_for_excel = excel;
    let work = cost::printing_paid_sql(work, &out);
    let run = || -> Result<Exit> {
        if excel && out.format != Format::Csv {
            return Err(Error::input("--excel writes CSV").help("leave out --format"));
        }
        let command = match command {
            Any::ForShell(command) => return command.run(&out).map(|()| Exit::Done),
            Any::InWorkspace(command) => command,
        };
        let is_new = workspace.as_ref().is_some_and(|folder| !folder.exists());
        let workbench = Workbench::open(command.own_workspace(workspace).as_deref())?;
        // It may be a slip of the keyboard.
        if is_new && !matches!(*command, Command::Init { .. } | Command::Demo) {
            out.note(format!("Made the new workspace {}.", workbench.root().display()));
        }
        if matches!(*command, Command::Import(_)) && workbench.is_users_own() {
            out.note(format!(
                "This goes to your own workspace, {}. `driftbook init` makes one here.",
                workbench.root().display()
            ));
        }
        workbench.set_offline(offline);
        let context = Context { workbench, work: work.clone(), out: out.clone() };
        let exit = command.run(&context);
        context
            .workbench
            .take_notices()
            .iter()
            .for_each(|notice| out.note(format!("warning: {notice}")));
        exit
    };
    let exit = run().unwrap_or_else(|error| {
        // Cancelled, but not by the user: whoever read the output has had enough.
        if error.kind == ErrorKind::Cancelled && !work.is_cancelled() {
            return Exit::Done;
        }
        out.error(&error);
        Exit::of(&error)
    });
    out.clear_progress();
    ExitCode::from(exit as u8)
}
