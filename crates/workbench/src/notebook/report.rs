//! An investigation as a report: its prose, its results, and where those came from.

use std::fmt::Display;

use driftbook_model::{
    Column, ColumnKind, Digest, Error, ErrorKind, Result, Row, Time, Work,
    units::{count, dollars},
};
use driftbook_notebook::{
    Cell, Excerpt, Investigation, Report, finding_svg, test_trend_svg, trend_svg, unread_cells,
};

use super::{CellResult, Shown, is_fatal, reading::Reading, remote::not_run};
use crate::{ChartedFinding, EventPage, OpenInvestigation, Workbench};

fn words<const N: usize>(header: [&str; N], rows: Vec<Row>) -> Excerpt {
    Excerpt {
        columns: header.map(|name| Column::new(name, ColumnKind::Text)).into(),
        total: rows.len(),
        rows,
    }
}

fn not_understood(fence: impl Display) -> Error {
    Error::input(format!("the block ```{fence} is not understood, and shows as text"))
        .help("check its keys, their values and the file's line ends. A name has no spaces")
}

/// A cell's line in the footer.
fn source_row(index: usize, cell: &Cell, result: CellResult) -> Row {
    let CellResult { source, parameters, time, usd, is_pinned, .. } = result;
    let name = cell.name().map_or(format!("{} ({})", index + 1, cell.kind()), String::from);
    let source = source + if is_pinned { ", pinned" } else { "" };
    let parameters: Vec<_> =
        parameters.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    let cost = if usd > 0.0 { dollars(usd) } else { "free".into() };
    [name, source, parameters.join(", "), time.to_minute(), cost].map(Some).into()
}

impl Reading<'_> {
    /// An answer to another question is no result here, unless someone pinned it or stale ones are allowed.
    pub(super) fn current(&self, index: usize) -> Result<CellResult> {
        match self.result(index, false)? {
            CellResult { stale: Some(_), is_pinned: false, sql: Some(_), source, .. }
                if !source.starts_with("local ") && !self.workbench.allows_stale =>
            {
                Err(not_run(&source, self.workbench.is_offline()))
            }
            result => Ok(result),
        }
    }

    pub(super) fn in_cell(&self, error: Error, open: &OpenInvestigation, index: usize) -> Error {
        error.within(format!("{}, cell {}", open.path.display(), self.label(index))).at(None)
    }

    /// The blocks within prose that were meant as cells.
    pub(super) fn unread(&self, open: &OpenInvestigation, index: usize) -> Vec<Error> {
        let Cell::Prose { text } = &self.cells[index] else { return Vec::new() };
        let unread = unread_cells(text).into_iter().map(not_understood);
        unread.map(|error| self.in_cell(error, open, index)).collect()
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
            .filter(|_| !result.is_pinned && !self.workbench.allows_stale)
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
            Shown::Findings { findings, missing, open, events } => {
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
                let pages = EventPage::all(events, findings.iter().map(|own| &own.finding));
                let event_of = |own: &ChartedFinding| {
                    let id = &own.finding.finding.id;
                    pages.iter().position(|page| page.event.findings.contains(id))
                };
                let mut placed: Vec<_> = findings.iter().map(|own| (event_of(own), own)).collect();
                placed.sort_by_key(|(event, _)| *event);
                for together in placed.chunk_by(|one, other| one.0 == other.0) {
                    together[0].0.iter().for_each(|event| pages[*event].report(report));
                    for (_, ChartedFinding { finding: own, chart }) in together {
                        report.finding(&own.finding, &own.decision());
                        report
                            .picture(name, &own.finding.title, || finding_svg(&own.finding, chart));
                    }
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
            report
                .sentence(&format!("The drawing is {}.", Digest::of("chart").and(&chart.svg).id()));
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
            Err(error) if is_fatal(error) => {
                return Err(error.clone());
            }
            Err(error) => report.caution("This cell failed", &error.message),
        }
        Ok(outcome)
    }

    pub(super) fn report(
        &self,
        open: &OpenInvestigation,
        mut report: Report,
    ) -> Result<(Report, Vec<Error>)> {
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
                failures.extend(self.unread(open, index));
            } else if runnable.contains(&index) {
                match self.add(&mut report, index)? {
                    Err(error) => failures.push(self.in_cell(error, open, index)),
                    Ok(result) => {
                        failures.extend(self.gaps(open, index, &result));
                        // Two cells may show one paid answer.
                        let charge = (result.time, result.usd);
                        paid.extend((!paid.contains(&charge)).then_some(charge));
                        sources.push(source_row(index, cell, result));
                    }
                }
            }
        }
        let (name, time) = (&open.name, Time::now().to_minute());
        let usd: f64 = paid.iter().map(|(_, usd)| usd).sum();
        let cost = (usd > 0.0).then(|| format!("These results cost {} in all. ", dollars(usd)));
        let sources = words(["Cell", "Source", "Parameters", "Time (UTC)", "Cost"], sources);
        let closing = format!(
            "{}Exported by Driftbook from {name}.md at {time} UTC.",
            cost.unwrap_or_default()
        );
        report.footer(&sources, &closing)?;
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

    /// Ready to paste into a comment: one cell, or without an index all of them. An earlier answer is marked as such.
    pub fn cell_markdown(
        &self,
        name: &str,
        investigation: &Investigation,
        index: &Option<usize>,
        work: &Work,
    ) -> Result<String> {
        let workbench = &self.allowing_stale();
        let Some(index) = *index else {
            let open = OpenInvestigation {
                investigation: investigation.clone(),
                ..self.investigation(name, work)?
            };
            return Ok(workbench.report(&open, true, work)?.0);
        };
        let (reading, mut report) = (Reading::new(workbench, investigation, work), Report::short());
        match &reading.cells[reading.checked(index)?] {
            Cell::Prose { text } => report.prose(text),
            _ => drop(reading.add(&mut report, index)?),
        }
        Ok(report.into_text())
    }
}
