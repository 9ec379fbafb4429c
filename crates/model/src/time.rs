use std::{fmt, str::FromStr, time::SystemTime};

use jiff::{Timestamp, civil::DateTime, fmt::rfc2822, tz::Offset};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Day, Error, units::count};

/// An instant, to the microsecond. It is always shown in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
#[serde(try_from = "String", into = "String")]
#[ts(type = "string")]
pub struct Time(Timestamp);

impl Time {
    pub const MICROS_A_DAY: i64 = 24 * 60 * 60 * 1_000_000;
    pub const EPOCH: Self = Self(Timestamp::UNIX_EPOCH);
    pub const LAST: Self = Self(Timestamp::MAX);

    pub fn now() -> Self {
        Self::truncated(Timestamp::now())
    }

    pub fn from_micros(micros: i64) -> Option<Self> {
        Timestamp::from_microsecond(micros).ok().map(Self)
    }

    pub fn from_system(time: SystemTime) -> Option<Self> {
        Timestamp::try_from(time).ok().map(Self::truncated)
    }

    pub fn micros(self) -> i64 {
        self.0.as_microsecond()
    }

    /// None where `earlier` is later, as two clocks that disagree can have it.
    pub fn seconds_since(self, earlier: Self) -> Option<f64> {
        (earlier <= self).then(|| (self.micros() - earlier.micros()) as f64 / 1e6)
    }

    pub fn day(self) -> Day {
        Day(Offset::UTC.to_datetime(self.0).date())
    }

    /// Reads a time, or a day as [`Day::read`] does. As the start of a period, a day means its first instant.
    pub fn read_start(text: &str) -> Result<Self, Error> {
        Day::relative(text, Day::today()).map_or(text.into(), String::from).parse()
    }

    /// As the end of a period, a day means its last instant, so that the period has all of it.
    pub fn read_end(text: &str) -> Result<Self, Error> {
        match Day::read(text, Day::today()) {
            Ok(day) => Ok(format!("{day}T23:59:59.999999").parse().unwrap_or(Self::LAST)),
            Err(_) => text.parse(),
        }
    }

    /// As `2026-05-18 09:30:00`, with any fraction of a second.
    pub fn to_sql(self) -> String {
        self.0.strftime("%Y-%m-%d %H:%M:%S%.f").to_string()
    }

    /// As `3 hours ago`.
    pub fn age(self) -> String {
        match ((Self::now().micros() - self.micros()) / 60_000_000).max(0) as usize {
            0 => "just now".into(),
            minutes @ ..60 => format!("{minutes} min ago"),
            minutes @ ..2880 => format!("{} ago", count(minutes / 60, "hour")),
            minutes => format!("{} ago", count(minutes / 1440, "day")),
        }
    }

    /// As `2026-05-18 09:30`.
    pub fn to_minute(self) -> String {
        self.0.strftime("%Y-%m-%d %H:%M").to_string()
    }

    fn truncated(timestamp: Timestamp) -> Self {
        Self::from_micros(timestamp.as_microsecond()).unwrap_or(Self(timestamp))
    }
}

impl FromStr for Time {
    type Err = Error;

    /// Reads ISO 8601 (UTC unless it has an offset), RFC 2822, git's `%ci`, and Unix seconds.
    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        let iso = text.trim_end_matches(" UTC").replace(" +", "+").replace(" -", "-");
        // Eight digits are a date, as in 20260518.
        let seconds = || text.parse().ok().filter(|_| text.len() > 8);
        (iso.parse().ok())
            .or_else(|| Offset::UTC.to_timestamp(iso.parse::<DateTime>().ok()?).ok())
            .or_else(|| rfc2822::DateTimeParser::new().parse_timestamp(text).ok())
            .or_else(|| Timestamp::from_second(seconds()?).ok())
            .map(Self::truncated)
            .ok_or_else(|| {
                Error::input(format!(
                    "\"{text}\" is not a time such as 2026-05-18, 2026-05-18T09:30:00Z or Unix seconds"
                ))
            })
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl TryFrom<String> for Time {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Time> for String {
    fn from(time: Time) -> Self {
        time.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_instant_reads_the_same() {
        for text in [
            "2026-05-18T09:30:00Z",
            "2026-05-18 09:30",
            "2026-05-18T09:30:00 UTC",
            "2026-05-18T11:30:00+02:00",
            "2026-05-18 04:30:00 -0500",
            "Mon, 18 May 2026 09:30:00 GMT",
            "1779096600",
        ] {
            assert_eq!(text.parse::<Time>().unwrap().to_string(), "2026-05-18T09:30:00Z", "{text}");
        }
    }

    #[test]
    fn a_bare_date_is_midnight_and_an_ambiguous_one_is_refused() {
        assert_eq!("20260518".parse::<Time>().unwrap().to_string(), "2026-05-18T00:00:00Z");
        assert!("01/02/2026".parse::<Time>().is_err());
        assert!("2026".parse::<Time>().is_err());
    }
}
