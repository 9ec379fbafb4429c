//! What is usual in some runs of a history, and how a new value stands against that.

use std::ops::Range;

use driftbook_model::{
    Evidence,
    units::{count, number, quantity},
};

use super::History;
use crate::{
    draft::Level,
    stats::{Median, quantile},
};

/// So many runs before a change are its recent past.
pub(super) const RECENT_POINTS: usize = 30;

impl<'a> History<'a> {
    pub(super) fn shown(&self, value: f64) -> String {
        quantity(value, &self.measure.unit)
    }

    pub(super) fn period(&self, runs: &Range<usize>) -> String {
        let [first, last] = [runs.start, runs.end - 1].map(|run| self.runs[run].time().day());
        format!("{}, {first} to {last}", count(runs.len(), "run"))
    }

    /// The p05, the p50 and the p95.
    pub(super) fn band(&self, runs: &Range<usize>) -> [f64; 3] {
        let mut values = self.values[runs.clone()].to_vec();
        [0.05, 0.5, 0.95].map(|share| quantile(&mut values, share))
    }

    /// A new level against the whole of the old one, and against its last points.
    pub(super) fn against(&self, earlier: &Range<usize>, new: f64) -> [Evidence; 2] {
        let recent = earlier.start.max(earlier.end.saturating_sub(RECENT_POINTS))..earlier.end;
        let ([low, _, high], [p05, p50, p95]) = (self.band(earlier), self.band(&recent));
        let is_outside = |low: f64, high: f64| !(low..=high).contains(&new);
        let (edge, name) = if new > p50 { (p95, "p95") } else { (p05, "p05") };
        let times = |of: f64, name: &str| {
            let by = match new / of {
                ratio if ratio.is_finite() && new > 0.0 && of > 0.0 => {
                    format!("{}×", number(ratio))
                }
                _ if new > of => format!("{} above", self.shown(new - of)),
                _ if new < of => format!("{} below", self.shown(of - new)),
                _ => "equal to".into(),
            };
            format!("{by} their {name} of {}", self.shown(of))
        };
        let (shown, lies) =
            (self.shown(new), if is_outside(low, high) { "outside" } else { "within" });
        let whole = format!(
            "{shown} lies {lies} the usual range before it, {} to {} (p05 to p95 of {})",
            self.shown(low),
            self.shown(high),
            self.period(earlier)
        );
        let last = format!(
            "Against the last {} before it, {shown} is {} and {}",
            count(recent.len(), "run"),
            times(p50, "p50"),
            times(edge, name)
        );
        [
            Evidence::weighed("history", is_outside(low, high), whole),
            Evidence::weighed("recent_history", is_outside(p05, p95), last),
        ]
    }

    pub(super) fn level(
        &self,
        value: f64,
        runs: Range<usize>,
        interval: Option<(f64, f64)>,
    ) -> Level<'a> {
        Level {
            value: Some(value),
            interval,
            points: runs.map(|run| (self.runs[run], self.values[run])).collect(),
        }
    }

    /// A level is known no better than to half a tick.
    pub(super) fn interval(&self, runs: &Range<usize>, tick: Option<f64>) -> Option<(f64, f64)> {
        let (low, high) = Median::of(&self.values[runs.clone()])?.interval?;
        let half = tick.unwrap_or_default() / 2.0;
        Some(((low - half).max(low.min(0.0)), high + half))
    }
}
