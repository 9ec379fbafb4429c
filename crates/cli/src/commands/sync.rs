//! Repeating what was remembered, and saying how old it is.

use clap::{Args, Subcommand};
use driftbook_workbench::{
    Age, Excerpt, NamedRequest, Remembered, Result, SyncOptions, SyncReport, SyncState, table_of,
};

use crate::{
    Context, Exit, cost,
    output::{Format, Output, words},
    values::amount,
};

const NOTHING: &str = "Nothing is remembered yet. Add --remember to a fetch, an import of a web address, a `query run` or a `notebook run`.";

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Sync {
    #[command(subcommand)]
    action: Option<Action>,
    /// Agree to pay up to this many dollars in total. With 0, only free requests are synced
    #[arg(long, value_name = "USD", value_parser = amount)]
    max_cost: Option<f64>,
    /// Show what would be synced and what it would cost, without changing anything
    #[arg(long)]
    dry_run: bool,
}

#[derive(Subcommand)]
enum Action {
    /// Remove remembered requests from driftbook.toml. The data that they fetched is kept
    Forget(Names),
    /// Allow sync to run requests that someone else added to driftbook.toml
    Approve(Names),
}

#[derive(Args)]
struct Names {
    /// The names of the requests, as shown by `driftbook status`
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
}

impl Sync {
    pub fn run(self, Context { workbench, work, out }: &Context) -> Result<Exit> {
        let report = match self.action {
            Some(Action::Forget(Names { names })) => {
                return changed("Forgot", &workbench.forget_requests(&names, work)?, out);
            }
            Some(Action::Approve(Names { names })) => {
                return changed("Approved", &workbench.approve_requests(&names, work)?, out);
            }
            None if self.dry_run => workbench.plan_sync(work)?,
            None => {
                let mut options = SyncOptions::default();
                options.max_cost = self.max_cost;
                let confirm = |plan: &SyncReport| consent(plan, self.max_cost, out);
                workbench.sync_confirming(&options, &confirm, work)?
            }
        };
        print(&report, out)?;
        let failures = report.failures();
        failures.iter().for_each(|failure| out.error(failure));
        Ok(failures.first().map_or(Exit::Done, Exit::of))
    }
}

fn changed(verb: &str, requests: &[NamedRequest], out: &Output) -> Result<Exit> {
    let lines = requests.iter().map(|own| format!("{verb} {}: {}\n", own.name, own.request));
    out.outcome(&requests, lines.collect::<String>()).map(|()| Exit::Done)
}

fn consent(plan: &SyncReport, max_cost: Option<f64>, out: &Output) -> Option<f64> {
    if plan.price.usd == Some(0.0) {
        return None;
    }
    for step in plan.steps.iter().filter(|step| step.state == SyncState::Planned) {
        out.note(format!("{}: {}", step.name, step.summary));
        step.warnings.iter().for_each(|warning| out.note(format!("  warning: {warning}")));
    }
    out.note(&plan.summary);
    cost::consent(&plan.price, max_cost, out)
}

fn print(report: &SyncReport, out: &Output) -> Result<()> {
    for step in &report.steps {
        step.warnings.iter().for_each(|own| out.note(format!("warning: {}: {own}", step.name)));
    }
    match out.format {
        Format::Json => out.json(report),
        Format::Table if report.steps.is_empty() => out.line(NOTHING),
        Format::Table => {
            let steps = report.steps.iter().map(|step| format!("{}: {}", step.name, step.summary));
            let events = report.new_events.iter().map(|event| {
                format!("New: {} ({}), event {}", event.heading, event.size_text, event.id)
            });
            out.line(Vec::from_iter(steps.chain([report.summary.clone()]).chain(events)).join("\n"))
        }
        _ => {
            out.note(&report.summary);
            out.table(&table_of(&report.steps, "name request state summary runs usd"))
        }
    }
}

/// Runs a command, and then remembers its request unless it failed. What cannot be remembered is refused beforehand.
pub fn remembering(
    request: Option<Remembered>,
    Context { workbench, work, out }: &Context,
    command: impl FnOnce() -> Result<Exit>,
) -> Result<Exit> {
    let Some(request) = request else { return command() };
    workbench.check_remembered(&request)?;
    let exit = command();
    if matches!(exit, Ok(Exit::Done | Exit::Regression)) {
        let name = workbench.remember_done(&request, work)?;
        out.note(format!("Remembered as {name}. `driftbook sync` repeats it."));
    } else {
        out.note("Nothing was remembered, since the command did not succeed.");
    }
    exit
}

fn ages(items: &[Age]) -> Excerpt {
    let row = |item: &Age| {
        let notes = [
            (!item.is_approved).then(|| "Needs your approval.".into()),
            item.problem.as_ref().map(|problem| format!("Failed: {problem}.")),
            item.note.clone(),
        ];
        let age = match item.updated_at {
            Some(time) if item.is_old => format!("{} (old)", time.age()),
            Some(time) => time.age(),
            None if item.is_old => "never".into(),
            None => String::new(),
        };
        let notes = Vec::from_iter(notes.into_iter().flatten()).join(" ");
        [item.name.clone(), item.request.clone(), age, notes]
    };
    words(["name", "what", "updated", "note"], items.iter().map(row))
}

pub fn status(Context { workbench, work, out }: &Context) -> Result<()> {
    let status = workbench.sync_status(work)?;
    let table = match out.format {
        Format::Table => ages(&status.items),
        _ => {
            table_of(&status.items, "name kind request updated_at is_old is_approved note problem")
        }
    };
    out.list(&status, &table, NOTHING)?;
    if out.format == Format::Table
        && let Some(newest) = workbench.runs(work)?.first()
    {
        out.line(format!("The newest run is from {}.", newest.started_at.age()))?;
    }
    Ok(())
}
