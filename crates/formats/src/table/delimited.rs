//! CSV, TSV and their like as a grid. The separator and the header's row are found together.

use std::collections::BTreeMap;

use super::{
    Role,
    grid::{Grid, MAX_CELLS, check_cells, no_header, tidy},
};
use crate::Fault;

/// How far down the header is looked for, past titles and notes.
const MAX_TITLE_ROWS: usize = 30;
const MAX_TITLE_BYTES: usize = 4 << 20;

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

fn first_records(text: &str, separator: u8) -> Vec<csv::StringRecord> {
    let head = &text[..text.floor_char_boundary(MAX_TITLE_BYTES)];
    reader(head, separator).into_records().take(MAX_TITLE_ROWS).map_while(Result::ok).collect()
}

/// The header is the early row that has the most known names, else the first that is all words and as wide
/// as the next. Gives how good it is, and which record.
fn find_header(
    text: &str,
    separator: u8,
    is_named: &dyn Fn(&str) -> bool,
) -> Option<((usize, usize), usize)> {
    let records = first_records(text, separator);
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

pub fn read(text: &str, most_rows: usize, is_named: &dyn Fn(&str) -> bool) -> Result<Grid, Fault> {
    let found = [b'|', b'\t', b';', b',']
        .into_iter()
        .filter_map(|separator| Some((find_header(text, separator, is_named)?, separator)));
    let ((_, titles), separator) =
        found.max_by_key(|((score, _), _)| *score).ok_or_else(no_header)?;
    read_rows(text, Layout { separator, titles, note_mark: "#" }, most_rows)
}

/// For a table of any content, whose header is told by its shape alone.
pub fn read_any(text: &str) -> Result<Grid, Fault> {
    /// No text has it, so each line is one cell.
    const NO_SEPARATOR: u8 = 0x1f;
    let found = [b'|', b',', b';', b'\t'].into_iter().filter_map(|separator| {
        let records = first_records(text, separator);
        let (width, rows) = most_common(records.iter().map(|record| record.len()))?;
        let (usual, _) = most_common(records.iter().map(filled_width))?;
        let titles = records.iter().position(|record| {
            record.len() >= width
                && filled_width(record) >= usual
                && record.iter().filter(|cell| !tidy(cell).is_empty()).count() > 1
        })?;
        (width > 1).then_some((rows, separator, titles))
    });
    let (_, separator, titles) =
        found.max_by_key(|(rows, ..)| *rows).unwrap_or((0, NO_SEPARATOR, 0));
    let grid = read_rows(text, Layout { separator, titles, note_mark: "# " }, usize::MAX)?;
    if grid.header.is_empty() { Err(Fault::new("it has no row of column names")) } else { Ok(grid) }
}

/// Up to its last cell that holds something.
fn filled_width(record: &csv::StringRecord) -> usize {
    record.iter().map(tidy).rev().skip_while(|cell| cell.is_empty()).count()
}

/// With how often it comes. Of two as common, the larger.
fn most_common(values: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    let mut counts = BTreeMap::<_, usize>::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    counts.into_iter().max_by_key(|(_, count)| *count)
}

struct Layout {
    separator: u8,
    /// How many records come before the header.
    titles: usize,
    /// A row whose only cell starts so is a comment.
    note_mark: &'static str,
}

fn read_rows(text: &str, layout: Layout, most_rows: usize) -> Result<Grid, Fault> {
    let Layout { separator, titles, note_mark } = layout;
    // The library holds a whole row before its width is known.
    if text.len() > MAX_CELLS {
        check_cells(memchr::memchr_iter(separator, text.as_bytes()).count())?;
    }
    let mut grid = Grid::new("line", Vec::new());
    grid.separator = Some(separator);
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
        let width = filled_width(&record);
        let is_note = cells().skip(1).all(str::is_empty) && record[0].starts_with(note_mark);
        let is_rule = cells().all(|cell| cell.chars().all(|letter| "-=:` ".contains(letter)));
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
