//! One cell's result, as a report prints it.

use driftbook_model::{Column, ColumnKind, Digest, Event, Result, Row, units::count};
use driftbook_notebook::{Cell, Excerpt, Report, finding_svg, test_trend_svg, trend_svg};
use driftbook_store::Arrangement;

use super::{CellResult, Shown, reading::Reading};
use crate::{Answer, ChartedFinding, EventPage};

pub(super) fn words<const N: usize>(header: [&str; N], rows: Vec<Row>) -> Excerpt {
    Excerpt {
        columns: header.map(|name| Column::new(name, ColumnKind::Text)).into(),
        total: rows.len(),
        rows,
    }
}

impl Reading<'_> {
    /// Sorted and filtered as the cell's fence says. A sort by a column that has gone is passed over, as in the window.
    pub(super) fn arranged(&self, cell: &Cell, answer: &Answer) -> Result<Answer> {
        let sort = cell.option("sort").map(|sort| match sort.strip_prefix('-') {
            Some(column) => (column.to_owned(), true),
            None => (sort.strip_prefix('+').unwrap_or(sort).to_owned(), false),
        });
        let sort = sort.filter(|(name, _)| answer.columns.iter().any(|own| own.name == *name));
        let filter = cell.option("filter").unwrap_or_default().trim().to_owned();
        if sort.is_none() && filter.is_empty() {
            return Ok(answer.clone());
        }
        self.workbench.arrange(&answer.result, &Arrangement { sort, filter }, self.work)
    }

    fn show_table(&self, report: &mut Report, cell: &Cell, whole: &Answer) -> Result<()> {
        let Answer { result, columns, rows: total, .. } = self.arranged(cell, whole)?;
        let most = cell.limit()?.unwrap_or(report.most_rows());
        let most = if report.most_rows() < Excerpt::MAX_ROWS {
            most.min(report.most_rows())
        } else {
            most
        };
        let rows = self.workbench.page(&result, &(0..most), self.work)?;
        report.formatted_table(&Excerpt { columns, rows, total }, &cell.formats())?;
        if let Some(filter) = cell.option("filter").filter(|_| total < whole.rows) {
            let all = count(whole.rows, "row");
            report.remark(&format!("The filter \"{}\" keeps {total} of {all}.", filter.trim()));
        }
        whole.notes.iter().for_each(|note| report.sentence(note));
        Ok(())
    }

    /// Each event, and under it the evidence of its findings, folded.
    fn show_findings(
        &self,
        report: &mut Report,
        name: &str,
        events: &[Event],
        findings: &[ChartedFinding],
    ) {
        let pages = EventPage::all(events, findings.iter().map(|own| &own.finding));
        let event_of = |own: &ChartedFinding| {
            pages.iter().position(|page| page.event.findings.contains(&own.finding.finding.id))
        };
        let mut placed: Vec<_> = findings.iter().map(|own| (event_of(own), own)).collect();
        placed.sort_by_key(|(event, _)| *event);
        for together in placed.chunk_by(|one, other| one.0 == other.0) {
            together[0].0.iter().for_each(|event| pages[*event].report(report));
            for (event, ChartedFinding { finding: own, chart }) in together {
                let finding = &own.finding;
                let metric = finding.metric.replace('_', " ");
                let heading = format!("Evidence for {}, {metric}", finding.title);
                let has_trend = self.cells.iter().any(|cell| {
                    matches!(cell, Cell::Trend { of, .. } if Some(of) == chart.trend.as_ref())
                });
                report.folded(event.and(Some(&heading)), |report| {
                    report.finding(finding, &own.decision());
                    if !has_trend {
                        report.picture(name, &finding.title, || finding_svg(finding, chart));
                    }
                });
            }
        }
    }

    pub(super) fn show(
        &self,
        report: &mut Report,
        cell: &Cell,
        name: &str,
        result: &CellResult,
    ) -> Result<()> {
        if result.is_pinned {
            report.remark(&format!("Pinned, as of {} UTC.", result.time.to_minute()));
        }
        result.stale.iter().for_each(|why| report.caution("Stale", why));
        result.notes.iter().for_each(|note| report.remark(note));
        match &result.shown {
            Shown::Table { answer } => self.show_table(report, cell, answer)?,
            Shown::Chart { chart } => {
                let unnamed = format!("A chart of {}", chart.spec.of);
                let description = chart.spec.title.as_ref().unwrap_or(&unnamed);
                if !report.picture(name, description, || chart.svg.clone()) {
                    report.remark(&format!("{unnamed} is left out here."));
                }
                chart.notes.iter().for_each(|note| report.remark(note));
            }
            Shown::Findings { events, caption: Some(caption), .. } => {
                report.sentence(caption);
                report.events(events);
            }
            Shown::Findings { findings, missing, open, events, .. } => {
                if let Some(open) = *open {
                    let worst = (open > findings.len())
                        .then(|| format!(" These are the worst {}.", findings.len()));
                    let open = count(open, "open finding");
                    report.sentence(&format!("The inbox has {open}.{}", worst.unwrap_or_default()));
                }
                self.show_findings(report, name, events, findings);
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
            Shown::Profile { title, svg, rows, frames } => {
                report
                    .sentence(&format!("The functions whose self cost changed most, in {title}."));
                let rows = rows.iter().take(cell.limit()?.unwrap_or(usize::MAX)).cloned();
                report.table(&words(["function", "share", "change", "cost"], rows.collect()))?;
                report.flame_graph(name, svg, frames);
            }
            Shown::Review { reviewed } => report.review(&reviewed.review),
        }
        Ok(())
    }

    /// The lines by which two results of a cell are told apart.
    pub(super) fn outline(&self, result: &CellResult) -> Result<Vec<String>> {
        let (mut report, mut bare) = (Report::default(), result.clone());
        (bare.is_pinned, bare.stale, bare.notes) = (false, None, Vec::new());
        // A table of events would not show that a finding in it has changed.
        if let Shown::Findings { caption, .. } = &mut bare.shown {
            *caption = None;
        }
        self.show(&mut report, &Cell::Prose { text: String::new() }, "", &bare)?;
        if let Shown::Chart { chart } = &result.shown {
            report
                .sentence(&format!("The drawing is {}.", Digest::of("chart").and(&chart.svg).id()));
        }
        Ok(report.into_text().lines().filter(|line| !line.is_empty()).map(String::from).collect())
    }
}
