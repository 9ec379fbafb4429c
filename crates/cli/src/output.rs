//! Results on standard output, and everything else on standard error.

use std::io::{self, BufWriter, IsTerminal, Write};

use clap::ValueEnum;
use driftbook_workbench::{
    Column, ColumnKind, EXCEL_MARK, Error, Excerpt, Result, TableFormat, write_failed,
};
use indicatif::ProgressBar;
use serde::Serialize;

use crate::terminal::{self, harmless};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Json,
    Csv,
    #[value(alias = "markdown")]
    Md,
}

impl Format {
    /// None for the terminal's own table, which has to see every row before it draws one.
    pub fn streamed(self) -> Option<TableFormat> {
        match self {
            Self::Table => None,
            Self::Json => Some(TableFormat::Json),
            Self::Csv => Some(TableFormat::Csv),
            Self::Md => Some(TableFormat::Markdown),
        }
    }
}

#[derive(Clone)]
pub struct Output {
    pub format: Format,
    pub is_for_excel: bool,
    bar: ProgressBar,
}

impl Output {
    pub fn new(format: Format, bar: ProgressBar) -> Self {
        Self { format, is_for_excel: false, bar }
    }

    pub fn clear_progress(&self) {
        self.bar.finish_and_clear();
    }

    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        self.clear_progress();
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        fill(&mut out)?;
        out.flush().map_err(write_failed)
    }

    pub fn line(&self, text: impl AsRef<str>) -> Result<()> {
        self.write(|out| {
            writeln!(out, "{}", harmless(text.as_ref().trim_end())).map_err(write_failed)
        })
    }

    pub fn json(&self, value: &impl Serialize) -> Result<()> {
        let text = serde_json::to_string_pretty(value).map_err(Error::other)?;
        self.write(|out| writeln!(out, "{text}").map_err(write_failed))
    }

    /// `value` for a program that asked for JSON, and otherwise `sentence`.
    pub fn outcome(&self, value: &impl Serialize, sentence: impl AsRef<str>) -> Result<()> {
        if self.format == Format::Json { self.json(value) } else { self.line(sentence) }
    }

    /// `records` for a program that asked for JSON, and otherwise `table`.
    pub fn list(&self, records: &impl Serialize, table: &Excerpt, when_empty: &str) -> Result<()> {
        match self.format {
            Format::Json => self.json(records),
            Format::Table if table.rows.is_empty() => self.line(when_empty),
            _ => self.table(table),
        }
    }

    pub fn start_table(&self) -> Result<()> {
        let mark = if self.is_for_excel { EXCEL_MARK } else { &[] };
        self.write(|out| out.write_all(mark).map_err(write_failed))
    }

    pub fn table(&self, table: &Excerpt) -> Result<()> {
        self.start_table()?;
        match self.format.streamed() {
            Some(format) => self.write(|out| table.send(&mut *format.writer(&table.columns, out)?)),
            None => self.line(terminal::table(table)),
        }
    }

    pub fn is_too_narrow_for(&self, table: &Excerpt) -> bool {
        self.format == Format::Table && terminal::is_too_narrow_for(table)
    }

    pub fn note(&self, text: impl AsRef<str>) {
        // Nobody is left to tell when standard error is closed.
        self.bar.suspend(|| writeln!(io::stderr(), "{}", harmless(text.as_ref())).ok());
    }

    pub fn error(&self, error: &Error) {
        self.remark(
            "error",
            &error.message,
            error.sql.as_deref().zip(error.position),
            error.help.as_deref(),
        );
    }

    /// With a place, it shows that line of the SQL and a mark under the spot.
    pub fn remark(
        &self,
        level: &str,
        message: &str,
        place: Option<(&str, usize)>,
        help: Option<&str>,
    ) {
        match place {
            None => self.note(format!("{level}: {message}")),
            Some((sql, position)) => {
                let before: String = sql.chars().take(position).collect();
                let number = before.matches('\n').count();
                let column = before.rsplit('\n').next().unwrap_or_default().chars().count();
                let line = sql.lines().nth(number).unwrap_or_default().replace('\t', " ");
                self.note(format!(
                    "{level}: line {}, column {}: {message}\n    {line}\n    {}^",
                    number + 1,
                    column + 1,
                    " ".repeat(column)
                ));
            }
        }
        if let Some(help) = help {
            self.note(format!(" help: {help}"));
        }
    }

    /// False, without asking, where no person is there to answer.
    pub fn agrees(&self, question: &str) -> bool {
        self.is_attended()
            && self.bar.suspend(|| {
                eprint!("{} [y/N] ", harmless(question));
                let mut answer = String::new();
                io::stdin().read_line(&mut answer).is_ok()
                    && ["y", "yes"].contains(&answer.trim().to_lowercase().as_str())
            })
    }

    pub fn is_attended(&self) -> bool {
        io::stdin().is_terminal() && io::stderr().is_terminal()
    }
}

/// A table for people, from text that is already in its final form.
pub fn words<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> Excerpt {
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(Some).to_vec()).collect();
    let columns = header.map(|name| Column::new(name, ColumnKind::Text)).to_vec();
    Excerpt { columns, total: rows.len(), rows }
}
