//! Follows each function's cost across commits, and finds where it steps.

use std::{collections::HashMap, ops::Range};

use driftbook_model::{Change, Chart, Digest, Finding, Run, Tags};

use super::{
    crossed,
    noise::chances,
    pool::{Pool, Pools, default_types},
    verdict::Contrast,
};
use crate::{
    Side, Thresholds,
    draft::{around, origin_of, reach},
    pairing::{Pair, Sides},
    stats::share_gap,
    thresholds::tidy,
};

/// A finding keeps its id while its first run moves by at most so many.
const ID_REACH: usize = 3;

/// `series` has the profiles of one branch, job and machine, and is named by its label.
pub fn scan(series: &Side, thresholds: &Thresholds) -> Vec<(Finding, Chart)> {
    let mut runs: Vec<_> = series.runs.iter().collect();
    runs.sort_by_key(|run| run.info.order());
    let mut findings = Vec::new();
    for sample_type in default_types(&runs, &[]) {
        let pools = Pools::new(&runs, &[], sample_type, false);
        // The best of many places is picked, which chance alone makes look better.
        let places = pools.runs.len().saturating_sub(1) as f64;
        let strict = Thresholds { alpha: thresholds.alpha / places, ..*thresholds };
        // One function's noise is judged among all the others', so functions that step together share it.
        let mut noise = HashMap::new();
        for function in 0..pools.names.len() {
            let bounds = bounds(&pools, function, thresholds);
            let share_now = Pool(&pools.runs[bounds[bounds.len() - 2]..]).share(function);
            for &[start, step, end] in bounds.array_windows() {
                let [base, new] = [start..step, step..end].map(|range| Pool(&pools.runs[range]));
                let chances = noise.entry([start, step, end]).or_insert_with(|| {
                    chances(&base, &new, pools.names.len(), thresholds.by_share)
                });
                let contrast = Contrast {
                    pools: &pools,
                    base,
                    new,
                    chances: chances.as_deref(),
                    thresholds: &strict,
                };
                if let Some((mut finding, chart)) =
                    step_finding(&contrast, function, &series.label, &runs)
                    && finding.change != Change::Noise
                {
                    finding.recovered =
                        crossed(contrast.base.share(function), share_now, thresholds).is_none();
                    findings.push((finding, chart));
                }
            }
        }
    }
    findings
}

/// Where each of the function's levels starts, and where the last one ends.
fn bounds(pools: &Pools, function: usize, thresholds: &Thresholds) -> Vec<usize> {
    let mut steps = Vec::new();
    split(pools, function, 0..pools.runs.len(), thresholds, &mut steps);
    steps.sort_unstable();
    [0].into_iter().chain(steps).chain([pools.runs.len()]).collect()
}

fn step_finding(
    contrast: &Contrast,
    function: usize,
    series: &str,
    runs: &[&Run],
) -> Option<(Finding, Chart)> {
    let first = contrast.new.0[0].run;
    let [base, new] = ["before", "from"]
        .map(|word| Side { label: format!("{word} {}", origin_of(first)), runs: Vec::new() });
    // By the first changed commit, so that the id holds as history grows.
    let id = Digest::of("profile step").and(series).and(first.anchor()).id();
    let runs_of = |pool: &Pool| {
        let is_in = |run: &&Run| pool.0.iter().any(|own| own.run.run_id == run.info.run_id);
        runs.iter().copied().filter(is_in).collect()
    };
    let pair = Pair {
        sides: &Sides { id, base: &base, new: &new },
        variant: Tags::new(),
        base: runs_of(&contrast.base),
        new: runs_of(&contrast.new),
    };
    let (mut finding, chart) = contrast.finding(function, &pair)?;
    let infos: Vec<_> = pair.base.iter().chain(&pair.new).map(|run| &run.info).collect();
    let distance = ID_REACH.min(pair.base.len()).min(pair.new.len());
    finding.reach = reach(around(&infos, pair.base.len(), distance), |_| None);
    Some((finding, chart))
}

/// Cuts where the function's share differs most on the two sides, for as long as that reaches a threshold.
fn split(
    pools: &Pools,
    function: usize,
    range: Range<usize>,
    thresholds: &Thresholds,
    steps: &mut Vec<usize>,
) {
    let runs = &pools.runs[range.clone()];
    let (cost, total) = (Pool(runs).cost(function), Pool(runs).total());
    let (mut early_cost, mut early_total, mut best) = (0.0, 0.0, None::<(f64, usize, [f64; 2])>);
    for (at, pair) in (1..).zip(runs.windows(2)) {
        (early_cost, early_total) =
            (early_cost + pair[0].own[function], early_total + pair[0].total);
        let shares = [early_cost / early_total, (cost - early_cost) / (total - early_total)]
            .map(|share| tidy(100.0 * share));
        let score = (shares[1] - shares[0]).abs() * (early_total * (total - early_total)).sqrt();
        let is_between_commits =
            pair[0].run.commit_sha.is_none() || pair[0].run.commit_sha != pair[1].run.commit_sha;
        if is_between_commits && score > best.map_or(0.0, |best| best.0) {
            best = Some((score, range.start + at, shares));
        }
    }
    let Some((_, at, [before, after])) = best else { return };
    // A step that was undone again is diluted at the first cut, so half a threshold is enough to look closer.
    let is_step = crossed(before, after, thresholds).is_some();
    let found = steps.len();
    if is_step
        || (after - before).abs() >= thresholds.function_delta.min(thresholds.new_hotspot) / 2.0
    {
        split(pools, function, range.start..at, thresholds, steps);
        split(pools, function, at..range.end, thresholds, steps);
    }
    let (start, end) = (
        steps[found..].iter().filter(|step| **step < at).max(),
        steps[found..].iter().filter(|step| **step > at).min(),
    );
    let [before, after] = [*start.unwrap_or(&range.start)..at, at..*end.unwrap_or(&range.end)]
        .map(|range| Pool(&pools.runs[range]));
    // A cut that noise could explain is not kept, or it would shorten the runs on either side of a real one.
    let chance = before
        .counts(function)
        .zip(after.counts(function))
        .zip(before.samples().zip(after.samples()))
        .map(|((old, new), totals)| {
            share_gap((old.iter().sum(), totals.0), (new.iter().sum(), totals.1))
        });
    let is_clear = chance.is_none_or(|p| p <= thresholds.alpha / pools.runs.len() as f64);
    steps.extend(
        (is_clear && crossed(before.share(function), after.share(function), thresholds).is_some())
            .then_some(at),
    );
}
