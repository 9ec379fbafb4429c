use std::io;

use clap::Args;
use driftbook_workbench::{Answer, Error, Excerpt, Result, units::count};

use crate::{Context, Exit};

/// The terminal's table stops here, and says so. The other formats have every row.
const MOST_DRAWN: usize = 1000;

#[derive(Args)]
pub struct Sql {
    /// The query, or - to read it from standard input
    #[arg(allow_hyphen_values = true)]
    text: String,
}

impl Sql {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let sql = match self.text.as_str() {
            "-" => io::read_to_string(io::stdin())
                .map_err(|cause| Error::input(format!("cannot read standard input: {cause}")))?,
            _ => self.text,
        };
        let answer = context
            .workbench
            .sql(&sql, &context.work)
            .map_err(|error| pointing_into(&sql, error))?;
        print(&answer, context).map(|()| Exit::Done)
    }
}

pub fn print(answer: &Answer, Context { workbench, work, out }: &Context) -> Result<()> {
    if let Some(format) = out.format.streamed() {
        return out.write(|out| {
            workbench.stream(&answer.result, &mut *format.writer(&answer.columns, out)?, work)
        });
    }
    let rows = workbench.page(&answer.result, &(0..MOST_DRAWN), work)?;
    let shown = rows.len();
    out.table(&Excerpt { columns: answer.columns.clone(), rows, total: answer.rows })?;
    let total = count(answer.rows, "row");
    if shown < answer.rows {
        return out.line(format!("The first {shown} of {total}. --format csv or json prints all."));
    }
    out.note(total);
    Ok(())
}

/// Adds the line of SQL that the error is about, with a mark under the place.
pub fn pointing_into(sql: &str, error: Error) -> Error {
    let Some(position) = error.position else { return error };
    let before: String = sql.chars().take(position).collect();
    let number = before.matches('\n').count();
    let column = before.rsplit('\n').next().unwrap_or_default().chars().count();
    let line = sql.lines().nth(number).unwrap_or_default().replace('\t', " ");
    let message = format!(
        "line {}, column {}: {}\n    {line}\n    {}^",
        number + 1,
        column + 1,
        error.message,
        " ".repeat(column)
    );
    Error { message, ..error }
}
