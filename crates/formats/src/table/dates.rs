//! Dates as people and spreadsheets write them. One without a zone is in UTC.

use std::collections::HashMap;

use driftbook_model::{Remedy, Time};
use jiff::{fmt::strtime::BrokenDownTime, tz::Offset};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::grid::Grid;
use crate::{Fault, excerpt};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    /// The day comes first.
    Dmy,
    Mdy,
}

/// Each separator between the parts of a date is taken as a space.
const DATES: [&str; 9] = [
    "%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%Y %b %d", "%b %d %y",
    "%Y%m%d",
];
const CLOCKS: [&str; 6] =
    ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f %p", "%I:%M %p", "%I:%M:%S%p", "%I:%M%p"];
const ZONES: [&str; 5] = ["", " %z", "%z", " %:z", "%:z"];
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

pub fn is_day_number(cell: &str) -> bool {
    day_number(cell).is_some()
}

/// Spreadsheets count days from 1899-12-30. These are the years 1982 to 2091.
fn day_number(cell: &str) -> Option<Time> {
    const DAYS_TO_1970: f64 = 25_569.0;
    let days = cell
        .replace(',', ".")
        .parse::<f64>()
        .ok()
        .filter(|days| (30_000.0..70_000.0).contains(days));
    Time::from_micros(((days? - DAYS_TO_1970) * 86_400.0).round() as i64 * 1_000_000)
}

/// Seconds since 1970 or thousandths of them, to three places down, from 1990 to 2100.
fn unix(cell: &str) -> Option<Time> {
    let number: f64 = cell.parse().ok()?;
    let scale = [1.0, 1e3, 1e6, 1e9]
        .into_iter()
        .find(|scale| (6.3e8..4.1e9).contains(&(number / scale)))?;
    Time::from_micros((number / scale * 1e6).round() as i64)
}

pub fn is_clock(cell: &str) -> bool {
    cell.contains(':') && read(&format!("2000-01-01 {cell}"), DateOrder::Dmy).is_some()
}

pub fn is_date(cell: &str) -> bool {
    read(cell, DateOrder::Dmy).or_else(|| read(cell, DateOrder::Mdy)).is_some()
}

fn read(cell: &str, order: DateOrder) -> Option<Time> {
    let cell = cell.trim_start_matches('\'');
    // From 1970 to about 2200.
    let is_plausible = |time: &Time| (0..7_300_000_000_000_000).contains(&time.micros());
    // Eight digits are a date such as 20260518.
    if cell.parse::<f64>().is_ok() && cell.len() != 8 {
        return unix(cell);
    }
    cell.parse().ok().or_else(|| spelled(cell, order)).filter(is_plausible)
}

fn spelled(cell: &str, order: DateOrder) -> Option<Time> {
    let cell = cell.replace(['\u{a0}', '\u{202f}'], " ").replace(" at ", " ");
    let cell = ["UTC", "GMT", "Z"]
        .iter()
        .fold(cell.as_str(), |cell, zone| cell.trim_end_matches(zone))
        .trim();
    let clock_start = cell.find(':').map_or(cell.len(), |colon| {
        cell[..colon].trim_end_matches(|letter: char| letter.is_ascii_digit()).len()
    });
    let (date, clock) = cell.split_at(clock_start);
    let mut parts: Vec<_> = date
        .trim_end_matches('T')
        .split(|letter: char| !letter.is_alphanumeric() || "年月日".contains(letter))
        .filter(|part| !part.is_empty())
        .collect();
    if parts.len() > 3 && WEEKDAYS.iter().any(|day| parts[0].to_lowercase().starts_with(day)) {
        parts.remove(0);
    }
    let parts: Vec<_> = (parts.iter())
        .map(|part| match *part {
            "Sept" => "Sep",
            _ if part.starts_with(|first: char| first.is_ascii_digit()) => {
                ["st", "nd", "rd", "th"].iter().fold(*part, |part, end| part.trim_end_matches(end))
            }
            _ => part,
        })
        .collect();
    let numeric = match (order, parts.last()?.len()) {
        (DateOrder::Dmy, 2) => "%d %m %y",
        (DateOrder::Dmy, _) => "%d %m %Y",
        (DateOrder::Mdy, 2) => "%m %d %y",
        (DateOrder::Mdy, _) => "%m %d %Y",
    };
    let text = parts.join(" ");
    let day = DATES
        .iter()
        .chain([&numeric])
        .filter_map(|form| BrokenDownTime::parse(form, &text).ok()?.to_date().ok())
        .find(|day| day.year() >= 1970)?;
    let mut forms = CLOCKS.iter().flat_map(|form| ZONES.map(|zone| format!("{form}{zone}")));
    let (time, offset) = match clock {
        "" => Default::default(),
        _ => forms
            .find_map(|form| BrokenDownTime::parse(form, clock).ok())
            .and_then(|parsed| Some((parsed.to_time().ok()?, parsed.offset())))?,
    };
    Time::from_micros(
        offset.unwrap_or(Offset::UTC).to_timestamp(day.to_datetime(time)).ok()?.as_microsecond(),
    )
}

/// The time of every row. `columns` are one of dates, and perhaps one of times of day.
pub fn column(
    grid: &Grid,
    columns: &[usize],
    given: Option<DateOrder>,
) -> Result<Vec<Time>, Fault> {
    of_rows(grid, columns, &Vec::from_iter(0..grid.rows()), given)
}

/// The same for some rows.
pub fn of_rows(
    grid: &Grid,
    columns: &[usize],
    rows: &[usize],
    given: Option<DateOrder>,
) -> Result<Vec<Time>, Fault> {
    let mut columns = columns.to_vec();
    columns
        .sort_by_key(|column| grid.filled(*column).next().is_some_and(|(_, cell)| is_clock(cell)));
    let text = |row: usize| {
        columns.iter().map(|column| grid.cell(row, *column)).collect::<Vec<_>>().join(" ")
    };
    let is_repeat = |row: usize, before: usize| {
        columns.iter().all(|column| grid.cell(row, *column) == grid.cell(before, *column))
    };
    // Of a reading that fails, the row at which it does.
    let all = |order: DateOrder| -> Result<Vec<Time>, usize> {
        let (mut times, mut known) = (Vec::<Time>::with_capacity(rows.len()), HashMap::new());
        for (at, &row) in rows.iter().enumerate() {
            let time = match times.last() {
                Some(last) if is_repeat(row, rows[at - 1]) => Some(*last),
                _ => *known.entry(text(row)).or_insert_with_key(|text| {
                    read(text.trim(), order).or_else(|| day_number(text))
                }),
            };
            times.push(time.ok_or(row)?);
        }
        Ok(times)
    };
    // Only where the day comes first is a date written with dots.
    let dotted = grid
        .filled(columns[0])
        .next()
        .filter(|(_, cell)| cell.split(' ').next().is_some_and(|date| date.contains('.')))
        .map(|_| DateOrder::Dmy);
    let read = match given.or(dotted) {
        Some(order) => all(order),
        None => match (all(DateOrder::Dmy), all(DateOrder::Mdy)) {
            (Ok(one), Ok(other)) => {
                if let Some(at) = (0..one.len()).find(|at| one[*at] != other[*at]) {
                    let (row, one, other) = (rows[at], one[at].day(), other[at].day());
                    let cause = format!("{} could be {one} or {other}", excerpt(&text(row)));
                    let help = Remedy::ChooseDateOrder;
                    return Err(grid.fault(row, columns[0], cause).help(help));
                }
                Ok(one)
            }
            (Err(one), Err(other)) => Err(one.max(other)),
            (one, other) => one.or(other),
        },
    };
    read.map_err(|row| {
        grid.fault(row, columns[0], why_unread(text(row).trim())).help(Remedy::MendTime)
    })
}

fn why_unread(text: &str) -> String {
    if text.is_empty() {
        "the time is missing".into()
    } else if is_date(text) {
        format!("{} has its day and month in another order than the others", excerpt(text))
    } else {
        format!("{} is not a time", excerpt(text))
    }
}
