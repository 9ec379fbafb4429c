//! An investigation as a report: its prose, its results, and where those came from.

use std::fmt::Display;

use driftbook_model::{Error, ErrorKind, Result, Row, Time, Work, units::dollars};
use driftbook_notebook::{Cell, Hidden, Investigation, Report, markdown::inline, unread_cells};

use super::{
    CellResult, LOCAL_STORE, Shown, is_fatal, reading::Reading, remote::not_run, showing::words,
};
use crate::{OpenInvestigation, Workbench};

fn not_understood(fence: impl Display) -> Error {
    Error::input(format!("the block ```{fence} is not understood, and shows as text"))
        .help("check its keys, their values and the file's line ends. A name has no spaces")
}

/// None for a parameter that was left empty.
fn setting(name: &str, value: &str) -> Option<String> {
    (!value.is_empty()).then(|| format!("{name} = {value}"))
}

/// A cell's line in the footer.
fn source_row(index: usize, cell: &Cell, result: CellResult) -> Row {
    let CellResult { source, parameters, time, usd, is_pinned, .. } = result;
    let name = cell.name().map_or(format!("{} ({})", index + 1, cell.kind()), String::from);
    let source = source + if is_pinned { ", pinned" } else { "" };
    let parameters: Vec<_> =
        parameters.iter().filter_map(|(name, value)| setting(name, value)).collect();
    let cost = if usd > 0.0 { dollars(usd) } else { "free".into() };
    [name, source, parameters.join(", "), time.to_minute(), cost].map(Some).into()
}

impl Reading<'_> {
    /// An answer to another question is no result here, unless someone pinned it or stale ones are allowed.
    pub(super) fn current(&self, index: usize) -> Result<CellResult> {
        match self.result(index)? {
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

    fn show_cell(&self, report: &mut Report, index: usize, hidden: Hidden) -> Result<CellResult> {
        let (cell, outcome) = (&self.cells[index], self.current(index));
        let written = match cell {
            Cell::Sql { sql, .. } => Some(sql),
            _ => None,
        };
        let ran = outcome.as_ref().ok().filter(|result| result.is_pinned || written.is_none());
        let sql = ran.and_then(|result| result.sql.as_ref()).or(written);
        match hidden {
            Hidden::All => return outcome,
            Hidden::Code => (),
            Hidden::Nothing => report.query(cell.name(), sql.map(String::as_str)),
        }
        let result = self.annotated(index, outcome?);
        self.show(report, cell, &self.label(index), &result).map(|()| result)
    }

    /// A cell's own failure is stated in its place, hidden or folded though it is, and given back. Any other ends the report.
    fn add(&self, report: &mut Report, index: usize) -> Result<Result<CellResult>> {
        let cell = &self.cells[index];
        let outcome = cell.hidden().and_then(|hidden| {
            let heading = cell.option("fold").filter(|_| hidden != Hidden::All);
            report.folded(heading, |report| self.show_cell(report, index, hidden))
        });
        match (&outcome, cell.hidden()) {
            (Err(error), _) if is_fatal(error) => return Err(error.clone()),
            (Err(error), Ok(Hidden::All)) => report.caution(
                &format!("The hidden cell {} failed", inline(&self.label(index))),
                &error.message,
            ),
            (Err(error), _) => report.caution("This cell failed", &error.message),
            (Ok(_), _) => (),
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
            .filter_map(|own| setting(&own.name, &self.shown_value(own)?))
            .collect();
        if !values.is_empty() {
            report.remark(&format!("With {}.", values.join(", ")));
        }
        let (runnable, mut failures, mut sources, mut paid) =
            (self.runnable().collect::<Vec<_>>(), Vec::new(), Vec::new(), Vec::new());
        for (index, cell) in self.cells.iter().enumerate() {
            self.work.advanced("Running cells", index, self.cells.len());
            if let Cell::Prose { text } = cell {
                let prose = self.filled(text)?;
                report.prose(&prose.text);
                let unfilled = prose.failures.into_iter();
                failures.extend(unfilled.map(|error| self.in_cell(error, open, index)));
                failures.extend(self.unread(open, index));
            } else if runnable.contains(&index) {
                match self.add(&mut report, index)? {
                    Err(error) => failures.push(self.in_cell(error, open, index)),
                    Ok(result) => {
                        failures.extend(self.gaps(open, index, &result));
                        // Two cells may show one paid answer.
                        let charge = (result.time, result.usd);
                        paid.extend((!paid.contains(&charge)).then_some(charge));
                        let is_helper =
                            cell.hidden() == Ok(Hidden::All) && result.source == LOCAL_STORE;
                        sources.extend((!is_helper).then(|| source_row(index, cell, result)));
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
        let mut asked = investigation.clone();
        if let Some(cell) = asked.cells.get_mut(index).filter(|own| own.hidden() == Ok(Hidden::All))
        {
            *cell = cell.clone().with_option("hide", None);
        }
        let (reading, mut report) = (Reading::new(workbench, &asked, work), Report::short());
        match &reading.cells[reading.checked(index)?] {
            Cell::Prose { text } => report.prose(&reading.filled(text)?.text),
            _ => drop(reading.add(&mut report, index)?),
        }
        Ok(report.into_text())
    }
}
