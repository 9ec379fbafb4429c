use clap::{Args, Subcommand};
use driftbook_workbench::{
    EventPage, Inbox, Result, Severity, Signal, Time, Triage, TriageState, TriagedFinding,
    units::count,
};
use serde_json::json;

use crate::{Context, events, output::Format, values, verdicts};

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
    /// List the events and findings that are open or acknowledged (the default)
    List(Filter),
    /// Show one event with its findings, or one finding with its evidence
    Show {
        /// The id of an event or a finding, or a prefix of it
        id: String,
    },
    /// Record a decision on events or findings, in files under triage/
    Triage {
        /// The ids of events or findings, or prefixes of them
        #[arg(required = true, value_name = "ID", value_delimiter = ',')]
        ids: Vec<String>,
        /// The decision
        #[arg(value_parser = values::TRIAGE_STATE)]
        state: TriageState,
        /// The reason for the decision. An empty note removes the old one
        #[arg(long)]
        note: Option<String>,
        /// A link to a ticket or a fix. An empty link removes the old one
        #[arg(long, value_name = "URL")]
        link: Option<String>,
        /// Also apply the decision to every finding whose range of commits overlaps the given finding's
        #[arg(long)]
        group: bool,
    },
}

#[derive(Args)]
struct Filter {
    /// Also list those triaged as expected, false alarm or fixed
    #[arg(long)]
    all: bool,
    /// Only those in this triage state
    #[arg(long, value_parser = values::TRIAGE_STATE)]
    state: Option<TriageState>,
    /// Only this kind of result
    #[arg(long, value_parser = values::SIGNAL)]
    signal: Option<Signal>,
    /// Only those at least this severe
    #[arg(long, value_parser = values::SEVERITY)]
    severity: Option<Severity>,
    /// Only changes that began since this time: a date, a time, or days ago such as -7d
    #[arg(long, allow_hyphen_values = true, value_parser = Time::read_start)]
    since: Option<Time>,
    /// Only those that belong to this owner
    #[arg(long)]
    owner: Option<String>,
}

impl Findings {
    pub fn run(self, context: &Context) -> Result<()> {
        let Context { workbench, work, out } = context;
        match self.action.unwrap_or(Action::List(self.filter)) {
            Action::List(filter) => {
                list(&filter, context)?;
                let warning = workbench.old_data_warning(work)?;
                warning
                    .iter()
                    .for_each(|own| out.note(format!("warning: {own} Run `driftbook sync`.")));
                Ok(())
            }
            Action::Show { id } => {
                if let Some(page) = inbox(context)?.event(&id)? {
                    return events::show(&page, out);
                }
                let found = workbench.finding(&id, work)?.finding;
                match out.format {
                    Format::Json => out.json(&found),
                    Format::Table => out.line(verdicts::in_full(&found)),
                    _ => verdicts::export(&[found], out),
                }
            }
            Action::Triage { ids, state, note, link, group } => {
                triage(ids, &Triage { state, note, link }, group, context)
            }
        }
    }
}

fn inbox(Context { workbench, work, out }: &Context) -> Result<Inbox> {
    let inbox = workbench.inbox(work)?;
    inbox.notes.iter().for_each(|note| out.note(format!("warning: {note}")));
    Ok(inbox)
}

fn triage(ids: Vec<String>, triage: &Triage, group: bool, context: &Context) -> Result<()> {
    let Context { workbench, work, out } = context;
    let (inbox, mut of_events, mut of_findings) = (inbox(context)?, Vec::new(), Vec::new());
    for id in ids {
        match inbox.event(&id)? {
            Some(page) => of_events.push(page.event.id),
            None if group => {
                of_findings.extend(workbench.companions(&id, work)?.into_iter().map(|own| own.id));
            }
            None => of_findings.push(id),
        }
    }
    // Findings come first: if one of them is unknown, nothing is decided.
    let found = workbench.triage(&of_findings, triage, work)?;
    let line = |one: &TriagedFinding| format!("{}: {}", one.finding.title, one.triage.words());
    let mut lines: Vec<_> = found.iter().map(line).collect();
    if of_events.is_empty() {
        return match &found[..] {
            [only] if !group => out.outcome(only, &lines[0]),
            _ => out.outcome(&json!({ "findings": found }), lines.join("\n")),
        };
    }
    let mut decided = workbench.triage_events(&of_events, triage, work)?;
    for page in EventPage::all(&decided.events, decided.findings.iter().chain(&decided.kept)) {
        lines.push(format!("{}: {}", page.event.title, page.event.triage.words()));
        for one in &page.findings {
            let is_kept = decided.kept.iter().any(|kept| kept.finding.id == one.finding.id);
            let (title, metric) = (&one.finding.title, &one.finding.metric);
            let before = if is_kept { ", as decided before" } else { "" };
            lines.push(format!("  {title} {metric}: {}{before}", one.triage.words()));
        }
    }
    lines.push(decided.summary.clone());
    decided.findings.extend(found);
    out.outcome(&decided, lines.join("\n"))
}

fn list(filter: &Filter, context: &Context) -> Result<()> {
    let (Inbox { events, findings: all, notes }, out) = (inbox(context)?, &context.out);
    let stored = all.len();
    let wanted = all.into_iter().filter(|listed| {
        let TriagedFinding { finding, triage, .. } = &listed.finding;
        filter.state.map_or(filter.all || !listed.closed, |state| state == *triage)
            && filter.signal.is_none_or(|signal| signal == finding.signal)
            && filter.severity.is_none_or(|least| finding.severity >= least)
            && filter.since.is_none_or(|since| finding.at.time >= since)
            && filter.owner.as_ref().is_none_or(|owner| listed.finding.belongs_to(owner))
    });
    let findings: Vec<_> = wanted.map(|listed| listed.finding).collect();
    let hidden = stored - findings.len();
    let events: Vec<_> =
        EventPage::all(&events, &findings).into_iter().map(|page| page.event).collect();
    match out.format {
        Format::Json => return out.json(&json!({ "events": events, "findings": findings, "hidden": hidden, "notes": notes })),
        Format::Table if stored == 0 => {
            out.line("No findings yet. `driftbook scan` says what was searched; or try driftbook compare BASE NEW --save, or driftbook demo")?
        }
        Format::Table if findings.is_empty() => out.line("No findings to show.")?,
        _ => events::print(&events, &findings, false, out)?,
    }
    if findings.iter().any(|one| one.finding.is_simulated()) {
        out.note("These include findings on simulated data.");
    }
    if hidden > 0 {
        out.note(format!("Not shown: {}, closed or filtered out.", count(hidden, "finding")));
    }
    Ok(())
}
