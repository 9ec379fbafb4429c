//! How one benchmark responds to the factors.

use super::{
    rows::{MIN_NOISE, spread, trust},
    small_matrix::{Factors, LeastSquares, Solution, dot, plus},
};

/// With fewer runs for each factor, a fit would follow the noise.
const RUNS_A_FACTOR: usize = 10;

pub struct Fit {
    pub loadings: Factors,
    /// The standard deviation of the errors.
    pub noise: f64,
    pub solution: Solution,
}

/// A robust regression of values on scores. It shrinks to nothing where it explains no more than chance would.
pub fn regress(cells: &[(Factors, f64)]) -> Fit {
    let size =
        cells.iter().map(|(_, value)| value * value).sum::<f64>() / cells.len().max(1) as f64;
    let size = size.max(MIN_NOISE.powi(2));
    let mut weights = vec![size.recip(); cells.len()];
    let mut round = || {
        let mut fit = LeastSquares::with_prior(size);
        cells
            .iter()
            .zip(&weights)
            .for_each(|((scores, value), weight)| fit.add(scores, *value, *weight));
        let solution = fit.solve();
        let errors =
            cells.iter().map(|(scores, value)| value - dot(&solution.coefficients, scores));
        let noise = spread(errors.clone()).max(MIN_NOISE / 2.0);
        weights = errors.map(|error| trust(error / noise) / (noise * noise)).collect();
        Fit { loadings: solution.coefficients, noise, solution }
    };
    round();
    round();
    let mut fit = round();
    let (mut explained, mut by_chance) = (0.0, 0.0);
    for ((scores, _), weight) in cells.iter().zip(&weights) {
        explained += weight * dot(&fit.loadings, scores).powi(2);
        by_chance += weight * fit.solution.variance_at(scores);
    }
    let kept = if explained > 2.0 * by_chance { 1.0 - 2.0 * by_chance / explained } else { 0.0 };
    fit.loadings = fit.loadings.map(|loading| loading * kept);
    fit
}

/// The same from the differences between neighbouring runs, in which a step of the benchmark's own is one outlier.
pub fn regress_on_differences(scores: &[Factors], row: &[f64]) -> Fit {
    let cells: Vec<_> = scores.iter().zip(row).filter(|(_, value)| !value.is_nan()).collect();
    let differences = cells.windows(2).map(|pair| {
        let mut scores = plus(pair[1].0, -1.0, pair[0].0);
        scores.iter_mut().skip(cells.len() / RUNS_A_FACTOR).for_each(|score| *score = 0.0);
        (scores, pair[1].1 - pair[0].1)
    });
    regress(&differences.collect::<Vec<_>>())
}
