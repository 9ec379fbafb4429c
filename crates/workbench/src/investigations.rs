//! The files under `investigations/`.

use std::{
    cmp::Reverse,
    fs,
    path::{Path, PathBuf},
};

use driftbook_model::{Digest, Error, ErrorKind, Finding, FindingKind, Result, Signal, Time, Work};
use driftbook_notebook::{Cell, FindingRef, Investigation, markdown};
use serde::Serialize;
use ts_rs::TS;

use crate::{Workbench, files};

#[derive(Clone, Debug, Serialize, TS)]
pub struct InvestigationEntry {
    /// The path under `investigations/`, without `.md`.
    pub name: String,
    pub title: String,
    pub modified: Option<Time>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct OpenInvestigation {
    pub name: String,
    pub path: PathBuf,
    /// Stands for the file's text, so that a save can tell whether someone else has changed it.
    pub revision: String,
    pub investigation: Investigation,
}

fn revision(text: &str) -> String {
    Digest::of("revision").and(text).id()
}

impl Workbench {
    pub(crate) fn investigations_folder(&self) -> PathBuf {
        self.root().join("investigations")
    }

    pub(crate) fn investigation_path(&self, name: &str) -> Result<PathBuf> {
        files::named(&self.investigations_folder(), name, "md")
    }

    /// Most recently changed first. One that cannot be read is listed, and says why when it is opened.
    pub fn investigations(&self, _: &Work) -> Result<Vec<InvestigationEntry>> {
        let entries =
            files::list(&self.investigations_folder(), "md").into_iter().map(|(name, path)| {
                let title =
                    files::read(&path).ok().flatten().map(|text| Investigation::parse(&text).title);
                let modified = fs::metadata(&path).and_then(|metadata| metadata.modified()).ok();
                InvestigationEntry {
                    title: title.filter(|title| !title.is_empty()).unwrap_or_else(|| name.clone()),
                    modified: modified.and_then(Time::from_system),
                    name,
                }
            });
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by_key(|entry| Reverse(entry.modified));
        Ok(entries)
    }

    pub fn investigation(&self, name: &str, _: &Work) -> Result<OpenInvestigation> {
        open(name, &self.investigation_path(name)?)
    }

    /// `file` is a path, or the name of one of the workspace's investigations.
    pub fn find_investigation(&self, file: &str, work: &Work) -> Result<OpenInvestigation> {
        match [PathBuf::from(file), self.root().join(file)].iter().find(|path| path.is_file()) {
            Some(path) => open(&path.file_stem().unwrap_or_default().to_string_lossy(), path),
            None if Path::new(file).is_absolute() => open(file, Path::new(file)),
            None => self.investigation(file.strip_suffix(".md").unwrap_or(file), work),
        }
    }

    /// Refuses when the file is no longer at `expected`. Without that, it overwrites. Gives the new revision.
    pub fn save_investigation(
        &self,
        name: &str,
        investigation: &Investigation,
        expected: &Option<String>,
        _: &Work,
    ) -> Result<String> {
        let path = self.investigation_path(name)?;
        self.editing(|| {
            let previous = files::read(&path)?;
            if expected.is_some() && *expected != previous.as_deref().map(revision) {
                let happened = if previous.is_some() { "changed" } else { "was removed" };
                return Err(Error::new(
                    ErrorKind::Conflict,
                    format!("{name}.md {happened} on disk while it was edited here"),
                ));
            }
            let text = investigation.to_text(previous.as_deref().unwrap_or_default());
            if previous.as_ref() != Some(&text) {
                files::replace(&path, &text)?;
            }
            Ok(revision(&text))
        })
    }

    /// Writes a new file, under a name that no other has.
    pub fn add_investigation(
        &self,
        investigation: &Investigation,
        work: &Work,
    ) -> Result<OpenInvestigation> {
        let stem = Some(files::slug(&investigation.title, "-")).filter(|stem| !stem.is_empty());
        let stem = stem.unwrap_or("untitled".into());
        let (mut name, mut number) = (stem.clone(), 1);
        while !files::create_unless_present(
            &self.investigation_path(&name)?,
            &investigation.to_text(""),
        )? {
            number += 1;
            name = format!("{stem}-{number}");
        }
        self.investigation(&name, work)
    }

    /// Starts from the given findings and the worst of each signal at the same commits, each with the cell that shows it best.
    pub fn new_investigation(
        &self,
        title: &Option<String>,
        ids: &[String],
        work: &Work,
    ) -> Result<OpenInvestigation> {
        const MOST_OF_A_SIGNAL: usize = 2;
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
                    < MOST_OF_A_SIGNAL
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
            &Investigation { title: title.unwrap_or("Untitled".into()), cells },
            work,
        )
    }
}

fn open(name: &str, path: &Path) -> Result<OpenInvestigation> {
    let text = files::read(path)?.ok_or_else(|| {
        Error::input(format!("there is no investigation {}", path.display()))
            .help("`driftbook notebook list` shows those that there are")
    })?;
    Ok(OpenInvestigation {
        name: name.into(),
        path: path.into(),
        revision: revision(&text),
        investigation: Investigation::parse(&text),
    })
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
            "count(*) AS samples, median(value) AS median, unit",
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
                "test_cases JOIN runs USING (run_id)\nWHERE {subject} IN (test, classname || ' › ' || test, suite || ' › ' || test)"
            ),
        ),
    };
    let grouping = if finding.signal == Signal::Test { "" } else { "GROUP BY ALL\n" };
    format!(
        "SELECT started_at, run_id, source, commit_sha[:7] AS commit,\n       {columns}\nFROM {from}\n{grouping}ORDER BY started_at"
    )
}
