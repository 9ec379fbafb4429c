//! A table's cells as text, from delimited text, JSON or Parquet.

use std::fmt;

use indexmap::IndexSet;
use serde_json::Value;

use super::{delimited, parquet};
use crate::{
    Content, Fault, MAX_BYTES, json,
    limits::{past, past_bytes},
};

pub const MAX_CELLS: usize = 100_000_000;
/// Past this, the text gets all the room that it may ever need, since each growth holds it twice.
const LARGE_TEXT: usize = 200_000_000;

#[derive(Clone, Default)]
pub struct Grid {
    pub header: Vec<String>,
    /// None where numbers are typed, and so always have a decimal point.
    pub separator: Option<u8>,
    /// Each column's, where a row under the header gave them.
    pub units: Vec<String>,
    /// What was left out in reading it.
    pub notes: Vec<String>,
    /// How many rows at the start of `text` are no longer part of it.
    dropped: usize,
    /// What a row is called in a message, and each row's number.
    noun: &'static str,
    numbers: Vec<usize>,
    /// Every cell, one after the other, and where each ends.
    text: String,
    ends: Vec<u32>,
}

pub fn check_cells(cells: usize) -> Result<(), Fault> {
    if cells > MAX_CELLS {
        return Err(past("the table is larger", MAX_CELLS, "cells").help("split it"));
    }
    Ok(())
}

impl Grid {
    /// `noun` is what a message calls a row.
    pub fn new(noun: &'static str, header: Vec<String>) -> Self {
        Self { header, noun, ..Self::default() }
    }

    /// Reads at most `most_rows` of text, and all of Parquet. `is_named` says whether the user has given a column of this name a role.
    pub fn read(
        content: &Content,
        most_rows: usize,
        is_named: &dyn Fn(&str) -> bool,
    ) -> Result<Self, Fault> {
        if parquet::is_parquet(content.bytes) {
            return parquet::read(content, &|_| true)?.ok_or_else(no_header);
        }
        match Self::of_json(content, most_rows)? {
            Some(grid) => Ok(grid),
            None => delimited::read(content.text(), most_rows, is_named),
        }
    }

    /// From objects, one to a line or in a list. None for other text.
    pub fn of_json(content: &Content, most_rows: usize) -> Result<Option<Self>, Fault> {
        let text = content.text().trim_start();
        if text.starts_with('{') {
            if most_rows == usize::MAX {
                json::check_size(text)?;
            }
            from_objects("line", || json::lines(content).take(most_rows)).map(Some)
        } else if text.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{')) {
            let document = json::open(content)?;
            let objects = || (1..).zip(document.root().values()).take(most_rows).map(Ok);
            from_objects("record", objects).map(Some)
        } else {
            Ok(None)
        }
    }

    pub fn rows(&self) -> usize {
        self.numbers.len()
    }

    pub fn cell(&self, row: usize, column: usize) -> &str {
        let at = (self.dropped + row) * self.header.len() + column;
        &self.text[at.checked_sub(1).map_or(0, |before| self.ends[before] as usize)
            ..self.ends[at] as usize]
    }

    /// The cells that hold something, each with its row.
    pub fn filled(&self, column: usize) -> impl Iterator<Item = (usize, &str)> + Clone {
        (0..self.rows())
            .map(move |row| (row, self.cell(row, column)))
            .filter(|(_, cell)| !is_missing(cell))
    }

    pub fn drop_first(&mut self) {
        self.dropped += self.numbers.drain(..self.numbers.len().min(1)).count();
    }

    pub fn drop_last(&mut self) {
        self.numbers.pop();
    }

    /// As `line 7`.
    pub fn place(&self, row: usize) -> String {
        format!("{} {}", self.noun, self.numbers[row])
    }

    pub fn fault(&self, row: usize, column: usize, cause: impl fmt::Display) -> Fault {
        Fault::at(format_args!("{}, column {:?}", self.place(row), self.header[column]), cause)
    }

    /// A row is cut or padded to the header's width.
    pub fn push(
        &mut self,
        number: usize,
        cells: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<(), Fault> {
        check_cells(self.ends.len() + self.header.len())?;
        let mut cells = cells.into_iter();
        for _ in &self.header {
            if let Some(cell) = cells.next() {
                let (cell, left) = (tidy(cell.as_ref()), MAX_BYTES as usize - self.text.len());
                if cell.len() > left {
                    return Err(
                        past_bytes("the table's text is larger", MAX_BYTES).help("split it")
                    );
                } else if self.text.len() > LARGE_TEXT {
                    self.text.reserve_exact(left);
                }
                self.text.push_str(cell);
            }
            self.ends.push(self.text.len() as u32);
        }
        self.numbers.push(number);
        Ok(())
    }
}

/// Spreadsheets keep a cell as text by writing `="…"`.
pub fn tidy(cell: &str) -> &str {
    let cell = cell.trim_matches(|letter: char| {
        letter.is_whitespace() || ['\u{feff}', '\u{200b}'].contains(&letter)
    });
    cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

pub fn is_missing(cell: &str) -> bool {
    cell.len() < 5
        && ["", "-", "--", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"]
            .iter()
            .any(|word| cell.eq_ignore_ascii_case(word))
}

pub fn no_header() -> Fault {
    Fault::new("it has no row of column names with values under it")
        .help("a table starts with a row such as: time,commit,benchmark,value")
}

/// The objects are read twice, for the names and then for the cells, so that only one is held at a time.
fn from_objects<Objects: Iterator<Item = Result<(usize, Value), Fault>>>(
    noun: &'static str,
    objects: impl Fn() -> Objects,
) -> Result<Grid, Fault> {
    // An object within a row, such as its tags, gives a column for each of its own keys.
    fn flattened(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
        json::entries(object).flat_map(|(key, value)| {
            json::entries(value).chain((!value.is_object()).then_some((key, value)))
        })
    }
    let mut names = IndexSet::<String>::new();
    for (rows, object) in (1..).zip(objects()) {
        for (key, _) in flattened(&object?.1) {
            if !names.contains(key) {
                names.insert(key.into());
            }
        }
        check_cells(names.len().saturating_mul(rows))?;
    }
    let mut grid = Grid::new(noun, names.iter().cloned().collect());
    for object in objects() {
        let (number, object) = object?;
        let mut cells = vec![String::new(); names.len()];
        for (key, value) in flattened(&object).filter(|(_, value)| !value.is_null()) {
            if let Some(column) = names.get_index_of(key) {
                cells[column] = json::word(value)
                    .unwrap_or_else(|| value.as_str().map_or(value.to_string(), String::from));
            }
        }
        grid.push(number, cells)?;
    }
    Ok(grid)
}
