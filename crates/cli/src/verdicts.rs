//! Findings in the terminal, and the exit status that they lead to.

use std::collections::HashMap;

use driftbook_workbench::{
    Column, ColumnKind, Excerpt, Finding, FindingKind, Report, Result, Severity, TriageState,
    TriagedFinding, findings_table,
};

use crate::{
    Exit,
    output::{Format, Output, words},
    terminal::hanging,
};

/// A gate must hold even when nobody reads the output to its end.
pub fn gated(
    findings: &[TriagedFinding],
    fail_on: Option<Severity>,
    printed: Result<()>,
) -> Result<Exit> {
    if fail_on.is_some_and(|least| findings.iter().any(|finding| finding.fails(least))) {
        return Ok(Exit::Regression);
    }
    printed.map(|()| Exit::Done)
}

pub fn export(findings: &[TriagedFinding], out: &Output) -> Result<()> {
    if out.format == Format::Csv {
        return out.table(&findings_table(findings));
    }
    let mut report = Report::default();
    findings.iter().for_each(|one| report.finding(&one.finding, &one.decision()));
    out.line(report.into_text())
}

const HEADER: [&str; 8] =
    ["id", "severity", "change", "measure", "subject", "by", "before → after", "confidence"];

fn cells(TriagedFinding { finding, triage, .. }: &TriagedFinding) -> [String; 8] {
    let recovered = if finding.recovered { " (recovered)" } else { "" };
    let decided =
        if *triage == TriageState::Open { String::new() } else { format!(" ({})", triage.words()) };
    [
        finding.id.chars().take(8).collect(),
        finding.severity.to_string(),
        format!("{}{recovered}{decided}", finding.change),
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
}

/// For a terminal that is too narrow for a row.
fn two_lines(finding: &TriagedFinding) -> String {
    let [id, severity, change, measure, subject, by, levels, confidence] = cells(finding);
    format!(
        "{id}  {subject}: {change}, {severity}\n  {measure} {by}, {levels}, {confidence} confidence\n"
    )
}

pub fn list(findings: &[TriagedFinding], out: &Output) -> Result<()> {
    let table = words(HEADER, findings.iter().map(cells));
    if out.is_too_narrow_for(&table) {
        return out.line(findings.iter().map(two_lines).collect::<String>());
    }
    out.table(&table)
}

/// As `2026-05-01 9f3c1ab Cache the price list`.
fn since(finding: &Finding) -> String {
    let commit = finding.at.commit.as_ref().map(|id| format!(" {}", finding.commit(id).headline()));
    format!("{}{}", finding.at.time.day(), commit.unwrap_or_default())
}

/// Findings at the same commits stand together, where the worst of them would, and each says where it began.
pub fn list_in_groups(findings: &[TriagedFinding], out: &Output) -> Result<()> {
    let mut firsts = HashMap::new();
    for (place, one) in findings.iter().enumerate() {
        firsts.entry(&one.finding.group).or_insert(place);
    }
    let mut sorted: Vec<_> = findings.iter().collect();
    sorted.sort_by_key(|one| firsts[&one.finding.group]);
    let groups = || sorted.chunk_by(|one, other| one.finding.group == other.finding.group);

    let mut table: Excerpt = words(HEADER, sorted.iter().copied().map(cells));
    table.columns.insert(0, Column::new("since", ColumnKind::Text));
    let marks = groups().flat_map(|group| {
        let later = group.windows(2).map(|pair| match since(&pair[1].finding) {
            own if own == since(&pair[0].finding) => "  ″".into(),
            own => format!("& {own}"),
        });
        [since(&group[0].finding)].into_iter().chain(later)
    });
    table.rows.iter_mut().zip(marks).for_each(|(row, mark)| row.insert(0, Some(mark)));
    if !out.is_too_narrow_for(&table) {
        return out.table(&table);
    }
    let paragraphs = groups().map(|group| {
        let at_once = group.chunk_by(|one, other| since(&one.finding) == since(&other.finding));
        let parts = at_once.map(|own| {
            let lines: String = own.iter().copied().map(two_lines).collect();
            format!("Since {}\n{lines}", since(&own[0].finding))
        });
        parts.collect::<String>() + "\n"
    });
    out.line(paragraphs.collect::<String>())
}

pub fn in_full(triaged: &TriagedFinding) -> String {
    let finding = &triaged.finding;
    let line = |name: &str, text: &str| hanging(&format!("  {name:<10} "), text);
    let facts = finding.facts(&triaged.decision()).into_iter().map(|(name, it)| line(name, &it));
    let evidence = finding.evidence.iter().map(|one| line(&one.effect.to_string(), &one.detail));
    let head = [hanging("", &finding.summary), line("Id", &finding.id)];
    head.into_iter().chain(facts).chain(evidence).collect()
}
