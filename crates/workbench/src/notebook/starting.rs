//! New investigations: from an event, from findings, or from a template.

use driftbook_model::{Bisection, Error, Finding, Result, Signal, TestSubject, Work};
use driftbook_notebook::{Cell, FindingRef, Investigation, Report, markdown};
use serde::Deserialize;
use ts_rs::TS;

use crate::{EventPage, OpenInvestigation, Workbench};

#[derive(Clone, Copy, Debug, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Template {
    PrReview,
    TestFailure,
    ProfileRegression,
    WeeklyCiHealth,
}

impl Template {
    pub fn investigation(self) -> Investigation {
        Investigation::parse(match self {
            Self::PrReview => include_str!("templates/pr-review.md"),
            Self::TestFailure => include_str!("templates/test-failure.md"),
            Self::ProfileRegression => include_str!("templates/profile-regression.md"),
            Self::WeeklyCiHealth => include_str!("templates/weekly-ci-health.md"),
        })
    }
}

impl Workbench {
    pub fn start_from(
        &self,
        template: &Template,
        title: &Option<String>,
        parameters: &[(String, String)],
        work: &Work,
    ) -> Result<OpenInvestigation> {
        let mut investigation = template.investigation();
        investigation.title = title.clone().unwrap_or(investigation.title);
        parameters.iter().try_for_each(|(name, value)| investigation.set_parameter(name, value))?;
        self.add_investigation(&investigation, work)
    }

    /// Starts from an event, with the worst findings of each signal and the cell that shows each best.
    pub fn investigate_event(&self, id: &str, work: &Work) -> Result<OpenInvestigation> {
        let EventPage { event, findings: all } = self.event(id, work)?;
        let mut findings = Vec::new();
        add_worst(&mut findings, all.into_iter().map(|own| own.finding));
        self.investigate(
            Some(event.heading),
            Some(&event.summary),
            (&findings, event.bisection.as_ref()),
            work,
        )
    }

    /// Starts from the given findings and the worst of each signal in the first one's event,
    /// each with the cell that shows it best. An event's id stands for its worst finding.
    pub fn new_investigation(
        &self,
        title: &Option<String>,
        ids: &[String],
        work: &Work,
    ) -> Result<OpenInvestigation> {
        let (mut findings, mut bisection, mut of_event) = (Vec::new(), None, None);
        if !ids.is_empty() {
            let inbox = self.listing(work)?;
            for id in ids {
                let worst = inbox.event(id)?.and_then(|page| page.findings.into_iter().next());
                let own = worst.map_or_else(|| Ok::<_, Error>(self.finding(id, work)?.finding), Ok);
                findings.push(own?.finding);
            }
            let event = inbox.events.iter().find(|event| event.findings.contains(&findings[0].id));
            bisection = event.and_then(|event| event.bisection.clone());
            of_event =
                event.filter(|own| own.id.starts_with(&ids[0])).map(|own| own.summary.clone());
            let page = event.map(|event| inbox.event(&event.id)).transpose()?.flatten();
            let others = page.into_iter().flat_map(|page| page.findings);
            add_worst(&mut findings, others.map(|own| own.finding));
        }
        let title = title.clone().or_else(|| Some(findings.first()?.title.clone()));
        let summary = findings.first().map(|first| match &bisection {
            Some(bisection) => format!("{} {}", first.summary, bisection.summary),
            None => first.summary.clone(),
        });
        self.investigate(
            title,
            of_event.or(summary).as_ref(),
            (&findings, bisection.as_ref()),
            work,
        )
    }

    /// The trends, and then the flame graphs. A report opens only the first of each signal.
    fn history_cells(&self, findings: &[Finding], work: &Work) -> Result<Vec<Cell>> {
        let heading = |text: &str| vec![Cell::Prose { text: format!("## {text}") }];
        let (mut trends, mut flames) = (heading("Since when"), heading("Where the cost went"));
        let mut seen = Vec::<(Signal, Cell)>::new();
        for finding in findings {
            let chart = self.finding(&finding.id, work)?.chart;
            let [base, new] = [chart.before, chart.after]
                .map(|side| side.runs.into_iter().map(|id| id.0).collect::<Vec<_>>().join(","));
            let (cell, section) = match chart.trend {
                Some(of) => (Cell::Trend { of, options: Vec::new() }, &mut trends),
                None if base.is_empty() => continue,
                None => (Cell::Profile { base, new, options: vec!["limit=5".into()] }, &mut flames),
            };
            if seen.iter().all(|(_, other)| *other != cell) {
                let is_second = seen.iter().any(|(signal, _)| *signal == finding.signal);
                let fold = format!("{}, {}", finding.title, finding.metric.replace('_', " "));
                section.push(cell.clone().with_option("fold", is_second.then_some(&fold)));
                seen.push((finding.signal, cell));
            }
        }
        Ok([trends, flames].into_iter().filter(|section| section.len() > 1).flatten().collect())
    }

    fn investigate(
        &self,
        title: Option<String>,
        summary: Option<&String>,
        (findings, bisection): (&[Finding], Option<&Bisection>),
        work: &Work,
    ) -> Result<OpenInvestigation> {
        let mut cells = match summary {
            Some(summary) => {
                vec![Cell::Prose { text: markdown::paragraph(summary) }, findings_cell(findings)]
            }
            None => vec![sql_cell(
                "recent_runs",
                "SELECT started_at, signal, source, label, commit_sha\nFROM runs\nORDER BY started_at DESC",
            )],
        };
        cells.extend(bisection.into_iter().flat_map(bisection_cells));
        cells.extend(self.history_cells(findings, work)?);
        // The suite's common level is in no table.
        let measured = findings.iter().find(|own| {
            let suite = own.history.as_ref().and_then(|history| history.suite_move.as_ref());
            suite.is_none_or(|suite| !suite.is_common_level)
        });
        cells.extend(measured.map(|first| {
            let heading = format!("The newest runs of {}", first.title);
            let options = [("fold", &*heading), ("sort", "-time"), ("limit", "15")].into_iter();
            let cell = sql_cell("history", &raw_data_query(first));
            options.fold(cell, |cell, (key, value)| cell.with_option(key, Some(value)))
        }));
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

/// Its report, and the flame graph of each culprit against its parent.
fn bisection_cells(bisection: &Bisection) -> Vec<Cell> {
    let mut report = Report::default();
    report.prose("## Bisection");
    report.bisection(bisection);
    let profiles = bisection.culprits.iter().filter_map(|culprit| culprit.profiles.as_ref());
    let flames = profiles.map(|(base, new)| {
        let [base, new] =
            [base, new].map(|ids| Vec::from_iter(ids.iter().map(|id| id.0.as_str())).join(","));
        Cell::Profile { base, new, options: Vec::new() }
    });
    let text = report.into_text().trim_end().into();
    [Cell::Prose { text }].into_iter().chain(flames).collect()
}

/// Adds those of `others` that it lacks, while it has few of their signal.
fn add_worst(findings: &mut Vec<Finding>, others: impl Iterator<Item = Finding>) {
    const MAX_OF_A_SIGNAL: usize = 2;
    for other in others {
        let alike = findings.iter().filter(|own| own.signal == other.signal).count();
        if alike < MAX_OF_A_SIGNAL && findings.iter().all(|own| own.id != other.id) {
            findings.push(other);
        }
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
    let is_job_time = |about| [TestSubject::JobDuration, TestSubject::JobQueue].contains(&about);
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
        Signal::Test if finding.test.as_ref().is_some_and(|test| is_job_time(test.about)) => {
            return format!(
                "SELECT started_at AS time, commit_sha[:7] AS commit, duration_s, queued_s, state, url\n\
                 FROM ci_jobs\nWHERE job = {subject}\nORDER BY time"
            );
        }
        Signal::Test if finding.is_of_job() => (
            "state, url",
            format!("runs\nWHERE signal = 'test' AND coalesce(job, {subject}) = {subject}"),
        ),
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
