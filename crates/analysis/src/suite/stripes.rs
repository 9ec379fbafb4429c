//! What each run's machine did to each benchmark, for that run alone. A lasting move is no part of it.

use std::ops::Range;

use rayon::prelude::*;

use super::{
    factors::{FactorModel, Scores},
    response::{Fit, regress_on_differences},
    rows::{Row, levels, median, minus, present},
    small_matrix::{Factors, dot},
};

/// A pool of machines changes over the months, so the factors are learnt from so many runs at a time.
const WINDOW: usize = 120;
/// A window with fewer values of a benchmark says nothing of it.
const MIN_VALUES: usize = 12;

pub struct Stripes {
    windows: Vec<Window>,
    runs: usize,
    /// Where each fitted row's own level stands after its newest run.
    newest_levels: Vec<f64>,
}

struct Window {
    runs: Range<usize>,
    model: Option<FactorModel>,
    /// One for each run, or none where the benchmarks share nothing.
    scores: Vec<Scores>,
}

/// What the machines did to one benchmark. A typical machine's effect is 0.
pub struct Effect {
    pub of_runs: Row,
    left_out: Option<usize>,
    newest: Option<NewestResponse>,
}

/// How the benchmark responds to the machines of the newest window.
struct NewestResponse {
    fit: Fit,
    offset: f64,
    runs: Range<usize>,
}

/// Each overlaps half of the next. They start at fixed runs, so a new run changes only the newest results.
fn windows(runs: usize) -> impl Iterator<Item = Range<usize>> {
    let last = runs.saturating_sub(WINDOW);
    (0..last).step_by(WINDOW / 2).chain([last]).map(move |start| start..runs.min(start + WINDOW))
}

impl Stripes {
    /// `common` is the suite's common level. A benchmark's own steps must be known to tell the machines' effect, and
    /// that effect to find its steps, so each is estimated in turn.
    pub fn fit(rows: &[Row], common: &[f64]) -> Self {
        let mut stripes = Self::of_common_level(common);
        for _ in 0..2 {
            let own_levels = |(index, row): (usize, &Row)| {
                levels(&minus(row, &stripes.effect(row, Some(index)).of_runs))
            };
            let own_levels: Vec<_> = rows.par_iter().enumerate().map(own_levels).collect();
            let rests: Vec<_> =
                rows.iter().zip(&own_levels).map(|(row, levels)| minus(row, levels)).collect();
            stripes.newest_levels =
                own_levels.iter().map(|own| present(own).next_back().unwrap_or(f64::NAN)).collect();
            stripes.windows.par_iter_mut().for_each(|window| {
                let rests: Vec<_> = rests.iter().map(|row| &row[window.runs.clone()]).collect();
                window.model = FactorModel::fit(&rests);
                window.scores =
                    window.model.as_ref().map(|model| model.scores(&rests)).unwrap_or_default();
            });
        }
        stripes
    }

    /// A first guess, with one factor.
    fn of_common_level(common: &[f64]) -> Self {
        let (runs, stripes) = (common.len(), minus(common, &levels(common)));
        let size =
            (present(&stripes).map(|own| own * own).sum::<f64>() / runs as f64).sqrt().max(1e-9);
        let scores = |stripe: &f64| {
            let mut of_all = Factors::default();
            of_all[0] = if stripe.is_nan() { 0.0 } else { stripe / size };
            Scores { of_all, without: Vec::new(), scatter: 1.0 }
        };
        let window = |runs: Range<usize>| Window {
            scores: stripes[runs.clone()].iter().map(scores).collect(),
            model: None,
            runs,
        };
        Self { windows: windows(runs).map(window).collect(), runs, newest_levels: Vec::new() }
    }

    pub fn are_found(&self) -> bool {
        self.windows.iter().any(|window| window.model.is_some())
    }

    /// `left_out` is the benchmark's place among the rows that were fitted, so that it never explains itself.
    pub fn effect(&self, row: &[f64], left_out: Option<usize>) -> Effect {
        let (mut effects, mut weights, mut newest) =
            (vec![0.0; self.runs], vec![0.0; self.runs], None);
        for window in
            self.windows.iter().filter(|own| present(&row[own.runs.clone()]).count() >= MIN_VALUES)
        {
            let Range { start, end } = window.runs;
            let scores: Vec<_> =
                window.scores.iter().map(|run| run.leaving_out(left_out)).collect();
            let fit = regress_on_differences(&scores, &row[start..end]);
            let own =
                |run: usize| scores.get(run - start).map_or(0.0, |own| dot(&fit.loadings, own));
            // Each window has its own idea of a typical machine, so they are made to agree where they overlap.
            let overlap = (start..end).filter(|run| weights[*run] > 0.0 && !row[*run].is_nan());
            let offset = median(overlap.map(|run| effects[run] - own(run))).unwrap_or_default();
            for run in start..end {
                let weight = (run - start + 1).min(end - run) as f64;
                weights[run] += weight;
                effects[run] += (own(run) + offset - effects[run]) * weight / weights[run];
            }
            newest = (end == self.runs).then_some(NewestResponse { fit, offset, runs: start..end });
        }
        let measured = effects.iter().zip(row).filter(|(_, value)| !value.is_nan());
        let typical = median(measured.map(|(effect, _)| *effect)).unwrap_or_default();
        Effect {
            of_runs: effects.iter().map(|effect| effect - typical).collect(),
            left_out,
            newest: newest.map(|own| NewestResponse { offset: own.offset - typical, ..own }),
        }
    }

    /// How far each fitted row's value in a new run lies from that row's level.
    pub fn rests_of(&self, column: &[f64]) -> Row {
        minus(column, &self.newest_levels)
    }

    pub fn score(&self, rests: &[f64]) -> Option<Scores> {
        Some(self.windows.last()?.model.as_ref()?.score(rests))
    }
}

impl Effect {
    /// That of a new run's machine, and its variance. A machine is never credited with much more than machines have
    /// done before, or a change of several benchmarks that share their noise could pass for one.
    pub fn of_new_run(&self, scores: &Scores) -> Option<(f64, f64)> {
        let NewestResponse { fit, offset, runs } = self.newest.as_ref()?;
        let (scores, seen) = (scores.leaving_out(self.left_out), &self.of_runs[runs.clone()]);
        let [low, high] =
            [f64::min, f64::max].map(|pick| seen.iter().copied().reduce(pick).unwrap_or_default());
        let margin = (high - low) / 4.0;
        let effect = (dot(&fit.loadings, &scores) + offset).clamp(low - margin, high + margin);
        Some((effect, fit.solution.variance_at(&scores).min((high - low).powi(2))))
    }
}
