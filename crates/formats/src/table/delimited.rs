//! CSV, TSV and their like as a grid. The separator and the header's row are found together.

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

/// The header is the early row that has the most known names, else the first that is all words and as wide
/// as the next. Gives how good it is, and which record.
fn find_header(
    text: &str,
    separator: u8,
    is_named: &dyn Fn(&str) -> bool,
) -> Option<((usize, usize), usize)> {
    let head = &text[..text.floor_char_boundary(MAX_TITLE_BYTES)];
    let records: Vec<_> =
        reader(head, separator).into_records().take(MAX_TITLE_ROWS).map_while(Result::ok).collect();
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
