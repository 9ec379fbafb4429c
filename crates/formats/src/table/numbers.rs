//! Numbers as people and spreadsheets write them.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use driftbook_model::Remedy;

use super::grid::Grid;
use crate::{Fault, excerpt, finite_number};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Decimal {
    Point,
    Comma,
}

const SPACES: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// What programs and spreadsheets write after a division by zero or an overflow.
pub fn is_not_finite(cell: &str) -> bool {
    const WORDS: [&str; 7] = ["inf", "infinity", "∞", "nan", "nan(ind)", "#div/0!", "#num!"];
    let word = cell.trim_start_matches(['+', '-', '−']);
    !word.starts_with(|first: char| first.is_ascii_digit())
        && WORDS.iter().any(|own| word.split(' ').next().unwrap_or(word).eq_ignore_ascii_case(own))
}

/// A cell's number, and the unit after it.
pub fn split(cell: &str) -> Option<(&str, &str)> {
    let cell = cell.strip_prefix('\'').unwrap_or(cell);
    let is_exponent = |at: usize| {
        cell[at + 1..]
            .trim_start_matches(['+', '-'])
            .starts_with(|next: char| next.is_ascii_digit())
    };
    let end = cell.char_indices().find(|&(at, letter)| {
        !(letter.is_ascii_digit()
            || ".,+-−".contains(letter)
            || SPACES.contains(&letter)
            || "eE".contains(letter) && is_exponent(at))
    });
    let (number, unit) = cell.split_at(end.map_or(cell.len(), |(at, _)| at));
    let number = number.trim_end();
    let is_unit = unit.chars().all(|letter| letter.is_alphabetic() || "/%".contains(letter));
    // Where a letter follows the digits at once, they may be the start of a hash.
    let is_hash = number.len() + unit.len() == cell.len()
        && unit.len() > 1
        && unit.bytes().all(|byte| byte.is_ascii_hexdigit());
    (is_unit
        && !is_hash
        && [Decimal::Point, Decimal::Comma].iter().any(|decimal| read(number, *decimal).is_some()))
    .then_some((number, unit))
}

/// The other mark may stand only between groups of three digits, or of two as in India.
pub fn read(number: &str, decimal: Decimal) -> Option<f64> {
    if decimal == Decimal::Point
        && let Some(value) = finite_number(number)
    {
        return Some(value);
    }
    let (mark, grouping) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let number = number.replace('−', "-");
    let (whole, fraction) = number.split_once(mark).unwrap_or((&number, ""));
    let groups: Vec<_> = whole
        .trim_start_matches(['+', '-'])
        .split(|letter| letter == grouping || SPACES.contains(&letter))
        .collect();
    let is_grouped = match groups[..] {
        [first, ref middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && last.len() == 3
                && last.bytes().all(|byte| byte.is_ascii_digit())
                && middle.iter().all(|group| (2..=3).contains(&group.len()))
        }
        _ => true,
    };
    let sign = if whole.starts_with('-') { "-" } else { "" };
    let fraction = if fraction.is_empty() { String::new() } else { format!(".{fraction}") };
    is_grouped.then(|| finite_number(&format!("{sign}{}{fraction}", groups.concat())))?
}

/// The mark of each of these columns: what its own cells show, else what the other columns do.
pub fn marks(
    grid: &Grid,
    columns: &[usize],
    given: Option<Decimal>,
) -> Result<Vec<Decimal>, Fault> {
    const HELP: Remedy = Remedy::ChooseDecimal;
    if let Some(given) = given {
        return Ok(vec![given; columns.len()]);
    }
    let readings = |column: usize| {
        grid.filled(column).filter(|(_, cell)| cell.contains(['.', ','])).filter_map(
            |(row, cell)| {
                let number = split(cell)?.0;
                Some((row, cell, read(number, Decimal::Point), read(number, Decimal::Comma)))
            },
        )
    };
    let shown = |column: usize| {
        readings(column).find_map(|(.., point, comma)| match (point, comma) {
            (Some(_), None) => Some(Decimal::Point),
            (None, Some(_)) => Some(Decimal::Comma),
            _ => None,
        })
    };
    let own: Vec<_> = columns.iter().map(|column| shown(*column)).collect();
    let agreed = own
        .iter()
        .flatten()
        .next()
        .filter(|first| own.iter().flatten().all(|other| other == *first));
    let mark = |(&column, own): (&usize, &Option<Decimal>)| {
        // Semicolons are what a spreadsheet separates with where a point groups thousands.
        let mut doubtful = readings(column)
            .filter(|(_, cell, ..)| cell.contains(',') || grid.separator == Some(b';'));
        match own.or(agreed.copied()).ok_or_else(|| doubtful.next()) {
            Ok(mark) => Ok(mark),
            Err(Some((row, cell, Some(point), Some(comma)))) => {
                let (large, small) = (point.max(comma), point.min(comma));
                let cause = format!("{} could mean {large} or {small}", excerpt(cell));
                Err(grid.fault(row, column, cause).help(HELP))
            }
            Err(_) => Ok(Decimal::Point),
        }
    };
    columns.iter().zip(&own).map(mark).collect()
}
