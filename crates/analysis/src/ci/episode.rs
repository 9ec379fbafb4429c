//! When a rate rose, and whether it fell back.

use std::ops::Range;

use super::sippy::{MIN_FAILURES, PITY};
use crate::stats::Rate;

/// What a cut must gain to count, in nats.
const SURE: f64 = 7.0;
/// What a second rise must gain, once the lull before it is sure: 3 hits after 4 misses do.
const RELAPSE: f64 = 4.5;
/// How much less likely than the best a start may be, in nats.
const PLAUSIBLE: f64 = 3.0;
const CONCEIVABLE: f64 = 15.0;
/// It has ended when it would leave a lull like the newest one with less than this chance: 3 misses after 3 hits do.
const ENDED: f64 = 0.03;

pub struct Episode {
    /// The results at the raised rate. The first is a hit.
    pub results: Range<usize>,
    /// The results with which it may have begun, and with which it conceivably could.
    pub plausible: Range<usize>,
    pub conceivable: Range<usize>,
    pub before: Rate,
    pub during: Rate,
}

struct Running(Vec<u64>);

impl Running {
    fn rate(&self, results: Range<usize>) -> Rate {
        Rate { hits: self.0[results.end] - self.0[results.start], trials: results.len() as u64 }
    }

    /// The likeliest cut of these results, among `cuts`, after which the rate is higher or lower, and what it gains.
    fn best_cut(
        &self,
        results: Range<usize>,
        cuts: Range<usize>,
        rises: bool,
    ) -> Option<(usize, f64)> {
        let whole = self.rate(results.clone()).likelihood();
        let gain = |cut: usize| {
            let (before, after) = (self.rate(results.start..cut), self.rate(cut..results.end));
            ((after.percent() > before.percent()) == rises)
                .then(|| (cut, before.likelihood() + after.likelihood() - whole))
        };
        cuts.filter_map(gain).max_by(|one, other| one.1.total_cmp(&other.1))
    }
}

/// The chance of so many misses in a row after these results, by Laplace's rule of succession.
fn chance_of_lull(Rate { hits, trials }: Rate, misses: usize) -> f64 {
    (0..misses as u64)
        .map(|seen| (trials - hits + seen + 1) as f64 / (trials + seen + 2) as f64)
        .product()
}

impl Episode {
    /// It began no earlier than `earliest`. There is at least one hit from there on.
    pub fn find(hits: &[bool], earliest: usize) -> Self {
        let sums = hits.iter().scan(0, |sum, hit| {
            *sum += u64::from(*hit);
            Some(*sum)
        });
        let (running, count) = (Running([0].into_iter().chain(sums).collect()), hits.len());
        let cut = running
            .best_cut(0..count, earliest.max(1)..count, true)
            .filter(|_| earliest > 0)
            .map_or(earliest, |(cut, _)| cut);
        let next_hit = |from: usize| (from..count).find(|at| hits[*at]).unwrap_or(from);
        let (mut start, mut floor) = (next_hit(cut), earliest);
        let before = running.rate(0..cut);
        let is_normal = |rate: Rate| rate.percent() <= before.percent() + PITY;
        let fall = |results: Range<usize>| {
            let found = running.best_cut(results.clone(), results.start + 1..results.end, false);
            found
                .filter(|(cut, gain)| *gain > SURE && is_normal(running.rate(*cut..results.end)))
                .map(|(cut, _)| cut)
        };
        // After a long lull it is a new episode, which a decision on the old one must not hide.
        while let Some((again, _)) = running
            .best_cut(start..count, start + 1..count, true)
            .filter(|(cut, _)| running.rate(*cut..count).hits >= MIN_FAILURES)
            && let Some(lull) = fall(start..again)
            && running
                .best_cut(lull..count, again..again + 1, true)
                .is_some_and(|(_, gain)| gain > RELAPSE)
        {
            (start, floor) = (next_hit(again), lull);
        }
        // Newest hits that are too few for a new episode do not undo the end of this one.
        let newest = hits[start..].iter().rev().take_while(|hit| **hit).count();
        let settled = if (newest as u64) < MIN_FAILURES { count - newest } else { count };
        let quiet = count - hits[start..].iter().rev().take_while(|hit| !**hit).count();
        let has_ended = (count - quiet) as u64 >= MIN_FAILURES
            && chance_of_lull(running.rate(start..quiet), count - quiet) < ENDED;
        let end = (fall(start..count).or_else(|| fall(start..settled)))
            .unwrap_or(if has_ended && quiet > start { quiet } else { count });
        let during = running.rate(start..end);

        let [old, new] = [before, during].map(|rate| (rate.percent() / 100.0).clamp(0.005, 0.995));
        let score = |cut: usize| {
            let Rate { hits, trials } = running.rate(cut..end);
            hits as f64 * (new / old).ln()
                + (trials - hits) as f64 * ((1.0 - new) / (1.0 - old)).ln()
        };
        let within = |nats: f64| {
            let mut near = (floor..end).filter(|cut| score(*cut) >= score(start) - nats);
            near.next().unwrap_or(start).min(start)
                ..near.next_back().unwrap_or(start).max(start) + 1
        };
        Self {
            results: start..end,
            plausible: within(PLAUSIBLE),
            conceivable: within(CONCEIVABLE),
            before,
            during,
        }
    }
}
