//! The reasons for and against a move in a history.

use std::ptr;

use driftbook_model::{
    Change, Evidence, short_commit,
    units::{count, number, percent_change, probability},
};

use super::{
    Studied,
    moves::{Kind, Move},
};
use crate::{
    changes::{CONFIRMING_RUNS, Step},
    draft::{change_text, direction, name_of},
    thresholds::percent,
};

/// The 95% intervals of the old level and of the new.
pub(super) type Intervals = ((f64, f64), (f64, f64));

/// Another metric moved with this one if it did within so many runs of it.
const NEAR_RUNS: usize = 2;

/// In percent. None where an end is infinite.
pub(super) fn interval_of_change((before, after): Intervals) -> Option<(f64, f64)> {
    let (low, high) = (percent(before.1, after.0), percent(before.0, after.1));
    (low.is_finite() && high.is_finite()).then_some((low, high))
}

impl Studied<'_> {
    pub(super) fn evidence(&self, own: &Move, intervals: Option<Intervals>) -> Vec<Evidence> {
        let mut evidence = match &own.kind {
            Kind::Noise => return self.of_noise(own),
            Kind::Drift => self.of_drift(own),
            Kind::Unusual => {
                let runs = count(own.runs.len(), "run");
                let detail = format!(
                    "Only {runs} so far. It takes {CONFIRMING_RUNS} runs to confirm a change, and more on a noisy machine"
                );
                vec![Evidence::missing("confirmation", detail)]
            }
            Kind::Step { step, since } => {
                let mut evidence = self.size_of_step(own, *since, intervals);
                evidence.push(self.confirmation(own, step));
                evidence.extend(self.same_commit(own));
                evidence.extend(self.undone_by(own));
                evidence
            }
        };
        if !own.earlier.is_empty() {
            evidence.extend(self.history.against(&own.earlier, own.after));
        }
        evidence
    }

    fn of_noise(&self, own: &Move) -> Vec<Evidence> {
        let history = &self.history;
        let band = |runs| {
            let [low, _, high] = history.band(runs).map(|value| history.shown(value));
            format!("{low} to {high} ({})", history.period(runs))
        };
        vec![
            Evidence::supports("history", format!("Before, p05 to p95 was {}", band(&own.earlier))),
            Evidence::supports("spread", format!("Then p05 to p95 became {}", band(&own.runs))),
        ]
    }

    /// `more` follows the size in the sentence.
    fn effect_size(&self, own: &Move, more: &str) -> Evidence {
        let (moved, least) = (change_text(own.percent()), number(self.thresholds.min_effect));
        let detail = format!("The level moved {moved}{more}; the minimum effect is {least}%");
        Evidence::supports("effect_size", detail)
    }

    fn of_drift(&self, own: &Move) -> Vec<Evidence> {
        vec![
            self.effect_size(own, &format!(" ({})", self.history.period(&own.runs))),
            Evidence::supports("shape", "It moved little by little: no single step explains it"),
        ]
    }

    fn size_of_step(
        &self,
        own: &Move,
        since: Option<(usize, f64)>,
        intervals: Option<Intervals>,
    ) -> Vec<Evidence> {
        let interval = intervals.and_then(interval_of_change);
        let more = match (since, interval) {
            (Some((run, level)), _) => format!(
                ", which makes {} with the steps since {}",
                percent_change(percent(level, own.after)),
                name_of(self.history.runs[run])
            ),
            (None, Some((low, high))) => {
                format!(" (95% interval {} to {})", percent_change(low), percent_change(high))
            }
            (None, None) => String::new(),
        };
        let mut evidence = vec![self.effect_size(own, &more)];
        if interval.is_none() {
            let detail = "No 95% interval: it takes 6 runs at each level, and none at 0";
            evidence.push(Evidence::missing("intervals", detail));
        }
        evidence
    }

    fn confirmation(&self, own: &Move, step: &Step) -> Evidence {
        let (period, p) = (self.history.period(&self.held(own)), probability("p", step.p));
        let detail = format!("It stayed at the new level for {period} ({p})");
        Evidence::supports("confirmation", detail)
    }

    fn same_commit(&self, own: &Move) -> Option<Evidence> {
        let [last, first] = [own.runs.start - 1, own.runs.start]
            .map(|run| self.history.runs[run].commit_sha.as_deref());
        let commit = short_commit(first.filter(|_| first == last)?);
        let detail =
            format!("Runs of {commit} measured both levels, so the cause may lie outside the code");
        Some(Evidence::weakens("same_commit", detail))
    }

    /// One for each earlier move that this one takes back.
    fn undone_by(&self, own: &Move) -> impl Iterator<Item = Evidence> {
        let undone = self.moves.iter().filter(|other| {
            other.undone == Some(own.runs.start)
                && !matches!(other.kind, Kind::Noise)
                && !other.is_outweighed_by(own.after)
        });
        undone.map(|other| {
            let place = name_of(self.history.runs[other.runs.start]);
            Evidence::supports("undoes", format!("It undoes the change at {place}"))
        })
    }

    /// Whether the benchmark's other metrics moved with it.
    pub(super) fn related(&self, own: &Move, metrics: &[Self]) -> Option<Evidence> {
        const CHECK: &str = "related_metrics";
        if matches!(own.kind, Kind::Noise) {
            return None;
        }
        let others: Vec<_> = metrics.iter().filter(|other| !ptr::eq(*other, self)).collect();
        if others.is_empty() {
            return None;
        }
        let agreeing: Vec<_> =
            others.iter().filter_map(|other| self.agreement(own, other)).collect();
        Some(if agreeing.is_empty() {
            let names: Vec<_> =
                others.iter().map(|other| other.history.measure.metric.as_str()).collect();
            Evidence::weakens(CHECK, format!("No other metric moved with it: {}", names.join(", ")))
        } else {
            Evidence::supports(
                CHECK,
                format!("Other metrics moved with it: {}", agreeing.join(", ")),
            )
        })
    }

    /// As `allocs +12%`, if the other metric moved near this move and not against it.
    fn agreement(&self, own: &Move, other: &Self) -> Option<String> {
        let (runs, start) = (&self.history.runs, own.runs.start);
        let near = &runs[start.saturating_sub(NEAR_RUNS)..runs.len().min(start + NEAR_RUNS + 1)];
        let theirs = other.moves.iter().find(|theirs| {
            !matches!(theirs.kind, Kind::Noise)
                && near.iter().any(|run| ptr::eq(*run, other.history.runs[theirs.runs.start]))
        })?;
        let ways = [(self, own), (other, theirs)]
            .map(|(studied, of)| direction(studied.higher_is_better, of.after > of.before));
        (ways[0] == ways[1] || ways.contains(&Change::Changed))
            .then(|| format!("{} {}", other.history.measure.metric, change_text(theirs.percent())))
    }
}
