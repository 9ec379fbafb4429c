//! Reports and tables that leave the workspace.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use driftbook_model::{
    Error, ErrorKind, Finding, Result, Signal, Time, TrendOf, Work, units::count,
};
use driftbook_notebook::{
    Cell, Excerpt, FindingRef, Report, TableFormat, test_trend_svg, trend_svg,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    OpenInvestigation, ProfilePair, TriagedFinding, Workbench, cache_table, charges_table, files,
    findings_table, mirror_table, runs_table, table_of,
};

/// What the window can save to a file.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Export {
    Investigation { name: String },
    Result { result: String, name: String },
    Findings { findings: Vec<Finding> },
    Flame { pair: ProfilePair, focus: usize },
    Functions { pair: ProfilePair, with_callees: bool },
    Trend { of: TrendOf },
    Runs,
    Charges,
    Cache,
    Mirror,
}

impl Export {
    pub fn file_name(&self) -> String {
        match self {
            Self::Investigation { name } => format!("{}-report.md", files::slug(name, "-")),
            Self::Result { name, .. } => format!("{}.csv", files::slug(name, "-")),
            Self::Findings { .. } => "findings.csv".into(),
            Self::Flame { .. } => "flame-graph.svg".into(),
            Self::Functions { .. } => "functions.csv".into(),
            Self::Trend { .. } => "trend.svg".into(),
            Self::Runs => "runs.csv".into(),
            Self::Charges => "ledger.csv".into(),
            Self::Cache => "cache.csv".into(),
            Self::Mirror => "mirror.csv".into(),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Exported {
    pub files: Vec<PathBuf>,
    /// Cells that could not be shown. A report says so in their place.
    pub failures: Vec<Error>,
}

impl Workbench {
    pub fn export(&self, export: &Export, to: &Path, work: &Work) -> Result<Exported> {
        match export {
            Export::Investigation { name } => {
                return self.export_investigation(&self.investigation(name, work)?, to, work);
            }
            Export::Result { result, .. } => self.write_result(result, to, work)?,
            Export::Findings { findings } => {
                let decisions = self.decisions()?;
                let triaged: Vec<_> = findings
                    .iter()
                    .map(|one| TriagedFinding::new(one.clone(), &decisions))
                    .collect();
                write_table(&findings_table(&triaged), to)?;
            }
            Export::Flame { pair, focus } => {
                files::replace(to, &self.flame_svg(pair, *focus, work)?)?
            }
            Export::Functions { pair, with_callees } => write_table(
                &table_of(
                    &self.changed_functions(pair, "", with_callees, work)?,
                    "name before after delta is_noise costs_text",
                ),
                to,
            )?,
            Export::Trend { of } if of.signal == Signal::Test => {
                files::replace(to, &test_trend_svg(&self.test_trend(of, &None, work)?))?
            }
            Export::Trend { of } => files::replace(to, &trend_svg(&self.trend(of, work)?))?,
            Export::Runs => write_table(&runs_table(&self.runs(work)?), to)?,
            Export::Charges => write_table(&charges_table(&self.spending(work)?.charges), to)?,
            Export::Cache => write_table(&cache_table(&self.cached_results(work)?), to)?,
            Export::Mirror => write_table(&mirror_table(&self.mirrored(work)?), to)?,
        }
        Ok(Exported { files: vec![to.into()], failures: Vec::new() })
    }

    /// `to` is a Markdown file, or a folder that gets a CSV file for each named cell.
    pub fn export_investigation(
        &self,
        open: &OpenInvestigation,
        to: &Path,
        work: &Work,
    ) -> Result<Exported> {
        let extension = to.extension().map(|extension| extension.to_string_lossy().to_lowercase());
        match extension.as_deref().filter(|_| !to.is_dir()) {
            Some("md" | "markdown") => {
                let [to_file, own, others] = [to, &open.path, &self.investigations_folder()]
                    .map(|path| path.canonicalize().ok());
                if to_file.is_some_and(|to| {
                    Some(&to) == own.as_ref() || others.is_some_and(|folder| to.starts_with(folder))
                }) {
                    let message = format!(
                        "{} is an investigation, which a report would overwrite",
                        to.display()
                    );
                    return Err(Error::input(message).help("export to another file"));
                }
                let (text, failures) = self.report(open, work)?;
                files::replace(to, &text)?;
                Ok(Exported { files: vec![to.into()], failures })
            }
            None => self.write_cells(open, to, work),
            Some(other) => {
                Err(Error::input(format!("an investigation cannot be exported as .{other}"))
                    .help("name a .md file, or a folder for a CSV file per named cell"))
            }
        }
    }

    /// Runs every cell. Gives the Markdown, and the failures that it mentions.
    pub fn report(&self, open: &OpenInvestigation, work: &Work) -> Result<(String, Vec<Error>)> {
        let (mut report, mut failures) = (Report::default(), Vec::new());
        if !open.investigation.title.is_empty() {
            report.title(&open.investigation.title);
        }
        for (index, cell) in open.investigation.cells.iter().enumerate() {
            match cell {
                Cell::Prose { text } => report.prose(text),
                Cell::Sql { name, sql, .. } if !sql.trim().is_empty() => {
                    report.query(name.as_deref(), sql);
                    match self.excerpt(sql, work) {
                        Ok((excerpt, notes)) => {
                            report.table(&excerpt)?;
                            notes.iter().for_each(|note| report.sentence(note));
                        }
                        Err(error) if error.kind != ErrorKind::Input => return Err(error),
                        Err(error) => {
                            report.failure(&error);
                            failures.push(in_cell(error, open, index));
                        }
                    }
                }
                Cell::Sql { .. } => (),
                Cell::Review { pr, options } => {
                    let outcome = self
                        .stored_review(pr, options, work)
                        .map(|reviewed| report.review(&reviewed.review));
                    failures.extend(
                        stated(outcome, &mut report)?.map(|error| in_cell(error, open, index)),
                    );
                }
                Cell::Profile { base, new, .. } => {
                    let outcome =
                        self.report_profiles(&mut report, &ProfilePair::of_cell(base, new), work);
                    failures.extend(
                        stated(outcome, &mut report)?.map(|error| in_cell(error, open, index)),
                    );
                }
                Cell::Trend { of, .. } => {
                    let outcome = match of.signal {
                        Signal::Test => {
                            self.test_trend(of, &None, work).map(|trend| report.test_trend(&trend))
                        }
                        _ => self.trend(of, work).map(|trend| report.trend(&trend)),
                    };
                    failures.extend(
                        stated(outcome, &mut report)?.map(|error| in_cell(error, open, index)),
                    );
                }
                Cell::Findings { findings, .. } => {
                    let missing = self.report_findings(&mut report, findings, work)?;
                    failures.extend(missing.into_iter().map(|error| in_cell(error, open, index)));
                }
            }
        }
        let (name, time) = (&open.name, Time::now().to_minute());
        report.footer(&format!("Exported by Driftbook from {name}.md at {time} UTC."));
        Ok((report.into_text(), failures))
    }

    fn excerpt(&self, sql: &str, work: &Work) -> Result<(Excerpt, Vec<String>)> {
        let answer = self.run_cell(sql, work)?;
        let rows = self.page(&answer.result, &(0..Excerpt::MOST_ROWS), work)?;
        Ok((Excerpt { columns: answer.columns, rows, total: answer.rows }, answer.notes))
    }

    fn report_findings(
        &self,
        report: &mut Report,
        wanted: &[FindingRef],
        work: &Work,
    ) -> Result<Vec<Error>> {
        let mut missing = Vec::new();
        if wanted.is_empty() {
            let open: Vec<_> =
                self.findings(work)?.into_iter().filter(|listed| !listed.closed).collect();
            report.sentence(&format!("The inbox has {}.", count(open.len(), "open finding")));
            open.iter().for_each(|listed| {
                report.finding(&listed.finding.finding, &listed.finding.decision())
            });
        }
        for reference in wanted {
            match self.finding(&reference.id, work) {
                Ok(found) => report.finding(&found.finding.finding, &found.finding.decision()),
                Err(error) if error.kind != ErrorKind::Input => return Err(error),
                Err(error) => {
                    report.missing_finding(reference);
                    missing.push(error);
                }
            }
        }
        Ok(missing)
    }

    fn write_cells(
        &self,
        open: &OpenInvestigation,
        folder: &Path,
        work: &Work,
    ) -> Result<Exported> {
        let (mut exported, mut taken) = (Exported::default(), HashSet::new());
        for (index, cell) in open.investigation.cells.iter().enumerate() {
            let Cell::Sql { name: Some(name), sql, .. } = cell else { continue };
            let write = |taken: &mut HashSet<_>| {
                if !taken.insert(name.to_lowercase()) {
                    return Err(Error::input("an earlier cell has the same name")
                        .help("rename one of them"));
                }
                let path = files::named(folder, name, "csv")?;
                self.write_result(&self.run_cell(sql, work)?.result, &path, work).map(|()| path)
            };
            match write(&mut taken) {
                Ok(path) => exported.files.push(path),
                Err(error) if error.kind != ErrorKind::Input => return Err(error),
                Err(error) => exported.failures.push(in_cell(error, open, index)),
            }
        }
        if taken.is_empty() {
            return Err(Error::input(format!("{} has no named SQL cell", open.path.display()))
                .help("name one, as in ```sql name=slowest"));
        }
        Ok(exported)
    }

    fn write_result(&self, result: &str, to: &Path, work: &Work) -> Result<()> {
        work.doing("Writing CSV");
        let file = self.results().open(result)?;
        files::replace_with(to, |out| {
            file.send(0..usize::MAX, &mut *TableFormat::Csv.writer(&file.columns, out)?, work)
        })
    }
}

/// A cell's own failure is stated in its place, and given back. Any other ends the report.
fn stated(outcome: Result<()>, report: &mut Report) -> Result<Option<Error>> {
    match outcome {
        Err(error) if error.kind == ErrorKind::Input => {
            report.failure(&error);
            Ok(Some(error))
        }
        other => other.map(|()| None),
    }
}

fn in_cell(error: Error, open: &OpenInvestigation, index: usize) -> Error {
    let cell = match &open.investigation.cells[index] {
        Cell::Sql { name: Some(name), .. } => name.clone(),
        _ => (index + 1).to_string(),
    };
    error.within(format!("{}, cell {cell}", open.path.display())).at(None)
}

fn write_table(table: &Excerpt, to: &Path) -> Result<()> {
    files::replace_with(to, |out| table.send(&mut *TableFormat::Csv.writer(&table.columns, out)?))
}
