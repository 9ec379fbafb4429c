//! A table that a known tool wrote, read by the names of its columns however it was saved since.

use std::fmt;

use super::{
    Decimal, Role, dates, delimited,
    grid::{Grid, is_missing, no_header},
    margins, numbers,
};
use crate::{Content, Fault, Match, excerpt, units};

pub struct Sheet {
    grid: Grid,
    given_mark: Option<Decimal>,
    marks: Vec<(usize, Decimal)>,
}

impl Sheet {
    /// `names` are columns that the tool always writes, in lower case.
    pub fn recognise(content: &Content, names: &[&str]) -> Match {
        match Self::read_rows(content, names, 1) {
            // Someone has made a history of it, which is a table of their own.
            Ok(sheet) if sheet.names_runs() => Match::No,
            // Documents quote results as Markdown.
            Ok(sheet) if sheet.grid.separator == Some(b'|') => Match::Possible,
            Ok(_) => Match::Certain,
            Err(_) => Match::No,
        }
    }

    pub fn read(content: &Content, names: &[&str]) -> Result<Self, Fault> {
        let sheet = Self::read_rows(content, names, usize::MAX)?;
        if margins::ends_in_sums(&sheet.grid) {
            let cause = "it sums up the rows above it, and is no result of the tool's";
            return Err(sheet.fault(sheet.grid.rows() - 1, cause).help("delete the row"));
        }
        Ok(sheet)
    }

    fn read_rows(content: &Content, names: &[&str], most_rows: usize) -> Result<Self, Fault> {
        const MAX_PREAMBLE_BYTES: usize = 1 << 15;
        let lacking =
            || no_header().help(format!("it should have the columns {}", names.join(", ")));
        let text = content.text();
        let head = text[..text.floor_char_boundary(MAX_PREAMBLE_BYTES)].to_ascii_lowercase();
        if !names.iter().all(|name| head.contains(name)) {
            return Err(lacking());
        }
        let is_named =
            |own: &str| names.iter().any(|name| units::split(own).0.eq_ignore_ascii_case(name));
        let grid = delimited::read(text, most_rows, &is_named)?;
        let given_mark = content.table.and_then(|options| options.decimal);
        let sheet = Self { grid, given_mark, marks: Vec::new() };
        if names.iter().all(|name| sheet.column(name).is_some()) {
            Ok(sheet)
        } else {
            Err(lacking())
        }
    }

    fn names_runs(&self) -> bool {
        self.columns().any(|(column, name)| match Role::of_name(name) {
            Some(Role::Commit) => true,
            Some(Role::Time) => self.grid.filled(column).any(|(_, cell)| dates::is_date(cell)),
            _ => false,
        })
    }

    pub fn columns(&self) -> impl Iterator<Item = (usize, &str)> {
        self.grid.header.iter().map(String::as_str).enumerate()
    }

    /// In any letter case, and with or without a unit after it.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.grid.header.iter().position(|own| units::split(own).0.eq_ignore_ascii_case(name))
    }

    /// Without the notes among them.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        (0..self.grid.rows()).filter(|row| !self.is_note(*row))
    }

    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.grid.cell(row, column)
    }

    /// Empty where there is no such column.
    pub fn text(&self, row: usize, name: &str) -> &str {
        self.column(name).map_or("", |column| self.cell(row, column))
    }

    /// Whether the row is a note or a line of other output, which fills one cell at most.
    fn is_note(&self, row: usize) -> bool {
        self.columns().filter(|(column, _)| !self.cell(row, *column).is_empty()).count() < 2
    }

    /// Settles the decimal mark of the columns with numbers, from all of them together.
    pub fn with_numbers_in(mut self, is_numeric: impl Fn(&str) -> bool) -> Result<Self, Fault> {
        let numeric = self.columns().filter(|(_, name)| is_numeric(&name.to_lowercase()));
        let columns: Vec<_> = numeric.map(|(column, _)| column).collect();
        let marks = numbers::marks(&self.grid, &columns, self.given_mark)?;
        self.marks = columns.into_iter().zip(marks).collect();
        Ok(self)
    }

    /// A number that may not be finite, and the unit in its cell or else in its heading. None for an empty cell.
    pub fn quantity(&self, row: usize, column: usize) -> Result<Option<(f64, &str)>, Fault> {
        let (cell, heading) = (self.cell(row, column).trim_matches('*'), &self.grid.header[column]);
        let mark = self.marks.iter().find(|(own, _)| *own == column);
        let mark = mark.map_or(Decimal::Point, |(_, mark)| *mark);
        let (value, unit) = match numbers::split(cell) {
            _ if numbers::is_not_finite(cell) => (Some(f64::NAN), ""),
            _ if is_missing(cell) => return Ok(None),
            Some((number, unit)) => (numbers::read(number, mark), unit),
            None => (None, ""),
        };
        let cause = || self.grid.fault(row, column, format!("{} is not a number", excerpt(cell)));
        let unit = if unit.is_empty() { units::split(heading).1 } else { unit };
        Ok(Some((value.ok_or_else(cause)?, unit)))
    }

    /// A number that the row must have, in a unit that the tool fixes or names elsewhere.
    pub fn number(&self, row: usize, name: &str) -> Result<f64, Fault> {
        let found = self.column(name).map(|column| self.quantity(row, column)).transpose()?;
        match found.flatten() {
            Some((value, "")) => Ok(value),
            Some((_, unit)) => Err(self.fault(
                row,
                format!("its {name} has the unit {unit:?}, which the tool does not write"),
            )),
            None => Err(self.fault(row, format!("it has no {name}"))),
        }
    }

    pub fn fault(&self, row: usize, cause: impl fmt::Display) -> Fault {
        Fault::at(self.grid.place(row), cause)
    }
}
