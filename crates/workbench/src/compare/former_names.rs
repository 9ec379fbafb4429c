//! A new result whose benchmarks a branch knows only under other names.

use std::{borrow::Cow, collections::HashSet, sync::Arc};

use driftbook_analysis::Side;
use driftbook_model::{Measure, Measurements, RunInfo, Series, SeriesSettings};

use crate::scan::{Pasts, is_published};

pub(super) fn series_of(side: &Side) -> impl Iterator<Item = &Series> {
    side.runs.iter().flat_map(|run| match &run.data {
        Measurements::Benchmarks(series) => series.as_slice(),
        _ => &[],
    })
}

/// `stored` has each of the branch's measures, with its newest run. The harness's own times become the rates that
/// github-action-benchmark made of them, which are one over their mean.
pub(super) fn in_stored_names<'a>(
    new: &'a Side,
    stored: &[(&Measure, &RunInfo)],
    settings: &SeriesSettings,
) -> Cow<'a, Side> {
    let known: HashSet<_> = stored.iter().map(|(measure, _)| *measure).collect();
    let mut seen = HashSet::new();
    let distinct = stored.iter().filter(|(measure, _)| seen.insert(*measure));
    let pasts =
        Pasts::of(distinct.map(|(measure, run)| (*measure, *measure, is_published(run))), settings);
    let past = |own: &Measure| {
        let past = pasts.renamed(own, |_| true).or_else(|| pasts.published(own, |_| true));
        past.filter(|_| !known.contains(own))
    };
    if series_of(new).all(|series| past(&series.measure).is_none()) {
        return Cow::Borrowed(new);
    }
    let mut side = new.clone();
    for run in &mut side.runs {
        let Measurements::Benchmarks(all) = &mut run.data else { continue };
        for series in all {
            let Some(past) = past(&series.measure) else { continue };
            let total: f64 = series.values.iter().sum();
            if past.is_inverse && total.is_normal() {
                (series.values, series.higher_is_better) =
                    (vec![series.values.len() as f64 / total], Some(true));
            } else if past.is_inverse {
                continue;
            }
            series.measure = Arc::new(past.series.clone());
        }
    }
    Cow::Owned(side)
}
