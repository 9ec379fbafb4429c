//! Which run was the first after a step.

use std::ops::Range;

use super::{CONFIRMING_RUNS, noise::LEAST, partition::Piece};
use crate::stats::quantile;

/// How far from the cut the onset is looked for, and how many runs a side tell what noise looks like.
const REACH: usize = 10;
const WITNESSES: usize = 80;
/// An onset is plausible while it is at least this likely, beside the likeliest.
const PLAUSIBLE: f64 = 0.05;

/// The likeliest onset, and all the plausible ones. Each is scored by how well the runs around it fit the
/// noise that was seen nearby, so skew, spikes and a second mode mislead it little.
pub fn likeliest(
    values: &[f64],
    before: &Piece,
    after: &Piece,
    correlation: f64,
) -> (usize, Range<usize>) {
    let cut = after.runs.start;
    let first = cut.saturating_sub(REACH).max(before.runs.start + CONFIRMING_RUNS).min(cut);
    let last = (cut + REACH).min(after.runs.end - CONFIRMING_RUNS).max(cut);
    let carried = if correlation < 0.2 { 0.0 } else { correlation };
    // What is new in a run, given the pieces that it and the run before belong to.
    let news = |run: usize, earlier: &Piece, own: &Piece| {
        values[run] - own.at(run) - carried * (values[run - 1] - earlier.at(run - 1))
    };
    let old = (cut.saturating_sub(WITNESSES).max(before.runs.start) + 1..cut - 1)
        .map(|run| news(run, before, before));
    let new = (cut + 2..after.runs.end.min(cut + WITNESSES)).map(|run| news(run, after, after));
    let seen: Vec<_> = old.chain(new).collect();
    let mut moves: Vec<_> = seen.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect();
    let jump = (after.at(cut) - before.at(cut)).abs();
    let width = (0.6 * quantile(&mut moves, 0.5)).max(jump / 20.0).max(LEAST);
    let fit = |news: f64| {
        let kernel = |other: &f64| (1.0 + ((news - other) / width).powi(2) / 5.0).powi(-3);
        (seen.iter().map(kernel).sum::<f64>() + f64::MIN_POSITIVE).ln()
    };

    let (mut scores, mut so_far) = (Vec::new(), 0.0);
    for run in first..=last {
        let as_after = fit(news(run, after, after));
        scores.push(so_far + fit(news(run, before, after)) - as_after);
        so_far += fit(news(run, before, before)) - as_after;
    }
    let best = scores.iter().copied().fold(f64::MIN, f64::max);
    let where_over = |least: f64| {
        (first..=last).zip(&scores).filter(move |(_, score)| **score >= least).map(|(run, _)| run)
    };
    let plausible = || where_over(best + PLAUSIBLE.ln()).chain([cut]);
    (
        where_over(best).next().unwrap_or(cut),
        plausible().min().unwrap_or(cut)..plausible().max().unwrap_or(cut) + 1,
    )
}
