//! Cuts a history into the flat and sloped pieces that fit it best, at a price for each.

use std::ops::Range;

use super::{CONFIRMING_RUNS, noise::Noise};

/// A slope over fewer runs cannot be told from a step or from wandering.
const MIN_SLOPED: usize = 20;
const MAX_CANDIDATES: usize = 400;
/// What a cut costs beyond 2 ln n, in squared standard deviations, and what a slope costs, in cuts.
const PRICE: f64 = 7.0;
const SLOPE: f64 = 1.2;

#[derive(Clone, Debug)]
pub struct Piece {
    pub runs: Range<usize>,
    intercept: f64,
    pub slope: f64,
}

impl Piece {
    pub fn flat(runs: Range<usize>, level: f64) -> Self {
        Self { runs, intercept: level, slope: 0.0 }
    }

    pub fn at(&self, run: usize) -> f64 {
        self.intercept + self.slope * run as f64
    }

    /// The same kind of piece, over other runs.
    pub fn refitted(&self, sums: &Sums, runs: Range<usize>) -> Self {
        sums.fit(runs, self.slope != 0.0)
    }
}

/// Running sums of w, wy, wt, wty and wt², where a run's weight w is one over its variance.
pub struct Sums {
    running: Vec<[f64; 5]>,
    origin: f64,
}

impl Sums {
    pub fn new(values: &[f64], noise: &Noise) -> Self {
        // Beside an era with no noise at all, the sums of another would be lost to rounding.
        let least =
            (0..values.len()).step_by(5).map(|run| noise.at(run)).fold(0.0, f64::max) / 30.0;
        let (origin, mut sum) = (values[0], [0.0; 5]);
        let mut running = Vec::with_capacity(values.len() + 1);
        running.push(sum);
        for (run, value) in values.iter().enumerate() {
            let (w, t, y) = (noise.at(run).max(least).powi(-2), run as f64, value - origin);
            let terms = [w, w * y, w * t, w * t * y, w * t * t];
            sum = std::array::from_fn(|term| sum[term] + terms[term]);
            running.push(sum);
        }
        Self { running, origin }
    }

    fn count(&self) -> usize {
        self.running.len() - 1
    }

    fn over(&self, runs: &Range<usize>) -> [f64; 5] {
        std::array::from_fn(|term| self.running[runs.end][term] - self.running[runs.start][term])
    }

    /// The slope, and the squares that a level and that slope each explain.
    fn explained(&self, runs: &Range<usize>) -> (f64, f64, f64) {
        let [w, y, t, ty, tt] = self.over(runs);
        let (across, along) = (ty - t * y / w, tt - t * t / w);
        let slope = if runs.len() >= MIN_SLOPED && along > 0.0 { across / along } else { 0.0 };
        (slope, y * y / w, slope * across)
    }

    fn fit(&self, runs: Range<usize>, is_sloped: bool) -> Piece {
        let [w, y, t, ..] = self.over(&runs);
        let slope = if is_sloped { self.explained(&runs).0 } else { 0.0 };
        Piece { runs, intercept: self.origin + (y - slope * t) / w, slope }
    }

    /// The squares that two levels explain beyond one: the square of the step's z-score.
    fn gain(&self, start: usize, at: usize, end: usize) -> f64 {
        let [first, middle, last] = [start, at, end].map(|run| &self.running[run]);
        let (early, late) = (middle[0] - first[0], last[0] - middle[0]);
        let gap = (middle[1] - first[1]) * late - (last[1] - middle[1]) * early;
        gap * gap / (early * late * (early + late))
    }

    /// What a cut must gain. It grows with the places to choose from, and where few runs tell the noise.
    fn price(&self, redundancy: f64) -> f64 {
        let count = self.count() as f64;
        (PRICE + 2.0 * count.ln()) * (1.0 + 10.0 / count) * redundancy
    }

    pub fn pays_to_cut(
        &self,
        before: &Range<usize>,
        after: &Range<usize>,
        redundancy: f64,
    ) -> bool {
        self.gain(before.start, after.start, after.end) > 0.7 * self.price(redundancy)
    }

    /// The places worth trying, with both ends: the best cut of each of many overlapping windows of
    /// every size, as in seeded binary segmentation.
    pub fn candidates(&self) -> Vec<usize> {
        const WORTH_TRYING: f64 = 9.0;
        let (count, mut found) = (self.count(), Vec::new());
        let mut width = 2 * CONFIRMING_RUNS + 2;
        while width < 2 * count {
            for start in (0..count).step_by(width / 2) {
                let end = (start + width).min(count);
                let places = start + CONFIRMING_RUNS..(end + 1).saturating_sub(CONFIRMING_RUNS);
                let best = places.fold((WORTH_TRYING, 0), |best, at| {
                    let gain = self.gain(start, at, end);
                    if gain > best.0 { (gain, at) } else { best }
                });
                found.extend((best.1 > 0).then_some(best));
            }
            width *= 2;
        }
        found.sort_by(|one, other| one.1.cmp(&other.1).then(other.0.total_cmp(&one.0)));
        found.dedup_by_key(|(_, at)| *at);
        found.sort_by(|one, other| other.0.total_cmp(&one.0));
        let mut cuts: Vec<_> =
            found.iter().take(MAX_CANDIDATES).map(|(_, at)| *at).chain([0, count]).collect();
        cuts.sort_unstable();
        cuts
    }

    /// The optimal partition at these cuts, by dynamic programming.
    pub fn best_pieces(&self, cuts: &[usize], redundancy: f64) -> Vec<Piece> {
        let price = self.price(redundancy);
        // For each cut: the best score up to it, the cut before, and whether the piece between slopes.
        let mut best = vec![(0.0, 0, false)];
        for end in 1..cuts.len() {
            let mut own = (f64::MIN, 0, false);
            for start in (0..end).take_while(|start| cuts[end] - cuts[*start] >= CONFIRMING_RUNS) {
                let (_, by_level, by_slope) = self.explained(&(cuts[start]..cuts[end]));
                let for_slope = by_slope - SLOPE * price;
                let score = best[start].0 + by_level + for_slope.max(0.0) - price;
                if score > own.0 {
                    own = (score, start, for_slope > 0.0);
                }
            }
            best.push(own);
        }
        let (mut pieces, mut end) = (Vec::new(), cuts.len() - 1);
        while end > 0 {
            let (_, start, is_sloped) = best[end];
            pieces.push(self.fit(cuts[start]..cuts[end], is_sloped));
            end = start;
        }
        pieces.reverse();
        pieces
    }
}
