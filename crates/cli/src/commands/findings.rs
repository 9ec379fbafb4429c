use clap::{Args, Subcommand};
use driftbook_workbench::{
    Column, ColumnKind, Excerpt, FindingKind, Report, Result, Severity, Signal, Triage,
    TriageState, TriagedFinding, findings_table, short_commit, units::count,
};
use serde_json::json;

use super::word;
use crate::{
    Context,
    output::{Format, Output, words},
};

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
    /// Record a decision in triage.toml
    Triage {
        /// Each id, or its start
        #[arg(required = true, value_name = "ID", value_delimiter = ',')]
        ids: Vec<String>,
        /// open, acknowledged, expected, false-alarm or fixed
        #[arg(value_parser = word::<TriageState>)]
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
    #[arg(long, value_parser = word::<TriageState>)]
    state: Option<TriageState>,
    /// Only benchmark, profile or test
    #[arg(long, value_parser = word::<Signal>)]
    signal: Option<Signal>,
    /// Only those at least this severe: info, warning or critical
    #[arg(long, value_parser = word::<Severity>)]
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
                    Format::Table => out.line(in_full(&found)),
                    _ => export(&[found], out),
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
    let all = workbench.findings(work)?;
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
        Format::Json => return out.json(&json!({ "findings": findings, "hidden": hidden })),
        Format::Table if stored == 0 => {
            out.line("No findings yet. Try: driftbook scan, driftbook compare BASE NEW --save, or driftbook demo")?
        }
        Format::Table if findings.is_empty() => out.line("No findings to show.")?,
        Format::Table => out.table(&grouped_table(&findings))?,
        _ => export(&findings, out)?,
    }
    if findings.iter().any(|one| one.finding.is_simulated()) {
        out.note("These include findings on simulated data.");
    }
    if hidden > 0 {
        out.note(format!("Not shown: {}, closed or filtered out.", count(hidden, "finding")));
    }
    Ok(())
}

pub fn export(findings: &[TriagedFinding], out: &Output) -> Result<()> {
    if out.format == Format::Csv {
        return out.table(&findings_table(findings));
    }
    let mut report = Report::default();
    findings.iter().for_each(|one| report.finding(&one.finding, &one.decision()));
    out.line(report.into_text())
}

pub fn short_table(findings: &[TriagedFinding]) -> Excerpt {
    let row = |TriagedFinding { finding, triage, .. }: &TriagedFinding| {
        let decided = if *triage == TriageState::Open {
            String::new()
        } else {
            format!(" ({})", triage.words())
        };
        [
            finding.id.chars().take(8).collect(),
            finding.severity.to_string(),
            format!(
                "{}{}{decided}",
                finding.change,
                if finding.recovered { " (recovered)" } else { "" }
            ),
            match finding.kind {
                FindingKind::Drift => format!("drift of {}", finding.metric),
                FindingKind::NoiseRise => format!("noise of {}", finding.metric),
                FindingKind::JobFailing => format!("job {}", finding.metric),
                _ => format!("{} {}", finding.signal, finding.metric),
            },
            finding.title.clone(),
            finding.delta_text.clone(),
            finding.levels_text.clone(),
            finding.confidence.to_string(),
        ]
    };
    words(
        ["id", "severity", "change", "measure", "subject", "by", "before → after", "confidence"],
        findings.iter().map(row),
    )
}

/// Findings at the same commits stand together, where the worst of them would, and the first says where that is.
pub fn grouped_table(findings: &[TriagedFinding]) -> Excerpt {
    let mut firsts = std::collections::HashMap::new();
    let mut findings = findings.to_vec();
    for (place, one) in findings.iter().enumerate() {
        firsts.entry(one.finding.group.clone()).or_insert(place);
    }
    findings.sort_by_key(|one| firsts[&one.finding.group]);
    let mut table = short_table(&findings);
    table.columns.insert(0, Column::new("since", ColumnKind::Text));
    for (place, row) in table.rows.iter_mut().enumerate() {
        let (own, is_first) = (
            &findings[place].finding,
            place == 0 || findings[place - 1].finding.group != findings[place].finding.group,
        );
        let since = own
            .at
            .commit
            .as_deref()
            .map_or(own.at.time.day().to_string(), |commit| short_commit(commit).into());
        row.insert(0, Some(if is_first { since } else { "  ″".into() }));
    }
    table
}

pub fn in_full(triaged: &TriagedFinding) -> String {
    let finding = &triaged.finding;
    let facts = finding
        .facts(&triaged.decision())
        .into_iter()
        .map(|(name, fact)| format!("  {name:<10} {fact}\n"));
    let evidence =
        finding.evidence.iter().map(|one| format!("  {:<10} {}\n", one.effect, one.detail));
    format!(
        "{}\n  {:<10} {}\n{}",
        finding.summary,
        "Id",
        finding.id,
        facts.chain(evidence).collect::<String>()
    )
}
