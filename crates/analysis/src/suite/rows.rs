//! A row is one benchmark's logarithms of time, with a cell for each run of its suite.

use crate::{changes, stats::quantile};

/// A run that lacks the benchmark has NaN, which arithmetic passes on.
pub type Row = Vec<f64>;

/// Timings are never known better than this share of their value.
pub const MIN_NOISE: f64 = 0.002;

pub fn present(row: &[f64]) -> impl DoubleEndedIterator<Item = f64> + Clone {
    row.iter().copied().filter(|cell| !cell.is_nan())
}

pub fn minus(row: &[f64], other: &[f64]) -> Row {
    row.iter().zip(other).map(|(own, other)| own - other).collect()
}

pub fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    (!values.is_empty()).then(|| quantile(&mut values, 0.5))
}

/// The standard deviation that most of these deviations suggest.
pub fn spread(deviations: impl Iterator<Item = f64>) -> f64 {
    // Of a normal curve, 70% lies within 1.04 standard deviations.
    quantile(&mut deviations.map(f64::abs).collect::<Vec<_>>(), 0.7) / 1.04
}

/// What an error of so many standard deviations counts for, under Student's t with 4 degrees of freedom.
pub fn trust(deviations: f64) -> f64 {
    5.0 / (4.0 + deviations * deviations)
}

/// The row's own level at each run that has it, with its steps and drifts.
pub fn levels(row: &[f64]) -> Row {
    let mut levels = changes::levels(&present(row).collect::<Vec<_>>()).into_iter();
    let level = |cell: &f64| if cell.is_nan() { None } else { levels.next() };
    row.iter().map(level).map(|level| level.unwrap_or(f64::NAN)).collect()
}
