//! A table's cells as text, from delimited text, JSON or Parquet.

use std::panic::{AssertUnwindSafe, catch_unwind};

use driftbook_model::Time;
use indexmap::IndexSet;
use parquet::{
    file::reader::{FileReader, SerializedFileReader},
    record::Field,
};
use serde_json::Value;

use super::{
    parquet_claims::{self, damaged},
    roles::Role,
};
use crate::{
    Content, Fault, MAX_BYTES, json,
    limits::{past, past_bytes},
};

/// How far down the header is looked for, past titles and notes.
const MOST_TITLE_ROWS: usize = 30;
const MOST_CELLS: usize = 100_000_000;
/// Past this, the text gets all the room that it may ever need, since each growth holds it twice.
const LARGE_TEXT: usize = 200_000_000;

#[derive(Default)]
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

pub fn is_parquet(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PAR1")
}

pub fn check_cells(cells: usize) -> Result<(), Fault> {
    if cells > MOST_CELLS {
        return Err(past("the table is larger", MOST_CELLS, "cells").help("split it"));
    }
    Ok(())
}

impl Grid {
    /// Reads at most `most_rows`. `is_named` says whether the user has given a column of this name a role.
    pub fn read(
        content: &Content,
        most_rows: usize,
        is_named: &dyn Fn(&str) -> bool,
    ) -> Result<Self, Fault> {
        let text = content.text().trim_start();
        if is_parquet(content.bytes) {
            // The library panics on some kinds of damage.
            let read = catch_unwind(AssertUnwindSafe(|| from_parquet(content.bytes, most_rows)));
            read.unwrap_or_else(|_| Err(Fault::new("the Parquet data is damaged")))
        } else if text.starts_with('{') {
            if most_rows == usize::MAX {
                json::check_size(text)?;
            }
            from_objects("line", json::lines(content).take(most_rows).collect::<Result<_, _>>()?)
        } else if text.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{')) {
            let Value::Array(objects) = json::parse(content)? else { return Err(no_header()) };
            from_objects("record", (1..).zip(objects).take(most_rows).collect())
        } else {
            from_delimited(content.text(), most_rows, is_named)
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

    pub fn fault(&self, row: usize, column: usize, cause: impl std::fmt::Display) -> Fault {
        Fault::at(format_args!("{}, column {:?}", self.place(row), self.header[column]), cause)
    }

    /// A row is cut or padded to the header's width.
    fn push(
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
fn tidy(cell: &str) -> &str {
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

fn no_header() -> Fault {
    Fault::new("it has no row of column names with values under it")
        .help("a table starts with a row such as: time,commit,benchmark,value")
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

/// The header is the early row that has the most known names, else the first that is all words and as wide
/// as the next. Gives how good it is, and which record.
fn find_header(
    text: &str,
    separator: u8,
    is_named: &dyn Fn(&str) -> bool,
) -> Option<((usize, usize), usize)> {
    let head = &text[..text.floor_char_boundary(4 << 20)];
    let records: Vec<_> = reader(head, separator)
        .into_records()
        .take(MOST_TITLE_ROWS)
        .map_while(Result::ok)
        .collect();
    let is_number = |cell: &str| {
        cell.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first))
            && !cell.contains(char::is_alphabetic)
    };
    let scored = records.iter().enumerate().filter_map(|(index, record)| {
        let names: Vec<_> = record.iter().map(tidy).filter(|name| !name.is_empty()).collect();
        let known = names
            .iter()
            .filter(|name| {
                is_named(name) || Role::of_name(name).is_some_and(|role| role != Role::Ignore)
            })
            .count();
        let is_over_values = records
            .get(index + 1)
            .is_some_and(|next| next.len() == record.len() && next.iter().map(tidy).any(is_number));
        let is_header = known > 0 || is_over_values && !names.iter().any(|name| is_number(name));
        (names.len() > 1 && is_header).then_some(((known, names.len()), index))
    });
    scored.rev().max_by_key(|(score, _)| *score)
}

fn from_delimited(
    text: &str,
    most_rows: usize,
    is_named: &dyn Fn(&str) -> bool,
) -> Result<Grid, Fault> {
    let found = [b'|', b'\t', b';', b',']
        .into_iter()
        .filter_map(|separator| Some((find_header(text, separator, is_named)?, separator)));
    let ((_, titles), separator) =
        found.max_by_key(|((score, _), _)| *score).ok_or_else(no_header)?;
    // The library holds a whole row before its width is known.
    if text.len() > MOST_CELLS {
        check_cells(memchr::memchr_iter(separator, text.as_bytes()).count())?;
    }
    let mut grid = Grid { separator: Some(separator), noun: "line", ..Grid::default() };
    let (mut reader, mut record) = (reader(text, separator), csv::StringRecord::new());
    let (mut counted, mut line) = (0, 1);
    for index in 0.. {
        if grid.rows() == most_rows || !reader.read_record(&mut record).map_err(Fault::new)? {
            break;
        }
        // The library's own count is off where lines end in CR, and before empty lines.
        let bytes = text.as_bytes();
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let start = start + bytes[start..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        line += (counted..start)
            .filter(|at| {
                bytes[*at] == b'\n' || bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n')
            })
            .count();
        counted = start;

        let cells = || record.iter().map(tidy);
        let width = cells().rev().skip_while(|cell| cell.is_empty()).count();
        let is_note = cells().skip(1).all(str::is_empty) && record[0].starts_with('#');
        let is_rule = cells().all(|cell| cell.chars().all(|letter| "-=: ".contains(letter)));
        if index == titles {
            grid.header = cells()
                .take(width)
                .map(|name| name.trim_start_matches("# ").trim_matches('"').into())
                .collect();
        } else if index < titles || is_note || is_rule || cells().take(width).eq(&grid.header) {
            continue;
        } else if width > grid.header.len() {
            let cause = format!("it has {width} values under {} column names", grid.header.len());
            return Err(Fault::on_line(line, cause).help(
                "put quotes around a value that holds the separator, as a decimal comma does",
            ));
        } else {
            // The library takes quotes as such only where no space comes before them.
            grid.push(
                line,
                cells().map(|cell| {
                    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
                }),
            )?;
        }
    }
    Ok(grid)
}

fn from_objects(noun: &'static str, objects: Vec<(usize, Value)>) -> Result<Grid, Fault> {
    // An object within a row, such as its tags, gives a column for each of its own keys.
    fn flattened(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
        json::entries(object).flat_map(|(key, value)| {
            json::entries(value).chain((!value.is_object()).then_some((key, value)))
        })
    }
    let names: IndexSet<_> =
        objects.iter().flat_map(|(_, object)| flattened(object)).map(|(key, _)| key).collect();
    check_cells(objects.len().saturating_mul(names.len()))?;
    let mut grid = Grid {
        header: names.iter().map(|name| name.to_string()).collect(),
        noun,
        ..Grid::default()
    };
    for (number, object) in &objects {
        let mut cells = vec![String::new(); names.len()];
        for (key, value) in flattened(object).filter(|(_, value)| !value.is_null()) {
            if let Some(column) = names.get_index_of(key) {
                cells[column] = json::word(value)
                    .unwrap_or_else(|| value.as_str().map_or(value.to_string(), String::from));
            }
        }
        grid.push(*number, cells)?;
    }
    Ok(grid)
}

fn from_parquet(bytes: &[u8], most_rows: usize) -> Result<Grid, Fault> {
    parquet_claims::check(bytes)?;
    let file = SerializedFileReader::new(bytes::Bytes::copy_from_slice(bytes)).map_err(damaged)?;
    let header = file
        .metadata()
        .file_metadata()
        .schema()
        .get_fields()
        .iter()
        .map(|field| field.name().into());
    let mut grid = Grid { header: header.collect(), noun: "row", ..Grid::default() };
    let time = |micros: Option<i64>| {
        micros.and_then(Time::from_micros).map_or("a time out of range".into(), String::from)
    };
    let text = |field: &Field| match field {
        Field::Null => String::new(),
        Field::Str(text) => text.clone(),
        Field::Bytes(bytes) => String::from_utf8_lossy(bytes.data()).into(),
        Field::Double(value) => value.to_string(),
        Field::Float(value) => value.to_string(),
        Field::Date(days) => time(i64::from(*days).checked_mul(86_400_000_000)),
        Field::TimestampMillis(millis) => time(millis.checked_mul(1000)),
        Field::TimestampMicros(micros) => time(Some(*micros)),
        other => other.to_string(),
    };
    for (number, row) in (1..).zip(file.get_row_iter(None).map_err(damaged)?).take(most_rows) {
        grid.push(number, row.map_err(damaged)?.get_column_iter().map(|(_, field)| text(field)))?;
    }
    Ok(grid)
}
