use std::{fmt, iter, str::FromStr};

use jiff::{
    Span,
    civil::{Date, date},
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Error, Result, Time};

/// A day of the calendar, in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(try_from = "String", into = "String")]
#[ts(type = "string")]
pub struct Day(pub(crate) Date);

impl Day {
    pub fn today() -> Self {
        Time::now().day()
    }

    /// Reads a date, `today`, `yesterday`, or days or weeks from `today`, as in `-7d` and `-2w`.
    pub fn read(text: &str, today: Self) -> Result<Self> {
        Self::relative(text, today).map_or_else(|| text.parse(), Ok)
    }

    pub fn relative(text: &str, today: Self) -> Option<Self> {
        let text = text.trim().to_lowercase();
        let signed = |number: &str| {
            number.parse::<i32>().ok().filter(|count| *count == 0 || number.starts_with(['-', '+']))
        };
        let days = match (text.as_str(), text.strip_suffix('d'), text.strip_suffix('w')) {
            ("today", ..) => 0,
            ("yesterday", ..) => -1,
            (_, Some(days), _) => i64::from(signed(days)?),
            (_, _, Some(weeks)) => 7 * i64::from(signed(weeks)?),
            _ => return None,
        };
        // SQL has no year before 1, and a `Time` cannot be on the last day of 9999.
        Some(Self(today.plus(days).0.clamp(date(1, 1, 1), date(9999, 12, 30))))
    }

    /// Stops at the ends of the calendar.
    #[must_use]
    pub fn plus(self, days: i64) -> Self {
        Self(self.0.saturating_add(Span::new().days(days.clamp(-7_000_000, 7_000_000))))
    }

    pub fn days_since(self, earlier: Self) -> i64 {
        self.0.duration_since(earlier.0).as_hours() / 24
    }

    /// As `18 May 2026`.
    pub fn in_words(self) -> String {
        self.0.strftime("%-d %b %Y").to_string()
    }

    /// Every day from this one up to and including `last`.
    pub fn through(self, last: Self) -> impl Iterator<Item = Self> {
        iter::successors(Some(self), |day| day.0.tomorrow().ok().map(Self))
            .take_while(move |day| *day <= last)
    }

    /// As `2026-05-01 to 2026-05-03, 2026-05-07`. The days are in order.
    pub fn spans(days: &[Self]) -> String {
        let spans = days.chunk_by(|one, next| one.plus(1) == *next).map(|span| match span {
            [first, .., last] => format!("{first} to {last}"),
            _ => span[0].to_string(),
        });
        spans.collect::<Vec<_>>().join(", ")
    }
}

impl FromStr for Day {
    type Err = Error;

    /// The year comes first, since 01/02/2026 could be two days.
    fn from_str(text: &str) -> Result<Self> {
        let parts: Vec<_> = text.trim().split(['-', '/', '.']).collect();
        let date = match parts.as_slice() {
            _ if !parts.concat().bytes().all(|byte| byte.is_ascii_digit()) => None,
            [year, month, day] if year.len() == 4 => {
                format!("{year}-{month:0>2}-{day:0>2}").parse().ok()
            }
            [compact] if compact.len() == 8 => compact.parse().ok(),
            _ => None,
        };
        date.map(Self).ok_or_else(|| {
            Error::input(format!("\"{text}\" is not a day such as 2026-05-18, yesterday or -7d"))
        })
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl TryFrom<String> for Day {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Day> for String {
    fn from(day: Day) -> Self {
        day.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_day_reads_the_same_and_an_ambiguous_one_is_refused() {
        let today = "2026-03-07".parse().unwrap();
        for text in ["2026-02-28", "2026/2/28", "20260228", " -7d", "-1W"] {
            assert_eq!(Day::read(text, today).unwrap().to_string(), "2026-02-28", "{text}");
        }
        assert_eq!(Day::read("-999999d", today).unwrap().to_string(), "0001-01-01");
        for text in ["01/02/2026", "2026-02-30", "7d", "", "2026-02-28T10:00"] {
            assert!(Day::read(text, today).is_err(), "{text}");
        }
    }
}
