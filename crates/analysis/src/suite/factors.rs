//! The few ways in which the benchmarks of some neighbouring runs are fast or slow together.

use super::{
    MIN_BENCHMARKS,
    response::regress,
    rows::{MIN_NOISE, median, present, spread, trust},
    small_matrix::{Factors, LeastSquares, MAX_FACTORS, dot},
};

/// A benchmark in fewer runs tells nothing of the factors.
const MIN_RUNS: usize = 8;

/// A robust factor analysis. Each run has a score for each factor, and each benchmark a loading.
pub struct FactorModel {
    /// None for a benchmark that is not part of it.
    benchmarks: Vec<Option<Response>>,
}

#[derive(Clone, Copy)]
struct Response {
    loadings: Factors,
    /// The standard deviation of what the other benchmarks do not predict.
    noise: f64,
}

/// What the benchmarks of one run say about its machine.
pub struct Scores {
    pub(super) of_all: Factors,
    /// With each benchmark left out in turn.
    pub(super) without: Vec<Factors>,
    /// How much this run's benchmarks scatter about the model, as a multiple of the usual. At least 1.
    pub scatter: f64,
}

impl Scores {
    pub(super) fn leaving_out(&self, benchmark: Option<usize>) -> Factors {
        *benchmark.and_then(|benchmark| self.without.get(benchmark)).unwrap_or(&self.of_all)
    }
}

impl FactorModel {
    /// `rests` are the rows less their own levels. None where they share no more than chance gives.
    pub fn fit(rests: &[&[f64]]) -> Option<Self> {
        let mut model = Self::from_components(rests)?;
        for _ in 0..3 {
            let scores = model.scores(rests);
            for (index, (own, rest)) in model.benchmarks.iter_mut().zip(rests).enumerate() {
                let cells = scores.iter().zip(*rest).filter(|(_, rest)| !rest.is_nan());
                let cells: Vec<_> = cells.map(|(run, rest)| (run.without[index], *rest)).collect();
                *own = own.map(|_| {
                    let fit = regress(&cells);
                    Response { loadings: fit.loadings, noise: fit.noise }
                });
            }
            model.share_the_weight();
        }
        Some(model)
    }

    /// No benchmark, however steady, may outvote all others.
    fn share_the_weight(&mut self) {
        let typical = median(self.benchmarks.iter().flatten().map(|own| own.noise));
        let least = (typical.unwrap_or_default() / 3.0).max(MIN_NOISE);
        self.benchmarks.iter_mut().flatten().for_each(|own| own.noise = own.noise.max(least));
    }

    /// The principal components that stand out from those of independent noise.
    fn from_components(rests: &[&[f64]]) -> Option<Self> {
        let (members, (mut rows, sizes)): (Vec<_>, (Vec<_>, Vec<_>)) = (rests.iter().enumerate())
            .filter_map(|(index, rest)| Some((index, standardised(rest)?)))
            .unzip();
        let runs = rows.first().filter(|_| rows.len() >= MIN_BENCHMARKS)?.len();
        let mut loadings = vec![Factors::default(); rows.len()];
        for factor in 0..MAX_FACTORS.min(rows.len() / 3) {
            let (scores, left) = (leading_component(&rows), (rows.len() - factor) as f64);
            let own: Vec<_> = rows.iter().map(|row| inner(row, &scores) / runs as f64).collect();
            // The Marchenko-Pastur edge: the largest component that independent rows have by chance.
            let variance = rows.iter().map(|row| inner(row, row)).sum::<f64>() / runs as f64 / left;
            if inner(&own, &own) <= 1.1 * variance * (1.0 + (left / runs as f64).sqrt()).powi(2) {
                if factor == 0 {
                    return None;
                }
                break;
            }
            for ((row, loadings), own) in rows.iter_mut().zip(&mut loadings).zip(own) {
                loadings[factor] = own;
                row.iter_mut().zip(&scores).for_each(|(cell, score)| *cell -= own * score);
            }
        }
        let mut model = Self { benchmarks: vec![None; rests.len()] };
        for (((index, row), size), loadings) in
            members.into_iter().zip(rows).zip(sizes).zip(loadings)
        {
            let noise = size * (inner(&row, &row) / runs as f64).sqrt().max(0.1);
            model.benchmarks[index] =
                Some(Response { loadings: loadings.map(|own| own * size), noise });
        }
        model.share_the_weight();
        Some(model)
    }

    pub fn scores(&self, rests: &[&[f64]]) -> Vec<Scores> {
        let runs = rests.first().map_or(0, |row| row.len());
        (0..runs).map(|run| self.score(&Vec::from_iter(rests.iter().map(|row| row[run])))).collect()
    }

    /// A benchmark that disagrees with what the others predict for it loses its say.
    pub fn score(&self, column: &[f64]) -> Scores {
        let cells = self.benchmarks.iter().zip(column).enumerate();
        let cells: Vec<_> = cells
            .filter_map(|(index, (own, rest))| {
                Some((index, (*own)?, *rest)).filter(|_| !rest.is_nan())
            })
            .collect();
        let mut weights: Vec<_> = cells.iter().map(|(_, own, _)| own.noise.powi(-2)).collect();
        let mut scores = Scores { of_all: Factors::default(), without: Vec::new(), scatter: 1.0 };
        for _ in 0..4 {
            let mut fit = LeastSquares::with_prior(1.0);
            for ((_, own, rest), weight) in cells.iter().zip(&weights) {
                fit.add(&own.loadings, *rest, *weight);
            }
            let fit = fit.solve();
            scores.of_all = fit.coefficients;
            scores.without = vec![fit.coefficients; column.len()];
            let errors = cells.iter().zip(&weights).map(|((index, own, rest), weight)| {
                scores.without[*index] = fit.without(&own.loadings, *rest, *weight);
                (rest - dot(&own.loadings, &scores.without[*index])) / own.noise
            });
            let errors: Vec<_> = errors.collect();
            scores.scatter =
                (median(errors.iter().map(|own| own.abs())).unwrap_or_default() / 0.6745).max(1.0);
            for ((weight, error), (_, own, _)) in weights.iter_mut().zip(errors).zip(&cells) {
                *weight = trust(error / scores.scatter) * (own.noise * scores.scatter).powi(-2);
            }
        }
        scores
    }
}

fn inner(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(one, other)| one * other).sum()
}

/// With its spikes clipped, a mean square of 1 and 0 for what is missing; and the size that it had.
fn standardised(rest: &[f64]) -> Option<(Vec<f64>, f64)> {
    let (runs, cap) = (present(rest).count(), 6.0 * spread(present(rest)).max(MIN_NOISE));
    let clipped = rest.iter().map(|cell| if cell.is_nan() { 0.0 } else { cell.clamp(-cap, cap) });
    let size = (clipped.clone().map(|cell| cell * cell).sum::<f64>() / runs as f64).sqrt();
    (runs >= MIN_RUNS && size > 1e-6).then(|| (clipped.map(|cell| cell / size).collect(), size))
}

/// The runs' scores on it, with a mean square of 1, by power iteration.
fn leading_component(rows: &[Vec<f64>]) -> Vec<f64> {
    let runs = rows[0].len();
    // Any start will do that is not at right angles to the answer.
    let mut weights: Vec<_> = (0..rows.len()).map(|row| 1.0 + (row as f64).sin() / 2.0).collect();
    let mut scores = vec![0.0; runs];
    for _ in 0..20 {
        scores.fill(0.0);
        for (row, weight) in rows.iter().zip(&weights) {
            scores.iter_mut().zip(row).for_each(|(score, cell)| *score += weight * cell);
        }
        let size = (inner(&scores, &scores) / runs as f64).sqrt().max(f64::MIN_POSITIVE);
        scores.iter_mut().for_each(|score| *score /= size);
        weights = rows.iter().map(|row| inner(row, &scores)).collect();
    }
    scores
}
