//! Events in the terminal and in reports.

use driftbook_workbench::{
    Event, EventPage, Report, Result, TriageState, TriagedFinding, findings_with_events_table,
    units::count,
};

use crate::{
    output::{Format, Output},
    terminal::hanging,
    verdicts,
};

/// A list names so many findings of an event, and its page so many commits.
const MAX_LISTED_FINDINGS: usize = 5;
const MAX_COMMITS: usize = 10;

fn short_id(event: &Event) -> String {
    event.id.chars().take(8).collect()
}

fn row(EventPage { event, findings }: &EventPage, most: usize) -> String {
    let decided = match event.triage {
        TriageState::Open => String::new(),
        state => format!(" ({})", state.words()),
    };
    let id = short_id(event);
    let mut lines = vec![
        hanging(&format!("{id}  "), &format!("{}  {}{decided}", event.title, event.size_text)),
        hanging("          ", &event.subtitle),
    ];
    lines.extend(findings.iter().take(most).map(|one| verdicts::one_line("          ", one)));
    if findings.len() > most {
        let more = count(findings.len() - most, "more finding");
        lines.push(hanging("          ", &format!("and {more}: driftbook findings show {id}")));
    }
    lines.concat()
}

/// Under the headings of their sections.
fn list(pages: &[EventPage]) -> String {
    let sections = pages.chunk_by(|one, other| one.event.section == other.event.section);
    let sections = sections.map(|pages| {
        let rows: Vec<_> = pages.iter().map(|page| row(page, MAX_LISTED_FINDINGS)).collect();
        format!("{} ({})\n\n{}", pages[0].event.section.heading(), pages.len(), rows.join("\n"))
    });
    Vec::from_iter(sections).join("\n")
}

/// All that is said of the event itself.
fn in_full(event: &Event) -> String {
    let line = |name: &str, text: &str| hanging(&format!("  {name:<10} "), text);
    let mut lines =
        vec![hanging("", &event.heading), hanging("", &event.summary), line("Event", &event.id)];
    lines.extend(event.facts().iter().map(|(name, fact)| line(name, fact)));
    lines.extend(event.commits.iter().take(MAX_COMMITS).map(|own| line("", &own.describe())));
    if event.commits.len() > MAX_COMMITS {
        lines.push(line("", &format!("and {} more", event.commits.len() - MAX_COMMITS)));
    }
    lines.extend(event.evidence.iter().map(|one| line(&one.effect.to_string(), &one.detail)));
    lines.concat()
}

/// Each event, and then each of its findings with its evidence.
pub fn report(pages: &[EventPage], report: &mut Report) {
    for page in pages {
        page.report(report);
        page.findings.iter().for_each(|one| report.finding(&one.finding, &one.decision()));
    }
}

/// In any format but JSON. CSV has a row for each finding, with its event in the last columns.
pub fn print(
    events: &[Event],
    findings: &[TriagedFinding],
    with_evidence: bool,
    out: &Output,
) -> Result<()> {
    let pages = EventPage::all(events, findings);
    match out.format {
        Format::Csv => out.table(&findings_with_events_table(findings, events)),
        Format::Table if pages.is_empty() => Ok(()),
        Format::Table if with_evidence => {
            let parts = pages.iter().flat_map(|page| {
                [in_full(&page.event)]
                    .into_iter()
                    .chain(page.findings.iter().map(verdicts::in_full))
            });
            out.line(Vec::from_iter(parts).join("\n"))
        }
        Format::Table => out.line(list(&pages)),
        Format::Json | Format::Md => {
            let mut markdown = Report::default();
            report(&pages, &mut markdown);
            out.line(markdown.into_text())
        }
    }
}

/// For a comparison, where the table of findings is the answer: a line for each event, and then that table.
pub fn print_above_findings(
    events: &[Event],
    findings: &[TriagedFinding],
    out: &Output,
) -> Result<()> {
    let lines = events
        .iter()
        .map(|event| hanging(&format!("{}: ", event.section.heading()), &event.summary));
    out.line(lines.collect::<String>())?;
    out.line("")?;
    verdicts::list(findings, out)
}

/// One event with all its findings.
pub fn show(page: &EventPage, out: &Output) -> Result<()> {
    match out.format {
        Format::Json => out.json(page),
        Format::Table => {
            out.line(in_full(&page.event))?;
            out.line("")?;
            verdicts::list(&page.findings, out)?;
            out.line(format!("\n{}", page.event.covers_text))
        }
        _ => print(std::slice::from_ref(&page.event), &page.findings, true, out),
    }
}
