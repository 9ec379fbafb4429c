//! When a report's tests began.

use std::ops::Range;

use driftbook_model::Time;

/// From 1971 to about 2200. Go and .NET write the year 1 for a time that they do not know, and others 1970.
const PLAUSIBLE_DAYS: Range<i64> = 365..84_000;

#[derive(Default)]
pub struct Start {
    /// The earliest.
    pub time: Option<Time>,
    /// The first stamp that is no time at which tests ran.
    pub ignored: Option<String>,
}

impl Start {
    pub fn note(&mut self, stamp: &str) {
        let is_plausible =
            |time: &Time| PLAUSIBLE_DAYS.contains(&(time.micros() / Time::MICROS_A_DAY));
        if stamp.trim().is_empty() {
            return;
        }
        match stamp.parse().ok().filter(is_plausible) {
            Some(time) => self.time = Some(self.time.map_or(time, |known| known.min(time))),
            None => _ = self.ignored.get_or_insert_with(|| stamp.into()),
        }
    }
}
