//! An investigation as Markdown, as HTML, or as a table for each named cell.

use std::path::Path;

use driftbook_model::{
    Column, ColumnKind, Error, ErrorKind, Result, Time, Work,
    units::{count, dollars},
};
use driftbook_notebook::{
    Cell, Excerpt, Investigation, Report, finding_svg, test_trend_svg, trend_svg, unread_cells,
};

use super::{CellResult, Shown, reading::Reading};
use crate::{Exported, OpenInvestigation, Workbench, files};

#[derive(Clone, Copy, Debug, Default)]
pub struct ReportOptions {
    /// To fit a GitHub comment.
    pub is_short: bool,
    /// For a folder of tables.
    pub as_parquet: bool,
}

fn words<const N: usize>(header: [&str; N], rows: Vec<driftbook_model::Row>) -> Excerpt {
    Excerpt {
        columns: header.map(|name| Column::new(name, ColumnKind::Text)).into(),
        total: rows.len(),
        rows,
    }
}

impl Reading<'_> {
    /// An answer to another question is no result here, unless someone pinned it.
    pub(super) fn current(&self, index: usize) -> Result<CellResult> {
        match self.result(index, false)? {
            CellResult { stale: Some(_), is_pinned: false, sql: Some(_), source, .. }
                if !source.starts_with("local ") =>
            {
                Err(super::remote::not_run(&source, self.workbench.is_offline()))
            }
            result => Ok(result),
        }
    }

    pub(super) fn in_cell(&self, error: Error, open: &OpenInvestigation, index: usize) -> Error {
        error.within(format!("{}, cell {}", open.path.display(), self.label(index))).at(None)
    }

    /// What a result lacks.
    pub(super) fn gaps(
        &self,
        open: &OpenInvestigation,
        index: usize,
        result: &CellResult,
    ) -> Vec<Error> {
        let missing = match &result.shown {
            Shown::Findings { missing, .. } => missing.as_slice(),
            _ => &[],
        };
        let missing = missing
            .iter()
            .map(|finding| Error::input(format!("finding {} is not in this store", finding.id)));
        let stale = result
            .stale
            .iter()
            .filter(|_| !result.is_pinned)
            .map(|why| Error::new(ErrorKind::Approval, why));
        missing.chain(stale).map(|error| self.in_cell(error, open, index)).collect()
    }

    fn show(&self, report: &mut Report, name: &str, result: &CellResult) -> Result<()> {
        if result.is_pinned {
            report.remark(&format!("Pinned, as of {} UTC.", result.time.to_minute()));
        }
        result.stale.iter().for_each(|why| report.caution("Stale", why));
        result.notes.iter().for_each(|note| report.remark(note));
        match &result.shown {
            Shown::Table { answer } => {
                let rows =
                    self.workbench.page(&answer.result, &(0..report.most_rows()), self.work)?;
                report.table(&Excerpt {
                    columns: answer.columns.clone(),
                    rows,
                    total: answer.rows,
                })?;
                answer.notes.iter().for_each(|note| report.sentence(note));
            }
            Shown::Chart { chart } => {
                if !report
                    .picture(name, &format!("A chart of {}", chart.spec.of), || chart.svg.clone())
                {
                    report.remark(&format!("A chart of {} is left out here.", chart.spec.of));
                }
                chart.notes.iter().for_each(|note| report.remark(note));
            }
            Shown::Findings { findings, missing, open } => {
                let worst = if *open > Some(findings.len()) {
                    format!(" These are the worst {}.", findings.len())
                } else {
                    String::new()
                };
                open.iter().for_each(|open| {
                    report.sentence(&format!(
                        "The inbox has {}.{worst}",
                        count(*open, "open finding")
                    ))
                });
                for own in findings {
                    report.finding(&own.finding.finding, &own.finding.decision());
                    report.picture(name, &own.finding.finding.title, || {
                        finding_svg(&own.finding.finding, &own.chart)
                    });
                }
                missing.iter().for_each(|reference| report.missing_finding(reference));
            }
            Shown::Trend { trend } => {
                report.trend(trend);
                report.picture(name, &trend.title, || trend_svg(trend));
            }
            Shown::TestTrend { trend } => {
                report.test_trend(trend);
                report.picture(name, "Pass rate by day", || test_trend_svg(trend));
            }
            Shown::Profile { title, svg, rows } => {
                report
                    .sentence(&format!("The functions whose self cost changed most, in {title}."));
                report.table(&words(["function", "share", "change", "cost"], rows.clone()))?;
                report.picture(name, "Differential flame graph", || svg.clone());
            }
            Shown::Review { reviewed } => report.review(&reviewed.review),
        }
        Ok(())
    }

    /// The lines by which two results of a cell are told apart.
    pub(super) fn outline(&self, result: &CellResult) -> Result<Vec<String>> {
        let mut report = Report::default();
        self.show(
            &mut report,
            "",
            &CellResult { is_pinned: false, stale: None, notes: Vec::new(), ..result.clone() },
        )?;
        if let Shown::Chart { chart } = &result.shown {
            report.sentence(&format!(
                "The drawing is {}.",
                driftbook_model::Digest::of("chart").and(&chart.svg).id()
            ));
        }
        Ok(report.into_text().lines().filter(|line| !line.is_empty()).map(String::from).collect())
    }

    /// A cell's own failure is stated in its place, and given back. Any other ends the report.
    fn add(&self, report: &mut Report, index: usize) -> Result<Result<CellResult>> {
        let (cell, outcome) = (&self.cells[index], self.current(index));
        let written = match cell {
            Cell::Sql { sql, .. } => Some(sql),
            _ => None,
        };
        let sql = outcome
            .as_ref()
            .ok()
            .filter(|result| result.is_pinned || written.is_none())
            .and_then(|result| result.sql.as_ref())
            .or(written);
        report.query(cell.name(), sql.map(String::as_str));
        match &outcome {
            Ok(result) => self.show(report, &self.label(index), result)?,
            Err(error) if matches!(error.kind, ErrorKind::Cancelled | ErrorKind::Other) => {
                return Err(error.clone());
            }
            Err(error) => report.caution("This cell failed", &error.message),
        }
        Ok(outcome)
    }

    fn report(&self, open: &OpenInvestigation, mut report: Report) -> Result<(Report, Vec<Error>)> {
        let Investigation { title, parameters, .. } = &open.investigation;
        if !title.is_empty() {
            report.title(title);
        }
        let values: Vec<_> = parameters
            .iter()
            .filter_map(|own| Some(format!("{} = {}", own.name, own.default.as_ref()?)))
            .collect();
        if !values.is_empty() {
            report.remark(&format!("With {}.", values.join(", ")));
        }
        let (runnable, mut failures, mut sources, mut paid) =
            (self.runnable().collect::<Vec<_>>(), Vec::new(), Vec::new(), Vec::new());
        for (index, cell) in self.cells.iter().enumerate() {
            self.work.advanced("Running cells", index, self.cells.len());
            if let Cell::Prose { text } = cell {
                report.prose(text);
                failures.extend(unread_cells(text).into_iter().map(|fence| {
                    let error = Error::input(format!("the block ```{fence} is not understood, and shows as text"));
                    self.in_cell(error.help("check its keys, their values and the file's line ends. A name has no spaces"), open, index)
                }));
            } else if runnable.contains(&index) {
                match self.add(&mut report, index)? {
                    Err(error) => failures.push(self.in_cell(error, open, index)),
                    Ok(result) => {
                        failures.extend(self.gaps(open, index, &result));
                        let CellResult { source, parameters, time, usd, is_pinned, .. } = result;
                        let parameters: Vec<_> = parameters
                            .iter()
                            .map(|(name, value)| format!("{name} = {value}"))
                            .collect();
                        let name = cell
                            .name()
                            .map_or(format!("{} ({})", index + 1, cell.kind()), String::from);
                        let cost = if usd > 0.0 { dollars(usd) } else { "free".into() };
                        // Two cells may show one paid answer.
                        paid.extend((!paid.contains(&(time, usd))).then_some((time, usd)));
                        sources.push(
                            [
                                name,
                                source + if is_pinned { ", pinned" } else { "" },
                                parameters.join(", "),
                                time.to_minute(),
                                cost,
                            ]
                            .map(Some)
                            .into(),
                        );
                    }
                }
            }
        }
        let (name, time, cost) =
            (&open.name, Time::now().to_minute(), dollars(paid.iter().map(|(_, usd)| usd).sum()));
        let sources = words(["Cell", "Source", "Parameters", "Time (UTC)", "Cost"], sources);
        report.footer(&sources, &format!("These results cost {cost} in all. Exported by Driftbook from {name}.md at {time} UTC."))?;
        Ok((report, failures))
    }
}

impl Workbench {
    /// Runs the local cells. Gives Markdown without pictures, and the failures that it mentions.
    pub fn report(
        &self,
        open: &OpenInvestigation,
        is_short: bool,
        work: &Work,
    ) -> Result<(String, Vec<Error>)> {
        let report = if is_short { Report::short() } else { Report::default() };
        Reading::new(self, &open.investigation, work)
            .report(open, report)
            .map(|(report, failures)| (report.into_text(), failures))
    }

    /// Ready to paste into a comment: one cell, or without an index all of them.
    pub fn cell_markdown(
        &self,
        name: &str,
        investigation: &Investigation,
        index: &Option<usize>,
        work: &Work,
    ) -> Result<String> {
        let (reading, mut report) = (Reading::new(self, investigation, work), Report::short());
        match index
            .map(|index| Ok::<_, Error>((index, &reading.cells[reading.checked(index)?])))
            .transpose()?
        {
            Some((_, Cell::Prose { text })) => report.prose(text),
            Some((index, _)) => drop(reading.add(&mut report, index)?),
            None => {
                return Ok(self
                    .report(
                        &OpenInvestigation {
                            investigation: investigation.clone(),
                            ..self.investigation(name, work)?
                        },
                        true,
                        work,
                    )?
                    .0);
            }
        }
        Ok(report.into_text())
    }

    pub(super) fn check_target(&self, open: &OpenInvestigation, to: &Path) -> Result<()> {
        let [to_file, own, others] =
            [to, &open.path, &self.investigations_folder()].map(|path| path.canonicalize().ok());
        let is_markdown = to.extension().is_some_and(|extension| extension == "md");
        if to_file.is_some_and(|to| {
            Some(&to) == own.as_ref()
                || is_markdown && others.is_some_and(|folder| to.starts_with(folder))
        }) {
            return Err(Error::input(format!(
                "{} is an investigation, which this would overwrite",
                to.display()
            ))
            .help("export to another file"));
        }
        Ok(())
    }

    /// `to` is a Markdown or an HTML file, a bundle, or a folder that gets a file for each named cell.
    pub fn export_investigation(
        &self,
        open: &OpenInvestigation,
        to: &Path,
        options: ReportOptions,
        work: &Work,
    ) -> Result<Exported> {
        self.check_target(open, to)?;
        let reading = Reading::new(self, &open.investigation, work);
        let extension = to.extension().map(|extension| extension.to_string_lossy().to_lowercase());
        let stem = files::slug(&to.file_stem().unwrap_or_default().to_string_lossy(), "-");
        let (report, failures) = match extension.as_deref().filter(|_| !to.is_dir()) {
            Some("md" | "markdown" | "html" | "htm") => reading.report(
                open,
                if options.is_short { Report::short() } else { Report::with_pictures(&stem) },
            )?,
            Some("driftbook") => return self.pack(open, to, work),
            None => {
                return self.write_cells(
                    &reading,
                    open,
                    to,
                    if options.as_parquet { "parquet" } else { "csv" },
                );
            }
            Some(other) => {
                return Err(Error::input(format!(
                    "an investigation cannot be exported as .{other}"
                ))
                .help("name a .md or .html file, or a folder for a table per named cell"));
            }
        };
        let mut written = vec![to.to_owned()];
        if extension.is_some_and(|extension| extension.starts_with("htm")) {
            files::replace(to, &report.into_html(&open.investigation.title))?;
        } else {
            for picture in report.pictures() {
                written.push(to.with_file_name(&picture.file));
                files::replace(&to.with_file_name(&picture.file), &picture.svg)?;
            }
            files::replace(to, &report.into_text())?;
        }
        Ok(Exported { files: written, failures })
    }

    fn write_cells(
        &self,
        reading: &Reading,
        open: &OpenInvestigation,
        folder: &Path,
        extension: &str,
    ) -> Result<Exported> {
        let mut exported = Exported::default();
        for (index, name) in
            reading.runnable().filter_map(|index| Some((index, reading.cells[index].name()?)))
        {
            let write = || {
                let (path, result) =
                    (files::named(folder, name, extension)?, reading.current(index)?);
                match (&result.shown, reading.gaps(open, index, &result).first()) {
                    (Shown::Table { answer }, None) => {
                        self.write_result(&answer.result, &path, reading.work).map(|()| path)
                    }
                    _ => Err(Error::new(ErrorKind::Approval, "it reads a result that is stale")),
                }
            };
            match write() {
                Ok(path) => exported.files.push(path),
                Err(error) if matches!(error.kind, ErrorKind::Cancelled | ErrorKind::Other) => {
                    return Err(error);
                }
                Err(error) => exported.failures.push(reading.in_cell(error, open, index)),
            }
        }
        if exported.files.is_empty() && exported.failures.is_empty() {
            return Err(Error::input(format!("{} has no named SQL cell", open.path.display()))
                .help("name one, as in ```sql name=slowest"));
        }
        Ok(exported)
    }
}
