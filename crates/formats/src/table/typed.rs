//! A table of any content, as a spreadsheet saved it, with a type for each column.

use std::collections::HashSet;

use driftbook_model::{Field, FieldType, TextColumn, Time};

use super::{Decimal, TableOptions, dates, delimited, grid::Grid, margins, numbers};
use crate::{Content, Fault, excerpt};

/// A column with one of these words in its name stays text, or the release 4.20 would become 4.2.
const LABELS: [&str; 6] = ["version", "release", "commit", "sha", "hash", "branch"];
/// Up to here, a floating-point number holds every whole number.
const MAX_EXACT: f64 = 9e15;

pub struct TypedTable {
    pub columns: Vec<TextColumn>,
    /// Why a column that looks like numbers or dates was left as text.
    pub doubts: Vec<Fault>,
    /// The rows that were left out, and the cells that keep a column of numbers as text.
    pub notes: Vec<Fault>,
}

/// A type, and the value of each cell that holds something.
type Typed = (FieldType, Vec<String>);

impl TypedTable {
    /// From delimited text, or from JSON objects.
    pub fn read(bytes: &[u8], options: &TableOptions) -> Result<Self, Fault> {
        let content = Content::new(bytes);
        if content.text().is_empty() && !bytes.is_empty() {
            return Err(Fault::new("it is not text").help("save the sheet as CSV"));
        }
        let mut grid = match Grid::of_json(&content, usize::MAX)? {
            Some(grid) => grid,
            None => delimited::read_any(content.text())?,
        };
        let mut notes = trim_margins(&mut grid);
        notes.extend((0..grid.header.len()).filter_map(|column| stray_word(&grid, column)));
        let numeric: Vec<_> = (0..grid.header.len()).filter(|at| is_numeric(&grid, *at)).collect();
        // One column that shows its decimal mark settles it for the others.
        let marks = numbers::marks(&grid, &numeric, options.decimal).ok();
        let (mut columns, mut doubts) = (Vec::new(), Vec::new());
        for (column, name) in distinct_names(&grid.header).into_iter().enumerate() {
            let typed = match numeric.binary_search(&column) {
                Ok(at) => {
                    let mark = marks.as_ref().map(|marks| marks[at]).or(options.decimal);
                    as_numbers(&grid, column, mark).map(Some)
                }
                Err(_) => {
                    as_times(&grid, column, options).map(|own| own.or(as_booleans(&grid, column)))
                }
            };
            let mut values = vec![None; grid.rows()];
            let kind = match typed.map_err(|doubt| doubts.push(doubt)) {
                Ok(Some((kind, own))) => {
                    grid.filled(column)
                        .zip(own)
                        .for_each(|((row, _), own)| values[row] = Some(own));
                    kind
                }
                _ => {
                    let cell = |row| Some(grid.cell(row, column)).filter(|own| !own.is_empty());
                    values = (0..grid.rows()).map(|row| cell(row).map(String::from)).collect();
                    FieldType::Text
                }
            };
            columns.push(TextColumn { field: Field { name, kind }, values });
        }
        Ok(Self { columns, doubts, notes })
    }
}

/// A row of units would make each column text, and a row of totals would double each sum.
fn trim_margins(grid: &mut Grid) -> Vec<Fault> {
    let mut notes = Vec::new();
    if grid.rows() > 2 && margins::units_row(grid).is_some() {
        notes.push(Fault::at(grid.place(0), "it gives units, and was left out"));
        grid.drop_first();
    }
    if margins::ends_in_sums(grid) {
        let cause = "it sums up the rows above it, and was left out";
        notes.push(Fault::at(grid.place(grid.rows() - 1), cause));
        grid.drop_last();
    }
    notes
}

/// The first cell that is no number, in a column where most are.
fn stray_word(grid: &Grid, column: usize) -> Option<Fault> {
    let words = || grid.filled(column).filter(|(_, cell)| !is_number(cell));
    let (row, cell) = words().next()?;
    let cause = format!("{} is no number, so the column is text", excerpt(cell));
    (!is_label(&grid.header[column]) && words().count() * 2 < grid.filled(column).count())
        .then(|| grid.fault(row, column, cause))
}

/// SQL needs a name for each, and tells no letter case apart.
fn distinct_names(header: &[String]) -> Vec<String> {
    let mut taken = HashSet::new();
    let name = |(number, own): (usize, &String)| {
        let mut name = if own.is_empty() { format!("column{number}") } else { own.clone() };
        while !taken.insert(name.to_lowercase()) {
            name = format!("{name}_{number}");
        }
        name
    };
    (1..).zip(header).map(name).collect()
}

/// Whether it has cells that hold something, and all of them are so.
fn all_are(grid: &Grid, column: usize, is: impl Fn(&str) -> bool) -> bool {
    let mut cells = grid.filled(column).peekable();
    cells.peek().is_some() && cells.all(|(_, cell)| is(cell))
}

fn is_label(name: &str) -> bool {
    let name = name.to_lowercase();
    name.split(|letter: char| !letter.is_alphabetic()).any(|own| LABELS.contains(&own))
}

fn is_number(cell: &str) -> bool {
    // A code such as 007 would lose its zeros.
    let is_code = cell.strip_prefix('0').is_some_and(|rest| rest.starts_with(char::is_numeric));
    !is_code && numbers::split(cell).is_some_and(|(_, unit)| unit.is_empty())
}

fn is_numeric(grid: &Grid, column: usize) -> bool {
    !is_label(&grid.header[column]) && all_are(grid, column, is_number)
}

fn as_numbers(grid: &Grid, column: usize, mark: Option<Decimal>) -> Result<Typed, Fault> {
    let cells = || grid.filled(column).map(|(row, cell)| (row, cell.trim_start_matches('\'')));
    if cells().all(|(_, cell)| cell.trim_start_matches('-').bytes().all(|own| own.is_ascii_digit()))
    {
        let fits = cells().all(|(_, cell)| cell.parse::<i64>().is_ok());
        let kind = if fits { FieldType::Int } else { FieldType::Text };
        return Ok((kind, cells().map(|(_, cell)| cell.into()).collect()));
    }
    let mark = numbers::marks(grid, &[column], mark)?[0];
    let read = |(row, cell): (usize, &str)| {
        let cause = "it has another decimal mark than the numbers before it";
        numbers::read(cell, mark).ok_or_else(|| grid.fault(row, column, cause))
    };
    let values = cells().map(read).collect::<Result<Vec<_>, _>>()?;
    let point = if mark == Decimal::Point { '.' } else { ',' };
    let is_whole = cells().all(|(_, cell)| !cell.contains(point))
        && values.iter().all(|value| value.fract() == 0.0 && value.abs() < MAX_EXACT);
    let kind = if is_whole { FieldType::Int } else { FieldType::Float };
    Ok((kind, values.iter().map(f64::to_string).collect()))
}

fn as_times(grid: &Grid, column: usize, options: &TableOptions) -> Result<Option<Typed>, Fault> {
    // `1.2.30` is more often a version than a day.
    let is_date =
        |cell: &str| cell.len() > 7 && cell.parse::<f64>().is_err() && dates::is_date(cell);
    if !all_are(grid, column, is_date) {
        return Ok(None);
    }
    let rows: Vec<_> = grid.filled(column).map(|(row, _)| row).collect();
    let times = dates::of_rows(grid, &[column], &rows, options.dates)?.into_iter();
    Ok(Some(match all_are(grid, column, |cell| !cell.contains(':')) {
        true => (FieldType::Date, times.map(|time| time.day().to_string()).collect()),
        false => (FieldType::Timestamp, times.map(Time::to_sql).collect()),
    }))
}

fn as_booleans(grid: &Grid, column: usize) -> Option<Typed> {
    let is_boolean =
        |cell: &str| ["true", "false"].iter().any(|own| own.eq_ignore_ascii_case(cell));
    let values = || grid.filled(column).map(|(_, cell)| cell.to_lowercase()).collect();
    all_are(grid, column, is_boolean).then(|| (FieldType::Bool, values()))
}
