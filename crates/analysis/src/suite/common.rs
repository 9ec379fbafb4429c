//! How slow the typical benchmark was in each run, apart from the changes of its own.

use rayon::prelude::*;

use super::{
    MIN_BENCHMARKS,
    rows::{Row, levels, median, minus, present},
};

/// A benchmark is first held against so many of its latest runs.
const MEMORY: usize = 15;

/// Up to a constant. A run with too few of the benchmarks has NaN.
pub fn common_level(rows: &[Row], runs: usize) -> Row {
    let rough = chained(rows, runs);
    let shared: Vec<_> =
        rows.par_iter().map(|row| minus(row, &levels(&minus(row, &rough)))).collect();
    (0..runs)
        .map(|run| {
            let column: Vec<_> = shared.iter().map(|row| row[run]).collect();
            let is_enough = present(&column).count() >= MIN_BENCHMARKS;
            median(present(&column)).filter(|_| is_enough).unwrap_or(f64::NAN)
        })
        .collect()
}

/// Follows the suite from run to run, so benchmarks may come and go. Its errors add up slowly.
fn chained(rows: &[Row], runs: usize) -> Row {
    let (mut pasts, mut level) = (vec![Vec::<f64>::new(); rows.len()], 0.0);
    let next = |run: usize| {
        let known = rows.iter().zip(&pasts).filter(|(row, _)| !row[run].is_nan());
        let moves = known.filter_map(|(row, past)| {
            Some(row[run] - median(past.iter().rev().take(MEMORY).copied())?)
        });
        level = median(moves).unwrap_or(level);
        for (row, past) in rows.iter().zip(&mut pasts).filter(|(row, _)| !row[run].is_nan()) {
            past.push(row[run] - level);
        }
        level
    };
    (0..runs).map(next).collect()
}
