//! Findings in the terminal, and the exit status that they lead to.

use driftbook_workbench::{
    FindingKind, Report, Result, TriageState, TriagedFinding, findings_table,
};

use crate::{
    output::{Format, Output, words},
    terminal::hanging,
};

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

fn cells(TriagedFinding { finding, triage, quarantine, .. }: &TriagedFinding) -> [String; 8] {
    let recovered = if finding.recovered { " (recovered)" } else { "" };
    let quarantined = if quarantine.is_some() { " (quarantined)" } else { "" };
    let decided =
        if *triage == TriageState::Open { String::new() } else { format!(" ({})", triage.words()) };
    [
        finding.id.chars().take(8).collect(),
        finding.severity.to_string(),
        format!("{}{recovered}{quarantined}{decided}", finding.change),
        match finding.kind {
            FindingKind::Drift => format!("drift of {}", finding.metric),
            FindingKind::NoiseRise => format!("noise of {}", finding.metric),
            FindingKind::MassFailure => format!("test {}", finding.metric),
            _ if finding.is_of_job() => {
                format!("job {}", finding.metric.trim_start_matches("job_"))
            }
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

/// Under its event in a list.
pub fn one_line(indent: &str, finding: &TriagedFinding) -> String {
    let [id, _, change, measure, subject, by, levels, _] = cells(finding);
    hanging(&format!("{indent}{id}  "), &format!("{subject}: {measure} {by}, {levels}, {change}"))
}

pub fn in_full(triaged: &TriagedFinding) -> String {
    let finding = &triaged.finding;
    let line = |name: &str, text: &str| hanging(&format!("  {name:<10} "), text);
    let facts = triaged.facts().into_iter().map(|(name, it)| line(name, &it));
    let evidence = finding.evidence.iter().map(|one| line(&one.effect.to_string(), &one.detail));
    let head = [hanging("", &finding.summary), line("Id", &finding.id)];
    head.into_iter().chain(facts).chain(evidence).collect()
}
