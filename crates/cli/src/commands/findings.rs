use clap::{Args, Subcommand};
use driftbook_workbench::{
    Inbox, Result, Severity, Signal, Triage, TriageState, TriagedFinding, units::count,
};
use serde_json::json;

use crate::{Context, output::Format, values, verdicts};

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Findings {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    filter: Filter,
}

#[derive(Subcommand)]
enum Action {
    /// List the findings that are open or acknowledged, worst first (the default)
    List(Filter),
    /// Show one finding with its evidence
    Show {
        /// The id, or its start
        id: String,
    },
    /// Record a decision, in a file under triage/
    Triage {
        /// Each id, or its start
        #[arg(required = true, value_name = "ID", value_delimiter = ',')]
        ids: Vec<String>,
        /// The decision
        #[arg(value_parser = values::TRIAGE_STATE)]
        state: TriageState,
        /// Why. An empty note removes the old one
        #[arg(long)]
        note: Option<String>,
        /// A ticket or a fix. An empty link removes the old one
        #[arg(long, value_name = "URL")]
        link: Option<String>,
        /// Also every finding at the same commits
        #[arg(long)]
        group: bool,
    },
}

#[derive(Args)]
struct Filter {
    /// Also those that are expected, false alarms or fixed
    #[arg(long)]
    all: bool,
    /// Only those in this triage state
    #[arg(long, value_parser = values::TRIAGE_STATE)]
    state: Option<TriageState>,
    /// Only this signal
    #[arg(long, value_parser = values::SIGNAL)]
    signal: Option<Signal>,
    /// Only those at least this severe
    #[arg(long, value_parser = values::SEVERITY)]
    severity: Option<Severity>,
}

impl Findings {
    pub fn run(self, context: &Context) -> Result<()> {
        let Context { workbench, work, out } = context;
        match self.action.unwrap_or(Action::List(self.filter)) {
            Action::List(filter) => list(&filter, context),
            Action::Show { id } => {
                let found = workbench.finding(&id, work)?.finding;
                match out.format {
                    Format::Json => out.json(&found),
                    Format::Table => out.line(verdicts::in_full(&found)),
                    _ => verdicts::export(&[found], out),
                }
            }
            Action::Triage { mut ids, state, note, link, group } => {
                if group {
                    let groups = ids
                        .iter()
                        .map(|id| workbench.companions(id, work))
                        .collect::<Result<Vec<_>>>()?;
                    ids = groups.into_iter().flatten().map(|finding| finding.id).collect();
                }
                let found = workbench.triage(&ids, &Triage { state, note, link }, work)?;
                let lines: Vec<_> = found
                    .iter()
                    .map(|one| format!("{}: {}", one.finding.title, state.words()))
                    .collect();
                match &found[..] {
                    [only] if !group => out.outcome(only, &lines[0]),
                    _ => out.outcome(&json!({ "findings": found }), lines.join("\n")),
                }
            }
        }
    }
}

fn list(filter: &Filter, Context { workbench, work, out }: &Context) -> Result<()> {
    let Inbox { findings: all, notes } = workbench.inbox(work)?;
    notes.iter().for_each(|note| out.note(format!("warning: {note}")));
    let stored = all.len();
    let wanted = all.into_iter().filter(|listed| {
        let TriagedFinding { finding, triage, .. } = &listed.finding;
        filter.state.map_or(filter.all || !listed.closed, |state| state == *triage)
            && filter.signal.is_none_or(|signal| signal == finding.signal)
            && filter.severity.is_none_or(|least| finding.severity >= least)
    });
    let findings: Vec<_> = wanted.map(|listed| listed.finding).collect();
    let hidden = stored - findings.len();
    match out.format {
        Format::Json => return out.json(&json!({ "findings": findings, "hidden": hidden, "notes": notes })),
        Format::Table if stored == 0 => {
            out.line("No findings yet. `driftbook scan` says what was searched; or try driftbook compare BASE NEW --save, or driftbook demo")?
        }
        Format::Table if findings.is_empty() => out.line("No findings to show.")?,
        Format::Table => verdicts::list_in_groups(&findings, out)?,
        _ => verdicts::export(&findings, out)?,
    }
    if findings.iter().any(|one| one.finding.is_simulated()) {
        out.note("These include findings on simulated data.");
    }
    if hidden > 0 {
        out.note(format!("Not shown: {}, closed or filtered out.", count(hidden, "finding")));
    }
    Ok(())
}
