//! Which functions got slower or faster. A threshold on the self share picks the candidates, and noise
//! and absolute cost decide.

mod callers;
mod difference;
mod growth;
mod history;
mod locations;
mod moves;
mod names;
mod noise;
mod plain;
mod pool;
mod verdict;

use driftbook_model::{
    FindingKind, SampleType, Severity,
    units::{percent_change, profile_quantity, quantity},
};

use crate::{
    Comparison, Thresholds,
    pairing::Pair,
    thresholds::{reaches, tidy},
};
pub use difference::{CostChange, Difference, FlameFrame, FunctionRow, Neighbours};
pub use history::scan;
pub(crate) use names::enclosing;
pub use plain::{Crossing, Crossings, crossings};
use pool::{Pool, Pools};
use verdict::Contrast;

/// With more than this percentage in frames without names, a profile is called unsymbolised.
const UNNAMED_LIMIT: f64 = 20.0;

/// The threshold that a change of share reaches, with its kind and the severity that it has as a regression.
fn crossed(
    before: f64,
    after: f64,
    thresholds: &Thresholds,
) -> Option<(FindingKind, f64, Severity)> {
    let (kind, least, critical) = match () {
        () if before == 0.0 => {
            (FindingKind::NewHotspot, thresholds.new_hotspot, thresholds.critical_hotspot)
        }
        () if after == 0.0 => {
            (FindingKind::DisappearedHotspot, thresholds.new_hotspot, thresholds.critical_hotspot)
        }
        () => (FindingKind::ShareChanged, thresholds.function_delta, thresholds.critical_delta),
    };
    let delta = tidy(after - before);
    reaches(delta, least).then_some((
        kind,
        least,
        if reaches(delta, critical) { Severity::Critical } else { Severity::Warning },
    ))
}

/// Compares in each file's default sample type. Returns whether there were any runs to compare.
pub(crate) fn compare(pairs: &[Pair], thresholds: &Thresholds, into: &mut Comparison) -> bool {
    let mut any = false;
    for (pair, sample_type) in pairs.iter().flat_map(|pair| {
        pool::default_types(&pair.base, &pair.new).into_iter().map(move |kind| (pair, kind))
    }) {
        let pools = Pools::new(&pair.base, &pair.new, sample_type, false);
        let ([base, new], name) = (pools.sides(), &sample_type.name);
        let labelled = [(&base, &pair.sides.base.label), (&new, &pair.sides.new.label)];
        if let Some((flaw, label)) =
            labelled.iter().find_map(|(pool, label)| Some((pool.flaw()?, label)))
        {
            into.notes.push(format!("\"{name}\" was not compared: {label} {flaw}."));
            continue;
        }
        any = true;
        into.notes
            .extend(labelled.iter().filter_map(|(pool, label)| unsymbolised(&pools, pool, label)));
        into.notes.extend(labelled.iter().filter(|(pool, _)| !pool.has_stacks()).map(
            |(_, label)| {
                format!("{label} records callers but no call stacks, so no call path is named.")
            },
        ));
        into.notes.extend(change_of_total(&pools, thresholds));
        into.compared.functions += (0..pools.names.len())
            .filter(|&function| base.cost(function) + new.cost(function) > 0.0)
            .count();
        let chances = noise::chances(&base, &new, pools.names.len(), thresholds.by_share);
        let contrast =
            Contrast { pools: &pools, base, new, chances: chances.as_deref(), thresholds };
        into.findings
            .extend((0..pools.names.len()).filter_map(|function| contrast.finding(function, pair)));
    }
    any
}

/// How to get symbols is for the file's reader to say.
fn unsymbolised(pools: &Pools, pool: &Pool, label: &str) -> Option<String> {
    let unnamed: f64 = (0..pools.names.len())
        .filter(|&function| names::is_unnamed(&pools.names[function]))
        .map(|function| pool.share(function))
        .sum();
    let share = quantity(unnamed, "%");
    (unnamed > UNNAMED_LIMIT).then(|| {
        format!("{label} is unsymbolised: {share} of it is in frames without a name, which are never blamed.")
    })
}

fn change_of_total(pools: &Pools, thresholds: &Thresholds) -> Option<String> {
    let SampleType { name, unit } = &pools.sample_type;
    let [before, after] = pools.sides().map(|pool| pool.total() / pool.runs());
    let change = (after / before - 1.0) * 100.0;
    let [from, to] = [before, after].map(|total| profile_quantity(total, unit));
    (!thresholds.by_share && reaches(change, thresholds.min_effect)).then(|| {
        format!(
            "The total of {name} per run went from {from} to {to} ({}).",
            percent_change(change)
        )
    })
}
