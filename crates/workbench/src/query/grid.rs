//! Sorting, filtering, summing up and copying a result, all from its file.

use std::{io, path::Path};

use driftbook_model::{Column, Error, IoContext, Result, Row, RowSink, Time, Work, units::count};
use driftbook_notebook::{ColumnFormats, EXCEL_MARK, Excerpt, Report, TableFormat};
use driftbook_store::Arrangement;

use crate::{Answer, Workbench, workspace::files};

const MAX_COPIED: usize = 100_000;

impl Workbench {
    /// A new result, so that it is paged, copied and exported like any other.
    pub fn arrange(&self, result: &str, arrangement: &Arrangement, work: &Work) -> Result<Answer> {
        work.doing("Sorting and filtering");
        self.answer(
            self.workspace.results().arranged(result, arrangement, work)?,
            Time::now(),
            String::new(),
        )
    }

    /// Rows of a result, with their numbers as a report shows them. `formats` is as on a cell's fence.
    pub fn readable_rows(
        &self,
        columns: &[Column],
        rows: &[Row],
        formats: &str,
        _: &Work,
    ) -> Result<Vec<Row>> {
        Ok(ColumnFormats::new(formats).rows(columns, rows))
    }

    /// The same workspace, whose CSV files start with a byte-order mark.
    #[must_use]
    pub fn for_excel(&self) -> Self {
        Self { is_for_excel: true, ..self.clone() }
    }

    pub(crate) fn csv_writer<'a>(
        &self,
        columns: &'a [Column],
        out: &'a mut dyn io::Write,
    ) -> Result<Box<dyn RowSink + 'a>> {
        if self.is_for_excel {
            out.write_all(EXCEL_MARK).map_err(driftbook_notebook::write_failed)?;
        }
        TableFormat::Csv.writer(columns, out)
    }

    /// A few words on each column.
    pub fn summaries(&self, result: &str, work: &Work) -> Result<Vec<String>> {
        work.doing("Summing up the columns");
        self.workspace.results().open(result)?.summaries(work)
    }

    /// As TSV, whole; or as much as fits a comment, in Markdown that says what was cut.
    pub fn copy_result(&self, result: &str, as_markdown: &bool, work: &Work) -> Result<String> {
        let (file, mut text) = (self.workspace.results().open(result)?, Vec::new());
        if *as_markdown {
            let (rows, mut report) =
                (self.page(result, &(0..Excerpt::MAX_ROWS), work)?, Report::short());
            report.table(&Excerpt { columns: file.columns, rows, total: file.rows })?;
            return Ok(report.into_text());
        } else if file.rows > MAX_COPIED {
            return Err(Error::input(format!(
                "the clipboard takes {}; export the CSV for more",
                count(MAX_COPIED, "row")
            )));
        }
        file.send(0..file.rows, &mut *TableFormat::Tsv.writer(&file.columns, &mut text)?, work)?;
        Ok(String::from_utf8_lossy(&text).into())
    }

    /// As Parquet where the file is so named, and else as CSV.
    pub(crate) fn write_result(&self, result: &str, to: &Path, work: &Work) -> Result<()> {
        work.doing("Writing the table");
        let file = self.workspace.results().open(result)?;
        files::replace_with(to, |out| {
            match to.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("parquet"))
            {
                true => io::copy(&mut self.workspace.results().bytes(result)?, out)
                    .map(drop)
                    .cannot("write", to),
                false => file.send(0..usize::MAX, &mut *self.csv_writer(&file.columns, out)?, work),
            }
        })
    }
}
