//! Whether a function's change is more than sampling, and runs, vary by.

use super::pool::Pool;
use crate::stats::{count_gap, dispersion, false_discovery_rates, share_gap};

#[derive(Clone, Copy)]
pub struct Chance {
    /// Of so large a change in the function's samples per run, or in its share when only shares count.
    pub p: f64,
    /// The same, allowing for every function that was tested.
    pub q: f64,
    pub of_share: f64,
    /// How many times the variance of sampling the runs vary by, where that is clearly more than once.
    pub dispersion: f64,
}

/// By function. None when the profiles do not count their samples.
pub fn chances(base: &Pool, new: &Pool, functions: usize, by_share: bool) -> Option<Vec<Chance>> {
    let totals = [base.samples()?, new.samples()?];
    let chance = |function: usize| {
        let counts = [base.counts(function)?, new.counts(function)?];
        // Runs of unequal length are expected to differ, when only shares count.
        let sizes = [base, new].map(|pool| {
            pool.0.iter().map(|run| if by_share { run.total } else { 1.0 }).collect::<Vec<_>>()
        });
        let dispersion = dispersion(&[(&counts[0], &sizes[0]), (&counts[1], &sizes[1])]);
        let [before, after] = counts.map(|counts| counts.iter().sum::<f64>() / dispersion);
        let of_share = share_gap((before, totals[0] / dispersion), (after, totals[1] / dispersion));
        let p = if by_share {
            of_share
        } else {
            count_gap(before, after, new.runs() / (base.runs() + new.runs()))
        };
        Some((before + after > 0.0, Chance { p, q: 1.0, of_share, dispersion }))
    };
    let mut all = (0..functions).map(chance).collect::<Option<Vec<_>>>()?;
    let mut tested: Vec<_> =
        all.iter_mut().filter(|(has_samples, _)| *has_samples).map(|(_, chance)| chance).collect();
    let rates = false_discovery_rates(&tested.iter().map(|chance| chance.p).collect::<Vec<_>>());
    tested.iter_mut().zip(rates).for_each(|(chance, q)| chance.q = q);
    Some(all.into_iter().map(|(_, chance)| chance).collect())
}
