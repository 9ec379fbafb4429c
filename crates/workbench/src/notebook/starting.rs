//! New investigations: from findings, or from a template.

use driftbook_model::{Finding, FindingKind, Result, Signal, Work};
use driftbook_notebook::{Cell, FindingRef, Investigation, markdown};
use serde::Deserialize;
use ts_rs::TS;

use crate::{OpenInvestigation, Workbench};

#[derive(Clone, Copy, Debug, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Template {
    PrReview,
    TestFailure,
    ProfileRegression,
    WeeklyCiHealth,
}

impl Workbench {
    pub fn start_from(
        &self,
        template: &Template,
        title: &Option<String>,
        parameters: &[(String, String)],
        work: &Work,
    ) -> Result<OpenInvestigation> {
        let mut investigation = Investigation::parse(match template {
            Template::PrReview => include_str!("templates/pr-review.md"),
            Template::TestFailure => include_str!("templates/test-failure.md"),
            Template::ProfileRegression => include_str!("templates/profile-regression.md"),
            Template::WeeklyCiHealth => include_str!("templates/weekly-ci-health.md"),
        });
        investigation.title = title.clone().unwrap_or(investigation.title);
        parameters.iter().try_for_each(|(name, value)| investigation.set_parameter(name, value))?;
        self.add_investigation(&investigation, work)
    }

    /// Starts from the given findings and the worst of each signal at the same commits,
    /// each with the cell that shows it best.
    pub fn new_investigation(
        &self,
        title: &Option<String>,
        ids: &[String],
        work: &Work,
    ) -> Result<OpenInvestigation> {
        const MAX_OF_A_SIGNAL: usize = 2;
        let mut findings = ids
            .iter()
            .map(|id| Ok(self.finding(id, work)?.finding.finding))
            .collect::<Result<Vec<_>>>()?;
        for other in
            ids.first().map(|id| self.companions(id, work)).transpose()?.unwrap_or_default()
        {
            let is_wanted =
                other.change == findings[0].change && findings.iter().all(|own| own.id != other.id);
            if is_wanted
                && findings.iter().filter(|own| own.signal == other.signal).count()
                    < MAX_OF_A_SIGNAL
            {
                findings.push(other);
            }
        }
        let mut cells = match findings.first() {
            Some(first) => vec![
                Cell::Prose { text: markdown::paragraph(&first.summary) },
                findings_cell(&findings),
            ],
            None => vec![sql_cell(
                "recent_runs",
                "SELECT started_at, signal, source, label, commit_sha\nFROM runs\nORDER BY started_at DESC",
            )],
        };
        for finding in &findings {
            let chart = self.finding(&finding.id, work)?.chart;
            let [base, new] = [chart.before, chart.after]
                .map(|side| side.runs.into_iter().map(|id| id.0).collect::<Vec<_>>().join(","));
            let own = match chart.trend {
                Some(of) => Some(Cell::Trend { of, options: Vec::new() }),
                None => {
                    (!base.is_empty()).then_some(Cell::Profile { base, new, options: Vec::new() })
                }
            };
            cells.extend(own.filter(|own| !cells.contains(own)));
        }
        cells.extend(findings.first().map(|first| sql_cell("history", &raw_data_query(first))));
        let title = title.clone().or_else(|| Some(findings.first()?.title.clone()));
        self.add_investigation(
            &Investigation {
                title: title.unwrap_or("Untitled".into()),
                parameters: Vec::new(),
                cells,
            },
            work,
        )
    }
}

pub(crate) fn findings_cell(findings: &[Finding]) -> Cell {
    let refer =
        |finding: &Finding| FindingRef { id: finding.id.clone(), note: finding.summary.clone() };
    Cell::Findings { findings: findings.iter().map(refer).collect(), options: Vec::new() }
}

fn sql_cell(name: &str, sql: &str) -> Cell {
    Cell::Sql { name: Some(name.into()), sql: sql.into(), options: Vec::new() }
}

/// The finding's subject in every stored run.
fn raw_data_query(finding: &Finding) -> String {
    let text = |value: &str| format!("'{}'", value.replace('\'', "''"));
    let subject = text(&finding.subject);
    let (columns, from) = match finding.signal {
        Signal::Benchmark | Signal::Artifact => (
            "count(*) AS samples, printf('%.6g', median(value))::DOUBLE AS median, unit",
            format!(
                "benchmark_samples JOIN runs USING (run_id)\nWHERE benchmark = {subject} AND metric = {}",
                text(&finding.metric)
            ),
        ),
        Signal::Profile => (
            "sample_type, unit, sum(self_value) AS self_value, sum(total_value) AS total_value",
            format!(
                "profile_functions JOIN runs USING (run_id)\nWHERE function = {subject} AND is_default"
            ),
        ),
        Signal::Test
            if [FindingKind::JobFailing, FindingKind::MassFailure].contains(&finding.kind) =>
        {
            (
                "state, url",
                format!("runs\nWHERE signal = 'test' AND coalesce(job, {subject}) = {subject}"),
            )
        }
        Signal::Test => (
            "status, duration_s, message",
            format!(
                "test_cases JOIN runs USING (run_id)\n\
                 WHERE {subject} IN (test, classname || ' › ' || test, suite || ' › ' || test)"
            ),
        ),
    };
    let grouping = if finding.signal == Signal::Test { "" } else { "GROUP BY ALL\n" };
    format!(
        "SELECT coalesce(commit_time, started_at) AS time, run_id, source, commit_sha[:7] AS commit,\n       {columns}\n\
         FROM {from}\n{grouping}ORDER BY time, run_id"
    )
}
